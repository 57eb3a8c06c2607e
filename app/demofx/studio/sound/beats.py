"""Where the beats are, by dynamic programming over onsets and a changing tempo (Ellis, 2007)."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.studio.sound.onsets import DELAY, find_onsets
from demofx.studio.sound.spectra import TICK_RATE, Floats
from demofx.studio.sound.tempo import MINUTE, beat_periods

USUAL_PERIOD = MINUTE / 120
_GAPS = np.arange(14, 90)  # ticks that may lie between two beats
_TIGHTNESS = 500  # what a gap's squared log ratio to the period costs, in onset strength
_ACCENT_SHARE = 0.75
_LOYALTY = 0.15  # strength added to beats that are already given out, so that a tie changes nothing
_PAST, _STRIDE, _AHEAD = (seconds * TICK_RATE for seconds in (12, 6, 18))


class Beat(NamedTuple):
    tick: float
    period: float  # ticks
    is_heard: bool  # the count runs on through silence


def _best_path(strength: NDArray[np.floating], periods: NDArray[np.floating]) -> list[int]:
    shortest, longest, length = int(_GAPS[0]), int(_GAPS[-1]), len(strength)
    scores = np.zeros(longest + length)  # of the best path to each tick
    costs = _TIGHTNESS * (np.log(_GAPS) - np.log(periods)[:, None]) ** 2
    earlier = longest + np.arange(length)[:, None] - _GAPS
    for start in range(0, length, shortest):  # ticks nearer than the shortest gap are independent
        ticks = slice(start, start + shortest)
        scores[longest:][ticks] = strength[ticks] + (scores[earlier[ticks]] - costs[ticks]).max(axis=1)
    last = max(length - round(periods[-1]), 0)
    path = [last + int(scores[longest + last :].argmax())]
    while path[-1] >= 0:
        path.append(path[-1] - int(_GAPS[(scores[earlier[path[-1]]] - costs[path[-1]]).argmax()]))
    return path[-2::-1]


def _fitted(ticks: NDArray[np.integer], reach: int) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Each beat's place on a line through its neighbours, and that line's slope."""
    numbers = np.arange(len(ticks))
    width = min(2 * reach + 1, len(ticks))
    near = np.clip(numbers - reach, 0, len(ticks) - width)[:, None] + np.arange(width)
    steps = np.arange(width) - (width - 1) / 2
    slopes = ticks[near] @ steps / (steps @ steps)
    return ticks[near].mean(axis=1) + slopes * (numbers - near.mean(axis=1)), slopes


def find_beats(bands: Floats, period: float, known: Iterable[int] = ()) -> list[tuple[int, Beat]]:
    """The beats of one stretch that follow the rows `known` to hold one, each with its own row.

    The path need not run through the known ones, so an intro that misleads does not spoil the whole track.
    """
    before = list(known)
    onsets = find_onsets(bands)
    strength = _ACCENT_SHARE * onsets.accent + (1 - _ACCENT_SHARE) * onsets.strength
    strength[before] += _LOYALTY
    path = _best_path(strength, beat_periods(onsets, period))
    found = [row for row in path if not before or row > before[-1] + 0.6 * period]
    rows = np.array(before + found)
    if len(rows) < 2:
        return []
    ticks = np.clip(_fitted(rows, 3)[0], rows - 0.75, rows + 0.75) - DELAY  # finer than a tick
    beats = map(Beat, ticks.tolist(), _fitted(rows, 8)[1].tolist(), onsets.is_playing[rows].tolist())
    return list(zip(rows.tolist(), beats, strict=True))[len(before) :]


def track_beats(blocks: Iterable[Floats]) -> Iterator[Beat]:
    """The beats of any length of `BEAT_BANDS` amplitudes, from tick 0. They run on unheard for ever."""
    bands, start = np.zeros((0, 0), "f4"), 0  # the rows in hand, and the tick of the first
    known: list[int] = []
    last = Beat(0, USUAL_PERIOD, False)
    period = USUAL_PERIOD

    def settle(until: int) -> Iterator[Beat]:
        nonlocal last, period
        for row, beat in find_beats(bands, period, known):
            if row < until:
                known.append(row)
                period = beat.period if beat.is_heard else period
                yield (last := beat._replace(tick=max(start + beat.tick, 0)))

    for block in blocks:
        bands = np.concatenate([bands, block]) if len(bands) else block
        if len(bands) >= (known[-1] if known else 0) + _STRIDE + _AHEAD:
            yield from settle(len(bands) - _AHEAD)
            done = max(known[-1] - _PAST, 0)
            bands, start = bands[done:], start + done
            known[:] = [row - done for row in known if row >= done]
    if len(bands):
        yield from settle(len(bands))
    yield from (Beat(last.tick + number * period, period, False) for number in count(1))
