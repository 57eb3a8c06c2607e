"""Lines of glyphs as pixels."""

import io
import math
from typing import NamedTuple

import numpy as np
import PIL.Image
import uharfbuzz as hb
from numpy.typing import NDArray

from demofx.studio.sources.lettering.layout import LEADING
from demofx.studio.sources.lettering.shaping import Glyph, Line

MARGIN = 0.5  # ems, for the outline and the shadow
_MOST_PIXELS = 1 << 24


class Raster(NamedTuple):
    """A block of text as pixels. Its arrays have their bottom row first."""

    letters: NDArray[np.uint8]  # coverage
    emoji: NDArray[np.uint8] | None  # sRGB, premultiplied
    em: float  # pixels
    corner: complex  # the bottom left, in ems from the left end of the widest line, on the last baseline


def _placed(lines: tuple[Line, ...], align: float) -> list[Glyph]:
    widest = max(line.width for line in lines)
    return [
        glyph._replace(x=glyph.x + align * (widest - line.width), y=glyph.y + LEADING * row)
        for row, line in enumerate(reversed(lines))
        for glyph in line.glyphs
    ]


def _ink(glyph: Glyph) -> tuple[complex, complex]:
    """The bottom left and top right of a glyph's ink, in ems."""
    left, top, width, down = glyph.font.hb.get_glyph_extents(glyph.number) or (0, 0, 0, 0)
    place, em = complex(glyph.x, glyph.y), glyph.font.em
    return place + complex(left, top + down) / em, place + complex(left + width, top) / em


def _pixels(image: hb.RasterImage, channels: int) -> NDArray[np.uint8]:
    _, _, width, height, stride = image.extents
    rows = np.frombuffer(image.buffer, np.uint8).reshape(height, stride)
    return rows[:, : width * channels].reshape(height, width, channels)


def _in_colour(glyph: Glyph, width: int, height: int) -> PIL.Image.Image | None:
    """Upside down. Some emoji fonts hold PNG files, and others layers of paint."""
    font, (low, high) = glyph.font, _ink(glyph._replace(x=0, y=0))
    if png := font.hb.get_glyph_color_png(glyph.number).data:
        with PIL.Image.open(io.BytesIO(png)) as image:
            sized = image.convert("RGBA").resize((width, height), PIL.Image.Resampling.LANCZOS)
        return sized.transpose(PIL.Image.Transpose.FLIP_TOP_BOTTOM)
    across, up = width / (high - low).real, height / (high - low).imag
    paint = hb.RasterPaint()
    paint.transform = across / font.em, 0, 0, up / font.em, -low.real * across, -low.imag * up
    paint.extents = hb.RasterExtents(0, 0, width, height, 0)
    if not (paint.paint_glyph_or_fail(font.hb, glyph.number) and (painted := paint.render())):
        return None
    return PIL.Image.frombytes(
        "RGBa", (width, height), _pixels(painted, 4)[..., [2, 1, 0, 3]].tobytes()
    ).convert("RGBA")


def rasterised(lines: tuple[Line, ...], align: float, em: float, longest_side: int) -> Raster:
    """`align` is 0 for the left, to 1 for the right. An em has fewer pixels than asked if it must."""
    glyphs = _placed(lines, align)
    corners = np.array([corner for glyph in glyphs for corner in _ink(glyph)] or [0j])
    corner = complex(corners.real.min() - MARGIN, corners.imag.min() - MARGIN)
    span = complex(corners.real.max() + MARGIN, corners.imag.max() + MARGIN) - corner
    em = min(
        em, (longest_side - 1) / max(span.real, span.imag), math.sqrt(_MOST_PIXELS / span.real / span.imag)
    )
    size = math.ceil(span.real * em), math.ceil(span.imag * em)
    draw, emoji = hb.RasterDraw(), None
    for glyph in glyphs:
        low, high = ((piece - corner) * em for piece in _ink(glyph))
        width, height = round((high - low).real), round((high - low).imag)
        if glyph.font.is_colour and min(width, height) > 0 and (picture := _in_colour(glyph, width, height)):
            emoji = emoji or PIL.Image.new("RGBA", size)
            emoji.alpha_composite(picture, (round(low.real), round(low.imag)))
        else:
            place, scale = (complex(glyph.x, glyph.y) - corner) * em, em / glyph.font.em
            draw.transform = scale, 0, 0, scale, place.real, place.imag
            draw.draw_glyph(glyph.font.hb, glyph.number)
    draw.extents = hb.RasterExtents(0, 0, *size, 0)
    colours = (
        np.frombuffer(emoji.convert("RGBa").tobytes(), np.uint8).reshape(size[1], size[0], 4)
        if emoji
        else None
    )
    return Raster(_pixels(draw.render(), 1), colours, em, corner)
