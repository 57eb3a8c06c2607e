"""What stands behind an image parameter."""

from pathlib import Path
from typing import Any

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.gl.context import longest_side
from demofx.gl.targets import upload
from demofx.params import Image
from demofx.scene import Pointer
from demofx.sizes import Size
from demofx.sources.clip import Pixels
from demofx.sources.media import open_clip


class Feed:
    """A texture, and what keeps it up to date."""

    moving = False
    feedback = False
    texture: moderngl.Texture

    def __init__(self, ctx: moderngl.Context, param: Image, file: Path | None) -> None:
        self.ctx = ctx
        self.param = param
        self.file = file
        self.version: object = None

    def show(self, pixels: Pixels) -> None:
        """Uploads RGBA rows, top first."""
        rows = np.ascontiguousarray(pixels[::-1])
        if self.version and self.texture.size == rows.shape[1::-1]:
            self.texture.write(rows)
        else:
            self.release_texture()
            self.texture = upload(self.ctx, rows, self.param.repeats)
        self.updated()

    def updated(self) -> None:
        self.version = object()
        if self.param.mipmaps:
            self.texture.build_mipmaps()

    def seek(self, time: int) -> None:
        """Brings the texture to a time on the effect's clock."""

    def point(self, pointer: Pointer, time: int) -> None:
        """The outer effect's pointer."""

    def resize(self, size: Size) -> None:
        """The outer effect's size."""

    @property
    def files(self) -> frozenset[Path]:
        return frozenset([self.file] if self.file else [])

    def release_texture(self) -> None:
        if self.version:
            self.texture.release()

    def release(self) -> None:
        self.release_texture()


class ClipFeed(Feed):
    """An image or a video."""

    def __init__(
        self, ctx: moderngl.Context, param: Image, source: Path | PIL.Image.Image | NDArray[Any]
    ) -> None:
        super().__init__(ctx, param, None)
        self._clip = open_clip(source, longest_side=longest_side(ctx), side=param.side)
        self.moving = self._clip.moving
        self._shown: Pixels | None = None

    def seek(self, time: int) -> None:
        if (pixels := self._clip.frame_at(time)) is not self._shown:
            self.show(pixels)
            self._shown = pixels

    @property
    def files(self) -> frozenset[Path]:
        return self._clip.files

    def release(self) -> None:
        super().release()
        self._clip.close()
