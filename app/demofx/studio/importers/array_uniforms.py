"""A shader's uniform arrays and matrices, as parameters."""

import math
import re

import numpy as np

from demofx.core.effect.params import Numbers
from demofx.studio import limits
from demofx.studio.importers.glsl.code import NUMERIC_TYPE, Code, Variable
from demofx.studio.importers.glsl.constants import constant_value


def _shape(glsl_type: str) -> tuple[int, ...]:
    """A matrix has its columns first."""
    sides = tuple(map(int, re.findall(r"\d", glsl_type)))
    return sides * 2 if glsl_type.startswith("mat") and len(sides) == 1 else sides


def _initial(code: Code, span: range, shape: tuple[int, ...]) -> list[float] | None:
    """Of an array's or a matrix's constructor."""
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
    """With its whole GLSL type. None if it is neither, or if its size or its initialiser is beyond us."""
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
