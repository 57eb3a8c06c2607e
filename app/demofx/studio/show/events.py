"""The one way to change anything: an event, with a time, addresses and values."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.inputs import Key, Pointer
from demofx.core.effect.params import Integer, Values
from demofx.studio.show.scene import Scene

_POINTER = "/pointer"  # with its id, unless that is 0; its axes are x, y and the button


@dataclass(frozen=True, eq=False)
class Moves:
    """A run of fader and pointer moves as one table. A long take has too many to hold one by one."""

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


POINTER_ID = Integer("id", 0, "", 0, 2**31 - 1)
KEY_CODE = Integer("key", 0, "", 0, 255)


class Cue(NamedTuple):
    """A change of scene. What is None is as the show has it."""

    number: int  # from 1
    scene: Scene | None = None  # takes that place, and starts afresh
    fade: float | None = None  # seconds
    transition: str | None = None
    toward: int | None = None  # the end of the crossfader, 0 or 1, at which it is on; the fade is then unused


class Music(NamedTuple):
    """A change of track."""

    track: str | None  # None is silence
    start: int = 0  # flicks into it
    is_fresh: bool = False  # whether beats count from 0 again, so that nothing depends on the tracks before


class Event(NamedTuple):
    """Seen by the ticks after its time. With nothing else in it, it only marks how long a take is."""

    time: int
    values: Values | None = None  # by address; after the cue, if there is one
    pointer: Pointer | None = None
    key: Key | None = None
    cue: Cue | None = None
    music: Music | None = None
    position: int | None = None  # where the show's clock goes to, as when a show loops
    scene_position: int | None = None  # and where that of the cue's scene does, in a loop with a start
    moves: Moves | None = None  # stands for many events, from this time on

    def unpacked(self) -> list["Event"]:
        if not self.moves:
            return [self]
        events = []
        for time, values in self.moves.rows():
            ids = {at: number for at in values if (number := pointer_id(at)) is not None}
            places = {number: values.pop(at) for at, number in ids.items()}
            pointers = [Pointer(x, y, bool(down), number) for number, (x, y, down) in places.items()]
            events.append(Event(time, values or None, pointers[0] if pointers else None))
            events += [Event(time, pointer=pointer) for pointer in pointers[1:]]
        return events
