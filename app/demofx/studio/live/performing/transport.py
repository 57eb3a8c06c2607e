"""The buttons that keys, the panel, OSC and MIDI all have, by name."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from demofx.core.paths import absolute
from demofx.studio.files.saving import unused
from demofx.studio.live.performing import tempo
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.choosing import choose, choose_neighbour
from demofx.studio.live.performing.editing import undo
from demofx.studio.live.performing.session import Session

BUTTONS = (
    "restart",
    "step",
    "next",
    "previous",
    "tap",
    "resync",
    "double",
    "halve",
    "undo",
    "go",
    "prepare_next",
    "next_track",
    "previous_track",
)
SWITCHES = ("pause", "record", "blackout", "auto", "shuffle")


def new_file(session: Session, extension: str) -> Path:
    effect = Path(session.scene.definition.effect).stem
    return absolute(f"{effect}-{time.strftime('%Y%m%d-%H%M%S')}{extension}")


class Transport:
    def __init__(self, booth: Booth, before_a_take: Callable[[], None] = lambda: None) -> None:
        self.booth, session = booth, booth.session
        self._session, self._before_a_take, self._tapper = session, before_a_take, tempo.Tapper()
        self._buttons: dict[str, Callable[[], None]] = {
            "restart": session.restart,
            "step": session.step,
            "next": partial(choose_neighbour, session, 1),
            "previous": partial(choose_neighbour, session, -1),
            "tap": lambda: session.set(self._tapper.tap(time.perf_counter(), session.beat)),
            "resync": lambda: session.set(tempo.resynced(session.beat)),
            "double": lambda: session.set(tempo.multiplied(session.signals, 2)),
            "halve": lambda: session.set(tempo.multiplied(session.signals, 0.5)),
            "undo": partial(undo, session),
            "go": booth.preview.go,
            "prepare_next": booth.preview.prepare_next,
            "next_track": partial(booth.jukebox.skip, 1),
            "previous_track": partial(booth.jukebox.skip, -1),
        }

    def is_on(self, switch: str) -> bool:
        session = self._session
        states = {
            "pause": session.paused,
            "record": session.recorder,
            "blackout": session.renderer.in_force("show.blackout"),
            "auto": self.booth.director.is_on,
            "shuffle": self.booth.jukebox.is_shuffled,
        }
        return bool(states[switch])

    def turn(self, switch: str, on: bool) -> None:
        session = self._session
        if switch == "pause":
            session.paused = on
        elif switch == "blackout":
            session.set({"show.blackout": on})
        elif switch == "auto":
            self.booth.director.is_on = on
        elif switch == "shuffle":
            self.booth.jukebox.is_shuffled = on
        elif not on:
            session.end_take()
        elif not session.recorder:
            self._before_a_take()
            session.start_take(unused(new_file(session, ".jsonl")))

    def press_scene(self, name: str, number: int) -> None:
        """The button "scene" brings it on, and "prepare" opens it in the preview."""
        if name == "scene":
            choose(self._session, number)
        else:
            self.booth.preview.prepare(number)

    def press(self, name: str) -> None:
        """A switch goes to its other state."""
        if name in SWITCHES:
            self.turn(name, not self.is_on(name))
        else:
            self._buttons[name]()
