"""Guards against lost work: it prints tweaks that were not saved, and asks before a file is replaced."""

import re
from collections.abc import Container
from pathlib import Path

import tomlkit

from demofx.core.effect.definition import CLASSIC
from demofx.core.errors import InputError, log
from demofx.studio.files.preset import show_to_table
from demofx.studio.files.saving import Version, check_output, version_of
from demofx.studio.live.performing.document import Document, Target
from demofx.studio.live.user_folders import working_folder
from demofx.studio.presets import preset_of
from demofx.studio.show.edits import is_as
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import NO_FORMULA, as_setting
from demofx.studio.show.show import Show

_PLAIN_WORD = re.compile(r"[\w./:=-]+")
_SPECIAL_IN_QUOTES = re.compile(r'["“”„$`%!\n]|\\(\\|$)')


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


def print_tweaks(document: Document, unsaved: Container[Target]) -> None:
    for number, slot in enumerate(document.slots, 1):
        if slot.id in unsaved and slot.scene and not is_as(slot.scene, preset_of(slot.scene)):
            log.info(
                f"Unsaved tweaks of scene {number} can be brought back.\n{how_to_bring_back(slot.scene)}"
            )


class Overwrites:
    """A file is replaced unasked only if it holds just what the same scene, or the set, last wrote there.

    A `writer` is any value that tells those apart.
    """

    def __init__(self) -> None:
        self.asked: tuple[object, Version] | None = None  # the writer that was asked, and about which file
        self._written: set[tuple[object, Version]] = set()
        self._just_saved: Version | None = None

    def check(self, writer: object, path: Path) -> None:
        """Asks, by raising. The same call again is the answer."""
        check_output(path, force=True)
        if path.exists() and (found := (writer, version_of(path))) not in (*self._written, self.asked):
            self.asked = found
            raise InputError(f"{path.name} exists; press again to replace it, or change the name")

    def note_saved(self, writer: object, path: Path) -> None:
        self.asked, self._just_saved = None, version_of(path)
        self._written.add((writer, self._just_saved))
        log.info(f"Saved {path}")

    def was_just_saved(self, path: Path) -> bool:
        """True once after a save, so that it is not taken for an edit."""
        latest, self._just_saved = self._just_saved, None
        return version_of(path) == latest
