"""A second window, which holds the picture and nothing else."""

import ctypes
from collections.abc import Callable
from typing import Any

import glfw
import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.sizes import Size, fit
from demofx.studio.live.window.fullscreen import Fullscreen
from demofx.studio.live.window.main_window import Display
from demofx.studio.live.window.monitors import Tracker, monitor_numbered, monitor_under

_PROJECTOR_TITLE = "demofx projector"  # it never changes, since OBS finds a window by its title

_READ_FRAMEBUFFER, _COLOUR_ATTACHMENT, _TEXTURE_2D = 0x8CA8, 0x8CE0, 0x0DE1
_COLOUR_BUFFER, _LINEAR, _COMMANDS_COMPLETE, _NO_TIMEOUT = 0x4000, 0x2601, 0x9117, 2**64 - 1


def _gl(name: str, *arguments: Any, result: Any = None) -> Callable[..., Any]:
    """moderngl has no fences, and no framebuffer in a context that only shares its textures."""
    return ctypes.CFUNCTYPE(result, *arguments)(glfw.get_proc_address(f"gl{name}"))


class Projector:
    def __init__(self, display: Display, monitor: int | None, size: Size) -> None:
        """Fullscreen on `monitor`, counted from 1, or else a plain window."""
        self._display = display
        self._tracker = Tracker(monitor_numbered(monitor)) if monitor else None
        for hint in (glfw.VISIBLE, glfw.FOCUS_ON_SHOW, glfw.SCALE_TO_MONITOR, glfw.TRANSPARENT_FRAMEBUFFER):
            glfw.window_hint(hint, False)
        self.handle = glfw.create_window(*size, _PROJECTOR_TITLE, None, display.handle)
        if not self.handle:
            raise DemofxError("the projector's window could not be opened")
        glfw.set_input_mode(self.handle, glfw.CURSOR, glfw.CURSOR_HIDDEN)
        display.adopt(self.handle)
        self._fullscreen = Fullscreen(self.handle)
        if self._tracker:
            display.list_monitors()
            self.follow_monitor()
        else:
            glfw.show_window(self.handle)
        number, pointer = ctypes.c_uint, ctypes.c_void_p
        self._fence = _gl("FenceSync", number, number, result=pointer)
        self._wait = _gl("WaitSync", pointer, number, ctypes.c_uint64)
        self._delete = _gl("DeleteSync", pointer)
        self._flush, self._clear = _gl("Flush"), _gl("Clear", number)
        self._attach = _gl("FramebufferTexture2D", *[number] * 5)
        self._blit = _gl("BlitFramebuffer", *[ctypes.c_int] * 10)
        display.set_vsync(False)  # only one window may wait for its monitor, and that is the audience's
        glfw.make_context_current(self.handle)
        glfw.swap_interval(1)
        _gl("GenFramebuffers", number, pointer)(1, ctypes.byref(framebuffer := number()))
        _gl("BindFramebuffer", number, number)(_READ_FRAMEBUFFER, framebuffer)
        _gl("ClearColor", *[ctypes.c_float] * 4)(0, 0, 0, 1)
        glfw.make_context_current(display.handle)
        glfw.focus_window(display.handle)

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
        """Hides the projector while its monitor is gone, since it would land on top of the controls."""
        if not self._tracker:
            return
        is_shown, listed = glfw.get_window_attrib(self.handle, glfw.VISIBLE), self._display.monitors
        if monitor := self._tracker.find(listed):
            if not is_shown or monitor.area != self._fullscreen.area:
                glfw.show_window(self.handle)
                self._fullscreen.cover(monitor)
            is_its_own = monitor is not monitor_under(self._display.handle, listed)
            self._fullscreen.keep_above(is_its_own or bool(glfw.get_window_attrib(self.handle, glfw.FOCUSED)))
        elif is_shown:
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
        self._display.set_vsync(True)
