"""Writing files so that nothing is lost."""

import errno
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from demofx.core.errors import DemofxError, InputError
from demofx.core.paths import reading

# Seconds before each new try at a replace. Windows refuses one while a scanner or a sync client has the file.
_RETRY_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0)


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


def flush_to_disk(descriptor: int) -> None:
    """Returns once an open file or folder would survive a power cut."""
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # there fsync leaves the data in the drive's own cache
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):  # some network disks cannot
            raise


def _flush_names_in(folder: Path) -> None:
    """Makes a rename last. Windows cannot open a folder, and NTFS journals its renames."""
    with suppress(OSError), ExitStack() as cleanup:
        cleanup.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        flush_to_disk(descriptor)


def _replace_patiently(draft: Path, path: Path) -> None:
    for seconds in _RETRY_WAITS:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)


def publish(draft: Path, path: Path, force: bool) -> None:
    """Gives a whole draft its name. Where it cannot have that name, both files are kept."""
    try:
        # A disk may record the new name before the data, and a power cut would then leave a file of zeros.
        with draft.open("r+b") as file:
            flush_to_disk(file.fileno())
        with ExitStack() as undo:
            if not force:
                path.touch(exist_ok=False)  # claims the name in one step, on any file system
                undo.callback(path.unlink)
            else:
                with suppress(OSError):  # there is no old file, or the disk has no modes
                    shutil.copymode(path, draft)
            _replace_patiently(draft, path)
            undo.pop_all()
    except OSError as error:
        reason = "it appeared meanwhile" if isinstance(error, FileExistsError) else error.strerror or error
        raise DemofxError(
            f"did not replace {path} ({reason}); the new file is {set_aside(draft, path)}"
        ) from None
    _flush_names_in(path.parent)


@contextmanager
def drafting(path: Path, force: bool) -> Iterator[Path]:
    """A draft that is published when the block ends, and removed if the block fails."""
    draft = draft_for(path)
    try:
        yield draft
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            raise DemofxError(f"cannot write {path}: {error.strerror or error}") from None
        raise
    publish(draft, path, force)


def write_text(path: Path, text: str, force: bool, newline: str | None = None) -> None:
    """Saves text in one step. If the path is a symlink, the file that it leads to is written."""
    with drafting(path.resolve(), force) as draft:
        draft.write_text(text, encoding="utf-8", newline=newline)


def copy_file(original: Path, copy: Path, force: bool) -> None:
    """Copies only the contents, since an installed package's files may be read-only."""
    with drafting(copy, force) as draft:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, draft)


class Version(NamedTuple):
    """Equal for as long as a file holds the same bytes."""

    path: Path
    digest: bytes


def version_of(path: Path) -> Version:
    with reading(path), path.open("rb") as file:
        return Version(path, hashlib.file_digest(file, "sha256").digest())
