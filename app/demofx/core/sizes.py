"""Picture sizes: reading them, checking them, and fitting one inside another."""

import re
from typing import NamedTuple

from . import limits
from .errors import InputError, quoted

Size = tuple[int, int]

WIDE = 16 / 9  # the shape of picture that counts and layouts are given for
NAMED_SIZES = {"720p": (1280, 720), "1080p": (1920, 1080), "4k": (3840, 2160), "8k": (7680, 4320)}


def parse_size(value: object) -> Size:
    """A size from "1920x1080", a name such as "4k", or a pair."""
    text = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    text = text.strip().lower()
    if text in NAMED_SIZES:
        return NAMED_SIZES[text]
    sides = re.fullmatch(r"([0-9]{1,12})(?:\.0)?\s*[x×]\s*([0-9]{1,12})(?:\.0)?", text)
    if not sides:
        raise InputError(f"a size is WIDTHxHEIGHT or one of {', '.join(NAMED_SIZES)}, not {quoted(value)}")
    return check_size((int(sides[1]), int(sides[2])))


def check_size(size: Size, longest_side: int = limits.PICTURE_SIDE) -> Size:
    """Returns the size, or raises InputError if it is past a limit."""
    width, height = size
    if min(size) < 1 or max(size) > longest_side:
        raise InputError(f"size {width}x{height} is past the limit: each side must be 1 to {longest_side}")
    if width * height > limits.PICTURE_PIXELS:
        raise InputError(f"size {width}x{height} is past the limit of {limits.PICTURE_PIXELS:,} pixels")
    return size


def scaled(size: Size, factor: float) -> Size:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def shrunk_to(size: Size, longest_side: int) -> Size:
    """The size, made smaller if need be so that no side is longer than `longest_side`."""
    return scaled(size, min(1, longest_side / max(size)))


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def fit(inner: Size, outer: Size) -> Box:
    """Where `inner` lies when it is as large as fits in `outer`, centred, with its aspect kept."""
    width, height = scaled(inner, min(outer[0] / inner[0], outer[1] / inner[1]))
    return Box((outer[0] - width) // 2, (outer[1] - height) // 2, width, height)


def covering_part(image: Size, aspect: float) -> tuple[float, float]:
    """How much of an image's width and height is seen, when it just covers a picture of that aspect."""
    wider = image[0] / image[1] / aspect
    return min(1 / wider, 1), min(wider, 1)
