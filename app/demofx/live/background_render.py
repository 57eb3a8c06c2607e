"""The panel's "Render...", in another process."""

import signal
from collections.abc import MutableSequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from demofx.core.errors import DemofxError, log
from demofx.export.render import render
from demofx.live.workers import SPAWN, Source, give_way, opened


def _export(
    source: Source, options: dict[str, Any], done: MutableSequence[float], failure: Connection
) -> None:
    def report(_: str, count: int, total: int) -> None:
        done[0] = count / max(total, 1)

    give_way()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled video is kept
    try:
        render(opened(source), progress=report, **options)
    except (DemofxError, OSError, KeyboardInterrupt) as error:
        failure.send("; ".join([str(error) or "the render was cancelled", *getattr(error, "__notes__", [])]))


class Export:
    def __init__(self, source: Source, output: Path, **options: object) -> None:
        self.output = output
        self._done = SPAWN.RawArray("d", 1)
        self._failure, self._sending = SPAWN.Pipe(duplex=False)
        arguments = source, options | {"output": output}, self._done, self._sending
        self._process = SPAWN.Process(target=_export, args=arguments)
        self._process.start()

    @property
    def progress(self) -> float:
        return float(self._done[0])

    def report_if_ended(self) -> bool:
        if self._process.is_alive():
            return False
        if self._failure.poll():
            log.error(self._failure.recv())
        elif self._process.exitcode:
            log.error(f"the render of {self.output.name} stopped with status {self._process.exitcode}")
        else:
            log.info(f"Rendered {self.output}")
        return True

    def cancel(self) -> None:
        self._process.terminate()

    def finish(self) -> None:
        log.info(f"Finishing {self.output}; Ctrl-C keeps what there is")
        try:
            self._process.join()
        finally:
            self.cancel()
            self._process.join()
            self.report_if_ended()
