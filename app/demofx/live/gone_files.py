"""A file that has gone since a scene last ran must not lock the user out of it."""

from collections.abc import Iterator
from dataclasses import replace

from demofx.core.paths import is_missing
from demofx.core.scene import Scene
from demofx.core.setting import Setting
from demofx.library import LIBRARY


def _sources_in(scene: Scene) -> Iterator[object]:
    yield from (entry.source for entries in scene.stacks.values() for entry in entries)
    for value in scene.tweaks.values():
        yield from (
            (value.base, *(key.value for key in value.keys or ())) if isinstance(value, Setting) else [value]
        )


def files_gone_from(scene: Scene) -> list[object]:
    return list(filter(is_missing, _sources_in(scene)))


def _what_is_left(value: object) -> object:
    if not isinstance(value, Setting):
        return Setting() if is_missing(value) else value
    keys = tuple(key for key in value.keys or () if not is_missing(key.value))
    return value._replace(base=None if is_missing(value.base) else value.base, keys=keys or None)


def without_what_has_gone(scene: Scene) -> Scene:
    whole = replace(LIBRARY.open_effect(scene.look.effect, scene.look.name), seed=scene.seed, file=scene.file)
    tweaks = {address: _what_is_left(value) for address, value in scene.tweaks.items()}
    stacks = {
        name: [one for one in listed if not is_missing(one.source)] for name, listed in scene.stacks.items()
    }
    return whole.changed_where_it_fits(tweaks | stacks, LIBRARY)
