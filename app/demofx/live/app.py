"""The window's loop, and its keys. This is the only place where a picture meets a real clock."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, ParamSpec

import glfw

from demofx.clock import SECOND
from demofx.effects import BUILT_IN, find_look
from demofx.errors import DemofxError, InputError, located, log
from demofx.export.stills import save_still
from demofx.files import absolute, check_output, unused
from demofx.live.display import Display
from demofx.live.gui import Gui, banner
from demofx.live.messages import Message, Messages
from demofx.live.mouse import Mouse, Place
from demofx.live.osc import OscListener, parse_address
from demofx.live.panel import Panel
from demofx.live.reloader import Reloader
from demofx.live.session import Session
from demofx.live.view import View
from demofx.renderer import SCALE
from demofx.scene import Scene
from demofx.sources.clip import Pixels

Arguments = ParamSpec("Arguments")

_MODIFIERS = range(
    glfw.KEY_LEFT_CONTROL, glfw.KEY_RIGHT_SUPER + 1
)  # Ctrl, Alt and Cmd: those are not our keys
_WINDOW_SIZE = (1280, 720)
_CURSOR_SECONDS = 2  # of rest, before it is hidden in fullscreen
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
        self._shown: list[Message] = []
        self._frames_owed = _SETTLE_FRAMES
        self._panel_shown = self._panel_was_shown = False
        self._actions: list[Callable[[], object]] = []  # from callbacks, to be run between frames

        look = find_look(scene.effect, scene.classic)
        canvas = look.canvas and look.canvas(look.defaults() | scene.params)
        self.display = display = Display(scene.size or canvas or _WINDOW_SIZE, options.monitor, options.alpha)
        cleanup.callback(display.window.destroy)
        self._messages = Messages(glfw.post_empty_event)
        log.addHandler(self._messages)
        cleanup.callback(log.removeHandler, self._messages)
        if options.fullscreen:
            display.toggle_fullscreen()
            glfw.wait_events_timeout(0.1)  # for the new size, which a take is recorded at
        self.osc = (
            None
            if options.osc is None
            else cleanup.enter_context(closing(OscListener(options.osc, glfw.post_empty_event)))
        )
        self.session = Session(display.ctx, scene, display.pixels, options.scale, options.alpha)
        cleanup.callback(self.session.close)
        self.view = View(display, self.session, options.auto_scale, self._messages.add)
        self._reloader = cleanup.enter_context(closing(Reloader(self.session, glfw.post_empty_event)))
        self._saver = cleanup.enter_context(ThreadPoolExecutor(1, "screenshot"))
        self.keys = self._keys()
        self._connect()
        self._gui = cleanup.enter_context(closing(Gui(display)))  # after _connect: it chains those callbacks
        self._panel = Panel(self)
        cleanup.callback(self._panel.release)
        if options.record:
            self.session.start_take(absolute(options.record), options.force)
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
        self._mouse = mouse = Mouse(self._on_panel, self.view.fractions, self.session.point)
        window.mouse_position_event_func = window.mouse_drag_event_func = mouse.move
        window.mouse_press_event_func, window.mouse_release_event_func = mouse.press, mouse.release
        window.key_event_func = self._on_key
        glfw.set_drop_callback(
            handle,
            lambda _, names: self._actions.extend(partial(self.session.drop, Path(name)) for name in names),
        )
        glfw.set_window_refresh_callback(handle, lambda _: self._redraw())

    def _on_key(self, key: int, action: int, _: object) -> None:
        is_shortcut = any(glfw.get_key(self.display.handle, held) for held in _MODIFIERS)
        if action == glfw.PRESS and key in self.keys and not (self._gui.has_keys or is_shortcut):
            self._actions.append(self.keys[key].action)

    def _on_panel(self, place: Place) -> bool:
        return self._panel_shown and (place[0] < self._panel.width or self._gui.has_popup)

    def _redraw(self) -> None:
        self._frames_owed = _SETTLE_FRAMES

    def attempt(
        self, action: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        self._redraw()
        try:
            action(*args, **kwargs)
        except DemofxError as error:
            log.error(error)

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
            self.view.fit_renderer()
            self.session.start_take(unused(self._new_file(".jsonl")))

    def _screenshot(self) -> None:
        self.view.fit_renderer()
        self._saver.submit(self._save, self.session.renderer.read(), self._new_file(".png"))

    def _save(self, pixels: Pixels, wanted: Path) -> None:
        """On its own thread, since a 4K PNG takes many frames to write."""
        try:
            save_still(pixels, path := unused(wanted), self._options.alpha, force=False)
            log.info(f"Saved {path}")
        except DemofxError as error:
            log.error(error)

    def _title(self) -> str:
        session, lowered = self.session, self.view.lowered
        parts = (
            "demofx",
            Path(session.scene.effect).name + " (classic)" * session.scene.classic,
            "paused" * session.paused,
            "recording" * bool(session.recorder),
            f"playing a take of {session.scene.length / SECOND:.1f} s" * session.replaying,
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
        if (messages := self._messages.current) != self._shown:
            self._shown = messages
            self._redraw()
        self.display.show_cursor(not self._is_a_show or now < self._mouse.used_at + _CURSOR_SECONDS)
        elapsed, self._last_turn = now - self._last_turn, now
        if self.display.minimised or (self.session.paused and not self._frames_owed):
            glfw.wait_events_timeout(_IDLE_WAIT)
            self._last_turn = time.perf_counter()
            if self._panel_shown and self._gui.is_busy:
                self._redraw()
            return
        self._frames_owed = max(self._frames_owed - 1, 0)
        self.view.draw(elapsed)
        self._draw_gui()
        if (title := self._title()) != self.display.window.title:
            self.display.window.title = title
        self.display.window.swap_buffers()
        time.sleep(max(0, now + _SHORTEST_FRAME - time.perf_counter()))

    @property
    def _is_a_show(self) -> bool:
        return self.display.fullscreen and not self._panel_shown

    def _draw_gui(self) -> None:
        failures = [*filter(None, [self._reloader.error, self.view.error])]
        failures += [one.text for one in self._shown if one.is_failure]
        notices = [one.text for one in self._shown if not one.is_failure and not self._is_a_show]
        if not (self._panel_shown and self._panel_was_shown):  # the Tab that opened it is not for ImGui
            self._gui.forget_input()
        self._panel_was_shown = self._panel_shown
        if self._panel_shown or failures or notices:
            with self._gui.frame():
                if self._panel_shown:
                    self._panel.draw()
                if failures or notices:
                    banner(failures, notices, self._panel.width * self._panel_shown)
