"""Gathers a take's fader and pointer moves into tables, and checks a table against a show."""

import math
from collections.abc import Container
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.core.effect.params import Colour, Integer, Number, Param, Vector
from demofx.core.errors import InputError, located, quoted
from demofx.studio import limits
from demofx.studio.show.events import Event, Moves, pointer_address, pointer_id, split_column
from demofx.studio.show.show import Show

_COUNTER = "show.beat"  # setting it is an act, so two at one time are not the same as the second alone
_ANY = 1e9
MOST_PACKED = 4096  # events in one table


def can_move(address: str, param: Param) -> bool:
    return isinstance(param, Number | Vector | Colour) and address != _COUNTER


def packed(events: list[Event]) -> Event:
    """Events that hold only the pointer, and parsed values that `can_move`."""
    columns: dict[str, int] = {}
    rows: list[tuple[int, dict[int, float]]] = []
    has_pointer = False  # the last row; a row's values come before its pointer
    for event in events:
        cells = {}
        pointer = {pointer_address(event.pointer.id): event.pointer[:3]} if event.pointer else {}
        for address, value in {**(event.values or {}), **pointer}.items():
            if isinstance(value, tuple):
                for axis, number in enumerate(value):
                    cells[columns.setdefault(f"{address}/{axis}", len(columns))] = number
            else:
                cells[columns.setdefault(address, len(columns))] = value
        if rows and rows[-1][0] == event.time and not has_pointer and rows[-1][1].keys().isdisjoint(cells):
            rows[-1][1].update(cells)
        else:
            rows.append((event.time, cells))
        has_pointer = bool(event.pointer)
    values = np.array(
        [[cells.get(column, math.nan) for column in range(len(columns))] for _, cells in rows], float
    )
    return Event(rows[0][0], moves=Moves(tuple(columns), np.array([time for time, _ in rows]), values))


def moves_to_table(moves: Moves) -> dict[str, Any]:
    rows = zip((moves.times / SECOND).tolist(), moves.values.tolist(), strict=True)
    return {
        "moves": moves.columns,
        "rows": [[time, *(None if math.isnan(number) else number for number in row)] for time, row in rows],
    }


def parse_moves(columns: object, rows: object) -> Moves:
    if not isinstance(columns, list) or not all(isinstance(column, str) for column in columns):
        raise InputError(f"moves are a list of addresses, not {quoted(columns)}")
    try:
        table = np.array(rows, float)
    except (ValueError, TypeError, OverflowError):
        table = np.zeros(0)
    if table.ndim != 2 or table.shape[1] != len(columns) + 1:
        raise InputError("each of the rows is a time, and then a number or null for each of the moves")
    seconds = table[:, 0]
    if not (seconds[0] >= 0 and seconds[-1] <= limits.SECONDS and (seconds[1:] >= seconds[:-1]).all()):
        raise InputError(f"the rows' times must run forwards, from 0 to {limits.SECONDS:,} seconds")
    return Moves(tuple(columns), np.rint(seconds * SECOND).astype(np.int64), table[:, 1:])


def _axes_of(show: Show, address: str) -> list[tuple[float, float, bool]]:
    """The lowest and highest value of each axis of a parameter, and whether the axis is a whole number."""
    if pointer_id(address) is not None:
        return [(-_ANY, _ANY, False), (-_ANY, _ANY, False), (0, 1, True)]
    param = show.find(address)[1]
    if not can_move(address, param):
        raise InputError(f'{address} goes under "set"')
    if isinstance(param, Number):
        return [(param.low, param.high, isinstance(param, Integer))]
    if isinstance(param, Vector):
        return [(low, high, False) for low, high in zip(param.low, param.high, strict=True)]
    assert isinstance(param, Colour)
    return [(0, 1, False)] * param.channels


class Fitting:
    """Tells which cells of a table a show cannot take. It holds while no layer, image or scene changes."""

    def __init__(self, show: Show, overridden: Container[str] = ()) -> None:
        self._show, self._overridden = show, overridden
        self._known: dict[tuple[str, ...], tuple[NDArray[np.float64], list[slice]]] = {}
        self.reasons: dict[str, str] = {}  # by address, for those that it has no place for at all

    def _ranges(self, columns: tuple[str, ...]) -> tuple[NDArray[np.float64], list[slice]]:
        """Each column's low, high and wholeness; and the columns of each vector."""
        ranges: list[tuple[float, float, bool]] = []
        vectors = []
        while len(ranges) < len(columns):
            address, first = split_column(columns[len(ranges)])[0], len(ranges)
            try:
                with located("moves"):
                    axes = _axes_of(self._show, address)
                    names = (
                        tuple(f"{address}/{axis}" for axis in range(len(axes))) if axes[1:] else (address,)
                    )
                    if columns[first : first + len(axes)] != names:
                        raise InputError(f"{address} is written as {', '.join(names)}")
            except InputError as error:
                self.reasons[address], axes = str(error), [(math.inf, -math.inf, False)]
            is_overridden = self._show.full_address(address) in self._overridden
            ranges += [(math.inf, -math.inf, False)] * len(axes) if is_overridden else axes
            vectors += [slice(first, len(ranges))] if axes[1:] else []
        return np.array(ranges, float).reshape(-1, 3).T, vectors

    def misfits(self, moves: Moves) -> NDArray[np.bool_]:
        if moves.columns not in self._known:
            self._known[moves.columns] = self._ranges(moves.columns)
        ((low, high, is_whole), vectors), values = self._known[moves.columns], moves.values
        cells = (values < low) | (values > high) | ((is_whole > 0) & (np.floor(values) < values))
        for axes in vectors:  # a vector is taken whole, or not at all
            is_spoilt = (cells[:, axes] | np.isnan(values[:, axes])).any(axis=1, keepdims=True)
            cells[:, axes] = is_spoilt & ~np.isnan(values[:, axes])
        return np.asarray(cells)
