"""The mouse in the window, as pointer events for the picture."""

import time
from collections.abc import Callable

from demofx.core.effect.inputs import Pointer
from demofx.studio.live.performing.session import Session

Point = tuple[float, float]


class Mouse:
    """A drag belongs to what it began on (the panel, the preview or the air), wherever it then goes."""

    def __init__(
        self, session_at: Callable[[Point], Session | None], in_picture: Callable[[Point], Point]
    ) -> None:
        self._session_at, self._in_picture = session_at, in_picture
        self.used_at = time.perf_counter()
        self._down = False
        self._target: Session | None = None

    def _point(self, x: float, y: float) -> None:
        if self._target:
            self._target.point(Pointer(*self._in_picture((x, y)), self._down))

    def move(self, x: float, y: float, *_: object) -> None:
        self.used_at = time.perf_counter()
        if not self._down:
            self._target = self._session_at((x, y))
        self._point(x, y)

    def press(self, x: float, y: float, button: int) -> None:
        if button == 1:
            self._down, self._target = True, self._session_at((x, y))
            self.move(x, y)

    def release(self, x: float, y: float, button: int) -> None:
        if button == 1 and self._down:
            self._down = False
            self._point(x, y)
