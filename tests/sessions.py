"""Sessions with no window, worked through the table of commands."""

from contextlib import closing, contextmanager
from functools import partial
from unittest.mock import Mock

from demofx.studio.live.performing.commands import run
from demofx.studio.live.performing.performance import Performance


@contextmanager
def performed(session):
    """Gives the session a `performance`, and `run` for its commands. The panel counts as open."""
    with closing(session), closing(Performance(session)) as performance:
        performance.window = Mock(panel_shown=True)
        session.performance, session.run = performance, partial(run, performance)
        yield session


def settle(session, seconds=0.1):
    """Runs frames as a window would, and in each lets all loading finish."""
    for _ in range(round(seconds * 20)):
        session.performance.update()
        while session.is_loading:
            session.work_ahead(has_time_to_spare=True)
            session.performance.preview.work_ahead()
        session.advance(1 / 20)


def broken(session):
    """The numbers of the scenes that could not come on."""
    return sorted(session.document.numbers[slot_id] for slot_id in session.opener.errors)


def names(session):
    return [slot.name for slot in session.document.slots]


def on_scene(session, number, command, *arguments):
    session.run(command, *arguments, slot_id=session.document.numbered(number).id)
