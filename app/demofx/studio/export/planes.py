"""A picture in the very planes that an encoder takes, made on the GPU."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import moderngl

from demofx.core.effect.frames import Frame
from demofx.core.effect.output import for_a_file
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import release_framebuffer
from demofx.core.sizes import Size
from demofx.studio.export.pipeline import GpuPlane

_WORD_BYTES = 4  # of the samples that picture/yuv.frag packs into a texel


class Layout(NamedTuple):
    bits: int = 8
    subsampling: tuple[int, int] | None = None  # pixels to a chroma sample, across and down; None for RGBA
    is_semi_planar: bool = False  # as NV12 and P010: Cb and Cr share a plane, and ten bits are the top ten


class Srgb(NamedTuple):
    """An opaque picture that was drawn as sRGB, and so needs no output pass on its way to YUV."""

    texture: moderngl.Texture  # with its origin bottom left


PlaneMaker = Callable[[Frame | Srgb], list[GpuPlane]]


@contextmanager
def plane_maker(gpu: BufferPool, size: Size, layout: Layout, alpha: bool) -> Iterator[PlaneMaker]:
    """RGBA as one plane; or Y, Cb, Cr in limited range, and perhaps alpha. Each has its top row first."""
    if not layout.subsampling:
        yield lambda drawn: [GpuPlane.of(_encoded(gpu, drawn, alpha, layout.bits))]
        return
    (width, height), (across, down) = size, layout.subsampling
    sample_bytes = math.ceil(layout.bits / 8)
    blocks = math.ceil(width * sample_bytes / _WORD_BYTES), height // down

    def plane(name: str, rows: int = 1, narrower: int = 1) -> GpuPlane:
        """`rows` is the number that it has in a block."""
        targets = (gpu.target(f"{name} {n}", blocks, 1, f"u{_WORD_BYTES // narrower}") for n in range(rows))
        return GpuPlane([target.texture for target in targets], width // narrower, 1, sample_bytes)

    chroma = [plane("CbCr")] if layout.is_semi_planar else [plane("Cb", 1, across), plane("Cr", 1, across)]
    planes = [plane("Y", down), *chroma, *([plane("alpha", down)] if alpha else [])]
    fields = [field for plane in planes for field in plane.fields]
    convert = gpu.shader(
        "picture/yuv.frag",
        BITS=layout.bits,
        ROWS=down,
        FIELDS=len(fields),
        HALF_WIDTH_CHROMA=across == 2,
        SEMI_PLANAR=layout.is_semi_planar,
        ALPHA=alpha,
    )

    def make(drawn: Frame | Srgb) -> list[GpuPlane]:
        source = _encoded(gpu, drawn, alpha, layout.bits)
        source.filter = moderngl.NEAREST, moderngl.NEAREST
        downwards = -1 if isinstance(drawn, Srgb) else 1
        convert(framebuffer, source=source, stride=(1 / width, downwards / height))
        return planes

    framebuffer = gpu.ctx.framebuffer(fields)
    try:
        yield make
    finally:
        release_framebuffer(framebuffer)


def _encoded(gpu: BufferPool, drawn: Frame | Srgb, alpha: bool, bits: int) -> moderngl.Texture:
    return drawn.texture if isinstance(drawn, Srgb) else for_a_file(gpu, drawn, alpha, bits)
