"""The windows: the main one, and the projector's. No other file uses glfw."""

import ctypes
import os
import string
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import imgui_bundle  # noqa: F401  # isort: skip  # it brings a GLFW, which the glfw package must then use
import glfw
import moderngl
from moderngl_window.context.glfw.window import Window

from demofx.core.errors import DemofxError, InputError, log
from demofx.core.sizes import Box, Size, fit
from demofx.gl.context import DRIVER_ADVICE
from demofx.live.mouse import Mouse

WINDOW_SIZE = (1280, 720)  # unless one is asked for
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

_PROJECTOR_TITLE = "demofx projector"  # it never changes, since OBS finds a window by its title

_READ_FRAMEBUFFER, _COLOUR_ATTACHMENT, _TEXTURE_2D = 0x8CA8, 0x8CE0, 0x0DE1
_COLOUR_BUFFER, _LINEAR, _COMMANDS_COMPLETE, _NO_TIMEOUT = 0x4000, 0x2601, 0x9117, 2**64 - 1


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


def _monitor_numbered(number: int) -> object:
    """Counted from 1."""
    found = glfw.get_monitors()
    if not 1 <= number <= len(found):
        raise InputError(f"there is no monitor {number}; choose from 1 to {len(found)}")
    return found[number - 1]


class Display:
    """moderngl-window on glfw, with what its backend leaves out."""

    def __init__(self, size: Size, monitor: int | None, transparent: bool) -> None:
        """`monitor` counts from 1. With none, fullscreen is wherever the window is."""
        _start_glfw()
        area = Box(*glfw.get_monitor_workarea(_monitor_numbered(1 if monitor is None else monitor)))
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


def _gl(name: str, *arguments: Any, result: Any = None) -> Callable[..., Any]:
    """moderngl has no fences, and no framebuffer in a context that only shares its textures."""
    return ctypes.CFUNCTYPE(result, *arguments)(glfw.get_proc_address(f"gl{name}"))


class Projector:
    """A second window, which holds the picture and nothing else."""

    def __init__(self, display: Display, monitor: int | None, size: Size) -> None:
        """Fullscreen on `monitor`, counted from 1, or else a plain window."""
        self._display = display
        screen = _monitor_numbered(monitor) if monitor else None
        self._monitor_name = screen and glfw.get_monitor_name(screen)
        for hint in (glfw.VISIBLE, glfw.FOCUS_ON_SHOW, glfw.SCALE_TO_MONITOR, glfw.TRANSPARENT_FRAMEBUFFER):
            glfw.window_hint(hint, False)
        self.handle = glfw.create_window(*size, _PROJECTOR_TITLE, None, display.handle)
        if not self.handle:
            raise DemofxError("the projector's window could not be opened")
        glfw.set_input_mode(self.handle, glfw.CURSOR, glfw.CURSOR_HIDDEN)
        self._show_on(screen)
        number, pointer = ctypes.c_uint, ctypes.c_void_p
        self._fence = _gl("FenceSync", number, number, result=pointer)
        self._wait = _gl("WaitSync", pointer, number, ctypes.c_uint64)
        self._delete = _gl("DeleteSync", pointer)
        self._flush, self._clear = _gl("Flush"), _gl("Clear", number)
        self._attach = _gl("FramebufferTexture2D", *[number] * 5)
        self._blit = _gl("BlitFramebuffer", *[ctypes.c_int] * 10)
        glfw.swap_interval(0)  # only one window may wait for its monitor, and that is the audience's
        glfw.make_context_current(self.handle)
        glfw.swap_interval(1)
        _gl("GenFramebuffers", number, pointer)(1, ctypes.byref(framebuffer := number()))
        _gl("BindFramebuffer", number, number)(_READ_FRAMEBUFFER, framebuffer)
        _gl("ClearColor", *[ctypes.c_float] * 4)(0, 0, 0, 1)
        glfw.make_context_current(display.handle)
        glfw.focus_window(display.handle)

    def _show_on(self, screen: object) -> None:
        glfw.show_window(self.handle)
        if screen:
            mode = glfw.get_video_mode(screen)
            glfw.set_window_monitor(self.handle, screen, 0, 0, *mode.size, mode.refresh_rate)

    @property
    def is_closing(self) -> bool:
        return bool(glfw.window_should_close(self.handle))

    @property
    def pixels(self) -> Size:
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    @property
    def is_seen(self) -> bool:
        hidden = glfw.get_window_attrib(self.handle, glfw.ICONIFIED) or 0 in self.pixels
        return bool(glfw.get_window_attrib(self.handle, glfw.VISIBLE)) and not hidden

    def follow_monitor(self) -> None:
        """Without its monitor it would land on top of the controls, so it hides until that is back."""
        if not self._monitor_name or glfw.get_window_monitor(self.handle):
            return
        if screen := next(
            (one for one in glfw.get_monitors() if glfw.get_monitor_name(one) == self._monitor_name), None
        ):
            self._show_on(screen)
        elif glfw.get_window_attrib(self.handle, glfw.VISIBLE):
            glfw.hide_window(self.handle)
            log.warning(
                "The projector's monitor has gone; the show goes on, and returns to it when it is back"
            )

    def show(self, picture: moderngl.Texture) -> None:
        box, drawn = fit(picture.size, self.pixels), self._fence(_COMMANDS_COMPLETE, 0)
        self._flush()
        glfw.make_context_current(self.handle)
        self._wait(drawn, 0, _NO_TIMEOUT)
        self._attach(_READ_FRAMEBUFFER, _COLOUR_ATTACHMENT, _TEXTURE_2D, picture.glo, 0)
        self._clear(_COLOUR_BUFFER)
        self._blit(
            0, 0, *picture.size, box.x, box.y, box.x + box.width, box.y + box.height, _COLOUR_BUFFER, _LINEAR
        )
        copied = self._fence(_COMMANDS_COMPLETE, 0)
        glfw.swap_buffers(self.handle)
        glfw.make_context_current(self._display.handle)
        self._wait(copied, 0, _NO_TIMEOUT)  # before the next frame is drawn over it
        self._delete(drawn)
        self._delete(copied)

    def close(self) -> None:
        glfw.destroy_window(self.handle)
        glfw.make_context_current(self._display.handle)
        glfw.swap_interval(1)
