"""Keyframes that keep a scene of a video from standing still: a change on a phrase, and a build to a drop."""

from collections.abc import Sequence

from demofx.core.effect.params import Number, Values
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import STILL, Setting

_LONG_SCENE, _LONGEST_BUILD = 9, 8  # seconds
_BARS_A_PHRASE = 4

_Changes = dict[str, tuple[float, float]]  # by parameter: what it is multiplied by, and what is then added

_ON_A_PHRASE: dict[str, _Changes] = {
    "marble": {"zoom": (1.45, 0), "strength": (1.35, 0)},
    "tunnel": {"spin": (-1.5, -0.02), "fov": (1, 14)},
    "smoke": {"light_angle": (1, -75), "turbulence": (1, 0.6)},
    "trails": {"tangle": (1, 0.3), "fade": (0.6, 0), "lift": (1, 0.05)},
}
_BEFORE_A_DROP: dict[str, _Changes] = {
    "marble": {"speed": (3, 2), "exposure": (1.35, 0)},
    "tunnel": {"speed": (2, 1.5), "exposure": (1.35, 0)},
    "smoke": {"updraft": (1, 0.3), "amount": (1.6, 0), "exposure": (1.35, 0)},
    "trails": {"speed": (2.5, 0.3), "shine": (1.5, 0.3)},
}


def _moves(scene: Scene, changes: _Changes, begins: float, ends: float, easing: str) -> Values:
    """A value that has keyframes of its own is left alone."""
    values: Values = {}
    for name, (factor, added) in changes.items():
        param = scene.definition.params.get(name)
        if isinstance(param, Number) and not scene.motions.get(name, STILL).keyframes:
            now = scene.values[name]
            later = param.clamp(round(now * factor + added, 3))
            values[name] = Setting(keyframes=[[round(begins, 2), now], [round(ends, 2), later, easing]])
    return values


def movement_of(scene: Scene, bars: Sequence[float], length: float, leads_to_a_drop: bool) -> Values:
    """`bars` are the bar lines within the scene. All times are in seconds from when it comes on."""
    effect, values = scene.definition.effect, Values()
    step = _BARS_A_PHRASE if len(bars) > 1.5 * _BARS_A_PHRASE else 2
    if length > _LONG_SCENE and (phrases := range(step, len(bars) - 1, step)):
        at = min(phrases, key=lambda bar: abs(bars[bar] - length / 2))
        values |= _moves(scene, _ON_A_PHRASE.get(effect, {}), bars[at], bars[at + 1], "ease")
    if leads_to_a_drop:
        values |= _moves(
            scene, _BEFORE_A_DROP.get(effect, {}), max(length - _LONGEST_BUILD, length / 4), length, "linear"
        )
    return values
