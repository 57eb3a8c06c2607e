"""The JSON at the top of an ISF file, as loosely as people write it."""

import ast
import json
import math
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import json5
from simpleeval import InvalidExpression, SimpleEval

from demofx.core.errors import InputError, quoted
from demofx.core.gl.source import ShaderError
from demofx.core.sizes import Size
from demofx.studio import limits
from demofx.studio.importers.sniffing import ISF_HEADER

Table = dict[str, Any]


def read_header(path: Path, text: str) -> Table:
    opening = ISF_HEADER.search(text)
    assert opening
    header = text[opening.end() :].partition("*/")[0]
    first_line = text.count("\n", 0, opening.end()) + 1
    if len(header) > limits.HEADER_LENGTH:
        raise ShaderError(
            path, first_line, f"the header is past the limit of {limits.HEADER_LENGTH:,} characters"
        )
    marks = re.findall(r'"(?:[^"\\]|\\.)*"?|[\[\]{}]', header)
    depths = accumulate(1 if mark in "[{" else -1 for mark in marks if mark[0] != '"')
    if max(depths) > limits.HEADER_DEPTH:
        raise ShaderError(path, first_line, f"the header nests past the limit of {limits.HEADER_DEPTH}")
    try:
        return table(json.JSONDecoder(strict=False).raw_decode(header)[0])
    except ValueError:
        pass  # JSON5 also takes comments, trailing commas and bare keys, but is far slower
    try:
        return table(json5.loads(header, strict=False, consume_trailing=False))
    except (ValueError, RecursionError) as error:
        found = re.match(r"<string>:(\d+) (.*)", str(error))
        line, reason = (first_line + int(found[1]) - 1, found[2]) if found else (first_line, str(error))
        raise ShaderError(path, line, f"the header is not valid JSON: {reason}") from None


def table(value: object) -> Table:
    """Keys in upper case, and without those set to null."""
    if not isinstance(value, dict):
        raise InputError(f"expected keys and values in braces, not {quoted(value)}")
    return {key.upper(): item for key, item in value.items() if item is not None}


def listed(header: Table, key: str) -> list[Any]:
    items = header.get(key) or []
    if not isinstance(items, list):
        raise InputError(f"{key} must be a list, not {quoted(items)}")
    return items


def named_tables(header: Table, key: str) -> Iterator[tuple[str, Table]]:
    """Entries given as {name: {...}}, as [{"NAME": name, ...}] or as [name]."""
    if isinstance(header.get(key), dict):
        yield from ((identifier(name), table(entry)) for name, entry in header[key].items())
        return
    for entry in listed(header, key):
        entry = {"NAME": entry} if isinstance(entry, str) else table(entry)
        yield identifier(entry.get("NAME")), entry


def identifier(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\s*[A-Za-z_][A-Za-z0-9_]{0,200}\s*", name):
        raise InputError(f"a NAME or TARGET must be letters, digits and underscores, not {quoted(name)}")
    return name.strip()


def is_on(value: object) -> bool:
    return str(value).strip().lower() not in ("none", "false", "no", "0", "0.0", "")


# WIDTH and HEIGHT are expressions, such as "floor($WIDTH / 2.0)": arithmetic, and nothing else.
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: math.fmod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "round": lambda x: math.floor(x + 0.5),
    "mod": math.fmod,
    "ln": math.log,
    "log": math.log10,
    **{
        name: getattr(math, name)
        for name in ["floor", "ceil", "trunc", "sqrt", "pow", "exp", "log2", "sin", "cos", "tan"]
    },
}
_ALLOWED = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, *_OPERATORS)
_VARIABLE = "var_"  # in place of "$", which Python's parser does not take


@lru_cache(maxsize=256)
def _parsed(expression: str) -> ast.expr:
    if len(expression) > limits.EXPRESSION_LENGTH:
        raise ValueError(f"it is past the limit of {limits.EXPRESSION_LENGTH} characters")
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(expression.strip().replace("$", _VARIABLE), mode="eval").body
    for node in ast.walk(tree):
        is_number = isinstance(node, ast.Constant) and isinstance(node.value, int | float)
        if not is_number and not isinstance(node, _ALLOWED):
            raise ValueError("only numbers, $variables, arithmetic and functions such as floor may be used")
    return tree


def side_length(expression: str, variables: Mapping[str, object]) -> int:
    """Whole pixels, at least 1."""
    names = {_VARIABLE + name: value for name, value in variables.items() if isinstance(value, int | float)}
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, names | {"pi": math.pi})
    try:
        return max(1, int(evaluator.eval(expression, _parsed(expression))))
    except (InvalidExpression, SyntaxError, ValueError, TypeError, ArithmeticError) as error:
        reason = str(error).replace(_VARIABLE, "$")
        raise InputError(f"cannot work out the size {quoted(expression)}: {reason}") from None


def buffer_size(width: str, height: str, picture: Size, values: Mapping[str, object]) -> Size:
    variables = {**values, "WIDTH": picture[0], "HEIGHT": picture[1]}
    return side_length(width, variables), side_length(height, variables)
