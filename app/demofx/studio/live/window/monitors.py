"""The monitors that are plugged in."""

import ctypes
import os
import sys
import warnings
from typing import Any, NamedTuple

import glfw

from demofx.core.errors import DemofxError, InputError
from demofx.core.sizes import Box

_NO_DISPLAY = "there is no display to open a window on; `demofx render` writes pictures without one"
USUAL_RATE = 60  # Hz, for a monitor that does not say


class Monitor(NamedTuple):
    """A monitor, as it was when it was listed."""

    handle: Any
    name: str  # two may have the same
    area: Box  # on the desktop, in window units
    rate: int  # Hz
    scale: float

    @property
    def identity(self) -> tuple[int, str]:
        """The same for as long as it stays plugged in."""
        return ctypes.addressof(self.handle.contents), self.name


def start_glfw() -> None:
    warnings.simplefilter("ignore", glfw.GLFWError)  # failures are reported in one line
    is_linux = sys.platform == "linux"
    if (is_linux and not os.environ.get("DISPLAY")) or not glfw.init():
        if is_linux and os.environ.get("WAYLAND_DISPLAY"):
            raise DemofxError("under Wayland the window needs XWayland: install it, or turn it on")
        raise DemofxError(_NO_DISPLAY)


def monitors() -> list[Monitor]:
    """Users count them from 1, in this order."""
    start_glfw()
    return [
        Monitor(
            handle,
            glfw.get_monitor_name(handle).decode(errors="replace"),
            Box(*glfw.get_monitor_pos(handle), *mode.size),
            mode.refresh_rate if mode.refresh_rate > 1 else USUAL_RATE,
            glfw.get_monitor_content_scale(handle)[0],
        )
        for handle in glfw.get_monitors()
        if (mode := glfw.get_video_mode(handle))
    ]


def monitor_numbered(number: int) -> Monitor:
    found = monitors()
    if not 1 <= number <= len(found):
        choice = f"choose from 1 to {len(found)}" if found[1:] else "there is one, so leave the number out"
        raise InputError(f"there is no monitor {number}; {choice}")
    return found[number - 1]


def area_of(window: object) -> Box:
    return Box(*glfw.get_window_pos(window), *glfw.get_window_size(window))


def monitor_under(window: object, among: list[Monitor]) -> Monitor | None:
    """The nearest to its centre."""
    box = area_of(window)

    def distance(monitor: Monitor) -> float:
        left, top, width, height = monitor.area
        x, y = box.x + box.width / 2 - left, box.y + box.height / 2 - top
        return max(-x, x - width, 0) + max(-y, y - height, 0)

    return min(among, key=distance, default=None)


class Tracker:
    """Follows one monitor as it is unplugged and comes back, and never mistakes its twin for it."""

    def __init__(self, monitor: Monitor) -> None:
        self._identity: tuple[int, str] | None = monitor.identity  # None while it is away
        self._name = monitor.name
        self._twins: set[tuple[int, str]] = set()  # the others of that name

    def find(self, among: list[Monitor]) -> Monitor | None:
        named = {monitor.identity: monitor for monitor in among if monitor.name == self._name}
        if self._identity not in named:
            newcomers = (identity for identity in named if identity not in self._twins)
            self._identity = next(newcomers) if len(named) > len(self._twins) else None
        if self._identity or len(named) == len(self._twins):
            self._twins = named.keys() - {self._identity}
        return named[self._identity] if self._identity else None
