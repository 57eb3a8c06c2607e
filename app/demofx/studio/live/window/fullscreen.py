"""A window that covers a monitor, and leaves the monitor's mode alone.

On Windows and macOS, GLFW's own fullscreen stays on top through Alt+Tab, and can change a Retina screen's
mode. So there it is a window with no border. On X11 it is a request to the window manager, as it should be.
"""

import ctypes
import sys

import glfw

from demofx.core.sizes import Box
from demofx.studio.live.window.monitors import Monitor, area_of

_ABOVE_THE_MENU_BAR = 25  # NSMainMenuWindowLevel + 1
_OBJC = "/usr/lib/libobjc.A.dylib"
_EX_STYLE, _TOPMOST = -20, 0x8  # GWL_EXSTYLE and WS_EX_TOPMOST
_ONLY_THE_ORDER = 0x13  # SWP_NOSIZE | SWP_NOMOVE | SWP_NOACTIVATE


def _send(receiver: int, selector: bytes, argument: int = 0) -> int:
    """An Objective-C message with at most one argument, which is a whole number."""
    objc, pointer = ctypes.CDLL(_OBJC), ctypes.c_void_p
    objc.sel_registerName.restype = pointer
    send = ctypes.CFUNCTYPE(pointer, pointer, pointer, ctypes.c_long)(("objc_msgSend", objc))
    return int(send(receiver, objc.sel_registerName(selector), argument) or 0)


def _step_behind_the_focus(window: object) -> None:
    """A window that stops being on top lands above all ordinary ones, even the one with the focus."""
    pointer = ctypes.c_void_p
    if sys.platform == "darwin":
        objc = ctypes.CDLL(_OBJC)
        objc.objc_getClass.restype = pointer
        program = _send(
            _send(objc.objc_getClass(b"NSWorkspace"), b"sharedWorkspace"), b"frontmostApplication"
        )
        _send(program, b"activateWithOptions:")  # brings its main window forward again
    elif sys.platform == "win32":
        user32 = ctypes.WinDLL("user32")
        user32.GetForegroundWindow.restype = pointer
        own, focused = glfw.get_win32_window(window), user32.GetForegroundWindow()
        # Behind one that is itself on top, such as Alt+Tab's list, this one would be on top again.
        if focused not in (None, own) and not user32.GetWindowLongW(pointer(focused), _EX_STYLE) & _TOPMOST:
            user32.SetWindowPos(pointer(own), pointer(focused), 0, 0, 0, 0, _ONLY_THE_ORDER)


class Fullscreen:
    def __init__(self, window: object) -> None:
        self._window = window
        self.area: Box | None = None  # that it covers
        self._windowed, self._was_maximised, self._is_above = area_of(window), False, False

    def _set_border(self, has_border: bool) -> None:
        for attribute in (glfw.DECORATED, glfw.RESIZABLE):
            glfw.set_window_attrib(self._window, attribute, has_border)

    def _place(self, area: Box) -> None:
        for _ in range(2):  # Windows resizes one that has just come to a monitor of another scale
            glfw.set_window_monitor(self._window, None, *area, glfw.DONT_CARE)

    def cover(self, monitor: Monitor) -> None:
        if not self.area:
            self._was_maximised = bool(glfw.get_window_attrib(self._window, glfw.MAXIMIZED))
            if self._was_maximised:
                glfw.restore_window(self._window)
            self._windowed = area_of(self._window)
        self.area = monitor.area
        if sys.platform == "linux":
            mode = glfw.get_video_mode(monitor.handle)
            glfw.set_window_monitor(self._window, monitor.handle, 0, 0, *mode.size, mode.refresh_rate)
        else:
            self._set_border(False)
            self._place(monitor.area)

    def leave(self) -> None:
        self.keep_above(False)
        self.area = None
        self._set_border(True)
        self._place(self._windowed)
        if self._was_maximised:
            glfw.maximize_window(self._window)

    def keep_above(self, is_above: bool) -> None:
        """Above the taskbar, the Dock and the menu bar, and so above every other program too."""
        is_above = is_above and bool(self.area)
        if is_above != self._is_above:
            self._is_above = is_above
            if sys.platform == "darwin":
                _send(
                    glfw.get_cocoa_window(self._window), b"setLevel:", _ABOVE_THE_MENU_BAR if is_above else 0
                )
            elif sys.platform == "win32":
                glfw.set_window_attrib(self._window, glfw.FLOATING, is_above)
            if not (is_above or glfw.get_window_attrib(self._window, glfw.FOCUSED)):
                _step_behind_the_focus(self._window)
