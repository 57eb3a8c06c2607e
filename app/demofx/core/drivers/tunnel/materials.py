"""The tunnel's own materials, which scripts/make_materials.py bakes."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from ...paths import TEXTURES

Floats = NDArray[Any]
Bytes = NDArray[np.uint8]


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


def _channel(material: str, name: str, side: int) -> Floats:
    with PIL.Image.open(TEXTURES / f"materials/{material}-{name}.webp") as image:
        levels = image.getchannel("G").resize((side, side), PIL.Image.Resampling.BILINEAR)
    return np.asarray(np.asarray(levels, "f4") / 255)


def _halved(level: Floats) -> Floats:
    rows = level[:, ::2] + level[:, 1::2]
    return np.asarray((rows[:, :, ::2] + rows[:, :, 1::2]) / 4)


def _mipmaps(channels: list[Floats]) -> list[Floats]:
    levels = [np.array(channels)]
    while levels[-1].shape[1] > 1:
        levels.append(_halved(levels[-1]))
    return levels


def _streaked(level: Floats) -> Floats:
    """Blurred along the tube, as a grazing reflection is."""
    return np.asarray(0.52 * level + 0.24 * (np.roll(level, 1, axis=1) + np.roll(level, -1, axis=1)))


def _packed(*channels: Floats) -> Bytes:
    return np.dstack([(channel * 255 + 0.5).astype(np.uint8) for channel in channels])


@lru_cache(maxsize=3)
def maps_of(material: str) -> dict[str, list[Bytes]]:
    """The mipmaps of each of the shader's maps."""
    side = 2048

    def channels(*names: str) -> list[Floats]:
        return [_channel(material, name, side) for name in names]

    across, along, roughness, openness = channels("across", "along", "roughness", "openness")
    x, y = (across * 255 - 128) / 127, (along * 255 - 128) / 127
    normals = []
    for *normal, smooth, open_ in _mipmaps([x, y, np.sqrt((1 - x * x - y * y).clip(0)), roughness, openness]):
        # Bumps too small to see make a surface rough, and shorten its mean normal (Toksvig, 2005).
        length = np.sqrt(sum(axis * axis for axis in normal), dtype="f4").clip(1e-3, 1)
        rough = np.sqrt(np.sqrt(np.square(smooth * smooth) + 1.2 * (1 - length) / length)).clip(0, 1)
        normals.append(_packed(*((axis / length * 127 + 128) / 255 for axis in normal[:2]), rough, open_))
    paint = _mipmaps(channels("tone", "accent", "lamp", "hue"))
    return {
        "heights": [_packed(*level) for level in _mipmaps([_channel(material, "height", side // 2)])],
        "normals": normals,
        "material": [_packed(*level) for level in paint],
        "streaks": [_packed(*_streaked(level[1:3])) for level in paint[2:]],
    }
