"""Draws a prepared SVG with resvg."""

import io
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import PIL.Image
import resvg_py

from demofx.core.errors import InputError
from demofx.core.paths import TEXTURES
from demofx.core.sizes import Size
from demofx.studio.sources.svg_reader.cascade import style_of
from demofx.studio.sources.svg_reader.document import Document, as_text, data_address
from demofx.studio.sources.svg_reader.tree import by_id, id_in, name_of, tag, with_ancestors

# resvg's warnings of what a browser skips too, or of what `Document` has given a notice already.
_HARMLESS = re.compile(r"has an invalid|font-family|Fallback from|zero-sized|zero size|invalid region")
_WARNING = re.compile(r"^(?:Warning|Error) \(in [^)]*\): (.*)$", re.MULTILINE)
_SIGMA_PIXELS = 8  # a blur is drawn with this standard deviation, at which it enlarges with no visible loss
_MOST_BLUR_PIXELS = 1024  # a side; a finer blur than that is left to the full picture
_AFTER_THE_FILTER = ("transform", "transform-origin", "clip-path", "mask", "opacity", "mix-blend-mode")
_OF_THE_VIEWPORT = ("x", "y", "width", "height", "viewBox", "preserveAspectRatio", "background-color")


def _png(root: Element, box: Size) -> bytes:
    """The SVG as a PNG, as large as fits in the box."""
    text = as_text(root)
    fonts: dict[str, Any] = {"font_family": "Inter", "font_dirs": [str(TEXTURES / "fonts")]}
    fonts |= {"serif_family": "Inter", "sans_serif_family": "Inter"} if sys.platform == "linux" else {}
    try:
        return resvg_py.svg_to_bytes(
            text,
            width=box[0],
            height=box[1],
            dpi=96,
            resources_dir=__file__,  # no folder, so nothing lies in it
            skip_system_fonts="<text" not in text,
            log_information=True,
            **fonts,
        )
    except ValueError as error:
        raise InputError(str(error)) from None


@contextmanager
def _noting_warnings(notices: list[str]) -> Iterator[None]:
    """resvg prints what it leaves out, on the process's own standard output."""
    with tempfile.TemporaryFile() as printed:
        usual = os.dup(1)
        os.dup2(printed.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(usual, 1)
            os.close(usual)
        printed.seek(0)
        warnings = _WARNING.findall(printed.read().decode(errors="replace"))
    notices += [
        f"a part may be drawn wrongly: {warning[:200]}"
        for warning in warnings
        if not _HARMLESS.search(warning)
    ]


def _styled(name: str, style: dict[str, str]) -> Element:
    """An element with these properties, which may be of the kind that resvg reads only in `style`."""
    element = Element(tag(name), {key: value for key, value in style.items() if key != "style"})
    if "mix-blend-mode" in style:
        element.set("style", f"mix-blend-mode:{style['mix-blend-mode']}")
    return element


def _soft_region(effect: Element | None) -> tuple[list[float], float] | None:
    """A filter's x, y, width and height, and its blur's standard deviation, if it ends in a wide blur."""
    if effect is None or not len(effect) or name_of(effect[-1]) != "feGaussianBlur":
        return None
    if effect.get("filterUnits") != "userSpaceOnUse" or effect.get("primitiveUnits") == "objectBoundingBox":
        return None
    try:
        region = [float(effect.get(key, "")) for key in ("x", "y", "width", "height")]
        sigma = min(map(float, effect[-1].get("stdDeviation", "").replace(",", " ").split()))
    except ValueError:
        return None
    is_wide = min(region[2:]) > 0 and max(region[2:]) * _SIGMA_PIXELS < _MOST_BLUR_PIXELS * sigma
    return (region, sigma) if is_wide else None


def _picture_of(root: Element, region: list[float], pixels_a_unit: float) -> Element:
    """An <image> of a region of a drawing, to stand in that place."""
    x, y, width, height = region
    columns, rows = math.ceil(width * pixels_a_unit), math.ceil(height * pixels_a_unit)
    root.attrib |= {"viewBox": f"{x} {y} {width} {height}", "preserveAspectRatio": "none"}
    root.attrib |= {"width": str(columns), "height": str(rows)}
    picture = PIL.Image.open(io.BytesIO(_png(root, (columns, rows))))
    left, top, _, _ = painted = picture.getbbox() or (0, 0, 1, 1)  # each pixel that is covered costs time
    picture.crop(painted).save(png := io.BytesIO(), "PNG")
    placing = f"translate({x} {y}) scale({width / columns} {height / rows}) translate({left} {top})"
    href = data_address("png", png.getvalue())
    return Element(tag("image"), href=href, transform=placing, style="image-rendering:smooth")


def _draw_blurs_small(root: Element) -> None:
    """Replaces each widely blurred element by a small picture of it.

    resvg blurs at full size, and a logo with a dozen soft spots would take a minute at 4K.
    """
    original = deepcopy(root)
    targets = by_id(original)
    for chain in list(with_ancestors(root))[:0:-1]:  # the innermost first
        *ancestors, element = chain
        own = style_of(element)
        soft = _soft_region(targets.get(id_in(own.get("filter", ""))))
        if (
            not soft
            or any(name_of(ancestor) != "g" for ancestor in ancestors[1:])
            or "%" in own.get("width", "")
        ):
            continue
        region, sigma = soft
        inherited = {key: value for ancestor in ancestors for key, value in style_of(ancestor).items()}
        dropped = (*_AFTER_THE_FILTER, *_OF_THE_VIEWPORT, "filter", "id")
        alone = _styled("svg", {key: value for key, value in inherited.items() if key not in dropped})
        SubElement(alone, tag("defs")).extend(original)
        blurred = _styled(name_of(element), {key: own[key] for key in own.keys() - {*_AFTER_THE_FILTER}})
        blurred.text, blurred[:] = element.text, list(element)
        alone.append(blurred)
        group = _styled("g", {key: own[key] for key in (*_AFTER_THE_FILTER, "id", "display") if key in own})
        group.append(_picture_of(alone, region, _SIGMA_PIXELS / sigma))
        ancestors[-1][list(ancestors[-1]).index(element)] = group


def draw(document: Document, box: Size, box_without_filters: Size) -> bytes:
    """A PNG, as large as fits in `box`. Filters are what takes time, so without any the box may be larger."""
    root = deepcopy(document.root)
    with _noting_warnings(document.notices):
        _draw_blurs_small(root)
        has_filters = any(style_of(element).get("filter", "none") != "none" for element in root.iter())
        return _png(root, box if has_filters else box_without_filters)
