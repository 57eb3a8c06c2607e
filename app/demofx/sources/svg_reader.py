"""The helper process that reads an SVG. The libraries get only a text that names no file."""

import base64
import gzip
import io
import pickle
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

from demofx.core import limits
from demofx.core.errors import InputError, quoted
from demofx.core.paths import TEXTURES, absolute, check_file
from demofx.processes import Pipes

_SVG = "http://www.w3.org/2000/svg"
_FRAMES = (3840, 2160), (2160, 3840)
_MOST_MEMORY = 4 << 30
_POINTS_ON_A_CURVE = 24


def _inlined(reference: str, folder: Path) -> str:
    is_remote = "://" in reference and not reference.startswith("file://")
    if is_remote or reference.startswith(("//", "\\\\", "file://")):
        raise InputError(f"it names {quoted(reference)}, and only files beside it are read; embed that image")
    path = absolute(unquote(reference).replace("\\", "/"), folder)
    if not path.is_relative_to(folder):
        raise InputError(f"it names {quoted(reference)}, which is outside its folder; embed that image")
    check_file(path, limits.SVG_BYTES)
    kind = "image/svg+xml" if path.suffix.lower() == ".svg" else "text/plain"  # resvg tells the rest apart
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _self_contained(path: Path) -> str:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    with (gzip.open if path.suffix.lower() == ".svgz" else open)(path, "rb") as file:
        data = file.read(limits.SVG_BYTES + 1)
    if len(data) > limits.SVG_BYTES:
        raise InputError(f"it is past the limit of {limits.SVG_BYTES:,} bytes")
    try:
        root = ElementTree.fromstring(data.lstrip(b" \t\r\n") if data[1:2] != b"\0" else data)
    except ElementTree.ParseError as error:
        raise InputError(f"it is not valid XML ({error})") from None
    for element in root.iter():
        # One that was copied from a web page has no namespace.
        element.tag = element.tag if "}" in element.tag else f"{{{_SVG}}}{element.tag}"
        for name in [name for name in element.attrib if name.rpartition("}")[2] == "href"]:
            if (reference := element.attrib.pop(name).strip()).startswith(("#", "data:")):
                element.set("href", reference)
            elif reference and element.tag.endswith(("}image", "}feImage", "}use")):
                if element.tag.endswith("}use"):
                    raise InputError(f"it uses a part of {quoted(reference)}; put that in the file itself")
                element.set("href", _inlined(reference, path.parent))
    if root.tag != f"{{{_SVG}}}svg":
        raise InputError("it has no <svg> round it")
    ElementTree.register_namespace("", _SVG)
    return ElementTree.tostring(root, "unicode")


def draw(pipes: Pipes, path: str) -> None:
    """Sends a PNG."""
    import resvg_py

    text = _self_contained(Path(path))

    def png(width: int, height: int) -> bytes:
        fonts: dict[str, Any] = {"font_family": "Inter", "font_dirs": [str(TEXTURES / "fonts")]}
        fonts |= {"serif_family": "Inter", "sans_serif_family": "Inter"} if sys.platform == "linux" else {}
        try:
            return bytes(
                resvg_py.svg_to_bytes(
                    text,
                    width=width,
                    height=height,
                    dpi=96,
                    resources_dir=__file__,  # no folder, so nothing lies in it
                    skip_system_fonts="<text" not in text,
                    **fonts,
                )
            )
        except ValueError as error:
            raise InputError(str(error)) from None

    width, height = struct.unpack_from(">2I", png(240, 240), 16)
    pipes.send(png(*_FRAMES[height > width]))


def _lines_of(shape: Any) -> Iterator[list[complex]]:
    import svgelements

    points: list[complex] = []
    for segment in abs(svgelements.Path(shape)):  # with its transforms applied
        if isinstance(segment, svgelements.Move):
            yield points
            points = []
        count = 1 if isinstance(segment, svgelements.Move | svgelements.Linear) else _POINTS_ON_A_CURVE
        points += [complex(*segment.point(n / count)) for n in range(1, count)] + [complex(*segment.end)]
    yield points


def trace(pipes: Pipes, path: str) -> None:
    """Sends the outline of each shape that is seen, as lists of points."""
    import svgelements

    drawing, lines = svgelements.SVG.parse(io.StringIO(_self_contained(Path(path))), reify=False), []
    for shape in drawing.elements():
        if isinstance(shape, svgelements.Shape) and shape.values.get("visibility") != "hidden":
            left, top, right, bottom = shape.bbox() or (0, 0, 0, 0)
            is_whole = right - left >= 0.99 * drawing.width and bottom - top >= 0.99 * drawing.height
            if not (
                is_whole and isinstance(shape, svgelements.Rect) and shape.stroke.value is None
            ):  # a backdrop
                lines += [points for points in _lines_of(shape) if len(points) > 1]
    pipes.send(pickle.dumps(lines))
