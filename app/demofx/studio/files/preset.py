"""Presets and shows, as TOML. The first line of a take holds the same table."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.definition import CLASSIC, HD
from demofx.core.effect.params import Number, finite, parse_switch
from demofx.core.errors import InputError, located, quoted
from demofx.core.paths import absolute_reference, is_name, locate, read_text
from demofx.core.sizes import parse_size
from demofx.core.toml import check_table, check_version, read_toml
from demofx.studio import limits
from demofx.studio.files.values import (
    SECTIONS,
    VALUE_KEYS,
    Table,
    paths_from,
    relative_reference,
    shared_values,
    to_store,
    with_stored,
)
from demofx.studio.show import show_params
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.names import folder_holding, is_missing, scene_name
from demofx.studio.show.scene import PLAYBACK, Library, Scene, apply_each, parse_seed
from demofx.studio.show.setting import whole
from demofx.studio.show.show import Show

VERSION = 3  # each version only adds to the one before
SCENE_KEYS = ("effect", "file", "classic", "seed", "energy", *VALUE_KEYS)
ENERGY = Number("energy", 0.5, "", 0, 1)
TOP_LEVEL_PARAMS = ("fade", "transition", "bpm")  # the show's own, which need no [params]
PLACE_KEYS = ("position", "scene_position", "audio_start")
_SHOW_KEYS = (
    "version",
    "size",
    "audio",
    "start",
    "duration",
    "loop",
    "scene",
    *TOP_LEVEL_PARAMS,
    *PLACE_KEYS,
)
_CUE_KEYS = ("name", "at", "fade", "transition")
_HINT = "parameters go under [params]"
_SHOW_HINT = "what belongs to one scene goes under its [[scenes]]"
_SCENE_HINT = "parameters go under params, and a scene lasts until the `at` of the next"


def show_of_scene(
    table: Mapping[str, Any],
    file: Path,
    library: Library,
    as_file: Path | None = None,
) -> Show:
    """Reads one scene's table: that of a preset, or one that is written in place in a show or a take."""
    inside, look = library.inside(str(file)), CLASSIC if parse_switch(table, "classic", False) else HD
    if "file" in table:
        other = absolute_reference(table["file"], file.parent)
        if not isinstance(other, str) or "effect" in table:
            raise InputError('file: it takes the place of effect, as in file = "look.toml"')
        with located("file"):
            scene = inside.open_scene(other)
        if "classic" in table:
            scene = library.in_named_look(scene, look)
        scene = replace(scene, file=as_file or scene.file)
    else:
        effect = absolute_reference(table.get("effect"), file.parent)
        if effect is None and (folder := folder_holding(file)):
            effect = locate(folder)
        if not isinstance(effect, str):
            raise InputError('it needs the name of an effect, such as effect = "smoke"')
        scene = replace(inside.open_effect(effect, look), file=as_file, seed=0, written_in=file)
    if "seed" in table:
        scene = replace(scene, seed=parse_seed(table["seed"]))
    if "energy" in table:
        with located("energy"):
            scene = replace(scene, energy=ENERGY.parse(table["energy"]))
    return with_stored(Show.of(scene), table, file.parent, library if as_file else inside)


def parse_cue(table: Mapping[str, Any], number: int, folder: Path, library: Library) -> Cue:
    params = show_params.SHOW_SCHEMA.params
    with located("fade"):
        fade = params["fade"].parse(table["fade"]) if "fade" in table else None
    with located("transition"):
        transition = absolute_reference(table.get("transition"), folder)
        if transition is not None and not is_name(transition := params["transition"].parse(transition)):
            library.open_transition(transition)
    return Cue(number, None, fade, transition)


def _check_media(scene: Scene) -> None:
    """Images are read only when their scene starts, and a show must not find one missing in the middle."""
    for name, part in scene.parts.items():
        with located(name):
            if is_missing(part.definition.effect):
                raise InputError(f"cannot read {part.definition.effect}: there is no such file")
            _check_media(part)


def _show_of_scenes(table: Mapping[str, Any], file: Path, library: Library) -> Show:
    listed = table["scenes"]
    if not isinstance(listed, list) or not 1 <= len(listed) <= limits.SCENES:
        raise InputError(
            f"scenes are a list, each under [[scenes]], within the limit of 1 to {limits.SCENES:,}"
        )
    scenes, cues = {}, {}
    names: dict[int, str] = {}
    times: dict[int, int] = {}
    for number, given in enumerate(listed, 1):
        with located(f"scene {number}"):
            own = check_table(given, (*SCENE_KEYS, *_CUE_KEYS), _SCENE_HINT)
            alone = show_of_scene(own, file, library)
            for address in alone.parameters.tweaks:
                raise InputError(f"show.{address} is the whole show's; put it above the first [[scenes]]")
            scenes[number] = alone.scene
            _check_media(alone.scene)
            for place, scene in alone.scene.at_each_keyframe(library):
                with located(place):
                    _check_media(scene)
            cues[number] = parse_cue(own, number, file.parent, library)
            if (name := own.get("name", own.get("preset", "default"))) != "default" or "name" in own:
                names[number] = str(name) if "name" in own else scene_name(str(name))
            with located("at, in seconds"):
                times |= {number: flicks(finite(own["at"]))} if "at" in own else {}
    first = next((number for number, time in times.items() if not time), 1)
    events = [
        Event(times[number], cue=Cue(number))
        for number in sorted(times, key=times.__getitem__)
        if times[number]
    ]
    presets = {
        number: own["preset"].strip().lower() for number, own in enumerate(listed, 1) if "preset" in own
    }
    show = Show(scenes, first, cues, names, presets, events=tuple(events))
    inside, taken = library.inside(str(file)), {name for scene in scenes.values() for name in scene.parts}
    layers = {key: value for key, value in table.items() if key == "layers"}
    show = with_stored(show, layers, file.parent, inside, show_params.PREFIX, taken)
    values = {key: value for key, value in table.items() if key != "layers"}
    shared, placed = shared_values(values, show, file.parent), set[str]()
    for number, scene in show.scenes.items():
        applied = apply_each(scene, shared, inside, paths_from(file.parent))
        scenes[number] = applied.holder
        placed.update(applied.taken)
    # A value that fits no scene is tried on the opening one again, which says what is wrong with it.
    return with_stored(replace(show, scenes=scenes), values, file.parent, inside, passed_over=placed)


def parse_time(table: Mapping[str, Any], key: str) -> int:
    with located(key):
        return flicks(finite(table.get(key, 0)))


def parse_track(audio: object, folder: Path) -> str | None:
    if audio is not None and (not isinstance(audio, str) or is_name(audio)):
        raise InputError(
            f'audio: it is a file, as in audio = "track.mp3", not {quoted(audio)}; only --audio listens'
        )
    return audio and str(absolute_reference(audio, folder))


def parse_scene_number(value: object) -> int:
    with located("scene"):
        if not (number := finite(value)).is_integer() or not 1 <= number <= limits.SCENES:
            raise InputError(f"it is a whole number from 1 to {limits.SCENES:,}, not {quoted(value)}")
    return int(number)


def show_from_table(table: object, file: Path, library: Library) -> Show:
    if isinstance(table, dict):
        check_version(table.get("version", VERSION), VERSION)
    if isinstance(table, dict) and "scenes" in table:
        table = check_table(table, (*_SHOW_KEYS, "scenes", "layers", *SECTIONS), _SHOW_HINT)
        show = _show_of_scenes(table, file, library)
        if "scene" in table:
            show = show.cued(Cue(parse_scene_number(table["scene"])))[0]
    else:
        table = check_table(table, (*SCENE_KEYS, *_SHOW_KEYS), _HINT)
        show = show_of_scene(table, file, library, as_file=file)
        number = parse_scene_number(table.get("scene", 1))
        show = replace(show, scenes={number: show.scene}, current=number)
    cue = parse_cue(table, 1, file.parent, library)
    for name, base in {"fade": cue.fade, "transition": cue.transition, "bpm": table.get("bpm")}.items():
        if base is not None:
            motion = show.parameters.motions.get(name)
            setting = whole(show_params.SHOW_SCHEMA.params[name], base, motion) if motion else base
            show = show.changed({show_params.PREFIX + name: setting}, library)
    return replace(
        show,
        audio=parse_track(table.get("audio"), file.parent),
        size=parse_size(table["size"]) if "size" in table else None,
        start=(start := parse_time(table, "start")),
        length=(duration := parse_time(table, "duration")) and start + duration,
        loops=parse_switch(table, "loop", False),
        position=parse_time(table, "position"),
        scene_position=parse_time(table, "scene_position"),
        audio_start=parse_time(table, "audio_start"),
        file=file,
    )


def scene_to_table(scene: Scene, folder: Path) -> Table:
    source = relative_reference(scene.definition.effect, folder)
    is_played = scene.definition.look == PLAYBACK
    head: Table = (
        {"file": source} if is_played else {"effect": source, "classic": scene.definition.look == CLASSIC}
    )
    head |= {} if scene.energy is None else {"energy": scene.energy}
    return head | {"seed": scene.seed or 0, "params": {}} | to_store(Show.of(scene), scene.tweaks, folder)


def show_to_table(show: Show, folder: Path) -> Table:
    """The table of the scene that is on, and of the show's parameters."""
    table: Table = {"version": VERSION} | ({"size": "{}x{}".format(*show.size)} if show.size else {})
    table |= {"audio": relative_reference(show.audio, folder)} if show.audio else {}
    table |= {"scene": show.current} if show.current != 1 else {}
    table |= {key: getattr(show, key) / SECOND for key in PLACE_KEYS if getattr(show, key)}
    table |= scene_to_table(show.scene, folder)
    for key, values in to_store(show, show.parameter_changes_from(Show.of(show.scene)), folder).items():
        table[key] = table.get(key, {}) | values
    return table


def read_preset(path: Path, library: Library) -> Show:
    """Reads a preset or a show."""
    table = read_toml(path)
    with located(path):
        return show_from_table(table, path, library)


def is_a_show(path: Path) -> bool:
    """Whether the file is meant as a show, even if it is broken."""
    text = ""
    with suppress(ValueError, RecursionError):
        return "scenes" in tomllib.loads(text := read_text(path, limits.PRESET_BYTES))
    return "[[scenes]]" in text
