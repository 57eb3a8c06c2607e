"""The value of a constant expression, such as a uniform's initialiser `vec3(255, 128, 0) / 255.0`."""

import ast
import operator
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from simpleeval import InvalidExpression, SimpleEval

from demofx.studio import limits
from demofx.studio.importers.glsl.code import Code

Numbers = NDArray[Any]  # a scalar or a vector, of floats or integers

_SUFFIX = re.compile(r"^(\d+[uU]|[\d.]+(?:[eE][-+]?\d+)?[fF])$")


def _divided(a: Any, b: Any) -> Any:
    quotient = np.divide(a, b)
    return quotient.astype(int) if np.result_type(a, b).kind == "i" else quotient


def _constructed(kind: type, count: int, *parts: Any) -> Numbers:
    return np.broadcast_to(np.hstack(parts)[:count], count).astype(kind)


_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: _divided,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "float": partial(_constructed, float, 1),
    "int": partial(_constructed, int, 1),
    **{f"vec{count}": partial(_constructed, float, count) for count in (2, 3, 4)},
    **{f"ivec{count}": partial(_constructed, int, count) for count in (2, 3, 4)},
    **{name: getattr(np, name) for name in ("radians", "degrees", "sqrt", "exp", "abs", "sin", "cos", "tan")},
    "acos": np.arccos,
    "atan": lambda y, x=1.0: np.arctan2(y, x),
    "min": np.minimum,
    "max": np.maximum,
    "pow": np.float_power,
    "normalize": lambda vector: vector / np.linalg.norm(vector),
}


def _value(code: Code, span: range, known: dict[str, Numbers]) -> Numbers | None:
    words = (code.words[at] for at in span)
    text = " ".join(word[:-1] if _SUFFIX.match(word) else word for word in words)
    if len(text) > limits.EXPRESSION_LENGTH or {"[", ".", '"', "'"} & set(text.split()):
        return None
    failures = InvalidExpression, SyntaxError, ValueError, TypeError, ArithmeticError
    with suppress(*failures), warnings.catch_warnings(action="ignore"), np.errstate(all="raise"):
        value = np.atleast_1d(SimpleEval(_OPERATORS, _FUNCTIONS, known).eval(text))
        return value if value.dtype.kind in "if" and np.isfinite(value).all() else None
    return None


def constant_value(code: Code, span: range) -> list[float] | None:
    """The numbers of an expression, or None if it needs more than earlier constants and usual functions."""
    known: dict[str, Numbers] = {}
    if any(code.words[at].isidentifier() and code.words[at] not in _FUNCTIONS for at in span):
        for constant in code.globals("const"):
            if constant.at < span.start and (value := _value(code, constant.initialiser, known)) is not None:
                known[constant.name] = value if "i" in constant.declaration.type else value.astype(float)
    value = _value(code, span, known)
    return None if value is None else value.astype(float).tolist()
