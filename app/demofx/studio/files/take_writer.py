"""Writes a take as it is played."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from demofx.core.clock import SECOND
from demofx.core.errors import DemofxError
from demofx.studio import limits
from demofx.studio.files.packing import MOST_PACKED, can_move, moves_to_table, packed
from demofx.studio.files.preset import scene_to_table, show_to_table
from demofx.studio.files.saving import flush_to_disk, unused
from demofx.studio.files.values import relative_reference, to_store
from demofx.studio.show.events import Event
from demofx.studio.show.layers import CROSS_FADE
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show

_HEARTBEAT = SECOND // 2  # a take that is cut off loses no more than this
_FEWEST_PACKED = 8  # moves in a table; fewer are written a line each


def _as_a_move(event: Event, show: Show) -> Event | None:
    """The event with its values parsed, or None if it does more than move faders or the pointer."""
    if event != Event(event.time, event.values, event.pointer) or not (event.values or event.pointer):
        return None
    values = {}
    for address, value in (event.values or {}).items():
        param = show.find(address)[1]
        if not can_move(address, param) or isinstance(value, str | Setting):
            return None
        values[address] = param.parse(value)
    return event._replace(values=values)


class TakeWriter:
    """Writes each event as it happens, and moves twice a second, so that a crash loses almost nothing.

    The file stays open, so it can be renamed meanwhile.
    """

    def __init__(self, path: Path, show: Show, force: bool) -> None:
        self.path = path
        self._written_to = self._lines = 0
        self._moves: list[Event] = []  # that are yet to be written
        self._show = show  # as the last of those left it
        self._described = {show.current: show.scene.identity}  # the scenes that a reader will know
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
        line = json.dumps(table, separators=(",", ":") if "rows" in table else None).encode() + b"\n"
        with self._writing():
            if self._file.tell() + len(line) > limits.TAKE_BYTES:
                raise DemofxError(f"{self.path} has reached the limit of {limits.TAKE_BYTES:,} bytes")
            if self._lines >= limits.TAKE_EVENTS:
                raise DemofxError(f"{self.path} has reached the limit of {limits.TAKE_EVENTS:,} events")
            self._lines += 1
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
            flush_to_disk(self._file.fileno())
        return place

    def write(self, event: Event, show: Show) -> None:
        """`show` is as the event has left it."""
        if move := _as_a_move(event, show):
            self._moves.append(move)
            self._show = show
            if len(self._moves) >= MOST_PACKED or self.is_quiet(event.time):
                self._write_moves()
        else:
            self._write_moves()
            self._write_line(event, show)

    def _write_moves(self) -> None:
        events, self._moves = self._moves, []
        if len(events) < _FEWEST_PACKED:
            for event in events:
                self._write_line(event, self._show)
        elif moves := packed(events).moves:
            self._append({"t": events[0].time / SECOND} | moves_to_table(moves))
            self._written_to = events[-1].time

    def _write_line(self, event: Event, show: Show) -> None:
        table: dict[str, Any] = {"t": event.time / SECOND}
        if cue := event.cue:
            table |= {"scene": cue.number, "fade": cue.fade}
            table["transition"] = relative_reference(cue.transition or CROSS_FADE, self.path.parent)
            table |= {} if cue.toward is None else {"toward": cue.toward}
            if cue.scene or self._described.get(cue.number) is not show.scene.identity:
                table["preset"] = scene_to_table(cue.scene or show.scene, self.path.parent)
                self._described[cue.number] = show.scene.identity
        for key, values in to_store(show, event.values or {}, self.path.parent, is_event=True).items():
            table[key.replace("params", "set")] = values
        if music := event.music:
            table["audio"] = music.track and relative_reference(music.track, self.path.parent)
            table |= {"audio_start": music.start / SECOND} if music.start else {}
        places = {"position": event.position, "scene_position": event.scene_position}
        table |= {key: place / SECOND for key, place in places.items() if place is not None}
        if event.key:
            table["press" if event.key.down else "release"] = event.key.code
        if event.pointer:
            table |= {"pointer": [event.pointer.x, event.pointer.y], "down": event.pointer.down}
            table |= {"id": event.pointer.id} if event.pointer.id else {}
        self._append(table)
        self._written_to = event.time

    def is_quiet(self, time: int) -> bool:
        """Whether an empty event is due, to mark how far the take has got."""
        return time - self._written_to >= _HEARTBEAT
