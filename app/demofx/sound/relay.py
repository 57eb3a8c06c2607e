"""Runs a program that talks to devices, such as `audio_device`, and runs it again whenever it ends."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from struct import Struct

_RUN = [sys.executable, "-P", "-m"]
_FIRST_WAIT, _LONGEST_WAIT = 0.25, 4.0  # seconds before another try
_LISTING_SECONDS, _CLOSING_SECONDS = 10, 1


def listing(module: str) -> dict[str, str]:
    """What the program's `list` prints: ids by name. There are none if its system is not there."""
    try:
        done = subprocess.run(
            [*_RUN, module, "list"], capture_output=True, check=True, timeout=_LISTING_SECONDS
        )
    except subprocess.SubprocessError:
        return {}
    return dict(json.loads(done.stdout))


class Relay:
    """On a thread, hands each message's fields to `receive` and sends back its answer, if it has one."""

    def __init__(
        self,
        arguments: list[str],
        message: Struct,
        receive: Callable[..., bytes | None],
        lost: Callable[[], None],
    ) -> None:
        self._arguments, self._message, self._receive, self._lost = arguments, message, receive, lost
        self._closed = threading.Event()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def _supervise(self) -> None:
        self._wait = _FIRST_WAIT
        while not self._closed.is_set():
            with suppress(OSError):
                self._run()
            if not self._closed.is_set():
                self._lost()
            self._closed.wait(self._wait)
            self._wait = min(2 * self._wait, _LONGEST_WAIT)

    def _run(self) -> None:
        with self._starting:
            if self._closed.is_set():
                return
            self._process = subprocess.Popen(
                [*_RUN, *self._arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the parent
            )
        with self._process as process:
            assert process.stdin and process.stdout
            while len(data := process.stdout.read(self._message.size)) == self._message.size:
                if self._closed.is_set():
                    continue
                self._wait = _FIRST_WAIT
                if answer := self._receive(*self._message.unpack(data)):
                    with suppress(ValueError):  # closed meanwhile
                        process.stdin.write(answer)
                        process.stdin.flush()

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()
            self._thread.join(_CLOSING_SECONDS)
            self._process.kill()
        self._thread.join()
