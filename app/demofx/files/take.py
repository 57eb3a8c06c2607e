"""Takes: JSON Lines, a preset first and then events in time order."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from demofx.core import limits
from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, located, quoted
from demofx.core.events import Event, Pointer
from demofx.core.params import finite
from demofx.core.paths import read_text
from demofx.core.scene import Library, Scene
from demofx.core.show import Show
from demofx.files.preset import (
    check_table,
    parse_switch,
    show_from_table,
    show_to_table,
    to_store,
    with_stored,
)
from demofx.files.saving import unused

_KEYS = ("t", "set", "pointer", "down")
_HEARTBEAT = SECOND // 2  # a take that is cut off loses no more than this of its length


def _decode(line: str) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON: it nests too deep or has too long a number") from None


def _pointer(table: Mapping[str, Any], held: Pointer | None) -> Pointer | None:
    """`held` is the last pointer, whose place or button an event may leave as it is."""
    if "pointer" not in table and "down" not in table:
        return None
    place = table.get("pointer", held and [held.x, held.y])
    if not isinstance(place, list) or len(place) != 2:
        raise InputError(f"a pointer is [x, y], not {quoted(place)}")
    return Pointer(finite(place[0]), finite(place[1]), parse_switch(table, "down", bool(held and held.down)))


def read_take(path: Path, library: Library, within: tuple[str, ...] = ()) -> Show:
    """Each event is tried on the scene as it will be by then, so that none can fail in the middle."""
    texts = read_text(path, limits.TAKE_BYTES).split("\n")
    if len(texts) > 1 and texts[-1].count("{") > texts[-1].count("}"):
        texts.pop()  # the recorder was killed in the middle of this line
    lines = ((number, text) for number, text in enumerate(texts, 1) if text.strip())
    number, text = next(lines, (1, "{}"))
    with located(f"{path}:{number}"):
        show = show_from_table(_decode(text), path, library, within)
    events: list[Event] = []
    scene, held = show.scene, None
    for number, text in lines:
        with located(f"{path}:{number}"):
            table, values = check_table(_decode(text), _KEYS, hint='parameters go under "set"'), None
            if "t" not in table:
                raise InputError('an event needs a time, such as "t": 1.5')
            if "set" in table:
                scene, values = with_stored(scene, table["set"], path.parent, library, within)
            event = Event(flicks(finite(table["t"])), values, _pointer(table, held))
            if events and event.time < events[-1].time:
                raise InputError(f"t = {event.time / SECOND:g} is earlier than the event before it")
        events.append(event)
        held = event.pointer or held
    return replace(show, events=tuple(events))


class TakeWriter:
    """Writes each event as it happens, so that a crash loses almost nothing.

    The file stays open, so it can be renamed meanwhile.
    """

    def __init__(self, path: Path, show: Show, force: bool) -> None:
        self.path = path
        self._written_to = 0
        with self._writing():
            self._file = path.open("w+b" if force else "x+b")
        with ExitStack() as undo:
            undo.callback(self.close)
            self._append(show_to_table(show, path.parent))
            undo.pop_all()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DemofxError(f"cannot write {self.path}: {error.strerror}") from None

    def _append(self, table: dict[str, Any]) -> None:
        line = json.dumps(table).encode() + b"\n"
        with self._writing():
            if self._file.tell() + len(line) > limits.TAKE_BYTES:
                raise DemofxError(f"{self.path} has reached the limit of {limits.TAKE_BYTES:,} bytes")
            self._file.write(line)
            self._file.flush()

    def close(self) -> str:
        """Tells where the take is. One that was deleted meanwhile, or moved to another disk, is put back."""
        place = f"the file that was {self.path}"
        with suppress(OSError), self._file:
            status = os.fstat(self._file.fileno())
            if not status.st_nlink:
                self._file.seek(0)
                (copy := unused(self.path)).write_bytes(self._file.read())
                place = str(copy)
            elif os.path.samestat(status, self.path.stat()):
                place = str(self.path)
        return place

    def write(self, event: Event, scene: Scene) -> None:
        """`scene` is as the event has left it."""
        table: dict[str, Any] = {"t": event.time / SECOND}
        if event.values:
            table["set"] = to_store(scene, event.values, self.path.parent)
        if event.pointer:
            table |= {"pointer": [event.pointer.x, event.pointer.y], "down": event.pointer.down}
        self._append(table)
        self._written_to = event.time

    def is_quiet(self, time: int) -> bool:
        """Whether an empty event is due, to mark how far the take has got."""
        return time - self._written_to >= _HEARTBEAT
