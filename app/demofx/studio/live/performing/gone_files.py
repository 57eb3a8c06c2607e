"""A file that has gone since a scene last ran must not lock the user out of it."""

from dataclasses import replace
from typing import cast

from demofx.core.effect.params import File, Image
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.names import is_missing
from demofx.studio.show.scene import AnyValueSet, Scene, ValueSet
from demofx.studio.show.setting import Setting


def _values_in(given: object) -> list[object]:
    return (
        [given.base, *(keyframe.value for keyframe in given.keyframes or ())]
        if isinstance(given, Setting)
        else [given]
    )


def _takes_files(scene: ValueSet, address: str) -> bool:
    return isinstance(scene.find(address)[1], Image | File)


def files_gone_from(scene: ValueSet) -> list[object]:
    sources = [entry.source for entries in scene.stacks.values() for entry in entries]
    sources += [
        value for at, given in scene.tweaks.items() if _takes_files(scene, at) for value in _values_in(given)
    ]
    return list(filter(is_missing, sources))


def _what_is_left(value: object) -> object:
    if not isinstance(value, Setting):
        return Setting() if is_missing(value) else value
    keyframes = tuple(keyframe for keyframe in value.keyframes or () if not is_missing(keyframe.value))
    return value._replace(base=None if is_missing(value.base) else value.base, keyframes=keyframes or None)


def without_what_has_gone(scene: AnyValueSet) -> AnyValueSet:
    blank = ValueSet.at_defaults(scene.schema)
    if isinstance(scene, Scene):
        blank = replace(
            LIBRARY.open_effect(scene.definition.effect, scene.definition.look),
            seed=scene.seed,
            file=scene.file,
        )
    tweaks = {
        at: _what_is_left(value) if _takes_files(scene, at) else value for at, value in scene.tweaks.items()
    }
    stacks = {
        name: [entry for entry in listed if not is_missing(entry.source)]
        for name, listed in scene.stacks.items()
    }
    return cast(AnyValueSet, blank.changed_where_it_fits(tweaks | stacks, LIBRARY))
