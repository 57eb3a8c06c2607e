"""What both formats are read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import moderngl

from demofx.core.params import Integer, Number, Param, Vector
from demofx.core.sizes import Size
from demofx.gl.source import Source

# Pictures never depend on a real clock, so the date is a parameter. The window sets it when it opens.
START_DATE = Vector(
    "start_date",
    (2000, 1, 1, 0),
    "Year, month, day and second of the day at time 0",
    (1, 1, 1, 0),
    (9000, 12, 31, 86400),
)


class Moment(NamedTuple):
    """What a pass is told about the frame that it draws."""

    size: Size
    seconds: float
    step: float  # seconds since the frame before; 0 for the first
    frame: int
    date: tuple[int, int, int, float]
    mouse: tuple[float, float, float, float]  # as Shadertoy's iMouse
    images: Mapping[str, moderngl.Texture]


@dataclass(frozen=True)
class Step:
    """One pass. With no target it draws the picture."""

    target: str | None = None
    persistent: bool = False
    floating: bool = False
    width: str = "$WIDTH"
    height: str = "$HEIGHT"


@dataclass(frozen=True)
class UserShader:
    path: Path
    summary: str
    params: tuple[Param, ...]
    uniforms: Callable[[Moment], dict[str, Any]]
    fragment: Callable[[int], Source]  # for a pass index; with no #version and no entry point
    vertex: Callable[[int], Source]
    steps: tuple[Step, ...] = (Step(),)
    ignores_alpha: bool = False
    covers_frame: bool = True  # false if it may leave pixels undrawn
    imported: Mapping[str, Path] = field(default_factory=dict)
    silent: Mapping[str, tuple[int, float]] = field(default_factory=dict)  # audio inputs: samples, level
    pixel_points: frozenset[str] = frozenset()  # points that it takes in pixels
    filtered: frozenset[str] = frozenset()  # images that it takes to be the size of the picture


def number_param(
    kind: type[Number], name: str, help: str, default: float | None, low: float | None, high: float | None
) -> Number:
    """A slider from whatever a file gives. Its range is widened to hold the default."""
    ends = sorted([Number.low if low is None else low, Number.high if high is None else high])
    default = min(max(0, ends[0]), ends[1]) if default is None else default
    default = Number(name, 0, "").clamp(int(default) if kind is Integer else default)
    return kind(
        name, default, help, max(min(ends[0], default), Number.low), min(max(ends[1], default), Number.high)
    )


def vector_param(
    name: str, help: str, default: Sequence[float], low: Sequence[float] | None, high: Sequence[float] | None
) -> Vector:
    axes = [
        number_param(Number, name, help, value, low[i] if low else None, high[i] if high else None)
        for i, value in enumerate(default)
    ]
    starts, lows, highs = zip(*((axis.default, axis.low, axis.high) for axis in axes), strict=True)
    return Vector(name, starts, help, lows, highs)
