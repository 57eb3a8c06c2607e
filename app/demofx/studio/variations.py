"""New looks near a given one, and the test of whether one is worth showing.

Values drawn evenly from their ranges mostly give washed-out pictures. So where an effect has presets, each
group of parameters is taken whole from one of them, and only what those presets differ in is changed.
"""

import colorsys
from collections.abc import Container, Sequence
from random import Random
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.effect.colours import Rgb
from demofx.core.effect.definition import Definition
from demofx.core.effect.params import Choice, Colour, Image, Number, Palette, Param, Switch, Values, Vector
from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.studio.importers.host_uniforms import START_DATE
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.show.faders import axes_of, span_of
from demofx.studio.show.names import BUILT_IN_SCENES, head_of_toml
from demofx.studio.show.scene import Scene, is_same
from demofx.studio.show.setting import STILL

Rgba = NDArray[np.uint8]  # (height, width, 4)

_FEWEST_DONORS = 3  # with fewer presets than this, every parameter is moved by chance instead
# The deviation of a number at the greatest distance, as a share of its slider: with donors, and without.
_NUDGE, _SCATTER = 0.09, 0.35
_DARK, _BRIGHT = 80, 240  # of 255
_LEAST_LIT = 0.04  # share of a picture that must be lighter than _DARK
_MOST_BLOWN = 0.2  # share that may be nearly white
_LEAST_CONTRAST = 0.25  # the deviation of the brightness, over its mean
_OLIVE = 0.27  # the hue, in turns, that looks muddy when dark and sickly when bright
_NEAREST, _FURTHEST = 0.1, 0.4  # how much two pictures must differ, at the least distance and the greatest


def donors_for(definition: Definition) -> list[Scene]:
    """The effect's presets, and the built-in scenes of it that need no layer or filter to look right."""
    built_in = (
        path for path in BUILT_IN_SCENES.values() if head_of_toml(path).get("effect") == definition.effect
    )
    scenes = (LIBRARY.open_scene(str(path)) for path in (*presets_of(definition.effect).values(), *built_in))
    return [
        scene
        for scene in scenes
        if scene.definition.look == definition.look and not any(scene.stacks.values())
    ]


def _turned(colour: Rgb, turns: float) -> Rgb:
    """The colour with another hue, and as light as before, as far as it can be."""
    hue, saturation, value = colorsys.rgb_to_hsv(*colour[:3])
    turned = colorsys.hsv_to_rgb(hue + turns % 1, saturation, value)
    before, after = (colorsys.rgb_to_yiq(*rgb)[0] + 0.01 for rgb in (colour[:3], turned))
    gain = (before / after) ** 0.5
    return *(round(min(channel * gain, 1) * 255) / 255 for channel in turned), *colour[3:]


def _best_turn(colours: list[Rgb], widest: float, dice: Random) -> float:
    """Of a few turns of the hue by chance, the one that leaves the least olive."""
    hues = [colorsys.rgb_to_hsv(*colour[:3])[:2] for colour in colours]

    def olive(turns: float) -> float:
        return sum(
            saturation * max(0.16 - abs((hue + turns - _OLIVE + 0.5) % 1 - 0.5), 0)
            for hue, saturation in hues
        )

    return min((dice.uniform(-widest, widest) for _ in range(3)), key=olive)


def _moved(param: Number, value: float, deviation: float, dice: Random) -> float:
    span = span_of(param)
    position = abs(span.position_of(value) + dice.gauss(0, deviation))  # it bounces off either end
    return param.clamp(span.value_at(max(1 - abs(1 - position), 0)))


def _is_free(scene: Scene, param: Param) -> bool:
    """Keyframes stay, and so do the user's own images and files."""
    value = scene.values[param.name]
    if isinstance(param, Image):
        return isinstance(value, str) and value in (*param.keywords, *BUILT_IN_TEXTURES)
    is_kept = param.needs_event or param.name == START_DATE.name
    return not (is_kept or scene.motions.get(param.name, STILL).keyframes)


def vary(
    scene: Scene, donors: Sequence[Scene], distance: float, locked: Container[str], dice: Random
) -> Values:
    """The values that make one variation of the scene. `distance` is from 0, very like it, to 1."""
    definition, has_donors = scene.definition, len(donors) >= _FEWEST_DONORS
    free = {
        name: param
        for name, param in definition.params.items()
        if name not in locked and _is_free(scene, param)
        if not has_donors or any(not is_same(donor.values[name], donors[0].values[name]) for donor in donors)
    }
    values: dict[str, Any] = {name: scene.values[name] for name in free}
    for group in (definition.groups.values() or [tuple(free)]) if has_donors else ():
        if dice.random() < 0.2 + 0.6 * distance:
            donor, share = dice.choice(donors), min(0.25 + 1.25 * distance, 1)
            for name in (name for name in group if name in free and _is_free(donor, free[name])):
                if isinstance(free[name], Number | Vector | Colour) and share < 1:
                    values[name] = free[name].between(values[name], donor.values[name], share)
                elif share > 0.7:
                    values[name] = donor.values[name]
    # All colours turn together, so that fog and lamps still suit the palette.
    colours = [stop for name, param in free.items() if isinstance(param, Palette) for stop in values[name]]
    colours += [values[name] for name, param in free.items() if isinstance(param, Colour)]
    turns = _best_turn(colours, min(0.08 + 0.85 * distance, 0.5), dice) * (dice.random() < 0.7)
    deviation = (_NUDGE if has_donors else _SCATTER) * (0.25 + 0.75 * distance)
    for name, param in free.items():
        value = values[name]
        if isinstance(param, Palette):
            values[name] = tuple(_turned(stop, turns) for stop in value)
        elif isinstance(param, Colour):
            values[name] = _turned(value, turns)
        elif isinstance(param, Number) and (value or not has_donors):  # a feature that is off stays off
            values[name] = _moved(param, value, deviation, dice)
        elif isinstance(param, Vector):
            values[name] = tuple(
                _moved(*axis, deviation, dice) for axis in zip(axes_of(param), value, strict=True)
            )
        elif isinstance(param, Choice | Switch) and not has_donors and dice.random() < 0.3 * distance:
            values[name] = dice.choice(param.options) if isinstance(param, Choice) else not value
    return {name: value for name, value in values.items() if not is_same(value, scene.values[name])}


def _qualities(picture: Rgba) -> tuple[float, float, float]:
    """How much of it is lit, how much is not blown out, and its contrast."""
    colours = picture[..., :3]
    lightest, darkest, brightness = colours.max(axis=2), colours.min(axis=2), colours.mean(axis=2)
    contrast = brightness.std() / (brightness.mean() + 20)  # noise in near black is no contrast
    return float((lightest > _DARK).mean()), float((darkest < _BRIGHT).mean()), float(contrast)


def _difference(first: Rgba, second: Rgba) -> float:
    """In the range of their colours, in how fine they are, and in their layout.

    Pixel by pixel, a pattern that had only moved a little would count as new. Each measure is against their
    brightness, so that two dark pictures of thin lines can differ as much as any.
    """

    def measures(picture: Rgba) -> list[NDArray[np.float64]]:
        colours = picture[..., :3].astype(float)
        tones = np.percentile(colours, (10, 50, 90, 99), axis=(0, 1))
        fineness = np.array([np.abs(np.diff(colours, axis=axis)).mean() for axis in (0, 1)])
        return [tones, fineness, np.asarray(PIL.Image.fromarray(picture[..., :3]).resize((6, 4)), float)]

    pairs = zip(measures(first), measures(second), (1, 0.5, 0.7), strict=True)
    return sum(
        weight * np.abs(one - other).mean() / (np.maximum(one, other).mean() + 1)
        for one, other, weight in pairs
    )


def is_worth_showing(picture: Rgba, shown: Sequence[Rgba], distance: float) -> bool:
    """False if it is black, blown out, flat, or like one of `shown`. The first is the present look."""
    usual = _LEAST_LIT, 1 - _MOST_BLOWN, _LEAST_CONTRAST
    # A look that is itself very dark or very white may have variations that are nearly as much so.
    least = (min(floor, 0.8 * own) for floor, own in zip(usual, _qualities(shown[0]), strict=True))
    if any(quality <= floor for quality, floor in zip(_qualities(picture), least, strict=True)):
        return False
    return all(_difference(picture, other) > _NEAREST + (_FURTHEST - _NEAREST) * distance for other in shown)
