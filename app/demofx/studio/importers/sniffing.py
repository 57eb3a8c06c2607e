"""Tells shaders and projects from images and video, without loading the importers."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import TypeVar

from demofx.core.paths import check_file, reading

IMAGE, COMMON, SOUND, CUBE_TAB = "Image", "Common", "Sound", "Cube A"
VERTEX_SUFFIXES = (".vs", ".vert")

ISF_HEADER = re.compile(r"/\*\s*(?=\{)")
WEB_PAGE = re.compile(
    r"\s*+(?:<!--(?>.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE | re.DOTALL
)
JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
ZIP_SIGNATURE = "PK\3\4"

_SNIFFED_BYTES = 1 << 20
_SIGNS_OF_CODE = re.compile(r"mainImage|\bvoid\s+main\b|\bvec4\s+transition\b")
# Y4M, Netpbm and XPM may hold no zero byte, and their pixels can spell anything.
_MEDIA_WITHOUT_NULS = re.compile(r"YUV4MPEG2 |P[1-7fF]\s|/\* XPM \*/")
_TAB = re.compile(r"(image|common|sound)|buf(?:fer)?[ _-]?([a-d])|cube(?:map)?[ _-]?a", re.IGNORECASE)
_TAB_SUFFIXES = (".glsl", ".frag", ".fs", ".fsh", ".txt")

AnyPath = TypeVar("AnyPath", bound=PurePath)


def head_of(path: Path) -> str:
    """Enough of a file to tell its kind."""
    check_file(path)
    with reading(path), path.open("rb") as file:
        return file.read(_SNIFFED_BYTES).decode("utf-8-sig", "replace")


def is_shader(path: Path) -> bool:
    """Whether `read_shader_definition` is the one to open it.

    A saved web page counts, so that it is refused as one.
    """
    if not os.path.lexists(path) or path.is_dir():
        return project_file(path) is not None
    head = head_of(path)
    if head.startswith(ZIP_SIGNATURE):
        return path.suffix.lower() == ".zip"
    if "\0" in head or _MEDIA_WITHOUT_NULS.match(head):
        return False
    if JSON.match(head):
        return '"renderpass"' in head
    if tabs_among([path]):  # a macro in the Common tab may hide its mainImage
        return True
    return bool(ISF_HEADER.search(head) or _SIGNS_OF_CODE.search(head) or WEB_PAGE.match(head))


def tab_name(word: str) -> str | None:
    """The site's name for a tab that is called "bufA", "buffer_a" or the like."""
    if not (found := _TAB.fullmatch(word)):
        return None
    return found[1].title() if found[1] else f"Buffer {found[2].upper()}" if found[2] else CUBE_TAB


def tabs_among(files: Iterable[AnyPath]) -> dict[str, AnyPath]:
    """The files that are Shadertoy's tabs, by the site's names for those."""
    code = sorted((file for file in files if file.suffix.lower() in _TAB_SUFFIXES), reverse=True)
    return {name: file for file in code if (name := tab_name(file.stem))}


def tabs_in(folder: Path) -> dict[str, Path]:
    """The tabs in a folder. There are none if it is not a folder that can be read."""
    try:
        return tabs_among(folder.iterdir())
    except OSError:
        return {}


def project_file(folder: Path) -> Path | None:
    """The Image tab, if the folder is one Shadertoy project."""
    image = tabs_in(folder).get(IMAGE)
    return image if image and not ISF_HEADER.match(head_of(image).lstrip()) else None


def is_companion(path: Path) -> bool:
    """Whether a file is part of another's scene: a vertex shader, or a tab other than Image."""
    name = next(iter(tabs_among([path])), IMAGE)
    if name in (SOUND, CUBE_TAB):  # names that a shader of its own may well have
        return project_file(path.parent) is not None
    return name != IMAGE or path.suffix.lower() in VERTEX_SUFFIXES
