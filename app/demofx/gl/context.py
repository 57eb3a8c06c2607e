"""Headless OpenGL 3.3 contexts, on hardware where there is any."""

import sys
from typing import Any

import moderngl

from demofx import limits
from demofx.errors import DemofxError

_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software")
_MOST_EGL_DEVICES = 16

DRIVER_ADVICE = (
    "Install your graphics card's driver, or Mesa "
    "(Debian and Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri)"
)


def renderer_name(ctx: moderngl.Context) -> str:
    return str(ctx.info["GL_RENDERER"])


def longest_side(ctx: moderngl.Context) -> int:
    """The largest texture side that both demofx and the driver allow."""
    return min(limits.PICTURE_SIDE, int(ctx.info["GL_MAX_TEXTURE_SIZE"]))


def make_current(ctx: moderngl.Context) -> None:
    """GL calls go to the thread's current context, whichever object they are made on."""
    ctx.__enter__()  # type: ignore[no-untyped-call]


def _candidates() -> list[dict[str, Any]]:
    if sys.platform != "linux":
        return [{}]
    # The unversioned library names exist only where -dev packages are installed.
    egl = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    return [{**egl, "device_index": index} for index in range(_MOST_EGL_DEVICES)]


def create_headless() -> moderngl.Context:
    """The first hardware device that works, or else the first software one."""
    found: list[moderngl.Context] = []
    failures: list[Exception] = []
    for settings in _candidates():
        try:
            found.append(moderngl.create_context(require=330, standalone=True, **settings))
        except Exception as error:  # glcontext raises nothing narrower
            failures.append(error)
            continue
        if not any(word in renderer_name(found[-1]).lower() for word in _SOFTWARE):
            found.reverse()
            break
    if not found:
        raise DemofxError(f"no OpenGL 3.3 driver ({failures[0]}). {DRIVER_ADVICE}")
    for spare in found[1:]:
        make_current(spare)
        spare.release()
    make_current(found[0])
    return found[0]
