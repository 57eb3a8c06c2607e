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
        self.seconds = 0.0  # what a recent frame took the GPU or this thread, whichever is more

    @contextmanager
    def frame(self) -> Iterator[None]:
        if not self._idle:
            query, host_seconds = self._pending.popleft()
            self.seconds = max(query.elapsed / 1e9, host_seconds)
            self._idle.append(query)
        query, began = self._idle.pop(), time.thread_time()
        try:
            with query:
                yield
        finally:
            self._pending.append((query, time.thread_time() - began))
