"""The INPUTS of an ISF header, as parameters and channels."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from demofx.core.effect.params import (
    Choice,
    Colour,
    ColourSpace,
    Image,
    Integer,
    Number,
    Param,
    Switch,
    Trigger,
    finite,
)
from demofx.core.errors import InputError, located, unknown
from demofx.core.manifest.sliders import number_param, vector_param
from demofx.studio.importers.isf_header import Table, is_on, listed, named_tables
from demofx.studio.importers.passes.samplers import CUBE, FLAT, MIPMAP
from demofx.studio.importers.passes.steps import Channel, IsfAudio, Parameter
from demofx.studio.importers.stand_ins import SURROUNDINGS

_GLSL_TYPES = {
    "event": "bool",
    "bool": "bool",
    "long": "int",
    "int": "int",
    "float": "float",
    "point2d": "vec2",
    "color": "vec4",
    "image": FLAT,
    "cube": CUBE,
    "audio": FLAT,
    "audiofft": FLAT,
}
_WHOLE = Integer("", 0, "", -(2**31), 2**31 - 1)
_AUDIO_WIDTH = Integer("", 512, "", 1, 4096)


def read_inputs(header: Table) -> tuple[list[Param], dict[str, str], dict[str, Channel]]:
    """The parameters, the GLSL type of every input, and the channels of those that are samplers."""
    params: list[Param] = []
    types, channels = {}, {}
    for name, entry in dict(named_tables(header, "INPUTS")).items():
        with located(f"input {name}"):
            kind = str(entry.get("TYPE")).strip().lower()
            if kind not in _GLSL_TYPES:
                raise unknown("TYPE", entry.get("TYPE"), _GLSL_TYPES)
            types[name] = _GLSL_TYPES[kind]
            if kind in ("audio", "audiofft"):
                width = _AUDIO_WIDTH.clamp(_number(entry, "MAX") or _AUDIO_WIDTH.default)
                channels[name] = Channel(IsfAudio(kind == "audiofft", width))
                continue
            if kind in ("image", "cube"):
                channels[name] = Channel(Parameter(name), types[name], MIPMAP)
            params.append(_param(name, kind, entry, not any(isinstance(param, Image) for param in params)))
    return params, types, channels


def image_input(name: str, label: str, is_first: bool) -> Image:
    return Image(
        name, "landscape" if is_first else "tiles", label, ColourSpace.SRGB, repeats=False, mipmaps=True
    )


def _numbers(value: Any, count: int) -> list[float]:
    """A list made as long as it should be; one number stands for all."""
    items = [finite(item) for item in (value if isinstance(value, list) else [value] * count)]
    return (items + [1.0] * count)[:count]


def _number(entry: Table, key: str) -> float | None:
    value = entry.get(key)
    return None if value is None else finite(int(value) if isinstance(value, bool) else value)


def _is_word(value: object) -> bool:
    with suppress(InputError):
        finite(value)
        return False
    return isinstance(value, str)


def _menu(name: str, label: str, entry: Table) -> Choice:
    """VALUES that are words count from 0, and the DEFAULT may be a word too."""
    values, default = listed(entry, "VALUES"), entry.get("DEFAULT")
    labels = [str(text) for text in listed(entry, "LABELS")][: len(values)]
    labels += map(str, values[len(labels) :])
    are_words = any(map(_is_word, values))
    options = (
        list(range(len(values))) if are_words else [_WHOLE.parse(int(finite(value))) for value in values]
    )
    if _is_word(default):
        words = dict(zip([*labels, *map(str, values)], options * 2, strict=True))
        if default not in words:
            raise unknown("DEFAULT", default, words)
        chosen = words[default]
    else:
        start = _number(entry, "DEFAULT")
        chosen = options[0] if start is None else _WHOLE.parse(int(start))
    if chosen not in options:
        options, labels = [*options, chosen], [*labels, str(chosen)]
    return Choice(name, chosen, label, tuple(options), tuple(labels))


def _param(name: str, kind: str, entry: Table, is_first_image: bool) -> Param:
    label = str(entry.get("LABEL") or entry.get("DESCRIPTION") or "")
    if kind == "image":
        return image_input(name, label, is_first_image)
    if kind == "cube":
        return Image(name, SURROUNDINGS, label, ColourSpace.SRGB, keywords=(SURROUNDINGS,))
    if kind == "event":
        return Trigger(name, False, label)
    if kind == "bool":
        return Switch(name, is_on(entry.get("DEFAULT")), label)
    if kind == "color":
        colour = Colour(name, None, label, channels=4)
        return replace(colour, default=colour.clip(_numbers(entry.get("DEFAULT", [0, 0, 0, 1]), 4)))
    if kind == "point2d":
        default, low, high = (
            _numbers(entry[key], 2) if key in entry else None for key in ("DEFAULT", "MIN", "MAX")
        )
        return vector_param(name, label, default or [0, 0], low, high)
    if kind != "float" and listed(entry, "VALUES"):
        return _menu(name, label, entry)
    start, least, most = (_number(entry, key) for key in ("DEFAULT", "MIN", "MAX"))
    if kind == "float" and start is None:  # the middle, as in the format's own hosts
        start = ((least or 0) + (1 if most is None else most)) / 2
    return number_param(Number if kind == "float" else Integer, name, label, start, least, most)
