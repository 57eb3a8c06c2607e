"""Textures, and the framebuffers that draw into them."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from ..errors import DemofxError, InputError
from ..sizes import Size, check_size
from .context import longest_side

# moderngl's name for each array type. 8 and 16 unsigned bits read as 0 to 1; int32 stays whole.
DTYPES = {"uint8": "f1", "uint16": "nu2", "float16": "f2", "float32": "f4", "int32": "i4"}
FLOATS = ("f2", "f4")
_STRIPE_BYTES = 4 << 20  # uploaded in one step, which takes about a millisecond

Steps = Iterator[None]  # slow work with GL, as a generator that yields wherever a frame may be drawn between


def run_to_end(steps: Steps) -> None:
    for _ in steps:
        pass


class Table(NamedTuple):
    """A lookup table, or any texture before its upload: a (rows, columns, channels) array. Row 0 is v = 0."""

    texels: NDArray[Any]
    repeats: bool = False  # whether reading past an edge wraps round
    mipmaps: tuple[NDArray[Any], ...] | None = None  # the levels after the first; GL makes any left out
    key: Hashable = None  # if it is given, all effects whose tables have this key share one texture

    def allocate(self, ctx: moderngl.Context) -> moderngl.Texture:
        """An empty texture of the right size and type."""
        rows, columns, channels = self.texels.shape
        return new_texture(ctx, (columns, rows), channels, DTYPES[self.texels.dtype.name], self.repeats)

    def upload(self, texture: moderngl.Texture) -> Steps:
        """Writes the texels in stripes, so that a large table need not hold up a frame."""
        for level, texels in enumerate((self.texels, *(self.mipmaps or ()))):
            rows = max(_STRIPE_BYTES // texels[0].nbytes, 1)
            for first in range(0, len(texels), rows):
                stripe = np.ascontiguousarray(texels[first : first + rows])
                texture.write(stripe, (0, first, stripe.shape[1], len(stripe)), level)
                yield
            if level == 0 and self.mipmaps is not None:
                texture.build_mipmaps()  # moderngl has no other way to allocate the levels that follow
                yield


def checked_table(name: str, given: Table | NDArray[Any]) -> Table:
    """A driver's table in a form that GL takes. Doubles become floats, and a 2D array gets one channel."""
    table = given if isinstance(given, Table) else Table(given)
    texels = np.asarray(table.texels)
    texels = texels.astype("f4") if texels.dtype == np.float64 else texels
    is_like_a_ramp = texels.ndim == 2 and 2 <= texels.shape[1] <= 4 < len(texels)
    texels = texels[..., None] if texels.ndim == 2 and not is_like_a_ramp else texels
    if texels.ndim != 3 or not 1 <= texels.shape[2] <= 4 or texels.dtype.name not in DTYPES:
        hint = "; for one row of colours, give colours[None]" if is_like_a_ramp else ""
        raise InputError(
            f"the table {name} must be (rows, columns, 1 to 4 channels) of {', '.join(DTYPES)}; "
            f"it is {texels.shape} of {texels.dtype}{hint}"
        )
    return table._replace(texels=texels)


def new_texture(
    ctx: moderngl.Context, size: Size, channels: int, dtype: str, repeats: bool
) -> moderngl.Texture:
    texture = ctx.texture(check_size(size, longest_side(ctx)), channels, dtype=dtype)
    mode = moderngl.NEAREST if dtype[0] in "iu" else moderngl.LINEAR  # integers cannot be filtered
    texture.filter = mode, mode
    texture.repeat_x = texture.repeat_y = repeats
    return texture


def release_framebuffer(framebuffer: moderngl.Framebuffer) -> None:
    ctx = framebuffer.ctx
    if ctx.fbo is framebuffer:  # moderngl would bind it again, dead, after making the next one
        (ctx.screen or ctx.detect_framebuffer(0)).use()
    framebuffer.release()


class Target:
    """A texture that passes can draw into. It starts as zeros."""

    def __init__(self, ctx: moderngl.Context, size: Size, channels: int, dtype: str) -> None:
        self.size = size
        self.texture = new_texture(ctx, size, channels, dtype, repeats=False)
        try:
            self.framebuffer = ctx.framebuffer(self.texture)
        except moderngl.Error as error:
            self.texture.release()
            raise DemofxError(
                f"the GL driver cannot make a {size[0]}x{size[1]} buffer ({error}); it may be out of memory"
            ) from None
        self.framebuffer.clear()

    def release(self) -> None:
        release_framebuffer(self.framebuffer)
        self.texture.release()


class Masked(NamedTuple):
    """A target together with its Mask. A pass draws on it only where a shape's depth is within the mask's."""

    size: Size
    framebuffer: moderngl.Framebuffer


class Mask(Target):
    """A depth buffer for another target. A pass fills it through gl_FragDepth.

    The GPU tests depth before it shades, and packs together the pixels that pass. A `discard` or an `if`
    would leave every pixel of a GPU warp waiting for the one that has work.
    """

    def __init__(self, ctx: moderngl.Context, target: Target) -> None:
        self.target, self.size, self.texture = target, target.size, ctx.depth_texture(target.size)
        self.texture.compare_func = ""  # so that the panel can show it
        self.framebuffer = ctx.framebuffer(depth_attachment=self.texture)
        self.masked = Masked(self.size, ctx.framebuffer(target.texture, self.texture))
        self.masked.framebuffer.depth_mask = False

    def release(self) -> None:
        release_framebuffer(self.masked.framebuffer)
        super().release()


class PingPong:
    """Two targets for feedback, since a pass cannot read the texture that it draws into.

    `front` always holds the latest contents, and `back` those before. Pass.draw does the swapping.
    """

    def __init__(self, ctx: moderngl.Context, size: Size, channels: int, dtype: str) -> None:
        self.size = size
        self.front = Target(ctx, size, channels, dtype)
        self.back = Target(ctx, size, channels, dtype)

    @property
    def texture(self) -> moderngl.Texture:
        return self.front.texture

    def swap(self) -> None:
        self.front, self.back = self.back, self.front

    def release(self) -> None:
        self.front.release()
        self.back.release()


Buffer = Target | PingPong | moderngl.Texture


def texture_of(buffer: Buffer) -> moderngl.Texture:
    return buffer if isinstance(buffer, moderngl.Texture) else buffer.texture
