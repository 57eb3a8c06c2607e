"""The Interactive Shader Format, versions 1 and 2 (github.com/mrRay/ISF_Spec)."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from demofx.core.effect.params import Number, Vector
from demofx.core.effect.pass_list import buffer_named
from demofx.core.errors import InputError, located, quoted
from demofx.core.gl.source import Source, load_source
from demofx.core.paths import SHADERS, absolute
from demofx.studio import limits
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.dialect import safe_name
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.host_uniforms import HOST_UNIFORMS, ISF
from demofx.studio.importers.isf_header import (
    Table,
    buffer_size,
    identifier,
    is_on,
    listed,
    named_tables,
    read_header,
    table,
)
from demofx.studio.importers.isf_inputs import read_inputs
from demofx.studio.importers.passes.samplers import CUBE, FLAT, LINEAR
from demofx.studio.importers.passes.steps import Channel, Files, Stage, Step
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.sliders import array_uniform
from demofx.studio.importers.sniffing import VERTEX_SUFFIXES
from demofx.studio.importers.translation import DESKTOP, date_params, host_uniforms, translated

_FILTER_INPUTS = ("inputImage", "startImage", "endImage")
_PROVIDED = {  # by the prelude, under version 1's names too
    "PASSINDEX": "PASSINDEX",
    "isf_FragNormCoord": "isf_FragNormCoord",
    "vv_FragNormCoord": "isf_FragNormCoord",
    "vv_vertShaderInit": "isf_vertShaderInit",
}


def _target(entry: Table) -> str | None:
    return identifier(entry["TARGET"]) if entry.get("TARGET") else None


def _passes(header: Table) -> list[tuple[str | None, dict[str, Any]]]:
    """Each pass's target, and the fields of a `Step` that describe it."""
    entries = [table(entry) for entry in listed(header, "PASSES")] or [{}]
    if len(entries) > limits.SHADER_PASSES:
        raise InputError(f"{len(entries)} passes are past the limit of {limits.SHADER_PASSES}")
    version_1 = dict(named_tables(header, "PERSISTENT_BUFFERS"))
    persistent = {*version_1, *(_target(entry) for entry in entries if is_on(entry.get("PERSISTENT")))}
    buffers: dict[str | None, dict[str, Any]] = {None: {}}
    for entry in entries:
        # Passes that share a buffer share the first one's description of it.
        if (name := _target(entry)) and name not in buffers:
            entry = version_1.get(name, {}) | entry
            buffers[name] = {
                "target": buffer_named(name),
                "persistent": name in persistent,
                "dtype": "f4" if is_on(entry.get("FLOAT")) else "f1",
                "size": partial(
                    buffer_size, str(entry.get("WIDTH", "$WIDTH")), str(entry.get("HEIGHT", "$HEIGHT"))
                ),
            }
    return [(name, buffers[name]) for name in map(_target, entries)]


def _imported(name: str, entry: Table, folder: Path) -> Channel:
    given = entry.get("PATH")
    paths = given if isinstance(given, list) else [given]
    if len(paths) not in (1, 6) or not all(isinstance(path, str) for path in paths):
        raise InputError(f"the IMPORTED image {name} needs one PATH, or six for a cube, not {quoted(given)}")
    is_cube = len(paths) == 6 or str(entry.get("TYPE")).lower() == "cube"
    return Channel(
        Files(tuple(absolute(str(path), folder) for path in paths)), CUBE if is_cube else FLAT, LINEAR
    )


def _stage(code: Code, path: Path, inputs: Mapping[str, str], *, vertex: bool) -> Stage:
    uniforms = host_uniforms(code, ISF) | dict(inputs)
    macros = [
        macro
        for name, glsl_type in inputs.items()
        if glsl_type == FLAT
        for macro in (
            f"#define _{name}_imgSize IMG_SIZE({safe_name(name)})",
            f"#define _{name}_imgRect vec4(0.0, 0.0, _{name}_imgSize)",
            f"#define _{name}_flip false",
        )
    ]
    provided = dict(_PROVIDED)
    if vertex:  # the web editor saves its own copy of the host's vertex shader
        provided["isf_position"] = "fx_ftransform().xy"
        provided |= {name: f"{name}_fx" for name in code.defined if name.endswith("_vertShaderInit")}
    for at, arguments in code.calls():
        if code.words[at] in ("IMG_PIXEL", "IMG_NORM_PIXEL") and len(arguments) == 3:
            code.written[at] = f"fx_biased_{code.words[at]}"
    prelude = load_source("user/isf_vertex.glsl" if vertex else "user/isf_fragment.glsl")
    source = translated(
        code,
        path,
        uniforms,
        prelude=prelude + Source.written_for(path, macros),
        entry="user/isf_vertex_main.glsl" if vertex else "user/own_main.glsl",
        provided=provided,
        vertex=vertex,
    )
    return Stage(source, uniforms)


def _for_pass(stage: Stage, path: Path, index: int) -> Stage:
    """The shader for one pass. Each is compiled on its own, so that it pays only for its own branch."""
    return stage._replace(source=Source.written_for(path, [f"int PASSINDEX = {index};"]) + stage.source)


def read(text: Text, code: Code) -> UserShader:
    path, header = text.file, read_header(text.file, text.code)
    with located(path):
        params, types, channels = read_inputs(header)
        passes = _passes(header)
        targets = {name: Channel(buffer_named(name)) for name, _ in passes if name}
        for name, entry in named_tables(header, "IMPORTED"):
            if name not in targets:
                channels[name] = _imported(name, entry, path.parent)
    for variable in code.globals("uniform"):  # a header has no way to declare these
        if variable.name not in {*types, *HOST_UNIFORMS} and (array := array_uniform(code, variable, "")):
            params, types[variable.name] = [*params, array[0]], array[1]
    channels |= targets
    types |= {name: channel.type for name, channel in channels.items()}

    vertex_file = next(
        filter(os.path.lexists, map(path.with_suffix, VERTEX_SUFFIXES)), SHADERS / "user/isf_plain.glsl"
    )
    vertex_code = Code(preprocessed([Text.read(vertex_file)], DESKTOP))
    words, names = code.words + vertex_code.words, code.names | vertex_code.names
    phrases = set(zip(words, words[1:], words[2:], strict=False))
    measured = {name for name in channels if names & {f"_{name}_imgSize", f"_{name}_imgRect"}}
    for name in (channels.keys() - measured).intersection(_FILTER_INPUTS):
        channels[name] = replace(channels[name], fills_picture=("IMG_SIZE", "(", name) not in phrases)
    unread = targets.keys() - names - measured
    channels = {name: channel for name, channel in channels.items() if name not in unread}

    vertex, fragment = _stage(vertex_code, path, types, vertex=True), _stage(code, path, types, vertex=False)
    covers_frame = names.isdisjoint(["discard", "gl_Position"])
    steps = tuple(
        Step(
            _for_pass(vertex, path, index),
            _for_pass(fragment, path, index),
            channels,
            covers_frame=covers_frame,
            **buffer,
        )
        for index, (_, buffer) in enumerate(passes)
    )
    return UserShader(
        path,
        " ".join(str(header.get("DESCRIPTION") or "An ISF shader").split()),
        (*params, *date_params(steps)),
        steps,
        code.program.includes | vertex_code.program.includes | {path, vertex_file},
        pixel_points=frozenset(
            param.name
            for param in params
            if isinstance(param, Vector)
            and param.high[0] == Number.high
            and (param.name, "/", "RENDERSIZE") in phrases
        ),
    )
