"""A shader whose alpha is 0 everywhere runs, and shows nothing. The user should know why."""

from pathlib import Path

import moderngl

from demofx.core.effect.frames import DisplayFrame
from demofx.core.errors import warn_once
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import Target
from demofx.core.gl.passes import ADD
from demofx.core.paths import SHADERS

_PATIENCE = 60  # transparent pictures, before the notice; a shader may fade in
_TALLY_SIDE = 128
_COPY_FRAMES = 5  # by then the GPU has made the copy


class TransparencyWatch:
    """The GPU keeps the tally, so that no frame waits for it."""

    def __init__(self, path: Path, gpu: BufferPool) -> None:
        self._path, self._gpu = path, gpu
        self._pictures = 0
        self._tally: Target | None = None
        self._copy: moderngl.Buffer | None = None
        self._is_over = path.is_relative_to(SHADERS)

    def see(self, frame: DisplayFrame) -> None:
        if self._is_over:
            return
        self._tally = self._tally or Target(self._gpu.ctx, (_TALLY_SIDE, _TALLY_SIDE), 1, "f1")
        self._pictures += 1
        if self._pictures <= _PATIENCE:
            self._gpu.shader("user/note_alpha.frag", SIDE=_TALLY_SIDE).draw(
                self._tally, {"picture": frame.texture}, ADD
            )
        elif not self._copy:
            self._copy = self._gpu.ctx.buffer(reserve=_TALLY_SIDE**2)
            self._tally.texture.read_into(self._copy)
        elif self._pictures > _PATIENCE + _COPY_FRAMES:
            self.end()

    def end(self) -> None:
        if self._tally and not any((self._copy or self._tally.texture).read()):
            warn_once(
                f"{self._path}: the picture is wholly transparent, since the shader's alpha is 0 everywhere"
            )
        if self._tally:
            self._tally.release()
        if self._copy:
            self._copy.release()
        self._tally, self._copy, self._is_over = None, None, True
