"""Runs commands between two frames, turns keys into commands, and does what those ask of the window."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import ParamSpec

from demofx.core.errors import DemofxError, log
from demofx.studio.export.pipeline import Planes
from demofx.studio.export.stills import save_still
from demofx.studio.files.saving import unused
from demofx.studio.live.performing.commands import KEYS, Sender, new_file, run
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.window.main_window import WINDOW_SIZE, Display
from demofx.studio.live.window.projector import Projector
from demofx.studio.live.window.view import View

Arguments = ParamSpec("Arguments")

_NUMBER_KEYS = "1234567890"


class Actions:
    def __init__(
        self,
        performance: Performance,
        view: View,
        display: Display,
        redraw: Callable[[], None],
        withdraw: Callable[[object], None],
    ) -> None:
        """`withdraw` takes a failure off the screen, when the same thing is tried again."""
        self._performance, self._session, self._withdraw = performance, performance.session, withdraw
        self._view, self._display, self._redraw = view, display, redraw
        self.fit_renderer, self.toggle_fullscreen = view.fit_renderer, display.toggle_fullscreen
        self._saver = ThreadPoolExecutor(1, "screenshot")  # a 4K PNG takes many frames to write
        self._waiting: list[Callable[[], object]] = []
        self.panel_shown = False
        self.projector_monitor: int | None = None
        performance.window = self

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

    def press(self, key: str, with_shift: bool) -> None:
        if self.shader_has_keys and not with_shift and key not in ("Tab", "Esc"):
            return
        if key in _NUMBER_KEYS:
            if (number := _NUMBER_KEYS.index(key) + 1) <= len(self._session.document.slots):
                run(self._performance, "scene", number, sender=Sender.KEY)
        elif command := KEYS.get(key):
            has_a_way_back = self._display.fullscreen or self._performance.shows_preview
            is_risky = command.is_risky and not (key == "Esc" and has_a_way_back)
            if is_risky and self._view.has_an_audience and not with_shift:
                log.info(f"The picture is being shown, so press Shift+{key}, which {command.help}")
            else:
                run(self._performance, command.name, sender=Sender.KEY)

    def escape(self) -> None:
        if self._display.fullscreen:
            self._display.toggle_fullscreen()
        elif self._performance.shows_preview:
            run(self._performance, "close_preview", sender=Sender.KEY)
        else:
            self._display.window.close()

    def toggle_projector(self) -> None:
        if self._view.projector:
            self._view.close_projector()
            return
        size = self._session.opened.size or WINDOW_SIZE
        self._view.projector = Projector(self._display, self.projector_monitor, size)
        if not self.projector_monitor:
            log.info("The projector is a plain window, which may lie behind this one")

    def screenshot(self) -> None:
        self._view.fit_renderer()
        renderer, wanted = self._session.renderer, new_file(self._session, ".png")
        self._saver.submit(self.attempt, self._save, [renderer.read()], wanted, renderer.transparent)

    def _save(self, planes: Planes, wanted: Path, alpha: bool) -> None:
        save_still(planes, path := unused(wanted), alpha, force=False)
        log.info(f"Saved {path}")

    def close(self) -> None:
        self._saver.shutdown()
