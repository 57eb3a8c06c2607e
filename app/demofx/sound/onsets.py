"""How strongly notes begin at each tick: what a beat tracker listens to."""

import numpy as np
from numpy.typing import NDArray

from demofx.sound.spectra import Bands, Floats

BEAT_BANDS = Bands(48, 40, 11_000)
DELAY = 1.25  # ticks from a note's beginning to its greatest strength

_TREND = np.hanning(31) / np.hanning(31).sum()  # half a second
_LEAST_SPREAD = 0.5  # of the flux; a held tone's is under this
_LEAST_FLUX = 2.0
_QUIETEST = 10 ** (-58 / 20)  # RMS
_AUDIBLE_BANDS = 38  # up to 3 kHz, since hiss is mostly treble


def _blurred(values: NDArray[np.floating], kernel: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.convolve(values, kernel)[len(kernel) // 2 :][: len(values)]


def onset_strength(bands: Floats) -> tuple[NDArray[np.floating], NDArray[np.bool_]]:
    """Takes a row of amplitudes a tick. Gives a strength, in standard deviations, and whether music plays.

    The strength is the rise in log amplitude, summed over bands (Klapuri, 1999), less its local mean.
    """
    means = bands.mean(axis=0) + 1e-9
    usual = np.maximum(means**0.75 * means.mean() ** 0.25, 0.02 * means.max())  # so that gain changes nothing
    loudness = np.log1p(10 * bands / usual)
    flux = np.maximum(np.diff(loudness, axis=0, prepend=loudness[:1]), 0).sum(axis=1)
    is_audible = np.square(bands[:, :_AUDIBLE_BANDS]).sum(axis=1) > _QUIETEST**2
    is_changing = _blurred(1.0 * (flux > _LEAST_FLUX), np.ones(121)) > 0
    strength = _blurred(flux - _blurred(flux, _TREND), np.array([0.25, 0.5, 0.25]))
    # One crash, or a start from silence, must not outweigh the rest.
    strength = np.minimum(strength, np.percentile(strength, 99.5) + _LEAST_SPREAD)
    is_playing = is_changing & (_blurred(1.0 * is_audible, np.ones(7)) > 0)
    return strength * is_playing / max(float(strength.std()), _LEAST_SPREAD), is_playing
