"""Each tick's latest samples, and their spectrum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from demofx.core.clock import SECOND, TICK
from demofx.studio.show.sound import SAMPLE_RATE

Floats = NDArray[np.float32]

TICK_RATE = SECOND // TICK
HOP = SAMPLE_RATE // TICK_RATE  # samples a tick
FRAME = 2048  # samples
FREQUENCIES = np.fft.rfftfreq(FRAME, 1 / SAMPLE_RATE)
# Blackman's window and the scale of the Web Audio analyser, which Shadertoy uses.
_WINDOW = (np.blackman(FRAME + 1)[:-1] / FRAME).astype("f4")


class Framer:
    def __init__(self) -> None:
        self._kept = np.zeros(FRAME - HOP, "f4")

    def frames(self, samples: Floats) -> Floats:
        """Takes the mono samples of whole ticks, and gives a row for the end of each."""
        joined = np.concatenate([self._kept, samples])
        self._kept = joined[len(samples) :]
        return sliding_window_view(joined, FRAME)[::HOP]


def magnitudes(frames: Floats) -> Floats:
    return np.abs(np.fft.rfft(frames * _WINDOW)).astype("f4", copy=False)


class Bands:
    """Splits a spectrum evenly in pitch. The lowest bands are a bin each, where that would be narrower."""

    def __init__(self, count: int, lowest: float, highest: float) -> None:
        edges = np.rint(np.geomspace(lowest, highest, count + 1) / FREQUENCIES[1]).astype(int)
        self._edges = np.maximum(edges, edges[0] + np.arange(count + 1))

    def amplitudes(self, spectra: Floats) -> Floats:
        """The RMS of each band's sound."""
        power = np.add.reduceat(spectra[:, : self._edges[-1]] ** 2, self._edges[:-1], axis=1)
        return np.sqrt(power * np.float32(2 / FRAME / np.sum(_WINDOW**2)))  # Parseval's theorem


class Downmix:
    """The mean of both channels; but the left alone while they are so far out of phase that they cancel."""

    _KEPT = 0.9  # of the energies, a tick

    def __init__(self) -> None:
        self._energies, self._share = np.zeros(2), 0.0

    def mono(self, stereo: Floats) -> Floats:
        """Takes whole ticks."""
        mid, side = ((stereo[:, 0] + sign * stereo[:, 1]).reshape(-1, HOP) / 2 for sign in (1, -1))
        for in_phase, opposed in zip(mid, side, strict=True):
            self._energies = self._KEPT * self._energies + (in_phase @ in_phase, opposed @ opposed)
            ratio = self._energies[1] / (self._energies[0] + 1e-9)  # 1 for unrelated channels
            before, self._share = self._share, float(min(max(ratio - 1.5, 0), 1))
            if before or self._share:
                in_phase += opposed * np.linspace(before, self._share, HOP, dtype="f4")
        return mid.ravel()
