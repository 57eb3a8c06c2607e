"""All that is open in a window at one moment, and that as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.errors import InputError, log
from demofx.studio import limits
from demofx.studio.files.preset import scene_to_table, show_of_scene
from demofx.studio.files.values import Table, to_store, with_stored
from demofx.studio.live.performing.bank import Bank, Slot
from demofx.studio.live.performing.edits import SceneKey
from demofx.studio.live.performing.gone_files import files_gone_from, without_what_has_gone
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track

_PLAIN_FIELDS = ("audio", "position", "scene_position", "audio_start")


class Snapshot(NamedTuple):
    bank: Bank
    show: Show  # which opens at the place that it had got to
    other_looks: Mapping[SceneKey, Scene]
    unsaved: frozenset[SceneKey]
    paused: bool
    is_rearranged: bool


def _root() -> Path:
    """Paths are stored from here, so that they hold wherever the file lies."""
    return Path(Path.home().anchor)


def _strays(scene: Scene, prefix: str = "") -> Iterator[tuple[str, object]]:
    """The base of each orphaned value. With no declaration, its keyframes cannot be written."""
    for address, (value, _) in scene.orphans.items():
        yield prefix + address, value.base if isinstance(value, Setting) else value
    for name, part in scene.parts.items():
        yield from _strays(part, f"{prefix}{name}.")


@lru_cache(2 * limits.SCENES)
def _scene_table(scene: Scene) -> Table:
    table = {"scene": scene_to_table(scene, _root()), "preset": scene.file and str(scene.file)}
    return table | {"strays": dict(_strays(scene))}


def _entry_table(snapshot: Snapshot, number: int) -> Table:
    """All that is known of one scene of the bank. Its `scene` is None until it has been opened."""
    show, scene, cue = snapshot.show, snapshot.show.scenes.get(number), snapshot.show.cues.get(number)
    return asdict(snapshot.bank.slots.get(number) or Slot(show.name_of(number))) | {
        "number": number,
        "scene": scene and _scene_table(scene),
        "entrance": cue and {"fade": cue.fade, "transition": cue.transition},
        "at": None if show.is_take else show.times.get(number) or None,
        "is_first": number == (show.first or show.current),
        "is_on": number == show.current,
        "other_looks": [_scene_table(look) for (n, _), look in snapshot.other_looks.items() if n == number],
        "unsaved": [look for n, look in snapshot.unsaved if n == number],
    }


def to_table(snapshot: Snapshot) -> Table:
    bank, show = snapshot.bank, snapshot.show
    return {key: getattr(show, key) for key in _PLAIN_FIELDS} | {
        "bank": {"is_default": bank.is_default, "options": bank.options, "seed": bank.seed},
        "file": show.file and str(show.file),
        "size": show.size,
        "entries": [_entry_table(snapshot, number) for number in sorted({*bank.slots, *show.scenes})],
        "parameters": to_store(show, show.parameter_changes_from(Show.of(show.scene)), _root()),
        "paused": snapshot.paused,
        "is_rearranged": snapshot.is_rearranged,
    }


def _bank(table: Mapping[str, Any], slots: dict[int, Slot]) -> Bank:
    options = table["options"]
    params = {
        at: Setting(*value) if isinstance(value, list) else value
        for at, value in options.get("params", {}).items()
    }
    return Bank(slots, table["is_default"], options | {"params": params}, table["seed"])


class Reading:
    """What can no longer be opened is left out, and named."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self.is_whole = True
        entries, show = {entry["number"]: entry for entry in table["entries"]}, self._opened(table["file"])
        as_filed = show.scenes if show and show.cues and not table["is_rearranged"] else {}
        stored = {
            n: self.scene(entry["scene"]) or as_filed.get(n) for n, entry in entries.items() if entry["scene"]
        }
        if not (scenes := {number: scene for number, scene in stored.items() if scene}):
            raise InputError("none of its scenes can be opened")
        times = sorted((entries[number]["at"], number) for number in scenes if entries[number]["at"])
        first, current = (
            next((number for number in scenes if entries[number][flag]), min(scenes))
            for flag in ("is_first", "is_on")
        )
        show = replace(
            show or Show(scenes),
            scenes=scenes,
            first=first,
            current=current,
            cues={n: Cue(n, **entry["entrance"]) for n, entry in entries.items() if entry["entrance"]},
            events=tuple(Event(time, cue=Cue(number)) for time, number in times),
            parameters=Show(scenes).parameters,
            size=table["size"] and tuple(table["size"]),
            file=table["file"] and Path(table["file"]),
            **{key: table[key] for key in _PLAIN_FIELDS},
        )
        if is_track(show.audio) and not Path(str(show.audio)).exists():
            self._leave_out(f"there is no file {show.audio}")
            show = replace(show, audio=None)
        try:
            show = with_stored(show, table["parameters"], _root(), LIBRARY)
        except InputError as error:
            self._leave_out(error)
        slots = {
            number: Slot(entry["name"], entry["source"])
            for number, entry in entries.items()
            if entry["source"] or number in scenes
        }
        others = ((n, self.scene(look)) for n, entry in entries.items() for look in entry["other_looks"])
        self.snapshot = Snapshot(
            _bank(table["bank"], slots),
            show,
            {(number, scene.definition.look): scene for number, scene in others if scene},
            frozenset((number, look) for number, entry in entries.items() for look in entry["unsaved"]),
            table["paused"],
            table["is_rearranged"],
        )

    def _leave_out(self, reason: object) -> None:
        self.is_whole = False
        log.error(f"{reason}; going on without it")

    def _opened(self, file: str | None) -> Show | None:
        """The open file, for its length, and whether it loops."""
        try:
            return LIBRARY.open_show(file) if file else None
        except InputError as error:
            self._leave_out(error)
            return None

    def scene(self, table: Mapping[str, Any]) -> Scene | None:
        try:
            scene = show_of_scene(table["scene"], _root() / "recovery", LIBRARY).scene
        except InputError as error:
            self._leave_out(error)
            return None
        scene = scene.changed_where_it_fits(table["strays"], LIBRARY, keeps_orphans=True)
        if gone := files_gone_from(scene):
            self._leave_out(f"there is no file {gone[0]}")
            scene = without_what_has_gone(scene)
        return replace(scene, file=table["preset"] and Path(table["preset"]))
