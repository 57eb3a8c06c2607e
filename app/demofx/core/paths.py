"""Where the built-in files are, how users name files, and reading their text."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from demofx.core.errors import InputError, quoted
from demofx.core.references import CAMERA, is_code

StrPath = str | os.PathLike[str]
Stamp = tuple[int, int, int] | None

SHADERS = Path(str(files("demofx.shaders"))).resolve()
TEXTURES = Path(str(files("demofx.textures")))

MANIFEST = "effect.toml"  # makes a folder an effect
PRESETS = "presets"  # the folder of them, in an effect's

BUILT_IN_EFFECTS = ("marble", "tunnel", "smoke", "trails")  # in the order of their keys
NOTHING = "none"  # as an effect
TRANSITIONS = SHADERS / "transitions"  # has a folder for each of the four
BUILT_IN_FILTERS = {path.stem: path for path in sorted(SHADERS.glob("filters/*.fs"))}
BUILT_IN_SCENES = {path.stem: path for path in sorted(SHADERS.glob("scenes/*.toml"))}  # the director's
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
    """A bare word is a built-in name, in any case, or else an effect's folder. Paths become absolute."""
    if is_code(reference):
        return str(reference)
    if isinstance(reference, str) and is_name(reference):
        name, reference = reference.strip().lower(), reference.strip()
        if not name or name in BUILT_IN_NAMES or not is_effect_folder((folder or Path()) / reference):
            return name
    path = absolute(reference, folder)
    path = path.parent if path.name == MANIFEST else path
    return path.name if path.parent == SHADERS and path.name in BUILT_IN_EFFECTS else str(path)


def folder_of(effect: str) -> Path | None:
    """That of a built-in effect or of a user's. `effect` is as `locate` gives it."""
    if is_name(effect):
        return SHADERS / effect if effect in BUILT_IN_EFFECTS else None
    return Path(effect) if is_effect_folder(Path(effect)) else None


def folder_holding(preset: Path | None) -> Path | None:
    """The effect's folder, if this is one of the presets that come with it."""
    is_held = preset and preset.parent.name == PRESETS and is_effect_folder(preset.parent.parent)
    return preset.parent.parent if preset and is_held else None


def is_name(reference: str) -> bool:
    return re.fullmatch(r"[\w -]*", reference) is not None


def natural_order(name: str) -> list[str]:
    """So that 2 comes before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", name.lower())]


def scene_name(source: str) -> str:
    """Without the number that puts a file in order, as in 1-intro.toml."""
    return source if is_name(source) else re.sub(r"^\d+[-_](?=\D)", "", Path(source).stem)


def is_missing(reference: object) -> bool:
    """Whether it is the absolute path of a file that is not there. Numbered frames are not looked for."""
    path = Path(reference) if isinstance(reference, str) and "%" not in reference else Path()
    return path.is_absolute() and not os.path.lexists(path)


def stamp(path: Path) -> Stamp:
    """It changes when the file is saved."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def check_file(path: Path, most_bytes: int | None = None) -> None:
    """A pipe or a device is refused too: reading one may never end."""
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
