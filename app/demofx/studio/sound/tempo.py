"""The time between beats, as it changes along a stretch of onsets."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from demofx.studio.sound.onsets import Onsets
from demofx.studio.sound.spectra import TICK_RATE

MINUTE = 60 * TICK_RATE  # ticks
PERIODS = MINUTE / np.geomspace(220, 50, 150)  # ticks
_OCTAVES = np.log2(MINUTE / PERIODS / 120)
# Listeners tap near 120 BPM where they can (Ellis, 2007). The width is in octaves.
_PREFERENCE = np.exp(-0.5 * (_OCTAVES / 0.8) ** 2)
_RATIOS = (1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3, 4)  # lags, in beats
# For a period's log odds. `benchmarks/beats.py --fit` gives them, from 85 songs of dance games, and 100 clips
# of GTZAN (Tzanetakis and Cook, 2002) with their beats (Marchand, Fresnel and Peeters, 2015).
WEIGHTS = np.concatenate(
    [
        [-0.2, -0.1, 2.1, -0.5, 0.5, 0.9, -1.8, -1.1, 0.0],  # the strength's autocorrelation at each ratio
        [-2.3, -1.4, -3.2, 0.4, 3.9, -0.7, 2.8, -1.1, 2.5],  # the novelty's
        [-0.9, 0.5, -0.5, -0.1, 4.7, 0.3, 2.4, 1.1, 1.6],  # the accent's
        [0.4, -0.1],  # the octaves from 120 BPM, and their square
    ]
)
_MULTIPLES = [_RATIOS.index(ratio) for ratio in (1, 2, 3, 4)]
_DIVISIONS = [_RATIOS.index(ratio) for ratio in (1 / 2, 1 / 3)]
_KICKS_VOTE = 5  # of a perfectly steady kick; the other votes together reach about 3
_LEAST_CLARITY = 0.55  # of a kick that votes; a bass line or a broken beat stays under it
# A slower kick may be on every other beat, and a faster one between the beats too.
_IS_A_KICKS_TEMPO = (MINUTE / PERIODS > 80) & (MINUTE / PERIODS < 185)
_WINDOW = np.sqrt(np.hanning(8 * TICK_RATE))
_STEP = TICK_RATE  # ticks between estimates
_FFT = 1024
_FINE = 4  # lags a tick


def _change_cost(ratios: NDArray[np.floating]) -> NDArray[np.floating]:
    """The cost of a change of tempo, in seconds of a clear pulse.

    A drift is cheap, and any jump has one price.
    """
    return np.asarray(np.minimum(20 * np.abs(np.log2(ratios)), 8))


_CHANGE_COSTS = _change_cost(PERIODS[:, None] / PERIODS).astype("f4")
_LAGS = np.rint(_FINE * np.outer(PERIODS, _RATIOS)).astype(int)


def _autocorrelation(curve: NDArray[np.floating]) -> NDArray[np.floating]:
    """Around each step. At lag 0 it is 1, or 0 in silence."""
    windows = sliding_window_view(np.pad(curve, len(_WINDOW) // 2, "reflect"), len(_WINDOW))[::_STEP]
    power = np.abs(np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * _WINDOW, _FFT)) ** 2
    correlation = np.fft.irfft(power, _FINE * _FFT)
    return np.asarray(correlation / (correlation[:, :1] + 1e-3))


def evidence(onsets: Onsets) -> NDArray[np.floating]:
    """For each step and period, what `WEIGHTS` weighs.

    Drums often repeat at every level of the metre, so it takes the other two curves to tell the beat's.
    """
    curves = list(map(_autocorrelation, (np.maximum(onsets.strength, 0), onsets.novelty, onsets.accent)))
    prior = curves[0][:, :1, None] * np.column_stack([_OCTAVES, _OCTAVES**2])  # silence prefers no tempo
    return np.concatenate([*(curve[:, _LAGS] for curve in curves), prior], axis=2)


def _salience(clues: NDArray[np.floating]) -> NDArray[np.floating]:
    """For each step and period, the votes of the fitted odds and of a comb over the strength.

    The odds choose the octave better, but alone they can take a syncopation for the beat.
    """
    divided = clues[..., _DIVISIONS].max(axis=2)
    divided = np.minimum(divided, 3 * np.maximum(0.9 - divided, 0))  # an exact repeat is no off-beat
    comb = np.maximum(clues[..., _MULTIPLES].mean(axis=2) + 0.5 * divided, 0) * _PREFERENCE
    return np.asarray(0.2 * clues @ WEIGHTS + 0.3 * comb / (comb.max(axis=1).mean() + 1e-3), "f4")


def _steady_kick(onsets: Onsets) -> NDArray[np.floating]:
    """For each step and period, how clearly a kick drum falls on every beat and never between, from 0 to 1.

    Such a kick settles the tempo, whatever a riff in dotted notes or a hi-hat between the kicks suggests.
    """
    repeats = _autocorrelation(onsets.kick)[:, _LAGS]
    clarity = repeats[..., _MULTIPLES[:2]].min(axis=2) - np.maximum(repeats[..., _DIVISIONS].max(axis=2), 0)
    return np.asarray(
        np.clip((clarity - _LEAST_CLARITY) / (1 - _LEAST_CLARITY), 0, 1) * _IS_A_KICKS_TEMPO, "f4"
    )


def beat_periods(onsets: Onsets, previous: float) -> NDArray[np.floating]:
    """Ticks a beat, at each tick, by Viterbi's algorithm. With nothing to go by, it stays at `previous`."""
    scores = (-0.3 * _change_cost(PERIODS / previous)).astype("f4")
    history = []
    for salience in _salience(evidence(onsets)) + _KICKS_VOTE * _steady_kick(onsets):
        history.append(scores + salience)
        scores = (history[-1] - _CHANGE_COSTS).max(axis=1)
    path = [history.pop().argmax()]
    for scores in reversed(history):
        path.append((scores - _CHANGE_COSTS[path[-1]]).argmax())
    return np.interp(np.arange(len(onsets.strength)), _STEP * np.arange(len(path)), PERIODS[path[::-1]])
