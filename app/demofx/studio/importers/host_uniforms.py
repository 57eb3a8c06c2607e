"""The uniforms that each format's own host sets: time, size, mouse and the like."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from demofx.core.clock import TICK_SECONDS
from demofx.core.effect.params import Vector
from demofx.studio.importers.passes.steps import FrameInfo
from demofx.studio.show.sound import SAMPLE_RATE

CHANNELS = [f"iChannel{index}" for index in range(10)]  # the site has four, and the VS Code extension ten


# Pictures never depend on a real clock, so the date is a parameter. The window sets it when it opens.
START_DATE = Vector(
    "start_date",
    (2000, 1, 1, 0),
    "Year, month, day and second of the day at time 0",
    (1, 1, 1, 0),
    (9000, 12, 31, 86400),
)


class HostUniform(NamedTuple):
    type: str
    value: Callable[[FrameInfo], Any]


def _date(frame_info: FrameInfo, january: int) -> tuple[int, int, int, float]:
    """Year, month, day and second of the day."""
    year, month, day, second = frame_info.values.get(START_DATE.name, START_DATE.default)
    now = datetime(int(year), int(month), 1) + timedelta(
        days=int(day) - 1, seconds=second + frame_info.seconds
    )
    seconds = now.hour * 3600 + now.minute * 60 + now.second + now.microsecond / 1e6
    return now.year, now.month - 1 + january, now.day, seconds


def _channel_size(name: str) -> Callable[[FrameInfo], tuple[int, int, int]]:
    return lambda now: now.sizes.get(name, (0, 0, 0))


_TIME = HostUniform("float", lambda now: now.seconds)
_TIME_STEP = HostUniform("float", lambda _: TICK_SECONDS)
_FRAME = HostUniform("int", lambda now: now.frame)
_SIZE = HostUniform("vec2", lambda now: (*now.size, 1))
_WEB_DATE = HostUniform("vec4", lambda now: _date(now, january=0))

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
    "DATE": HostUniform("vec4", lambda now: _date(now, january=1)),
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
