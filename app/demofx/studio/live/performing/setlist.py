"""The edits of the list of scenes: adding, removing, ordering, naming and timing them."""

from collections.abc import Iterable
from dataclasses import replace

from demofx.core.clock import flicks
from demofx.core.effect.params import finite
from demofx.core.errors import InputError, located
from demofx.core.paths import BUILT_IN_EFFECTS, StrPath, locate
from demofx.studio.files.preset import parse_cue
from demofx.studio.live.performing.document import SET, Slot
from demofx.studio.live.performing.opener import dated
from demofx.studio.live.performing.session import Session
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.names import BUILT_IN_SCENES

_LONGEST_NAME = 80


def _commit(session: Session, label: str, slots: Iterable[Slot], is_work: bool = True) -> None:
    session.commit(label, SET, replace(session.document, slots=tuple(slots)), is_work=is_work)


def _change(session: Session, label: str, slot: Slot) -> None:
    session.commit(label, SET, session.document.with_slot(slot))


def append(session: Session, slot: Slot) -> int:
    """Gives its number."""
    _commit(session, f"adding {slot.name}", [*session.document.slots, slot])
    return len(session.document.slots)


def add(session: Session, source: StrPath) -> None:
    append(session, Slot(reference := locate(source), dated(LIBRARY.open_scene(reference))))


def add_built_in_scenes(session: Session) -> None:
    """Gives the director more to choose from than the four effects. A set of the user's own is left alone."""
    slots = session.document.slots
    known = {slot.source for slot in slots} | {slot.name for slot in slots}
    missing = [Slot(name) for name in BUILT_IN_SCENES if name not in known]
    if missing and session.opener.is_default and known >= {*BUILT_IN_EFFECTS} and not session.is_a_show:
        _commit(session, "adding the built-in scenes", [*slots, *missing], is_work=False)


def duplicate(session: Session, slot_id: int) -> None:
    slot, slots = session.slot(slot_id), list(session.document.slots)
    scene = replace(session.opener.scene_of(slot), identity=object(), fired=frozenset())
    copy = Slot(None, scene, slot.own_name, None, slot.fade, slot.transition, slot.from_preset)
    slots.insert(session.document.numbers[slot_id], copy)
    _commit(session, f"duplicating {slot.name}", slots)


def rename(session: Session, slot_id: int, name: str) -> None:
    """With no name, the scene takes its preset's again."""
    slot = session.document[slot_id]
    _change(session, f"renaming {slot.name}", slot.named(" ".join(name.split())[:_LONGEST_NAME] or None))


def move(session: Session, slot_id: int, step: int) -> None:
    """Two timed scenes swap their times too, so that they play in their new order."""
    moved, slots = session.document[slot_id], list(session.document.slots)
    index = session.document.numbers[slot_id] - 1
    if 0 <= index + step < len(slots):
        neighbour = slots[index + step]
        if None not in (moved.at, neighbour.at):
            moved, neighbour = replace(moved, at=neighbour.at), replace(neighbour, at=moved.at)
        slots[index], slots[index + step] = neighbour, moved
        _commit(session, f"moving {moved.name}", slots)


def remove(session: Session, slot_id: int) -> None:
    others = [slot for slot in session.document.slots if slot.id != slot_id]
    if not any(slot.is_known for slot in others):
        raise InputError("a set needs a scene; add another before you remove this one")
    _commit(session, f"removing {session.document[slot_id].name}", others)


def set_entrance(session: Session, slot_id: int, key: str, typed: object) -> None:
    """Sets a scene's "fade" or "transition". With nothing typed, it takes the show's."""
    slot = session.document[slot_id]
    cue = parse_cue({key: str(typed)} if str(typed).strip() else {}, 1, working_folder(), LIBRARY)
    _change(session, f"the {key} of {slot.name}", replace(slot, **{key: getattr(cue, key)}))


def set_time(session: Session, slot_id: int, typed: str | float) -> None:
    """Sets when a scene comes on, as 83.5 or 1:23.5. With nothing typed, it comes on only when chosen."""
    minutes, _, seconds = str(typed).strip().rpartition(":")
    with located("the start, in seconds"):
        at = flicks(60 * finite(minutes or 0) + finite(seconds)) if str(typed).strip() else None
    slots = (
        replace(slot, at=at) if slot.id == slot_id else replace(slot, at=None) if at == slot.at == 0 else slot
        for slot in session.document.slots
    )
    _commit(session, f"the start of {session.document[slot_id].name}", slots)
