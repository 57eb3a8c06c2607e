"""The uniforms that each format's own host sets: time, size, mouse and the like."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from demofx.core.clock import TICK_SECONDS
from demofx.core.sizes import Size
from demofx.core.sound import SAMPLE_RATE

CHANNELS = [f"iChannel{index}" for index in range(10)]  # the site has four, and the VS Code extension ten


class Moment(NamedTuple):
    """What a pass is told about the frame that it draws."""

    size: Size
    seconds: float
    frame: int
    date: tuple[int, int, int, float]  # year, month from 1, day, second of the day
    mouse: tuple[float, float, float, float]  # as Shadertoy's iMouse
    pointer: tuple[float, float]  # 0 to 1 from the bottom left, pressed or not
    sizes: Mapping[str, tuple[int, int, int]]  # of its channels


class HostUniform(NamedTuple):
    type: str
    value: Callable[[Moment], Any]


def _channel_size(name: str) -> Callable[[Moment], tuple[int, int, int]]:
    return lambda now: now.sizes.get(name, (0, 0, 0))


_TIME = HostUniform("float", lambda now: now.seconds)
_TIME_STEP = HostUniform("float", lambda _: TICK_SECONDS)
_FRAME = HostUniform("int", lambda now: now.frame)
_SIZE = HostUniform("vec2", lambda now: (*now.size, 1))
_WEB_DATE = HostUniform("vec4", lambda now: (now.date[0], now.date[1] - 1, *now.date[2:]))  # months from 0

# A shader of the format may use these without declaring them.
SHADERTOY = {
    "iResolution": _SIZE._replace(type="vec3"),
    "iTime": _TIME,
    "iGlobalTime": _TIME,  # its old name on the site
    "iTimeDelta": _TIME_STEP,
    "iFrameRate": HostUniform("float", lambda _: 1 / TICK_SECONDS),
    "iFrame": _FRAME,
    "iMouse": HostUniform("vec4", lambda now: now.mouse),
    "iDate": _WEB_DATE,
    "iSampleRate": HostUniform("float", lambda _: SAMPLE_RATE),
    "iChannelTime": HostUniform(f"float[{len(CHANNELS)}]", lambda now: [now.seconds] * len(CHANNELS)),
    "iChannelResolution": HostUniform(
        f"vec3[{len(CHANNELS)}]", lambda now: [_channel_size(name)(now) for name in CHANNELS]
    ),
}
ISF = {
    "RENDERSIZE": _SIZE,
    "TIME": _TIME,
    "TIMEDELTA": HostUniform("float", lambda now: TICK_SECONDS if now.frame else 0),
    "FRAMEINDEX": _FRAME,
    "DATE": HostUniform("vec4", lambda now: now.date),
}
TRANSITION = {"ratio": HostUniform("float", lambda now: now.size[0] / now.size[1])}

# GLSL Sandbox, The Book of Shaders and glslViewer. These are the host's wherever they are declared.
SANDBOX = {
    "time": _TIME,
    "resolution": _SIZE,
    "mouse": HostUniform("vec2", lambda now: now.pointer),
    "surfaceSize": HostUniform("vec2", lambda now: (now.size[0] / now.size[1], 1)),
    "u_time": _TIME,
    "u_delta": _TIME_STEP,
    "u_frame": _FRAME,
    "u_date": _WEB_DATE,
    "u_resolution": _SIZE,
    "u_mouse": HostUniform("vec2", lambda now: (now.pointer[0] * now.size[0], now.pointer[1] * now.size[1])),
    **{f"u_tex{index}Resolution": HostUniform("vec2", _channel_size(f"u_tex{index}")) for index in range(10)},
}

HOST_UNIFORMS = SHADERTOY | ISF | TRANSITION | SANDBOX
DATES = {"iDate", "DATE", "u_date"}


def as_type(value: Any, glsl_type: str) -> Any:
    """For the type that a shader chose: ports often take iResolution as a vec2, or iFrame as a float."""
    if glsl_type.endswith("]"):
        return np.array(value, "f4")
    cast = {"i": int, "u": int, "b": bool}.get(glsl_type[0], float)
    if "vec" not in glsl_type:
        return cast(value)
    return tuple(map(cast, (*value, 0, 0)[: int(glsl_type[-1])]))
