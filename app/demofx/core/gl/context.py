"""Headless OpenGL 3.3 contexts, and the devices that they can be made on."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import moderngl

from .. import limits
from ..errors import DemofxError, InputError, quoted

DRIVER_ADVICE = {
    "win32": "Install the driver from the maker of your graphics chip; Windows' own has no OpenGL 3.3",
    "darwin": "Run it in a desktop session on the Mac itself, and not in a virtual machine",
}.get(
    sys.platform,
    "Install your graphics card's driver, or Mesa "
    "(Debian and Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri)",
)

FORKED = (
    "OpenGL does not work in a process forked from one that has used it; "
    'start workers with multiprocessing.get_context("spawn")'
)
_MOST_EGL_DEVICES = 16
_KINDS = ("discrete", "integrated", "software")  # the best first
# GL does not say what kind a device is, so this goes by its name.
_SOFTWARE = re.compile(r"llvmpipe|softpipe|swrast|software|swiftshader|basic render", re.IGNORECASE)
_DISCRETE = re.compile(
    r"nvidia|geforce|quadro|\bNV\w{2,3}\b|firepro|radeon(\(TM\))? (RX (?!vega (3|6|8|10|11)\b)|pro|R9|VII)"
    r"|\bnavi\d|polaris|\barc(\(TM\))? (pro )?[AB]\d",
    re.IGNORECASE,
)

_first_process: int | None = None  # the id of the process that loaded the GL driver


class Device(NamedTuple):
    number: int  # from 1
    name: str

    @property
    def kind(self) -> str:
        if is_software(self.name):
            return "software"
        return "discrete" if _DISCRETE.search(self.name) else "integrated"


def renderer_name(ctx: moderngl.Context) -> str:
    return str(ctx.info["GL_RENDERER"])


def is_software(name: str) -> bool:
    return bool(_SOFTWARE.search(name))


def longest_side(ctx: moderngl.Context) -> int:
    """The largest texture side that both demofx and the GL driver allow."""
    return min(limits.PICTURE_SIDE, int(ctx.info["GL_MAX_TEXTURE_SIZE"]))


def is_forked() -> bool:
    """Whether this process was forked from one that has used GL.

    A GL driver's threads do not survive a fork, and a call into it would wait for them for ever.
    """
    global _first_process
    _first_process = _first_process or os.getpid()
    return _first_process != os.getpid()


def _create(number: int) -> moderngl.Context:
    settings: dict[str, Any] = {}
    if sys.platform == "linux":  # the unversioned library names exist only where -dev packages are installed
        settings = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
        settings["device_index"] = number - 1
    return moderngl.create_context(require=330, standalone=True, **settings)


def _probe(failures: list[Exception]) -> Iterator[Device]:
    """Tries each device.

    Only EGL offers a choice; macOS and Windows give the device that the system picks.
    """
    for number in range(1, (_MOST_EGL_DEVICES if sys.platform == "linux" else 1) + 1):
        try:
            ctx = _create(number)
        except Exception as error:  # glcontext raises nothing narrower
            failures.append(error)
        else:
            yield Device(number, renderer_name(ctx))
            ctx.release()


@cache
def devices() -> tuple[Device, ...]:
    """The devices that can run OpenGL 3.3."""
    if is_forked():
        raise DemofxError(FORKED)
    failures: list[Exception] = []
    if found := tuple(_probe(failures)):
        return found
    raise DemofxError(f"no OpenGL 3.3 driver ({failures[0]}). {DRIVER_ADVICE}")


def default_device() -> Device:
    return min(devices(), key=lambda device: _KINDS.index(device.kind))


def create_headless(device: int | None = None) -> moderngl.Context:
    """A context with no window, on the device of that number or else on the best."""
    if is_forked():
        raise DemofxError(FORKED)
    if device is not None and device not in [found.number for found in devices()]:
        known = ", ".join(f"{found.number} ({found.name})" for found in devices())
        raise InputError(f"there is no device {quoted(device)}; choose from {known}")
    return _create(int(device or default_device().number))
