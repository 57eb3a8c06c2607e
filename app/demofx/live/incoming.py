"""What files do to a session: one that is dropped or opened, and the open one when it is saved."""

from dataclasses import replace
from pathlib import Path

from demofx.core.errors import InputError
from demofx.core.params import Image
from demofx.core.paths import TRACK_SUFFIXES
from demofx.core.show import Show
from demofx.library import is_document
from demofx.live.bank import Bank, dated, folder_of_scenes, openings
from demofx.live.session import Session
from demofx.loading import load


def drop(session: Session, path: Path) -> None:
    """A preset or a shader joins the bank, and a show, a take or a folder replaces it. A track plays."""
    if folder_of_scenes(str(path)):
        session.open(openings([str(path)], {}))
    elif path.suffix.lower() in TRACK_SUFFIXES:
        session.play_track(path)
    elif is_document(path):
        _add_scene(session, load(path), path)
    elif images := [param for param in session.scene.look.declared if isinstance(param, Image)]:
        session.set({images[0].name: path})
    else:
        name = Path(session.scene.look.effect).name
        raise InputError(f"{name} takes no image; add it as a layer, or try marble, tunnel or smoke")


def _add_scene(session: Session, show: Show, path: Path) -> None:
    if show.events or len(show.scenes) > 1 or show.audio not in (None, session.opened.audio):
        session.open([Bank.round(show)])
        return
    number = session.bank.add(str(path))
    session.cue(number, dated(show.scene))
    session.edits.let_go((number, show.scene.look.name))
    session.set(show.desk_changes_from(Show.of(show.scene)))


def follow_file(session: Session, before: Show, after: Show) -> None:
    """Takes up an edit of the open preset or show. What the edit of a preset did not touch stays."""
    old, new = before.scene, after.scene
    if after.cues or before.cues or before.audio != after.audio:
        is_free = not after.events and session.show.current in after.scenes
        session.open([Bank.round(replace(after, current=session.show.current) if is_free else after)])
    elif (old.look.effect, old.look.name) != (new.look.effect, new.look.name):
        session.cue(session.show.current, dated(new))
        session.edits.let_go(session.place)
    else:
        session.renderer.set(new.changes_from(old) | after.desk_changes_from(before))
        if old.seed != new.seed:
            session.cue(session.show.current, replace(session.scene, seed=new.seed))
