"""A project's tabs, once they are wired, as passes and parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from demofx.core.effect.params import ColourSpace, Image, Param
from demofx.core.effect.pass_list import buffer_named
from demofx.core.errors import InputError
from demofx.core.gl.source import ShaderError, read_shader
from demofx.core.paths import NOTHING, SHADERS
from demofx.studio import limits
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.samplers import sampler_types
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.host_uniforms import CHANNELS, SANDBOX, SHADERTOY
from demofx.studio.importers.passes.samplers import CUBE, FLAT, LINEAR, MIPMAP, NEAREST, VOLUME
from demofx.studio.importers.passes.steps import (
    AUDIO,
    KEYBOARD,
    KEYBOARD_AND_RELEASES,
    OWN_FRAME,
    PREVIOUS_FRAME,
    Channel,
    Parameter,
    Step,
)
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.sliders import added_uniforms
from demofx.studio.importers.sniffing import CUBE_TAB, IMAGE, SOUND
from demofx.studio.importers.stand_ins import STAND_INS
from demofx.studio.importers.translation import WEBGL, date_params, host_uniforms, quad_step

SAMPLINGS = {"nearest": NEAREST, "linear": LINEAR, "mipmap": MIPMAP}  # by the site's names
BACKBUFFER = "backbuffer"  # GLSL Sandbox's name for the previous frame
MUSIC_NOTICE = "it hears what --audio plays, and not the music that it names"

VS_CODE_DIRECTIVES = re.compile(r"iChannel\d|iUniform|iKeyboard|iSound|StrictCompatibility")


@dataclass
class Tab:
    name: str  # as on the site: "Image", "Buffer A"
    file: Path
    code: Code
    channels: dict[str, Channel] = field(default_factory=dict)  # a feed that is a string is only the default
    sliders: list[tuple[Param, str]] = field(default_factory=list)  # from directives, with their GLSL types
    missing: dict[str, str] = field(default_factory=dict)  # by channel: what a stand-in is there for
    unset: list[str] = field(default_factory=list)  # channels that nothing is said of

    @property
    def samplers(self) -> dict[str, str]:
        """The types of those that it uses or declares, as far as its code tells."""
        code = self.code
        own = {variable.name for variable in code.globals()} | code.defined
        measured = CHANNELS[:4] if "iChannelResolution" in code.names else []
        names = [name for name in CHANNELS if (name in code.names or name in measured) and name not in own]
        declared = {
            variable.name: variable.declaration.type
            for variable in code.globals("uniform")
            if variable.declaration.type in (FLAT, CUBE, VOLUME) and not variable.is_array
        }
        return dict.fromkeys(names, FLAT) | (sampler_types(code, names) if names else {}) | declared

    def param_name(self, channel: str) -> str:
        """A name such as bufferA_iChannel0. A sampler with a name of the user's own is shared by all tabs."""
        if self.name == IMAGE or channel not in CHANNELS:
            return channel
        return f"{self.name.replace('Buffer ', 'buffer', 1)}_{channel}"


def code_of(texts: Sequence[Text]) -> Code:
    """A tab, after the Common tab if there is one."""
    code = Code(preprocessed(texts, WEBGL, VS_CODE_DIRECTIVES))
    if "mainImage" in code.program.macros - code.defined:
        *before, own = texts
        wrapped = own._replace(code=f"{own.code}\n\n{read_shader(SHADERS / 'user/shadertoy_macro.glsl')}")
        return Code(preprocessed([*before, wrapped], WEBGL, VS_CODE_DIRECTIVES))
    return code


def keyword_of(tab: str) -> str:
    """What reads a tab's buffer."""
    return PREVIOUS_FRAME if tab == IMAGE else buffer_named(tab.removeprefix("Buffer ").lower())


def notices_for(path: Path, tab_names: Sequence[str]) -> list[str]:
    """Notices of the tabs that are not run. A tab that the picture needs is refused."""
    if CUBE_TAB in tab_names:
        raise InputError(f"{path} has a {CUBE_TAB} tab, which demofx cannot run")
    return ["its Sound tab is skipped"] if SOUND in tab_names else []


def assembled(
    path: Path, summary: str, tabs: Sequence[Tab], files: set[Path], notices: Sequence[str]
) -> UserShader:
    """`tabs` are in the order that they run, with the Image last."""
    if len(tabs) > limits.SHADER_PASSES:
        raise InputError(f"{path}: {len(tabs)} passes are past the limit of {limits.SHADER_PASSES}")
    keywords = (OWN_FRAME, AUDIO, KEYBOARD, NOTHING, *(keyword_of(tab.name) for tab in tabs[:-1]))
    params: dict[str, Param] = {}
    types: dict[str, str] = {}
    steps = [_step(tab, keywords, params, types) for tab in tabs]
    return UserShader(
        path,
        summary,
        (*params.values(), *date_params(steps)),
        tuple(steps),
        frozenset(files.union(*(tab.code.program.includes for tab in tabs))),
        ignores_alpha=True,
        notices=tuple(notices),
        unset=tuple(dict.fromkeys(tab.param_name(name) for tab in tabs for name in tab.unset)),
        stand_ins={tab.param_name(name): what for tab in tabs for name, what in tab.missing.items()},
    )


def _step(tab: Tab, keywords: tuple[str, ...], params: dict[str, Param], types: dict[str, str]) -> Step:
    """Adds to the project's `params`, and to their GLSL `types`, which all tabs must agree on."""
    uniforms = host_uniforms(tab.code, SHADERTOY)
    channels, images = _channels(tab, keywords)
    for param, glsl_type in [*added_uniforms(tab.code, uniforms), *tab.sliders, *images]:
        params.setdefault(param.name, param)
        if types.setdefault(param.name, glsl_type) != glsl_type:
            raise ShaderError(tab.file, None, f"{param.name} is declared with two types")
        if not isinstance(param, Image):
            uniforms[param.name] = glsl_type
    uniforms |= {name: channel.type for name, channel in channels.items()}
    step = quad_step(tab.code, tab.file, uniforms, _entry(tab, uniforms))
    return replace(
        step,
        channels=channels,
        target=None if tab.name == IMAGE else keyword_of(tab.name),
        persistent=True,
        dtype="f1" if BACKBUFFER in channels else "f4",  # Sandbox's shaders rely on 8 bits' clamping
        keeps_undrawn=True,
    )


def _channels(tab: Tab, keywords: tuple[str, ...]) -> tuple[dict[str, Channel], list[tuple[Param, str]]]:
    """A tab's channels. Each becomes an image parameter, but for volumes and those made of several files."""
    channels = dict(tab.channels)
    images: list[tuple[Param, str]] = []
    for name, channel in tab.channels.items():
        if isinstance(feed := channel.feed, str) and channel.type != VOLUME:
            own = (feed,) if feed in (*STAND_INS, PREVIOUS_FRAME, KEYBOARD_AND_RELEASES) else ()
            help = "An image, a video, an effect, or self, audio or keyboard"
            image = Image(
                tab.param_name(name), feed, help, ColourSpace.SRGB, mipmaps=True, keywords=keywords + own
            )
            images.append((image, channel.type))
            channels[name] = replace(channel, feed=Parameter(image.name))
    return channels, images


def _entry(tab: Tab, uniforms: Mapping[str, str]) -> str:
    """A main beside mainImage is left from another host. It is run only if it is a host that we stand for."""
    defined = tab.code.defined
    if "main" in defined and ("mainImage" not in defined or uniforms.keys() & SANDBOX):
        return "user/own_main.glsl"
    if "mainImage" not in defined:
        raise ShaderError(tab.file, None, f"the {tab.name} tab has no mainImage function")
    return "user/shadertoy_main.glsl"
