"""A picture in the very planes that an encoder takes, made on the GPU."""

from typing import NamedTuple

import moderngl
import numpy as np

from demofx.effects.picture import Drawn
from demofx.engine.output import for_a_file
from demofx.gl.gpu import Gpu

_LUMA = np.array([0.2126, 0.7152, 0.0722, 0])  # BT.709
_RED, _, _BLUE, _ALPHA = np.eye(4)


class Layout(NamedTuple):
    bits: int = 8
    subsampling: tuple[int, int] | None = None  # pixels to a chroma sample, across and down; None for RGBA


def planes(gpu: Gpu, drawn: Drawn, layout: Layout, alpha: bool) -> list[moderngl.Texture]:
    """RGBA as one plane; or Y, Cb, Cr in limited range, and perhaps alpha. Each has its top row first."""
    encoded = for_a_file(gpu, drawn, alpha, layout.bits)
    if not layout.subsampling:
        return [encoded]
    unit, whole = 2 ** (layout.bits - 8), (1, 1)  # levels to one of 8 bits
    recipes = {
        "Y": (219 * unit * _LUMA, 16 * unit, whole),
        "Cb": (112 * unit * (_BLUE - _LUMA) / (1 - _LUMA[2]), 128 * unit, layout.subsampling),
        "Cr": (112 * unit * (_RED - _LUMA) / (1 - _LUMA[0]), 128 * unit, layout.subsampling),
    } | ({"alpha": ((2**layout.bits - 1) * _ALPHA, 0, whole)} if alpha else {})
    textures = []
    for name, (weights, offset, (across, down)) in recipes.items():
        size = encoded.width // across, encoded.height // down
        plane = gpu.target(name, size, channels=1, dtype=encoded.dtype)
        gpu.shader("picture/yuv_plane.frag", SUBSAMPLE_X=across, SUBSAMPLE_Y=down)(
            plane,
            source=encoded,
            weights=tuple(weights),
            offset=offset,
            top_of_storage=255 if layout.bits == 8 else 65535,
        )
        textures.append(plane.texture)
    return textures
