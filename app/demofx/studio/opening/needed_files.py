"""Which of the user's files a show needs.

A show may come from a stranger, and can name any path. So a file counts only if it loads as the kind of thing
that it is named as, and a link that leads out of its folder is never followed.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.effect.params import FontName, Image, Param, Route
from demofx.core.errors import DemofxError, InputError
from demofx.core.paths import SHADERS, TEXTURES, absolute_reference, folder_of
from demofx.core.references import is_literal
from demofx.core.toml import read_toml
from demofx.studio import limits
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX, is_document, looks_of, presets_of
from demofx.studio.opening.trial import scenes_to_come
from demofx.studio.show.names import folder_holding
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.show import Show
from demofx.studio.sources.strokes import trace_path

_AS_A_THUMBNAIL = Image("", "", "", side=16)  # an image is loaded only to see that it can be
_MOST_SEARCHED = 200_000  # entries of a folder that are looked at for links


class Kind(Enum):
    TRACK = auto()
    FONT = auto()
    DRAWING = auto()  # an SVG whose lines are followed
    PICTURE = auto()  # an image, a video, captions, or anything that opens as a scene


class Reference(NamedTuple):
    """A file or a folder that something names, and what it is meant to be."""

    path: str  # absolute
    kind: Kind


def _is_the_users(named: object) -> bool:
    """Whether a value is the path of something that did not come with demofx."""
    if not isinstance(named, str) or is_literal(named) or not (path := Path(named)).is_absolute():
        return False
    return not (path.is_relative_to(SHADERS) or path.is_relative_to(TEXTURES))


def _kind_of(param: Param) -> Kind:
    if isinstance(param, FontName):
        return Kind.FONT
    return Kind.DRAWING if isinstance(param, Route) else Kind.PICTURE


def _named_in(holder: ValueSet) -> Iterator[tuple[object, Kind]]:
    for part in holder.nested():
        yield from ((entry.source, Kind.PICTURE) for entries in part.stacks.values() for entry in entries)
        if isinstance(part, Scene):
            yield part.definition.effect, Kind.PICTURE
        for name, param in part.schema.params.items():
            keyframes = part.motions[name].keyframes if name in part.motions else ()
            values = part.values[name], *(keyframe.value for keyframe in keyframes)
            yield from ((value, _kind_of(param)) for value in values if param.names_a_file(value))


def references_in(show: Show) -> set[Reference]:
    """The user's files and folders that a show, a take or a preset names itself."""
    cues = [*show.cues.values(), *(event.cue for event in show.events if event.cue)]
    tracks = [show.audio, *(event.music.track for event in show.events if event.music)]
    named: list[tuple[object, Kind]] = [(track, Kind.TRACK) for track in tracks]
    named += [(cue.transition, Kind.PICTURE) for cue in cues]
    for holder in {*show.scenes.values(), *(scene for _, scene in scenes_to_come(show, LIBRARY))}:
        named += _named_in(holder)
    return {Reference(str(path), kind) for path, kind in named if _is_the_users(path)}


def texts_in(holder: Any) -> Iterator[tuple[Any, Any]]:
    """Each text of a TOML table that may be a path, as the table or list that holds it and its key there."""
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        if str(key) == "name" or str(key).endswith("words"):  # these are text, whatever they look like
            continue
        if isinstance(holder[key], dict | list):
            yield from texts_in(holder[key])
        elif isinstance(holder[key], str):
            yield holder, key


def presets_under(table: Any, folder: Path) -> set[Reference]:
    """The preset files that a preset, or a show's scenes, start from. An open scene no longer tells."""
    named = (scene.get("file") for scene in (table, *table.get("scenes", ())))
    paths = (absolute_reference(str(path), folder) for path in named if path)
    return {Reference(path, Kind.PICTURE) for path in paths if _is_the_users(path)}


def links_named_in(table: Any, folder: Path) -> dict[Path, Path]:
    """The paths in a TOML table that seem to lie in its folder but lead out of it, each with its target."""
    links = {}
    for holder, key in texts_in(table):
        with suppress(OSError, ValueError, RuntimeError):  # most texts are no path at all
            seeming = Path(os.path.normpath(folder / str(holder[key]).replace("\\", "/")))
            if seeming.is_relative_to(folder) and not seeming.resolve().is_relative_to(folder):
                links[seeming] = seeming.resolve()
    return links


def refuse_links(links: dict[Path, Path], files: set[Path]) -> None:
    for link, target in links.items():
        if any(file.resolve().is_relative_to(target) for file in files):
            raise InputError(f"{link} is a link to {target}, which is outside its folder")


def _with_links(files: set[Path], folder: Path) -> set[Path]:
    """Adds the names under which links within the folder reach these files. A link out of it is refused."""
    entries = (Path(parent, name) for parent, inner, names in os.walk(folder) for name in (*inner, *names))
    links = {entry: entry.resolve() for entry in islice(entries, _MOST_SEARCHED) if entry.is_symlink()}
    refuse_links({link: to for link, to in links.items() if not to.is_relative_to(folder)}, files)
    return files | {
        link / file.relative_to(to) for link, to in links.items() for file in files if file.is_relative_to(to)
    }


def _files_loaded_by(scene: Scene) -> set[Path]:
    """The files that a scene's own effect reads: shaders and their includes, an image, a video's frames."""
    request = SceneRequest(
        scene.definition,
        scene.values,
        0,
        limits.PICTURE_SIDE,
        trace_path,
        scene=scene,
        param=_AS_A_THUMBNAIL,
        picture_size=(1, 1),
    )
    assets = scene.definition.load(request)
    assets.close()
    return {*scene.definition.files, *assets.files}


def _read_document(path: Path) -> tuple[set[Path], set[Reference]]:
    """A preset's, a take's, a shader's or an effect folder's own files, and what those name in turn."""
    show = LIBRARY.open_show(path)
    inner = references_in(show)
    if show.file:
        if path.suffix.lower() == PRESET_SUFFIX:
            table = read_toml(path)
            inner |= presets_under(table, path.parent)
            if not folder_holding(path):  # otherwise the whole effect's folder is searched
                refuse_links(links_named_in(table, path.parent), {Path(named.path) for named in inner})
        return {path}, inner
    files = _files_loaded_by(show.scene)
    if folder := folder_of(str(path)):
        for look in looks_of(str(folder)):
            scene = LIBRARY.open_effect(str(folder), look)
            files, inner = files | scene.definition.files, inner | references_in(Show.of(scene))
        presets = (preset.resolve() for preset in presets_of(str(folder)).values())
        inner |= {Reference(str(preset), Kind.PICTURE) for preset in presets if preset.is_relative_to(folder)}
    named = files | {Path(reference.path) for reference in inner}
    return files | (_with_links(named, path if path.is_dir() else path.parent) - named), inner


def _read(reference: Reference) -> tuple[set[Path], set[Reference]]:
    """Loads it as its kind. Gives its own files, and what those name in turn."""
    from demofx.studio.sound.decoding import length_of
    from demofx.studio.sources.lettering.fonts import font_named
    from demofx.studio.sources.svg import svg_files

    path = Path(reference.path)
    if reference.kind is Kind.TRACK:
        length_of(path)
    elif reference.kind is Kind.FONT:
        font_named(reference.path)
    elif reference.kind is Kind.DRAWING:
        return set(svg_files(path)), set()
    elif is_document(path):
        return _read_document(path)
    else:
        files = _files_loaded_by(LIBRARY.open_part(reference.path))
        return (files if path in files else _with_links(files, path.parent)), set()  # numbered frames
    return {path}, set()


def files_for(reference: Reference) -> tuple[set[Path], list[str]]:
    """All the files that it needs, at any depth; and why any part of it could not be loaded."""
    files, problems = set[Path](), []
    seen, waiting = {reference}, [reference]
    while waiting:
        try:
            own, inner = _read(waiting.pop())
        except DemofxError as error:
            problems.append(str(error))
            continue
        files |= {file for file in own if _is_the_users(str(file)) and file.is_file()}
        waiting += sorted(inner - seen, key=str)
        seen |= inner
    return files, problems
