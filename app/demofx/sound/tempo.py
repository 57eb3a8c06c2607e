"""The time between beats, as it changes along a stretch of onsets."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from demofx.sound.spectra import TICK_RATE

MINUTE = 60 * TICK_RATE  # ticks
_PERIODS = MINUTE / np.geomspace(220, 50, 150)  # ticks
# Listeners tap near 120 BPM where they can (Ellis, 2007). The width is in octaves.
_PREFERENCE = np.exp(-0.5 * (np.log2(MINUTE / _PERIODS / 120) / 0.8) ** 2)
_WINDOW = np.sqrt(np.hanning(8 * TICK_RATE))
_STEP = TICK_RATE  # ticks between estimates
_FFT = 1024
_FINE = 4  # lags a tick


def _change_cost(ratios: NDArray[np.floating]) -> NDArray[np.floating]:
    """In seconds of a clear pulse. A drift is cheap, and a jump of any size has one price."""
    return np.asarray(np.minimum(20 * np.abs(np.log2(ratios)), 4))


_CHANGE_COSTS = _change_cost(_PERIODS[:, None] / _PERIODS).astype("f4")
_MULTIPLES = np.rint(_FINE * np.outer([1, 2, 3, 4], _PERIODS)).astype(int)
_DIVISIONS = np.rint(_FINE * np.outer([1 / 2, 1 / 3], _PERIODS)).astype(int)


def _salience(strength: NDArray[np.floating]) -> NDArray[np.floating]:
    """For each step and period, how well the onsets repeat at its multiples, and at its half or third."""
    peaks = np.maximum(strength, 0)
    windows = sliding_window_view(np.pad(peaks, len(_WINDOW) // 2, "reflect"), len(_WINDOW))[::_STEP]
    power = np.abs(np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _WINDOW, _FFT)) ** 2
    correlation = np.fft.irfft(power, _FINE * _FFT)
    correlation /= correlation[:, :1] + 1e-3
    divided = correlation[:, _DIVISIONS].max(axis=1)
    divided = np.minimum(divided, 3 * np.maximum(0.9 - divided, 0))  # an exact repeat is no off-beat
    comb = correlation[:, _MULTIPLES].mean(axis=1) + 0.5 * divided
    salience = np.maximum(comb, 0) * _PREFERENCE
    return np.asarray(salience / (salience.max(axis=1).mean() + 1e-3), "f4")


def beat_periods(strength: NDArray[np.floating], previous: float) -> NDArray[np.floating]:
    """Ticks a beat, at each tick, by Viterbi's algorithm. With nothing to go by, it stays at `previous`."""
    scores = (-0.5 * _change_cost(_PERIODS / previous)).astype("f4")
    history = []
    for salience in _salience(strength):
        history.append(scores + salience)
        scores = (history[-1] - _CHANGE_COSTS).max(axis=1)
    path = [history.pop().argmax()]
    for scores in reversed(history):
        path.append((scores - _CHANGE_COSTS[path[-1]]).argmax())
    return np.interp(np.arange(len(strength)), _STEP * np.arange(len(path)), _PERIODS[path[::-1]])
