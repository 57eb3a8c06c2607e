"""Helper processes. Each runs one function, talks over two pipes, and says why it ended.

multiprocessing will not do: on Windows, a pipe to a process that is killed as it starts never closes.
"""

import os
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import IO, Any, Concatenate, NamedTuple

from demofx.core.errors import DemofxError

_NICENESS = 15


class Pipes(NamedTuple):
    """A helper's ends."""

    inbox: IO[bytes]
    outbox: IO[bytes]

    def send(self, data: bytes) -> None:
        self.outbox.write(data)
        self.outbox.flush()

    def hang_up_event(self) -> threading.Event:
        """Set when the parent hangs up or dies. For a helper that is sent nothing."""
        event = threading.Event()

        def watch() -> None:
            self.inbox.read()
            event.set()

        threading.Thread(target=watch, daemon=True).start()
        return event


Program = Callable[Concatenate[Pipes, ...], object]  # a module's function; its other arguments are text


def _apart(low_priority: bool) -> dict[str, Any]:
    """Popen's options that leave Ctrl-C and a closed terminal to the parent."""
    if sys.platform == "win32":
        priority = subprocess.BELOW_NORMAL_PRIORITY_CLASS if low_priority else 0
        return {"creationflags": subprocess.CREATE_NO_WINDOW | priority}
    # Linux weighs niceness only within a session.
    return {"process_group": 0} if low_priority else {"start_new_session": True}


class Helper:
    def __init__(self, program: Program, *arguments: str, low_priority: bool = False) -> None:
        command = [sys.executable, "-P", "-m", __name__, program.__module__, program.__name__, *arguments]
        pipe = subprocess.PIPE
        self._process = process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, **_apart(low_priority)
        )
        assert process.stdin and process.stdout and process.stderr
        self._input, self.output, self._errors = process.stdin, process.stdout, process.stderr
        if low_priority and sys.platform != "win32":
            with suppress(OSError):  # this process is nicer than that already
                os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        self._last_line: deque[bytes] = deque(maxlen=1)
        self._listener = threading.Thread(target=self._keep_last_line, daemon=True)
        self._listener.start()

    def _keep_last_line(self) -> None:
        with self._errors:
            self._last_line.extend(filter(bytes.strip, self._errors))

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def send(self, data: bytes) -> None:
        """Writes to the helper. Nothing is sent to one that has ended, and its `output` ends too."""
        with suppress(OSError, ValueError):
            self._input.write(data)
            self._input.flush()

    def hang_up(self) -> None:
        with suppress(OSError):
            self._input.close()

    def kill(self) -> None:
        self._process.kill()

    def finish(self) -> str:
        """Waits for its end, and gives the cause if it failed."""
        self.hang_up()
        status = self._process.wait()
        self._listener.join()
        self.output.close()
        said = b"".join(self._last_line).decode(errors="replace").strip()
        if status in (0, DemofxError.exit_status):
            return said if status else ""
        return f"its process ended with status {status}" + (f", after: {said}" if said else "")


def answer_of(program: Program, *arguments: str, most_seconds: float) -> bytes:
    """Runs a helper, and returns all that it sends.

    If it sends nothing or fails, the error holds only the cause.
    """
    helper = Helper(program, *arguments)
    patience = threading.Timer(most_seconds, helper.kill)
    patience.start()
    try:
        answer: bytes = helper.output.read()
    finally:
        is_late = not patience.is_alive()
        patience.cancel()
    if (cause := helper.finish()) or not answer:
        late = f"it takes longer than the limit of {most_seconds} s"
        raise DemofxError(late if is_late else cause or "there is no answer")
    return answer


def _serve(module: str, function: str, *arguments: str) -> int:
    pipes = Pipes(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # On Windows, loading a DLL can hang while a thread waits on stdin. And libraries print to stdout.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a sound server's death is no cause for a core dump
    try:
        getattr(import_module(module), function)(pipes, *arguments)
    except BaseException as error:
        text = str(error) if isinstance(error, DemofxError) else traceback.format_exception_only(error)[0]
        os.write(2, f"\n{' '.join(text.split())}\n".encode(errors="replace"))
        return DemofxError.exit_status
    return 0


if __name__ == "__main__":
    os._exit(_serve(*sys.argv[1:]))  # a library's clean-up can hang once its device has gone
