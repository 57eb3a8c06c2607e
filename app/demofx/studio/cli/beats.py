"""What `demofx beats` prints."""

import json

from demofx.studio.sound.shape import Shape


def print_beats(shape: Shape, as_json: bool) -> None:
    if as_json:
        times = {
            name: [round(moment, 3) for moment in getattr(shape, name)] for name in ("beats", "downbeats")
        }
        sections = [
            {"start": round(start, 3), "energy": round(energy, 2)} for start, energy in shape.sections
        ]
        print(json.dumps({"bpm": shape.bpm and round(shape.bpm, 1), **times, "sections": sections}))
    elif shape.bpm:
        print(f"{shape.bpm:.1f} BPM, {len(shape.beats)} beats")
        marks = {time: f" bar {number}" for number, time in enumerate(shape.downbeats, 1)}
        starts = {max(start, shape.beats[0]): energy for start, energy in shape.sections}
        for beat in shape.beats:
            section = f" section, energy {starts[beat]:.2f}" if beat in starts else ""
            print(f"{beat:.3f}{marks.get(beat, '')}{section}")
    else:
        print("No beats")
