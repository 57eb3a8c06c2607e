"""Tileable fractal clouds, by shaping the spectrum of white noise."""

import numpy as np
from numpy.typing import NDArray


def clouds(
    rng: np.random.Generator, side: int, falloff: float, lowest: float = 1.0, highest: float | None = None
) -> NDArray[np.float32]:
    """A square of noise that tiles, with mean 0 and deviation 1.

    Amplitude goes as frequency ** -falloff, from `lowest` to about `highest` cycles a side.
    """
    down, across = np.fft.fftfreq(side, 1 / side)[:, None], np.fft.rfftfreq(side, 1 / side)
    frequency = np.hypot(down, across).astype("f4")
    amplitude = np.maximum(frequency, lowest) ** -falloff * np.minimum(frequency / lowest, 1) ** 2
    if highest:
        amplitude *= np.exp(-((frequency / highest) ** 2))
    turn = rng.random(frequency.shape, "f4") * np.float32(2 * np.pi)
    field = np.fft.irfft2(amplitude * (np.cos(turn) + 1j * np.sin(turn)), (side, side))
    return np.asarray(field / field.std(), "f4")
