"""A count of beats and bars that follows live sound smoothly."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from demofx.core.effect.inputs import BEATS_A_BAR
from demofx.studio.sound.bars import downbeat_odds
from demofx.studio.sound.beat_sounds import sound_of, stacked, thinned
from demofx.studio.sound.beats import USUAL_PERIOD, Beat, find_beats
from demofx.studio.sound.energy import LiveEnergy
from demofx.studio.sound.onsets import BEAT_BANDS
from demofx.studio.sound.spectra import TICK_RATE, Floats
from demofx.studio.sound.tempo import MINUTE

_MEMORY = 10 * TICK_RATE  # ticks
_EVERY = 40  # ticks between two looks for the beat
_BEATS_TO_START = 5
_BEATS_TO_FIND_A_BAR = 9
_BAR_ODDS_RENEWED = 0.04  # at each look
_BAR_LOYALTY = 0.1  # log odds by which another place must lead, to become the downbeat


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
        self._samples: deque[Floats] = deque(maxlen=_MEMORY)
        self._ticks = 0
        self._bar_odds = np.zeros(BEATS_A_BAR)  # that the beats of each remainder are the downbeats
        self._skipped = 0  # beats that bars have been cut short by, to begin on them
        self.energy_meter = LiveEnergy()

    def bar_of(self, beat: float) -> float:
        return (beat + self._skipped) / BEATS_A_BAR

    def listen(self, samples: Floats, spectra: Floats, heard_at: float, now: float) -> None:
        """Takes one tick's samples and spectrum, and the time of its last sample."""
        self._bands.append(BEAT_BANDS.amplitudes(spectra)[0])
        self._samples.append(thinned(samples)[0])
        self.energy_meter.listen(self._bands[-1])
        self._ticks += 1
        if self._ticks % _EVERY:
            return
        bands = np.array(self._bands)
        found = find_beats(bands, MINUTE / self.course.bpm if self.course else USUAL_PERIOD)
        heard = [beat for _, beat in found if beat.is_heard]
        if len(heard) < _BEATS_TO_START or not found[-2][1].is_heard:
            return
        latest = found[-2][1]  # the very last may lie where its onset is yet to come
        phase = (len(bands) - 1 - latest.tick + (now - heard_at) * TICK_RATE) / latest.period
        beat = self.course.beat_at(now) if self.course else phase % 1
        self.course = Course(now, beat, MINUTE / latest.period, (phase - beat + 0.5) % 1 - 0.5)
        if len(heard) >= _BEATS_TO_FIND_A_BAR:
            self._find_downbeat(
                [candidate for _, candidate in found if candidate.tick >= 0], bands, round(beat - phase)
            )

    def _find_downbeat(self, beats: list[Beat], bands: Floats, number: int) -> None:
        """`number` is the count at the last beat but one."""
        samples, spans = np.array(self._samples), pairwise(round(beat.tick) for beat in beats)
        odds = downbeat_odds(stacked(sound_of(samples[start:end], bands[start:end]) for start, end in spans))
        means = [
            odds[::-1][(number - place) % BEATS_A_BAR :: BEATS_A_BAR].mean() for place in range(BEATS_A_BAR)
        ]
        self._bar_odds += _BAR_ODDS_RENEWED * (means - self._bar_odds)
        if self._bar_odds.max() > self._bar_odds[-self._skipped % BEATS_A_BAR] + _BAR_LOYALTY:
            self._skipped += (-int(self._bar_odds.argmax()) - self._skipped) % BEATS_A_BAR
