"""How much each tick sounds like a beat, by a network of one small layer. scripts/fit_accents.py trains it.

Onsets alone cannot tell a kick from the bass note or the open hi-hat that dance music puts between two kicks.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

WEIGHTS_FILE = Path(__file__).with_name("accents.npz")
GROUPS = (0, 2, 4, 7, 11, 16, 21, 26, 31, 36, 41, 45)  # the first band of each
_REACH = 24  # ticks each way
# The spans' edges, in ticks from the one in question.
_SPANS = (-_REACH, -12, -6, -3, -1, 0, 1, 2, 4, 7, 12, _REACH)


class Network(NamedTuple):
    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array

    def hidden_layer(self, features: Array) -> Array:
        # Not @, which wakes BLAS's threads; they would then spin for longer than this takes.
        return np.asarray(np.maximum(np.einsum("tf,fh->th", features, self.hidden) + self.hidden_bias, 0))

    def chances(self, hidden: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * ((hidden * self.output).sum(axis=1) + self.output_bias)))


def _grouped(bands: Array) -> Array:
    return np.asarray(np.add.reduceat(bands, GROUPS, axis=1) / np.diff([*GROUPS, bands.shape[1]]), "f4")


def features_of(loudness: Array, *rises: Array) -> Array:
    """Each group's loudness in spans round each tick, and its rises. Both arrays have a row a tick."""
    sums = np.pad(_grouped(loudness), ((_REACH + 1, _REACH), (0, 0)), "edge").cumsum(axis=0)

    def mean(start: int, end: int) -> Array:
        return np.asarray(
            (sums[_REACH + end :][: len(loudness)] - sums[_REACH + start :][: len(loudness)]) / (end - start)
        )

    usual = mean(-_REACH, _REACH)
    shape = [mean(*span) - usual for span in pairwise(_SPANS)]
    return np.hstack([*shape, *(2 * (rise - rise.mean(axis=0)) for rise in map(_grouped, rises))])


@cache
def _trained() -> Network:
    with np.load(WEIGHTS_FILE) as arrays:
        return Network(**arrays)


def accents(features: Array) -> Array:
    """0 to 1."""
    return _trained().chances(_trained().hidden_layer(features))
