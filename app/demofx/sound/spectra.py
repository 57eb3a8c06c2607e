"""Each tick's latest samples, and their spectrum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from demofx.core.clock import SECOND, TICK
from demofx.core.sound import SAMPLE_RATE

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


def mono(stereo: Floats) -> Floats:
    return (stereo[:, 0] + stereo[:, 1]) / 2
