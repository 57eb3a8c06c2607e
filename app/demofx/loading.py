"""From what a user names, and the options given with it, to a scene."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from demofx.effects import find_look
from demofx.effects.base import Look
from demofx.errors import InputError, unknown
from demofx.files import StrPath, is_name, locate
from demofx.params import Values, parse_values
from demofx.preset import built_in_presets, read_preset
from demofx.scene import Scene, parse_seed
from demofx.sizes import Size, parse_size
from demofx.take import read_take

SCENE_READERS = {".toml": read_preset, ".jsonl": read_take}


def _open(effect: StrPath) -> Scene:
    reference = locate(effect)
    reader = SCENE_READERS.get(Path(reference).suffix.lower())
    return reader(Path(reference)) if reader else Scene(reference)


def find_preset(effect: str, preset: StrPath) -> Scene:
    """One of the effect's built-in presets, or a preset file for it."""
    reference, known = locate(preset), built_in_presets(effect)
    if is_name(reference) and reference not in known:
        raise unknown("preset", reference, known)
    scene = read_preset(known.get(reference, Path(reference)))
    if scene.effect != effect:
        raise InputError(f"{reference} is a preset of {scene.effect}, not of {effect}")
    return scene


def values_that_fit(look: Look, values: Values) -> Values:
    """Those of another look's values that mean something in this one."""
    kept: Values = {}
    for name, value in values.items():
        with suppress(InputError):
            kept |= parse_values(look.params, {name: value})
    return kept


def load_scene(
    effect: StrPath | Scene,
    *,
    preset: StrPath | None = None,
    classic: bool | None = None,
    seed: int | None = None,
    size: Size | str | None = None,
    params: Mapping[str, object] | None = None,
) -> Scene:
    """What is given here overrides the preset or take, which overrides the defaults."""
    scene = effect if isinstance(effect, Scene) else _open(effect)
    if preset is not None:
        named = find_preset(scene.effect, preset)
        scene = replace(scene, params=scene.params | named.params) if scene.file else named
    classic = scene.classic if classic is None else classic
    look = find_look(scene.effect, classic)
    given = parse_values(look.params, params or {})

    def stored(values: Values) -> Values:
        return {name: value for name, value in values_that_fit(look, values).items() if name not in given}

    return replace(
        scene,
        classic=classic,
        seed=scene.seed if seed is None else parse_seed(seed),
        size=scene.size if size is None else parse_size(size),
        params=stored(scene.params) | given,
        events=tuple(
            event._replace(values=stored(event.values)) if event.values else event for event in scene.events
        ),
    )
