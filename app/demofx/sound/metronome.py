"""A count of beats that follows live sound smoothly."""

from collections import deque
from typing import NamedTuple

import numpy as np

from demofx.sound.beats import USUAL_PERIOD, find_beats
from demofx.sound.onsets import BEAT_BANDS
from demofx.sound.spectra import TICK_RATE, Floats
from demofx.sound.tempo import MINUTE

_MEMORY = 10 * TICK_RATE  # ticks
_EVERY = 40  # ticks between two looks for the beat
_BEATS_TO_START = 5


class Course(NamedTuple):
    """A steady count, but for an error that is made up during its first beat."""

    time: float  # seconds
    beat: float
    bpm: float
    error: float  # beats, from -0.5 to 0.5, so the count never goes back

    def beat_at(self, time: float) -> float:
        beats = max(time - self.time, 0) * self.bpm / 60
        return self.beat + beats + self.error * min(beats, 1)


class Metronome:
    def __init__(self) -> None:
        self.course: Course | None = None
        self._bands: deque[Floats] = deque(maxlen=_MEMORY)
        self._ticks = 0

    def listen(self, spectra: Floats, heard_at: float, now: float) -> None:
        """Takes one tick's spectrum, and the time of its last sample."""
        self._bands.append(BEAT_BANDS.amplitudes(spectra)[0])
        self._ticks += 1
        if self._ticks % _EVERY:
            return
        found = find_beats(np.array(self._bands), MINUTE / self.course.bpm if self.course else USUAL_PERIOD)
        heard = [beat for _, beat in found if beat.is_heard]
        if len(heard) < _BEATS_TO_START or not found[-2][1].is_heard:
            return
        latest = found[-2][1]  # the very last may lie where its onset is yet to come
        phase = (len(self._bands) - 1 - latest.tick + (now - heard_at) * TICK_RATE) / latest.period % 1
        beat = self.course.beat_at(now) if self.course else phase
        self.course = Course(now, beat, MINUTE / latest.period, (phase - beat + 0.5) % 1 - 0.5)
