"""Copies the files that a show needs to a folder beside it, so that the two open the same anywhere."""

import filecmp
import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from demofx.core.errors import InputError
from demofx.core.paths import absolute_reference, reading
from demofx.core.toml import read_toml
from demofx.studio.files.saving import copy_file, write_text
from demofx.studio.files.toml_file import TomlFile
from demofx.studio.files.values import relative_reference
from demofx.studio.opening.library import PRESET_SUFFIX
from demofx.studio.opening.needed_files import (
    Reference,
    files_for,
    links_named_in,
    presets_under,
    references_in,
    refuse_links,
    texts_in,
)
from demofx.studio.show.show import Show

FOLDER = "media"


def was_collected(show: Show) -> bool:
    """Whether it names a file in the folder that collecting makes beside it."""
    if not show.file:
        return False
    presets = [scene.file for scene in show.scenes.values() if scene.file]
    paths = *presets, *(Path(reference.path) for reference in references_in(show))
    return any(path.is_relative_to(show.file.parent / FOLDER) for path in paths)


def _repoint(table: Any, folder: Path, new_path: Callable[[str, str], str | None]) -> bool:
    """Rewrites paths in a TOML table, and tells whether any changed.

    `new_path` is given each one as it is written and as an absolute path. It gives None to leave it.
    """
    has_changed = False
    for holder, key in texts_in(table):
        with suppress(InputError):
            if new := new_path(written := str(holder[key]), absolute_reference(written, folder)):
                holder[key], has_changed = relative_reference(new, folder), True
    return has_changed


def _portable_text(file: Path) -> str | None:
    """A preset's or a manifest's text with its absolute paths made relative. None if it has none."""

    def if_absolute(written: str, path: str) -> str | None:
        return path if written.startswith("~") or Path(written).is_absolute() else None

    if file.suffix.lower() != PRESET_SUFFIX:
        return None
    document = TomlFile(file)
    return document.text if _repoint(document.root, file.parent, if_absolute) else None


def _holds(copy: Path, original: Path) -> bool:
    with reading(copy):
        if not copy.is_file() or copy.is_symlink():
            return False
        if text := _portable_text(original):
            return copy.read_bytes() == text.encode()
        filecmp.clear_cache()  # it would trust a file's size and time
        return filecmp.cmp(original, copy, shallow=False)


def _folded(path: Path) -> str:
    """The same for two names that Windows or macOS takes for one."""
    return unicodedata.normalize("NFC", str(path)).casefold()


class Collection:
    """What collecting a show would copy. Nothing is written until `copy`."""

    def __init__(self, root: Any, show: Show, home: Path) -> None:
        """`root` is the show's table, which is to be saved in the folder `home`."""
        self._root, self._home = root, home
        self._originals: dict[Path, Path] = {}  # by copy
        self._taken: dict[str, Path] = {}  # the same, by each copy's folded name
        self._moved: dict[Reference, str] = {}
        self.problems: list[str] = []  # why each thing that is left out could not be collected
        links = links_named_in(root, home)
        if show.file:
            with suppress(InputError):
                links |= links_named_in(read_toml(show.file), show.file.parent)
        for reference in sorted(references_in(show) | presets_under(root, home), key=str):
            try:
                refuse_links(links, {Path(reference.path)})
                self._add(reference)
            except InputError as error:
                self.problems.append(str(error))

    def _add(self, reference: Reference) -> None:
        files, problems = files_for(reference)
        self.problems += problems
        if all(file.is_relative_to(self._home) for file in files):
            return
        path = Path(reference.path)
        try:  # the files keep their places among themselves, so that their relative paths hold
            common = Path(os.path.commonpath([path.parent, *(file.parent for file in files)]))
        except ValueError:
            raise InputError(f"the files that {path} needs are on several drives") from None
        place = self._place_for(files, common)
        for file in files:
            copy = place / file.relative_to(common)
            self._originals[copy] = self._taken[_folded(copy)] = file
        self._moved[reference] = str(place / path.relative_to(common))

    def _place_for(self, files: set[Path], common: Path) -> Path:
        """The first of media, media/2, media/3, ... in which no copy would replace another file."""

        def fits(file: Path, copy: Path) -> bool:
            is_free = not os.path.lexists(copy) and copy.resolve() == copy
            return self._taken.get(_folded(copy), file) == file and (is_free or _holds(copy, file))

        media = self._home / FOLDER
        if media.resolve() != media:
            raise InputError(f"{media} is a link, so nothing is copied into it")
        places = (media / str(number) if number > 1 else media for number in count(1))
        return next(
            place for place in places if all(fits(file, place / file.relative_to(common)) for file in files)
        )

    @property
    def outside(self) -> list[Path]:
        """The files from outside the show's folder that have no copy yet, for the user to look over."""
        new = {file.resolve() for copy, file in self._originals.items() if not copy.exists()}
        return sorted(file for file in new if not file.is_relative_to(self._home))

    def copy(self, progress: Callable[[float], None]) -> None:
        """Copies the files, and makes the show's table name the copies. `progress` is told the share done."""
        total, done = sum(file.stat().st_size for file in self._originals.values()), 0
        for copy, file in self._originals.items():
            if not copy.exists() and (text := _portable_text(file)):
                copy.parent.mkdir(parents=True, exist_ok=True)
                write_text(copy, text, force=False, newline="")
            elif not copy.exists():
                copy_file(file, copy, force=False)
            progress((done := done + file.stat().st_size) / max(total, 1))
        moved = {reference.path: copy for reference, copy in self._moved.items()}
        _repoint(self._root, self._home, lambda _, path: moved.get(path))
        for reference, new_path in self._moved.items():
            needed, _ = files_for(reference._replace(path=new_path))
            self.problems += [
                f"{new_path} names {file} by its whole path, which will not hold on another computer"
                for file in sorted(needed)
                if not file.is_relative_to(self._home)
            ]
