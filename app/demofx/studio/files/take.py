"""Reads a take: JSON Lines, a preset first and then events in time order."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.inputs import Key, Pointer
from demofx.core.effect.params import Values, finite, parse_switch
from demofx.core.errors import InputError, located, quoted, warn_once
from demofx.core.paths import opened_text
from demofx.core.toml import check_table
from demofx.studio import limits
from demofx.studio.files.packing import MOST_PACKED, packed, parse_moves
from demofx.studio.files.preset import (
    SCENE_KEYS,
    parse_cue,
    parse_scene_number,
    parse_time,
    parse_track,
    show_from_table,
    show_of_scene,
)
from demofx.studio.files.replay import Replay
from demofx.studio.files.values import paths_from, stored_values
from demofx.studio.show.events import KEY_CODE, POINTER_ID, Cue, Event, Moves, Music, split_column
from demofx.studio.show.scene import Library, Orphan
from demofx.studio.show.show import Show

_PLACES = ("position", "scene_position")
_KEYS = (
    "t",
    "set",
    "keys",
    "formulas",
    "pointer",
    "down",
    "id",
    "press",
    "release",
    "scene",
    "preset",
    "fade",
    "transition",
    "toward",
    "audio",
    "audio_start",
    *_PLACES,
    "moves",
    "rows",
)
_MOST_UNPACKED = 10_000  # events, before a reader packs what was written a line each


def _decode(line: str) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise InputError("not valid JSON: it nests too deep or has too long a number") from None


def _pointer(table: Mapping[str, Any], last: dict[int, Pointer]) -> Pointer | None:
    """`last` has each pointer as it was, since an event may leave its place or its button out."""
    if "pointer" not in table and "down" not in table and "id" not in table:
        return None
    with located("id"):
        held = last.get(number := POINTER_ID.parse(table["id"]) if "id" in table else 0)
    place = table.get("pointer", held and [held.x, held.y])
    if not isinstance(place, list) or len(place) != 2:
        raise InputError(f"a pointer is [x, y], not {quoted(place)}")
    down = parse_switch(table, "down", bool(held and held.down))
    last[number] = Pointer(finite(place[0]), finite(place[1]), down, number)
    return last[number]


def _key(table: Mapping[str, Any]) -> Key | None:
    for name in table.keys() & {"press", "release"}:
        with located(name):
            return Key(KEY_CODE.parse(table[name]), name == "press")
    return None


def _cue(table: Mapping[str, Any], path: Path, library: Library) -> Cue | None:
    if "scene" not in table:
        for name in table.keys() & {"preset", "fade", "transition", "toward"}:
            raise InputError(f'"{name}" goes with a "scene"; parameters go under "set"')
        return None
    cue = parse_cue(table, parse_scene_number(table["scene"]), path.parent, library)
    if "toward" in table:
        cue = cue._replace(toward=int(parse_switch(table, "toward", True)))
    if "preset" not in table:
        return cue
    preset = check_table(table["preset"], SCENE_KEYS, hint='parameters go under "params"')
    return cue._replace(scene=show_of_scene(preset, path, library).scene)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers."""
    with opened_text(path, limits.TAKE_BYTES) as file:
        for number, text in enumerate(iter(partial(file.readline, limits.TAKE_LINE_BYTES), ""), 1):
            if len(text) == limits.TAKE_LINE_BYTES:
                raise InputError(
                    f"{path}:{number}: a line is past the limit of {limits.TAKE_LINE_BYTES:,} bytes"
                )
            is_cut_off = number > 1 and not text.endswith("\n") and text.count("{") > text.count("}")
            if not text.isspace() and not is_cut_off:  # as when the recorder was killed
                yield number, text


class _Reader:
    """Reads events. Each is tried on the show as it will be by then, so that none can fail in the middle."""

    def __init__(self, show: Show, path: Path, library: Library) -> None:
        self._path, self._library, self._replay = path, library, Replay(show, library)
        self.events: list[Event] = []
        self.end = 0  # the latest time
        self._moves: list[Event] = []  # that are yet to be packed
        self._held: dict[int, Pointer] = {}

    def _plain_numbers(self, table: Mapping[str, Any]) -> Values | None:
        """The quick way, for a line that moves only numbers which have moved before."""
        given = table.get("set", {})
        if not (table.keys() <= {"t", "set", "pointer", "down", "id"} and isinstance(given, dict)):
            return None
        for address, value in given.items():
            param = self._replay.numbers.get(address)
            if not (param and type(value) in (int, float) and param.limited(value) == value):
                return None
        return given

    def _values(self, table: Mapping[str, Any]) -> Values | None:
        given = {
            key.replace("set", "params"): table[key] for key in ("set", "keys", "formulas") if key in table
        }
        if not given:
            return None
        folder = self._path.parent
        values = stored_values(self._replay.show, given, folder)
        applied = self._replay.set(values, paths_from(folder), keeps_orphans=True)
        applied.raise_first_misfit()
        for orphan in applied.holder.orphans:
            warn_once(f"{self._path}: going on without a value that its shader has lost ({orphan.reason})")
        return {applied.holder.full_address(address): value for address, value in applied.taken.items()}

    def _table_of_moves(self, table: Mapping[str, Any]) -> Moves:
        moves = parse_moves(table["moves"], table.get("rows"))
        misfits = self._replay.fitting.misfits(moves)
        for index in np.flatnonzero(misfits.any(axis=0)):
            address = split_column(moves.columns[index])[0]
            reason = self._replay.fitting.reasons.get(address, f"moves: a value of {address} is out of range")
            if not self._replay.show.with_orphan(address, Orphan(None, reason)):
                raise InputError(reason)
            warn_once(f"{self._path}: going on without a value that its shader has lost ({reason})")
        return moves.without(misfits)

    def _event(self, table: Mapping[str, Any], time: int) -> Event:
        if "moves" in table:
            moves = self._table_of_moves(
                check_table(table, ("t", "moves", "rows"), "moves have a line to themselves")
            )
            return Event(int(moves.times[0]), moves=moves)
        if cue := _cue(table, self._path, self._library):
            self._replay.cue(cue)
        music = (
            Music(parse_track(table["audio"], self._path.parent), parse_time(table, "audio_start"))
            if "audio" in table
            else None
        )
        position, scene_position = (parse_time(table, key) if key in table else None for key in _PLACES)
        return Event(
            time,
            self._values(table),
            _pointer(table, self._held),
            _key(table),
            cue,
            music,
            position,
            scene_position,
        )

    def read(self, text: str) -> None:
        table = check_table(_decode(text), _KEYS, hint='parameters go under "set"')
        if "t" not in table:
            raise InputError('an event needs a time, such as "t": 1.5')
        time = flicks(finite(table["t"]))
        numbers = self._plain_numbers(table) if len(self.events) > _MOST_UNPACKED else None
        event = (
            self._event(table, time) if numbers is None else Event(time, numbers, _pointer(table, self._held))
        )
        if event.time < self.end:
            raise InputError(f"t = {event.time / SECOND:g} is earlier than the event before it")
        self.end = int(event.moves.times[-1]) if event.moves else event.time
        if numbers is None or len(self._moves) >= MOST_PACKED:
            self.flush()
        (self.events if numbers is None else self._moves).append(event)
        if len(self.events) > limits.TAKE_EVENTS:
            raise InputError(f"it is past the limit of {limits.TAKE_EVENTS:,} events")

    def flush(self) -> None:
        if self._moves:
            self.events.append(packed(self._moves))
            self._moves = []


def read_take(path: Path, library: Library) -> Show:
    lines = _lines(path)
    number, text = next(lines, (1, "{}"))
    with located(f"{path}:{number}"):
        show = show_from_table(_decode(text), path, library)
    reader = _Reader(show, path, library)
    for number, text in lines:
        try:
            reader.read(text)
        except InputError as error:
            raise InputError(f"{path}:{number}: {error}") from None
    reader.flush()
    merged = tuple(sorted([*show.events, *reader.events], key=attrgetter("time")))
    length = max(merged[-1].time, reader.end) if merged else show.length
    return replace(show, events=merged, length=length, is_take=True, loops=False)
