"""Times frames on the GPU without waiting for it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

_FRAMES_BEHIND = 3  # no driver queues more, so by then the answer is there


class FrameTimer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._idle = [ctx.query(time=True) for _ in range(_FRAMES_BEHIND + 1)]
        self._pending: deque[tuple[moderngl.Query, float]] = deque()
        self.gpu_seconds = self.host_seconds = 0.0  # of a recent frame

    @contextmanager
    def frame(self) -> Iterator[None]:
        if not self._idle:
            query, self.host_seconds = self._pending.popleft()
            self.gpu_seconds = query.elapsed / 1e9
            self._idle.append(query)
        query, began = self._idle.pop(), time.perf_counter()
        try:
            with query:
                yield
        finally:
            self._pending.append((query, time.perf_counter() - began))
