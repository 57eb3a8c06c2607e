"""Times the GPU's work on each frame, and holds frames to the monitor's rate."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import moderngl

_FRAMES_BEHIND = 3  # no driver queues more, so by then the answer is there
_SHORTEST_FRAME = 0.95  # of the monitor's, so that where vsync works it alone sets the pace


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


class FrameCap:
    """Holds frames to the monitor's rate.

    Each deadline counts from the last, so a long sleep shortens the next.
    """

    def __init__(self) -> None:
        self._deadline = 0.0

    def wait(self, rate: int) -> None:
        """Call this after a frame. `rate` is the monitor's, in Hz."""
        now, period = time.perf_counter(), _SHORTEST_FRAME / rate
        self._deadline = max(self._deadline + period, now - period)  # a long stall is not made up for
        time.sleep(max(self._deadline - now, 0))
