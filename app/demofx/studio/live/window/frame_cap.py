"""Holds the frame rate just above the monitor's, for systems that ignore vsync."""

import time

_SHORTEST_FRAME = 0.95  # of the monitor's, so that where vsync works it alone sets the pace


class FrameCap:
    """Each deadline counts from the one before, so a sleep that runs over shortens the next."""

    def __init__(self) -> None:
        self._deadline = 0.0

    def wait(self, rate: int) -> None:
        """After a frame. `rate` is the monitor's, in Hz."""
        now, period = time.perf_counter(), _SHORTEST_FRAME / rate
        self._deadline = max(self._deadline + period, now - period)  # a long stall is not made up for
        time.sleep(max(self._deadline - now, 0))
