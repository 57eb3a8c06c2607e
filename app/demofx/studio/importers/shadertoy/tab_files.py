"""A project whose tabs are plain text: a single shader, or an Image.glsl with others beside it.

Nothing records its wiring, so that comes from comments and directives, and from what cannot be otherwise.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from demofx.core.errors import InputError
from demofx.core.gl.source import ShaderError
from demofx.core.paths import BUILT_IN_TEXTURES, NOTHING, locate
from demofx.studio import limits
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.passes.samplers import CUBE, FLAT, LINEAR, TILED, VOLUME, Sampling
from demofx.studio.importers.passes.steps import AUDIO, KEYBOARD, OWN_FRAME, Channel
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.shadertoy import vscode
from demofx.studio.importers.shadertoy.project import (
    BACKBUFFER,
    SAMPLINGS,
    Tab,
    assembled,
    code_of,
    keyword_of,
    notices_for,
)
from demofx.studio.importers.sniffing import COMMON, IMAGE, SOUND, tab_name
from demofx.studio.importers.stand_ins import NOISE_VOLUME, SURROUNDINGS

_WIRING = re.compile(r"^[ \t]*//[ \t]*(iChannel\d) *[:=] *(.{1,400})", re.MULTILINE)
_BUFFER = re.compile(r"buf(?:fer)?[ _-]?[a-d](?:\.glsl)?(?![\w-]|\.\w)", re.IGNORECASE)
_SETTINGS = {*SAMPLINGS, "clamp", "repeat"}
_KEYWORDS = {OWN_FRAME, AUDIO, KEYBOARD, NOTHING, *BUILT_IN_TEXTURES}
_SOLIDS = {"cube": CUBE, "cubemap": CUBE, "volume": VOLUME}
_UNSET = {FLAT: "landscape", CUBE: SURROUNDINGS, VOLUME: NOISE_VOLUME}
_GLSL_VIEWER_BUFFER = re.compile(r"u_(?:double)?[bB]uffer\d+")


def read(path: Path, texts: Mapping[str, Text], image_code: Code | None = None) -> UserShader:
    """`texts` are by the names of their tabs. `image_code` saves reading the Image tab a second time."""
    project = _Project(dict(texts), notices_for(path, list(texts)))
    for name in sorted(texts.keys() - {IMAGE, COMMON, SOUND}):
        project.open(name)
    project.open(IMAGE, image_code)
    tabs = [tab for tab in project.tabs if tab.name != IMAGE] + [project.opened[IMAGE]]
    buffers = [tab.name for tab in tabs[:-1] if tab.name in texts]
    for tab in tabs:
        _wire_the_rest(tab, buffers)
    files = {path, *(text.file for text in project.texts.values() if text.may_include)}
    summary = "A Shadertoy shader" if "mainImage" in tabs[-1].code.defined else "A fragment shader"
    return assembled(path, summary, tabs, files, project.notices)


class _Project:
    def __init__(self, texts: dict[str, Text], notices: list[str]) -> None:
        self.texts, self.notices = texts, notices
        self.opened: dict[str, Tab] = {}
        self.tabs: list[Tab] = []  # in the order that they run
        self._common = [texts[COMMON]] if COMMON in texts else []

    def open(self, name: str, code: Code | None = None) -> None:
        """Adds a tab, with the wiring that its text gives."""
        text = self.texts[name]
        code = code or code_of([*self._common, text])
        if any(directive[0].text == "iKeyboard" for directive in code.program.directives):
            code = code_of([vscode.keyboard_functions(), *self._common, text])
        self.opened[name] = tab = Tab(name, text.file, code)
        samplers = tab.samplers
        tab.channels.update(_commented(text, samplers, self.texts))
        self.notices += vscode.obey(tab, samplers, self._buffer_for, may_read=text.may_include)
        self.tabs.append(tab)

    def _buffer_for(self, file: Path) -> str:
        """The keyword for a shader that a directive names. It runs before the one that asks."""
        name = next((name for name, text in self.texts.items() if text.file == file), None)
        if name in (COMMON, SOUND):
            raise InputError(f"the {name} tab draws nothing to read")
        if name is None:
            if len(self.texts) >= limits.SHADER_PASSES:
                raise InputError(f"the shaders that feed it are past the limit of {limits.SHADER_PASSES}")
            name = f"Buffer {len(self.texts)}"
            self.texts[name] = Text.read(file)
            self.open(name)
        return keyword_of(name)


def _commented(
    text: Text, samplers: Mapping[str, str], tabs: Collection[str]
) -> Iterator[tuple[str, Channel]]:
    """Reads channels from lines such as "// iChannel0: Buffer A, nearest".

    Other words make a line mere prose.
    """
    for found in _WIRING.finditer(text.code):
        if (name := found[1]) not in samplers:
            continue
        said, *rest = (part.strip() for part in found[2].split(","))
        settings = set(" ".join(rest).lower().split())
        if buffer := _BUFFER.match(said):
            tab = str(tab_name(buffer[0].partition(".")[0]))
            if tab not in tabs:
                line = text.code.count("\n", 0, found.start()) + 1
                advice = f"save it as {tab}.glsl, beside an Image.glsl"
                raise ShaderError(text.file, line, f"{name} reads {tab}, which is missing; {advice}")
            yield name, Channel(keyword_of(tab), FLAT, _sampling(settings, LINEAR))
        elif not settings <= _SETTINGS:
            continue
        elif (word := said.lower()) in _SOLIDS:
            yield (
                name,
                Channel(_UNSET[_SOLIDS[word]], _SOLIDS[word], _sampling(settings, TILED)),
            )
        elif word in _KEYWORDS or (text.may_include and _names_a_file(said, text.file.parent)):
            usual = LINEAR if word in (OWN_FRAME, AUDIO, KEYBOARD) else TILED
            sampler_type = CUBE if samplers[name] == CUBE else FLAT
            yield name, Channel(locate(said, text.file.parent), sampler_type, _sampling(settings, usual))


def _names_a_file(said: str, folder: Path) -> bool:
    """Words with spaces between them are a remark, unless there is such a file."""
    return bool(re.fullmatch(r"\S+\.\w+", said)) or (" " in said and os.path.lexists(folder / said))


def _sampling(settings: set[str], usual: Sampling) -> Sampling | None:
    if not settings & _SETTINGS:
        return None
    chosen = next((SAMPLINGS[word] for word in SAMPLINGS if word in settings), usual)
    return chosen._replace(repeats="repeat" in settings or (usual.repeats and "clamp" not in settings))


def _wire_the_rest(tab: Tab, buffers: list[str]) -> None:
    """A stock picture goes only where no buffer could be meant."""
    for name, sampler_type in tab.samplers.items():
        if name in tab.channels:
            continue
        feeds = {
            keyword_of(tab.name) if channel.feed == OWN_FRAME else channel.feed
            for channel in tab.channels.values()
        }
        unread = [buffer for buffer in buffers if keyword_of(buffer) not in feeds]
        may_be_buffer = sampler_type == FLAT and name.startswith("iChannel")
        if _GLSL_VIEWER_BUFFER.fullmatch(name):
            raise ShaderError(
                tab.file, None, f"{name} is one of glslViewer's buffers, which demofx cannot run"
            )
        if name == BACKBUFFER and sampler_type == FLAT:
            tab.channels[name] = Channel(OWN_FRAME)
        elif may_be_buffer and len(buffers) == 1 and name == "iChannel0" and unread:
            tab.channels[name] = Channel(keyword_of(buffers[0]))
        elif name not in tab.code.names:  # only its size may be asked for, and that is likely the buffers'
            tab.channels[name] = Channel(keyword_of(buffers[0]) if buffers else _UNSET[FLAT])
        elif may_be_buffer and unread:
            advice = f'add a line such as "// {name}: {unread[0]}", or "// {name}: noise" for a picture'
            raise ShaderError(tab.file, None, f"nothing says what {name} reads; {advice}")
        else:
            tab.channels[name] = Channel(_UNSET[sampler_type], sampler_type)
            if sampler_type == FLAT:
                tab.unset.append(name)
            else:
                tab.missing[name] = "a cube map" if sampler_type == CUBE else "a volume"
