"""Another effect as an image. Its picture never leaves the GPU."""

from pathlib import Path
from typing import TYPE_CHECKING

from demofx.feeds.feed import Feed
from demofx.gl.output import unpack
from demofx.params import Image
from demofx.scene import Pointer
from demofx.sizes import Size

if TYPE_CHECKING:
    from demofx.renderer import Renderer


class NestedFeed(Feed):
    moving = True

    def __init__(self, param: Image, inner: "Renderer", start: int) -> None:
        """The inner clock starts now, so that choosing it an hour into a show costs no run-up."""
        super().__init__(inner.ctx, param, inner.scene.file)
        self.inner = inner
        self.feedback = inner.feedback
        self._start = start
        self._drawn: object = None

    def seek(self, time: int) -> None:
        inner = self.inner
        if (time, inner.size) != self._drawn:
            self._drawn = time, inner.size
            inner.advance_to(time - self._start)
            target = inner.gpu.target("as an image", inner.size, dtype="f1")
            unpack(inner.gpu, inner.draw(), target)
            self.texture = target.texture
            self.texture.repeat_x = self.texture.repeat_y = self.param.repeats
            self.updated()

    def point(self, pointer: Pointer, time: int) -> None:
        self.inner.advance_to(time - self._start)
        self.inner.pointer(*pointer)

    def resize(self, size: Size) -> None:
        self.inner.resize(size)

    def reload(self, changed: frozenset[Path]) -> None:
        self.inner.reload(changed)
        self._drawn = None

    @property
    def files(self) -> frozenset[Path]:
        return super().files | self.inner.files

    def release(self) -> None:
        self.inner.close()
