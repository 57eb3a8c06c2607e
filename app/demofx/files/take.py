"""Takes: JSON Lines, a preset first and then events in time order."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from demofx.core import limits
from demofx.core.clock import SECOND, flicks
from demofx.core.desk import CROSS_FADE
from demofx.core.errors import DemofxError, InputError, located, quoted
from demofx.core.events import KEY_CODE, Cue, Event, Key, Pointer
from demofx.core.params import finite
from demofx.core.paths import read_text
from demofx.core.scene import Library
from demofx.core.show import Show
from demofx.files.preset import (
    SCENE_KEYS,
    parse_cue,
    parse_scene_number,
    scene_to_table,
    show_from_table,
    show_of_scene,
    show_to_table,
)
from demofx.files.saving import unused
from demofx.files.values import check_table, parse_switch, relative_reference, to_store, with_stored

_KEYS = (
    "t",
    "set",
    "keys",
    "formulas",
    "pointer",
    "down",
    "press",
    "release",
    "scene",
    "preset",
    "fade",
    "transition",
)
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


def _key(table: Mapping[str, Any]) -> Key | None:
    for name in table.keys() & {"press", "release"}:
        with located(name):
            return Key(KEY_CODE.parse(table[name]), name == "press")
    return None


def _cue(table: Mapping[str, Any], path: Path, library: Library, within: tuple[str, ...]) -> Cue | None:
    if "scene" not in table:
        for name in table.keys() & {"preset", "fade", "transition"}:
            raise InputError(f'"{name}" goes with a "scene"; parameters go under "set"')
        return None
    cue = parse_cue(table, parse_scene_number(table["scene"]), path.parent, library)
    if "preset" not in table:
        return cue
    preset = check_table(table["preset"], SCENE_KEYS, hint='parameters go under "params"')
    return cue._replace(scene=show_of_scene(preset, path, library, within).scene)


def read_take(path: Path, library: Library, within: tuple[str, ...] = ()) -> Show:
    """Each event is tried on the show as it will be by then, so that none can fail in the middle."""
    texts = read_text(path, limits.TAKE_BYTES).split("\n")
    if len(texts) > 1 and texts[-1].count("{") > texts[-1].count("}"):
        texts.pop()  # the recorder was killed in the middle of this line
    lines = ((number, text) for number, text in enumerate(texts, 1) if text.strip())
    number, text = next(lines, (1, "{}"))
    with located(f"{path}:{number}"):
        show = show_from_table(_decode(text), path, library, within)
    events: list[Event] = []
    later, held = show, None
    for number, text in lines:
        with located(f"{path}:{number}"):
            table, values = check_table(_decode(text), _KEYS, hint='parameters go under "set"'), None
            if "t" not in table:
                raise InputError('an event needs a time, such as "t": 1.5')
            if cue := _cue(table, path, library, within):
                later = later.cued(cue)[0]
            if given := {
                key.replace("set", "params"): table[key]
                for key in ("set", "keys", "formulas")
                if key in table
            }:
                later, values = with_stored(later, given, path.parent, library, within)
            event = Event(flicks(finite(table["t"])), values, _pointer(table, held), _key(table), cue)
            if events and event.time < events[-1].time:
                raise InputError(f"t = {event.time / SECOND:g} is earlier than the event before it")
        events.append(event)
        held = event.pointer or held
    merged = tuple(sorted([*show.events, *events], key=attrgetter("time")))
    return replace(show, events=merged, length=merged[-1].time if merged else show.length, is_take=True)


class TakeWriter:
    """Writes each event as it happens, so that a crash loses almost nothing.

    The file stays open, so it can be renamed meanwhile.
    """

    def __init__(self, path: Path, show: Show, force: bool) -> None:
        self.path = path
        self._written_to = 0
        self._described = {show.current}  # the scenes that a reader will know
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

    def write(self, event: Event, show: Show) -> None:
        """`show` is as the event has left it."""
        table: dict[str, Any] = {"t": event.time / SECOND}
        if cue := event.cue:
            table |= {"scene": cue.number, "fade": cue.fade}
            table["transition"] = relative_reference(cue.transition or CROSS_FADE, self.path.parent)
            if cue.scene or cue.number not in self._described:
                table["preset"] = scene_to_table(cue.scene or show.scene, self.path.parent)
                self._described.add(cue.number)
        for key, values in to_store(show, event.values or {}, self.path.parent, is_event=True).items():
            table[key.replace("params", "set")] = values
        if event.key:
            table["press" if event.key.down else "release"] = event.key.code
        if event.pointer:
            table |= {"pointer": [event.pointer.x, event.pointer.y], "down": event.pointer.down}
        self._append(table)
        self._written_to = event.time

    def is_quiet(self, time: int) -> bool:
        """Whether an empty event is due, to mark how far the take has got."""
        return time - self._written_to >= _HEARTBEAT
