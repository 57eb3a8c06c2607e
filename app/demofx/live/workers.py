"""What runs in other processes, so that the picture never waits for it."""

import multiprocessing
import os
import signal
from collections.abc import MutableSequence
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.show import Show
from demofx.export.render import render
from demofx.files.preset import show_from_table
from demofx.files.values import Table
from demofx.gl.context import create_headless
from demofx.library import LIBRARY
from demofx.renderer import Renderer

SPAWN = multiprocessing.get_context("spawn")  # OpenGL does not survive a fork
THUMBNAIL_SIZE = (256, 144)
_THUMBNAIL_TIME = 2.5  # seconds

Source = str | Table  # an effect or a file, or a preset whose paths start from the working folder


def _opened(source: Source) -> str | Show:
    return source if isinstance(source, str) else show_from_table(source, Path.cwd() / "scene", LIBRARY, ())


def give_way() -> None:
    """The show comes first. Ctrl-C is for the window, and so are the messages."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log.disabled = True
    if hasattr(os, "nice"):
        os.nice(15)


@cache
def _context() -> moderngl.Context:
    return create_headless()


def thumbnail(source: Source) -> bytes:
    """RGBA, the top row first."""
    with Renderer(_opened(source), size=THUMBNAIL_SIZE, quality="draft", ctx=_context()) as renderer:
        renderer.advance(_THUMBNAIL_TIME)
        return renderer.read().tobytes()


def _export(
    source: Source, options: dict[str, Any], done: MutableSequence[float], failure: Connection
) -> None:
    def report(_: str, count: int, total: int) -> None:
        done[0] = count / max(total, 1)

    give_way()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled video is kept
    try:
        render(_opened(source), progress=report, **options)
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

    def has_ended(self) -> bool:
        """It says how, when it has."""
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
            self.has_ended()
