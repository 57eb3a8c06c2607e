"""The named palettes, and colour arithmetic on the host."""

from collections.abc import Callable
from functools import lru_cache
from math import lcm
from typing import Self

import numpy as np
from numpy.typing import NDArray

Rgb = tuple[float, ...]  # sRGB, 0 to 1; a fourth number is alpha
Stops = tuple[Rgb, ...]  # a palette's colours, evenly spaced

PALETTES = {
    "agate": "#04101c #0a3550 #12788a #8fd0c8 #f6efdc #e2a63e #7a3210",
    "carrara": "#23262e #6d727c #b4b7bc #e2e1de #f8f6f1",
    "portoro": "#fff0b8 #d9a036 #5a3c12 #15130f #060608",
    "ink": "#f7f3ea #cfdfe6 #4f9cc4 #1c3f94 #090c2c",
    "sky": "#1657bd #2f7fdb #78b4ee #dcebf9 #ffffff",
    "lava": "#050203 #2a0608 #a3160b #f97a12 #ffe9a0",
    "neon": "#02030c #171a5e #8420d8 #ff3d9a #3cd8ff",
    "sandstone": "#120a07 #4f2d18 #a56a38 #dcae72 #f7e6c2",
    "ice": "#020a1c #0a3a78 #2a92d6 #9fe2f5 #ffffff",
    "aurora": "#14e0b0 #1c8cff #8a4dff #ff3f9e #ffa53d",
    "ember": "#ff4a08 #ff7612 #ffa52e",
    "gold": "#ff7a1f #ffb84a #ffe6b0",
    "ocean": "#1450ff #1fa8ff #8fe8ff",
    "rainbow": "#ff2d2d #ffb01f #3fe04a #1fc4ff #6a3dff #ff3dc8",
    "steel": "#0a1220 #3c5274 #9db0cc #ff6e26 #4cb0ff",
    "brick": "#566a38 #8a8478 #b47a60 #bc9c7c #ffb878 #ffe0b0",
    "candy": "#18d8ff #5a50ff #e030ff #ff2880 #ff8a20",
    "silver": "#b4c4dc #ffffff",
}


def decode_srgb(srgb: NDArray[np.float64]) -> NDArray[np.float64]:
    """From sRGB to linear light, by IEC 61966-2-1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


@lru_cache(maxsize=64)
def light_of(colour: Rgb, strength: float = 1.0) -> Rgb:
    """A colour as a vec3 of linear light."""
    return tuple((decode_srgb(np.array(colour)) * strength).tolist())


def accent(colour: Rgb) -> Rgb:
    """The colour's hue as linear light at full brightness. Black gives white."""
    light = [channel + 0.002 for channel in light_of(colour)]
    return tuple(channel / max(light) for channel in light)


def mixed(start: Rgb, end: Rgb, share: float) -> Rgb:
    return tuple(a + (b - a) * share for a, b in zip(start, end, strict=True))


def along_palette(stops: Stops, position: float) -> Rgb:
    """The palette's colour at a position from 0 to 1."""
    along = position * (len(stops) - 1)
    span = min(int(along), len(stops) - 2)
    return mixed(stops[span], stops[span + 1], along - span)


class PaletteMix(tuple[Rgb, ...]):
    """The stops at `share` of the way from one palette to another. Every stop of both is among them."""

    ends: tuple[Stops, Stops]
    share: float

    @classmethod
    def of(cls, start: Stops, end: Stops, share: float) -> Self:
        spans = lcm(len(start) - 1, len(end) - 1)
        places = (index / spans for index in range(spans + 1))
        mix = cls(mixed(along_palette(start, place), along_palette(end, place), share) for place in places)
        mix.ends, mix.share = (start, end), share
        return mix


def derived(function: Callable[[Stops], NDArray[np.float32]], stops: Stops) -> NDArray[np.float32]:
    """`function(stops)`, but for a PaletteMix, the mix of the function's results for its two ends.

    A mix has more stops than either end, so a result that depends on their number would otherwise jump.
    """
    if not isinstance(stops, PaletteMix):
        return function(stops)
    start, end = map(function, stops.ends)
    return start + (end - start) * stops.share


def gradient(stops: Stops, length: int = 256) -> NDArray[np.float32]:
    """A palette as a one-row texture of linear light, (1, length, 4), without creases at its stops."""
    points = np.array([stops[0], *stops, stops[-1]])
    along = np.linspace(0, len(stops) - 1, length)
    span = np.minimum(along.astype(int), len(stops) - 2)
    t = (along - span)[:, None]
    a, b, c, d = (points[span + offset] for offset in range(4))
    catmull_rom = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    light = decode_srgb(catmull_rom.clip(0, 1))
    return np.column_stack([light, np.ones(length)])[None].astype("f4")
