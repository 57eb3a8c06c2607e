"""What the director sees in a scene without drawing it: its energy, its shape and its colour."""

import cmath
import colorsys
import math

from demofx.core.effect.params import Palette, Route
from demofx.studio.director.casting import Role
from demofx.studio.show.scene import Scene

_LEAST_AGREEMENT = 0.45  # of the hues in a palette, from 0 to 1, for it to have a main one


def _main_hue(scene: Scene) -> float | None:
    """The mean of its palette's hues, in which the more colourful count for more."""
    source = scene.parts.get("texture")
    source = (
        source if source and "palette" in source.values else scene
    )  # a wall of another effect has its colours
    stops = source.values["palette"] if isinstance(source.schema.params.get("palette"), Palette) else ()
    hues = [cmath.rect(max(stop) - min(stop), math.tau * colorsys.rgb_to_hsv(*stop)[0]) for stop in stops]
    return (
        cmath.phase(sum(hues)) / math.tau if abs(sum(hues)) > _LEAST_AGREEMENT * sum(map(abs, hues)) else None
    )


def role_of(scene: Scene) -> Role:
    is_folded = any(part.definition.effect.endswith("kaleidoscope.fs") for part in scene.parts.values())
    is_radial = is_folded or scene.definition.effect == "tunnel" or scene.values.get("path") == Route.CIRCLE
    return Role(scene.energy, scene.definition.effect, is_radial, _main_hue(scene))
