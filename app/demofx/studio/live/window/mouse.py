"""The mouse in the window, as pointer events for the picture."""

import time
from collections.abc import Callable

from demofx.core.effect.inputs import Pointer

Point = tuple[float, float]
Receiver = Callable[[Pointer], None]


class Mouse:
    """A drag belongs to what it began on (the panel, the preview or the air), wherever it then goes."""

    def __init__(
        self, receiver_at: Callable[[Point], Receiver | None], in_picture: Callable[[Point], Point]
    ) -> None:
        self._receiver_at, self._in_picture = receiver_at, in_picture
        self.used_at = time.perf_counter()
        self._down = False
        self._target: Receiver | None = None

    def _point(self, x: float, y: float) -> None:
        if self._target:
            self._target(Pointer(*self._in_picture((x, y)), self._down))

    def move(self, x: float, y: float, *_: object) -> None:
        self.used_at = time.perf_counter()
        if not self._down:
            self._target = self._receiver_at((x, y))
        self._point(x, y)

    def press(self, x: float, y: float, button: int) -> None:
        if button == 1:
            self._down, self._target = True, self._receiver_at((x, y))
            self.move(x, y)

    def release(self, x: float, y: float, button: int) -> None:
        if button == 1 and self._down:
            self._down = False
            self._point(x, y)
