"""Puts a user's code between what the host declares for it and the host's entry point."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from demofx.core.effect.params import Param
from demofx.core.errors import warn_once
from demofx.core.gl.source import Source, load_source
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.dialect import (
    COLOUR,
    drop,
    drop_unlinkable_functions,
    leaves_alpha_unwritten,
    modernise,
    safe_name,
)
from demofx.studio.importers.glsl.zeroing import zero_variables
from demofx.studio.importers.host_uniforms import DATES, HOST_UNIFORMS, ISF, SANDBOX, SHADERTOY, START_DATE
from demofx.studio.importers.passes.steps import Stage, Step

# The macros that a browser defines, and those of a desktop driver.
WEBGL = {"__VERSION__": 300, "GL_ES": 1, "GL_FRAGMENT_PRECISION_HIGH": 1, "HW_PERFORMANCE": 1}
DESKTOP = {"__VERSION__": 330, "GL_core_profile": 1}

_ISF_TYPES = {"float": "float", "int": "long", "bool": "bool", "sampler2D": "image"}
_ISF_TYPES |= {"vec2": "point2D", "vec3": "color", "vec4": "color"}
_SCALAR, _VECTOR = re.compile("float|u?int"), re.compile("i?vec[234]")


def host_uniforms(code: Code, undeclared: Collection[str]) -> dict[str, str]:
    """The types of the host's uniforms that the code declares, and of those of `undeclared` that it uses."""
    own = {variable.name for variable in code.globals()} | code.defined | code.structs
    types = {name: HOST_UNIFORMS[name].type for name in undeclared if name in code.names and name not in own}
    for variable in code.globals("uniform"):
        name, declared = variable.name, variable.declaration.type
        if name in undeclared or name in SANDBOX or name in SHADERTOY or name in ISF:
            usual = HOST_UNIFORMS[name].type
            if any(shape.fullmatch(usual) and shape.fullmatch(declared) for shape in (_SCALAR, _VECTOR)):
                types[name] = declared
            elif name in undeclared:
                types[name] = usual
    return types


def _warn_of_unset(code: Code, given: Collection[str]) -> None:
    """GL would leave them at zero, and say nothing."""
    uses = Counter(token.text for token in code.tokens)
    for variable in code.globals("uniform"):
        name, kind, token = variable.name, variable.declaration.type, code.tokens[variable.at]
        if name in given or variable.initialiser or uses[name] < 2:
            continue
        if kind in _ISF_TYPES and not variable.is_array:  # in any other format it would be a parameter
            entry = json.dumps({"NAME": name, "TYPE": _ISF_TYPES[kind]})
            reason = f"it is not in the ISF header; add {entry} to its INPUTS"
        else:
            what = f"this array of {kind}" if variable.is_array else f"a {kind}"
            reason = f"{what} cannot be set; use numbers, vectors and matrices, or arrays of a plain length"
        warn_once(f"{token.file}:{token.line}: the uniform {name} stays zero, since {reason}")


def translated(
    code: Code,
    path: Path,
    uniforms: Mapping[str, str],
    *,
    prelude: Source,
    entry: str,
    provided: Mapping[str, str],
    vertex: bool = False,
) -> Source:
    """Declares `uniforms`, and drops the code's own declarations of them.

    It drops those of `provided` too, which maps the user's names to those that the prelude has.
    """
    modernise(code, provided, vertex=vertex)
    for variable in code.globals("uniform", "varying", "attribute", "in", "out"):
        if variable.name in uniforms or variable.name in provided:
            drop(code, variable)
    _warn_of_unset(code, uniforms.keys() | provided.keys())
    prologue = (f"{COLOUR}.a = 1.0; " if leaves_alpha_unwritten(code) else "") + zero_variables(code)
    drop_unlinkable_functions(code)
    declarations = [f"uniform {glsl_type} {safe_name(name)};" for name, glsl_type in uniforms.items()]
    head = Source.written_for(path, [f"#define FX_PROLOGUE {prologue}", *declarations])
    # An error in the entry point is the user's: a mainImage with the wrong parameters, say.
    return head + prelude + code.source() + Source.written_for(path, load_source(entry).text.splitlines())


def quad_step(
    code: Code, path: Path, uniforms: Mapping[str, str], entry: str, prelude: str | None = None
) -> Step:
    """A pass that has no vertex shader of its own. Any vec2 that it expects from one is its place."""
    varyings = {
        variable.name: "fx_surface" if variable.name == "surfacePosition" else "fx_uv"
        for variable in code.globals("varying", "in")
        if variable.declaration.type == "vec2"
    }
    head = load_source("user/quad_fragment.glsl") + (load_source(prelude) if prelude else Source(()))
    source = translated(code, path, uniforms, prelude=head, entry=entry, provided=varyings)
    vertex = Stage(load_source("user/quad_vertex.glsl"))
    return Step(vertex, Stage(source, uniforms), {}, covers_frame="discard" not in code.names)


def date_params(steps: Collection[Step]) -> list[Param]:
    """The start date, if any pass reads the date."""
    names = {name for step in steps for stage in (step.vertex, step.fragment) for name in stage.uniforms}
    return [START_DATE] if names & DATES else []
