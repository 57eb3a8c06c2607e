"""The tunnel's own materials, which scripts/make_materials.py bakes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from ...paths import TEXTURES

Floats = NDArray[Any]
Bytes = NDArray[np.uint8]

_SIDE, _STRIPE_ROWS = 2048, 64  # texels


class Finish(NamedTuple):
    """The constants of a material: all that its baked maps do not hold."""

    depth: float  # of its relief, in radii
    length: float = 1.0  # of a copy, in widths
    metal: float = 0.0
    saturation: float = 1.0  # of the palette's colours on it
    lamp_strengths: tuple[float, float] = (0, 0)  # of its two kinds of glowing part, at glow 1
    fill: float = 0.3  # light from the fog
    bounce: float = 0.22  # light from its own glowing parts
    headlamp: float = 0.1  # light from the camera
    sheen: float = 0.0  # light that seeps through its edges
    shuffled: bool = False  # see tunnel/wall.glsl


MATERIALS = {
    "corridor": Finish(
        0.24, 1.27, metal=0.85, saturation=0.35, lamp_strengths=(11, 17), fill=0.1, shuffled=True
    ),
    "masonry": Finish(0.13, 1.15, fill=1.6, headlamp=0.3),
    "basalt": Finish(0.2, 1.2, saturation=0.0, lamp_strengths=(1.5, 5), fill=0.02, bounce=0.03),
    "ice": Finish(0.36, 1.3, lamp_strengths=(0.7, 1.6), fill=0.3, headlamp=1.1, sheen=0.7),
    "flutes": Finish(0.2, 1.6, metal=0.5, saturation=0.9, lamp_strengths=(9, 9), headlamp=0.9, sheen=0.12),
}
PICTURE = Finish(0.1, fill=0.05, headlamp=0.3)  # any other texture


def _channel(material: str, name: str, side: int) -> Bytes:
    with PIL.Image.open(TEXTURES / f"materials/{material}-{name}.webp") as image:
        return np.asarray(image.getchannel("G").resize((side, side), PIL.Image.Resampling.BILINEAR))


def _halved(level: Floats) -> Floats:
    rows = level[:, ::2] + level[:, 1::2]
    return np.asarray((rows[:, :, ::2] + rows[:, :, 1::2]) / 4)


def _mipmaps(level: Floats) -> list[Floats]:
    levels = [level]
    while levels[-1].shape[1] > 1:
        levels.append(_halved(levels[-1]))
    return levels


def _streaked(level: Floats) -> Floats:
    """Blurred along the tube, as a grazing reflection is."""
    return np.asarray(0.52 * level + 0.24 * (np.roll(level, 1, axis=1) + np.roll(level, -1, axis=1)))


def _packed(*channels: Floats) -> Bytes:
    return np.dstack([(channel * 255 + 0.5).astype(np.uint8) for channel in channels])


def _with_normal(channels: Floats) -> Floats:
    """From two tilts, roughness and openness, to a normal's x, y and z, roughness and openness."""
    x, y = (channels[:2] * 255 - 128) / 127
    return np.array([x, y, np.sqrt((1 - x * x - y * y).clip(0)), *channels[2:]])


def _packed_normal(*level: Floats) -> Bytes:
    """Bumps too small to see make a surface rough, and shorten its mean normal (Toksvig, 2005)."""
    *normal, smooth, openness = level
    length = np.sqrt(sum(axis * axis for axis in normal), dtype="f4").clip(1e-3, 1)
    rough = np.sqrt(np.sqrt(np.square(smooth * smooth) + 1.2 * (1 - length) / length)).clip(0, 1)
    return _packed(*((axis / length * 127 + 128) / 255 for axis in normal[:2]), rough, openness)


def _levels(
    channels: list[Bytes], decode: Callable[[Floats], Floats], pack: Callable[..., Bytes]
) -> tuple[list[Bytes], list[Floats]]:
    """Every mipmap as bytes; and from the third on, as floats too.

    The two largest are made in stripes, since as floats they would take hundreds of megabytes at once.
    """
    first, second, third = [], [], []
    for top in range(0, len(channels[0]), _STRIPE_ROWS):
        stripe = decode(np.array([channel[top : top + _STRIPE_ROWS] for channel in channels], "f4") / 255)
        first.append(pack(*stripe))
        second.append(pack(*(stripe := _halved(stripe))))
        third.append(_halved(stripe))
    small = _mipmaps(np.concatenate(third, axis=1))
    return [np.vstack(first), np.vstack(second), *(pack(*level) for level in small)], small


@lru_cache(maxsize=1)
def maps_of(material: str) -> dict[str, list[Bytes]]:
    """The mipmaps of each of the shader's maps."""
    maps_of.cache_clear()  # frees the last material's 50 MiB before these are made

    def channels(*names: str, side: int = _SIDE) -> list[Bytes]:
        return [_channel(material, name, side) for name in names]

    paint, small_paint = _levels(channels("tone", "accent", "lamp", "hue"), np.asarray, _packed)
    return {
        "heights": _levels(channels("height", side=_SIDE // 2), np.asarray, _packed)[0],
        "normals": _levels(
            channels("across", "along", "roughness", "openness"), _with_normal, _packed_normal
        )[0],
        "material": paint,
        "streaks": [_packed(*_streaked(level[1:3])) for level in small_paint],
    }
