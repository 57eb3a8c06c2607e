"""The window itself: moderngl-window on glfw, with what its backend leaves out."""

import os
import sys
import warnings

import glfw
from moderngl_window.context.glfw.window import Window

from demofx.errors import DemofxError, InputError
from demofx.gl.context import DRIVER_ADVICE
from demofx.sizes import Size, fit

_NO_DISPLAY = "there is no display to open a window on; `demofx render` writes pictures without one"


class Display:
    def __init__(self, size: Size, monitor: int | None, transparent: bool) -> None:
        """`monitor` counts from 1. With none, fullscreen is wherever the window is."""
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise DemofxError(_NO_DISPLAY)
        warnings.simplefilter("ignore", glfw.GLFWError)  # failures are reported below, in one line
        if not glfw.init():
            raise DemofxError(_NO_DISPLAY)
        monitors = glfw.get_monitors()
        if monitor is not None and not 1 <= monitor <= len(monitors):
            raise InputError(f"there is no monitor {monitor}; choose from 1 to {len(monitors)}")
        home = monitors[(monitor or 1) - 1]
        left, top, *room = glfw.get_monitor_workarea(home)
        if size[0] > room[0] or size[1] > room[1]:
            size = fit(size, (room[0], room[1]))[2:]
        glfw.window_hint(glfw.AUTO_ICONIFY, False)  # a show stays up while another program has the focus
        glfw.window_hint(glfw.TRANSPARENT_FRAMEBUFFER, transparent)
        try:
            self.window = Window(title="demofx", size=size, vsync=True)
        except (ValueError, RuntimeError) as error:
            raise DemofxError(f"no OpenGL 3.3 window ({error}). {DRIVER_ADVICE}") from None
        self.window.exit_key = self.window.fullscreen_key = None
        self.ctx = self.window.ctx
        self.handle = self.window._window
        if monitor is not None:
            self.window.position = left + (room[0] - size[0]) // 2, top + (room[1] - size[1]) // 2
        self._windowed = (*self.window.position, *size)

    @property
    def pixels(self) -> Size:
        """The framebuffer, which on HiDPI is larger than the window's own units."""
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    @property
    def pixels_per_unit(self) -> float:
        return float(self.pixels[0] / max(glfw.get_window_size(self.handle)[0], 1))

    @property
    def text_scale(self) -> float:
        """How much larger text must be in window units. macOS scales the units themselves."""
        return float(glfw.get_window_content_scale(self.handle)[0] / (self.pixels_per_unit or 1))

    @property
    def minimised(self) -> bool:
        return bool(glfw.get_window_attrib(self.handle, glfw.ICONIFIED)) or 0 in self.pixels

    @property
    def fullscreen(self) -> bool:
        return bool(glfw.get_window_monitor(self.handle))

    def _distance_to(self, monitor: object) -> float:
        (x, y), (width, height) = glfw.get_window_pos(self.handle), glfw.get_window_size(self.handle)
        (left, top), size = glfw.get_monitor_pos(monitor), glfw.get_video_mode(monitor).size
        x, y = x + width / 2 - left, y + height / 2 - top
        return float(max(-x, x - size.width, 0) + max(-y, y - size.height, 0))

    def toggle_fullscreen(self) -> None:
        if self.fullscreen:
            glfw.set_window_monitor(self.handle, None, *self._windowed, glfw.DONT_CARE)
        else:
            self._windowed = (*glfw.get_window_pos(self.handle), *glfw.get_window_size(self.handle))
            monitor = min(glfw.get_monitors(), key=self._distance_to)
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(self.handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        glfw.swap_interval(1)  # some drivers forget it
