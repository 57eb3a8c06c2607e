"""The window's loop. This is the only place where a picture meets a real clock."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, log
from demofx.core.look import HD
from demofx.core.paths import absolute
from demofx.core.show import Show
from demofx.files.saving import check_output
from demofx.live.actions import Actions
from demofx.live.display import Display
from demofx.live.gui import Gui, banner
from demofx.live.messages import Message, Messages
from demofx.live.mouse import Mouse, Place
from demofx.live.osc import OscListener, parse_address
from demofx.live.panel import Panel
from demofx.live.reloader import Reloader
from demofx.live.session import Session
from demofx.live.view import View
from demofx.loading import load
from demofx.options import Options

_WINDOW_SIZE = (1280, 720)
_CURSOR_SECONDS = 2  # of rest, before it is hidden in fullscreen
_IDLE_WAIT = 0.25  # seconds; input, OSC and saved files wake the loop sooner
_SETTLE_FRAMES = 3  # ImGui needs a few to finish reacting to an input
_SHORTEST_FRAME = 1 / 500  # for where vsync does not hold the loop back


class WindowOptions(NamedTuple):
    auto_scale: bool = True
    fullscreen: bool = False
    monitor: int | None = None
    osc: str | None = None
    record: Path | None = None
    force: bool = False


def run(effect: str, window: WindowOptions, options: Options) -> None:
    show = load(effect, **options)
    if window.osc is not None:
        parse_address(window.osc)
    if window.record:
        if window.record.suffix.lower() != ".jsonl":
            raise InputError(f"a take's name ends in .jsonl, and {window.record} does not")
        check_output(absolute(window.record), window.force)
    with ExitStack() as cleanup:
        app = App(show, window, options, cleanup)
        while not app.display.window.is_closing:
            app.turn()


class App:
    def __init__(self, show: Show, window: WindowOptions, options: Options, cleanup: ExitStack) -> None:
        self._shown: list[Message] = []
        self._frames_owed = _SETTLE_FRAMES
        self._panel_was_shown = False
        self._waiting: list[Callable[[], object]] = []  # from callbacks, to be run between frames

        canvas, alpha = show.scene.look.canvas, options.get("alpha", False)
        size = show.size or (canvas(show.scene.values) if canvas else _WINDOW_SIZE)
        self.display = display = Display(size, window.monitor, alpha)
        cleanup.callback(display.window.destroy)
        self._messages = Messages(display.wake)
        log.addHandler(self._messages)
        cleanup.callback(log.removeHandler, self._messages)
        if window.fullscreen:
            display.toggle_fullscreen()
            display.wait(0.1)  # for the new size, which a take is recorded at
        self._osc = None
        if window.osc is not None:
            self._osc = cleanup.enter_context(closing(OscListener(window.osc, display.wake)))
        self.session = session = Session(display.ctx, show, display.pixels, options.get("scale", 1), alpha)
        cleanup.callback(session.close)
        self._view = View(display, session, window.auto_scale, options.get("quality"), self._messages.add)
        self._reloader = cleanup.enter_context(closing(Reloader(session, display.wake)))
        self._actions = cleanup.enter_context(closing(Actions(session, self._view, display, self._redraw)))
        self._mouse = Mouse(self._on_panel, self._view.fractions, session.point)
        display.connect(self._mouse, self._on_key, self._on_drop, self._redraw)
        self._gui = cleanup.enter_context(closing(Gui(display)))  # after connect: it chains those callbacks
        self._panel = cleanup.enter_context(closing(Panel(session, self._view, self._actions, self._osc)))
        if window.record:
            session.start_take(absolute(window.record), window.force)
        self._last_turn = time.perf_counter()

    def _on_key(self, name: str) -> None:
        if name in self._actions.keys and not self._gui.has_keys:
            self._waiting.append(self._actions.keys[name].action)

    def _on_drop(self, path: Path) -> None:
        self._waiting.append(partial(self.session.drop, path))

    def _on_panel(self, place: Place) -> bool:
        return self._actions.panel_shown and (place[0] < self._panel.width or self._gui.has_popup)

    def _redraw(self) -> None:
        self._frames_owed = _SETTLE_FRAMES

    def _title(self) -> str:
        session, look = self.session, self.session.scene.look
        parts = (
            "demofx",
            Path(look.effect).name + f" ({look.name})" * (look.name != HD),
            "paused" * session.paused,
            "recording" * bool(session.recorder),
            f"playing a take of {session.opened.length / SECOND:.1f} s" * session.replaying,
            "draft" * (session.renderer.quality == "draft"),
            f"scale lowered to {session.renderer.scale:.0%}" * self._view.lowered,
            "Tab for the panel",
        )
        return " - ".join(filter(None, parts))

    @property
    def _is_a_show(self) -> bool:
        return self.display.fullscreen and not self._actions.panel_shown

    def turn(self) -> None:
        """One turn of the loop: a frame, or a wait if nothing can have changed."""
        while self._waiting:
            self._actions.attempt(self._waiting.pop(0))
        if self._reloader.update() | bool(self._osc and self._osc.deliver(self.session)):
            self._redraw()
        now = time.perf_counter()
        if (messages := self._messages.current) != self._shown:
            self._shown = messages
            self._redraw()
        self.display.show_cursor(not self._is_a_show or now < self._mouse.used_at + _CURSOR_SECONDS)
        elapsed, self._last_turn = now - self._last_turn, now
        if self.display.minimised or (self.session.paused and not self._frames_owed):
            self.display.wait(_IDLE_WAIT)
            self._last_turn = time.perf_counter()
            if self._actions.panel_shown and self._gui.is_busy:
                self._redraw()
            return
        self._frames_owed = max(self._frames_owed - 1, 0)
        self._view.draw(elapsed)
        self._draw_gui()
        if (title := self._title()) != self.display.window.title:
            self.display.window.title = title
        self.display.window.swap_buffers()
        time.sleep(max(0, now + _SHORTEST_FRAME - time.perf_counter()))

    def _draw_gui(self) -> None:
        failures = [*filter(None, [self._reloader.error, self._view.error])]
        failures += [one.text for one in self._shown if one.is_failure]
        notices = [one.text for one in self._shown if not one.is_failure and not self._is_a_show]
        panel_shown = self._actions.panel_shown
        if not (panel_shown and self._panel_was_shown):  # the Tab that opened it is not for ImGui
            self._gui.forget_input()
        self._panel_was_shown = panel_shown
        if panel_shown or failures or notices:
            with self._gui.frame():
                if panel_shown:
                    self._panel.draw()
                if failures or notices:
                    banner(failures, notices, self._panel.width * panel_shown)
