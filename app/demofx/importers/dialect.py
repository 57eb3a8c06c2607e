"""Old and WebGL GLSL as 3.30 core. Every rewrite keeps each line where it was."""

import re
from collections.abc import Iterable

from demofx.gl.source import Source

_WORD = re.compile(r"\b[A-Za-z_]\w*")
_TYPE = re.compile(r"float|u?int|bool|[biu]?vec[234]|mat[234](?:x[234])?")
_DECLARED = re.compile(rf"\b(?:void|sampler2D|struct|{_TYPE.pattern})\s+(\w+)\s*(\(?)")
_TOKEN = re.compile(r"^[ \t]*#.*|\w+|\S", re.MULTILINE)

_OLD_NAMES = {
    "main": "fx_main",
    "gl_FragColor": "fx_colour",
    "ftransform": "fx_ftransform",
    "attribute": "in",
    "texture2D": "texture",
    "texture2DLod": "textureLod",
    "texture2DLodEXT": "textureLod",
    "texture2DGradEXT": "textureGrad",
    "texture2DProj": "textureProj",
}
# Free names in GLSL 1.20 or WebGL that later desktop versions took for keywords or functions.
_NEW_KEYWORDS = {
    *("active", "buffer", "common", "filter", "flat", "input", "layout", "noperspective", "output", "packed"),
    *("partition", "patch", "precise", "resource", "sample", "shared", "smooth", "subroutine", "superp"),
}
_NEW_FUNCTIONS = {
    *(
        "acosh",
        "asinh",
        "atanh",
        "cosh",
        "sinh",
        "tanh",
        "determinant",
        "inverse",
        "transpose",
        "fma",
        "modf",
    ),
    *("isinf", "isnan", "noise1", "noise2", "noise3", "noise4", "round", "roundEven", "trunc"),
    *("texelFetch", "texture", "textureLod", "textureSize"),
}
_NEW_NAMES = _NEW_KEYWORDS | _NEW_FUNCTIONS


def safe_name(name: str) -> str:
    """What a user's variable is called once it is compiled."""
    return f"{name}_" if name in _NEW_NAMES else name


def _joined(text: str) -> str:
    """3.30 has no backslash at the end of a line."""
    return re.sub(
        r"^(?:.*\\\n)+.*",
        lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"),
        text,
        flags=re.MULTILINE,
    )


def _renamed(text: str, names: dict[str, str]) -> str:
    own_functions = {name for name, bracket in _DECLARED.findall(text) if bracket} & _NEW_FUNCTIONS

    def rename(word: re.Match[str]) -> str:
        name = word[0]
        is_call = text[word.end() : word.end() + 16].lstrip().startswith("(")
        if is_call and (name == "layout" or name in _NEW_FUNCTIONS - own_functions):
            return name
        if name in ("flat", "smooth") and re.match(r"\s+(in|out)\b", text[word.end() : word.end() + 16]):
            return name
        return names.get(name) or safe_name(name)

    return _WORD.sub(rename, text)


def _zeroed(text: str) -> str:
    """Gives plain variables the zero that WebGL and Apple's drivers would, and shaders count on."""
    tokens = [token for token in _TOKEN.finditer(text) if "#" not in token[0]]
    words = ["", ";", *(token[0] for token in tokens), "", ""]
    pieces, copied = [], 0
    declaring, depth, in_struct = None, 0, False
    for index, token in enumerate(tokens):
        earlier, last, word, following = words[index : index + 4]
        if word == "{" and (last == "struct" or earlier in ("struct", "uniform")):
            in_struct = True
        elif word == "}":
            in_struct = False
        if declaring is None:
            after_precision = last in ("lowp", "mediump", "highp") and earlier in (";", "{", "}")
            starts = last in (";", "{", "}") or (earlier, last) == ("for", "(") or after_precision
            if (
                starts
                and not in_struct
                and _TYPE.fullmatch(word)
                and "(" not in (following, words[index + 4])
            ):
                declaring, depth = word, 0
        elif word == ";":
            declaring = None
        elif word in "([{)]}":
            depth += 1 if word in "([{" else -1
        elif not depth and last in (declaring, ",") and following in (",", ";"):
            pieces += [text[copied : token.end()], f" = {declaring}(0)"]
            copied = token.end()
    return "".join([*pieces, text[copied:]])


def _whole_powers(text: str) -> str:
    """pow(x, 3.0) is undefined for negative x, but works on Apple and Direct3D, and shaders count on it."""
    own_functions = {name for name, bracket in _DECLARED.findall(text) if bracket}
    if "pow" in own_functions:
        return text

    def is_pure(argument: str) -> bool:
        """An odd power's macro evaluates it twice."""
        return (
            len(argument) < 200
            and not re.search(r"=|\+\+|--|pow", argument)
            and own_functions.isdisjoint(_WORD.findall(argument))
        )

    calls: list[re.Match[str]] = []  # open brackets, innermost last
    names = {}
    for mark in re.finditer(r"(\bpow\s*)?\(|(?:,\s*(\d{1,3})(?:\.0*)?\s*)?\)", text):
        if mark[0].endswith("("):
            calls.append(mark)
        elif calls and (call := calls.pop())[1] and mark[2]:
            if not int(mark[2]) % 2:
                names[call.start()] = "fx_even_pow"
            elif is_pure(text[call.end() : min(mark.start(), call.end() + 200)]):
                names[call.start()] = "fx_odd_pow"
    return re.sub(r"\bpow\b", lambda word: names.get(word.start(), "pow"), text)


def modernised(source: Source, *, vertex: bool = False) -> Source:
    """A fragment shader's main becomes fx_main, and its output fx_colour."""

    def rewrite(text: str) -> str:
        text = re.sub(r"^[ \t]*#[ \t]*(version|extension)\b.*", "", _joined(text), flags=re.MULTILINE)
        names = _OLD_NAMES | ({"varying": "out", "main": "main"} if vertex else {"varying": "in"})
        if not vertex:
            text = re.sub(r"\bgl_FragData *\[ *0 *\]", "gl_FragColor", text)
            output = re.compile(r"^[ \t]*(?:layout *\(.*\) *)?out +vec4 +(\w+) *;", re.MULTILINE)
            names |= dict.fromkeys(output.findall(text), "fx_colour")
            text = output.sub("", text)
        return _zeroed(_whole_powers(_renamed(text, names)))

    return source.rewritten(rewrite)


def without_uniforms(source: Source, names: Iterable[str]) -> Source:
    """Drops a file's own declarations of uniforms that the host declares."""
    pattern = rf"\buniform[ \t]+(?:\w+[ \t]+){{1,2}}(?:{'|'.join(names)})[ \t]*(?:\[\d*\])?[ \t]*;"
    return source.rewritten(lambda text: re.sub(pattern, "", text))
