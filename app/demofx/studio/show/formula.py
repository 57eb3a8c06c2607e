"""Formulas such as "value + 4 * bass". Each becomes plain functions of numbers, and is never run as code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from demofx.core.effect.inputs import HEARD_NAMES
from demofx.core.errors import InputError, quoted, unknown
from demofx.studio import limits

# Fields of AudioFeatures.
TIME_NAMES = ("t", "beat", "bar", "pulse", "bpm")
_ON_THE_PANEL = {
    "loudness": "level",
    "middle": "mid",
    "treble": "high",
    "snare": "mid_hit",
    "hihat": "high_hit",
}
NAMES = ("value", "react", *TIME_NAMES, *HEARD_NAMES, "kick")


@dataclass(slots=True)
class FormulaScope:
    names: dict[str, float]
    controls: Mapping[str, float]  # "cc7", "note60" and so on
    seed: int = 0
    seconds: float = 0.0  # since `smoothed` was worked out
    smoothed: dict[int, float] = field(default_factory=dict)  # by the place of each smooth() in the text


Term = Callable[[FormulaScope], float]


def _smoothstep(low: float, high: float, x: float) -> float:
    t = min(max((x - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def _noise(inputs: FormulaScope, x: float) -> float:
    def at(cell: int) -> float:
        mixed = (cell + inputs.seed * 7919 + 1) * 0x9E3779B97F4A7C15 % 2**64
        return (mixed ^ mixed >> 31) * 0xBF58476D1CE4E5B9 % 2**64 / 2**64

    cell = math.floor(x)
    return at(cell) + (at(cell + 1) - at(cell)) * _smoothstep(0, 1, x - cell)


# Each with the fewest and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., float], int, int]] = {
    "sine": (lambda x: 0.5 - 0.5 * math.cos(math.tau * x), 1, 1),
    "triangle": (lambda x: 1 - abs(2 * (x % 1) - 1), 1, 1),
    "saw": (lambda x: x % 1, 1, 1),
    "square": (lambda x: float(x % 1 < 0.5), 1, 1),
    "fract": (lambda x: x % 1, 1, 1),
    "min": (min, 2, 8),
    "max": (max, 2, 8),
    "clamp": (lambda x, low=0.0, high=1.0: min(max(x, low), high), 1, 3),
    "mix": (lambda a, b, t: a + (b - a) * t, 3, 3),
    "smoothstep": (_smoothstep, 3, 3),
    "step": (lambda edge, x: float(x >= edge), 2, 2),
    "abs": (abs, 1, 1),
    "sign": (lambda x: float((x > 0) - (x < 0)), 1, 1),
    "floor": (lambda x: float(math.floor(x)), 1, 1),
    "ceil": (lambda x: float(math.ceil(x)), 1, 1),
    "round": (lambda x: float(math.floor(x + 0.5)), 1, 1),
    "mod": (operator.mod, 2, 2),
    **{name: (getattr(math, name), 2, 2) for name in ("pow", "atan2", "hypot")},
    **{
        name: (getattr(math, name), 1, 1)
        for name in (
            "sqrt",
            "exp",
            "log",
            "log2",
            "log10",
            "sin",
            "cos",
            "tan",
            "asin",
            "acos",
            "atan",
            "tanh",
        )
    },
}
_READERS: dict[str, Callable[[FormulaScope, float], float]] = {
    "noise": _noise,
    "cc": lambda inputs, number: inputs.controls.get(f"cc{round(number)}", 0.0),
    "note": lambda inputs, number: inputs.controls.get(f"note{round(number)}", 0.0),
}
_CONSTANTS = {"pi": math.pi, "tau": math.tau}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_WORDS = (*NAMES, *_CONSTANTS, *_FUNCTIONS, *_READERS, "smooth")


def _as_term(part: Term | float) -> Term:
    return part if callable(part) else lambda _: part


def _applied(function: Callable[..., Any], parts: list[Term | float]) -> Term | float:
    """Worked out at once if it is all constants, so that 9**9**9 is refused when it is typed."""
    if not any(map(callable, parts)):
        return float(function(*parts))
    terms = list(map(_as_term, parts))
    if len(terms) == 2:
        left, right = terms
        return lambda inputs: function(left(inputs), right(inputs))
    return lambda inputs: function(*[term(inputs) for term in terms])


def _smooth(place: int, target: Term, seconds: Term) -> Term:
    def follow(inputs: FormulaScope) -> float:
        now, lag = target(inputs), seconds(inputs)
        kept = math.exp(-inputs.seconds / lag) if lag > 0 else 0.0
        inputs.smoothed[place] = now = now + (inputs.smoothed.get(place, now) - now) * kept
        return now

    return follow


def _call(name: str, parts: list[Term | float], place: int) -> Term | float:
    if name in NAMES or name in _CONSTANTS:
        raise InputError(f"{name} is a number, not a function; is a * missing?")
    if name not in _WORDS:
        raise unknown("word", name, _WORDS)
    fewest, most = _FUNCTIONS[name][1:] if name in _FUNCTIONS else (2, 2) if name == "smooth" else (1, 1)
    if not fewest <= len(parts) <= most:
        count = f"{fewest} to {most}" if most > fewest else fewest
        raise InputError(f"{name} takes {count} in its brackets, not {len(parts)}")
    if name in _FUNCTIONS:
        return _applied(_FUNCTIONS[name][0], parts)
    first, *others = map(_as_term, parts)
    return _smooth(place, first, *others) if others else lambda inputs: _READERS[name](inputs, first(inputs))


def _compiled(node: ast.expr) -> Term | float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name(name) if name in NAMES:
            return lambda inputs: inputs.names[name]
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.Name(name) if name in _ON_THE_PANEL:
            raise InputError(f"in a formula, {name} is called {_ON_THE_PANEL[name]}")
        case ast.Name(name):
            raise InputError(f"{name} needs brackets") if name in _WORDS else unknown("word", name, _WORDS)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return _applied(_OPERATORS[type(op)], [_compiled(left), _compiled(right)])
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _applied(_OPERATORS[type(op)], [_compiled(operand)])
        case ast.IfExp(test, body, orelse):
            condition, then, otherwise = (_as_term(_compiled(branch)) for branch in (test, body, orelse))
            return lambda inputs: then(inputs) if condition(inputs) else otherwise(inputs)
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name, list(map(_compiled, arguments)), node.col_offset)
        case ast.BinOp(op=ast.BitXor()):
            raise InputError("write a power with **, not ^")
    raise InputError(f"{quoted(ast.unparse(node))} is not arithmetic on numbers")


@dataclass(frozen=True)
class Formula:
    text: str
    words: frozenset[str] = field(compare=False)
    term: Term = field(compare=False, repr=False)
    smooths_a_control: bool = field(compare=False, repr=False)

    @property
    def moves_in_silence(self) -> bool:
        """Smoothing moves if what it smooths does, which a control or a slider may. Sound does not."""
        return any(word in self.words for word in TIME_NAMES) or self.smooths_a_control


def _words(tree: ast.expr) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


@lru_cache(maxsize=512)
def parse_formula(text: str) -> Formula:
    if len(text) > limits.FORMULA_LENGTH:
        raise InputError(f"a formula is past the limit of {limits.FORMULA_LENGTH} characters")
    text = " ".join(text.translate(str.maketrans("×−–", "*--")).removeprefix("=").split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.lower(), mode="eval").body
        term = _as_term(_compiled(tree))
    except InputError as error:
        raise InputError(f"in {quoted(text)}: {error}") from None
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{quoted(text)} is neither a number nor a formula such as 1 + 4*bass") from None
    except (ArithmeticError, ValueError) as error:
        reason = "a number is too large" if isinstance(error, OverflowError) else error
        raise InputError(f"cannot work out {quoted(text)}: {reason}") from None
    smoothed = (
        inner for inner in ast.walk(tree) if isinstance(inner, ast.Call) and "smooth" in _words(inner.func)
    )
    return Formula(
        text, _words(tree), term, any(_words(call) & {"value", "react", "cc", "note"} for call in smoothed)
    )
