"""Warns of NaN in a feedback buffer, where it spreads, never fades, and shows only as a wrong colour."""

from collections.abc import Mapping
from pathlib import Path

import moderngl

from ..errors import log
from ..gl.buffer_pool import BufferPool
from ..gl.buffers import PingPong, Target

_SHADER = "user/note_nan.frag"
_TICKS_BETWEEN_LOOKS = 60
_TALLY_SIDE = 128


class NanWatch:
    """Each second the GPU marks bad texels in a small tally.

    That is read a second later, so nothing waits.
    """

    def __init__(self, gpu: BufferPool, shaders: Mapping[str, Path]) -> None:
        """`shaders` has the file of the pass that draws each buffer, in the order that they run."""
        self._gpu, self._shaders, self._ticks, self._has_warned = gpu, shaders, 0, False
        self._tally = Target(gpu.ctx, (_TALLY_SIDE, _TALLY_SIDE), 1, "f1")
        self._copies: dict[str, moderngl.Buffer] = {}
        self._look = gpu.shader(_SHADER, SIDE=_TALLY_SIDE)

    def _begin_a_look(self) -> None:
        for name in self._shaders:
            if buffer := self._gpu.buffers.get(name):
                self._look(self._tally, source=buffer)
                self._copies[name] = self._gpu.ctx.buffer(reserve=_TALLY_SIDE**2)
                self._tally.texture.read_into(self._copies[name])

    def _end_the_look(self) -> list[str]:
        """Reads the tallies, and returns the names of the buffers that held NaN or infinity."""
        poisoned = [name for name, copy in self._copies.items() if 255 in copy.read()]
        while self._copies:
            self._copies.popitem()[1].release()
        if poisoned and not self._has_warned:
            self._has_warned = True
            log.warning(
                f"{self._shaders[poisoned[0]]} has put NaN or infinity into its {poisoned[0]}, as 0/0 or "
                "normalize of zero does. Saving the shader clears that buffer"
            )
        return poisoned

    def tick(self) -> None:
        self._ticks += 1
        if not self._ticks % _TICKS_BETWEEN_LOOKS and not self._has_warned:
            self._end_the_look()
            self._begin_a_look()

    def close(self) -> None:
        """Looks one last time, and clears each buffer that is poisoned."""
        self._end_the_look()
        self._begin_a_look()
        for name in self._end_the_look():
            if isinstance(buffer := self._gpu.buffers[name], PingPong):
                buffer.front.framebuffer.clear()
                buffer.back.framebuffer.clear()
        self._tally.release()
