"""Draws frames while the system holds the event loop.

Windows does not return from polling while a window is moved or resized, nor macOS while one is resized.
Both still run timers meanwhile.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import glfw


class _HeldFrames:
    """Does nothing. It is for X11, where dragging a window never holds up the loop."""

    def __init__(self) -> None:
        self.draw: Callable[[], None] = lambda: None
        self._failure: BaseException | None = None
        self._is_drawing = False

    def watch(self, window: object) -> None:
        """Call this for each window that the user can drag."""

    def _arm(self, is_armed: bool) -> None:
        pass

    def _on_timer(self, *_: object) -> None:
        if self._is_drawing or self._failure:
            return
        self._is_drawing = True
        try:
            self.draw()
        except BaseException as error:  # it cannot pass through the system's code
            self._failure = error
        self._is_drawing = False

    @contextmanager
    def polling(self) -> Iterator[None]:
        self._arm(True)
        try:
            yield
        finally:
            self._arm(False)
        if failure := self._failure:
            self._failure = None
            raise failure


if sys.platform == "win32":
    from ctypes.wintypes import HWND, LPARAM, UINT, WPARAM

    _TIMER, _MOUSE_MOVE, _FRAME_PRESSED, _CAPTION = 0x0113, 0x0200, 0x00A1, 2
    _HOLDS, _LETS_GO = (0x0231, 0x0211), (0x0232, 0x0212)  # a move or a resize, and the window's menu
    _WINDOW_PROCEDURE, _TIMER_ID, _SHORTEST_MS = -4, 0xDF, 10
    _Procedure = ctypes.WINFUNCTYPE(LPARAM, HWND, UINT, WPARAM, LPARAM)
    _user32 = ctypes.WinDLL("user32")
    _user32.SetWindowLongPtrW.argtypes = HWND, ctypes.c_int, _Procedure
    _user32.CallWindowProcW.argtypes = LPARAM, HWND, UINT, WPARAM, LPARAM
    _user32.SetWindowLongPtrW.restype = _user32.CallWindowProcW.restype = LPARAM

    class HeldFrames(_HeldFrames):
        def __init__(self) -> None:
            super().__init__()
            self._procedures: list[object] = []  # each must outlive its window

        def watch(self, window: object) -> None:
            def on_message(handle: int, message: int, word: int, long: int) -> int:
                if message in _HOLDS:
                    _user32.SetTimer(HWND(handle), WPARAM(_TIMER_ID), _SHORTEST_MS, None)
                elif message in _LETS_GO:
                    _user32.KillTimer(HWND(handle), WPARAM(_TIMER_ID))
                elif (message, word) == (_TIMER, _TIMER_ID):
                    self._on_timer()
                elif (message, word) == (_FRAME_PRESSED, _CAPTION):
                    # Or Windows waits half a second for a drag to begin, with no timers. winit does the same.
                    _user32.PostMessageW(HWND(handle), _MOUSE_MOVE, WPARAM(0), LPARAM(0))
                return int(_user32.CallWindowProcW(glfws_own, handle, message, word, long))

            self._procedures.append(procedure := _Procedure(on_message))
            glfws_own = _user32.SetWindowLongPtrW(glfw.get_win32_window(window), _WINDOW_PROCEDURE, procedure)

elif sys.platform == "darwin":
    from ctypes import c_double, c_long, c_ulong, c_void_p

    _PATIENCE, _INTERVAL, _NEVER = 0.02, 0.002, 1e10  # seconds
    _Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
    _core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    _core.CFRunLoopTimerCreate.argtypes = c_void_p, c_double, c_double, c_ulong, c_long, _Callback, c_void_p
    _core.CFRunLoopAddTimer.argtypes = c_void_p, c_void_p, c_void_p
    _core.CFRunLoopTimerSetNextFireDate.argtypes = c_void_p, c_double
    _core.CFRunLoopTimerCreate.restype = _core.CFRunLoopGetMain.restype = c_void_p
    _core.CFAbsoluteTimeGetCurrent.restype = c_double

    class HeldFrames(_HeldFrames):
        def __init__(self) -> None:
            super().__init__()
            self._callback = _Callback(self._on_timer)
            self._timer = _core.CFRunLoopTimerCreate(None, _NEVER, _INTERVAL, 0, 0, self._callback, None)
            every_mode = c_void_p.in_dll(_core, "kCFRunLoopCommonModes")
            _core.CFRunLoopAddTimer(_core.CFRunLoopGetMain(), self._timer, every_mode)

        def _arm(self, is_armed: bool) -> None:
            due = _core.CFAbsoluteTimeGetCurrent() + _PATIENCE if is_armed else _NEVER
            _core.CFRunLoopTimerSetNextFireDate(self._timer, due)

else:
    HeldFrames = _HeldFrames
