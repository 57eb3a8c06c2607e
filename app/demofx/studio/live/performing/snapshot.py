"""All that is open in a window at one moment, as JSON: the document, and a few fields."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from demofx.core.errors import InputError, log
from demofx.studio import limits
from demofx.studio.files.preset import scene_to_table, show_of_scene
from demofx.studio.files.values import Table, to_store, with_stored
from demofx.studio.live.performing.document import SET, SHOW, Document, Slot
from demofx.studio.live.performing.opener import Opener, Opening
from demofx.studio.live.performing.starts import files_gone_from, without_what_has_gone
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track

_OF_THE_SHOW = ("audio", "position", "scene_position", "audio_start")
_OF_A_SLOT = ("source", "at", "fade", "transition")


def _root() -> Path:
    """Paths are stored from here, so that they hold wherever the file lies."""
    return Path(Path.home().anchor)


def _orphans(scene: Scene, prefix: str = "") -> Iterator[tuple[str, object]]:
    """The base of each orphaned value. With no declaration, its keyframes cannot be written."""
    for address, (value, _) in scene.orphans.items():
        yield prefix + address, value.base if isinstance(value, Setting) else value
    for name, part in scene.parts.items():
        yield from _orphans(part, f"{prefix}{name}.")


@lru_cache(2 * limits.SCENES)
def _scene_table(scene: Scene) -> Table:
    table = {"scene": scene_to_table(scene, _root()), "preset": scene.file and str(scene.file)}
    return table | {"orphans": dict(_orphans(scene))}


def to_table(snapshot: Opening) -> Table:
    opener, show = snapshot.opener, snapshot.show
    entries = [
        {key: getattr(slot, key) for key in ("name", *_OF_A_SLOT)}
        | {
            "number": number,
            "scene": slot.scene and _scene_table(slot.scene),
            "other_look": slot.other_look and _scene_table(slot.other_look),
            "from_preset": None if slot.from_preset is None else sorted(slot.from_preset),
            "is_on": number == show.current,
            "unsaved": slot.id in snapshot.unsaved,
        }
        for number, slot in enumerate(snapshot.document.slots, 1)
    ]
    return {key: getattr(show, key) for key in (*_OF_THE_SHOW, "size")} | {
        "opener": {"is_default": opener.is_default, "options": opener.options, "seed": opener.seed},
        "file": show.file and str(show.file),
        "entries": entries,
        "parameters": to_store(show, show.parameter_changes_from(Show.of(show.scene)), _root()),
        "is_a_show": snapshot.is_a_show,
        "unsaved": sorted({SET, SHOW} & snapshot.unsaved),
        "paused": snapshot.paused,
    }


def _opener(table: Mapping[str, Any]) -> Opener:
    options = table["options"]
    params = {
        at: Setting(*value) if isinstance(value, list) else value
        for at, value in options.get("params", {}).items()
    }
    return Opener(options | {"params": params}, table["is_default"], table["seed"])


class Reading:
    """Reads a snapshot's table. What can no longer be opened is left out, and named."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self.is_whole = True
        filed = self._opened(table["file"])
        as_filed = filed.scenes if filed and table["is_a_show"] and SET not in table["unsaved"] else {}
        entries = [(entry, self._slot(entry, as_filed.get(entry["number"]))) for entry in table["entries"]]
        entries = [(entry, slot) for entry, slot in entries if slot.is_known]
        if not (scenes := {number: slot.scene for number, (_, slot) in enumerate(entries, 1) if slot.scene}):
            raise InputError("none of its scenes can be opened")
        document = Document(tuple(slot for _, slot in entries), Show(scenes).parameters)
        show = document.as_show(filed or Show(scenes))
        show = replace(
            show,
            first=show.current,
            current=next((number for number in scenes if entries[number - 1][0]["is_on"]), min(scenes)),
            size=table["size"] and tuple(table["size"]),
            file=table["file"] and Path(table["file"]),
            **{key: table[key] for key in _OF_THE_SHOW},
        )
        if is_track(show.audio) and not Path(str(show.audio)).exists():
            self._leave_out(f"there is no file {show.audio}")
            show = replace(show, audio=None)
        try:
            show = with_stored(show, table["parameters"], _root(), LIBRARY)
        except InputError as error:
            self._leave_out(error)
        unsaved = frozenset([*table["unsaved"], *(slot.id for entry, slot in entries if entry["unsaved"])])
        self.snapshot = Opening(
            _opener(table["opener"]), document, show, table["is_a_show"], unsaved, table["paused"]
        )

    def _slot(self, entry: Mapping[str, Any], as_filed: Scene | None) -> Slot:
        return Slot(
            scene=entry["scene"] and (self.scene(entry["scene"]) or as_filed),
            other_look=entry["other_look"] and self.scene(entry["other_look"]),
            from_preset=None if entry["from_preset"] is None else frozenset(entry["from_preset"]),
            **{key: entry[key] for key in _OF_A_SLOT},
        ).named(entry["name"])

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
        scene = scene.changed_where_it_fits(table["orphans"], LIBRARY, keeps_orphans=True)
        if gone := files_gone_from(scene):
            self._leave_out(f"there is no file {gone[0]}")
            scene = without_what_has_gone(scene)
        return replace(scene, file=table["preset"] and Path(table["preset"]))
