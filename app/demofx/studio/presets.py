"""Which preset a scene is on, putting it on another, and blending two scenes."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from math import lcm
from pathlib import Path
from typing import Any

from demofx.core.effect.colours import along_palette, mixed
from demofx.core.effect.definition import Definition
from demofx.core.effect.params import Colour, Number, Numbers, Palette, Param, Values, Vector
from demofx.core.errors import InputError
from demofx.core.paths import SHADERS, Stamp, stamp
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX
from demofx.studio.show.layers import Entry, entry_for
from demofx.studio.show.names import folder_holding, scene_name
from demofx.studio.show.scene import PLAYBACK, STACKS, Scene, is_same
from demofx.studio.show.setting import STILL, whole


def preset_file(scene: Scene) -> Path | None:
    """A scene's `file` may also be the take or the show that it plays."""
    is_a_preset = scene.file and scene.file.suffix.lower() == PRESET_SUFFIX
    return scene.file if is_a_preset and scene.definition.look != PLAYBACK else None


def name_of(scene: Scene) -> str:
    """The name of its preset. On the default one, or none, that of its effect."""
    name = scene_name(scene.title)
    return scene_name(scene.definition.effect) if name == "default" and folder_holding(scene.file) else name


@lru_cache(maxsize=64)
def _preset(file: Path | None, version: Stamp | None, definition: Definition) -> Scene:
    with suppress(InputError):
        if file and (preset := LIBRARY.open_scene(str(file))).definition.effect == definition.effect:
            return LIBRARY.with_definition(preset, definition)
    return Scene.of(definition, LIBRARY)


def preset_of(scene: Scene) -> Scene:
    """The preset that the scene is on, as its file has it now. If there is none, the effect's defaults."""
    file = preset_file(scene)
    return _preset(file, file and stamp(file), scene.definition)


def stacked_names(scene: Scene) -> frozenset[str]:
    """The names of its layers and filters."""
    return frozenset(entry.name for entries in scene.stacks.values() for entry in entries)


def on_preset(scene: Scene, preset: Scene, replaced: frozenset[str]) -> tuple[Scene, frozenset[str]]:
    """The preset, under the scene's layers and filters but for those that are `replaced`.

    It also gives the names of those that the preset has brought. A preset of the user's own may have been
    saved with their logo on it; that logo then comes only once, and stays theirs.
    """
    is_built_in = bool(preset.file and preset.file.is_relative_to(SHADERS))
    parts = {name: part for name, part in preset.parts.items() if name not in stacked_names(preset)}
    stacks, brought = {}, set()
    users_names = stacked_names(scene) - replaced

    def place(entry: Entry, part: Scene, must_give_way: bool) -> Entry:
        taken = preset.definition.reserved_names | parts.keys()
        if entry.name in taken or (must_give_way and entry.name in users_names):
            entry = entry._replace(name=entry_for(entry.source, taken | users_names).name)
        parts[entry.name] = part
        return entry

    for name, stack in STACKS.items():
        users = {entry.name: entry for entry in scene.stacks[name] if entry.name in users_names}
        entries = []
        for entry in preset.stacks[name]:
            is_the_users = not is_built_in and is_same(entry, users.get(entry.name))
            entries.append(place(entry, preset.parts[entry.name], must_give_way=not is_the_users))
            if is_the_users:
                del users[entry.name]
            else:
                brought.add(entries[-1].name)
        entries += [place(entry, scene.parts[entry.name], must_give_way=False) for entry in users.values()]
        stacks[name] = stack.parse(entries)
    seed, origin = preset.seed or scene.seed, preset.origin or preset
    return replace(preset, stacks=stacks, parts=parts, seed=seed, origin=origin), frozenset(brought)


def _blended(param: Param, start: Any, end: Any, share: float) -> Any:
    """Numbers and colours blend. Anything else changes over half way."""
    if share in (0, 1) or not isinstance(param, Number | Vector | Numbers | Colour | Palette):
        return start if share < 0.5 else end
    if not isinstance(param, Palette):
        value = param.between(start, end, share)
        return param.clamp(float(f"{value:.6g}")) if type(value) is float else value  # to read well in a file
    spans = min(lcm(len(start) - 1, len(end) - 1), Palette.MOST_STOPS - 1)
    places = (index / spans for index in range(spans + 1))
    return [mixed(along_palette(start, place), along_palette(end, place), share) for place in places]


def morphed(start: Scene, end: Scene, share: float) -> Values:
    """The values at `share` of the way from one scene to another, wherever the two differ.

    Their layers and filters blend where both have them, and none is added or removed.
    """
    values: Values = {}
    ends = {address: (holder, param) for address, holder, param in end.walk()}
    for address, holder, param in start.walk():
        other, same_param = ends.get(address, (holder, None))
        motions = [side.motions.get(param.name, STILL) for side in (holder, other)]
        if same_param != param or any(motion.keyframes for motion in motions):
            continue
        first, last = holder.values[param.name], other.values[param.name]
        if motions[0] != motions[1]:
            values[address] = whole(param, _blended(param, first, last, share), motions[share >= 0.5])
        elif not is_same(first, last):
            values[address] = _blended(param, first, last, share)
    return values
