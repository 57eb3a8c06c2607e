"""Scores the beat tracker on annotated music: benchmarks/beats.py AUDIO_FOLDER ANNOTATION_FOLDER

An annotation is a .beats or .txt file with a beat's seconds first on each line. It belongs to the recording
whose name ends its own, punctuation aside: gtzan_rock_00001.beats to rock.00001.wav. A recording's genre is
its folder. Settings are chosen on the clips with even numbers alone, so the odd ones are held out.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from demofx.core.sound import SAMPLE_RATE
from demofx.sound.decoding import even_blocks, stereo_blocks
from demofx.sound.metronome import Metronome
from demofx.sound.spectra import HOP, TICK_RATE, Framer, magnitudes, mono
from demofx.sound.track import beats_of

TOLERANCE = 0.07  # seconds
DANCE = ("disco", "hiphop", "pop")
AUDIO = (".wav", ".au", ".flac", ".ogg", ".opus", ".mp3", ".m4a")
SETTLING = 5  # seconds that are not scored live


def f_measure(found: list[float], annotated: list[float]) -> float:
    """Each beat is matched at most once. Both lists are in order."""
    hits = at = 0
    for beat in annotated:
        while at < len(found) and found[at] < beat - TOLERANCE:
            at += 1
        if at < len(found) and found[at] <= beat + TOLERANCE:
            hits, at = hits + 1, at + 1
    return 2 * hits / (len(found) + len(annotated)) if found or annotated else 1.0


def live_beats(path: Path) -> list[float]:
    """When the live count passes each whole number."""
    framer, metronome = Framer(), Metronome()
    times, counts = [], []
    for tick, block in enumerate(even_blocks(stereo_blocks(path, 0, SAMPLE_RATE), HOP), 1):
        now = tick / TICK_RATE
        metronome.listen(magnitudes(framer.frames(mono(block))), now, now)
        if metronome.course:
            times.append(now)
            counts.append(metronome.course.beat_at(now))
    return np.interp(np.arange(1, counts[-1]), counts, times).tolist() if counts else []


def score(recording: Path, annotation: Path, live: bool) -> float:
    annotated = np.loadtxt(annotation, usecols=0, ndmin=1).tolist()
    if not live:
        return f_measure(beats_of(recording)[1], annotated)
    return f_measure(
        *([one for one in beats if one > SETTLING] for beats in (live_beats(recording), annotated))
    )


def plain_name(path: Path) -> str:
    return re.sub(r"[\W_]", "", path.stem).lower()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("--live", action="store_true", help="score the tracker of live sound")
    given = parser.parse_args()
    annotations = {
        plain_name(one): one for one in given.annotations.rglob("*") if one.suffix in (".beats", ".txt")
    }
    scores = defaultdict(list)
    for recording in sorted(one for one in given.audio.rglob("*") if one.suffix in AUDIO):
        name, genre = plain_name(recording), recording.parent.name
        if annotation := next((path for key, path in annotations.items() if key.endswith(name)), None):
            half = "tuning half" if name[-1] in "02468" else "held-out half"
            result = score(recording, annotation, given.live)
            for group in (
                genre,
                "all",
                f"all, {half}",
                *(["dance", f"dance, {half}"] if genre in DANCE else []),
            ):
                scores[group].append(result)
    if not scores:
        parser.error("no recording has an annotation")
    for group, results in sorted(scores.items()):
        print(f"{group:22} F = {mean(results):.3f} over {len(results)} clips")


if __name__ == "__main__":
    main()
