"""The panel's "Render...", in another process."""

import pickle
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from demofx.core.errors import DemofxError, log
from demofx.studio.export.render import render
from demofx.studio.live.background.workers import Source, opened
from demofx.studio.processes import Helper, Pipes

_CANCEL = b"!"  # a message, since Windows has no signal that a process can catch and clean up after


def _export(pipes: Pipes) -> None:
    """Sends its progress as bytes of 0 to 100. If the window dies, it still finishes."""
    source, options = pickle.load(pipes.inbox)
    cancelled = threading.Event()

    def watch() -> None:
        if pipes.inbox.read(1) == _CANCEL:
            cancelled.set()

    def report(_: str, count: int, total: int) -> None:
        if cancelled.is_set():
            raise KeyboardInterrupt
        with suppress(OSError):
            pipes.send(bytes([100 * count // max(total, 1)]))

    log.disabled = True
    signal.signal(signal.SIGTERM, lambda *_: cancelled.set())
    threading.Thread(target=watch, daemon=True).start()
    try:
        render(opened(source), progress=report, **options)
    except (DemofxError, OSError, KeyboardInterrupt) as error:
        notes = getattr(error, "__notes__", [])
        raise DemofxError("; ".join([str(error) or "it was cancelled", *notes])) from None


class Export:
    def __init__(self, source: Source, output: Path, **options: object) -> None:
        self.output, self.progress = output, 0.0
        self._helper, self._failure = Helper(_export, low_priority=True), ""
        self._is_sent = threading.Event()
        task = pickle.dumps((source, options | {"output": output}))
        self._follower = threading.Thread(target=self._follow, args=[task], daemon=True)
        self._follower.start()

    def _follow(self, task: bytes) -> None:
        self._helper.send(task)  # a large one waits for the process to start
        self._is_sent.set()
        while percent := self._helper.output.read(1):
            self.progress = percent[0] / 100
        self._failure = self._helper.finish()

    def report_if_ended(self) -> bool:
        if self._follower.is_alive():
            return False
        if self._failure:
            log.error(f"the render of {self.output.name} stopped: {self._failure}")
        else:
            log.info(f"Rendered {self.output}")
        return True

    def cancel(self) -> None:
        self._is_sent.wait()
        self._helper.send(_CANCEL)

    def finish(self) -> None:
        log.info(f"Finishing {self.output}; Ctrl-C keeps what there is")
        try:
            while self._follower.is_alive():
                time.sleep(0.05)  # on Windows, Ctrl-C cannot interrupt a join
        finally:
            self.cancel()
            self._follower.join()
            self.report_if_ended()
