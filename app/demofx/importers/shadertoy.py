"""Shadertoy's image shaders, with sliders for uniforms that the user adds."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from demofx.core.errors import InputError, located
from demofx.core.params import OWN_FRAME, Colour, Form, Image, Integer, Number, Param, Switch, finite
from demofx.core.paths import BUILT_IN_TEXTURES, is_name, locate
from demofx.gl.source import ShaderError, Source, load_source, read_shader
from demofx.importers.dialect import modernised, without_uniforms
from demofx.importers.shader import START_DATE, Moment, UserShader, number_param, vector_param

_CHANNELS = [f"iChannel{index}" for index in range(4)]
_BUILT_IN = [
    *["iResolution", "iTime", "iTimeDelta", "iFrameRate", "iFrame", "iMouse", "iDate", "iSampleRate"],
    *("iChannelTime", "iChannelResolution", *_CHANNELS),
]
_UNIFORM = re.compile(r"\buniform\s+(?:\w+p\s+)?(float|int|bool|vec[234]|sampler2D)\s+([^;]{1,400});")
_NUMBER = r"[-+]?(?:\d+(?:\.\d+|\.(?!\.))?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(
    rf"(?:range\W*?)?[\[(]?\s*({_NUMBER})\s*(?:\.{{2,3}}|to\b)\s*({_NUMBER})\s*[\])]?"
    rf"|(?:range\W*?[\[(]?|\[)\s*({_NUMBER})[\s,]+({_NUMBER})\s*[\])]?"
    rf"|min\W*?({_NUMBER})[\s,]+max\W*?({_NUMBER})"
)
_LEADING = re.compile(rf"(?:default\b|vec\d|[\s,:=()\[\]]|{_NUMBER}(?!\w))*")


def _image(name: str, default: str) -> Image:
    return Image(
        name,
        default,
        "An image, a video, an effect, or self",
        Form.SRGB,
        mipmaps=True,
        keywords=(OWN_FRAME,),
    )


def _slider(name: str, glsl_type: str, note: str) -> Param:
    """`note` is the initialiser and the trailing comment, such as "0.5 [0, 2] How fast"."""
    count = int(glsl_type[-1]) if glsl_type.startswith("vec") else 1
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
    if count > 2 and not ends and re.search("colou?r|tint", name, re.IGNORECASE):
        colour = Colour(name, None, help, channels=count)
        return replace(colour, default=colour.clip(default))
    return vector_param(name, help, default, ends[:1] * count, ends[1:] * count)


def _added_uniforms(source: Source) -> Iterator[Param]:
    raw_lines = cache(lambda file: read_shader(file).split("\n"))
    types: dict[str, str] = {}
    for line in source.lines:
        if not (declarations := _UNIFORM.findall(line.text)):
            continue
        comment = re.search(r";\s*/[/*](.{0,400})", raw_lines(line.file)[(line.number or 1) - 1])
        note = comment[1].partition("*/")[0].strip() if comment else ""
        for glsl_type, declared in declarations:
            names, _, initial = declared.partition("=")
            for name in filter(str.isidentifier, map(str.strip, names.split(","))):
                if types.setdefault(name, glsl_type) != glsl_type:
                    raise ShaderError(line.file, line.number, f"{name} is declared with two types")
                if glsl_type == "sampler2D":
                    yield _image(name, "landscape")
                    continue
                with located(f"{line.file}:{line.number}"):
                    param = _slider(name, glsl_type, f"{initial}; {note}" if initial else note)
                    param.parse(param.default)
                yield replace(param, help=param.help or name)


def _channels(path: Path, code: str) -> Iterator[Param]:
    """Those in use. A comment such as "// iChannel0: self" gives one its default."""
    given = dict(
        re.findall(
            r"^[ \t]*//[ \t]*(iChannel[0-3]) *[:=] *(\S+\.\w+|[a-z]+)[ \t]*$", read_shader(path), re.MULTILINE
        )
    )
    for name in _CHANNELS:
        if name in code or "iChannelResolution" in code:
            default = given.get(name, "landscape")
            is_prose = is_name(default) and default not in (OWN_FRAME, *BUILT_IN_TEXTURES)
            yield _image(name, "landscape" if is_prose else locate(default, path.parent))


def _uniforms(moment: Moment) -> dict[str, Any]:
    year, month, day, seconds = moment.date
    sizes = [(*moment.images[name].size, 1) if name in moment.images else (0, 0, 1) for name in _CHANNELS]
    return {
        "iResolution": (*moment.size, 1),
        "iTime": moment.seconds,
        "iTimeDelta": 1 / 60,
        "iFrameRate": 60,
        "iFrame": moment.frame,
        "iMouse": moment.mouse,
        "iDate": (year, month - 1, day, seconds),  # the site counts months from 0
        "iSampleRate": 44100,
        "iChannelTime": np.full(4, moment.seconds, "f4"),
        "iChannelResolution": np.array(sizes, "f4"),
    }


def read(path: Path, source: Source) -> UserShader:
    source = without_uniforms(source, _BUILT_IN)
    # A main of its own is left from another host, and would only call mainImage as we do.
    source = source.rewritten(lambda text: re.sub(r"\bmain\b", "fx_unused_main", text))
    params = [*_added_uniforms(source), *_channels(path, source.text)]
    # Many shaders add to their output before they set it.
    body = modernised(source).rewritten(lambda text: re.sub(r"(\bmainImage\s*\(\s*)out\b", r"\1inout", text))
    entry = Source.written_for(path, load_source("user/shadertoy_main.glsl").text.splitlines())
    fragment, vertex = (
        load_source("user/shadertoy.glsl") + body + entry,
        load_source("user/isf_vertex.glsl") + load_source("user/isf_plain.glsl"),
    )
    return UserShader(
        path,
        "A Shadertoy shader",
        (*params, *([START_DATE] if "iDate" in source.text else [])),
        _uniforms,
        fragment=lambda _: fragment,
        vertex=lambda _: vertex,
        ignores_alpha=True,
        covers_frame="discard" not in source.text,
    )
