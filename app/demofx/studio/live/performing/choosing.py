"""Ways to choose the scene that comes on."""

from demofx.core.errors import DemofxError, log
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.live.performing.cueing import Otherwise
from demofx.studio.live.performing.document import Slot
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.setlist import append
from demofx.studio.show.events import Cue


def choose(session: Session, number: int, otherwise: Otherwise = log.error) -> None:
    """Among the four effects, the classic or the HD look that is on stays on."""
    slot, on_air = session.document.numbered(number), session.air.scene.definition
    is_among_the_four = session.opener.is_default and {slot.source, on_air.effect} <= {*BUILT_IN_EFFECTS}
    if is_among_the_four and slot.id not in (session.on_air.id, session.previewed):
        editor = Editor(session, slot.id)
        if editor.scene.definition.effect == slot.source and editor.scene.definition.look != on_air.look:
            document = session.document.with_slot(editor.in_look(on_air.look))
            session.commit("classic or HD", slot.id, document, is_work=False)
    session.cue(number, otherwise)


def choose_neighbour(session: Session, step: int, after: int | None = None) -> None:
    """The next scene or the previous one. Any that prove broken are passed over."""
    start = after or (session.cueing.coming or Cue(session.show.current)).number
    number = session.document.neighbour(start, step, session.opener.errors)

    def pass_over(error: DemofxError) -> None:
        log.error(error)
        session.opener.errors[session.document.numbered(number).id] = str(error)
        choose_neighbour(session, step, number)

    if number != start and (number != session.show.current or session.cueing.coming):
        try:
            choose(session, number, pass_over)
        except DemofxError as error:
            pass_over(error)


def choose_effect(session: Session, effect: str) -> None:
    """Brings on a built-in effect, which joins the set if it is not there."""
    numbers = (
        number
        for number, slot in enumerate(session.document.slots, 1)
        if slot.source == effect and (not slot.scene or slot.scene.definition.effect == effect)
    )
    choose(session, next(numbers, 0) or append(session, Slot(effect)))
