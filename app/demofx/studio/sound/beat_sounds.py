"""What each beat sounds like, in a few numbers. Bars and sections are found from these."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.accents import Array
from demofx.studio.sound.beats import Beat
from demofx.studio.sound.spectra import HOP, Floats

_THINNING = 5  # samples that are averaged, since notes are looked for only up to 2 kHz
_FFT = 8192
_PITCHES = 440 * 2 ** ((np.arange(28, 101) - 69.5) / 12)  # the edges of six octaves of semitones, from low E
_EDGES = np.rint(_PITCHES * _FFT * _THINNING / SAMPLE_RATE).astype(int)
_GROUPS = (0, 3, 8, 16, 26, 35, 42)  # the first of `BEAT_BANDS` in each
_ATTACK = 5  # ticks


class BeatSound(NamedTuple):
    """How one beat sounds. Every field is an amplitude."""

    notes: Array  # of each semitone
    attack: Array  # of each group of bands, as the beat begins
    tail: Array  # over its last third
    body: Array  # over all of it
    rise: Array  # what they gain from one tick to the next: drums and plucked notes


def thinned(samples: Floats) -> Floats:
    """A row for each tick."""
    return np.asarray(samples.reshape(-1, HOP // _THINNING, _THINNING).mean(axis=2))


def _grouped(bands: Floats) -> Array:
    return np.asarray(np.sqrt(np.add.reduceat(bands**2, _GROUPS, axis=-1)))


def body_and_rise(bands: Floats) -> tuple[Array, Array]:
    """The body and the rise of a `BeatSound`, from a row of `BEAT_BANDS` for each tick."""
    rises = np.maximum(np.diff(bands, axis=0, prepend=bands[:1]), 0)
    return _grouped(bands).mean(axis=0), _grouped(rises.mean(axis=0))


def sound_of(samples: Floats, bands: Floats) -> BeatSound:
    """The sound of one beat. Both arrays have a row for each of its ticks."""
    wave = samples.ravel()[:_FFT]
    power = np.abs(np.fft.rfft(wave * np.sqrt(np.hanning(len(wave))), _FFT)[: _EDGES[-1]]) ** 2
    notes = np.sqrt(np.add.reduceat(power, _EDGES[:-1]) / len(wave) / _FFT)
    attack, tail = (
        _grouped(part).mean(axis=0) for part in (bands[1 : _ATTACK + 1], bands[2 * len(bands) // 3 :])
    )
    return BeatSound(notes, attack, tail, *body_and_rise(bands))


def with_sounds(
    beats: Iterable[Beat], blocks: Iterator[tuple[Floats, Floats]]
) -> Iterator[tuple[Beat, BeatSound]]:
    """`blocks` are rows of thinned samples and of bands, from tick 0. Past their end is silence."""
    (samples, bands), start = next(blocks), 0
    silence = np.zeros_like(samples), np.zeros_like(bands)
    for beat, following in pairwise(beats):
        first = round(beat.tick)
        end = max(round(following.tick), first + _ATTACK + 1)
        while start + len(bands) < end:
            samples, bands = map(np.concatenate, zip((samples, bands), next(blocks, silence), strict=True))
        samples, bands, start = samples[first - start :], bands[first - start :], first
        yield beat, sound_of(samples[: end - first], bands[: end - first])


def stacked(sounds: Iterable[BeatSound]) -> BeatSound:
    """Many sounds as one, with a row for each beat."""
    return BeatSound(*map(np.array, zip(*sounds, strict=True)))


def before_and_after(rows: Array, span: int) -> tuple[Array, Array]:
    """For each beat, the mean of so many before it, and of so many from it on."""
    sums, at = np.vstack([np.zeros_like(rows[:1]), rows.cumsum(axis=0)]), np.arange(len(rows))
    first, end = np.maximum(at - span, 0), np.minimum(at + span, len(rows))
    after = (sums[end] - sums[at]) / (end - at)[:, None]
    return np.vstack([after[:1], (sums[at] - sums[first])[1:] / (at - first)[1:, None]]), after
