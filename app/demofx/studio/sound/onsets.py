"""How strongly notes begin at each tick: what a beat tracker listens to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.studio.sound.accents import Array, accents, features_of
from demofx.studio.sound.spectra import Bands, Floats

BEAT_BANDS = Bands(48, 40, 11_000)
DELAY = 1.25  # ticks from a note's beginning to its greatest strength

_TREND = np.hanning(31) / np.hanning(31).sum()  # half a second
_LEAST_SPREAD = 0.5  # of a sum over bands; a held tone's is under this
_ACCENT_GAIN = 20  # brings a chance to the scale of those sums
_LEAST_FLUX = 2.0
_QUIETEST = 10 ** (-58 / 20)  # RMS
_AUDIBLE_BANDS = 38  # up to 3 kHz, since hiss is mostly treble
_PITCHED_BANDS = 34  # up to 2 kHz
_KICK_BANDS = 5  # up to 70 Hz, which is under most riffs
_SUSTAIN = 8  # ticks: longer than a drum's attack, and shorter than most notes


class Onsets(NamedTuple):
    """A value a tick. The curves are in standard deviations."""

    strength: NDArray[np.floating]  # sharp attacks, such as drums
    novelty: NDArray[np.floating]  # new sound that lasts, such as bass notes and chords
    accent: NDArray[np.floating]  # what sounds like a beat, and not like the space between two
    kick: NDArray[np.floating]  # attacks in the deep bass
    is_playing: NDArray[np.bool_]


def _blurred(values: NDArray[np.floating], kernel: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.convolve(values, kernel)[len(kernel) // 2 :][: len(values)]


def _scaled(curve: NDArray[np.floating]) -> NDArray[np.floating]:
    return curve / max(float(curve.std()), _LEAST_SPREAD)


def _lasting_rise(loudness: Floats) -> NDArray[np.floating]:
    """How much louder each band is, on average, after each tick than before it."""
    sums = np.pad(loudness, ((_SUSTAIN + 1, _SUSTAIN - 1), (0, 0)), "edge").cumsum(axis=0, dtype="f8")
    means = (sums[_SUSTAIN:] - sums[:-_SUSTAIN]) / _SUSTAIN
    return np.asarray(np.maximum(means[_SUSTAIN:] - means[:-_SUSTAIN], 0))


def loudness_and_rises(bands: Floats) -> tuple[Array, Array, Array]:
    """Each band's log amplitude, how far it has just risen, and how far it rises for a while."""
    means = bands.mean(axis=0) + 1e-9
    usual = np.maximum(means**0.75 * means.mean() ** 0.25, 0.02 * means.max())  # so that gain changes nothing
    loudness = np.log1p(10 * bands / usual)
    return loudness, np.maximum(np.diff(loudness, axis=0, prepend=loudness[:1]), 0), _lasting_rise(loudness)


def _kicks(bands: Floats) -> NDArray[np.floating]:
    """Rises in plain amplitude, where the faint bass of a hi-hat or a riff counts for nothing."""
    deep = bands[:, :_KICK_BANDS].sum(axis=1)
    rises = _blurred(np.maximum(np.diff(deep, prepend=deep[:1]), 0), np.hanning(7))
    return np.asarray(rises / max(float(rises.std()), 0.02 * float(bands.sum(axis=1).mean()), 1e-9))


def find_onsets(bands: Floats) -> Onsets:
    """Takes a row of amplitudes a tick.

    The first two curves are rises in log amplitude, summed over bands: the strength from tick to tick,
    less its local mean (Klapuri, 1999), and the novelty between two short spans (after Hainsworth and
    Macleod, 2003).
    """
    loudness, sudden, lasting = loudness_and_rises(bands)
    flux = sudden.sum(axis=1)
    is_audible = np.square(bands[:, :_AUDIBLE_BANDS]).sum(axis=1) > _QUIETEST**2
    is_changing = _blurred(1.0 * (flux > _LEAST_FLUX), np.ones(121)) > 0
    is_playing = is_changing & (_blurred(1.0 * is_audible, np.ones(7)) > 0)
    strength = _blurred(flux - _blurred(flux, _TREND), np.array([0.25, 0.5, 0.25]))
    # One crash, or a start from silence, must not outweigh the rest.
    strength = np.minimum(strength, np.percentile(strength, 99.5) + _LEAST_SPREAD)
    novelty = lasting[:, :_PITCHED_BANDS].sum(axis=1)
    accent = _ACCENT_GAIN * accents(features_of(loudness, sudden, lasting))
    curves = strength, novelty, accent - accent.mean()
    strength, novelty, accent = (_scaled(curve) * is_playing for curve in curves)
    return Onsets(strength, novelty, accent, _kicks(bands) * is_playing, is_playing)
