"""The whole-number arithmetic of #if."""

import math
import operator
import re
from collections.abc import Callable

from demofx.core.errors import InputError, quoted
from demofx.studio import limits

_UNARY: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
# The loosest first. Dividing by zero gives 0, since it may be on the side of && or || that does not count.
_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": lambda a, b: a << b % 32, ">>": lambda a, b: a >> b % 32},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": lambda a, b: b and int(a / b), "%": lambda a, b: b and int(math.fmod(a, b))},
]
_BINARY = {sign: (level, apply) for level, signs in enumerate(_LEVELS) for sign, apply in signs.items()}
_INTEGER = re.compile(r"(?:0[xX]([0-9a-fA-F]{1,16})|(0[0-7]{0,22})|([1-9][0-9]{0,19}))[uU]?")


def is_true(words: list[str]) -> bool:
    """`words` have had their macros expanded, so a name that is left counts as 0."""
    rest = ["", *reversed(words)]
    value = _expression(rest, 0, 0)
    if rest != [""]:
        raise _unexpected(rest[-1])
    return bool(value)


def _expression(rest: list[str], loosest: int, depth: int) -> int:
    value = _operand(rest, depth)
    while rest[-1] in _BINARY and _BINARY[rest[-1]][0] >= loosest:
        level, apply = _BINARY[rest.pop()]
        value = apply(value, _expression(rest, level + 1, depth + 1))
        value = (value + 2**31) % 2**32 - 2**31
    return value


def _operand(rest: list[str], depth: int) -> int:
    if depth > limits.SHADER_NESTING:
        raise InputError(f"the condition nests past the limit of {limits.SHADER_NESTING}")
    word = rest.pop()
    if word in _UNARY:
        return _UNARY[word](_operand(rest, depth + 1))
    if word == "(":
        value = _expression(rest, 0, depth + 1)
        if (closing := rest.pop()) != ")":
            raise _unexpected(closing)
        return value
    if number := _INTEGER.fullmatch(word):
        return next(
            int(digits, base) for digits, base in zip(number.groups(), (16, 8, 10), strict=True) if digits
        )
    if word.isidentifier():
        return 0
    raise _unexpected(word)


def _unexpected(word: str) -> InputError:
    return InputError(f"unexpected {quoted(word)} in the condition" if word else "the condition ends early")
