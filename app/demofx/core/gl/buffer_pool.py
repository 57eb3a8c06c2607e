"""One effect's textures and render targets, kept by name."""

from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from ..sizes import Size
from .buffers import DTYPES, Buffer, Mask, PingPong, Table, Target
from .shaders import Shaders

AnyBuffer = TypeVar("AnyBuffer", bound=Buffer)


class BufferPool:
    """Asking for a name again gives the same buffer, or a replacement if the size or the type has changed.

    An effect therefore asks for its buffers on every frame, and needs no code for resizing or freeing them.
    In every method, `dtype` is moderngl's name for a texel type: "f1" bytes, "f2" half floats, "f4" floats.
    """

    def __init__(self, shaders: Shaders) -> None:
        self.ctx = shaders.ctx
        self.shader = shaders  # `gpu.shader("picture/copy.frag")` gives that library pass, compiled
        self.buffers: dict[str, Buffer] = {}
        self._scratch: set[str] = set()  # the names that `discard_scratch` frees

    def _keep(self, name: str, buffer: AnyBuffer) -> AnyBuffer:
        self.discard(name)
        self.buffers[name] = buffer
        return buffer

    def texture(self, name: str, texels: NDArray[Any], repeats: bool = False) -> moderngl.Texture:
        """Uploads a (rows, columns, channels) array. The texture of that name is reused if it fits."""
        texture = self.buffers.get(name)
        if (
            not isinstance(texture, moderngl.Texture)
            or (*texture.size[::-1], texture.components) != texels.shape
            or texture.dtype != DTYPES[texels.dtype.name]
        ):
            texture = self._keep(name, Table(texels, repeats).allocate(self.ctx))
        texture.write(np.ascontiguousarray(texels))
        return texture

    def target(self, name: str, size: Size, channels: int = 4, dtype: str = "f2") -> Target:
        """A texture to draw into. It keeps its contents between frames; a replacement starts as zeros."""
        old, layout = self.buffers.get(name), (size, channels, dtype)
        if isinstance(old, Target) and (old.size, old.texture.components, old.texture.dtype) == layout:
            return old
        return self._keep(name, Target(self.ctx, *layout))

    def scratch(self, name: str, size: Size, dtype: str = "f2") -> Target:
        """A target that is drawn afresh whenever it is needed, and so may be freed between frames."""
        self._scratch.add(name)
        return self.target(name, size, dtype=dtype)

    def mask(self, name: str, target: Target) -> Mask:
        """A depth buffer that limits drawing into `target`. It may be freed between frames, as scratch is."""
        self._scratch.add(name)
        old = self.buffers.get(name)
        if isinstance(old, Mask) and old.target is target:
            return old
        return self._keep(name, Mask(self.ctx, target))

    def ping_pong(self, name: str, size: Size, channels: int = 4, dtype: str = "f2") -> PingPong:
        """A pair of targets for feedback. A replacement starts with the old contents, stretched to fit."""
        old = self.buffers.get(name)
        if not isinstance(old, PingPong):
            return self._keep(name, PingPong(self.ctx, size, channels, dtype))
        if (old.size, old.texture.components, old.texture.dtype) == (size, channels, dtype):
            return old
        copy = self.shader("picture/copy.frag")
        new = PingPong(self.ctx, size, channels, dtype)
        copy(new, source=old.back)
        copy(new, source=old.front)
        return self._keep(name, new)

    def discard(self, name: str) -> None:
        """Frees the buffer of that name, if there is one."""
        if name in self.buffers:
            self.buffers.pop(name).release()

    def discard_scratch(self) -> None:
        """Frees every scratch target and mask, as the studio does for a scene that is off screen."""
        while self._scratch:
            self.discard(self._scratch.pop())

    def release(self) -> None:
        """Frees every buffer, which moderngl would not do by itself. The pool can still be used."""
        for name in list(self.buffers):
            self.discard(name)
