"""The window's loop, and its keys. This is the only place where a picture meets a real clock."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, ParamSpec

import glfw
from moderngl_window.context.base import KeyModifiers

from demofx.effects import BUILT_IN, find_look
from demofx.errors import DemofxError, InputError, located
from demofx.export.stills import save_still
from demofx.files import absolute, check_output, unused
from demofx.images import Pixels
from demofx.live.display import Display
from demofx.live.governor import Governor
from demofx.live.gui import Gui, banner
from demofx.live.mouse import Mouse, Place
from demofx.live.osc import OscListener, parse_address
from demofx.live.panel import Panel
from demofx.live.reloader import Reloader
from demofx.live.session import Session
from demofx.renderer import SCALE
from demofx.scene import Scene
from demofx.sizes import Box, fit

Arguments = ParamSpec("Arguments")

_WINDOW_SIZE = (1280, 720)
_NOTICE_SECONDS = 4
_IDLE_WAIT = 0.25  # seconds; input, OSC and saved files wake the loop sooner
_SETTLE_FRAMES = 3  # ImGui needs a few to finish reacting to an input
_SHORTEST_FRAME = 1 / 500  # for where vsync does not hold the loop back


class Options(NamedTuple):
    scale: float = 1.0
    auto_scale: bool = True
    alpha: bool = False
    fullscreen: bool = False
    monitor: int | None = None
    osc: str | None = None
    record: Path | None = None
    force: bool = False


class Key(NamedTuple):
    name: str
    meaning: str
    action: Callable[[], object]


def run(scene: Scene, options: Options) -> None:
    with located("scale"):
        SCALE.parse(options.scale)
    if options.osc is not None:
        parse_address(options.osc)
    if options.record:
        if options.record.suffix.lower() != ".jsonl":
            raise InputError(f"a take's name ends in .jsonl, and {options.record} does not")
        check_output(absolute(options.record), options.force)
    with ExitStack() as cleanup:
        app = App(scene, options, cleanup)
        while not app.display.window.is_closing:
            app.turn()


class App:
    def __init__(self, scene: Scene, options: Options, cleanup: ExitStack) -> None:
        self._options = options
        self._notice, self._notice_ends = "", 0.0
        self._frame_error: str | None = None
        self._frames_owed = _SETTLE_FRAMES
        self._panel_shown = self._panel_was_shown = False
        self._governor = Governor()
        self._actions: list[Callable[[], object]] = []  # from callbacks, to be run between frames
        self.frame_seconds = 0.0

        look = find_look(scene.effect, scene.classic)
        canvas = look.canvas and look.canvas(look.defaults() | scene.params)
        self.display = display = Display(scene.size or canvas or _WINDOW_SIZE, options.monitor, options.alpha)
        cleanup.callback(display.window.destroy)
        if options.fullscreen:
            display.toggle_fullscreen()
            glfw.wait_events_timeout(0.1)  # for the new size, which a take is recorded at
        self.osc = (
            None
            if options.osc is None
            else cleanup.enter_context(closing(OscListener(options.osc, glfw.post_empty_event)))
        )
        self.session = Session(display.ctx, scene, display.pixels, options.scale, options.alpha, self.say)
        cleanup.callback(self.session.close)
        self._reloader = cleanup.enter_context(closing(Reloader(self.session, glfw.post_empty_event)))
        self._saver = cleanup.enter_context(ThreadPoolExecutor(1, "screenshot"))
        self.keys = self._keys()
        self._connect()
        self._gui = cleanup.enter_context(closing(Gui(display)))  # after _connect: it chains those callbacks
        self._panel = Panel(self)
        cleanup.callback(self._panel.release)
        if options.record:
            self.session.start_take(absolute(options.record))
        self._last_turn = time.perf_counter()

    def _keys(self) -> dict[int, Key]:
        session = self.session
        effects = {
            glfw.KEY_1 + index: Key(str(index + 1), name, partial(session.switch, name))
            for index, name in enumerate(BUILT_IN)
        }
        return effects | {
            glfw.KEY_C: Key(
                "C", "classic or HD", lambda: session.switch(session.scene.effect, not session.scene.classic)
            ),
            glfw.KEY_TAB: Key("Tab", "show or hide this panel", self._toggle_panel),
            glfw.KEY_SPACE: Key("Space", "pause", self.toggle_pause),
            glfw.KEY_PERIOD: Key("Full stop", "one step", session.step),
            glfw.KEY_R: Key("R", "restart", session.restart),
            glfw.KEY_F: Key("F", "fullscreen", self.display.toggle_fullscreen),
            glfw.KEY_S: Key("S", "screenshot", self._screenshot),
            glfw.KEY_T: Key("T", "start or stop a take", self.toggle_take),
            glfw.KEY_ESCAPE: Key("Esc", "leave fullscreen, or quit", self._escape),
        }

    def _connect(self) -> None:
        window, handle = self.display.window, self.display.handle
        mouse = Mouse(self._on_panel, self._in_picture, self.session.point)
        window.mouse_position_event_func = window.mouse_drag_event_func = mouse.move
        window.mouse_press_event_func, window.mouse_release_event_func = mouse.press, mouse.release
        window.key_event_func = self._on_key
        glfw.set_drop_callback(
            handle,
            lambda _, names: self._actions.extend(partial(self.session.drop, Path(name)) for name in names),
        )
        glfw.set_window_refresh_callback(handle, lambda _: self._redraw())

    def _on_key(self, key: int, action: int, modifiers: KeyModifiers) -> None:
        if (
            action == glfw.PRESS
            and key in self.keys
            and not (self._gui.has_keys or modifiers.ctrl or modifiers.alt)
        ):
            self._actions.append(self.keys[key].action)

    def _on_panel(self, place: Place) -> bool:
        return self._panel_shown and (place[0] < self._panel.width or self._gui.has_popup)

    def _picture_box(self) -> Box:
        """All of the window, unless a take fixes the aspect."""
        pixels, session = self.display.pixels, self.session
        if session.recorder:
            return fit(session.renderer.size, pixels)
        return (
            fit(session.scene.size, pixels)
            if session.scene.events and session.scene.size
            else Box(0, 0, *pixels)
        )

    def _in_picture(self, place: Place) -> Place:
        box, ratio = self._picture_box(), self.display.pixels_per_unit
        x, y = ((place[axis] + 0.5) * ratio - box[axis] for axis in (0, 1))
        return round(x / max(box.width, 1), 5), round(y / max(box.height, 1), 5)

    def _redraw(self) -> None:
        self._frames_owed = _SETTLE_FRAMES

    def say(self, message: str, echo: bool = True) -> None:
        self._notice, self._notice_ends = message, time.perf_counter() + _NOTICE_SECONDS
        self._redraw()
        if echo:
            print(message, flush=True)

    def attempt(
        self, action: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        self._redraw()
        try:
            action(*args, **kwargs)
        except DemofxError as error:
            self.say(str(error))

    def toggle_pause(self) -> None:
        self.session.paused = not self.session.paused

    def _toggle_panel(self) -> None:
        self._panel_shown = not self._panel_shown

    def _escape(self) -> None:
        if self.display.fullscreen:
            self.display.toggle_fullscreen()
        else:
            self.display.window.close()

    def _new_file(self, extension: str) -> Path:
        return absolute(f"{Path(self.session.scene.effect).stem}-{time.strftime('%Y%m%d-%H%M%S')}{extension}")

    def toggle_take(self) -> None:
        if self.session.recorder:
            self.session.end_take()
        else:
            self._fit_renderer(self._options.scale)
            self.session.start_take(unused(self._new_file(".jsonl")))

    def _screenshot(self) -> None:
        self._fit_renderer(self._options.scale)
        self._saver.submit(self._save, self.session.renderer.read(), self._new_file(".png"))

    def _save(self, pixels: Pixels, wanted: Path) -> None:
        """On its own thread, since a 4K PNG takes many frames to write."""
        try:
            save_still(pixels, path := unused(wanted), self._options.alpha)
            self.say(f"Saved {path}")
        except DemofxError as error:
            self.say(str(error))
        glfw.post_empty_event()

    @property
    def _governed(self) -> bool:
        """A take must replay to the pixel, and a paused picture has all the time it needs."""
        session = self.session
        return self._options.auto_scale and not (session.recorder or session.paused or session.scene.classic)

    def _fit_renderer(self, scale: float) -> None:
        renderer = self.session.renderer
        size = renderer.size if self.session.recorder else self._picture_box()[2:]
        if (size, scale) != (renderer.size, renderer.scale):
            renderer.resize(size, scale)

    def _title(self) -> str:
        session, lowered = self.session, self._governed and self._governor.factor < 1
        parts = (
            "demofx",
            Path(session.scene.effect).name + " (classic)" * session.scene.classic,
            "paused" * session.paused,
            "recording" * bool(session.recorder),
            f"scale lowered to {session.renderer.scale:.0%}" * lowered,
            "Tab for the panel",
        )
        return " - ".join(filter(None, parts))

    def turn(self) -> None:
        """One turn of the loop: a frame, or a wait if nothing can have changed."""
        while self._actions:
            self.attempt(self._actions.pop(0))
        if self._reloader.update() | bool(self.osc and self.osc.deliver(self.session)):
            self._redraw()
        now = time.perf_counter()
        if self._notice and now > self._notice_ends:
            self._notice = ""
            self._redraw()
        elapsed, self._last_turn = now - self._last_turn, now
        if self.display.minimised or (self.session.paused and not self._frames_owed):
            glfw.wait_events_timeout(_IDLE_WAIT)
            self._last_turn = time.perf_counter()
            if self._panel_shown and self._gui.is_busy:
                self._redraw()
            return
        self._frames_owed = max(self._frames_owed - 1, 0)
        self._frame(elapsed)
        time.sleep(max(0, now + _SHORTEST_FRAME - time.perf_counter()))

    def _frame(self, elapsed: float) -> None:
        display, began = self.display, time.perf_counter()
        screen, box = display.ctx.screen, self._picture_box()
        if box[2:] != display.pixels or self._frame_error:
            screen.viewport = (0, 0, *display.pixels)
            screen.clear()
        try:
            factor = self._governor.factor if self._governed else 1
            self._fit_renderer(max(self._options.scale * factor, SCALE.low))
            if not self.session.paused:
                self.session.advance(elapsed)
            screen.viewport = box
            self.session.renderer.show(screen)
            self._frame_error = None
        except DemofxError as error:  # such as a slider that asks for too large a buffer
            if str(error) != self._frame_error:
                print(f"demofx: {error}", file=sys.stderr, flush=True)
            self._frame_error = str(error)
        display.ctx.finish()
        self._observe(time.perf_counter() - began, elapsed)
        self._draw_gui()
        if (title := self._title()) != display.window.title:
            display.window.title = title
        display.window.swap_buffers()

    def _observe(self, work: float, elapsed: float) -> None:
        self.frame_seconds += 0.1 * (work - self.frame_seconds)
        if self._governed:
            before = self._governor.factor
            self._governor.observe(work, elapsed)
            if self._governor.factor < before:
                self.say(
                    f"Scale lowered to {self._options.scale * self._governor.factor:.0%} to keep up",
                    echo=False,
                )

    def _draw_gui(self) -> None:
        error = self._reloader.error or self._frame_error
        if not (self._panel_shown and self._panel_was_shown):  # the Tab that opened it is not for ImGui
            self._gui.forget_input()
        self._panel_was_shown = self._panel_shown
        if self._panel_shown or error or self._notice:
            with self._gui.frame():
                if self._panel_shown:
                    self._panel.draw()
                if error or self._notice:
                    banner(error, self._notice, self._panel.width * self._panel_shown)
