"""The mouse and the keyboard, in the forms that Shadertoy gives them to a shader."""

import numpy as np
from numpy.typing import NDArray

from demofx.core.sizes import Size


class Mouse:
    """Shadertoy's iMouse: xy is the last place while pressed, and zw where the press began.

    z is negative once the button is up, and w is positive only on the frame of the press.
    """

    def __init__(self) -> None:
        self.place = (0.5, 0.5)  # 0 to 1 from the bottom left, pressed or not
        self._dragged = self._pressed = (0.0, 0.0)
        self._down = False
        self._press_time = -2

    def point(self, x: float, y: float, down: bool, time: int) -> None:
        self.place = x, 1 - y
        if down:
            self._dragged = self.place
            if not self._down:
                self._pressed, self._press_time = self._dragged, time
        self._down = down

    def uniform(self, size: Size, span: range) -> tuple[float, float, float, float]:
        (x, y), (z, w) = ((across * size[0], up * size[1]) for across, up in (self._dragged, self._pressed))
        return x, y, z if self._down else -z, w if self._press_time >= span.start else -w


class Keyboard:
    def __init__(self) -> None:
        self._down, self._toggled = np.zeros((2, 256), bool)
        self._changes = np.full((2, 2, 256), -(2**62))  # the last two times that each key went up, and down

    def press(self, code: int, down: bool, time: int) -> None:
        if down != self._down[code]:  # a held key repeats
            self._down[code] = down
            self._toggled[code] ^= down
            times = self._changes[int(down)]
            times[:, code] = times[1, code], time

    def texels(self, span: range) -> NDArray[np.uint8]:
        """A column a key. The rows are Shadertoy's (held, just pressed, toggled) and then just released."""
        is_recent = (span.start <= self._changes) & (self._changes < span.stop)
        released, pressed = is_recent[:, 0] | is_recent[:, 1]
        return np.array([self._down, pressed, self._toggled, released], np.uint8)[..., None] * np.uint8(255)
