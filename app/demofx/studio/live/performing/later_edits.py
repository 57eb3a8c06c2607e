"""Takes up the edits that were made to a show or a preset while no window had it open.

A recovery file holds each open file as it read then. Whatever the file now says differently is laid over the
window's own state, in a three-way merge, so that neither the edits nor the unsaved tweaks are lost. Where
both changed one value, the file's edit is the later, and wins. It works on the tables of `snapshot.py`.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from demofx.core.errors import InputError, log
from demofx.core.paths import SHADERS, Stamp, stamp
from demofx.studio.files.values import Table
from demofx.studio.live.performing.opener import opening_of
from demofx.studio.live.performing.snapshot import to_table
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX

_OF_THE_FILE = ("audio", "size", "parameters")
_OF_AN_ENTRY = ("name", "scene", "at", "fade", "transition")
_ABSENT: Any = object()


def _as_filed(path: Path) -> Table:
    """The table of a window that has just opened the file, as JSON would give it back."""
    snapshot = opening_of(LIBRARY.open_show(path), {})
    table: Table = json.loads(json.dumps(to_table(snapshot), default=str))
    return table | {"entries": [entry for entry in table["entries"] if entry["scene"]]}


def _files_in(table: Table) -> Iterator[Path]:
    presets = (entry["scene"]["preset"] for entry in table["entries"] if entry["scene"])
    for path in map(Path, filter(None, [table["file"], *presets])):
        if path.suffix.lower() == PRESET_SUFFIX and not path.is_relative_to(SHADERS):
            yield path


class FilesAsRead:
    """The open show and presets, each as it read when it last opened."""

    def __init__(self) -> None:
        self._tables: dict[str, Table] = {}
        self._stamps: dict[Path, Stamp] = {}

    def of(self, table: Table) -> dict[str, Table]:
        """The contents of the files that a snapshot's table names, by path."""
        for path in (paths := set(_files_in(table))):
            if (now := stamp(path)) != self._stamps.get(path):
                self._stamps[path] = now
                with suppress(InputError):  # while it is broken, the window runs on the last good one too
                    self._tables[str(path)] = _as_filed(path)
        return {str(path): self._tables[str(path)] for path in paths if str(path) in self._tables}


def _merged_order(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    """Less what either side has removed, and with what either has added."""
    is_reordered = [key for key in theirs if key in base] != [key for key in base if key in theirs]
    leading, other = (theirs, ours) if is_reordered else (ours, theirs)
    order, place = [key for key in leading if key in other or key not in base], 0
    for key in other:
        if key not in base and key not in order:
            order.insert(place, key)
        place = order.index(key) + 1 if key in order else place
    return order


def _merged(base: Any, ours: Any, theirs: Any) -> Any:
    if theirs == base:
        return ours
    versions = base, ours, theirs
    if all(
        isinstance(version, list) and all(isinstance(part, dict) for part in version) for version in versions
    ):
        named = [{layer["name"]: layer for layer in version} for version in versions]  # layers or filters
        order = _merged_order(*map(list, named))
        return [_merged(*(layers.get(name, _ABSENT) for layers in named)) for name in order]
    if ours == base or not isinstance(ours, dict) or not isinstance(theirs, dict):
        return theirs
    tables = [version if isinstance(version, dict) else {} for version in versions]
    if len({(table.get("effect"), table.get("classic")) for table in tables if table}) > 1:
        return theirs  # values that were meant for one effect do not fit another
    values = {key: _merged(*(table.get(key, _ABSENT) for table in tables)) for key in ours | theirs}
    return {key: value for key, value in values.items() if value is not _ABSENT}


def _by_identity(entries: list[Table], base: list[Table], side: str) -> dict[object, Table]:
    """Each scene under the index of the one in `base` that it once was, or else under a key of its own."""

    def effect(entry: Table) -> object:
        return entry["scene"] and entry["scene"]["scene"].get("effect")

    likenesses: list[Callable[[Table], object]] = [
        lambda entry: (entry["name"], entry["scene"], entry["at"]),
        lambda entry: (entry["name"], entry["scene"]),
        lambda entry: (entry["name"], effect(entry), entry["at"]),
        lambda entry: (entry["name"], effect(entry)),
        lambda entry: entry["scene"],
        lambda entry: (entry["number"], effect(entry) if len(entries) != len(base) else None),
    ]
    found, unmatched = dict[int, int](), dict(enumerate(base))
    for likeness in likenesses:
        free = defaultdict(list)
        for index, old in unmatched.items():
            free[repr(likeness(old))].append(index)
        for index, entry in enumerate(entries):
            if index not in found and (alike := free[repr(likeness(entry))]):
                found[index] = alike.pop(0)
                del unmatched[found[index]]
    return {found.get(index, (side, index)): entry for index, entry in enumerate(entries)}


def _with_edits(table: Table, base: Table, now: Table, keys: tuple[str, ...]) -> Table:
    return table | {key: _merged(base[key], table[key], now[key]) for key in keys}


def _merged_scenes(
    base: list[Table], ours: list[Table], theirs: list[Table]
) -> tuple[list[Table], list[Table]]:
    """A show's entries; and those with unsaved tweaks that its file no longer has."""
    own, filed = _by_identity(ours, base, "window"), _by_identity(theirs, base, "file")
    entries: list[Table] = []
    for key in (order := _merged_order(list(range(len(base))), list(own), list(filed))):
        if isinstance(key, int):
            entry = _with_edits(own[key], base[key], filed[key], _OF_AN_ENTRY)
        else:
            entry = own.get(key) or filed[key] | {"is_on": False}
        entries.append(entry | {"number": len(entries) + 1})
    return entries, [entry for key, entry in own.items() if key not in order and entry["unsaved"]]


def with_later_edits(table: Table, as_read: Mapping[str, Table]) -> tuple[Table, list[Table]]:
    """A snapshot's table with the edits; and the entries with unsaved tweaks that have been removed."""
    removed: list[Table] = []
    is_a_show = table["is_a_show"]
    for path, base in as_read.items():
        try:
            now = _as_filed(Path(path))
        except InputError:  # the window's own state is then all that there is
            continue
        if now == base or (is_a_show and path != table["file"]):  # a show's scenes have their presets' edits
            continue
        log.warning(f"{Path(path).name} has been edited since, and those edits are taken up")
        table = _with_edits(table, base, now, _OF_THE_FILE) if path == table["file"] else table
        if is_a_show:
            entries, removed = _merged_scenes(base["entries"], table["entries"], now["entries"])
        else:
            entries = [
                _with_edits(entry, base["entries"][0], now["entries"][0], ("scene",))
                if entry["scene"] and entry["scene"]["preset"] == path
                else entry
                for entry in table["entries"]
            ]
        table = table | {"entries": entries}
    return table, removed
