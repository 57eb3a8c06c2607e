"""ISF's WIDTH and HEIGHT expressions, such as "floor($WIDTH / 2.0)": arithmetic and nothing else."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache

from simpleeval import InvalidExpression, SimpleEval

from demofx.core.errors import InputError, quoted
from demofx.core.sizes import Size
from demofx.studio import limits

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
