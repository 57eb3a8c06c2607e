"""How hard the music goes, from 0 to 1: its loudness against its loudest, and how much is drums."""

from collections import deque

import numpy as np

from demofx.studio.sound.accents import Array
from demofx.studio.sound.beat_sounds import body_and_rise
from demofx.studio.sound.spectra import TICK_RATE, Floats

_RANGE = 20  # decibels under the loudest at which there is no energy left
_QUIETEST = 10 ** (-40 / 20)  # the least that is taken for a piece's loudest, so that hiss has no energy
_DRUMS = [0, 1, 5, 6]  # the groups of bands below the melody and above it
_DRIVES = (0.03, 0.11)  # their rise over the loudness: typical of classical music, and of hip hop
_SHARE_WITHOUT_DRUMS = 0.4


def energy_of(body: Array, rise: Array, loudest: float) -> Array:
    """The energy of each beat.

    The arrays have a row of groups a beat, and loudness is the sum of a row of `body`.
    """
    loudness = body.sum(axis=-1) + 1e-9
    height = np.clip(1 + 20 * np.log10(loudness / max(loudest, _QUIETEST)) / _RANGE, 0, 1)
    return np.asarray(
        height * np.interp(rise[..., _DRUMS].sum(axis=-1) / loudness, _DRIVES, (_SHARE_WITHOUT_DRUMS, 1))
    )


class LiveEnergy:
    """The energy of live sound. It jumps with a drop, and sinks over some seconds."""

    _EVERY = 6  # ticks
    _USUAL = 0.8  # of its very loudest moment, is how loud loud music mostly is
    _SINKING = _EVERY / TICK_RATE / 3
    _LOUDEST_KEPT = 0.5 ** (_EVERY / TICK_RATE / 120)  # a level is half forgotten in two minutes

    def __init__(self) -> None:
        self.energy, self._loudest, self._ticks = 0.0, 0.0, 0
        self._bands: deque[Floats] = deque(maxlen=TICK_RATE // 2)

    def listen(self, bands: Floats) -> None:
        """Takes one tick's `BEAT_BANDS`."""
        self._bands.append(bands)
        self._ticks += 1
        if not self._ticks % self._EVERY:
            body, rise = body_and_rise(np.array(self._bands))
            self._loudest = max(float(body.sum()), self._loudest * self._LOUDEST_KEPT)
            now = float(energy_of(body, rise, self._USUAL * self._loudest))
            self.energy += (now - self.energy) * (0.6 if now > self.energy else self._SINKING)
