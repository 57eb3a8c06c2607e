"""The main window: the picture, or the controls while there is a projector."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import glfw
from moderngl_window.context.glfw.window import Window

from demofx.core.errors import DemofxError
from demofx.core.gl.context import DRIVER_ADVICE
from demofx.core.sizes import Box, Size, fit
from demofx.studio.live.window.fullscreen import Fullscreen
from demofx.studio.live.window.held_frames import HeldFrames
from demofx.studio.live.window.keys import key_callback
from demofx.studio.live.window.monitors import USUAL_RATE, Monitor, monitor_numbered, monitor_under, monitors
from demofx.studio.live.window.mouse import Mouse

WINDOW_SIZE = (1280, 720)  # unless one is asked for
_LISTING_SECONDS = 1  # between two looks at the monitors' modes and places, which are slow to ask for


def _within(size: Size, room: Size) -> Size:
    return fit(size, room)[2:] if size[0] > room[0] or size[1] > room[1] else size


class Display:
    """moderngl-window on glfw, with what its backend leaves out."""

    def __init__(self, size: Size, monitor: int | None, transparent: bool) -> None:
        """`monitor` counts from 1. With none, fullscreen is wherever the window is."""
        area = Box(*glfw.get_monitor_workarea(monitor_numbered(1 if monitor is None else monitor).handle))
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
        self._fullscreen, self._has_vsync = Fullscreen(self.handle), True
        self._held_frames = HeldFrames()
        self._held_frames.watch(self.handle)
        self.list_monitors()
        glfw.set_monitor_callback(lambda *_: setattr(self, "_listed_at", -math.inf))

    def _centre_in(self, area: Box) -> None:
        """Centres the window.

        Only now is its size known: X11 and Windows enlarge it by the display's scale.
        """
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
        draw_while_held: Callable[[], None],
    ) -> None:
        """`draw_while_held` is called for each frame while a drag keeps `poll` from returning."""

        def on_drop(_: object, names: list[str]) -> None:
            for name in names:
                drop(Path(name))

        window = self.window
        window.mouse_position_event_func = window.mouse_drag_event_func = mouse.move
        window.mouse_press_event_func, window.mouse_release_event_func = mouse.press, mouse.release
        self._on_key, self._held_frames.draw = key_callback(press, key_code), draw_while_held
        glfw.set_key_callback(self.handle, self._on_key)
        glfw.set_drop_callback(self.handle, on_drop)
        glfw.set_window_refresh_callback(self.handle, lambda _: expose())

    def adopt(self, window: object) -> None:
        """Another window's keys, and a drag of it, then work as this one's do."""
        glfw.set_key_callback(window, self._on_key)
        self._held_frames.watch(window)

    def swap(self) -> None:
        glfw.swap_buffers(self.handle)

    def poll(self) -> None:
        with self._held_frames.polling():
            glfw.poll_events()
        self._follow_desktop()

    def stay_responsive(self) -> None:
        """During a long wait. Input is only queued, and no frame is drawn."""
        draw, self._held_frames.draw = self._held_frames.draw, lambda: None
        glfw.poll_events()
        self._held_frames.draw = draw

    def wait(self, seconds: float) -> None:
        """Sleeps until there is input, `wake` is called, or the time is up."""
        glfw.wait_events_timeout(seconds)
        self.poll()

    def list_monitors(self) -> None:
        self._monitors, self._listed_at = monitors(), time.perf_counter()

    @property
    def monitors(self) -> list[Monitor]:
        if time.perf_counter() - self._listed_at > _LISTING_SECONDS:
            self.list_monitors()
        return self._monitors

    def rate_at(self, window: object) -> int:
        """The refresh rate of the monitor that the window is on, in Hz."""
        monitor = monitor_under(window, self.monitors)
        return monitor.rate if monitor else USUAL_RATE

    def _follow_desktop(self) -> None:
        if self._fullscreen.area and self._fullscreen.area not in (monitor.area for monitor in self.monitors):
            self._cover_nearest()
        self._fullscreen.keep_above(bool(glfw.get_window_attrib(self.handle, glfw.FOCUSED)))

    def set_vsync(self, has_vsync: bool) -> None:
        self._has_vsync = has_vsync
        glfw.swap_interval(int(has_vsync))

    def wake(self) -> None:
        """Ends a `wait`. Any thread may call it."""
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
        return bool(self._fullscreen.area)

    def _cover_nearest(self) -> None:
        if monitor := monitor_under(self.handle, self.monitors):
            self._fullscreen.cover(monitor)

    def toggle_fullscreen(self) -> None:
        if self.fullscreen:
            self._fullscreen.leave()
        else:
            self._cover_nearest()
        self.set_vsync(self._has_vsync)  # some drivers forget it
