"""The table that follow.vert walks: even steps along the strokes of `path`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...effect.strokes import Strokes
from ...errors import InputError
from ...gl.buffers import Table

RUN = 512  # steps that are drawn as one strip; a circle is smooth at 4K with one run
_STEPS = 8 * RUN  # of a drawing
_SMOOTHING = 0.012  # of the drawing's size: over this the direction of a stroke turns a corner


def _along(line: NDArray[Any]) -> NDArray[np.float64]:
    """The distance along the line to each of its points."""
    return np.concatenate([[0], np.cumsum(np.abs(np.diff(line)))])


def path_tables(strokes: Strokes, is_circle: bool) -> dict[str, Table]:
    """The tables of follow.vert, which says what each channel holds."""
    ways = [(line, along) for line in strokes.lines if (along := _along(line))[-1] > 0]
    if not 0 < len(ways) <= limits.PATH_STROKES:
        raise InputError(f"it has {len(ways):,} strokes, and there is room for 1 to {limits.PATH_STROKES}")
    length, done = sum(along[-1] for _, along in ways), 0.0
    rows, steps = np.zeros((0, 8)), RUN if is_circle else _STEPS
    for line, along in ways:
        ways_at = np.linspace(0, along[-1], 2 + int((steps - 4 * len(ways)) * along[-1] / length))
        is_closed = abs(line[0] - line[-1]) < 1e-6
        period = along[-1] if is_closed else None
        points = np.interp(ways_at, along, line)
        ahead, behind = (
            np.interp(ways_at + side * _SMOOTHING, along, line, period=period) for side in (1, -1)
        )
        heading = np.exp(1j * np.angle(ahead - behind))
        from_end = np.minimum(ways_at, along[-1] - ways_at) + is_closed
        way, down = done + ways_at, np.ones_like(ways_at)
        own = np.column_stack(
            [points.real, points.imag, way, down, heading.real, heading.imag, from_end, way / length]
        )
        lifted = own[[0, -1]] * [1, 1, 1, 0, 1, 1, 1, 1]  # the pen goes from stroke to stroke in the air
        rows, done = np.vstack([rows, lifted[0], own, lifted[1]]), done + along[-1]
    table = np.pad(rows, ((0, steps - len(rows)), (0, 0)), "edge").astype("f4")[None]
    fitting = np.array([[[*np.abs(rows[:, :2]).max(axis=0), strokes.fill, length]]], "f4")
    return {
        "path_steps": Table(table[..., :4]),
        "path_bearings": Table(table[..., 4:]),
        "path_fitting": Table(fitting),
    }
