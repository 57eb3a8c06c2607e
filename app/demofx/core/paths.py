"""Where the built-in files are, how users name files, and reading their text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, TextIO

from .errors import InputError, quoted
from .references import CAMERA, closed, is_code, is_literal

StrPath = str | os.PathLike[str]
Stamp = tuple[int, int, int] | None  # see `stamp`

_PACKAGE = __name__.partition(".")[0]  # "demofx", or "core" in a standalone copy
SHADERS = Path(str(files(f"{_PACKAGE}.shaders"))).resolve()
TEXTURES = Path(str(files(f"{_PACKAGE}.textures")))

MANIFEST = "effect.toml"  # a folder that holds this file is an effect
PRESETS = "presets"  # the folder of presets, inside an effect's folder

BUILT_IN_EFFECTS = ("marble", "tunnel", "smoke", "trails")  # in the order of the keys 1 to 4
NOTHING = "none"  # names the empty effect
BUILT_IN_FILTERS = {path.stem: path for path in sorted(SHADERS.glob("filters/*.fs"))}
BUILT_IN_TEXTURES = {
    path.stem: path for path in sorted(TEXTURES.iterdir()) if path.suffix in (".png", ".webp")
}
BUILT_IN_NAMES = {CAMERA, NOTHING, *BUILT_IN_EFFECTS, *BUILT_IN_FILTERS, *BUILT_IN_TEXTURES}


def absolute(path: StrPath, folder: Path | None = None) -> Path:
    """A user's path, with ~ expanded, taken from `folder` or else the working directory."""
    try:
        return ((folder or Path()) / Path(path).expanduser()).resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{quoted(str(path))} is not a usable path: {error}") from None


def is_effect_folder(path: Path) -> bool:
    return os.path.lexists(path / MANIFEST)


def locate(reference: StrPath, folder: Path | None = None) -> str:
    """Gives one spelling for whatever a user names: a lower-case name, or an absolute path.

    A bare word is a built-in name, unless there is none such and it is an effect's folder.
    """
    if is_code(reference):
        return str(reference)
    if isinstance(reference, str) and is_name(reference):
        name, reference = reference.strip().lower(), reference.strip()
        if not name or name in BUILT_IN_NAMES or not is_effect_folder((folder or Path()) / reference):
            return name
    path = absolute(reference, folder)
    path = path.parent if path.name == MANIFEST else path
    return path.name if path.parent == SHADERS and path.name in BUILT_IN_EFFECTS else str(path)


def absolute_reference(reference: Any, folder: Path) -> Any:
    """As `locate`, for a name that stands in a file in `folder`. A path with backslashes opens anywhere."""
    is_path = isinstance(reference, str) and not is_literal(reference)
    return locate(reference.replace("\\", "/"), folder) if is_path else closed(reference)


def folder_of(effect: str) -> Path | None:
    """The folder of a built-in effect or of a user's, if it has one. `effect` is as `locate` gives it."""
    if is_name(effect):
        return SHADERS / effect if effect in BUILT_IN_EFFECTS else None
    return Path(effect) if is_effect_folder(Path(effect)) else None


def is_name(reference: str) -> bool:
    """Whether it is a bare word, with no dot or slash to make it a path."""
    return re.fullmatch(r"[\w -]*", reference) is not None


def stamp(path: Path) -> Stamp:
    """A value that changes whenever the file is saved. It is None while there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns an OSError inside into an InputError that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def check_file(path: Path, most_bytes: int | None = None) -> None:
    """Refuses a file that is missing or too large. A pipe or a device too: reading one may never end."""
    with reading(path):
        size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"cannot read {path}: it is not a file")
    if most_bytes is not None and size > most_bytes:
        raise InputError(f"{path} is past the limit of {most_bytes:,} bytes")


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8 text; save it again with that encoding")


@contextmanager
def opened_text(path: Path, most_bytes: int, errors: str = "strict") -> Iterator[TextIO]:
    check_file(path, most_bytes)
    try:
        with reading(path), path.open(encoding="utf-8-sig", errors=errors) as file:
            yield file
    except UnicodeDecodeError:
        raise _not_utf8(path) from None


def read_text(path: Path, most_bytes: int, errors: str = "strict") -> str:
    with opened_text(path, most_bytes, errors) as file:
        text = file.read()
    if "\0" in text.rstrip("\0"):  # as in UTF-16, which Windows PowerShell writes
        raise _not_utf8(path)
    return text
