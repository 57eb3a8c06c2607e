"""Warns of NaN in a feedback buffer, where it spreads, never fades, and shows only as a wrong colour."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import moderngl
import numpy as np

from ..errors import log
from ..gl.buffer_pool import BufferPool
from ..gl.buffers import FLOATS, PingPong, Target
from ..gl.passes import ADD

_SHADER = "user/note_nan.frag"
_TICKS_A_ROUND = 60
_FIRST_TICKS = 3  # most faults show at once, so these are searched whole
_TALLY_SIDE = 64
_FIRST_MARK = 1 << 20  # a round's draws get marks that count down from this, so the greatest is the earliest


class NanWatch:
    """After each pass of a tick, the GPU looks at a sample of its texels, and once a second at all of them.

    It marks what it finds in a small tally. That is read a second later, so no frame waits for it.
    """

    def __init__(self, gpu: BufferPool) -> None:
        self._gpu, self._ticks, self._is_in_a_tick, self._has_warned = gpu, 0, False, False
        self._own = BufferPool(gpu.shader)
        self._draws: list[tuple[Path, PingPong]] = []  # of this round
        self._copy: tuple[moderngl.Buffer, list[tuple[Path, PingPong]]] | None = None  # of the last round
        self._writers: dict[PingPong, Path] = {}  # the last pass to draw each buffer

    @property
    def _tally(self) -> Target:
        return self._own.target("tally", (_TALLY_SIDE, _TALLY_SIDE), 1, "f4")

    @contextmanager
    def tick(self) -> Iterator[None]:
        self._is_in_a_tick = True
        try:
            yield
        finally:
            self._is_in_a_tick = False
        self._ticks += 1
        if not self._ticks % _TICKS_A_ROUND:
            self._end_the_round()

    def note(self, shader: Path, buffer: object) -> None:
        """Call this just after a pass has drawn into a buffer."""
        if self._is_in_a_tick and isinstance(buffer, PingPong) and buffer.texture.dtype in FLOATS:
            self._writers[buffer] = shader
            if not self._has_warned:
                is_whole = self._ticks < _FIRST_TICKS or not (self._ticks + 1) % _TICKS_A_ROUND
                self._search(shader, buffer, is_whole)

    def _search(self, shader: Path, buffer: PingPong, is_whole: bool) -> None:
        uniforms = {"source": buffer, "mark": _FIRST_MARK - len(self._draws), "is_whole": is_whole}
        self._draws.append((shader, buffer))
        self._gpu.ctx.blend_equation = moderngl.MAX, moderngl.MAX
        self._gpu.shader(_SHADER, SIDE=_TALLY_SIDE).draw(self._tally, uniforms, ADD)
        self._gpu.ctx.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD

    def _end_the_round(self) -> bool:
        """Starts to copy this round's tally, and gives whether the last round found anything."""
        last, self._copy = self._copy, None
        self._writers = {buffer: file for buffer, file in self._writers.items() if self._name_of(buffer)}
        if self._draws:
            self._copy, self._draws = (self._gpu.ctx.buffer(reserve=4 * _TALLY_SIDE**2), self._draws), []
            self._tally.texture.read_into(self._copy[0])
            self._tally.framebuffer.clear()
        if not last:
            return False
        mark = float(np.frombuffer(last[0].read(), "f4").max())
        last[0].release()
        # A driver that has lost its context, or draws nothing, may give any number at all.
        culprit = next((draw for index, draw in enumerate(last[1]) if _FIRST_MARK - index == mark), None)
        if culprit and not self._has_warned:
            self._has_warned, (shader, buffer) = True, culprit
            log.warning(
                f"{shader} has put NaN or infinity into its {self._name_of(buffer) or 'buffer'}, as 0/0, "
                "normalize(0), or sqrt or pow of a negative number does. Mend it and save, "
                "which clears the buffer"
            )
        return bool(culprit)

    def _name_of(self, buffer: PingPong) -> str | None:
        return next((name for name, other in self._gpu.buffers.items() if other is buffer), None)

    def close(self) -> None:
        """Reads what is still to be read, and clears each buffer that is poisoned now."""
        self._end_the_round()
        for buffer, shader in list(self._writers.items()):
            self._search(shader, buffer, is_whole=True)
            self._end_the_round()  # the second call reads what the first began to copy
            if self._end_the_round():
                buffer.front.framebuffer.clear()
                buffer.back.framebuffer.clear()
        self._end_the_round()
        self._own.release()
