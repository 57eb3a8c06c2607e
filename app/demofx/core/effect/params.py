"""The types of parameter. An object here declares a parameter; values are kept elsewhere, in a plain dict.

Running an effect needs only `parse`, which checks a value as typed, as stored or from Python, and gives its
one canonical form. The other methods serve the studio's panel, files, keyframes and controllers.
"""

import math
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import PIL.Image
from PIL import ImageColor

from .. import limits
from ..errors import InputError, located, quoted, unknown
from ..paths import is_name, locate
from ..references import TEXT_PREFIX, is_literal, is_text
from .colours import PALETTES, PaletteMix, Rgb, Stops, mixed

Values = dict[str, Any]  # by parameter name

# Text such as "0.1,0.5, 0.9,0.5", which is points and no file name.
_POINTS = re.compile(r"(?=.*,)[-+\d\s.,;e\[\]()]+", re.DOTALL)


def finite(value: object) -> float:
    """A number from a number or from text. NaN and infinity are refused."""
    if isinstance(value, str | Real) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    raise InputError(f"expected a finite number, not {quoted(value)}")


def _items(value: object) -> list[Any]:
    """The members of a list, or of text such as "1, 0.5, 0" or "[1 0.5 0]"."""
    if isinstance(value, str):
        return re.findall(r"[^\s,\[\]()'\"]+", value)
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return list(value)
    raise InputError(f"expected a list, not {quoted(value)}")


@dataclass(frozen=True)
class Param:
    name: str
    default: Any
    help: str

    kind: ClassVar[str]  # the type's name in manifests and messages
    needs_event: ClassVar = False  # whether a change needs more than a new uniform

    def parse(self, value: object) -> Any:
        """The value in its canonical form, or an InputError that says what is wrong with it."""
        raise NotImplementedError

    def clamp(self, value: object) -> Any:
        """Like `parse`, but a number out of range goes to the nearest end, as a controller needs."""
        return self.parse(value)

    def limited(self, number: float) -> Any:
        """Brings a formula's result within the range."""
        raise NotImplementedError

    def between(self, start: Any, end: Any, share: float) -> Any:
        """The value at `share` (0 to below 1) of the way from one keyframe to the next."""
        return start

    def names_a_file(self, value: object) -> bool:
        return False

    def plain(self, value: Any) -> Any:
        """The value in a form that TOML and JSON can hold."""
        return list(value) if isinstance(value, tuple) else value

    def text(self, value: Any) -> str:
        """The value as `--set` takes it."""
        plain = self.plain(value)
        if isinstance(plain, list):
            return ",".join(map(str, plain))
        return str(plain).lower() if isinstance(plain, bool) else str(plain)

    def allowed(self) -> dict[str, Any]:
        """The `range` or the `choices`, for help texts and the docs."""
        return {}

    def allowed_text(self) -> str:
        allowed = self.allowed()
        if "range" in allowed:
            if np.all(np.abs(allowed["range"]) == Number.high):
                return "any"
            return " to ".join(",".join(f"{end:g}" for end in np.ravel(ends)) for ends in allowed["range"])
        return ", ".join(map(str, allowed.get("labels") or allowed.get("choices", [])))

    def describe(self) -> dict[str, Any]:
        default = self.plain(self.parse(self.default))
        return {"name": self.name, "type": self.kind, "default": default, **self.allowed(), "help": self.help}


@dataclass(frozen=True)
class Number(Param):
    low: float = -1e9
    high: float = 1e9
    usual: tuple[float, float] | None = None  # what a slider or a fader spans, if not the whole range

    kind = "float"

    def parse(self, value: object) -> float:
        number = finite(value)
        if not self.low <= number <= self.high:
            raise InputError(f"{number:.12g} is out of range ({self.low:.12g} to {self.high:.12g})")
        return number

    def clamp(self, value: object) -> float:
        if isinstance(value, float) and math.isinf(value):
            return float(self.high if value > 0 else self.low)
        return float(min(max(finite(value), self.low), self.high))

    def limited(self, number: float) -> float:
        return float(min(max(number, self.low), self.high))

    def between(self, start: float, end: float, share: float) -> float:
        return self.limited(start + (end - start) * share)

    def allowed(self) -> dict[str, Any]:
        return {"range": [self.low, self.high]}


@dataclass(frozen=True)
class Integer(Number):
    kind = "int"

    def parse(self, value: object) -> int:
        number = super().parse(value)
        if not number.is_integer():
            raise InputError(f"expected a whole number, not {quoted(value)}")
        return int(number)

    def clamp(self, value: object) -> int:
        return round(super().clamp(value))

    def limited(self, number: float) -> int:
        return round(super().limited(number))


@dataclass(frozen=True)
class Switch(Param):
    kind = "bool"

    def parse(self, value: object) -> bool:
        word = str(value).strip().lower()
        if word in ("true", "on", "yes", "1", "1.0"):
            return True
        if word in ("false", "off", "no", "0", "0.0"):
            return False
        raise InputError(f"expected true or false, not {quoted(value)}")

    def clamp(self, value: object) -> bool:
        return value >= 0.5 if isinstance(value, int | float) else self.parse(value)


@dataclass(frozen=True)
class Trigger(Switch):
    """An event, as from a button. Its uniform is true for the one frame after it is set."""

    kind = "event"
    needs_event = True


@dataclass(frozen=True)
class Choice(Param):
    options: tuple[str | int, ...]
    labels: tuple[str, ...] = ()  # shown, and accepted, in place of the options

    kind = "choice"

    def parse(self, value: object) -> str | int:
        word = str(value).strip().lower().removesuffix(".0")
        named = [(str(option), option) for option in self.options]
        named += zip(self.labels, self.options, strict=False)
        for name, option in named:
            if name.lower() == word:
                return option
        raise unknown("choice", value, [name for name, _ in named])

    def clamp(self, value: object) -> str | int:
        if not isinstance(value, int | float):
            return self.parse(value)
        number = finite(value)
        places = [option if isinstance(option, int) else i for i, option in enumerate(self.options)]
        return self.options[int(np.abs(np.array(places) - number).argmin())]

    def allowed(self) -> dict[str, Any]:
        return {"choices": list(self.options)} | ({"labels": list(self.labels)} if self.labels else {})


@dataclass(frozen=True)
class Vector(Param):
    low: tuple[float, ...]
    high: tuple[float, ...]
    usual: tuple[float, float] | None = None  # what a slider or a fader spans on each axis

    kind = "vector"

    def between(self, start: Rgb, end: Rgb, share: float) -> Rgb:
        return mixed(start, end, share)

    def _axes(self, value: object) -> Iterable[tuple[Number, object]]:
        items = _items(value)
        if len(items) == 1 and len(self.low) > 2:
            with suppress(InputError):  # a light that may be brighter than white takes a colour too
                items = list(Colour(self.name, None, "", len(self.low)).parse(value))
        if len(items) != len(self.low):
            raise InputError(f"expected {len(self.low)} numbers, not {quoted(value)}")
        ranges = zip(self.low, self.high, strict=True)
        return zip((Number(self.name, 0, "", low, high) for low, high in ranges), items, strict=True)

    def parse(self, value: object) -> tuple[float, ...]:
        return tuple(axis.parse(item) for axis, item in self._axes(value))

    def clamp(self, value: object) -> tuple[float, ...]:
        return tuple(axis.clamp(item) for axis, item in self._axes(value))

    def allowed(self) -> dict[str, Any]:
        return {"range": [list(self.low), list(self.high)]}


@dataclass(frozen=True)
class Numbers(Param):
    """A shader's array or matrix, as one run of numbers. A matrix goes column by column, as pyrr's do."""

    count: int
    width: int  # of one member of an array; members that are left out are zeros

    kind = "numbers"

    def between(self, start: Rgb, end: Rgb, share: float) -> Rgb:
        return mixed(start, end, share)

    def parse(self, value: object) -> tuple[float, ...]:
        try:
            numbers = np.asarray(_items(value) if isinstance(value, str) else value, float)
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"expected an array of numbers, not {quoted(value)}") from None
        fits = (
            numbers.size % self.width == 0 if numbers.ndim < 2 else math.prod(numbers.shape[1:]) == self.width
        )
        if numbers.size > self.count or not (fits or numbers.size == self.width == self.count):
            wanted = (
                f"up to {self.count // self.width} of {self.width}" if self.count > self.width else self.count
            )
            raise InputError(f"expected {wanted} numbers, not an array shaped {numbers.shape}")
        if not (np.abs(numbers) < 1e38).all():
            raise InputError("expected finite numbers")
        return *numbers.ravel().tolist(), *[0.0] * (self.count - numbers.size)


@dataclass(frozen=True)
class Colour(Param):
    channels: int = 3

    kind = "colour"

    def between(self, start: Rgb, end: Rgb, share: float) -> Rgb:
        return mixed(start, end, share)

    def parse(self, value: object) -> Rgb:
        if isinstance(value, str):
            with suppress(ValueError):
                value = [
                    byte / 255
                    for byte in ImageColor.getrgb(re.sub(r"^(?=[0-9a-fA-F]{6}$)", "#", value.strip()))
                ]
        with suppress(InputError):
            numbers = [finite(item) for item in _items(value)]
            if any(n > 1 for n in numbers) and all(n.is_integer() for n in numbers):
                numbers = [n / 255 for n in numbers]
            if len(numbers) in (3, 4) and all(0 <= n <= 1 for n in numbers):
                return (*numbers, 1.0)[: self.channels]
        raise InputError(
            f"a colour is #ff8800, a name, or numbers such as 1,0.5,0 or 255,136,0; not {quoted(value)}"
        )

    def clamp(self, value: object) -> Rgb:
        if isinstance(value, str):
            return self.parse(value)
        with suppress(InputError):
            return self.parse(value)
        numbers = [Number(self.name, 0, "", 0, 255).clamp(item) for item in _items(value)]
        # A fader set to 0 to 255 sends fractions too; one set to 0 to 1 only ever overshoots a little.
        return self.clip([number / 255 for number in numbers] if max(numbers, default=0) > 2 else numbers)

    def clip(self, channels: Iterable[float]) -> Rgb:
        """For channels that are known to be on the scale of 0 to 1."""
        return self.parse([min(max(channel, 0), 1) for channel in channels])

    def plain(self, value: Rgb) -> str | list[float]:
        code = "#" + bytes(round(channel * 255) for channel in value).hex()
        return code if self.parse(code) == value else list(value)


@dataclass(frozen=True)
class Palette(Param):
    """A gradient: the name of one, or its colours."""

    kind = "palette"
    STOP: ClassVar = Colour("stop", "#000000", "")
    MOST_STOPS: ClassVar = 16

    def between(self, start: Stops, end: Stops, share: float) -> Stops:
        return PaletteMix.of(start, end, share) if share else start

    def parse(self, value: object) -> Stops:
        items = [] if isinstance(value, Real) else _items(value)
        if len(items) == 1 and isinstance(items[0], str) and not items[0].startswith("#"):
            if items[0].lower() in PALETTES:
                items = PALETTES[items[0].lower()].split()
            elif items[0].lower() not in ImageColor.colormap:
                raise unknown("palette", items[0], PALETTES)
        if not 1 <= len(items) <= self.MOST_STOPS:
            raise InputError(f"a palette is a name or 1 to {self.MOST_STOPS} colours, not {quoted(value)}")
        # Stops are kept to 8 bits, so that a palette can always be written as #rrggbb,#rrggbb.
        stops = tuple(tuple(round(c * 255) / 255 for c in self.STOP.parse(item)) for item in items)
        return stops * 2 if len(stops) == 1 else stops

    def plain(self, value: Stops) -> str | list[str]:
        codes = [str(self.STOP.plain(stop)) for stop in value]
        return next((name for name, stops in PALETTES.items() if stops.split() == codes), codes)

    def allowed(self) -> dict[str, Any]:
        return {"choices": list(PALETTES)}

    def allowed_text(self) -> str:
        return "a name, or colours"


@dataclass(frozen=True)
class File(Param):
    """The path of a file, or one of a few `words` that stand for none."""

    kind = "file"
    needs_event = True

    @property
    def words(self) -> tuple[str, ...]:
        return (self.default,)

    def parse(self, value: object) -> str:
        if not isinstance(value, str | os.PathLike) or not str(value).strip():
            raise InputError(f"expected a file, not {quoted(value)}")
        if isinstance(value, str) and value.strip().lower() in self.words:
            return value.strip().lower()
        if is_name(reference := locate(value)):
            raise InputError(f"expected the path of a file, or {', '.join(self.words)}; not {quoted(value)}")
        return reference

    def names_a_file(self, value: object) -> bool:
        return isinstance(value, str) and not is_name(value)


@dataclass(frozen=True)
class FontName(File):
    """A font file, or the name of a font family."""

    def parse(self, value: object) -> str:
        is_a_family = (
            isinstance(value, str) and is_name(value) and value.strip().lower() not in ("", *self.words)
        )
        return str(value).strip() if is_a_family else super().parse(value)


@dataclass(frozen=True)
class Route(File):
    """Lines to follow: an SVG, words, a circle, or strokes of points as fractions from the top left."""

    kind = "path"
    CIRCLE: ClassVar = "circle"

    @property
    def words(self) -> tuple[str, ...]:
        return "none", self.CIRCLE

    def parse(self, value: object) -> Any:
        if is_text(value):
            return TEXT_PREFIX + Words("", "", "").parse(str(value).removeprefix(TEXT_PREFIX))
        if isinstance(value, os.PathLike) or (isinstance(value, str) and not _POINTS.fullmatch(value)):
            return super().parse(value)
        try:
            if isinstance(value, str):  # with a semicolon between strokes
                value = [np.array(_items(stroke), float).reshape(-1, 2) for stroke in value.split(";")]
            given = _items(value)
            strokes = [np.asarray(stroke, float) for stroke in (given if np.ndim(given[0]) == 2 else [given])]
        except (ValueError, TypeError, IndexError, OverflowError):
            strokes = []
        if not strokes or not all(
            stroke.shape[1:] == (2,) and len(stroke) > 1 and (np.abs(stroke) <= 4).all() for stroke in strokes
        ):
            raise InputError(
                f"points are [[x, y], ...], two or more, as fractions of the picture; not {quoted(value)}"
            )
        if sum(map(len, strokes)) > limits.PATH_POINTS:
            raise InputError(f"it is past the limit of {limits.PATH_POINTS:,} points")
        return tuple(tuple(map(tuple, stroke.tolist())) for stroke in strokes)

    def names_a_file(self, value: object) -> bool:
        return super().names_a_file(value) and not is_text(value) and not _POINTS.fullmatch(str(value))

    def plain(self, value: Any) -> Any:
        return value if isinstance(value, str) else [list(map(list, stroke)) for stroke in value]

    def text(self, value: Any) -> str:
        return (
            value
            if isinstance(value, str)
            else ";".join(",".join(map(str, np.ravel(stroke))) for stroke in value)
        )

    def allowed_text(self) -> str:
        return "none, circle, an SVG, text: or points"


@dataclass(frozen=True)
class Words(Param):
    kind = "text"
    needs_event = True

    def parse(self, value: object) -> str:
        if not isinstance(value, str | Real) or len(str(value)) > limits.TEXT_LENGTH:
            raise InputError(f"expected a text within the limit of {limits.TEXT_LENGTH} characters")
        return str(value)


def is_pixels(source: object) -> bool:
    """Whether it is pixels that a program gives directly: an array, or one of moderngl's objects."""
    return isinstance(source, np.ndarray) or hasattr(source, "mglo")


class ColourSpace(Enum):
    """How an effect wants to read an image."""

    LINEAR = auto()  # premultiplied, as every picture is
    OVER_BLACK = auto()  # linear and opaque
    SRGB = auto()  # encoded, with straight alpha, as 8-bit algorithms and users' shaders expect


@dataclass(frozen=True)
class Image(Param):
    """A picture from anywhere: a built-in texture, an image, a video, or another effect."""

    colour_space: ColourSpace = ColourSpace.LINEAR
    side: int | None = None  # stills are resized to this square
    repeats: bool = True
    mipmaps: bool = False
    # Values such as "none", which name no picture; the effect gives them meaning.
    keywords: tuple[str, ...] = ()
    # The rest matter only in the studio, where another effect can be the picture.
    follows_alpha: bool = True  # that effect leaves out its background whenever this one does
    is_mask: bool = False  # that effect always leaves out its background
    reserves_name: bool = True  # if false, a layer may take this name for as long as the value is a keyword

    kind = "image"
    needs_event = True

    def parse(self, value: object) -> object:
        if isinstance(value, PIL.Image.Image) or is_pixels(value) or is_literal(value):
            return value
        if not isinstance(value, str | os.PathLike) or not str(value).strip():
            raise InputError(f"expected a file, a built-in name or an image, not {quoted(value)}")
        word = value.strip().lower() if isinstance(value, str) else None
        return word if word in self.keywords else locate(value)

    def has_picture(self, value: object) -> bool:
        """False if the value is one of the keywords."""
        return not (isinstance(value, str) and value in self.keywords)

    def names_a_file(self, value: object) -> bool:
        return isinstance(value, str) and not is_name(value) and not is_literal(value)


def parse_switch(table: Mapping[str, Any], key: str, default: bool) -> bool:
    """Reads a true or false key of a TOML table."""
    with located(key):
        return Switch(key, default, "").parse(table.get(key, default))
