"""A second window, which holds the picture and nothing else."""

import ctypes
from collections.abc import Callable
from typing import Any

import imgui_bundle  # noqa: F401  # isort: skip  # its GLFW must be loaded first
import glfw
import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.sizes import Size, fit
from demofx.live.display import Display, monitor_numbered

TITLE = "demofx projector"  # it never changes, since OBS finds a window by its title

_READ_FRAMEBUFFER, _COLOUR_ATTACHMENT, _TEXTURE_2D = 0x8CA8, 0x8CE0, 0x0DE1
_COLOUR_BUFFER, _LINEAR, _COMMANDS_COMPLETE, _NO_TIMEOUT = 0x4000, 0x2601, 0x9117, 2**64 - 1


def _gl(name: str, *arguments: Any, result: Any = None) -> Callable[..., Any]:
    """moderngl has no fences, and no framebuffer in a context that only shares its textures."""
    return ctypes.CFUNCTYPE(result, *arguments)(glfw.get_proc_address(f"gl{name}"))


class Projector:
    def __init__(self, display: Display, monitor: int | None, size: Size) -> None:
        """Fullscreen on `monitor`, counted from 1, or else a plain window."""
        self._display = display
        screen = monitor_numbered(monitor) if monitor else None
        self._monitor_name = screen and glfw.get_monitor_name(screen)
        for hint in (glfw.VISIBLE, glfw.FOCUS_ON_SHOW, glfw.SCALE_TO_MONITOR, glfw.TRANSPARENT_FRAMEBUFFER):
            glfw.window_hint(hint, False)
        self.handle = glfw.create_window(*size, TITLE, None, display.handle)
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
