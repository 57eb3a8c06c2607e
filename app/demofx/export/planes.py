"""A picture in the very planes that an encoder takes, made on the GPU."""

from typing import NamedTuple

import moderngl

from demofx.effects.picture import Drawn
from demofx.engine.output import for_a_file
from demofx.gl.gpu import Gpu


class Layout(NamedTuple):
    bits: int = 8
    subsampling: tuple[int, int] | None = None  # pixels to a chroma sample, across and down; None for RGBA
    is_semi_planar: bool = False  # as NV12 and P010: Cb and Cr share a plane, and ten bits are the top ten


class Srgb(NamedTuple):
    """An opaque picture that was drawn as sRGB, and so needs no output pass on its way to YUV."""

    texture: moderngl.Texture  # with its origin bottom left


def planes(gpu: Gpu, drawn: Drawn | Srgb, layout: Layout, alpha: bool) -> list[moderngl.Texture]:
    """RGBA as one plane; or Y, Cb, Cr in limited range, and perhaps alpha. Each has its top row first."""
    encoded = drawn.texture if isinstance(drawn, Srgb) else for_a_file(gpu, drawn, alpha, layout.bits)
    if not layout.subsampling:
        return [encoded]
    chroma = {"CbCr": 1} if layout.is_semi_planar else {"Cb": 1, "Cr": 2}
    textures = []
    for name, channel in ({"Y": 0} | chroma | ({"alpha": 3} if alpha else {})).items():
        across, down = layout.subsampling if name in chroma else (1, 1)
        size = encoded.width // across, encoded.height // down
        plane = gpu.target(name, size, 2 if name == "CbCr" else 1, "f1" if layout.bits == 8 else "nu2")
        gpu.shader(
            "picture/yuv_plane.frag",
            CHANNEL=channel,
            BITS=layout.bits,
            STEPS=64 if layout.is_semi_planar and layout.bits == 10 else 1,
            SUBSAMPLE_X=across,
            SUBSAMPLE_Y=down,
            FLIP=isinstance(drawn, Srgb),
        )(plane, source=encoded)
        textures.append(plane.texture)
    return textures
