"""What `demofx beats` prints."""

import json
from pathlib import Path

from demofx.core.paths import absolute
from demofx.sound.track import beats_of


def print_beats(track: Path, as_json: bool) -> None:
    bpm, beats = beats_of(absolute(track))
    if as_json:
        print(json.dumps({"bpm": bpm and round(bpm, 1), "beats": [round(beat, 3) for beat in beats]}))
    elif bpm:
        print(f"{bpm:.1f} BPM, {len(beats)} beats", *(f"{beat:.3f}" for beat in beats), sep="\n")
    else:
        print("No beats")
