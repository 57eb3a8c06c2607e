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
from demofx.studio.sound.accents import Array
from demofx.studio.sound.decoding import length_of
from demofx.studio.sound.spectra import TICK_RATE, Floats
from demofx.studio.sound.structure import Bar
from demofx.studio.sound.tempo import MINUTE
from demofx.studio.sound.track import bars_in, chunks_of

_SHORTEST_ENDING = 3  # seconds; a last section that is shorter is only the sound dying away
_ALIKE = 0.3  # the most by which the sounds of a section and its repeat differ; a new section differs by 0.42


class Section(NamedTuple):
    start: float  # seconds
    energy: float  # 0 to 1
    repeats: float | None = None  # the start of an earlier section that it sounds like, as a chorus does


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


def _sections_of(bars: list[Bar], seconds: float) -> list[Section]:
    sections, heard = list[Section](), list[tuple[float, Array]]()
    for bar in (bar for bar in bars if bar.starts_a_section):
        start = bar.beats[0].tick / TICK_RATE if sections else 0.0
        if sections and start >= seconds - _SHORTEST_ENDING:
            break
        sound = np.inf if bar.sound is None else bar.sound
        # The section just before is left out, since this one only carries that on.
        differences = [(np.linalg.norm(sound - earlier), time) for time, earlier in heard[:-1]]
        difference, time = min(differences, default=(np.inf, None))
        sections.append(Section(start, bar.energy, time if difference < _ALIKE else None))
        heard += [] if bar.sound is None else [(start, bar.sound)]
    return sections or [Section(0.0, 0.0)]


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
    return Shape(
        seconds,
        bpm,
        [beat.tick / TICK_RATE for beat in beats],
        [beat.tick / TICK_RATE for beat in firsts if beat.is_heard],
        [beat.tick / TICK_RATE for beat in firsts],
        _sections_of(bars, seconds),
        wave,
    )
