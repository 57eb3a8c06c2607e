"""What an effect draws: a frame that is ready for display, or an HDR one that is still to be tone-mapped."""

from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import moderngl

from ..gl.buffer_pool import BufferPool
from ..sizes import Size
from .colours import Rgb


class Alpha(IntEnum):
    """What a frame's alpha means, which decides how it becomes the straight alpha of a file."""

    OPAQUE = 0
    COVERAGE = 1  # how much of the pixel is covered, as in a logo
    GLOW = 2  # how much is hidden; a pixel may give off more light than that, as a flame does


@dataclass(frozen=True, eq=False)
class DisplayFrame:
    """Linear, premultiplied colour from 0 to 1, with its origin bottom left.

    An effect gives the very same object again for as long as the pixels are the same.
    """

    texture: moderngl.Texture
    alpha: Alpha = Alpha.OPAQUE
    is_exact: bool = False  # true for an image or a classic canvas, whose 8-bit colours must not be dithered

    @property
    def size(self) -> Size:
        return self.texture.size


@dataclass(frozen=True, eq=False)
class HdrFrame:
    """Linear, premultiplied light of any strength. Its alpha is how much of the background it hides."""

    texture: moderngl.Texture
    bloom: float  # the strength of the lens's glow; 0 for none
    knee: float  # the tone map leaves what is darker as it is; 0 to 1
    alpha: Alpha = Alpha.OPAQUE
    background: Rgb | None = None  # linear
    overlay: moderngl.Texture | None = None  # display colours, laid over it after the tone map
    is_summed: bool = False  # true if each texel is a sum of samples; see `summand` in lib/tonemap.glsl
    grade: moderngl.Texture | None = None  # a table of other colours to show it in; see picture/grade.glsl

    is_exact: ClassVar = False

    @property
    def size(self) -> Size:
        """An overlay keeps all its pixels when the light under it is drawn smaller."""
        return max(self.texture.size, self.overlay.size) if self.overlay else self.texture.size


Frame = DisplayFrame | HdrFrame


def empty_frame(gpu: BufferPool) -> DisplayFrame:
    """One transparent texel, for a sampler that has nothing to read."""
    return DisplayFrame(gpu.target("empty", (1, 1)).texture, Alpha.COVERAGE)
