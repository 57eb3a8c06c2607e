"""Recognises the values that are neither a built-in name nor a path: words, code, a camera, a track's tags.

Only the studio opens these. The core must know them so as not to take them for paths.
"""

import re
from typing import Any

TEXT_PREFIX = "text:"
CAMERA = "camera"
TRACK_PREFIX = "track:"
TITLE, ARTIST, COVER = TAGS = "track:title", "track:artist", "track:cover"

_CLOSED = " (closed)"
_CAMERA = re.compile(rf"\s*{CAMERA}({re.escape(_CLOSED)})?\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)


def is_text(source: object) -> bool:
    return isinstance(source, str) and source.startswith(TEXT_PREFIX)


def is_code(source: object) -> bool:
    """Whether it is the text of a shader. No real file name has brackets, braces and a semicolon."""
    return isinstance(source, str) and all(sign in source for sign in "(){};") and not is_text(source)


def is_camera(source: object) -> bool:
    return isinstance(source, str) and bool(_CAMERA.fullmatch(source))


def tag_named(source: object) -> str | None:
    """For a value such as "track:title", its usual spelling. It may name a tag that there is not."""
    word = "".join(source.lower().split()) if isinstance(source, str) else ""
    return word if word.startswith(TRACK_PREFIX) else None


def is_literal(source: object) -> bool:
    """Whether the value is taken as it stands, and so means the same in any folder."""
    return is_text(source) or is_code(source) or is_camera(source) or bool(tag_named(source))


def camera_name(source: str) -> str:
    """The part after "camera:". It is empty for the first camera that there is."""
    return source.partition(":")[2].strip()


def is_closed_camera(source: str) -> bool:
    return _CLOSED in source.partition(":")[0].lower()


def closed(source: Any) -> Any:
    """Marks every camera in a value that came from a file, so that opening a file never turns one on."""
    if isinstance(source, list):
        return list(map(closed, source))
    if isinstance(source, tuple) and hasattr(source, "_make"):
        return source._make(map(closed, source))
    if not (isinstance(source, str) and is_camera(source)):
        return source
    return f"{CAMERA}{_CLOSED}:{camera_name(source)}".removesuffix(":")
