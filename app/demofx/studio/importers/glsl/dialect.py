"""Old and WebGL GLSL as 3.30 core."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping

from demofx.studio.importers.glsl.code import Code, Variable

COLOUR = "fx_colour"  # stands for a fragment shader's output

_OLD_FUNCTIONS = {
    "ftransform": "fx_ftransform",
    **{
        f"texture{shape}{way}{suffix}": f"texture{way}"
        for shape in ("2D", "3D", "Cube")
        for way in ("", "Lod", "Grad", "Proj", "ProjLod")
        for suffix in ("", "EXT", "ARB")
    },
}
# Free names in GLSL 1.20 or WebGL that later desktop versions took for keywords or functions.
_NEW_KEYWORDS = {
    *("active", "buffer", "common", "filter", "flat", "input", "layout", "noperspective", "output", "packed"),
    *("partition", "patch", "precise", "resource", "sample", "shared", "smooth", "subroutine", "superp"),
    *("coherent", "readonly", "restrict", "row_major", "writeonly"),
}
_NEW_FUNCTIONS = {
    *("acosh", "asinh", "atanh", "cosh", "sinh", "tanh", "determinant", "inverse", "transpose"),
    *("fma", "frexp", "ldexp", "modf", "isinf", "isnan", "round", "roundEven", "trunc", "outerProduct"),
    *("noise1", "noise2", "noise3", "noise4", "texelFetch", "textureGather", "textureOffset", "textureSize"),
    *("bitCount", "bitfieldExtract", "bitfieldInsert", "bitfieldReverse", "findLSB", "findMSB"),
    *("imulExtended", "uaddCarry", "umulExtended", "usubBorrow"),
    *("floatBitsToInt", "floatBitsToUint", "intBitsToFloat", "uintBitsToFloat"),
    *(
        f"{way}{form}"
        for way in ("pack", "unpack")
        for form in ("Half2x16", "Snorm2x16", "Unorm2x16", "Snorm4x8", "Unorm4x8")
    ),
    *_OLD_FUNCTIONS,
    *_OLD_FUNCTIONS.values(),
}
_WHOLE_NUMBER = re.compile(r"([0-9]{1,3})(?:\.0*[fF]?)?")
_LONGEST_REPEATED_BASE = 100  # tokens


def safe_name(name: str) -> str:
    """What a user's variable is called once it is compiled."""
    return f"{name}_fx" if name in _NEW_KEYWORDS or name in _NEW_FUNCTIONS else name


def modernise(code: Code, renamed: Mapping[str, str], *, vertex: bool) -> None:
    """Renames main to fx_own_main, and a fragment shader's output to `COLOUR`, unless `renamed` says
    otherwise.
    """
    names = {"main": "fx_own_main", "attribute": "in", "varying": "out" if vertex else "in"}
    outputs = (
        [] if vertex else [output for output in code.globals("out") if output.declaration.type == "vec4"]
    )
    names |= dict.fromkeys(["gl_FragColor", *(output.name for output in outputs)], COLOUR)
    _rename(code, names | dict(renamed))
    for output in outputs:
        drop(code, output)
    for at, word in enumerate(code.words):
        if word == "gl_FragData" and code.words[at + 1 : at + 4] == ["[", "0", "]"]:
            code.erase(range(at, at + 4))
            code.written[at] = COLOUR
    _mend_whole_powers(code)
    _mend_tanh(code)


def drop(code: Code, variable: Variable) -> None:
    """Takes out a declaration that the host makes itself."""
    if len(variable.declaration.variables) == 1:
        code.erase(range(variable.declaration.start, variable.end + 1))
    else:
        code.written[variable.at] = f"fx_unused{variable.at}"


def drop_unlinkable_functions(code: Code) -> None:
    """A Common tab may call what only some tabs define. Browsers drop such callers if nothing needs them."""
    missing = {function.result.name for function in code.functions} - code.defined
    spans = {
        function.result: range(function.result.declaration.start, code.partner[function.body] + 1)
        for function in code.functions
        if missing and function.body
    }
    callers = defaultdict(set)
    for result, span in spans.items():
        for at in span:
            if code.words[at + 1] == "(":
                callers[code.words[at]].add(result.name)
    unvisited = list(missing)
    while unvisited:
        found = callers[unvisited.pop()] - missing
        missing |= found
        unvisited += found
    if missing.isdisjoint(["main", "mainImage", "transition"]):
        for result, span in spans.items():
            if result.name in missing:
                code.erase(span)


def leaves_alpha_unwritten(code: Code) -> bool:
    """Whether the output is used, but only ever by its colour channels."""
    uses = [at for at, word in enumerate(code.written) if word == COLOUR]
    return bool(uses) and all(
        code.words[at + 1] == "." and re.fullmatch("[rgbxyzstp]+", code.words[at + 2]) for at in uses
    )


def _rename(code: Code, names: Mapping[str, str]) -> None:
    own = code.defined | code.structs
    for at, word in enumerate(code.words[: len(code.tokens)]):
        following = code.words[at + 1]
        if code.written[at] != word:  # its format has renamed it
            continue
        if word in names:
            code.written[at] = names[word]
        elif following == "(" and word not in own:
            code.written[at] = _OLD_FUNCTIONS.get(word, word)
        elif word not in ("flat", "smooth", "noperspective") or not following.isidentifier():
            code.written[at] = safe_name(word)


def _mend_whole_powers(code: Code) -> None:
    """pow(x, 3.0) is undefined for negative x, but works on Apple and Direct3D, and shaders count on it."""
    if "pow" in code.defined:
        return
    for at, arguments in code.calls():
        if code.words[at] != "pow" or len(arguments) != 2:
            continue
        base, exponent = (code.words[span.start : span.stop] for span in arguments)
        if whole := _WHOLE_NUMBER.fullmatch("".join(exponent).strip("()")):
            if not int(whole[1]) % 2:
                code.written[at] = "fx_even_pow"
            elif _can_repeat(base, code.defined):
                code.written[at] = "fx_odd_pow"


def _mend_tanh(code: Code) -> None:
    """Some drivers work out tanh from exp(2x), which overflows and gives NaN. The macro clamps x first."""
    for at, arguments in () if "tanh" in code.defined else code.calls():
        if code.written[at] == "tanh" and len(arguments) == 1:
            code.written[at] = "fx_tanh"


def _can_repeat(expression: list[str], own_functions: Container[str]) -> bool:
    """An odd power's macro evaluates its base twice."""
    return len(expression) <= _LONGEST_REPEATED_BASE and not any(
        word in ("++", "--", "pow") or word.endswith("=") or word in own_functions for word in expression
    )
