"""CSS values as a browser reads them, rewritten in the older forms that resvg knows."""

import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import tinycss2
from PIL.ImageColor import colormap

_COLOUR_FUNCTIONS = {"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color"}
_PAINT_WORDS = {*colormap, "none", "transparent", "inherit", "currentcolor", "context-fill", "context-stroke"}
_PAINT = re.compile(r"(url\(.*\))?\s*(#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})|[a-z-]+)?", re.IGNORECASE)
_DEGREES_IN = {"deg": 1.0, "turn": 360.0, "rad": 180 / math.pi, "grad": 0.9}
_ONE_AXIS = {
    "translatex": "translate({} 0)",
    "translatey": "translate(0 {})",
    "scalex": "scale({} 1)",
    "scaley": "scale(1 {})",
}
_SAME_COLOUR = 0.1  # distance in Oklab within which an earlier colour is taken for the author's stand-in
_DEEPEST_VARIABLE = 16


class Unreadable(Exception):
    """A value that is not understood. The declaration before it then holds, as in a browser."""


def _arguments(function: Any) -> list[str]:
    """The text between its commas."""
    arguments = [""]
    for token in function.arguments:
        if token == ",":
            arguments.append("")
        else:
            arguments[-1] += token.serialize()
    return [argument.strip() for argument in arguments]


def with_variables(value: str, variables: Mapping[str, str], depth: int = 0) -> str:
    """Replaces each var(--name, fallback)."""
    if "var(" not in value.lower():
        return value
    pieces = []
    for token in tinycss2.parse_component_value_list(value):
        if token.type != "function":
            pieces.append(token.serialize())
        elif token.lower_name != "var":
            pieces.append(
                f"{token.name}({with_variables(tinycss2.serialize(token.arguments), variables, depth)})"
            )
        else:
            name, *fallback = _arguments(token)
            if depth > _DEEPEST_VARIABLE or not (name in variables or fallback):
                raise Unreadable(f"{name} has no value")
            pieces.append(with_variables(variables.get(name, ",".join(fallback)), variables, depth + 1))
    return "".join(pieces)


@cache
def _colour(text: str) -> Any:
    from coloraide import Color  # slow to load, and most files have only #rrggbb

    try:
        return Color(text)
    except ValueError:
        raise Unreadable("it is not a colour that demofx knows") from None


def _as_hex(colour: Any) -> str:
    """What lies outside sRGB is clipped, as browsers do."""
    return str(colour.convert("srgb").to_string(hex=True, fit="clip"))


def _mixed(method: str, *parts: str) -> Any:
    """color-mix(in oklab, red 30%, blue)."""
    percent = re.compile(r"^([\d.]+)%\s|\s([\d.]+)%$")
    try:
        first, second = (_colour(with_plain_colours(percent.sub("", part).strip())) for part in parts)
        shares = [(found := percent.search(part)) and float(found[1] or found[2]) / 100 for part in parts]
        share = next((share for share in (shares[1], shares[0] and 1 - shares[0]) if share is not None), 0.5)
        return first.mix(second, share, space=method.split()[1], premultiplied=True)
    except (ValueError, IndexError):
        raise Unreadable("it is not a mix that demofx knows") from None


def with_plain_colours(value: str) -> str:
    """Writes each colour function of CSS Color 4 and 5 as #rrggbbaa."""
    pieces = []
    for token in tinycss2.parse_component_value_list(value):
        if token.type == "error":  # a bracket that was never closed, which a browser closes
            continue
        if token.type != "function":
            pieces.append(token.serialize() + ")" * (token.type == "url" and token.serialize()[-1] != ")"))
        elif token.lower_name in _COLOUR_FUNCTIONS:
            pieces.append(_as_hex(_colour(token.serialize())))
        elif token.lower_name == "color-mix":
            pieces.append(_as_hex(_mixed(*_arguments(token))))
        elif token.lower_name == "light-dark":  # an image in a page is light, unless the page says otherwise
            pieces.append(with_plain_colours(_arguments(token)[0]))
        elif token.lower_name != "icc-color":  # that one follows its own equal in sRGB
            pieces.append(f"{token.name}({with_plain_colours(tinycss2.serialize(token.arguments))})")
    return "".join(pieces).strip()


def plain_paint(value: str, earlier: str | None) -> str:
    """A colour or a paint. `earlier` is what the element has for that property without this declaration."""
    if value.lower() in ("initial", "unset", "revert"):
        return "black" if value.lower() == "initial" else "inherit"
    paint = _PAINT.fullmatch(with_plain_colours(value) if "(" in value else value)
    server, colour = (paint[1] or "", (paint[2] or "").lower()) if paint else ("", "")
    if not (colour.startswith("#") or colour in _PAINT_WORDS or (server and not colour)):
        raise Unreadable("it is not a colour that demofx knows")
    # Figma writes an sRGB colour and then a Display P3 one. If the second does not fit sRGB, the first is
    # the author's own choice for such a screen.
    if value.lower().startswith("color(") and earlier and (earlier.startswith("#") or earlier in colormap):
        wide = _colour(value)
        if not wide.in_gamut("srgb") and wide.distance(_colour(earlier), space="oklab") < _SAME_COLOUR:
            return earlier
    return f"{server} {colour.replace('currentcolor', 'currentColor')}".strip()


def plain_transform(value: str) -> str:
    """CSS's form, with units, as the attribute's."""
    steps = []
    for function in tinycss2.parse_component_value_list(value):
        if function.type == "function":
            numbers = []
            for token in function.arguments:
                unit = getattr(token, "lower_unit", "px")
                if token.type == "percentage" or unit not in ("px", *_DEGREES_IN):
                    raise Unreadable("only pixels and angles are read in a transform")
                if token.type in ("number", "dimension"):
                    numbers.append(str(token.value * _DEGREES_IN.get(unit, 1)))
            steps.append(
                _ONE_AXIS.get(function.lower_name, f"{function.name}({{}})").format(" ".join(numbers))
            )
    return " ".join(steps)
