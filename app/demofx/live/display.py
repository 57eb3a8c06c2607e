"""The window itself: moderngl-window on glfw, with what its backend leaves out."""

import os
import string
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import imgui_bundle  # noqa: F401  # isort: skip  # it brings a GLFW, which the glfw package must then use
import glfw
from moderngl_window.context.glfw.window import Window

from demofx.core.errors import DemofxError, InputError
from demofx.core.sizes import Box, Size, fit
from demofx.gl.context import DRIVER_ADVICE
from demofx.live.mouse import Mouse

_NO_DISPLAY = "there is no display to open a window on; `demofx render` writes pictures without one"

_SHORTCUT = glfw.MOD_CONTROL | glfw.MOD_ALT | glfw.MOD_SUPER
_KEY_NAMES = {
    **{ord(name): name for name in string.ascii_uppercase + string.digits},
    glfw.KEY_TAB: "Tab",
    glfw.KEY_SPACE: "Space",
    glfw.KEY_PERIOD: "Full stop",
    glfw.KEY_ESCAPE: "Esc",
    glfw.KEY_LEFT: "Left",
    glfw.KEY_RIGHT: "Right",
}
_BROWSER_CODES = {
    **{ord(name): ord(name) for name in string.ascii_uppercase + string.digits + " "},
    **{glfw.KEY_LEFT: 37, glfw.KEY_UP: 38, glfw.KEY_RIGHT: 39, glfw.KEY_DOWN: 40},
    **{glfw.KEY_BACKSPACE: 8, glfw.KEY_ENTER: 13, glfw.KEY_LEFT_SHIFT: 16, glfw.KEY_LEFT_CONTROL: 17},
    **{glfw.KEY_PAGE_UP: 33, glfw.KEY_PAGE_DOWN: 34, glfw.KEY_END: 35, glfw.KEY_HOME: 36},
    **{glfw.KEY_EQUAL: 187, glfw.KEY_COMMA: 188, glfw.KEY_MINUS: 189, glfw.KEY_PERIOD: 190},
}


class Monitor(NamedTuple):
    number: int  # from 1
    name: str
    size: Size
    rate: int  # Hz
    scale: float


def _within(size: Size, room: Size) -> Size:
    return fit(size, room)[2:] if size[0] > room[0] or size[1] > room[1] else size


def _start_glfw() -> None:
    warnings.simplefilter("ignore", glfw.GLFWError)  # failures are reported in one line
    is_linux = sys.platform == "linux"
    if (is_linux and not os.environ.get("DISPLAY")) or not glfw.init():
        if is_linux and os.environ.get("WAYLAND_DISPLAY"):
            raise DemofxError("under Wayland the window needs XWayland: install it, or turn it on")
        raise DemofxError(_NO_DISPLAY)


def monitors() -> list[Monitor]:
    try:
        _start_glfw()
    except DemofxError:
        return []
    found = []
    for number, monitor in enumerate(glfw.get_monitors(), 1):
        mode, name = glfw.get_video_mode(monitor), glfw.get_monitor_name(monitor).decode(errors="replace")
        scale = glfw.get_monitor_content_scale(monitor)[0]
        found.append(Monitor(number, name, (mode.size.width, mode.size.height), mode.refresh_rate, scale))
    return found


def monitor_numbered(number: int) -> object:
    """Counted from 1."""
    found = glfw.get_monitors()
    if not 1 <= number <= len(found):
        raise InputError(f"there is no monitor {number}; choose from 1 to {len(found)}")
    return found[number - 1]


class Display:
    def __init__(self, size: Size, monitor: int | None, transparent: bool) -> None:
        """`monitor` counts from 1. With none, fullscreen is wherever the window is."""
        _start_glfw()
        area = Box(*glfw.get_monitor_workarea(monitor_numbered(1 if monitor is None else monitor)))
        glfw.window_hint(glfw.AUTO_ICONIFY, False)  # a show stays up while another program has the focus
        glfw.window_hint(glfw.TRANSPARENT_FRAMEBUFFER, transparent)
        try:
            self.window = Window(title="demofx", size=_within(size, area[2:]), vsync=True, visible=False)
        except (ValueError, RuntimeError) as error:
            raise DemofxError(f"no OpenGL 3.3 window ({error}). {DRIVER_ADVICE}") from None
        self.window.exit_key = self.window.fullscreen_key = None
        self.ctx = self.window.ctx
        self.handle = self.window._window
        self._centre_in(area)
        self.window.visible = True
        self._windowed = (*self.window.position, *glfw.get_window_size(self.handle))

    def _centre_in(self, area: Box) -> None:
        """Only now is the size known: X11 and Windows have enlarged the window by the display's scale."""
        left, top, right, bottom = glfw.get_window_frame_size(self.handle)
        room = area.width - left - right, area.height - top - bottom
        width, height = _within(glfw.get_window_size(self.handle), room)
        glfw.set_window_size(self.handle, width, height)
        glfw.set_window_pos(
            self.handle, area.x + left + (room[0] - width) // 2, area.y + top + (room[1] - height) // 2
        )

    def connect(
        self,
        mouse: Mouse,
        press: Callable[[str, bool], None],
        key_code: Callable[[int, bool], None],
        drop: Callable[[Path], None],
        expose: Callable[[], None],
    ) -> None:
        """`press` gets a key's name and whether Shift is held, and `key_code` a browser's code for it."""

        def on_key(_: object, key: int, scancode: int, action: int, modifiers: int) -> None:
            is_undo = key == glfw.KEY_Z and bool(modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER))
            if action == glfw.PRESS and key in _KEY_NAMES and (is_undo or not modifiers & _SHORTCUT):
                press(_KEY_NAMES[key], is_undo or bool(modifiers & glfw.MOD_SHIFT))
            if action != glfw.REPEAT and key in _BROWSER_CODES:
                key_code(_BROWSER_CODES[key], action == glfw.PRESS)

        def on_drop(_: object, names: list[str]) -> None:
            for name in names:
                drop(Path(name))

        window = self.window
        window.mouse_position_event_func = window.mouse_drag_event_func = mouse.move
        window.mouse_press_event_func, window.mouse_release_event_func = mouse.press, mouse.release
        self._on_key = on_key
        self.listen_to_keys_of(self.handle)
        glfw.set_drop_callback(self.handle, on_drop)
        glfw.set_window_refresh_callback(self.handle, lambda _: expose())

    def listen_to_keys_of(self, window: object) -> None:
        glfw.set_key_callback(window, self._on_key)

    def wait(self, seconds: float) -> None:
        """Until there is input, or `wake` is called."""
        glfw.wait_events_timeout(seconds)

    def wake(self) -> None:
        """From any thread."""
        glfw.post_empty_event()

    def show_cursor(self, shown: bool) -> None:
        if shown != self.window.cursor:
            self.window.cursor = shown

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
