"""Each window keeps a recovery file, so that a quit or a crash loses nothing."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from demofx.core.clock import SECOND
from demofx.core.errors import DemofxError, InputError, log
from demofx.core.paths import StrPath, locate
from demofx.studio.files.saving import write_text
from demofx.studio.live.performing.later_edits import FilesAsRead, with_later_edits
from demofx.studio.live.performing.opener import Opening
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.snapshot import Reading, to_table
from demofx.studio.live.performing.unsaved import how_to_bring_back
from demofx.studio.live.user_folders import config_folder, working_folder
from demofx.studio.opening.overrides import load
from demofx.studio.show.sound import is_track

_VERSION = 3
_EVERY = 1.0  # seconds
_MOST_KEPT = 20
_A_GLANCE = 60 * SECOND  # a set that has run for longer has a place worth keeping, even with no tweak


def _folder() -> Path:
    return config_folder() / "recovery"


class Left(NamedTuple):
    """The file of a window that has gone."""

    file: Path
    table: dict[str, Any]

    @property
    def title(self) -> str:
        files = [self.table["saved_as"]] if self.table.get("saved_as") else self.table["effects"]
        names = ", ".join(Path(file).name for file in files[:3]) or "your work"
        return f"{names} from {time.strftime('%d %b %H:%M', time.localtime(self.table['time']))}"


def _lock(file: Path) -> FileLock:
    """Held for as long as a window uses the file. The system lets go of it if that is killed."""
    return FileLock(file.with_suffix(".lock"), blocking=False, thread_local=False)


def _left_behind() -> Iterator[Left]:
    for file in _folder().glob("[!.]*.json"):
        with suppress(OSError, ValueError, LookupError, TypeError), _lock(file):
            if (table := json.loads(file.read_text(encoding="utf-8")))["version"] == _VERSION:
                yield Left(file, table)


def _latest_first() -> list[Left]:
    """A window that was only opened and closed never hides a set."""
    return sorted(_left_behind(), key=lambda left: (left.table["has_work"], left.table["time"]), reverse=True)


class Recovery:
    def __init__(self, effects: Sequence[str]) -> None:
        """`effects` are the command line's. If there are any, only a window with the same is resumed."""
        self._effects = [locate(effect) for effect in effects]
        known = _latest_first()
        for old in known[_MOST_KEPT:]:
            self._delete(old.file)
        self.last = next((entry for entry in known if self._effects in ([], entry.table["effects"])), None)
        self.offer = (
            self.last if self.last and (self.last.table["has_work"] or self.last.table["effects"]) else None
        )
        self._file = _folder() / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.json"
        self._locks = {self._file: _lock(self._file)}
        self._writer = ThreadPoolExecutor(1, "recovery")  # a slow disk must not hold up a frame
        self._files = FilesAsRead()  # only the writer's thread uses it
        self._writing: Future[None] | None = None
        self._due, self._has_failed, self._is_whole = 0.0, False, False
        self._replaced: Path | None = None  # what was resumed; it goes once this window's own file is written

    @staticmethod
    def _delete(file: Path) -> None:
        with suppress(OSError):
            file.unlink(missing_ok=True)
            file.with_suffix(".lock").unlink(missing_ok=True)

    def take_over(self, audio: StrPath | None) -> Opening:
        """The last window's state. Unless it was playing a track, its sound is this `audio`."""
        if not (left := self.last):
            raise InputError("there is nothing to resume")
        try:
            lock = self._locks.setdefault(left.file, _lock(left.file))
            if not lock.is_locked:
                lock.acquire()
        except OSError:
            raise InputError(f"another window has resumed {left.title}") from None
        try:
            table, removed = with_later_edits(left.table, left.table["files"])
            reading = Reading(table)
        except (InputError, LookupError, TypeError) as error:
            raise InputError(f"cannot resume from {left.file}: {error}") from None
        for entry in removed:
            if scene := reading.scene(entry["scene"]):
                way_back = how_to_bring_back(scene)
                log.info(
                    f"The show no longer has {entry['name']}. Its tweaks can be brought back.\n{way_back}"
                )
        self._is_whole, show = reading.is_whole, reading.snapshot.show
        if not is_track(show.audio):
            if show.audio and not audio:
                log.warning(f"It was listening to {show.audio}; give --audio again for that")
            show = load(replace(show, audio=None), audio=audio)
        with suppress(OSError):  # the options of its set name files from there
            os.chdir(left.table["folder"])
        return reading.snapshot._replace(show=show)

    def resume_in(self, performance: Performance, snapshot: Opening | None = None) -> None:
        """The old file stays until that has worked, and for good if a part of it was left out."""
        performance.session.resume(snapshot or self.take_over(performance.session.show.audio))
        left = self.last
        assert left
        performance.director.is_on |= left.table["is_auto"]
        self._effects, self._replaced = left.table["effects"], left.file if self._is_whole else None
        self.last = self.offer = None
        self._due, performance.is_inviting = 0, False
        log.info(f"Resumed {left.title}")

    def keep_up(self, performance: Performance) -> None:
        if time.perf_counter() >= self._due and (not self._writing or self._writing.done()):
            self.keep(performance)

    def keep(self, performance: Performance) -> None:
        self._due, snapshot = time.perf_counter() + _EVERY, performance.session.snapshot
        has_a_place = not snapshot.opener.is_default or bool(snapshot.show.audio)
        has_work = performance.session.is_touched or (has_a_place and snapshot.show.position > _A_GLANCE)
        head = {"version": _VERSION, "time": time.time(), "effects": self._effects, "has_work": has_work}
        head |= {"is_auto": performance.director.is_on, "saved_as": snapshot.is_a_show and snapshot.show.file}
        self._writing = self._writer.submit(self._write, head, snapshot, self._replaced)

    def _write(self, head: dict[str, Any], snapshot: Opening, replaced: Path | None) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if not (lock := self._locks[self._file]).is_locked:
                lock.acquire()
            table = head | {"folder": str(working_folder())} | to_table(snapshot)
            table["files"] = self._files.of(table)
            write_text(self._file, json.dumps(table, default=str), force=True)
            if replaced:
                self._delete(replaced)
        except (DemofxError, OSError) as error:
            if not self._has_failed:
                log.warning(f"This window cannot be resumed: {error}")
            self._has_failed = True

    def close(self) -> None:
        self._writer.shutdown()
        for lock in self._locks.values():
            lock.release()
