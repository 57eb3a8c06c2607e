"""Runs a helper process that talks to devices, and runs it again whenever it ends."""

import json
import threading
from collections.abc import Callable
from struct import Struct

from demofx.core.errors import DemofxError
from demofx.studio.processes import Helper, Program, answer_of

_FIRST_WAIT, _LONGEST_WAIT = 0.25, 4.0  # seconds before another try
_LISTING_SECONDS, _CLOSING_SECONDS = 20, 1


def listing(program: Program, what: str) -> dict[str, str]:
    """The ids by name that a program sends as JSON."""
    try:
        return dict(json.loads(answer_of(program, most_seconds=_LISTING_SECONDS)))
    except DemofxError as error:
        raise DemofxError(f"cannot list the {what}: {error}") from None


class Relay:
    """On a thread, hands each message's fields to `receive` and sends back its answer, if it has one.

    `lost` is given the cause each time that the program ends by itself. A program that streams has a
    `patience`: its last field counts bytes that follow, and it is run again if it stalls for so many seconds.
    """

    def __init__(
        self,
        program: Program,
        argument: str,
        message: Struct,
        receive: Callable[..., bytes | None],
        lost: Callable[[str], None],
        patience: float | None = None,
    ) -> None:
        self._program, self._argument, self._patience = program, argument, patience
        self._message, self._receive, self._lost = message, receive, lost
        self._closed = threading.Event()
        self._starting = threading.Lock()
        self._helper: Helper | None = None
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def _supervise(self) -> None:
        self._wait = _FIRST_WAIT
        while not self._closed.is_set():
            try:
                cause = self._run()
            except OSError as error:
                cause = f"its process cannot start: {error}"
            if not self._closed.is_set():
                self._lost(cause)
            self._closed.wait(self._wait)
            self._wait = min(2 * self._wait, _LONGEST_WAIT)

    def _run(self) -> str:
        with self._starting:
            if self._closed.is_set():
                return ""
            self._helper = helper = Helper(self._program, self._argument)
        arrived = threading.Event()
        if self._patience:
            threading.Thread(target=self._end_a_stall, args=(helper, arrived), daemon=True).start()
        while fields := self._read(helper):
            arrived.set()
            if self._closed.is_set():
                continue
            self._wait = _FIRST_WAIT
            if answer := self._receive(*fields):
                helper.send(answer)
        return helper.finish()

    def _read(self, helper: Helper) -> tuple[object, ...]:
        """The fields of the helper's next message, or none once it has ended."""
        if len(data := helper.output.read(self._message.size)) < self._message.size:
            return ()
        *fields, last = self._message.unpack(data)
        if not self._patience:
            return *fields, last
        return (*fields, payload) if len(payload := helper.output.read(last)) == last else ()

    def _end_a_stall(self, helper: Helper, arrived: threading.Event) -> None:
        """The first message may take any time, since the system may be asking the user."""
        while helper.is_running and not arrived.wait(self._patience):
            pass
        while arrived.wait(self._patience):
            arrived.clear()
        helper.kill()

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        if self._helper:
            self._helper.hang_up()
            self._thread.join(_CLOSING_SECONDS)
            self._helper.kill()
        self._thread.join()
