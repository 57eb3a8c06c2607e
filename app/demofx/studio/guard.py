"""Keeps GL calls on the thread that they belong to, and frees what a program drops without closing."""

import threading
import weakref
from collections import deque
from contextlib import AbstractContextManager, ExitStack, nullcontext

import moderngl

from demofx.core.errors import DemofxError, InputError
from demofx.core.gl.context import create_headless, is_forked
from demofx.studio.gl_tools import make_current
from demofx.studio.host_state import HostState


class _Dropped(deque["ContextGuard"]):
    """Garbage is collected at any moment and on any thread, so it waits here for a safe one."""

    def free(self) -> None:
        while self and not is_forked():
            self.pop().close()

    __del__ = free  # as its thread ends


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.dropped = _Dropped()


_here = _PerThread()


class ContextGuard:
    """A context, its own or a borrowed one, and the `cleanup` of all that `user` makes in it."""

    def __init__(
        self, user: object, ctx: moderngl.Context | None, device: int | None, is_guest: bool
    ) -> None:
        """A guest leaves the state of a borrowed context as it finds it."""
        if ctx and device is not None:
            raise InputError("give a ctx or a device, not both")
        _here.dropped.free()
        self.ctx = ctx or create_headless(device)
        self._host = HostState(ctx) if ctx and is_guest else None
        self.cleanup = ExitStack()
        if not ctx:
            self.cleanup.callback(self.ctx.release)
        self._thread = threading.get_ident()
        self._finaliser = weakref.finalize(user, _drop, weakref.ref(_here.dropped), self)
        self._finaliser.atexit = False
        self._closed = False
        self.enter()

    def enter(self) -> None:
        """Makes the context current."""
        if self._closed:
            raise DemofxError("this renderer is closed")
        if threading.get_ident() != self._thread:
            raise DemofxError("a renderer works only on the thread that made it; make one in each thread")
        make_current(self.ctx)

    def visit(self) -> AbstractContextManager[None]:
        """Wraps all that one call from outside does with GL."""
        self.enter()
        return self._host.set_aside() if self._host else nullcontext()

    def close(self) -> None:
        if not self._closed and not isinstance(self.ctx.mglo, moderngl.InvalidObject):
            with self.visit():
                self.cleanup.close()
        self._closed = True
        self._finaliser.detach()


def _drop(queue: "weakref.ref[_Dropped]", guard: ContextGuard) -> None:
    if (dropped := queue()) is not None:
        dropped.append(guard)
