"""What stands behind an image parameter."""

from pathlib import Path

import moderngl
import numpy as np
import PIL.Image

from demofx.gl.context import longest_side
from demofx.gl.targets import upload
from demofx.images import Pixels, rgba
from demofx.params import Image
from demofx.scene import Pointer
from demofx.sizes import Size


class Feed:
    """A still picture, and the base of those that move."""

    moving = False
    feedback = False
    texture: moderngl.Texture

    def __init__(self, ctx: moderngl.Context, param: Image, file: Path | None) -> None:
        self.ctx = ctx
        self.param = param
        self.file = file
        self.version: object = None

    def show_image(self, image: PIL.Image.Image) -> None:
        self.show(rgba(image, side=self.param.side, longest_side=longest_side(self.ctx)))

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
