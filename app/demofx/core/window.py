"""A plain moderngl-window for one effect. It passes on the mouse, and reloads when a file is saved."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import moderngl
import moderngl_window
from moderngl_window.context.base.window import WindowConfig

from .clock import flicks
from .errors import DemofxError, log
from .gl.source import ShaderError
from .host import Host
from .paths import Stamp, stamp
from .sizes import Size

_LONGEST_STEP = 0.1  # seconds; after a longer frame the effect slows down, so that ticks cannot pile up
_WATCH_INTERVAL = 0.25  # seconds between two looks at the files


class EffectWindow(WindowConfig):
    gl_version = (3, 3)
    aspect_ratio: Any = None  # the picture fills the window, whatever its shape
    log_level = logging.WARNING

    open_host: Callable[[moderngl.Context, Size], Host]  # `run_window` sets this

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.host = self.open_host(self.ctx, self.wnd.buffer_size)
        self.host.conditions.is_live = True
        self._stamps = self._read_stamps()
        self._watched_at = 0.0

    def on_render(self, time: float, frame_time: float) -> None:
        if time - self._watched_at > _WATCH_INTERVAL:
            self._watched_at = time
            self._reload_if_saved()
        step = min(max(frame_time, 0), _LONGEST_STEP)
        self.host.advance_to(self.host.time + flicks(step))
        self.host.show(self.wnd.fbo)

    def on_resize(self, width: int, height: int) -> None:
        if min(self.wnd.buffer_size) > 0:  # a minimised window has no pixels
            self.host.resize(self.wnd.buffer_size)

    def on_mouse_position_event(self, x: int, y: int, dx: int, dy: int) -> None:
        self._point(x, y, down=False)

    def on_mouse_drag_event(self, x: int, y: int, dx: int, dy: int) -> None:
        self._point(x, y, down=True)

    def on_mouse_press_event(self, x: int, y: int, button: int) -> None:
        self._point(x, y, down=True)

    def on_mouse_release_event(self, x: int, y: int, button: int) -> None:
        self._point(x, y, down=False)

    def _point(self, x: int, y: int, down: bool) -> None:
        """`x` and `y` count from the window's top left, in the units of `wnd.size`."""
        self.host.point(x / self.wnd.width, y / self.wnd.height, down)

    def _read_stamps(self) -> dict[Path, Stamp]:
        return {file: stamp(file) for file in self.host.files}

    def _reload_if_saved(self) -> None:
        stamps = {file: stamp(file) for file in self._stamps}
        if stamps == self._stamps:
            return
        try:
            self.host.reload()
            log.info("Reloaded")
        except DemofxError as error:  # the last picture that worked runs on
            log.error(error)
            if isinstance(error, ShaderError):  # the fault may be in an include that is new
                stamps.setdefault(error.file, stamp(error.file))
        self._stamps = self._read_stamps() | stamps


def run_window(title: str, size: Size, open_host: Callable[[moderngl.Context, Size], Host]) -> None:
    """Runs until the window is closed. Escape closes it, and F11 makes it fullscreen."""
    EffectWindow.title, EffectWindow.open_host = title, staticmethod(open_host)
    try:
        moderngl_window.run_window_config(EffectWindow, args=["--size", f"{size[0]}x{size[1]}"])
    except Exception as error:  # each system's windowing code has errors of its own
        if moderngl_window.ContextRefs.WINDOW:  # the window did open, so the fault lies elsewhere
            raise
        raise DemofxError(f"cannot open a window with OpenGL 3.3 ({error}); -o draws without one") from None
