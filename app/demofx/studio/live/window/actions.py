"""What keys and buttons do."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, ParamSpec

from demofx.core.errors import DemofxError, log
from demofx.studio.export.pipeline import Planes
from demofx.studio.export.stills import save_still
from demofx.studio.files.saving import unused
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.choosing import choose, next_look
from demofx.studio.live.performing.transport import Transport, new_file
from demofx.studio.live.window.main_window import WINDOW_SIZE, Display
from demofx.studio.live.window.projector import Projector
from demofx.studio.live.window.view import View

Arguments = ParamSpec("Arguments")

_NUMBER_KEYS = "1234567890"


class Hotkey(NamedTuple):
    meaning: str
    action: Callable[[], object]
    is_risky: bool = False  # it would spoil a show, so before an audience it needs Shift


class Actions:
    def __init__(
        self,
        booth: Booth,
        view: View,
        display: Display,
        redraw: Callable[[], None],
        withdraw: Callable[[object], None],
    ) -> None:
        """`withdraw` takes a failure off the screen, when the same thing is tried again."""
        self._withdraw, session = withdraw, booth.session
        self._session, self._view, self._display, self._redraw = session, view, display, redraw
        self._saver = ThreadPoolExecutor(1, "screenshot")  # a 4K PNG takes many frames to write
        self.transport = Transport(booth, view.fit_renderer)
        self._waiting: list[Callable[[], object]] = []
        self.panel_shown = False
        self.projector_monitor: int | None = None

        def press(button: str) -> Callable[[], None]:
            return lambda: self.transport.press(button)

        self.keys = {
            "Left": Hotkey("the scene before", press("previous")),
            "Right": Hotkey("the next scene", press("next")),
            "B": Hotkey("blackout", press("blackout")),
            "A": Hotkey("the director, on or off", press("auto")),
            "Down": Hotkey("the next track", press("next_track"), is_risky=True),
            "Up": Hotkey("the track before", press("previous_track"), is_risky=True),
            "Tab": Hotkey("show or hide this panel", self._toggle_panel),
            "F": Hotkey("fullscreen", display.toggle_fullscreen),
            "S": Hotkey("screenshot", self._screenshot),
            "C": Hotkey("classic or HD", partial(next_look, session), is_risky=True),
            "Space": Hotkey("pause", press("pause"), is_risky=True),
            "Full stop": Hotkey("one step", press("step"), is_risky=True),
            "R": Hotkey("restart", press("restart"), is_risky=True),
            "T": Hotkey("start or stop a take", press("record"), is_risky=True),
            "Z": Hotkey("undo", booth.undo, is_risky=True),
            "P": Hotkey("open or close the projector", self.toggle_projector, is_risky=True),
            "Esc": Hotkey("quit, or first leave fullscreen", display.window.close, is_risky=True),
        }

    def attempt(
        self, action: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """A failure becomes a message, and the show goes on."""
        self._redraw()
        topic = action, *(argument for argument in args if isinstance(argument, str | int | Path))
        self._withdraw(topic)
        try:
            action(*args, **kwargs)
        except (DemofxError, OSError) as error:
            log.error(error, extra={"topic": topic})

    def later(
        self, action: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """Queues an action from a callback or the panel, to be attempted between two frames."""
        self._waiting.append(partial(self.attempt, action, *args, **kwargs))

    def catch_up(self) -> None:
        while self._waiting:
            self._waiting.pop(0)()

    @property
    def shader_has_keys(self) -> bool:
        return self._session.renderer.reads_keys

    def press(self, name: str, with_shift: bool) -> None:
        if self.shader_has_keys and not with_shift and name not in ("Tab", "Esc"):
            return
        if name in _NUMBER_KEYS:
            if (number := _NUMBER_KEYS.index(name) + 1) in self._session.bank.slots:
                choose(self._session, number)
        elif name == "Esc" and self._display.fullscreen:
            self._display.toggle_fullscreen()
        elif (key := self.keys.get(name)) and key.is_risky and self._view.has_an_audience and not with_shift:
            log.info(f"The picture is being shown, so press Shift+{name} for that ({key.meaning})")
        elif key:
            key.action()

    def _toggle_panel(self) -> None:
        self.panel_shown = not self.panel_shown

    def toggle_projector(self) -> None:
        if self._view.projector:
            self._view.close_projector()
            return
        size = self._session.opened.size or WINDOW_SIZE
        self._view.projector = Projector(self._display, self.projector_monitor, size)
        if not self.projector_monitor:
            log.info("The projector is a plain window, which may lie behind this one")

    def _screenshot(self) -> None:
        self._view.fit_renderer()
        renderer, wanted = self._session.renderer, new_file(self._session, ".png")
        self._saver.submit(self.attempt, self._save, [renderer.read()], wanted, renderer.transparent)

    def _save(self, planes: Planes, wanted: Path, alpha: bool) -> None:
        save_still(planes, path := unused(wanted), alpha, force=False)
        log.info(f"Saved {path}")

    def close(self) -> None:
        self._saver.shutdown()
