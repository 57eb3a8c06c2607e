"""From the frame that an effect draws to pixels on a screen or in a file.

Bloom, the tone map and the background are no passes of their own. They are in picture/read.glsl, which every
pass here includes to read its frame, so a lone effect is shown by the blur chain and one more pass.
"""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, Self

import moderngl
import numpy as np
from numpy.typing import NDArray

from ..gl.buffer_pool import BufferPool
from ..gl.passes import OVER, Pass
from ..sizes import Size, fit
from .blur import LENS, blurred
from .frames import Alpha, DisplayFrame, Frame, HdrFrame
from .params import ColourSpace

CONVERT, OUTPUT = "picture/convert.frag", "picture/output.frag"

_BLOOM_SHARE = 0.15  # of all light that the lens scatters, when `bloom` is 1
_ALPHA_MACROS = {f"ALPHA_{alpha.name}": int(alpha) for alpha in Alpha}
# The macros of picture/read.glsl, in the order of FrameKind's fields.
_KIND_MACROS = (
    "ALPHA",
    "HDR",
    "BLOOM",
    "OVERLAY",
    "BACKGROUND",
    "SUMMED",
    "GRADED",
    "ENLARGE",
)


class FrameKind(NamedTuple):
    """The facts about a frame that picture/read.glsl is compiled for."""

    alpha: Alpha
    is_hdr: bool = False
    has_bloom: bool = False
    has_overlay: bool = False
    has_background: bool = False
    is_summed: bool = False
    is_graded: bool = False
    is_enlarged: bool = False

    @classmethod
    def of(cls, frame: Frame, size: Size | None = None) -> Self:
        """`size` is that of the target, if it is not the frame's own."""
        is_enlarged = frame.texture.size != (size or frame.size)
        if isinstance(frame, DisplayFrame):
            return cls(frame.alpha, is_enlarged=is_enlarged)
        has_parts = frame.bloom > 0, bool(frame.overlay), bool(frame.background)
        return cls(frame.alpha, True, *has_parts, frame.is_summed, bool(frame.grade), is_enlarged)


@cache
def macros_for(kind: FrameKind) -> dict[str, Any]:
    return _ALPHA_MACROS | dict(zip(_KIND_MACROS, map(int, kind), strict=True))


def reading(
    gpu: BufferPool, file: str, frame: Frame, size: Size, **macros: float
) -> tuple[Pass, dict[str, Any]]:
    """The build of a pass that suits this frame, and the uniforms of picture/read.glsl. Draws the bloom."""
    uniforms: dict[str, Any] = {"source": frame.texture}
    if isinstance(frame, HdrFrame):
        uniforms |= {"knee": frame.knee, "background": frame.background or (0, 0, 0)}
        if frame.overlay:
            uniforms["overlay"] = frame.overlay
        if frame.grade:
            uniforms["grade"] = frame.grade
        if frame.bloom > 0:
            share = _BLOOM_SHARE * frame.bloom
            summed_knee = frame.knee if frame.is_summed else None
            uniforms["bloom"] = blurred(gpu, "bloom", frame.texture, LENS, summed_knee)
            uniforms["bloom_share"] = share / (1 + share)
    return gpu.shader(file, **macros_for(FrameKind.of(frame, size)), **macros), uniforms


def converted(
    gpu: BufferPool, name: str, frame: Frame, space: ColourSpace = ColourSpace.LINEAR
) -> DisplayFrame:
    """The frame, tone-mapped and in that colour space. It is drawn into the buffer `name` if need be."""
    is_srgb = space is ColourSpace.SRGB
    over_black = space is ColourSpace.OVER_BLACK and frame.alpha is not Alpha.OPAQUE
    if isinstance(frame, DisplayFrame) and not is_srgb and not over_black:
        return frame
    target = gpu.scratch(name, frame.size, dtype="nu2" if is_srgb else "f2")
    convert, uniforms = reading(gpu, CONVERT, frame, frame.size, SRGB=is_srgb, OVER_BLACK=over_black)
    convert(target, **uniforms)
    return DisplayFrame(target.texture, Alpha.OPAQUE if over_black else frame.alpha, frame.is_exact)


def fitted(gpu: BufferPool, canvas: DisplayFrame, size: Size, transparent: bool) -> DisplayFrame:
    """A classic canvas, whose top row is first, drawn as large as fits in `size` with hard pixels."""
    target, box = gpu.scratch("fitted", size), fit(canvas.texture.size, size)
    gpu.shader("picture/fit.frag")(
        target, canvas=canvas.texture, box=box, height=size[1], bar=float(not transparent)
    )
    return DisplayFrame(target.texture, Alpha.GLOW if transparent else Alpha.OPAQUE, canvas.is_exact)


def resampled(gpu: BufferPool, frame: Frame, size: Size) -> Frame:
    """The frame at another size."""
    if frame.size == size:
        return frame
    # The tone map comes first: averaged before it, a pixel half covered by a lamp would still be white.
    picture, target = converted(gpu, "tone-mapped", frame), gpu.target("resampled", size)
    footprint = tuple(max(have / want, 1) for have, want in zip(picture.size, size, strict=True))
    if footprint == (1, 1):
        enlarge, uniforms = reading(gpu, CONVERT, picture, size, SRGB=False, OVER_BLACK=False)
        enlarge(target, **uniforms)
    else:
        gpu.shader("picture/resample.frag")(target, source=picture.texture, footprint=footprint)
    return replace(picture, texture=target.texture)


def for_a_file(gpu: BufferPool, frame: Frame, transparent: bool, bits: int = 8) -> moderngl.Texture:
    """The frame as an image file holds it: sRGB, straight alpha, top row first. 10 bits are held in 16."""
    size = frame.size
    target = gpu.target("output", size, dtype="f1" if bits == 8 else "nu2")
    output, uniforms = reading(
        gpu, OUTPUT, frame, size, DITHER=not frame.is_exact, TRANSPARENT=transparent, FILE=True
    )
    output.draw(target, uniforms | {"top_level": 2**bits - 1})
    return target.texture


def read_pixels(texture: moderngl.Texture) -> NDArray[Any]:
    """Copies what `for_a_file` gave to a (height, width, 4) array. This waits for the GPU."""
    pixels = np.empty((texture.height, texture.width, 4), np.uint8 if texture.dtype == "f1" else np.uint16)
    texture.read_into(pixels)
    return pixels


def present(gpu: BufferPool, frame: Frame, screen: moderngl.Framebuffer, transparent: bool) -> None:
    """Draws the frame over the screen's viewport. A transparent picture is laid on what is there."""
    size = screen.viewport[2:]
    # The output pass enlarges a smaller frame by itself, which saves a pass at the screen's size.
    frame = converted(gpu, "tone-mapped", frame) if frame.size[1] < size[1] else resampled(gpu, frame, size)
    output, uniforms = reading(
        gpu, OUTPUT, frame, size, DITHER=not frame.is_exact, TRANSPARENT=transparent, FILE=False
    )
    output.draw(screen, uniforms | {"top_level": 255}, OVER if transparent else None)
