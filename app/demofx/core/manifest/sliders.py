"""Makes a slider from a uniform's own comment, as in `uniform float rise; // 0.1 [0, 0.5] How fast`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..effect.params import Colour, Integer, Number, Param, Switch, Vector, finite
from ..errors import InputError, located
from ..gl.source import Uniform, read_shader

SLIDER_TYPE = re.compile("float|int|bool|i?vec[234]")
NOTE_LENGTH = 400  # characters that are read of a comment
_NUMBER = r"[-+]?(?:\d+(?:\.\d+|\.(?!\.))?|\.\d+)(?:[eE][-+]?\d+)?"
_FLOAT_SUFFIX = re.compile(r"(?<![\w#])(\d*\.\d*(?:[eE][-+]?\d+)?)[fF]\b")
# A range, written as 0..2, 0 to 2, [0, 2] or min 0 max 2.
_RANGE = re.compile(
    rf"(?:range\W*?)?[\[(]?\s*({_NUMBER})\s*(?:\.{{2,3}}|to\b)\s*({_NUMBER})\s*[\])]?"
    rf"|(?:range\W*?[\[(]?|\[)\s*({_NUMBER})[\s,]+({_NUMBER})\s*[\])]?"
    rf"|min\W*?({_NUMBER})[\s,]+max\W*?({_NUMBER})"
)
# The numbers that a comment opens with, which are the default.
_LEADING = re.compile(rf"(?:default\b|i?vec\d|[\s,:=()\[\]]|{_NUMBER}(?!\w))*")


def number_param(
    kind: type[Number], name: str, help: str, default: float | None, low: float | None, high: float | None
) -> Number:
    """A slider from whatever a file gives. Its range is widened to hold the default."""
    ends = sorted([Number.low if low is None else low, Number.high if high is None else high])
    default = min(max(0, ends[0]), ends[1]) if default is None else default
    default = Number(name, 0, "").clamp(int(default) if kind is Integer else default)
    return kind(
        name, default, help, max(min(ends[0], default), Number.low), min(max(ends[1], default), Number.high)
    )


def vector_param(
    name: str, help: str, default: Sequence[float], low: Sequence[float] | None, high: Sequence[float] | None
) -> Vector:
    axes = [
        number_param(Number, name, help, value, low[i] if low else None, high[i] if high else None)
        for i, value in enumerate(default)
    ]
    starts, lows, highs = zip(*((axis.default, axis.low, axis.high) for axis in axes), strict=True)
    return Vector(name, starts, help, lows, highs)


def _described(name: str, glsl_type: str, note: str) -> Param:
    """`note` is the initialiser and the trailing comment, such as "0.5 [0, 2] How fast"."""
    count = int(glsl_type[-1]) if "vec" in glsl_type else 1
    if glsl_type == "bool":
        word = re.match(r"\W*(?:default\W*)?(true|false|on|off|1|0)\b", note)
        return Switch(
            name, bool(word and word[1] in ("true", "on", "1")), note[word.end() if word else 0 :].strip("; ")
        )
    if count > 2 and (code := re.search(r"#[0-9a-fA-F]{3,8}\b", note)):
        return Colour(name, code[0], note[code.end() :].strip(), channels=count)

    ends: list[float] = []
    if ranges := list(_RANGE.finditer(note)):
        ends = [finite(end) for end in ranges[-1].groups() if end]
        note = note[: ranges[-1].start()] + " " + note[ranges[-1].end() :]
    leading = _LEADING.match(note)
    assert leading
    numbers = [finite(n) for n in re.findall(_NUMBER, re.sub(r"vec\d", "", leading[0]))]
    help = note[leading.end() :].strip("; ")
    if not ends and len(numbers) == count + 2:
        numbers, ends = numbers[:count], numbers[count:]
    if len(numbers) not in (0, 1, count):
        raise InputError(f"cannot tell the default of {name} from its range; write it as // 0.5 [0, 2]")
    low, high = ends or (None, None)
    if count == 1:
        return number_param(
            Integer if glsl_type == "int" else Number, name, help, next(iter(numbers), None), low, high
        )
    default = (numbers or [0.0]) * (1 if len(numbers) == count else count)
    is_in_gamut = not ends and all(0 <= channel <= 1 for channel in default)
    if count > 2 and is_in_gamut and re.search("colou?r|tint", name, re.IGNORECASE):
        return Colour(name, tuple(default), help, channels=count)
    return vector_param(name, help, default, ends[:1] * count, ends[1:] * count)


def slider(name: str, glsl_type: str, note: str, place: str) -> Param:
    """The parameter that a note describes. `place` is its file and line, for an error."""
    with located(place):
        param = _described(name, glsl_type, _FLOAT_SUFFIX.sub(r"\1", note[:NOTE_LENGTH]))
        param.parse(param.default)
    return param


def declarations_as_written(uniforms: Mapping[str, Uniform]) -> dict[str, str]:
    """The line that declares each uniform, with its comment, which a Source has lost."""
    files = {uniform.line.file for uniform in uniforms.values()}
    lines = {file: dict(enumerate(read_shader(file).split("\n"), 1)) for file in files}
    return {name: lines[line.file].get(line.number or 1, "") for name, (_, line) in uniforms.items()}


def sliders_in_comments(uniforms: Mapping[str, Uniform]) -> Iterator[Param]:
    """A slider for each uniform whose type can have one.

    This takes an initialiser only if it is plain numbers. The studio also reads expressions and arrays.
    """
    for name, text in declarations_as_written(uniforms).items():
        glsl_type, line = uniforms[name]
        if SLIDER_TYPE.fullmatch(glsl_type):
            code, _, comment = text.replace("/*", "//").replace("*/", "").partition("//")
            initialiser = code.partition("=")[2].strip("; \t")
            note = f"{initialiser}; {comment.strip()}" if initialiser else comment.strip()
            yield slider(name, glsl_type, note, f"{line.file}:{line.number}")
