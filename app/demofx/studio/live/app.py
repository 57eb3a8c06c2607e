"""The window's loop, which moves the picture on by real time."""

import gc
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from demofx.core.clock import SECOND
from demofx.core.effect.definition import HD
from demofx.core.errors import InputError, log
from demofx.core.paths import absolute
from demofx.studio.files.saving import check_output, unused
from demofx.studio.live.background.workers import ShaderCacheWarmer
from demofx.studio.live.messages import Message, Messages, printable
from demofx.studio.live.panel.gui import Gui, banner
from demofx.studio.live.panel.layout import Panel
from demofx.studio.live.performing import commands
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.recovery import Recovery
from demofx.studio.live.performing.reloader import Reloader
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.session import Session
from demofx.studio.live.remote.osc import parse_address
from demofx.studio.live.remote.remotes import Remotes
from demofx.studio.live.user_folders import config_folder, working_folder
from demofx.studio.live.window.actions import Actions
from demofx.studio.live.window.frame_timing import FrameCap
from demofx.studio.live.window.main_window import WINDOW_SIZE, Display
from demofx.studio.live.window.mouse import Mouse, Point, Receiver
from demofx.studio.live.window.ndi import NdiSender
from demofx.studio.live.window.progress import ProgressBar
from demofx.studio.live.window.view import View
from demofx.studio.live.window.wakefulness import Wakefulness
from demofx.studio.opening.options import Options

_THREAD_SWITCH = 0.0005  # seconds that a frame may wait for a loading thread, at each call that lets it run
_CURSOR_SECONDS = 2  # of rest, before it is hidden in fullscreen
_HINT, _HINT_SECONDS = "Press Tab for the panel", 15
_PATIENCE = 1  # seconds that a scene or a change may take to come, before a notice says that it will
_IDLE_WAIT = 0.25  # seconds; input, OSC and saved files wake the loop sooner
_SETTLE_FRAMES = 3  # ImGui needs a few to finish reacting to an input


class WindowOptions(NamedTuple):
    auto_scale: bool = True
    fullscreen: bool = False
    monitor: int | None = None
    osc: str | None = None
    record: Path | None = None
    force: bool = False
    midi: str | None = None  # "" is every port
    projector: int | None = None  # a monitor, or 0 for a plain window
    ndi: str | None = None
    start: int = 0  # flicks
    delay: int = 0  # milliseconds
    resume: bool = False


def run(effects: Sequence[str], window: WindowOptions, options: Options) -> None:
    if window.osc is not None:
        parse_address(window.osc)
    if window.record:
        if window.start:
            raise InputError("a take begins at 0, so --record cannot go with --start")
        if window.record.suffix.lower() != ".jsonl":
            raise InputError(f"a take's name ends in .jsonl, and {window.record} does not")
        check_output(take := absolute(window.record), force=True)
        window = window._replace(record=take)
    if window.resume and window.start:
        raise InputError("--resume goes on from where it was, so it cannot go with --start")
    sys.setswitchinterval(_THREAD_SWITCH)
    with ExitStack() as cleanup:
        app = App(effects, window, options, cleanup)
        gc.freeze()  # a full collection of all that has been imported would take two frames
        while not app.display.window.is_closing:
            app.turn()


def _panel_is_known() -> Path:
    """A file that is there once the user has opened the panel."""
    return config_folder() / "panel-opened"


class App:
    def __init__(
        self, effects: Sequence[str], window: WindowOptions, options: Options, cleanup: ExitStack
    ) -> None:
        self._shown: list[Message] = []
        self._frames_owed = _SETTLE_FRAMES
        self._frame_cap = FrameCap()
        self._last_shown = False, False  # whether the panel was, and whether any controls were
        self._panel_was_busy = False  # when it was last drawn; it is drawn again until that work is seen done
        self._waiting_since: float | None = None

        last = cleanup.enter_context(ExitStack())  # for when the window has gone
        options = (request := Request(effects, options)).options
        self._recovery = recovery = last.enter_context(closing(Recovery(effects)))
        resumed = (
            recovery.take_over(cast(str | None, options.get("audio")))
            if window.resume and (recovery.last or not effects)
            else None
        )
        starts = iter([resumed]) if resumed else request.openings()
        options = resumed.opener.options | options if resumed else options
        if not (first := next(starts, None)):  # bad input is refused before any window opens
            raise InputError("none of those scenes can be opened")
        show, alpha, has_projector = first.show, options.get("alpha", False), window.projector is not None
        size = show.size_or(WINDOW_SIZE)
        self.display = display = Display(WINDOW_SIZE if has_projector else size, window.monitor, alpha)
        cleanup.callback(display.window.destroy)
        self._messages = Messages(display.wake)
        log.addHandler(self._messages)
        cleanup.callback(log.removeHandler, self._messages)
        if window.fullscreen:
            display.toggle_fullscreen()
        (progress := ProgressBar(display)).draw(0)
        cache_warmer = cleanup.enter_context(closing(ShaderCacheWarmer()))
        self.session = session = Session(
            display.ctx,
            chain([first], starts),
            display.pixels,
            options.get("scale", 1),
            alpha,
            cache_warmer,
        )
        cleanup.callback(session.close)
        session.progress = progress
        self.performance = performance = Performance(session, request.seed)
        cleanup.callback(recovery.keep, performance)
        cleanup.callback(performance.close)  # first, so that a save under way is known to be done
        self._view = view = View(
            display,
            performance,
            window.auto_scale,
            options.get("quality"),
            partial(self._messages.add, topic="pace"),
        )
        cleanup.callback(view.close)
        self._reloader = cleanup.enter_context(
            closing(Reloader(session, display.wake, self._messages.withdraw))
        )
        self._actions = actions = cleanup.enter_context(
            closing(Actions(performance, view, display, self._redraw, self._messages.withdraw))
        )
        self._remotes = remotes = cleanup.enter_context(
            closing(Remotes(performance, display.wake, "bpm" not in options))
        )
        remotes.listen_for_osc(window.osc)
        remotes.listen_to_midi(window.midi)
        self._mouse = Mouse(self._receiver_at, view.fractions)
        display.connect(
            self._mouse, self._on_key, self._on_key_code, self._on_drop, self._redraw, self._turn_while_held
        )
        self._wakefulness = cleanup.enter_context(closing(Wakefulness()))
        self._gui = cleanup.enter_context(closing(Gui(display)))  # after connect: it chains those callbacks
        self._panel = cleanup.enter_context(closing(Panel(performance, view, actions, remotes, recovery)))
        last.callback(self._panel.render_dialog.finish_export)
        if has_projector:
            actions.projector_monitor, actions.panel_shown = window.projector, True
            actions.toggle_projector()
        if window.fullscreen or has_projector:
            display.wait(0.1)  # for the new size, which a take is recorded at
        view.fit_renderer()
        if window.ndi is not None:
            view.ndi = NdiSender(window.ndi or "demofx", show.size or session.renderer.size)
            view.fit_renderer()
        session.delay = window.delay
        session.start_at(window.start)
        if resumed:
            recovery.resume_in(performance, resumed)
        elif recovery.offer and recovery.offer.table["has_work"]:
            log.info(f"To go on with {recovery.offer.title}, press Tab and Resume, or start with --resume")
        request.hand_to(performance)
        performance.is_inviting &= not (
            window.fullscreen or has_projector or window.ndi is not None or window.record
        )
        if performance.director.is_on and not session.show.audio:
            log.warning("The director rests until there is sound; choose some on the panel's Sound tab")
        self._hint_until = 0 if _panel_is_known().exists() else time.perf_counter() + _HINT_SECONDS
        if window.record:
            if (take := window.record if window.force else unused(window.record)) != window.record:
                log.warning(f"{window.record.name} exists, so this take is {take.name}")
            session.start_take(take, window.force)
        self._last_turn = session.started_at if window.record else time.perf_counter()

    def _on_key(self, name: str, with_shift: bool) -> None:
        if not self._gui.has_keys or (
            name == "B" and not self._gui.is_typed_in
        ):  # no dialog holds up a blackout
            self._actions.later(self._actions.press, name, with_shift)

    def _on_key_code(self, code: int, down: bool) -> None:
        if self._actions.shader_has_keys and not self.session.replaying and not (down and self._gui.has_keys):
            self._actions.later(lambda: self.session.renderer.key(code, down))

    def _on_drop(self, path: Path) -> None:
        self._actions.later(commands.run, self.performance, "open", path, sender=commands.Sender.DROP)

    def _receiver_at(self, place: Point) -> Receiver | None:
        if self._panel.covers(place) or self._gui.has_popup:
            return None
        return (self._view.previewed or self.session).point

    @property
    def _has_controls(self) -> bool:
        return self._actions.panel_shown or self.performance.is_inviting

    def _redraw(self) -> None:
        self._frames_owed = _SETTLE_FRAMES

    def _title(self) -> str:
        session, definition, chosen = self.session, self.session.scene.definition, self.session.cueing.chosen
        states = {
            f"warming up scene {chosen.number if chosen else 0}": chosen,
            "loading": session.air.is_loading,
            "auto": self.performance.director.is_on,
            "blackout": session.renderer.in_force("show.blackout"),
            "paused": session.paused,
            "the show has ended": session.has_ended,
            "recording": session.recorder,
            f"playing a take of {session.opened.length / SECOND:.1f} s": session.replaying,
            "draft": session.renderer.quality == "draft",
            f"scale lowered to {session.renderer.scale:.0%}": self._view.lowered,
        }
        name = (
            Path(definition.effect).name
            if definition.look == HD
            else f"{Path(definition.effect).name} ({definition.look})"
        )
        parts = "demofx", name, *(state for state, holds in states.items() if holds), "Tab for the panel"
        return printable(" - ".join(parts))

    @property
    def _is_a_show(self) -> bool:
        return self.display.fullscreen and not self._actions.panel_shown and not self._view.projector

    def _take_remote_input(self) -> None:
        is_remote = self._remotes.deliver()
        self.performance.update()
        if (not self.performance.saver.is_saving and self._reloader.update()) or is_remote:
            self._redraw()
        if (messages := self._messages.current) != self._shown:
            self._shown = messages
            self._redraw()
        self._panel.follow_background_work()
        self._recovery.keep_up(self.performance)

    def _follow_projector(self) -> None:
        if (projector := self._view.projector) and projector.is_closing:
            self._view.close_projector()
            log.warning("The projector was closed; P opens it again")
        elif projector:
            projector.follow_monitor()

    def turn(self) -> None:
        """One turn of the loop: a frame, or a wait if nothing can have changed."""
        session, display, view = self.session, self.display, self._view
        was_paused = session.paused
        working_folder()  # leaves a deleted one, before keys and drops name files in it
        self._actions.catch_up()
        self._take_remote_input()
        self._follow_projector()
        display.show_cursor(
            not self._is_a_show or time.perf_counter() < self._mouse.used_at + _CURSOR_SECONDS
        )
        self._wakefulness.want(
            view.has_an_audience or (not display.minimised and (display.fullscreen or not session.paused))
        )
        if self._has_controls and self._gui.has_input:
            self._redraw()
        is_needless = display.minimised and not (view.has_an_audience or session.is_in_real_time)
        if is_needless or (session.paused and not self._frames_owed and not session.is_loading):
            display.wait(_IDLE_WAIT)
            self._last_turn = time.perf_counter()
            if view.ndi or (self._has_controls and (self._gui.is_busy or self._panel_was_busy)):
                self._redraw()
            return
        self._draw_frame(was_paused)
        display.poll()

    def _turn_while_held(self) -> None:
        """Keys and buttons wait, since GLFW lets no window open or close during its polling."""
        was_paused = self.session.paused
        self._take_remote_input()
        self._draw_frame(was_paused)

    def _draw_frame(self, was_paused: bool) -> None:
        display, view, now = self.display, self._view, time.perf_counter()
        elapsed = 0 if was_paused else now - max(self._last_turn, self.session.started_at)
        self._last_turn, self._frames_owed = now, max(self._frames_owed - 1, 0)
        view.margins = self._panel.margins
        with self._panel.inspector.timing() as is_timing_passes:
            view.draw(elapsed, is_measured=not is_timing_passes)
        if (title := self._title()) != display.window.title:
            display.window.title = title
        if not display.minimised:
            self._draw_gui()
            display.swap()
        self._frame_cap.wait(view.rate)

    def _news_of_waiting(self) -> list[str]:
        now, chosen = time.perf_counter(), self.session.cueing.chosen
        self._waiting_since = (self._waiting_since or now) if self.session.is_loading else None
        if not self._waiting_since or now < self._waiting_since + _PATIENCE:
            return []
        doing = f"Getting scene {chosen.number} ready" if chosen else "Loading"
        return [f"{doing}, {now - self._waiting_since:.0f} s"]

    def _draw_gui(self) -> None:
        logged = (message.text for message in self._shown if message.is_failure)
        failures = list(dict.fromkeys(filter(None, [self._reloader.error, self._view.error, *logged])))
        notices = [
            message.text for message in self._shown if not message.is_failure
        ] + self._news_of_waiting()
        panel_shown = self._actions.panel_shown
        if panel_shown and self._hint_until:
            self._hint_until = 0
            with suppress(OSError):
                _panel_is_known().parent.mkdir(parents=True, exist_ok=True)
                _panel_is_known().touch()
        if time.perf_counter() < self._hint_until and not self.performance.is_inviting:
            notices.append(_HINT)
        if self._is_a_show:
            notices.clear()
        shown = panel_shown, self._has_controls
        if shown != self._last_shown or not self._has_controls:  # the Tab that opened it is not for ImGui
            self._gui.forget_input()
            self._panel.forget()
        self._last_shown = shown
        if self._has_controls or failures or notices:
            with self._gui.frame():
                if self._has_controls:
                    self._panel.draw()
                    self._panel_was_busy = self._panel.is_busy
                if failures or notices:
                    banner(failures, notices, *self._view.margins)
