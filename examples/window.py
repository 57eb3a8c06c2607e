"""An effect in a moderngl-window program of your own: python examples/window.py --window glfw"""

from typing import Any

from moderngl_window.context.base.window import WindowConfig

from demofx import Renderer


class Smoke(WindowConfig):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.fx = Renderer("smoke", size=self.wnd.buffer_size, ctx=self.ctx)

    def on_render(self, time: float, frame_time: float) -> None:
        self.fx.resize(self.wnd.fbo.viewport[2:])
        self.fx.advance(min(max(frame_time, 0), 0.1))
        self.fx.show(self.wnd.fbo)

    def on_mouse_drag_event(self, x: int, y: int, dx: int, dy: int) -> None:
        self.fx.pointer(x / self.wnd.width, y / self.wnd.height, down=True)

    def on_mouse_release_event(self, x: int, y: int, button: int) -> None:
        self.fx.pointer(x / self.wnd.width, y / self.wnd.height)


if __name__ == "__main__":
    Smoke.run()
