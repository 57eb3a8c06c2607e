"""Saving a show. In a file that exists, only what differs is written, so its comments stay."""

from collections.abc import Container, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from string import digits
from typing import Any, TypeGuard

from demofx.core.clock import SECOND
from demofx.core.effect.definition import HD
from demofx.core.errors import InputError, located
from demofx.core.paths import SHADERS
from demofx.studio.files.editing import bring_in_line, leaves
from demofx.studio.files.preset import (
    PLACE_KEYS,
    TOP_LEVEL_PARAMS,
    VERSION,
    read_preset,
    scene_to_table,
    show_from_table,
    show_of_scene,
)
from demofx.studio.files.toml_file import TomlFile, put, rearrange, remove, update
from demofx.studio.files.values import (
    SECTIONS,
    Table,
    paths_from,
    relative_reference,
    shared_values,
    to_store,
)
from demofx.studio.show import show_params
from demofx.studio.show.edits import edits_between
from demofx.studio.show.events import Cue
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import Library, Scene, ValueSet, apply_each
from demofx.studio.show.setting import STILL, Setting, whole
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track

_TEMPO = {"bpm", "tempo_factor"}
_FADERS = {"master", "blackout", "volume"}
_OF_THE_MOMENT = {"endless", "crossfader", "beat"}
_OF_THE_MOMENT |= {param.name for param in show_params.MIDI_PARAMS}
_DEFAULTS = ValueSet.at_defaults(show_params.SHOW_SCHEMA)


def _set(table: Any, values: Table) -> None:
    """Puts the values in the table. A value of None takes its key out."""
    for key, value in values.items():
        if value is not None:
            put(table, key, value)
        elif key in table:
            remove(table, key)


def _seconds(time: int | None) -> float | None:
    return None if time is None else round(time / SECOND, 4)


def _with_faders_of(parameters: ValueSet, filed: ValueSet, library: Library) -> ValueSet:
    """A fader that was moved by hand goes back to what the file says, so that a fade there is not lost."""
    settings = {
        name: whole(filed.schema.params[name], filed.values[name], filed.motions.get(name, STILL))
        for name in _FADERS - parameters.motions.keys()
    }
    return parameters.changed(settings, library)


def _without_overruled_base(value: object) -> object:
    return value._replace(base=None) if isinstance(value, Setting) and value.keyframes else value


def _own_values(parameters: ValueSet, folder: Path) -> Table:
    """The show's layers and parameters. Of what is only for the moment, only keyframes and formulas count."""
    kept = {
        address: _without_overruled_base(value)
        for address, value in parameters.changes_from(_DEFAULTS).items()
        if address not in _OF_THE_MOMENT or isinstance(value, Setting)
    }
    stored = to_store(parameters, kept, folder)
    table = {name: stored.get("params", {}).pop(name, None) for name in TOP_LEVEL_PARAMS} | {
        "layers": stored.get("layers")
    }
    for section in SECTIONS:
        table[section] = {
            show_params.PREFIX + at: value for at, value in stored.get(section, {}).items()
        } or None
    return table


def _is_built_in(file: Path | None) -> TypeGuard[Path]:
    return file is not None and file.is_relative_to(SHADERS)


def _built_in_preset(scene: Scene) -> str | None:
    """The name of the built-in scene or preset that a scene is on. The default preset needs none."""
    return scene.file.stem if _is_built_in(scene.file) and scene.file.stem != "default" else None


def _new_table(scene: Scene, folder: Path) -> Table:
    """It names a built-in preset, so that Reset still goes back to that when the show is opened again."""
    if (preset := _built_in_preset(scene)) and scene.definition.look == HD:
        is_a_scene = scene.file in BUILT_IN_SCENES.values()
        return {"file": preset} if is_a_scene else {"effect": scene.definition.effect, "preset": preset}
    return {key: value for key, value in scene_to_table(scene, folder).items() if value}


def _fits_table(scene: Scene, preset: str | None, old: Scene) -> bool:
    """Whether a scene may be saved into an existing table of the show's file.

    `preset` is the preset that the table names, if any, and `old` is the scene that it describes now.
    """
    if _is_built_in(scene.file):
        return scene.file.stem == (preset or "default")
    return preset is None or scene.energy == old.energy  # a table cannot cancel its preset's energy


def _members(show: Show, saved: Show | None, folder: Path) -> Iterator[int | Table]:
    """For each scene, the index of the file's table that is most like it, or else a new table."""
    unused = dict(saved.scenes) if saved else {}
    presets = {n: _built_in_preset(old) for n, old in unused.items()} | dict(saved.presets if saved else {})
    for number, scene in show.scenes.items():
        fitting = {n: old for n, old in unused.items() if _fits_table(scene, presets[n], old)}
        alike = [
            n
            for n, old in fitting.items()
            if (old.definition.effect, old.definition.look)
            == (scene.definition.effect, scene.definition.look)
        ]
        same = [n for n in alike if not edits_between(scene, unused[n])]
        named = [n for n in fitting if saved and saved.name_of(n) == show.name_of(number)]
        if found := next(iter([n for n in same if n in named] + same + named), None):
            del unused[found]
        yield found - 1 if found else _new_table(scene, folder)


def _scene_in(table: Any, shared: Table, path: Path, library: Library) -> Scene:
    scene = show_of_scene(table.unwrap(), path, library).scene
    return apply_each(scene, shared, library.inside(str(path)), paths_from(path.parent)).holder


def _still_shared(shared: Table, show: Show, path: Path, library: Library) -> Table:
    """The values above the scenes that are still true of every scene that they fit."""

    def holds(address: str) -> bool:
        if show.full_address(address) != address:  # it would now be read as that of a layer of the show's
            return False
        value = {address: shared[address]}
        tried = {
            scene: apply_each(scene, value, library, paths_from(path.parent))
            for scene in show.scenes.values()
        }
        fitting = [(scene, applied.holder) for scene, applied in tried.items() if applied.taken]
        return bool(fitting) and not any(edits_between(changed, scene) for scene, changed in fitting)

    return {address: value for address, value in shared.items() if holds(address)}


def _write_own_layers(root: Any, layers: list[Table], before: list[Table]) -> None:
    """`before` are the file's layers, as they would be written. Each keeps its comments."""
    places = {
        layer["name"]: index for index, layer in enumerate(before) if isinstance(root["layers"][index], dict)
    }
    rearrange(root, "layers", [places.get(layer["name"], layer) for layer in layers])
    for table, layer in zip(root["layers"], layers, strict=True):
        update(table, layer)


def _would_rename_layers(saved: Show, show: Show) -> bool:
    """A layer of the show's that is written with no name takes the first that no scene's layer has."""
    old, new = ({name for scene in each.scenes.values() for name in scene.parts} for each in (saved, show))
    stems = {name.rstrip(digits) for name in show.parameters.parts}
    return any(name.rstrip(digits) in stems for name in old ^ new)


def _write_own_values(
    root: Any, own: Table, before: Table | None, shared: Container[str], insists: bool
) -> None:
    """Writes the show's own layers and values if they differ from `before`. The `shared` addresses stay."""
    is_rewritten = insists or not before or any(own[key] != before.get(key) for key in ("layers", *SECTIONS))
    for section in SECTIONS if is_rewritten else ():  # a value may have moved from one to another
        unwritten = dict(own[section] or {})
        for address, holder, key in leaves(root.get(section)):
            if address in unwritten:
                put(holder, key, unwritten.pop(address))
            elif address not in shared:
                remove(holder, key)
        for address, value in unwritten.items():
            root.setdefault(section, {})
            root[section][address] = value
        if section in root and not root[section]:
            remove(root, section)
    others = [key for key in own if key not in SECTIONS]
    if is_rewritten and own["layers"] and before and before["layers"] and "layers" in root:
        _write_own_layers(root, own["layers"], before["layers"])
        others.remove("layers")
    _set(root, {key: own[key] for key in others if is_rewritten or own[key] != (before or {}).get(key)})


def _write_scenes(
    root: Any, show: Show, saved: Show | None, shared: Table, path: Path, library: Library
) -> None:
    rearrange(root, "scenes", list(_members(show, saved, path.parent)))
    times = show.times
    for table, (number, scene) in zip(root["scenes"], show.scenes.items(), strict=True):
        with located(f"scene {number}"):
            bring_in_line(table, partial(_scene_in, table, shared, path, library), scene, path.parent)
        cue, name = show.cues.get(number, Cue(number)), show.name_of(number)
        is_implied = name == Path(str(table.get("preset") or table.get("file") or table.get("effect"))).stem
        _set(
            table,
            {
                "name": None if is_implied and "name" not in table else name,
                "at": _seconds(times.get(number)) if number != 1 or times.get(1) else None,
                "fade": cue.fade,
                "transition": cue.transition and relative_reference(cue.transition, path.parent),
            },
        )


def show_document(path: Path, show: Show, library: Library) -> TomlFile:
    """Ready to be saved. The show's scenes are numbered from 1, in order."""
    document, saved = TomlFile(path), None
    with suppress(InputError):
        saved = show_from_table(document.table, path, library) if "scenes" in document.root else None
    if not saved:
        document.root.clear()
    head = {
        "version": VERSION,
        "audio": relative_reference(str(show.audio), path.parent) if is_track(show.audio) else None,
        "size": show.size and "{}x{}".format(*show.size),
        "start": _seconds(show.start or None),
        "duration": _seconds(show.length - show.start) if show.length else None,
        "loop": show.loops or None,
        "scene": None,
    }
    parameters, own_file = show.parameters, saved if show.file == path else None
    opened = own_file
    with suppress(InputError):
        opened = opened or (read_preset(show.file, library) if show.file else None)
    parameters = _with_faders_of(parameters, opened.parameters if opened else _DEFAULTS, library)
    if show.audio and not is_track(show.audio):  # what is being heard is no part of the show, nor its tempo
        kept = own_file.parameters.values if own_file else show_params.SHOW_SCHEMA.defaults
        parameters = parameters.changed(
            {name: kept[name] for name in _TEMPO - parameters.motions.keys()}, library
        )
        if own_file:
            del head["audio"]
    if own_file:  # the size differs only by --size, which is for this window
        del head["size"]
    if own_file and show.audio and show.audio == own_file.audio:  # its path stays as it was typed
        del head["audio"]
    if not own_file or (is_track(show.audio) and show.audio != own_file.audio):
        head |= dict.fromkeys(PLACE_KEYS) | {
            "audio_start": head["audio"] and _seconds(show.track_lead or None)
        }
    _set(document.root, head)
    was_shared = shared_values(document.table, saved, path.parent) if saved else {}
    shared = _still_shared(was_shared, show, path, library)
    before = _own_values(saved.parameters, path.parent) if saved else None
    insists = shared != was_shared or bool(saved and _would_rename_layers(saved, show))
    _write_own_values(document.root, _own_values(parameters, path.parent), before, shared, insists)
    _write_scenes(document.root, show, saved, shared, path, library)
    return document
