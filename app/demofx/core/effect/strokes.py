"""The lines that a path parameter names, as the strokes of a pen."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, quoted
from .params import Route

_CIRCLE_DIAMETER = 0.5  # picture heights
_CIRCLE_POINTS = 721


class Strokes(NamedTuple):
    # Each line's points as x + iy, from the centre, with y up. Together they span at most 1 each way.
    lines: list[NDArray[Any]]
    fill: float  # the share of the picture that they are fitted into; 0 if they are fractions of it already
    files: frozenset[Path] = frozenset()  # the drawing or the font that they were read from


def trace_shape(path: Any, font: str) -> Strokes:
    """Traces a circle, or lists of points. The studio traces words and SVG files too."""
    if isinstance(path, tuple):
        return Strokes([np.array(line) @ (1, -1j) - (0.5 - 0.5j) for line in path], 0)
    if path == Route.CIRCLE:  # clockwise from the top
        return Strokes([0.5j * np.exp(-1j * np.linspace(0, 2 * np.pi, _CIRCLE_POINTS))], _CIRCLE_DIAMETER)
    raise InputError(f"only demofx itself follows words or an SVG; give circle or points, not {quoted(path)}")
