"""A wave for each pointer that is pressed. Its head is the pointer, and each point follows the one before."""

import math

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...clock import TICK_SECONDS
from ...effect.inputs import Pointer
from .waves import smooth_curve_through

POINTS = 12
_FOLLOWING = 0.2  # share of the way to the point before, a tick
_HEAD_FOLLOWING = 0.6  # the same for the head, towards the pointer
_FLUTTER, _FLUTTER_LAG = 3.1, 0.8  # radians a second, and radians from one point to the next
_FADING = 10  # the brightness nears its goal as exp(-_FADING * seconds)
_DRIFT = 0.003  # picture heights that each point is blown in a tick, so that a resting wave hangs out
_SWING = 0.002  # picture heights that a point flutters across the wind in a tick


class Streamer:
    def __init__(self, place: complex) -> None:
        self.place, self.is_held, self.brightness = place, True, 0.0
        self._points = np.full(POINTS, place)
        self.spans = smooth_curve_through(self._points)

    def tick(self, seconds: float, downwind: complex) -> NDArray[np.complex128]:
        """Moves on by one tick, and returns the spans as they were before it."""
        before, order = self.spans, np.arange(1, POINTS)
        blown = downwind * (
            _DRIFT + 1j * _SWING * np.sin(_FLUTTER * seconds - _FLUTTER_LAG * order) * np.sqrt(order)
        )
        self._points[1:] += _FOLLOWING * (self._points[:-1] - self._points[1:]) + blown
        self._points[0] += _HEAD_FOLLOWING * (self.place - self._points[0])
        self.brightness += (self.is_held - self.brightness) * (1 - math.exp(-_FADING * TICK_SECONDS))
        self.spans = smooth_curve_through(self._points)
        return before


class Streamers:
    def __init__(self) -> None:
        self.all: list[Streamer] = []  # those that were let go fade out
        self._held: dict[int, Streamer] = {}

    def point(self, pointer: Pointer, aspect: float) -> None:
        place = complex((pointer.x - 0.5) * aspect, 0.5 - pointer.y)
        if pointer.down and pointer.id not in self._held:
            self._held[pointer.id] = Streamer(place)
            self.all = [*self.all, self._held[pointer.id]][-2 * limits.POINTERS :]
        if streamer := self._held.get(pointer.id):
            streamer.place, streamer.is_held = place, pointer.down
        if not pointer.down:
            self._held.pop(pointer.id, None)

    def forget_the_faded(self) -> None:
        self.all = [streamer for streamer in self.all if streamer.is_held or streamer.brightness > 0.01]
