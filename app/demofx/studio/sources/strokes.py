"""Words and SVG drawings as the strokes of a pen, for trails to follow."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.params import Route
from demofx.core.effect.strokes import Strokes, trace_shape
from demofx.core.errors import InputError
from demofx.core.references import TEXT_PREFIX, is_text
from demofx.core.sizes import WIDE

_FILL = 0.7  # of the picture, for a drawing or words
_SHARES = np.linspace(0, 1, 13)[1:]  # along a curve of a letter


class _Pen:
    """HarfBuzz gives it its methods' names."""

    def __init__(self) -> None:
        self.lines: list[list[complex]] = []

    def moveTo(self, point: tuple[float, float]) -> None:
        self.lines.append([complex(*point)])

    def lineTo(self, point: tuple[float, float]) -> None:
        self.lines[-1].append(complex(*point))

    def qCurveTo(self, *points: tuple[float, float]) -> None:
        (a, b), t, s = (complex(*point) for point in points), _SHARES, 1 - _SHARES
        self.lines[-1] += list(s**2 * self.lines[-1][-1] + 2 * s * t * a + t**2 * b)

    def curveTo(self, *points: tuple[float, float]) -> None:
        (a, b, c), t, s = (complex(*point) for point in points), _SHARES, 1 - _SHARES
        self.lines[-1] += list(s**3 * self.lines[-1][-1] + 3 * s * t * (s * a + t * b) + t**3 * c)

    def closePath(self) -> None:
        self.lines[-1].append(self.lines[-1][0])


def _outlines(words: str, reference: str) -> list[NDArray[Any]]:
    """Letter by letter, in the order that they are read."""
    from demofx.studio.sources.lettering.layout import LEADING, laid_out
    from demofx.studio.sources.lettering.shaping import is_right_to_left
    from demofx.studio.sources.text import as_typed, font_for

    lines = []
    for row, line in enumerate(laid_out(as_typed(words), font_for(words, reference), 1, WIDE).lines):
        for glyph in line.glyphs[:: -1 if is_right_to_left(words) else 1]:
            glyph.font.hb.draw_glyph_with_pen(glyph.number, pen := _Pen())
            place = complex(glyph.x - line.width / 2, glyph.y - LEADING * row)
            lines += [place + np.array(points) / glyph.font.em for points in pen.lines]
    return lines


def trace_path(path: Any, font: str) -> Strokes:
    """Traces words or an SVG, and leaves other shapes to the core. `path` is as a Route has parsed it."""
    if isinstance(path, tuple) or path == Route.CIRCLE:
        return trace_shape(path, font)
    if is_text(path):
        lines = _outlines(path.removeprefix(TEXT_PREFIX), font)
        files = frozenset([Path(font)] if Path(font).is_absolute() else [])
    else:
        from demofx.studio.sources.svg import svg_files, svg_strokes

        lines, files = [line.conj() for line in svg_strokes(Path(path))], svg_files(Path(path))
    points = np.concatenate([*lines, np.zeros(0, complex)])
    if not (
        len(points) and np.isfinite(points).all() and (span := max(np.ptp(points.real), np.ptp(points.imag)))
    ):
        raise InputError("it has no lines to follow; in an SVG, only sharp edges that are seen count")
    centre = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    return Strokes([(line - centre) / span for line in lines], _FILL, files)
