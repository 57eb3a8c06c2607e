"""The site's JSON: from its API, its export and the browser plug-in."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.paths import NOTHING, absolute, read_text
from demofx.studio import limits
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.passes.samplers import CUBE, FLAT, VOLUME, Sampling
from demofx.studio.importers.passes.steps import AUDIO, KEYBOARD, Channel, Files
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.shadertoy.project import (
    MUSIC_NOTICE,
    SAMPLINGS,
    Tab,
    assembled,
    code_of,
    keyword_of,
    notices_for,
)
from demofx.studio.importers.sniffing import COMMON, CUBE_TAB, IMAGE, SOUND, is_shader, tab_name
from demofx.studio.importers.stand_ins import NOISE_VOLUME, PHOTO, SURROUNDINGS, VIDEO, stand_in_for

Table = dict[str, Any]

_TABS = {"image": IMAGE, "common": COMMON, "sound": SOUND, "cubemap": CUBE_TAB}
_BUFFERS = ["Buffer A", "Buffer B", "Buffer C", "Buffer D"]
_BUFFER_IDS = {  # in an export, and in the API
    **dict(zip(["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"], _BUFFERS, strict=True)),
    **dict(zip(["257", "258", "259", "260"], _BUFFERS, strict=True)),
}
_KEYWORDS = {"keyboard": KEYBOARD, "music": AUDIO, "musicstream": AUDIO, "mic": AUDIO}
_MEDIA = {  # the type of sampler, and the usual stand-in
    "texture": (FLAT, PHOTO),
    "video": (FLAT, VIDEO),
    "webcam": (FLAT, VIDEO),
    "cubemap": (CUBE, SURROUNDINGS),
    "volume": (VOLUME, NOISE_VOLUME),
}
_MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".webm", ".ogv", ".mp4", ".bin")


def read(path: Path) -> UserShader:
    return from_json(path, read_text(path, limits.PROJECT_BYTES, errors="replace"))


def from_json(path: Path, text: str) -> UserShader:
    """`path` is the file that holds the text, which may be a ZIP."""
    with located(path):
        project, *others = _projects(text)
        passes = _passes(project)
    notices = notices_for(path, list(passes))
    if others:
        notices.append(f"it holds {len(others) + 1} projects, and the first is shown")
    texts = {
        name: Text(path.with_name(f"{path.name} [{name}]"), entry["code"]) for name, entry in passes.items()
    }
    common = [texts[COMMON]] if COMMON in texts else []
    # The site runs buffers in the order of their tabs, which is nearly always A to D.
    buffers = [name for name in passes if name in _BUFFERS]
    ids = {key: name for key, name in _BUFFER_IDS.items() if name in buffers}
    ids |= {_output_id(passes[name]): name for name in buffers}
    tabs = [Tab(name, texts[name].file, code_of([*common, texts[name]])) for name in (*buffers, IMAGE)]
    for tab in tabs:
        with located(tab.file):
            inputs = _tables(passes[tab.name], "inputs")
            _wire(tab, inputs, ids, path.parent)
        notices += [MUSIC_NOTICE for entry in inputs if _kind(entry).startswith("music")]
    return assembled(path, _summary(project), tabs, {path}, notices)


def _tables(table: Table, key: str) -> list[Table]:
    items = table.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"{key} must be a list of objects, not {quoted(items)}")
    return items


def _table(table: Table, key: str) -> Table:
    return item if isinstance(item := table.get(key), dict) else {}


def _projects(text: str) -> list[Table]:
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(document, dict) or "shaders" not in document:  # a whole profile is saved with that key
        document = {"shaders": document if isinstance(document, list) else [document]}
    projects = [_table(shader, "Shader") or shader for shader in _tables(document, "shaders")]
    if projects and "Error" in projects[0]:
        raise InputError(f"it holds no project, only the site's answer {quoted(projects[0]['Error'])}")
    if not projects or "renderpass" not in projects[0]:
        raise InputError("it is JSON, but not a Shadertoy project: it has no renderpass")
    return projects


def _output_id(entry: Table) -> str:
    return next((str(output.get("id")) for output in _tables(entry, "outputs")), "")


def _passes(project: Table) -> dict[str, Table]:
    """A project's passes, by the names of their tabs."""
    passes: dict[str, Table] = {}
    for entry in _tables(project, "renderpass"):
        titled = tab_name(str(entry.get("name")))
        kind = str(entry.get("type") or ("buffer" if titled in _BUFFERS else (titled or IMAGE).lower()))
        if kind == "buffer":
            names = [
                _BUFFER_IDS.get(_output_id(entry)),
                titled,
                *(buffer for buffer in _BUFFERS if buffer not in passes),
            ]
            name = next((name for name in names if name in _BUFFERS), _BUFFERS[-1])
        elif kind in _TABS:
            name = _TABS[kind]
        else:
            raise unknown("type of tab", kind, [*_TABS, "buffer"])
        if name in passes:
            raise InputError(f"it has two {name} tabs")
        if not isinstance(entry.get("code"), str):
            raise InputError(f"its {name} tab has no code")
        passes[name] = entry | {"code": entry["code"].encode(errors="replace").decode()}  # no lone surrogates
    if IMAGE not in passes:
        raise InputError(f"it has no {IMAGE} tab")
    return passes


def _summary(project: Table) -> str:
    info = _table(project, "info")
    credit = ", by ".join(str(info[key])[:100] for key in ("name", "username") if info.get(key))
    return " ".join("".join(filter(str.isprintable, credit)).split()) or "A Shadertoy project"


def _kind(entry: Table) -> str:
    return str(entry.get("ctype") or entry.get("type"))


def _wire(tab: Tab, inputs: list[Table], buffers: dict[str, str], folder: Path) -> None:
    """`buffers` are the project's, by id. A channel with no input is black, as on the site."""
    given = {f"iChannel{entry.get('channel')}": entry for entry in inputs}
    for name, sampler_type in tab.samplers.items():
        if not (entry := given.get(name)):
            tab.channels[name] = Channel(NOTHING, sampler_type)
        elif (kind := _kind(entry)) == "buffer":
            buffer = buffers.get(str(entry.get("id")))
            tab.channels[name] = Channel(keyword_of(buffer) if buffer else NOTHING, FLAT, _sampling(entry))
        elif kind in _KEYWORDS:
            tab.channels[name] = Channel(_KEYWORDS[kind], FLAT, _sampling(entry))
        elif kind in _MEDIA:
            _wire_media(tab, name, entry, folder)
        else:
            raise unknown("type of input", kind, ["buffer", *_KEYWORDS, *_MEDIA])


def _sampling(entry: Table) -> Sampling | None:
    sampler = _table(entry, "sampler")
    sampling = SAMPLINGS.get(str(sampler.get("filter")))
    return sampling and sampling._replace(repeats=sampler.get("wrap") == "repeat")


def _wire_media(tab: Tab, name: str, entry: Table, folder: Path) -> None:
    kind, source = _kind(entry), str(entry.get("src") or entry.get("filepath") or "")
    sampler_type, usual = _MEDIA[kind]
    if not (feed := _local_copy(source, sampler_type, folder)):
        file_name = PurePosixPath(source).name
        feed = stand_in_for(file_name, usual)
        is_file = kind != "webcam" and re.fullmatch(r"[\w .-]{1,100}", file_name)
        tab.missing[name] = file_name if is_file else f"a {kind}"
    # The site's flag turns an image upright. A cube map's faces are upright without it.
    is_flipped = str(_table(entry, "sampler").get("vflip", sampler_type == FLAT)).lower() == "true"
    upside_down = sampler_type != VOLUME and is_flipped != (sampler_type == FLAT)
    tab.channels[name] = Channel(feed, sampler_type, _sampling(entry), upside_down)


def _local_copy(source: str, sampler_type: str, folder: Path) -> str | Files | None:
    """Finds a copy of the site's media: under its path from the project's folder, or in the folder itself."""
    given = PurePosixPath(source.lstrip("/"))
    if given.suffix.lower() not in _MEDIA_SUFFIXES:
        return None
    for place in (given, PurePosixPath(given.name)):
        faces = [place.with_stem(f"{place.stem}_{face}") for face in range(1, 6) if sampler_type == CUBE]
        files = tuple(filter(None, (_media_inside(folder, file) for file in (place, *faces))))
        if len(files) == 1 + len(faces):
            return str(files[0]) if sampler_type == FLAT else Files(files)
    return None


def _media_inside(folder: Path, place: PurePosixPath) -> Path | None:
    """A media file in the folder.

    Never one that a link or `..` puts outside, nor a shader, which may name others.
    """
    with suppress(InputError):
        file = absolute(folder / place)
        is_media = file.suffix.lower() in _MEDIA_SUFFIXES
        if is_media and file.is_relative_to(absolute(folder)) and os.path.lexists(file) and not file.is_dir():
            return None if is_shader(file) else file
    return None
