"""A bar in the window, for a wait during which there is no picture."""

import time

from demofx.studio.live.window.main_window import Display

_PATIENCE, _EVERY = 0.4, 0.1  # seconds before it is first shown, and between two showings
_GROUND, _GROOVE, _DONE = (0.065, 0.07, 0.09, 1), (0.15, 0.16, 0.2, 1), (0.3, 0.72, 0.92, 1)


class ProgressBar:
    def __init__(self, display: Display) -> None:
        self._display, self._due = display, 0.0

    def __call__(self, share: float) -> None:
        """A wait begins with 0."""
        if not share:
            self._due = time.perf_counter() + _PATIENCE
        elif time.perf_counter() >= self._due:
            self.draw(share)
            self._due = time.perf_counter() + _EVERY

    def draw(self, share: float) -> None:
        screen, (width, height) = self._display.ctx.screen, self._display.pixels
        left, length, thickness = width // 4, width // 2, max(height // 120, 2)
        screen.clear(*_GROUND, viewport=(0, 0, width, height))
        for colour, part in ((_GROOVE, 1), (_DONE, share)):
            screen.clear(*colour, viewport=(left, (height - thickness) // 2, round(length * part), thickness))
        self._display.swap()
        self._display.stay_responsive()
