"""What keys and buttons do."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, ParamSpec

from demofx.core.errors import DemofxError, log
from demofx.core.paths import absolute
from demofx.effects.built_in import BUILT_IN
from demofx.export.pipeline import Planes
from demofx.export.stills import save_still
from demofx.files.saving import unused
from demofx.live.display import Display
from demofx.live.session import Session
from demofx.live.view import View

Arguments = ParamSpec("Arguments")


class Key(NamedTuple):
    meaning: str
    action: Callable[[], object]


class Actions:
    def __init__(self, session: Session, view: View, display: Display, redraw: Callable[[], None]) -> None:
        self._session, self._view, self._display, self._redraw = session, view, display, redraw
        self._saver = ThreadPoolExecutor(1, "screenshot")  # a 4K PNG takes many frames to write
        self.panel_shown = False
        self.keys = {
            **{
                str(number): Key(name, partial(session.switch, name))
                for number, name in enumerate(BUILT_IN, 1)
            },
            "C": Key("classic or HD", session.next_look),
            "Tab": Key("show or hide this panel", self._toggle_panel),
            "Space": Key("pause", self.toggle_pause),
            "Full stop": Key("one step", session.step),
            "R": Key("restart", session.restart),
            "F": Key("fullscreen", display.toggle_fullscreen),
            "S": Key("screenshot", self._screenshot),
            "T": Key("start or stop a take", self.toggle_take),
            "Esc": Key("leave fullscreen, or quit", self._escape),
        }

    def attempt(
        self, action: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """A failure becomes a message, and the show goes on."""
        self._redraw()
        try:
            action(*args, **kwargs)
        except DemofxError as error:
            log.error(error)

    def toggle_pause(self) -> None:
        self._session.paused = not self._session.paused

    def _toggle_panel(self) -> None:
        self.panel_shown = not self.panel_shown

    def _escape(self) -> None:
        if self._display.fullscreen:
            self._display.toggle_fullscreen()
        else:
            self._display.window.close()

    def _new_file(self, extension: str) -> Path:
        effect = Path(self._session.scene.look.effect).stem
        return absolute(f"{effect}-{time.strftime('%Y%m%d-%H%M%S')}{extension}")

    def toggle_take(self) -> None:
        if self._session.recorder:
            self._session.end_take()
        else:
            self._view.fit_renderer()
            self._session.start_take(unused(self._new_file(".jsonl")))

    def _screenshot(self) -> None:
        self._view.fit_renderer()
        renderer = self._session.renderer
        self._saver.submit(
            self.attempt, self._save, [renderer.read()], self._new_file(".png"), renderer.transparent
        )

    def _save(self, planes: Planes, wanted: Path, alpha: bool) -> None:
        save_still(planes, path := unused(wanted), alpha, force=False)
        log.info(f"Saved {path}")

    def close(self) -> None:
        self._saver.shutdown()
