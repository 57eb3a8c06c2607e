"""Parameters from a shader's uniforms: their comments, their initialisers and their array sizes."""

import math
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

import numpy as np

from demofx.core.effect.params import Numbers, Param
from demofx.core.errors import log
from demofx.core.gl.source import Uniform, read_shader, without_comments
from demofx.core.manifest.sliders import NOTE_LENGTH, SLIDER_TYPE, slider
from demofx.studio import limits
from demofx.studio.importers.glsl.code import NUMERIC_TYPE, Code, Variable
from demofx.studio.importers.glsl.constants import constant_value
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.tokens import Text, spelling

_DECLARATION = re.compile(r"^[^\S\n]*(?:(?:uniform|const)\b[^;{}]*;|#\s*define\b).*", re.MULTILINE)


def _shape(glsl_type: str) -> tuple[int, ...]:
    """A matrix has its columns first."""
    sides = tuple(map(int, re.findall(r"\d", glsl_type)))
    return sides * 2 if glsl_type.startswith("mat") and len(sides) == 1 else sides


def _initial(code: Code, span: range, shape: tuple[int, ...]) -> list[float] | None:
    """The numbers in an array's or a matrix's constructor."""
    if code.words[span.stop - 1] != ")":
        return None
    numbers: list[float] = []
    opening = next(at for at, closing in code.partner.items() if closing == span.stop - 1)
    for argument in code.arguments(opening):
        is_matrix = code.words[argument.start].startswith("mat")
        if (part := _initial(code, argument, shape) if is_matrix else constant_value(code, argument)) is None:
            return None
        numbers += part
    is_diagonal = len(numbers) == 1 and len(shape) == 2
    return (np.eye(shape[0], shape[1]) * numbers[0]).ravel().tolist() if is_diagonal else numbers


def _length(code: Code, variable: Variable) -> int | None:
    opening = (
        variable.at + 1 if code.words[variable.at + 1] == "[" else variable.declaration.type_span.start + 1
    )
    length = constant_value(code, range(opening + 1, code.partner.get(opening, opening)))
    return int(length[0]) if length else None


def array_uniform(code: Code, variable: Variable, help: str) -> tuple[Numbers, str] | None:
    """The parameter for an array or a matrix, and its GLSL type.

    None if its size or value cannot be worked out.
    """
    glsl_type = variable.declaration.type
    if not NUMERIC_TYPE.fullmatch(glsl_type) or not (variable.is_array or glsl_type.startswith("mat")):
        return None
    shape = _shape(glsl_type)
    width, length = math.prod(shape), _length(code, variable) if variable.is_array else 1
    default = _initial(code, variable.initialiser, shape) if variable.initialiser else None
    length = length or (default and len(default) // width) or 0
    if length < 1 or (variable.initialiser and len(default or ()) != length * width):
        return None
    if length * width > limits.UNIFORM_NUMBERS:
        raise code.tokens[variable.at].error(
            f"{variable.name} is past the limit of {limits.UNIFORM_NUMBERS:,} numbers; give it as an image"
        )
    default = (
        default
        or (np.eye(shape[0], shape[1]).ravel().tolist() if len(shape) == 2 else [0.0] * width) * length
    )
    param = Numbers(variable.name, tuple(default), help or variable.name, length * width, width)
    return param, f"{glsl_type}[{length}]" if variable.is_array else glsl_type


def added_uniforms(code: Code, taken: Container[str]) -> Iterator[tuple[Param, str]]:
    """A parameter and a GLSL type for each uniform that is not `taken` by the host."""
    by_line = defaultdict(list)
    for variable in code.globals("uniform"):
        token = code.tokens[variable.at]
        by_line[token.file, token.line].append(variable)
    types: dict[str, str] = {}
    for (file, line), variables in by_line.items():
        comments = code.program.comments.get((file, line), [""])
        if len(comments) != len(variables):  # they share the last, unless each has its own
            comments = comments[-1:] * len(variables)
        for variable, note in zip(variables, comments, strict=True):
            name, glsl_type, initialiser = variable.name, variable.declaration.type, variable.initialiser
            if name not in taken and (array := array_uniform(code, variable, note[:NOTE_LENGTH].strip())):
                yield array
                continue
            if name in taken or variable.is_array or not SLIDER_TYPE.fullmatch(glsl_type):
                continue
            if types.setdefault(name, glsl_type) != glsl_type:
                raise code.tokens[variable.at].error(f"{name} is declared with two types")
            if initialiser and glsl_type == "bool":
                note = f"{spelling(code.tokens[initialiser.start : initialiser.stop])}; {note}"
            elif initialiser and (numbers := constant_value(code, initialiser)):
                note = f"{', '.join(map(repr, numbers))}; {note}"
            elif initialiser:
                log.warning(
                    f"{file}:{line}: cannot work out {name}; give its default in a comment, as // 0.5"
                )
            yield slider(name, glsl_type, note, f"{file}:{line}"), glsl_type


def sliders_of_folder(uniforms: Mapping[str, Uniform]) -> Iterator[Param]:
    """The same for these uniforms of a folder's shaders. One of a type that no slider has is passed over."""
    for file in dict.fromkeys(uniform.line.file for uniform in uniforms.values()):
        # Only the declarations are read, so that it does not matter which way the #ifs go.
        lines, bare, kept = (text := read_shader(file)).split("\n"), without_comments(text), set[int]()
        for found in _DECLARATION.finditer(bare):
            kept.update(range(bare.count("\n", 0, found.start()), bare.count("\n", 0, found.end()) + 1))
        declarations = "\n".join(line if at in kept else "" for at, line in enumerate(lines))
        code = Code(preprocessed([Text(file, declarations)], {}))
        yield from (param for param, _ in added_uniforms(code, code.names - uniforms.keys()))
