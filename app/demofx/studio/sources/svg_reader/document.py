"""From an SVG file to a tree that names no other file, and that resvg draws as a browser would."""

import base64
import gzip
import html.entities
import io
import re
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import PIL.Image

from demofx.core.errors import InputError, quoted
from demofx.core.paths import absolute, check_file, reading
from demofx.studio import limits
from demofx.studio.sources.svg_reader.cascade import apply_styles, style_of
from demofx.studio.sources.svg_reader.tree import NAMESPACE, name_of, tag, with_ancestors

_PREFIX = re.compile(rb"[<\s]/?(?!xml)([A-Za-z][\w.-]{0,40}):[\w.-]{1,60}(?:\s*=|[\s/>])")
_SVG_START = re.compile(rb"<(?:\w+:)?svg(?=[\s>])")
_ANIMATION = "its animation is not played"
_NOT_DRAWN = {
    "foreignObject": "the web page within it (<foreignObject>) is left out",
    "flowRoot": "its flowed text (<flowRoot>) is left out; turn that into paths",
    "font": "its embedded SVG font is not read; turn the text into paths",
    "script": "its script is not run",
    **dict.fromkeys(("animate", "animateTransform", "animateMotion", "set"), _ANIMATION),
}
_GENERIC_FONTS = {"", "serif", "sans-serif", "monospace", "cursive", "fantasy", "system-ui", "inherit"}


def _as_xml(data: bytes) -> bytes:
    """Makes an SVG valid XML.

    One from a web page may use prefixes and entities that only the page declared.
    """

    def character(entity: re.Match[bytes]) -> bytes:
        code = html.entities.name2codepoint.get(entity[1].decode())
        return b"&#%d;" % code if code and entity[1] not in (b"lt", b"gt", b"amp", b"quot") else entity[0]

    undeclared = {prefix for prefix in _PREFIX.findall(data) if b"xmlns:" + prefix not in data}
    declarations = b"".join(b' xmlns:%s="urn:%s"' % (prefix, prefix) for prefix in sorted(undeclared))
    return re.sub(rb"&(\w{2,8});", character, _SVG_START.sub(lambda start: start[0] + declarations, data, 1))


def _parsed(data: bytes) -> Element:
    if data.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(data)) as unpacked:
            data = unpacked.read(limits.SVG_BYTES + 1)
    if len(data) > limits.SVG_BYTES:
        raise InputError(f"it is past the limit of {limits.SVG_BYTES:,} bytes")
    data = data.lstrip(b" \t\r\n") if data[1:2] != b"\0" else data
    try:
        root = ElementTree.fromstring(data)
    except ElementTree.ParseError as error:
        try:
            root = ElementTree.fromstring(_as_xml(data))
        except ElementTree.ParseError:
            raise InputError(f"it is not valid XML ({error})") from None
    for element in root.iter():
        element.tag = element.tag if "}" in element.tag else tag(element.tag)  # a web page's has no namespace
        for name in [name for name in element.attrib if name.endswith("}href")]:
            element.attrib.setdefault("href", element.attrib.pop(name))
    if name_of(root) != "svg":
        raise InputError("it has no <svg> round it")
    return root


def _file_beside(reference: str, folder: Path) -> Path:
    if "://" in reference or reference.startswith(("//", "\\\\")):
        raise InputError(f"it names {quoted(reference)}, and only files beside it are read; embed that image")
    path = absolute(unquote(reference).replace("\\", "/"), folder)
    if not path.is_relative_to(folder):
        raise InputError(f"it names {quoted(reference)}, which is outside its folder; embed that image")
    check_file(path, limits.SVG_BYTES)
    return path


def _embedded(reference: str) -> bytes:
    """The bytes of a data: address."""
    header, _, body = reference.partition(",")
    data = unquote_to_bytes(body)
    with suppress(ValueError):
        return base64.b64decode(data + b"==") if header.lower().endswith("base64") else data
    return b""


def data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _as_png(data: bytes) -> bytes:
    """Any image that demofx reads, told by its content, as an upright sRGB PNG."""
    from demofx.core.effect.images import read_errors
    from demofx.studio.sources.images import open_image, to_pixels

    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "image")).write_bytes(data)
        if not (image := open_image(file)):
            raise InputError("it is no image")
        with read_errors(file), closing(image):
            pixels = to_pixels(image, longest_side=limits.PICTURE_SIDE, side=None)
    PIL.Image.fromarray(pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def as_text(root: Element) -> str:
    ElementTree.register_namespace("", NAMESPACE)
    return ElementTree.tostring(root, "unicode")


class Document:
    def __init__(self, path: Path) -> None:
        self.files = {path}  # itself, and the images that it names
        self.notices: list[str] = []  # of whatever is left out or replaced
        with reading(path):
            self.root = self._prepared(path.read_bytes(), path.parent)

    def _prepared(self, data: bytes, folder: Path | None) -> Element:
        """An SVG within an SVG has no `folder`: as in a browser, it may name no file."""
        root = _parsed(data)
        for element in root.iter():
            name, reference = name_of(element), element.attrib.pop("href", "").strip()
            if reference.startswith("#"):
                element.set("href", reference)
            elif reference and name == "use":
                raise InputError(f"it uses a part of {quoted(reference)}; put that in the file itself")
            elif reference and name in ("image", "feImage"):
                self._embed(element, reference, folder)
            elif name == "script" and not (reference or element.text):
                continue
            elif name in _NOT_DRAWN and "requiredExtensions" not in element.attrib:  # no browser has any
                self.notices.append(_NOT_DRAWN[name])
        apply_styles(root, self.notices)
        for key in ("width", "height"):
            if root.get(key, "").strip() == "auto":
                del root.attrib[key]
        self._note_missing_fonts(root)
        return root

    def _embed(self, element: Element, reference: str, folder: Path | None) -> None:
        """Embeds an image. Its label is not trusted: programs call a JPEG image/png, or a PNG img/png."""
        is_embedded = reference.lower().startswith("data:")
        if is_embedded or not folder:
            data = _embedded(reference) if is_embedded else b""
        else:
            self.files.add(file := _file_beside(reference, folder))
            data = file.read_bytes()
        try:
            if data.startswith(b"\x1f\x8b") or (b"\0" not in data[:64] and _SVG_START.search(data[:4096])):
                element.set("href", data_address("svg+xml", as_text(self._prepared(data, None)).encode()))
            else:
                element.set("href", data_address("png", _as_png(data)))
        except InputError:
            image = "an image that is embedded in it" if is_embedded else f"its image {quoted(reference)}"
            self.notices.append(f"{image} cannot be read, and is left out")
            element.tag = tag("g")

    def _note_missing_fonts(self, root: Element) -> None:
        wanted = set()
        for chain in with_ancestors(root) if root.find(f".//{tag('text')}") is not None else ():
            if name_of(chain[-1]) in ("text", "tspan", "textPath") and (chain[-1].text or "").strip():
                families = next(
                    filter(None, (style_of(ancestor).get("font-family") for ancestor in chain[::-1])), ""
                )
                wanted.add(families.split(",")[0].strip("'\" "))
        if wanted := {family for family in wanted if family.lower() not in _GENERIC_FONTS}:
            from demofx.studio.sources.lettering.fonts import system_fonts

            for family in sorted(wanted - {"Inter", *(font.family for font in system_fonts())}):
                self.notices.append(f"this system has no font {quoted(family)}, so another takes its place")
