"""Writing files so that nothing is lost."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from demofx.core.errors import DemofxError, InputError
from demofx.core.paths import reading


def check_output(path: Path, force: bool) -> None:
    """Refuse an output before any work is done for it."""
    try:
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path.name}: there is no folder {path.parent}")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not a file")
        if path.exists() and not force:
            raise InputError(f"{path} exists; give --force to replace it (in Python, force=True)")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path.name}: the folder {path.parent} is read-only")


def unused(path: Path) -> Path:
    """`path`, or the first of name-2, name-3, ... that is free."""
    names = (path if n == 1 else path.with_stem(f"{path.stem}-{n}") for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def draft_for(path: Path) -> Path:
    """A hidden name beside `path`, to write under until the file is whole."""
    return path.with_name(f".demofx-{os.urandom(6).hex()}{path.suffix}")


def set_aside(draft: Path, wanted: Path) -> Path:
    """Gives a draft the first free name from `wanted` on. If even that fails, it keeps its own."""
    with suppress(OSError):
        return draft.rename(unused(wanted))
    return draft


def publish(draft: Path, path: Path, force: bool) -> None:
    """Gives a whole draft its name. Where it cannot have that name, both files are kept."""
    try:
        with ExitStack() as undo:
            if not force:
                path.touch(exist_ok=False)  # claims the name in one step, on any file system
                undo.callback(path.unlink)
            else:
                with suppress(OSError):  # there is no old file, or the disk has no modes
                    shutil.copymode(path, draft)
            draft.replace(path)
            undo.pop_all()
    except OSError as error:
        reason = "it appeared meanwhile" if isinstance(error, FileExistsError) else error.strerror or error
        raise DemofxError(
            f"did not replace {path} ({reason}); the new file is {set_aside(draft, path)}"
        ) from None


@contextmanager
def drafting(path: Path, force: bool) -> Iterator[Path]:
    """A draft that is published when the block ends, and removed if the block fails."""
    draft = draft_for(path)
    try:
        yield draft
    except BaseException as error:
        draft.unlink(missing_ok=True)
        if isinstance(error, OSError):
            raise DemofxError(f"cannot write {path}: {error.strerror or error}") from None
        raise
    publish(draft, path, force)


def write_text(path: Path, text: str, force: bool, newline: str | None = None) -> None:
    """Through a symlink, it is the file that is written."""
    with drafting(path.resolve(), force) as draft:
        draft.write_text(text, encoding="utf-8", newline=newline)


class Version(NamedTuple):
    """Equal for as long as a file holds the same bytes."""

    path: Path
    digest: bytes


def version_of(path: Path) -> Version:
    with reading(path), path.open("rb") as file:
        return Version(path, hashlib.file_digest(file, "sha256").digest())
