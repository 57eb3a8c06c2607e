"""The uniforms of a folder's shaders: which become sliders, and whether each fits what it is bound to."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress

from ..effect.bindings import HOST_VALUES
from ..effect.definition import SHADER_SLIDERS
from ..effect.params import Colour, File, Image, Numbers, Palette, Param, Vector
from ..errors import InputError, likely_meant, located, warn_once
from ..gl.passes import PassSource
from ..gl.source import SAMPLER_2D, Line, Uniform
from .parameters import Declarations
from .sliders import declarations_as_written

ReadSliders = Callable[[Mapping[str, Uniform]], Iterable[Param]]  # as `sliders_in_comments`


# An initialiser, or a comment that opens with a default or a range.
_GIVES_A_DEFAULT = re.compile(
    r"[^/]*=|.*?/[/*]\s*(?:[-+.]?\d|[\[(]\s*[-+.]?\d|#\w|(?:true|false|default|range)\b)"
)
_NUMBER = r"[-+]?\.?\d[\d.]*f?"
_RANGE = rf"(?:\[\s*{_NUMBER}[\s,]+{_NUMBER}|(?:range|min)\W+\d|[\[(]?\s*{_NUMBER}\s*(?:\.\.|to\b))"
_GIVES_A_DEFAULT_AND_A_RANGE = re.compile(
    rf"(?:[^/]*=[^/]*/[/*]\s*|.*?/[/*]\s*(?:default\W*)?(?:{_NUMBER}[\s,]+)+){_RANGE}"
)
_INPUT = re.compile(r"\s*(?:flat\s+)?(?:in|varying)\s+\w+\s+(\w+)\s*;")
_LAYOUT = re.compile(r"layout\s*\([^()]*\)")
_SCALAR = re.compile("float|u?int|bool")


def _describes_a_slider(name: str, declaration: str) -> bool:
    """Whether a uniform has an initialiser, or a comment that begins with a default.

    One that is named as a host's value must give a default and a range: `// 0 to 1` only describes the value.
    """
    return bool(
        (_GIVES_A_DEFAULT_AND_A_RANGE if name in HOST_VALUES else _GIVES_A_DEFAULT).match(declaration)
    )


def add_sliders(
    found: Declarations,
    uniforms: Mapping[str, Uniform],
    set_by_driver: set[str] | None,
    read_sliders: ReadSliders,
) -> set[str]:
    """Makes a slider of each uniform of one pass that nothing else gives a value.

    If `set_by_driver` is None, the driver is taken to set every such uniform that does not describe a slider.
    Returns the names that the driver sets.
    """
    declared = found.params.keys() | found.phases.keys()
    free = {name: uniform for name, uniform in uniforms.items() if name not in declared}
    written = declarations_as_written(uniforms)
    described = {name for name in free if _describes_a_slider(name, written[name])}
    for name in uniforms.keys() & found.params.keys():
        if _GIVES_A_DEFAULT_AND_A_RANGE.match(written[name]):
            _warn_of_a_rival(found.params[name], uniforms[name], read_sliders)
    if set_by_driver is None:
        set_by_driver = free.keys() - described - HOST_VALUES.keys()
    not_sliders = set_by_driver | (HOST_VALUES.keys() - described)
    wanted = {name: uniform for name, uniform in free.items() if name not in not_sliders}
    for param in read_sliders(wanted) if wanted else ():
        if param.name in found.params:
            continue
        line = uniforms[param.name].line
        if param.name not in described and not isinstance(param, Numbers):
            _check_undescribed(param.name, line, found)
        if param.name in HOST_VALUES:
            warn_once(
                f"{line.file}:{line.number}: {param.name} has a default and a range, so it is a slider, "
                "and does not get the host's value of that name"
            )
        with located(line.file):
            found.add(SHADER_SLIDERS, param)
    return set_by_driver


def _warn_of_a_rival(param: Param, uniform: Uniform, read_sliders: ReadSliders) -> None:
    """All of an effect's shaders share one set of names, so a second default for one is never used."""
    with suppress(InputError):
        for rival in read_sliders({param.name: uniform}):
            if rival.parse(rival.default) != (default := param.parse(param.default)):
                warn_once(
                    f"{uniform.line.file}:{uniform.line.number}: {param.name} is a parameter already, "
                    f"with the default {param.text(default)}; for a slider of its own, rename it"
                )


def _check_undescribed(name: str, line: Line, found: Declarations) -> None:
    """A uniform that says nothing of its default is a slider at 0, unless its name looks like a slip."""
    if nearest := likely_meant(name, [*found.params, *found.phases, *HOST_VALUES]):
        raise line.error(
            f"nothing is called {name}; did you mean {nearest!r}? For a new slider, add // 0.5 [0, 1]"
        )
    advice = "give its default and range, as // 0.5 [0, 1]"
    warn_once(f"{line.file}:{line.number}: {name} is a slider that starts at 0; {advice}")


def _type_wanted(name: str, found: Declarations) -> tuple[str, str] | None:
    """A GLSL type that would suit the uniform of this name, and words for what the name stands for."""
    if param := found.params.get(name):
        if isinstance(param, Numbers):  # it was made from the uniform
            return None
        if isinstance(param, Image | Palette):
            return SAMPLER_2D, f"the {param.kind} of that name"
        count = len(param.low) if isinstance(param, Vector) else 3 if isinstance(param, Colour) else 1
        return "float" if count == 1 else f"vec{count}", "the parameter of that name"
    if name in found.phases:
        return "float", f"the phase of {found.phases[name]}"
    return (HOST_VALUES[name].type, "the host's value of that name") if name in HOST_VALUES else None


def check_types(uniforms: Mapping[str, Uniform], found: Declarations, passed_over: Collection[str]) -> None:
    """Raises if a uniform's type cannot hold the parameter, phase or host's value of its name."""
    for name, (glsl_type, line) in uniforms.items():
        if name not in passed_over and isinstance(found.params.get(name), File):
            raise line.error(f"{name} is a path or a font, which no uniform can hold")
        if name not in passed_over and (wanted := _type_wanted(name, found)):
            shapes = (_SCALAR, re.compile("i?vec[234]"), re.compile(SAMPLER_2D))
            if not any(shape.fullmatch(glsl_type) and shape.fullmatch(wanted[0]) for shape in shapes):
                raise line.error(f"the uniform {name} is {wanted[1]}, so declare it as {wanted[0]}")


def check_inputs(source: PassSource) -> None:
    """Raises for an `in` that nothing gives.

    GL would leave it undefined, and say nothing.
    """
    for line in source.vertex.lines:
        if (declared := _INPUT.match(_LAYOUT.sub("", line.text))) and declared[
            1
        ] not in source.attributes.split():
            raise line.error(f"nothing gives the input {declared[1]}; a vertex knows its number, gl_VertexID")
    for line in source.fragment.lines:
        if (declared := _INPUT.match(line.text)) and declared[1] not in source.vertex.words:
            advice = (
                "a pixel's place is `in vec2 uv`"
                if "uv" in source.vertex.words
                else f"{source.vertex.file.name} has no such output"
            )
            raise line.error(f"nothing gives the input {declared[1]}; {advice}")
