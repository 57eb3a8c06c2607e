"""The user's tweaks: undoing them, saving them, and printing any that would otherwise be lost."""

import os
import shlex
import subprocess
import time
from collections import defaultdict, deque
from pathlib import Path

import tomli_w

from demofx.core.errors import InputError, log
from demofx.core.look import CLASSIC
from demofx.core.scene import Scene
from demofx.core.setting import NO_FORMULA, as_setting
from demofx.core.show import Show
from demofx.files.preset import show_to_table, write_preset
from demofx.files.saving import Version, check_output, version_of

_MOST_UNDONE = 100
_ONE_GESTURE = 1.0  # seconds; changes to the same value with shorter gaps are undone together

Place = tuple[int, str]  # a scene's number, and the name of its look


def how_to_bring_back(scene: Scene) -> str:
    """A command, or the text of a preset for what no command can say."""
    owners = {owner for _, owner, _ in scene.walk()} | {scene}
    if any(any(one.stacks.values()) or any(m.keys for m in one.motions.values()) for one in owners):
        return (
            f"save this in {Path.cwd()} as a preset\n{tomli_w.dumps(show_to_table(Show.of(scene), Path()))}"
        )
    look = scene.look
    words = ["demofx", look.effect, *[f"--{look.name}"] * (look.name == CLASSIC)]
    words += ["--seed", str(scene.seed)] * bool(scene.seed)
    for address, value in scene.tweaks.items():
        param = scene.find(address)[1]
        base, _, formula = as_setting(param, value)
        words += ["--set", f"{address}={param.text(base)}"]
        words += ["--set", f"{address}={formula}"] * (formula not in (None, NO_FORMULA))
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class Edits:
    def __init__(self) -> None:
        self.asked_to_replace: Version | None = None
        self._unsaved: dict[Place, Scene] = {}  # as the user's last tweak left each
        self._written: dict[Place, Version] = {}  # the preset that each last saved
        self._history: dict[Place, deque[Scene]] = defaultdict(lambda: deque(maxlen=_MOST_UNDONE))
        self._gesture: tuple[object, float] = None, 0

    def tweaked(self, place: Place, scene: Scene) -> None:
        self._unsaved[place] = scene

    def remember(self, place: Place, before: Scene, gesture: object = None) -> None:
        (latest, ends), now = self._gesture, time.monotonic()
        if gesture is None or (place, gesture) != latest or now > ends:
            self._history[place].append(before)
        self._gesture = (place, gesture), now + _ONE_GESTURE

    def can_undo(self, place: Place) -> bool:
        return bool(self._history[place])

    def undone(self, place: Place) -> Scene:
        """The scene as it was before the latest edit."""
        if not self.can_undo(place):
            raise InputError("there is nothing to undo in this scene")
        self._gesture = None, 0
        return self._history[place].pop()

    def let_go(self, place: Place) -> None:
        """Tweaks that are being replaced are printed."""
        self.asked_to_replace = None
        self._written.pop(place, None)
        if scene := self._unsaved.pop(place, None):
            log.info(f"Unsaved tweaks of scene {place[0]}. To bring them back:\n{how_to_bring_back(scene)}")

    def let_go_of_all(self) -> None:
        for place in (*self._unsaved, *self._written):
            self.let_go(place)
        self._history.clear()

    def save(self, place: Place, show: Show, path: Path) -> None:
        """Asks first, by raising, unless the file holds just what this scene last wrote there."""
        check_output(path, force=True)
        known = self._written.get(place), self.asked_to_replace
        if path.exists() and (found := version_of(path)) not in known:
            self.asked_to_replace = found
            raise InputError(f"{path.name} exists; press again to replace it, or change the name")
        write_preset(path, show)
        self._unsaved.pop(place, None)
        self._written[place], self.asked_to_replace = version_of(path), None
        log.info(f"Saved {path}")
