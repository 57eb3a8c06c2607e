"""The directives of the Shader Toy extension for VS Code (github.com/stevensona/shader-toy)."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase, digits

import moderngl

from demofx.core.effect.params import Colour, Param, Vector
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.manifest.sliders import SLIDER_TYPE, slider
from demofx.core.paths import SHADERS, absolute
from demofx.studio.importers.glsl.tokens import Text, Token, spelling
from demofx.studio.importers.passes.samplers import CUBE, FLAT, LINEAR, Sampling
from demofx.studio.importers.passes.steps import AUDIO, KEYBOARD_AND_RELEASES, OWN_FRAME, Channel, Files
from demofx.studio.importers.shadertoy.project import MUSIC_NOTICE, Tab
from demofx.studio.importers.sniffing import is_shader
from demofx.studio.importers.stand_ins import PHOTO, SURROUNDINGS, stand_in_for
from demofx.studio.show.sound import TRACK_SUFFIXES

_CHANNEL = re.compile(r"""(?::: ?(\w+) ?)?["'](.*)["']""")
_UNIFORM = re.compile(r"(\w+) ([A-Za-z_]\w*)(?: ?=(.*?))?(?: ?\bin ?\{([^{}]*)\})?(?: ?\bstep\b.*)?")
_DIRECTIVE_LENGTH = 1000  # characters that are read of one
_CLAMP, _REPEAT, _MIRROR = range(3)
_MAGNIFY = {"Nearest": moderngl.NEAREST, "Linear": moderngl.LINEAR}
_SETTINGS: dict[str, Mapping[str, int]] = {
    "MinFilter": {
        **_MAGNIFY,
        "NearestMipMapNearest": moderngl.NEAREST_MIPMAP_NEAREST,
        "NearestMipMapLinear": moderngl.NEAREST_MIPMAP_LINEAR,
        "LinearMipMapNearest": moderngl.LINEAR_MIPMAP_NEAREST,
        "LinearMipMapLinear": moderngl.LINEAR_MIPMAP_LINEAR,
    },
    "MagFilter": _MAGNIFY,
    "WrapMode": {"Clamp": _CLAMP, "Repeat": _REPEAT, "Mirror": _MIRROR},
    "Type": {"Texture2D": False, "CubeMap": True},
}
_FACE_NAMES = [
    "e w u d n s",
    "east west up down north south",
    "px nx py ny pz nz",
    "posx negx posy negy posz negz",
]


def keyboard_functions() -> Text:
    """What #iKeyboard adds to a shader."""
    codes = {key: ord(key) for key in ascii_uppercase + digits}
    codes |= {f"Numpad{number}": 96 + number for number in range(10)}
    codes |= {f"F{number}": 111 + number for number in range(1, 13)}
    text = Text.read(SHADERS / "user/vscode_keyboard.glsl")
    return text._replace(code=text.code + "".join(f"#define Key_{key} {codes[key]}\n" for key in codes))


def obey(
    tab: Tab, samplers: Mapping[str, str], buffer_for: Callable[[Path], str], *, may_read: bool
) -> list[str]:
    """Gives the tab its channels and sliders, and gives notices. `buffer_for` makes a shader file a pass."""
    sources: dict[str, tuple[Token, str]] = {}
    settings: dict[str, dict[str, int]] = defaultdict(dict)
    notices = []
    for name, *rest in tab.code.program.directives:
        said, place = spelling(rest)[:_DIRECTIVE_LENGTH], f"{name.file}:{name.line}"
        if name.text == "iUniform":
            tab.sliders.append(_uniform(said, place))
        elif name.text == "iKeyboard":
            tab.channels["iKeyboard"] = Channel(KEYBOARD_AND_RELEASES)
        elif name.text == "iSound":
            notices.append("its sound shader is skipped")
        elif name.text in samplers:
            if not (found := _CHANNEL.fullmatch(said)):
                raise name.error(f'write it as #{name.text} "file://picture.png"')
            if found[1] is None:
                sources[name.text] = name, found[2]
                continue
            with located(place):
                settings[name.text][found[1]] = _setting(found[1], found[2])
    for channel, (token, source) in sources.items():
        sampler_type = CUBE if settings[channel].get("Type") else FLAT
        if re.match("https?:", source) or not (may_read or source == OWN_FRAME):
            file_name = source.rpartition("/")[2]
            feed: str | Files = stand_in_for(file_name, SURROUNDINGS if sampler_type == CUBE else PHOTO)
            tab.missing[channel] = quoted(file_name)
        else:
            with located(f"{token.file}:{token.line}"):
                feed = _feed(source, sampler_type, token.file.parent, buffer_for)
        notices += [MUSIC_NOTICE] if feed == AUDIO else []
        tab.channels[channel] = Channel(feed, sampler_type, _sampling(settings[channel]))
    return notices


def _setting(name: str, value: str) -> int:
    if name not in _SETTINGS:
        raise unknown("setting", name, _SETTINGS)
    if value not in _SETTINGS[name]:
        raise unknown(name, value, _SETTINGS[name])
    return _SETTINGS[name][value]


def _sampling(settings: Mapping[str, int]) -> Sampling | None:
    if not settings.keys() - {"Type"}:
        return None
    return Sampling(
        settings.get("MinFilter", LINEAR.minify),
        settings.get("MagFilter", LINEAR.magnify),
        repeats=settings.get("WrapMode") != _CLAMP,
        mirrors=settings.get("WrapMode") == _MIRROR,
    )


def _feed(source: str, sampler_type: str, folder: Path, buffer_for: Callable[[Path], str]) -> str | Files:
    if source == OWN_FRAME:
        return source
    name = re.sub(r"^(?:file|buf)://", "", source)
    if sampler_type == CUBE and "{}" in name:
        for faces in _FACE_NAMES:
            files = tuple(absolute(name.replace("{}", face), folder) for face in faces.split())
            if all(map(os.path.lexists, files)):
                return Files(files)
        raise InputError(f"cannot find the six faces of {quoted(name)}")
    file = absolute(name, folder)
    if file.suffix.lower() in TRACK_SUFFIXES:
        return AUDIO
    return buffer_for(file) if is_shader(file) else str(file)


def _uniform(said: str, place: str) -> tuple[Param, str]:
    """Reads a parameter from text such as "float speed = 1.0 in { 0.0, 5.0 }"."""
    found = _UNIFORM.fullmatch(said)
    glsl_type = found[1].replace("color3", "vec3") if found else ""
    if not found or not SLIDER_TYPE.fullmatch(glsl_type):
        raise InputError(f"{place}: write it as #iUniform float speed = 1.0 in {{ 0.0, 5.0 }}")
    default = (found[3] or "").replace("color3", "vec3")
    param = slider(found[2], glsl_type, f"{default} [{found[4]}]" if found[4] else default, place)
    if found[1] == "color3" and isinstance(param, Vector):
        colour = Colour(param.name, None, param.help)
        param = replace(colour, default=colour.clip(param.default))
    return param, glsl_type
