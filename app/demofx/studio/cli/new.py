"""`demofx new`: an effect's folder, an ISF file or a show, to start from."""

import os
from collections.abc import Iterator
from pathlib import Path

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import InputError, located, log, unknown
from demofx.core.paths import (
    BUILT_IN_EFFECTS,
    BUILT_IN_NAMES,
    MANIFEST,
    SHADERS,
    absolute,
    folder_of,
    is_name,
    locate,
    reading,
)
from demofx.studio.files.saving import check_output, copy_file, write_text
from demofx.studio.progress import Progress, unreported

_STARTER_FOLDER, _STARTER_FILE = SHADERS / "starter", SHADERS / "user/starter.fs"
_PARTICLES = "particles"  # a second starter, which only --from knows by name


def _part_of(track: Path, start: float | None, duration: float | None) -> range | None:
    """The flicks that --start and --duration ask for. A part that runs past the track's end stops there."""
    from demofx.studio.sound.decoding import length_of

    if start is None and duration is None:
        return None
    with located("--start"):
        if (first := flicks(start or 0)) >= (length := length_of(track)):
            raise InputError(f"it is past the end of the track, at {length / SECOND:.1f} s")
    with located("--duration"):
        if (wanted := length if duration is None else flicks(duration)) <= 0:
            raise InputError("it must be above 0")
    if duration is not None and first + wanted > length:
        log.warning(f"the track ends at {length / SECOND:.1f} s, so the show does too")
    return range(first, min(first + wanted, length))


def _write_show(
    path: Path,
    track: str,
    seed: int,
    part: tuple[float | None, float | None],
    force: bool,
    progress: Progress,
) -> None:
    from demofx.studio.files.playlist import is_playlist
    from demofx.studio.files.show_writer import show_document
    from demofx.studio.opening.library import LIBRARY
    from demofx.studio.opening.music import directed
    from demofx.studio.show.scene import parse_seed

    if is_playlist(absolute(track)):
        raise InputError(f"a show has one track, and {track} is a folder or a playlist")
    check_output(path, force)
    show = directed(
        None, [absolute(track)], parse_seed(seed), LIBRARY, progress, part=_part_of(absolute(track), *part)
    )
    show_document(path, show, LIBRARY).save()


def write_new(
    name: Path,
    original: str | None,
    force: bool,
    seed: int = 0,
    progress: Progress = unreported,
    standalone: bool = False,
    start: float | None = None,
    duration: float | None = None,
) -> None:
    if standalone and name.suffix:
        raise InputError(f"--standalone writes a folder, so its name has no {name.suffix}")
    if name.suffix.lower() == ".toml" and original and not folder_of(locate(original)):
        _write_show(absolute(name), original, seed, (start, duration), force, progress)
    elif (start, duration) != (None, None):
        raise InputError("--start and --duration are for a show, as in demofx new clip.toml --from song.mp3")
    elif name.suffix.lower() in (".toml", ".jsonl"):
        raise InputError(
            f"{name} would not open as an effect; name a folder or a .fs file, or give --from a track"
        )
    elif not name.suffix:
        _copy(_folder_of(original) if original else _STARTER_FOLDER, absolute(name), force, standalone)
    elif original:
        raise InputError(f"a copy of an effect is a folder, so its name has no {name.suffix}")
    else:
        check_output(absolute(name), force)
        write_text(absolute(name), _STARTER_FILE.read_text(encoding="utf-8"), force)


def how_to_open(name: Path, standalone: bool = False) -> str:
    if standalone:
        main = f'"{name / "main.py"}"' if " " in str(name) else name / "main.py"
        return f"Wrote {name}. Open it with uv run {main} and edit it; the window follows each save."
    typed = f"./{name}" if is_name(str(name)) and str(name).lower() in BUILT_IN_NAMES else str(name)
    typed = f'"{typed}"' if " " in typed else typed
    return f"Wrote {name}. Open it with demofx {typed} and edit it; the window follows each save."


def _folder_of(original: str) -> Path:
    if folder := folder_of(effect := locate(original)):
        return folder
    if effect == _PARTICLES:
        return SHADERS / _PARTICLES
    if is_name(effect):
        raise unknown("effect", effect, (*BUILT_IN_EFFECTS, _PARTICLES))
    raise InputError(f"{original} is not an effect's folder: it has no {MANIFEST}")


def _files_under(folder: Path, root: Path, inside: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file but the hidden ones.

    A link is followed only if it stays within `root`, and makes no circle.
    """
    with reading(folder):
        entries = sorted(
            entry for entry in folder.iterdir() if not entry.name.startswith((".", "__pycache__"))
        )
    for entry in entries:
        if not (target := Path(os.path.realpath(entry))).is_relative_to(root):
            log.warning(f"{entry} is a link to {target}, outside the effect's folder, and was not copied")
        elif entry.is_dir() and target not in (root, *inside):
            yield from _files_under(entry, root, (*inside, target))
        elif entry.is_file():
            yield entry


def _copy(original: Path, folder: Path, force: bool, standalone: bool) -> None:
    if folder.is_relative_to(original) or folder.is_relative_to(SHADERS):
        raise InputError(
            f"{folder} lies in the effect that it would copy, or in demofx itself; choose another place"
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; choose another name")
    if folder.exists() and any(folder.iterdir()) and not force:
        raise InputError(f"{folder} exists; choose another name, or give --force to replace the files in it")
    places = {file.relative_to(original): file for file in _files_under(original, original)}
    if standalone:  # a folder that is standalone already keeps its own main.py and core, edits and all
        from demofx.studio.cli.standalone import host_files

        places = host_files(original) | places
    for place, file in places.items():
        copy_file(file, folder / place, force=True)
