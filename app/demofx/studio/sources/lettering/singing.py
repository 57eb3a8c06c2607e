"""When each part of a block of text lights up, as a table that picture/text.frag reads."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.studio.sources.lettering.shaping import Line

TEXELS_AN_EM = 24
LONGEST_SWEEP = 0.3  # seconds in which the light crosses a word, however long that is held

_ALWAYS = -1e4  # seconds; for words that have no time, such as a translation


class Word(NamedTuple):
    """A word or a syllable that has a time of its own."""

    letters: range  # among its caption's characters, not counting spaces
    start: int  # flicks after its caption's start
    end: int | None  # None if the file does not say


@lru_cache(maxsize=16)
def lighting_times(lines: tuple[Line, ...], align: float, words: Sequence[Word]) -> NDArray[np.float32]:
    """Seconds from the caption's start, as (lines, columns, 1). The last line is first, as its row 0."""
    times = np.full((sum(len(line.places) for line in lines), 2), _ALWAYS)  # as each letter begins and ends
    for letters, start, end in words:
        sweep = LONGEST_SWEEP if end is None else min(max(end - start, 0) / SECOND, LONGEST_SWEEP)
        edges = start / SECOND + np.linspace(0, sweep, len(letters) + 1)
        own = times[letters.start : letters.stop]
        own[:] = np.column_stack([edges[:-1], edges[1:]])[: len(own)]
    widest, rows = max(line.width for line in lines), []
    columns = (np.arange(math.ceil(widest * TEXELS_AN_EM) + 1) + 0.5) / TEXELS_AN_EM
    for line in lines:
        own, times = np.split(times, [len(line.places)])
        places = np.reshape(line.places, (-1, 2)) + align * (widest - line.width)
        places += (places[:, ::-1] - places) * 1e-3  # so that two letters that touch do not share an edge
        order = np.argsort(places.ravel())
        rows.append(
            np.interp(columns, places.ravel()[order], own.ravel()[order]) if len(own) else 0 * columns
        )
    return np.array(rows[::-1], "f4")[..., None]
