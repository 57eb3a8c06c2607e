"""Ways to choose the scene that comes on in a session."""

from dataclasses import replace
from pathlib import Path

from demofx.core.errors import DemofxError, InputError, log
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.live.performing.cueing import Otherwise
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY, looks_of
from demofx.studio.show.events import Cue
from demofx.studio.show.scene import Scene, parse_seed


def _in_look(session: Session, number: int, effect: str, look: str) -> Scene:
    """The scene in one of its looks, as that was left. A new one gets the layers that the other has."""
    fresh = replace(LIBRARY.open_effect(effect, look), seed=session.scene.seed)
    other = session.show.scenes.get(number)
    return session.other_looks.get((number, look)) or (fresh.with_stacks_of(other) if other else fresh)


def choose(session: Session, number: int, otherwise: Otherwise = log.error) -> None:
    """Among the four effects, the look that is on stays on."""
    slot, known, definition = (
        session.bank.slots.get(number),
        session.show.scenes.get(number),
        session.scene.definition,
    )
    effect = slot.source if slot and slot.source and session.bank.is_default else ""
    follows = (
        effect in BUILT_IN_EFFECTS
        and definition.effect in BUILT_IN_EFFECTS
        and not (known and known.definition.look == definition.look)
    )
    session.cue(number, _in_look(session, number, effect, definition.look) if follows else None, otherwise)


def choose_neighbour(session: Session, step: int, after: int | None = None) -> None:
    """The next scene or the previous one. Any that prove broken are passed over."""
    number = after or (session.cueing.coming or Cue(session.show.current)).number

    def pass_over(error: DemofxError) -> None:
        log.error(error)
        choose_neighbour(session, step, number)

    for _ in session.bank.slots:
        number = session.bank.neighbour(number, step)
        is_on = number == session.show.current and not session.cueing.coming
        if is_on or session.bank.slots[number].error:  # so all the others are broken
            return None
        if not session.cueing.is_known(number):
            continue
        try:
            return choose(session, number, pass_over)
        except DemofxError as error:
            session.bank.mark(number, error)
            log.error(error)


def choose_effect(session: Session, effect: str) -> None:
    """A built-in one, which joins the bank if it is not there."""
    choose(
        session,
        next((n for n, slot in session.bank.slots.items() if slot.source == effect), 0)
        or session.bank.add(effect),
    )


def next_look(session: Session) -> None:
    definition, number = session.scene.definition, session.show.current
    if not (others := [name for name in looks_of(definition.effect) if name != definition.look]):
        raise InputError(f"{Path(definition.effect).name} has only one look")
    session.cue(number, _in_look(session, number, definition.effect, others[0]))


def reseed(session: Session, seed: object) -> None:
    scene = replace(session.scene.changed({}, LIBRARY), seed=parse_seed(seed))
    session.cue(session.show.current, scene)
    session.edits.tweaked(session.scene_key, scene)
