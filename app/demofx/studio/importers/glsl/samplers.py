"""Tells the type of a sampler that nothing declares, from how the code reads it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection

from demofx.studio.importers.glsl.code import Code, Variable
from demofx.studio.importers.passes.samplers import CUBE, VOLUME

_READ_BY_THREE = {  # what a function reads if its coordinate has three numbers
    **dict.fromkeys(["texture", "textureLod", "textureGrad", "textureCube", "textureCubeLod"], CUBE),
    **dict.fromkeys(["texelFetch", "texture3D"], VOLUME),
}
_FIXED_WIDTHS = {
    **dict.fromkeys(["float", "int", "uint", "bool", "dot", "length", "distance", "determinant"], 1),
    **dict.fromkeys(["cross", "iResolution", "iChannelResolution"], 3),
    **dict.fromkeys([*_READ_BY_THREE, "texture2D", "iMouse", "iDate", "gl_FragCoord"], 4),
    "textureSize": 2,
}
_SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}")


def sampler_types(code: Code, names: Collection[str]) -> dict[str, str]:
    """The types of the samplers that are not flat.

    A volume cannot be told from a cube map, and counts as one.
    """
    widths, types = _Widths(code), {}
    overloads = defaultdict(list)
    for function in code.functions:
        overloads[function.result.name].append(function.parameters)
    for at, arguments in code.calls():
        called = code.words[at]
        for index, argument in enumerate(arguments):
            if len(argument) != 1 or (name := code.words[argument.start]) not in names:
                continue
            taken = {
                overload[index].declaration.type
                for overload in overloads[called]
                if len(overload) == len(arguments)
            }
            if taken in ({CUBE}, {VOLUME}):
                types[name] = taken.pop()
            elif not taken and called in _READ_BY_THREE and arguments[1:] and widths.of(arguments[1]) == 3:
                types.setdefault(name, _READ_BY_THREE[called])
    return types


class _Widths:
    """How many numbers an expression has. A name means its latest declaration, whatever the scope."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._declared: dict[str, list[Variable]] = defaultdict(list)
        named = [*code.variables, *(function.result for function in code.functions)]
        for variable in sorted(named, key=lambda variable: variable.at):
            self._declared[variable.name].append(variable)

    def of(self, span: range) -> int:
        """Arithmetic, and most built-in functions, give as many as their widest operand."""
        words, partner = self._code.words, self._code.partner
        widest, at = 1, span.start
        while at < span.stop:
            word, (width, is_array) = words[at], self._named(at)
            at += word != "("
            if words[at] == "(":
                width = width or self.of(range(at + 1, partner[at]))
                at = partner[at] + 1
            while words[at] in (".", "[") and at + 1 < span.stop:
                if words[at] == "[":
                    width, is_array, at = width if is_array else 1, False, partner[at] + 1
                elif width and _SWIZZLE.fullmatch(words[at + 1]):
                    width, at = len(words[at + 1]), at + 2
                else:
                    (width, is_array), at = self._named(at + 1), at + 2
            widest = 1 if word == "?" else max(widest, width)
        return widest

    def _named(self, at: int) -> tuple[int, bool]:
        """The width of what a word names, or 0 if it is no number or vector; and whether it is an array."""
        word = self._code.words[at]
        type_name, is_array = word, word == "iChannelResolution"
        if earlier := bisect(self._declared[word], at, key=lambda variable: variable.at):
            variable = self._declared[word][earlier - 1]
            type_name, is_array = variable.declaration.type, variable.is_array
        if re.fullmatch("[biu]?vec[234]", type_name):
            return int(type_name[-1]), is_array
        return _FIXED_WIDTHS.get(type_name, 0), is_array
