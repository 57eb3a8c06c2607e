"""The shape of a whole track: its beats, bars and sections, and an outline of its wave."""

from bisect import bisect
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from demofx.core.clock import SECOND, TICK
from demofx.studio.progress import Progress, unreported
from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.decoding import length_of
from demofx.studio.sound.spectra import TICK_RATE, Floats
from demofx.studio.sound.tempo import MINUTE
from demofx.studio.sound.track import bars_in, chunks_of

_SHORTEST_ENDING = 3  # seconds; a last section that is shorter is only the sound dying away


class Section(NamedTuple):
    start: float  # seconds
    energy: float  # 0 to 1


class Shape(NamedTuple):
    """Times are in seconds."""

    length: float
    bpm: float | None  # the main tempo
    beats: list[float]
    downbeats: list[float]
    bars: list[float]  # where each begins; these run on through music that has no beat
    sections: list[Section]
    wave: list[float]  # the RMS of even slices

    def section_at(self, time: float) -> Section:
        return self.sections[max(bisect(self.sections, time, key=lambda section: section.start) - 1, 0)]


def shape_of(path: Path, progress: Progress = unreported) -> Shape:
    length, wave = length_of(path), []

    def measured(chunks: Iterator[Floats]) -> Iterator[Floats]:
        samples, total = 0, length // SECOND
        for chunk in chunks:
            wave.append(float(chunk.std()))
            progress("Listening", min((samples := samples + len(chunk)) // SAMPLE_RATE, total), total)
            yield chunk

    end, seconds = length / TICK, length / SECOND
    bars = list(takewhile(lambda bar: bar.beats[0].tick < end, bars_in(path, measured(chunks_of(path)))))
    beats = [beat for bar in bars for beat in bar.beats if beat.is_heard and beat.tick < end]
    firsts = [bar.beats[0] for bar in bars if bar.is_whole]
    periods = np.sort([beat.period for beat in beats])
    bpm = (
        MINUTE / float(periods[np.abs(periods / periods[len(periods) // 2] - 1) < 0.02].mean())
        if beats
        else None
    )
    later = [Section(bar.beats[0].tick / TICK_RATE, bar.energy) for bar in bars[1:] if bar.starts_a_section]
    return Shape(
        seconds,
        bpm,
        [beat.tick / TICK_RATE for beat in beats],
        [beat.tick / TICK_RATE for beat in firsts if beat.is_heard],
        [beat.tick / TICK_RATE for beat in firsts],
        [
            Section(0.0, bars[0].energy if bars else 0.0),
            *(section for section in later if section.start < seconds - _SHORTEST_ENDING),
        ],
        wave,
    )
