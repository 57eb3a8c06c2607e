"""What files do to a session: one that is dropped or opened, and the open one when it is saved."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import PIL.Image

from demofx.core.effect.params import Image
from demofx.core.errors import InputError, log
from demofx.core.paths import locate
from demofx.studio.live.performing.bank import Bank, openings
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.editing import add_entry
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.starts import FADERS
from demofx.studio.opening.folders import is_music, plain_folder
from demofx.studio.opening.library import LIBRARY, is_document
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import load, one_of_many, where_they_fit
from demofx.studio.show.layers import LAYERS, PLACEMENT
from demofx.studio.show.names import CAPTION_SUFFIXES
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import SHOW_LAYERS

_LOGO_SIZE = 0.35


def _is_see_through(path: Path) -> bool:
    if path.suffix.lower() == ".svg":
        return True
    with suppress(OSError, ValueError, PIL.Image.DecompressionBombError), PIL.Image.open(path) as image:
        return image.has_transparency_data and any(image.convert("RGBA").getchannel("A").histogram()[:128])
    return False


def drop(booth: Booth, path: Path) -> None:
    """A preset or a shader joins the bank, and a show, a take or a folder replaces it. Music plays."""
    session = booth.session
    if is_music(path, counts_videos=False):
        booth.play(path)
    elif plain_folder(path):
        session.open(openings([str(path)], {}))
    elif is_document(path):
        _add_scene(session, LIBRARY.open_show(path), path)
    elif path.suffix.lower() in CAPTION_SUFFIXES:
        add_entry(session, SHOW_LAYERS, path)
    else:
        _add_image(booth.to_edit(), path)


def _add_image(edited: Session, path: Path) -> None:
    if _is_see_through(path):
        add_entry(edited, LAYERS, path, {f"{PLACEMENT}.size": _LOGO_SIZE, f"{PLACEMENT}.on_top": True})
    elif images := [param for param in edited.scene.definition.declared if isinstance(param, Image)]:
        edited.set({images[0].name: path})
    else:
        name = Path(edited.scene.definition.effect).name
        raise InputError(f"{name} takes no image; add it as a layer, or try marble, tunnel or smoke")


def _add_scene(session: Session, show: Show, path: Path) -> None:
    if show.changes_scene or not show.is_one_scene:
        session.open([Bank.for_show(show, {})])
        return
    number = session.bank.add(locate(path))
    session.cue(number, session.bank.with_options(show.scene))
    session.edits.print_and_forget((number, show.scene.definition.look))
    session.set(show.parameter_changes_from(Show.of(show.scene)))
    if show.audio not in (None, session.opened.audio):
        log.info(f"The music goes on; open {Path(str(show.audio)).name} to play its own track")


def _reopen(session: Session, before: Show, after: Show) -> None:
    options, current = session.bank.options, session.show.current
    audio = session.opened.audio if after.audio == before.audio else options.get("audio")
    show = load(after, **options | {"audio": audio})
    is_free = not show.events and current in show.scenes
    session.open([Bank.for_show(replace(show, current=current) if is_free else show, options)])
    edited = after.parameters.changes_from(before.parameters)
    session.set({f"show.{name}": edited[name] for name in FADERS & edited.keys()})


def follow_file(session: Session, before: Show, after: Show) -> None:
    """Takes up an edit of the open show, or of the scene's preset. What that did not touch stays."""
    old, new, bank = before.scene, after.scene, session.bank
    is_open, is_a_show = after.file == session.opened.file, bool(after.cues or before.cues)
    if is_open and is_a_show:
        _reopen(session, before, after)
        return
    if is_a_show or (old.definition.effect, old.definition.look) != (
        new.definition.effect,
        new.definition.look,
    ):
        session.cue(session.show.current, bank.with_options(LIBRARY.as_one_scene(after)))
        session.edits.print_and_forget(session.scene_key)
    else:
        # The options' look and layers stay, but an edited value takes over from --set.
        options: Options = bank.options | {"params": None} if is_open or not bank.is_default else {}
        with_options = where_they_fit if bank.is_default else one_of_many
        edited = with_options(new, options).changes_from(with_options(old, options))
        session.renderer.set(edited | after.parameter_changes_from(before))
        if old.seed != new.seed:
            session.cue(session.show.current, replace(session.scene, seed=new.seed))
    if is_open and after.audio != before.audio == session.opened.audio:
        session.play_track(after.audio)
