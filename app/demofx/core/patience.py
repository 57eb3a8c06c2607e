"""Where slow work may give way to the next frame. It does so only in a job of live/jobs.py."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Protocol, TypeVar

Result = TypeVar("Result")


class Pacer(Protocol):
    def pause(self) -> None: ...

    def meanwhile(self, work: Callable[[], Result]) -> Result: ...


PACER: ContextVar[Pacer | None] = ContextVar("pacer", default=None)


def pause() -> None:
    """Whole frames of other scenes may be drawn before this returns."""
    if pacer := PACER.get():
        pacer.pause()


def meanwhile(work: Callable[[], Result]) -> Result:
    """For work with no GL in it, such as decoding, which may be done on another thread."""
    pacer = PACER.get()
    return pacer.meanwhile(work) if pacer else work()
