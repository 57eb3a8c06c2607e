"""The uniforms of a folder's shaders: which become sliders, and whether each fits what it is bound to."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

from demofx.core.errors import warn_once
from demofx.core.params import Colour, File, Image, Numbers, Palette, Param, Vector
from demofx.effects.bindings import HOST_VALUES
from demofx.gl.passes import PassSource
from demofx.gl.samplers import FLAT
from demofx.gl.source import Uniform, read_shader, without_comments
from demofx.importers.manifest.parameters import Declarations

ADDED = "From the shaders"  # the group of the sliders that comments describe

# An initialiser, or a comment that opens with a default or a range.
_GIVES_A_DEFAULT = re.compile(
    r"[^/]*=|.*?/[/*]\s*(?:[-+.]?\d|[\[(]\s*[-+.]?\d|#\w|(?:true|false|default|range)\b)"
)
_NUMBER = r"[-+]?\.?\d[\d.]*f?"
_RANGE = rf"(?:\[\s*{_NUMBER}[\s,]+{_NUMBER}|(?:range|min)\W+\d|[\[(]?\s*{_NUMBER}\s*(?:\.\.|to\b))"
_GIVES_A_DEFAULT_AND_A_RANGE = re.compile(
    rf"(?:[^/]*=[^/]*/[/*]\s*|.*?/[/*]\s*(?:default\W*)?(?:{_NUMBER}[\s,]+)+){_RANGE}"
)
_DECLARATION = re.compile(r"^[^\S\n]*(?:(?:uniform|const)\b[^;{}]*;|#\s*define\b).*", re.MULTILINE)
_INPUT = re.compile(r"\s*(?:flat\s+)?(?:in|varying)\s+\w+\s+(\w+)\s*;")
_SCALAR = re.compile("float|u?int|bool")


def described(uniforms: Mapping[str, Uniform]) -> set[str]:
    """Those that say what their slider is like.

    One that is named as a host's value must give a default and a range: `// 0 to 1` only describes the value.
    """
    lines = {file: read_shader(file).split("\n") for file in {one.line.file for one in uniforms.values()}}
    found = set()
    for name, (_, line) in uniforms.items():
        text = "".join(lines[line.file][(line.number or 1) - 1 :][:1])
        if (_GIVES_A_DEFAULT_AND_A_RANGE if name in HOST_VALUES else _GIVES_A_DEFAULT).match(text):
            found.add(name)
    return found


def sliders_for(uniforms: Mapping[str, Uniform]) -> Iterator[Param]:
    """By the comments that a user's lone shader has. One of a type that no slider has is passed over."""
    for file in dict.fromkeys(one.line.file for one in uniforms.values()):
        # They are slow to import, and the built-in effects have no use for them.
        from demofx.importers.glsl.code import Code
        from demofx.importers.glsl.preprocessor import preprocessed
        from demofx.importers.glsl.tokens import Text
        from demofx.importers.sliders import added_uniforms

        # Only the declarations are read, so that it does not matter which way the #ifs go.
        lines, bare, kept = (text := read_shader(file)).split("\n"), without_comments(text), set[int]()
        for found in _DECLARATION.finditer(bare):
            kept.update(range(bare.count("\n", 0, found.start()), bare.count("\n", 0, found.end()) + 1))
        declarations = "\n".join(line if at in kept else "" for at, line in enumerate(lines))
        code = Code(preprocessed([Text(file, declarations)], {}))
        yield from (param for param, _ in added_uniforms(code, code.names - uniforms.keys()))


def _type_wanted(name: str, found: Declarations) -> tuple[str, str] | None:
    """A GLSL type that would do, and what the name stands for."""
    if param := found.params.get(name):
        if isinstance(param, Numbers):  # it was made from the uniform
            return None
        if isinstance(param, Image | Palette):
            return FLAT, f"the {param.kind} of that name"
        count = len(param.low) if isinstance(param, Vector) else 3 if isinstance(param, Colour) else 1
        return "float" if count == 1 else f"vec{count}", "the parameter of that name"
    if name in found.phases:
        return "float", f"the phase of {found.phases[name]}"
    return (HOST_VALUES[name].type, "the host's value of that name") if name in HOST_VALUES else None


def check_types(uniforms: Mapping[str, Uniform], found: Declarations, passed_over: Collection[str]) -> None:
    for name, (glsl_type, line) in uniforms.items():
        if name not in passed_over and isinstance(found.params.get(name), File):
            raise line.error(f"{name} is a path or a font, which no uniform can hold")
        if name not in passed_over and (wanted := _type_wanted(name, found)):
            shapes = (_SCALAR, re.compile("i?vec[234]"), re.compile(FLAT))
            if not any(shape.fullmatch(glsl_type) and shape.fullmatch(wanted[0]) for shape in shapes):
                raise line.error(f"the uniform {name} is {wanted[1]}, so declare it as {wanted[0]}")


def check_undescribed(name: str, uniform: Uniform, found: Declarations) -> None:
    """A uniform that says nothing of its default is a slider at 0, unless it looks like a slip."""
    if nearest := get_close_matches(name, [*found.params, *found.phases, *HOST_VALUES], n=1, cutoff=0.8):
        raise uniform.line.error(
            f"nothing is called {name}; did you mean {nearest[0]!r}? For a new slider, add // 0.5 [0, 1]"
        )
    file, number = uniform.line.file, uniform.line.number
    warn_once(
        f"{file}:{number}: {name} is a slider that starts at 0; give its default and range, as // 0.5 [0, 1]"
    )


def check_inputs(source: PassSource) -> None:
    """GL leaves an input that the vertex shader lacks undefined, and says nothing."""
    for line in source.fragment.lines:
        if (declared := _INPUT.match(line.text)) and declared[1] not in source.vertex.words:
            raise line.error(f"nothing gives the input {declared[1]}; a pixel's place is `in vec2 uv`")
