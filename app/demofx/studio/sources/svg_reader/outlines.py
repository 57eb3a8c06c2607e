"""The lines that are seen in an SVG, for a pen to follow.

The file's own shapes give exact curves, in the order that they were drawn, and the middle of each stroke.
But they say nothing of what is hidden, clipped or masked. So each is kept only where the drawn picture has
an edge along it. Any edge that is left over, such as a letter's or a clip's, is traced in the picture itself.

Points are x + iy, in pixels of that picture, with y down.
"""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element

import contourpy
import numpy as np
import PIL.Image
import PIL.ImageDraw
import svgelements
from numpy.typing import NDArray

from demofx.studio import limits
from demofx.studio.sources.svg_reader import raster
from demofx.studio.sources.svg_reader.document import Document, as_text
from demofx.studio.sources.svg_reader.tree import inline_uses, name_of

Line = NDArray[np.complex128]

_SIDE = 1536  # pixels of the picture; the lengths below are in those
_MARGIN = 4  # round the page, so that a shape which touches its border has an edge there
_STEP = 2.0  # between the points of a line that are tested
_REACH = 1.5  # from an edge to where the colour beside it is read
_LONGEST_GAP = 12.0  # in a line, that is taken for a crossing and passed over
_SHORTEST_LOOP = 16.0
_SHORTEST_PIECE = 30.0  # of a line that is partly hidden
_SHORTEST_PIECE_OF_A_FILL = 200.0  # a shorter one may only graze an edge, which is better traced whole
_FAINTEST_EDGE = 6  # levels of 255
_POINTS_ON_A_CURVE = 24
_NOT_SHAPES = ("symbol", "mask", "marker", "image", "text")  # svgelements would draw them where they stand
_UNREADABLE = (ValueError, TypeError, ArithmeticError, AttributeError)  # svgelements raises all of these
_ALPHA = 3
# Each channel's contours, the likeliest first: a level's neighbours are only needed for fainter edges.
_CONTOURS = [
    (channel, level - 0.5)
    for step in (256, 128, 64, 32, 16)
    for level in range(step // 2, 256, step)
    for channel in (_ALPHA, 1, 0, 2)
]


def _lines_of(shape: Any) -> Iterator[Line]:
    points: list[complex] = []
    for segment in abs(svgelements.Path(shape)):  # with its transforms applied
        if isinstance(segment, svgelements.Move):
            yield np.array(points)
            points = []
        count = 1 if isinstance(segment, svgelements.Move | svgelements.Linear) else _POINTS_ON_A_CURVE
        points += [complex(*segment.point(n / count)) for n in range(1, count)] + [complex(*segment.end)]
    yield np.array(points)


def _parsed(root: Element) -> Any:
    root = deepcopy(root)
    inline_uses(root)
    for element in root.iter():
        if name_of(element) in _NOT_SHAPES:
            element.clear()
    return svgelements.SVG.parse(io.StringIO(as_text(root)), reify=False)


def _give_size_in_pixels(root: Element) -> float:
    """Sizes the SVG in pixels, so that its shapes and its picture agree.

    Returns the pixels in one of its units.
    """
    with suppress(*_UNREADABLE):
        if "viewBox" not in root.attrib:
            sides = [svgelements.Length(root.get(key, "100%")).value(ppi=96) for key in ("width", "height")]
            is_sized = all(isinstance(side, int | float) for side in sides)
            root.set(
                "viewBox",
                "0 0 {} {}".format(*(sides if is_sized else _parsed(root).bbox(with_stroke=True)[2:])),
            )
        page = svgelements.Viewbox(root.get("viewBox"))
        zoom = _SIDE / float(max(page.width, page.height))
        root.attrib |= {
            "width": str(math.ceil(zoom * page.width - 1e-6)),
            "height": str(math.ceil(zoom * page.height - 1e-6)),
        }
        return zoom
    return 1


def _painted_shapes(root: Element) -> Iterator[tuple[Line, float]]:
    """Each line with its stroke's width, which is 0 for a fill's edge."""
    with suppress(*_UNREADABLE):  # what is seen of the rest is then traced
        for shape in _parsed(root).elements():
            if not isinstance(shape, svgelements.Shape) or shape.values.get("visibility") == "hidden":
                continue
            is_stroked = shape.values.get("stroke", "none") != "none"
            if is_stroked or shape.values.get("fill") != "none":
                width = shape.implicit_stroke_width if is_stroked else 0
                yield from (
                    (line, width) for line in _lines_of(shape) if len(line) > 1 and np.isfinite(line).all()
                )


def _length(line: Line) -> float:
    return float(np.abs(np.diff(line)).sum())


def _in_even_steps(line: Line) -> Line:
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(line)))])
    count = 2 + int(min(along[-1] / _STEP, limits.PATH_POINTS))
    return np.asarray(np.interp(np.linspace(0, along[-1], count), along, line))


def _runs(flags: NDArray[np.bool_]) -> Iterator[slice]:
    ends = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return map(slice, ends[::2], ends[1::2])


def _pieces(line: Line, is_seen: NDArray[np.bool_], width: float, shortest: float) -> list[Line] | None:
    """The parts of a line in even steps that are seen. None if that is all of it."""
    is_seen = is_seen.copy()
    for gap in _runs(~is_seen) if is_seen.mean() > 0.3 else ():
        is_seen[gap] = (gap.stop - gap.start) * _STEP < max(_LONGEST_GAP, 3 * width)
    if is_seen.all():
        return None
    if abs(line[0] - line[-1]) < _STEP:  # so that a piece can run across a loop's beginning
        line, is_seen = np.roll(line, -is_seen.argmin()), np.roll(is_seen, -is_seen.argmin())
    return [line[run] for run in _runs(is_seen) if (run.stop - run.start) * _STEP >= shortest]


class _Picture:
    """The drawing as it is seen, and which of its edges have a line already."""

    def __init__(self, png: bytes) -> None:
        pixels = np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa"), np.int16)
        inner = pixels[1:-1, 1:-1] if min(pixels.shape[:2]) > 2 else pixels  # the border may be half covered
        border = np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]])
        if border[:, _ALPHA].min() > 0 and np.ptp(pixels, axis=(0, 1)).any():  # a backdrop has no outline
            margin = _MARGIN + (len(pixels) - len(inner)) // 2
            self._pixels = np.pad(inner, ((margin,) * 2, (margin,) * 2, (0, 0)), "edge")
        else:
            self._pixels = np.pad(pixels, ((_MARGIN,) * 2, (_MARGIN,) * 2, (0, 0)))
        self._followed = PIL.Image.new("1", self._pixels.shape[1::-1])

    def _indices(self, points: Line) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        rows, columns = self._pixels.shape[:2]
        return (
            (points.imag + _MARGIN).clip(0, rows - 1).astype(np.intp),
            (points.real + _MARGIN).clip(0, columns - 1).astype(np.intp),
        )

    def has_edge_along(self, line: Line, width: float) -> NDArray[np.bool_]:
        """For each point of a stroke of that width, whether the colour changes at either of its sides."""
        across = 1j * np.exp(1j * np.angle(np.gradient(line)))
        contrasts = []
        for side in (across, -across):
            inside = self._pixels[self._indices(line + side * max(width / 2 - _REACH, 0))]
            outside = self._pixels[self._indices(line + side * (width / 2 + _REACH))]
            contrasts.append(np.abs(inside - outside).max(axis=1))
        rows, columns = self._indices(line)
        is_on_page = np.abs(line + _MARGIN * (1 + 1j) - (columns + 1j * rows)) < 2 + width / 2
        return np.asarray((np.maximum(*contrasts) > _FAINTEST_EDGE) & is_on_page)

    def follow(self, line: Line, width: float) -> None:
        """Notes that the edges along a line have been dealt with, up to the corners of its stroke."""
        draw, reach = PIL.ImageDraw.Draw(self._followed), 0.75 * width + 2 * _REACH
        points = [(point.real + _MARGIN, point.imag + _MARGIN) for point in line.tolist()]
        for x, y in points[:: max(int(reach / 2 / _STEP), 1)] + points[-1:]:
            draw.ellipse((x - reach, y - reach, x + reach, y + reach), 1)

    def trace_the_rest(self) -> Iterator[Line]:
        """Contours of the picture, where they run along an edge that no line has followed."""
        corners = [self._pixels[y : y - 1 or None, x : x - 1 or None] for y in (0, 1) for x in (0, 1)]
        low, high = np.minimum.reduce(corners), np.maximum.reduce(corners)
        edges = np.nonzero((high - low).max(axis=2) > _FAINTEST_EDGE)
        low, high = low[edges], high[edges]
        for channel, level in _CONTOURS:
            followed = np.asarray(self._followed)
            is_crossed = (low[:, channel] < level) & (level < high[:, channel]) & ~followed[edges]
            if is_crossed.sum() < _SHORTEST_LOOP:
                continue
            contours: Any = contourpy.contour_generator(z=self._pixels[..., channel]).lines(level)
            longest = sorted(contours, key=len, reverse=True)[: limits.PATH_STROKES]  # a photo has thousands
            for contour in longest:
                line = _in_even_steps(contour @ (1, 1j) + (0.5 - _MARGIN) * (1 + 1j))
                is_new = self.has_edge_along(line, 0) & ~followed[self._indices(line)]
                pieces = _pieces(line, is_new, 0, _SHORTEST_PIECE)
                for piece in [line] if pieces is None else pieces:
                    if _length(piece) >= _SHORTEST_LOOP:
                        self.follow(piece, 0)
                        yield piece


def seen_lines(document: Document) -> list[Line]:
    """The lines that show, in the file's units: its shapes in order, and then what was traced, from left to
    right.
    """
    pixels_a_unit = _give_size_in_pixels(document.root)
    picture, lines = _Picture(raster.draw(document, (_SIDE, _SIDE), (_SIDE, _SIDE))), []
    for line, width in _painted_shapes(document.root):
        steps = _in_even_steps(line)
        shortest = _SHORTEST_PIECE if width else _SHORTEST_PIECE_OF_A_FILL
        pieces = _pieces(steps, picture.has_edge_along(steps, width), width, shortest)
        lines += [line] if pieces is None else pieces
        for piece in [steps] if pieces is None else pieces:
            picture.follow(piece, width)
    traced = sorted(picture.trace_the_rest(), key=len, reverse=True)[
        : max(limits.PATH_STROKES - len(lines), 0)
    ]
    return [line / pixels_a_unit for line in lines + sorted(traced, key=lambda line: line.real.min())]
