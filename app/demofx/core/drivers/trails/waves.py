"""The drifting waves of trails, and the Bézier curve through their points.

After "SmokeFX - An experiment with Bezier Curves" (Andreas, 2010).
"""

import math
import random
from collections.abc import Callable
from itertools import count
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", float, complex, NDArray[np.float64])


def _sine_in_out(t: float) -> float:
    return (1 - math.cos(math.pi * t)) / 2


def _quadratic_out(t: float) -> float:
    return t * (2 - t)


class Tween(Generic[Value]):
    """A value that eases from target to target.

    `next_leg` is told where it is, and gives the next target and its seconds.
    """

    def __init__(
        self,
        start: Value,
        next_leg: Callable[[Value], tuple[Value, float]],
        ease: Callable[[float], float],
        time: float,
    ) -> None:
        self._next_leg: Callable[[Value], tuple[Value, float]] = next_leg
        self._ease = ease
        self._from: Value = start
        self._to: Value = start
        self._began = self._ends = time
        self.at(time)

    def at(self, time: float) -> Value:
        while time >= self._ends:
            self._from, self._began = self._to, self._ends
            self._to, seconds = self._next_leg(self._from)
            self._ends += seconds
        eased = self._ease((time - self._began) / (self._ends - self._began))
        return self._from + (self._to - self._from) * eased


class Wave:
    """Points at about x = 0 to 1 and y = -1 to 1, a colour (0 to 255) and an alpha.

    The article fixes the order of the random draws, and this keeps it.
    """

    def __init__(self, stream: random.Random, points: int, endless: Callable[[], bool], time: float) -> None:
        self._random = stream.random
        self._endless = endless
        self._alpha_legs = count()
        self._points = [self._point(k / (points - 1), time) for k in range(points)]
        self._colour = Tween(np.zeros(3), self._colour_leg, _quadratic_out, time)
        self._alpha = Tween(0.6, self._alpha_leg, _quadratic_out, time)

    def _height(self) -> float:
        return 0.9 * self._random() + 0.1

    def _point(self, home: float, time: float) -> Tween[complex]:
        def next_leg(now: complex) -> tuple[complex, float]:
            y = -self._height() if now.imag > 0 else self._height()
            x = home + self._random() / 2 - 0.25 if home else 0.0
            return complex(x, y), 3 + 2 * self._random()

        return Tween(complex(0, 2 * self._height() - 1), next_leg, _sine_in_out, time)

    def _colour_leg(self, _: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
        return np.array([*math.floor(self._random() * 0xFFFFFF).to_bytes(3)], float), 9

    def _alpha_leg(self, _: float) -> tuple[float, float]:
        alive = next(self._alpha_legs) < 3 or self._endless()
        return 0.09 + 0.21 * self._random() if alive else 0.0, 2

    def at(self, time: float) -> tuple[list[complex], NDArray[np.float64], float]:
        """Points as x + iy, colour and alpha. Time must not go back."""
        points = [point.at(time) for point in self._points]
        return points, self._colour.at(time), self._alpha.at(time)


def _unit(vectors: NDArray[np.complex128]) -> NDArray[np.complex128]:
    return vectors / np.maximum(np.abs(vectors), 1e-300)


def curve_through(points: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Cubic Bézier spans, (..., n - 1, 4), through n >= 2 points given as x + iy.

    This is the construction of the CubicBezier.curveThroughPoints that the article draws with.
    """
    starts, ends = points[..., :-1], points[..., 1:]
    chords = ends - starts
    lengths, headings = np.abs(chords), _unit(chords)
    arriving, leaving = headings[..., :-1], headings[..., 1:]
    corner = np.abs(np.angle(-leaving * arriving.conj()))  # pi on a straight line, 0 where it doubles back
    across_bisector = arriving + leaving
    tangent = np.where(np.abs(across_bisector) > 1e-9, _unit(across_bisector), 1j * arriving)
    handles = tangent * 0.5 * np.minimum(lengths[..., :-1], lengths[..., 1:]) * (0.25 + 0.75 * corner / np.pi)

    spans = np.stack([starts, starts + chords / 3, ends - chords / 3, ends], axis=-1)
    if handles.size:
        spans[..., 1:, 1] = starts[..., 1:] + handles
        spans[..., :-1, 2] = ends[..., :-1] - handles
        # The end spans are quadratic; these are the same curves as cubics.
        for span, handle in ((spans[..., 0, :], 2), (spans[..., -1, :], 1)):
            span[..., 1:3] = span[..., ::3] / 3 + span[..., handle, None] * (2 / 3)
    return spans


def smooth_curve_through(points: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """The same shape as `curve_through` gives, but a Catmull-Rom spline.

    The article's handles flip over when a corner doubles back, which would sweep a stray cone. These move as
    smoothly as the points do.
    """
    handles = np.gradient(points, axis=-1) / 3
    starts, ends = points[..., :-1], points[..., 1:]
    return np.stack([starts, starts + handles[..., :-1], ends - handles[..., 1:], ends], axis=-1)


def as_vec4s(spans: NDArray[np.complex128]) -> NDArray[np.float32]:
    """A row of eight floats a span: the two vec4s that lib/bezier.glsl takes."""
    return spans.astype(np.complex64).view("f4").reshape(-1, 8)
