"""The Interactive Shader Format, versions 1 and 2 (github.com/mrRay/ISF_Spec)."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from demofx.core import limits
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.params import (
    Choice,
    Colour,
    Form,
    Image,
    Integer,
    Number,
    Param,
    Switch,
    Trigger,
    Vector,
    finite,
)
from demofx.core.paths import absolute
from demofx.gl.source import Source, load_source
from demofx.importers.dialect import modernised, safe_name, without_uniforms
from demofx.importers.isf_header import (
    Table,
    identifier,
    is_on,
    listed,
    named_tables,
    read_header,
    table,
)
from demofx.importers.shader import START_DATE, Moment, Step, UserShader, number_param, vector_param

_GLSL_TYPES = {
    "event": "bool",
    "bool": "bool",
    "long": "int",
    "float": "float",
    "point2d": "vec2",
    "color": "vec4",
    "image": "sampler2D",
    "audio": "sampler2D",
    "audiofft": "sampler2D",
}
_WHOLE = Integer("", 0, "", -(2**31), 2**31 - 1)
_SILENCE = {"audio": 0.5, "audiofft": 0.0}
_FILTER_INPUTS = ("inputImage", "startImage", "endImage")


def _numbers(value: Any, count: int) -> list[float]:
    """A list made as long as it should be; one number stands for all."""
    items = [finite(item) for item in (value if isinstance(value, list) else [value] * count)]
    return (items + [1.0] * count)[:count]


def _number(entry: Table, key: str) -> float | None:
    value = entry.get(key)
    return None if value is None else finite(int(value) if isinstance(value, bool) else value)


def _param(name: str, kind: str, entry: Table, is_first_image: bool) -> Param:
    label = str(entry.get("LABEL") or entry.get("DESCRIPTION") or name)
    if kind == "image":
        picture = "landscape" if is_first_image else "tiles"
        return Image(name, picture, label, Form.SRGB, repeats=False, mipmaps=True)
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
    start, least, most = (_number(entry, key) for key in ("DEFAULT", "MIN", "MAX"))
    if kind == "long" and (
        options := [_WHOLE.parse(int(finite(value))) for value in listed(entry, "VALUES")]
    ):
        labels = [str(text) for text in listed(entry, "LABELS")][: len(options)]
        chosen = options[0] if start is None else _WHOLE.parse(int(start))
        options += [] if chosen in options else [chosen]
        return Choice(name, chosen, label, tuple(options), (*labels, *map(str, options[len(labels) :])))
    if kind == "float" and start is None:  # the middle, as in the format's own hosts
        start = ((least or 0) + (1 if most is None else most)) / 2
    return number_param(Integer if kind == "long" else Number, name, label, start, least, most)


def _step(entry: Table, persistent: dict[str, Table]) -> Step:
    target = identifier(entry["TARGET"]) if entry.get("TARGET") else None
    entry = persistent.get(target or "", {}) | entry
    return Step(
        target,
        persistent=bool(target) and (target in persistent or is_on(entry.get("PERSISTENT"))),
        floating=is_on(entry.get("FLOAT")),
        width=str(entry.get("WIDTH", "$WIDTH")),
        height=str(entry.get("HEIGHT", "$HEIGHT")),
    )


def _steps(header: Table) -> tuple[Step, ...]:
    persistent = dict(named_tables(header, "PERSISTENT_BUFFERS"))  # version 1
    steps = [_step(table(entry), persistent) for entry in listed(header, "PASSES")] or [Step()]
    if len(steps) > limits.SHADER_PASSES:
        raise InputError(f"{len(steps)} passes are past the limit of {limits.SHADER_PASSES}")
    # Passes that share a buffer share the first one's description of it.
    first = {step.target: step for step in reversed(steps)}
    kept = {step.target for step in steps if step.persistent}
    return tuple(replace(first[step.target], persistent=step.target in kept) for step in steps)


def _imported(header: Table, folder: Path) -> dict[str, Path]:
    paths = {}
    for name, entry in named_tables(header, "IMPORTED"):
        if not isinstance(entry.get("PATH"), str):
            raise InputError(f"the IMPORTED image {name} needs one PATH, not {quoted(entry.get('PATH'))}")
        paths[name] = absolute(entry["PATH"], folder)
    return paths


def _declarations(types: dict[str, str]) -> list[str]:
    lines = [f"uniform {glsl_type} {safe_name(name)};" for name, glsl_type in types.items()]
    for name in (name for name, glsl_type in types.items() if glsl_type == "sampler2D"):
        lines += [
            f"#define _{name}_imgSize IMG_SIZE({safe_name(name)})",
            f"#define _{name}_imgRect vec4(0.0, 0.0, _{name}_imgSize)",
            f"#define _{name}_flip false",
        ]
    return lines


def _uniforms(moment: Moment) -> dict[str, Any]:
    return {
        "RENDERSIZE": moment.size,
        "TIME": moment.seconds,
        "TIMEDELTA": moment.step,
        "FRAMEINDEX": moment.frame,
        "DATE": moment.date,
    }


def read(path: Path, text: str, source: Source) -> UserShader:
    header = read_header(path, text)
    params: list[Param] = []
    types, silent = {}, {}
    with located(path):
        for name, entry in dict(named_tables(header, "INPUTS")).items():
            with located(f"input {name}"):
                kind = str(entry.get("TYPE")).strip().lower()
                if kind not in _GLSL_TYPES:
                    raise unknown("TYPE", entry.get("TYPE"), _GLSL_TYPES)
                types[name] = _GLSL_TYPES[kind]
                if kind in _SILENCE:
                    silent[name] = int(min(max(_number(entry, "MAX") or 512, 1), 4096)), _SILENCE[kind]
                else:
                    params.append(
                        _param(name, kind, entry, not any(isinstance(one, Image) for one in params))
                    )
        steps, imported = _steps(header), _imported(header, path.parent)
    types |= dict.fromkeys([*imported, *(step.target for step in steps if step.target)], "sampler2D")

    def stage(prelude: str, body: Source) -> Callable[[int], Source]:
        head = load_source(prelude) + Source.written_for(path, _declarations(types))
        body = without_uniforms(body, [*map(safe_name, types), "RENDERSIZE", "TIME", "PASSINDEX"])
        # Each pass is compiled on its own, so that it pays only for its own branch.
        return lambda index: head + Source.written_for(path, [f"int PASSINDEX = {index};"]) + body

    companion = next(
        (file for file in map(path.with_suffix, (".vs", ".vert")) if os.path.lexists(file)), None
    )
    vertex = load_source(companion or "user/isf_plain.glsl")
    code = source.text + vertex.text
    return UserShader(
        path,
        " ".join(str(header.get("DESCRIPTION") or "An ISF shader").split()),
        (*params, *([START_DATE] if re.search(r"\bDATE\b", code) else [])),
        _uniforms,
        fragment=stage("user/isf_fragment.glsl", modernised(source)),
        vertex=stage("user/isf_vertex.glsl", modernised(vertex, vertex=True)),
        steps=steps,
        covers_frame=not re.search(r"\b(discard|gl_Position)\b", code),
        imported=imported,
        silent=silent,
        pixel_points=frozenset(
            param.name
            for param in params
            if isinstance(param, Vector)
            and param.high[0] == Number.high
            and re.search(rf"\b{param.name}\s*/\s*RENDERSIZE", code)
        ),
        filtered=frozenset(
            name for name in _FILTER_INPUTS if not re.search(rf"IMG_SIZE\s*\(\s*{name}\b|_{name}_img", code)
        ),
    )
