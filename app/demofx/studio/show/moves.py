"""A run of fader and pointer moves as one table. A long take has millions, too many to hold one by one."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.params import Values

_POINTER = "/pointer"  # with its id, unless that is 0; its axes are x, y and the button


@dataclass(frozen=True, eq=False)
class Moves:
    columns: tuple[str, ...]  # each an address, or ADDRESS/N for one axis of a vector, a colour or a pointer
    times: NDArray[np.int64]  # of each row
    values: NDArray[np.float64]  # (rows, columns); NaN where nothing changes

    def rows(self) -> Iterator[tuple[int, Values]]:
        places = [split_column(column) for column in self.columns]
        for time, row in zip(self.times.tolist(), self.values.tolist(), strict=True):
            numbers: Values = {}
            vectors: dict[str, list[Any]] = defaultdict(list)
            for (address, axis), number in zip(places, row, strict=True):
                if math.isnan(number):
                    continue
                if axis is None:
                    numbers[address] = number
                else:
                    vectors[address].append(number)
            yield time, numbers | vectors

    def without(self, cells: NDArray[np.bool_]) -> "Moves":
        return replace(self, values=np.where(cells, np.nan, self.values)) if cells.any() else self


def split_column(column: str) -> tuple[str, int | None]:
    address, _, axis = column.rpartition("/")
    return (address, int(axis)) if address and axis in ("0", "1", "2", "3") else (column, None)


def pointer_address(number: int) -> str:
    return f"{_POINTER}{number or ''}"


def pointer_id(address: str) -> int | None:
    """The id of the pointer at this address, or None if the address is not a pointer's."""
    digits = address.removeprefix(_POINTER) or "0"
    return int(digits) if address.startswith(_POINTER) and digits.isdecimal() and len(digits) <= 10 else None
