"""The user's tweaks: undoing them, saving them, and printing any that would otherwise be lost."""

import re
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import tomlkit

from demofx.core.effect.definition import CLASSIC
from demofx.core.errors import InputError, log
from demofx.studio.files.editing import write_preset
from demofx.studio.files.preset import show_to_table
from demofx.studio.files.saving import Version, check_output, version_of
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.setting import NO_FORMULA, as_setting
from demofx.studio.show.show import Show

MOST_UNDONE = 100
_ONE_GESTURE = 1.0  # seconds; changes to the same value with shorter gaps are undone together
_PLAIN_WORD = re.compile(r"[\w./:=-]+")
_SPECIAL_IN_QUOTES = re.compile(r'["“”„$`%!\n]|\\(\\|$)')

SceneKey = tuple[int, str]  # a scene's number, and the name of its look
Kept = TypeVar("Kept")


def renumbered(by_key: Mapping[SceneKey, Kept], numbers: Mapping[int, int]) -> dict[SceneKey, Kept]:
    return {(numbers[number], look): edits for (number, look), edits in by_key.items() if number in numbers}


def _command_for(scene: Scene) -> str | None:
    """A command that opens the scene, which bash, zsh, PowerShell and cmd all read alike, if there is one."""
    for part in scene.nested():
        if any(part.stacks.values()) or any(motion.keyframes for motion in part.motions.values()):
            return None
    words = ["demofx", scene.definition.effect]
    if scene.definition.look == CLASSIC:
        words.append("--classic")
    if scene.seed:
        words += ["--seed", str(scene.seed)]
    for address, value in scene.tweaks.items():
        param = scene.find(address)[1]
        base, _, formula = as_setting(param, value)
        words += ["--set", f"{address}={param.text(base)}"]
        if formula not in (None, NO_FORMULA):
            words += ["--set", f"{address}={formula}"]
    if any(_SPECIAL_IN_QUOTES.search(word) for word in words):
        return None
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else f'"{word}"' for word in words)


def how_to_bring_back(scene: Scene) -> str:
    """A command, or the text of a preset for what no command can say."""
    if command := _command_for(scene):
        return command
    preset = tomlkit.dumps(show_to_table(Show.of(scene), folder := working_folder()))
    return f"# Save this as a .toml file in {folder}\n{preset}"


class Edits:
    def __init__(self) -> None:
        self.asked_to_replace: Version | None = None
        self.count = 0  # it rises with each edit
        self._unsaved: dict[SceneKey, Scene] = {}  # as the user's last tweak left each
        self._written: dict[SceneKey, Version] = {}  # the preset that each last saved
        self._just_saved: Version | None = None
        self._history: defaultdict[SceneKey, deque[ValueSet]] = defaultdict(lambda: deque(maxlen=MOST_UNDONE))
        self._gesture: tuple[object, float] = None, 0

    @property
    def unsaved(self) -> frozenset[SceneKey]:
        return frozenset(self._unsaved)

    def tweaked(self, key: SceneKey, scene: Scene) -> None:
        self._unsaved[key] = scene
        self.count += 1

    def remember(self, key: SceneKey, before: ValueSet, gesture: object = None) -> None:
        (latest, ends), now = self._gesture, time.perf_counter()
        if gesture is None or (key, gesture) != latest or now > ends:
            self._history[key].append(before)
        self._gesture = (key, gesture), now + _ONE_GESTURE
        self.count += 1

    def can_undo(self, key: SceneKey) -> bool:
        return bool(self._history[key])

    def undone(self, key: SceneKey) -> ValueSet:
        """The scene or the show's parameters, as they were before the latest edit."""
        if not self.can_undo(key):
            raise InputError("there is nothing to undo in this scene")
        self._gesture = None, 0
        return self._history[key].pop()

    def print_and_forget(self, key: SceneKey) -> None:
        """Tweaks that are being replaced are printed."""
        self.asked_to_replace = None
        self._written.pop(key, None)
        if scene := self._unsaved.pop(key, None):
            log.info(f"Unsaved tweaks of scene {key[0]} can be brought back.\n{how_to_bring_back(scene)}")

    def print_and_forget_all(self) -> None:
        for key in (*self._unsaved, *self._written):
            self.print_and_forget(key)
        self._history.clear()

    def forget_all(self) -> None:
        """Forgets every tweak without printing it, for when they are safe elsewhere."""
        self._unsaved.clear()

    def renumber(self, numbers: Mapping[int, int]) -> None:
        """`numbers` maps old scene numbers to new ones.

        The tweaks of a scene that it leaves out are printed.
        """
        for key in [key for key in self._unsaved if key[0] not in numbers]:
            self.print_and_forget(key)
        self._unsaved, self._written = (
            renumbered(self._unsaved, numbers),
            renumbered(self._written, {0: 0, **numbers}),
        )
        self._history = defaultdict(self._history.default_factory, renumbered(self._history, numbers))

    def was_just_saved(self, path: Path) -> bool:
        """True once after a save, so that it is not taken for an edit."""
        latest, self._just_saved = self._just_saved, None
        return version_of(path) == latest

    def check_replacing(self, key: SceneKey, path: Path) -> None:
        """Asks first, by raising, unless the file holds just what this scene last wrote there."""
        check_output(path, force=True)
        known = self._written.get(key), self.asked_to_replace
        if path.exists() and (found := version_of(path)) not in known:
            self.asked_to_replace = found
            raise InputError(f"{path.name} exists; press again to replace it, or change the name")

    def save(self, key: SceneKey, scene: Scene, path: Path) -> None:
        self.check_replacing(key, path)
        write_preset(path, scene, LIBRARY)
        self.note_saved(key, path)

    def note_saved(self, key: SceneKey, path: Path) -> None:
        self._unsaved.pop(key, None)
        self._written[key], self.asked_to_replace = version_of(path), None
        self._just_saved = self._written[key]
        log.info(f"Saved {path}")
