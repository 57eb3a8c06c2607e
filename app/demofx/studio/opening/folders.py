"""What a folder opens as: its scenes, or its music."""

import re
from contextlib import suppress
from pathlib import Path

from demofx.core.errors import InputError
from demofx.core.paths import StrPath, absolute, folder_of, is_effect_folder, locate
from demofx.core.references import is_code
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX
from demofx.studio.show.names import natural_order
from demofx.studio.show.sound import PLAYLIST_SUFFIXES, TRACK_SUFFIXES, VIDEO_SUFFIXES

_SHADER_SUFFIXES = (".fs", ".frag")  # such a file is listed even if it is too broken to be told by its text
_A_PRESET = re.compile(r"\b(?:effect|scenes)\b|^\s*file\s*=", re.MULTILINE)
_A_TRANSITION = re.compile(r'\bvec4\s+transition\b|"startImage"')


def _is_a_scene(path: Path) -> bool:
    from demofx.studio.importers.sniffing import head_of, is_companion, is_shader

    if path.name.startswith(".") or path.name == "pyproject.toml" or path.suffix.lower() in TRACK_SUFFIXES:
        return False
    try:
        if path.suffix.lower() == PRESET_SUFFIX or is_effect_folder(path):
            return True
        is_code = path.suffix.lower() in _SHADER_SUFFIXES or is_shader(path)
        return (
            is_code and not is_companion(path) and (path.is_dir() or not _A_TRANSITION.search(head_of(path)))
        )
    except InputError:
        return False


def plain_folder(effect: StrPath) -> Path | None:
    """An effect's folder is one scene, and so is a Shadertoy project's."""
    if is_code(effect) or folder_of(locate(effect)) or not (path := absolute(effect)).is_dir():
        return None
    from demofx.studio.importers.sniffing import project_file

    return None if project_file(path) else path


def scenes_in(folder: Path) -> list[str]:
    if not (
        found := sorted(filter(_is_a_scene, folder.iterdir()), key=lambda file: natural_order(file.name))
    ):
        raise InputError(f"{folder} holds no preset, shader or music")
    return list(map(str, found))


def _is_meant_as_a_scene(path: Path) -> bool:
    """A ZIP, a web page or another program's settings may lie among music, and look like a scene at first."""
    from demofx.studio.importers.sniffing import head_of

    if path.suffix.lower() in _SHADER_SUFFIXES or path.is_dir():
        return True
    with suppress(InputError):
        if path.suffix.lower() == PRESET_SUFFIX:
            return bool(_A_PRESET.search(head_of(path)))
        return bool(LIBRARY.open_show(path))
    return False


def is_music(effect: StrPath, counts_videos: bool = True) -> bool:
    """A track, a playlist, a folder that has tracks and no scene, or perhaps a video with sound."""
    if folder := plain_folder(effect):
        from demofx.studio.files.playlist import files_under, may_be_a_track

        scenes = filter(_is_a_scene, folder.iterdir())
        return not any(map(_is_meant_as_a_scene, scenes)) and any(map(may_be_a_track, files_under(folder)))
    name = "" if is_code(effect) else str(effect).lower()
    if name.endswith(VIDEO_SUFFIXES):
        from demofx.studio.sound.decoding import streams_in

        kinds = streams_in(absolute(effect))
        return "audio" in kinds and (counts_videos or "video" not in kinds)
    return name.endswith((*TRACK_SUFFIXES, *PLAYLIST_SUFFIXES))
