"""What files do to a session: one that is dropped or opened, and an open one when it is saved."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import PIL.Image

from demofx.core.effect.params import Image
from demofx.core.errors import log
from demofx.core.paths import locate
from demofx.studio.live.performing.document import Slot
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.opener import opening_of, openings
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.setlist import append
from demofx.studio.live.performing.starts import FADERS
from demofx.studio.opening.folders import is_music, plain_folder
from demofx.studio.opening.library import LIBRARY, is_document
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import load, one_of_many, where_they_fit
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.names import CAPTION_SUFFIXES
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import SHOW_LAYERS


def _is_see_through(path: Path) -> bool:
    if path.suffix.lower() == ".svg":
        return True
    with suppress(OSError, ValueError, PIL.Image.DecompressionBombError), PIL.Image.open(path) as image:
        return image.has_transparency_data and any(image.convert("RGBA").getchannel("A").histogram()[:128])
    return False


def drop(performance: Performance, path: Path) -> None:
    """A preset or a shader joins the set, and a show, a take or a folder replaces it. Music plays."""
    session, editor = performance.session, performance.edited
    if is_music(path, counts_videos=performance.is_inviting):
        return performance.play(path)
    images = [param.name for param in editor.scene.definition.declared if isinstance(param, Image)]
    if plain_folder(path):
        session.open(openings([str(path)], {}))
    elif is_document(path):
        _add_scene(session, LIBRARY.open_show(path), locate(path))
    elif path.suffix.lower() in CAPTION_SUFFIXES:
        editor.add_layer(SHOW_LAYERS, path)
    elif images and not _is_see_through(path):
        editor.set({images[0]: path})
    else:
        editor.add_layer(LAYERS, path)
    performance.director.give_way()
    performance.is_inviting = False


def _add_scene(session: Session, show: Show, source: str) -> None:
    if show.changes_scene or not show.is_one_scene:
        session.open([opening_of(show, {})])
        return
    scene = session.opener.with_options(show.scene)
    if slot := next((slot for slot in session.document.slots if slot.source == source), None):
        document = session.document.with_slot(replace(session.slot(slot.id), scene=scene, from_preset=None))
        session.commit(f"opening {slot.name} again", slot.id, document)
    number = session.document.numbers[slot.id] if slot else append(session, Slot(source, scene))
    session.cue(number, log.error if session.warm_cache else None)
    Editor(session, session.on_air.id).set(show.parameter_changes_from(Show.of(show.scene)))
    if show.audio not in (None, session.opened.audio):
        log.info(f"The music goes on; open {Path(str(show.audio)).name} to play its own track")


def _follow_show(session: Session, before: Show, after: Show) -> None:
    options, current = session.opener.options, session.show.current
    audio = session.opened.audio if after.audio == before.audio else options.get("audio")
    show = load(after, **options | {"audio": audio})
    is_free = not show.events and current in show.scenes
    session.open(
        [opening_of(replace(show, current=current) if is_free else show, options)], is_the_same_file=True
    )
    edited = after.parameters.changes_from(before.parameters)
    session.renderer.set({f"show.{name}": edited[name] for name in FADERS & edited.keys()})


def _follow_preset(editor: Editor, before: Show, after: Show) -> None:
    session, old, new = editor.session, before.scene, after.scene
    opener, is_open = session.opener, after.file == session.opened.file
    is_another = (old.definition.effect, old.definition.look) != (new.definition.effect, new.definition.look)
    if is_another or after.cues or before.cues:
        scene = opener.with_options(LIBRARY.as_one_scene(after))
    else:
        # The options' look and layers stay, but an edited value takes over from --set.
        options: Options = opener.options | {"params": None} if is_open or not opener.is_default else {}
        with_options = where_they_fit if opener.is_default else one_of_many
        scene = editor.scene.changed(
            with_options(new, options).changes_from(with_options(old, options)), LIBRARY
        )
        scene = scene if old.seed == new.seed else replace(scene, seed=new.seed)
        if editor.is_on_air and (edited := after.parameter_changes_from(before)):
            session.renderer.set(edited)
    document = session.document.with_slot(replace(editor.slot, scene=scene))
    session.commit(f"the edit of {editor.slot.name}", editor.slot_id, document, is_work=False)


def follow_file(session: Session, before: Show, after: Show) -> None:
    """Takes up an edit of the open show, or of a scene's preset. What that did not touch stays."""
    is_open = after.file == session.opened.file
    if is_open and (after.cues or before.cues):
        return _follow_show(session, before, after)
    for slot in session.document.slots:
        if slot.scene and slot.scene.file == after.file:
            _follow_preset(Editor(session, slot.id), before, after)
    if is_open and after.audio != before.audio == session.opened.audio:
        session.play_track(after.audio)
