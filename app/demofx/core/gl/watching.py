"""The two texts of a fragment shader that calls `watch(x)`: one that draws as usual, and one that draws x."""

import re
from itertools import repeat

from ..paths import SHADERS
from .source import Source, load_source

_FUNCTIONS = "lib/watch.glsl"
_CALL = re.compile(r"\bwatch\s*\(")
_DEFINITION = re.compile(r"\b(?!return|else|do\b)\w+[ \t]+watch\s*[({]")  # of a function, macro or struct
_DIRECTIVE = re.compile(r"\s*#\s*(version|extension|if|endif)")


def calls_watch(fragment: Source) -> bool:
    """False for a shader that has a `watch` of its own."""
    if "watch" not in fragment.text:
        return False
    text = "\n".join(line.text for line in fragment.lines if line.file != SHADERS / _FUNCTIONS)
    return bool(_CALL.search(text)) and not _DEFINITION.search(text)


def with_watch(fragment: Source) -> Source:
    """Adds lib/watch.glsl if it was not included, since some formats have no #include."""
    if SHADERS / _FUNCTIONS in fragment.files:
        return fragment
    depth, start = 0, None  # code may start after the last #extension, and outside any #if round that
    for at, line in enumerate(fragment.lines):
        word = directive[1] if (directive := _DIRECTIVE.match(line.text)) else ""
        depth += {"if": 1, "endif": -1}.get(word, 0)
        if word in ("version", "extension"):
            start = None
        if start is None and not depth:
            start = at + 1
    return Source(fragment.lines[:start] + load_source(_FUNCTIONS).lines + fragment.lines[start:])


def showing_watched(fragment: Source) -> Source:
    """Its own outputs become plain variables. It gives the value, and then how many channels that has."""
    return fragment.with_outputs(repeat("")).with_main(
        "layout(location = 0) out vec4 fx_value;",
        "layout(location = 1) out float fx_channels;",
        "void main() { fx_inner_main(); fx_value = fx_watched; fx_channels = fx_watched_channels / 255.0; }",
    )
