"""A playlist: a folder of music, or an M3U, XSPF or PLS file."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

from demofx.core.errors import InputError, log, quoted
from demofx.core.paths import absolute, read_text
from demofx.studio import limits
from demofx.studio.show.names import CAPTION_SUFFIXES, natural_order
from demofx.studio.show.sound import PLAYLIST_SUFFIXES, TRACK_SUFFIXES, VIDEO_SUFFIXES

# What lies beside music, and is passed over with no notice.
_COMPANIONS = (
    *(
        ".jpg",
        ".jpeg",
        ".png",
        ".gif",
        ".webp",
        ".bmp",
        ".txt",
        ".pdf",
        ".nfo",
        ".log",
        ".cue",
        ".ini",
        ".db",
    ),
    *CAPTION_SUFFIXES,
    *PLAYLIST_SUFFIXES,
)

_Listing = Callable[[Path], dict[str, Path]]  # a folder's entries, by their folded names


def is_playlist(path: Path) -> bool:
    return path.suffix.lower() in PLAYLIST_SUFFIXES or path.is_dir()


def may_be_a_track(file: Path) -> bool:
    return file.suffix.lower() in (*TRACK_SUFFIXES, *VIDEO_SUFFIXES)


def files_under(folder: Path) -> Iterator[Path]:
    """The folder's files in order of name, each folder's own before those of the folders in it."""
    for parent, folders, names in islice(os.walk(folder), limits.TRACKS):
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=natural_order)
        yield from (
            Path(parent, name) for name in sorted(names, key=natural_order) if not name.startswith(".")
        )


def _tracks_under(folder: Path) -> Iterator[Path]:
    unknown = []
    for file in files_under(folder):
        if may_be_a_track(file):
            yield file
        elif file.suffix.lower() not in _COMPANIONS:
            unknown.append(file.name)
    if unknown:
        log.warning(f"{folder}: passing over what is not named as music: {quoted(unknown)[1:-1]}")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _entries_of(folder: Path) -> dict[str, Path]:
    with suppress(OSError):
        return {_folded(entry.name): entry for entry in folder.iterdir()}
    return {}


def _found(path: Path, listing: _Listing) -> Path | None:
    """The file of that name. A name from Windows or macOS may differ in case, or in how accents are coded."""
    if os.path.lexists(path):
        return path
    parent = _found(path.parent, listing) if path.parent != path and len(path.parts) < 100 else None
    return listing(parent).get(_folded(path.name)) if parent else None


def _path_in(entry: str, folder: Path, listing: _Listing) -> Path:
    if entry.lower().startswith(("file:", "directory:")):
        address = urlsplit(entry, allow_fragments=False)
        entry = url2pathname(address.path + "?" * bool(address.query) + address.query)
        entry = entry if address.netloc in ("", "localhost") else f"//{address.netloc}{entry}"
    elif "://" in entry:
        raise InputError("demofx plays files, and no streams")
    entry = entry.strip('"').replace("\\", "/")
    spellings = entry, unquote(entry)  # VLC writes a relative path with %20 for a space
    as_written, decoded = (
        absolute(spelling if spelling.startswith("~/") else folder / spelling) for spelling in spellings
    )
    if found := _found(as_written, listing) or _found(decoded, listing):
        return found
    if re.search("[\udc80-\udcff]", entry):
        raise InputError("that line is not UTF-8; save the playlist again with that encoding")
    return as_written


def _entries_in(file: Path) -> list[str]:
    # A title's encoding does not matter.
    text = read_text(file, limits.PLAYLIST_BYTES, errors="surrogateescape")
    if file.suffix.lower() == ".xspf":
        try:
            locations = ElementTree.fromstring(text.strip()).iterfind(".//{*}track/{*}location[1]")
        except (ElementTree.ParseError, UnicodeError) as error:
            raise InputError(f"{file} is not valid XML ({error})") from None
        return [(location.text or "").strip() for location in locations]
    lines = [line.strip() for line in text.split("\n")]
    if file.suffix.lower() == ".pls":
        return [found[1] for line in lines if (found := re.fullmatch(r"(?i)file\d+ *= *(.*)", line))]
    return [line for line in lines if not line.startswith("#")]


def _listed(file: Path) -> Iterator[Path]:
    listing, entries, causes = cache(_entries_of), list(filter(None, _entries_in(file))), []
    for entry in entries:
        try:
            path = _path_in(entry, file.parent, listing)
            yield from _tracks_under(path) if path.is_dir() else [path]
        except (ValueError, OSError) as error:
            causes.append(f"{quoted(entry)}: {error}")
    if causes and len(causes) == len(entries):
        raise InputError(f"{file} holds no track that can be played; {causes[0]}")
    for cause in causes:
        log.warning(f"skipping {cause}")


def read_playlist(path: Path) -> list[Path]:
    """The tracks have not been tried."""
    tracks = list(islice(_tracks_under(path) if path.is_dir() else _listed(path), limits.TRACKS + 1))
    if len(tracks) > limits.TRACKS:
        raise InputError(f"{path} is past the limit of {limits.TRACKS:,} tracks")
    if not tracks:
        raise InputError(f"{path} holds no track")
    return tracks
