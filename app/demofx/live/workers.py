"""What runs in other processes, so that the picture never waits for it."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.patience import meanwhile
from demofx.core.scene import Scene
from demofx.core.show import Show
from demofx.core.sizes import Size, scaled
from demofx.effects.picture import Light
from demofx.engine.output import cross_faded, present
from demofx.files.preset import scene_to_table, show_from_table
from demofx.files.values import Table
from demofx.gl.context import create_headless
from demofx.library import LIBRARY
from demofx.renderer import Renderer

SPAWN = multiprocessing.get_context("spawn")  # OpenGL does not survive a fork
THUMBNAIL_SIZE = (256, 144)
_THUMBNAIL_TIME = 2.5  # seconds
_REHEARSAL_ROWS = 720  # at most; a driver may compile again for buffers of other sizes
_REHEARSAL_PATIENCE = 10  # seconds

Source = str | Table  # an effect or a file, or a preset whose paths start from the working folder


def opened(source: Source) -> str | Show:
    return source if isinstance(source, str) else show_from_table(source, Path.cwd() / "scene", LIBRARY, ())


def give_way(niceness: int = 15) -> None:
    """The show comes first. Ctrl-C and a closed terminal are for the window, and so are the messages."""
    for number in (signal.SIGINT, getattr(signal, "SIGHUP", signal.SIGINT)):
        signal.signal(number, signal.SIG_IGN)
    log.disabled = True
    if hasattr(os, "nice"):
        os.nice(niceness)


def _serve(line: Connection, niceness: int) -> None:
    give_way(niceness)
    with suppress(EOFError, OSError):  # the window has gone
        while True:
            work, arguments = line.recv()
            try:
                line.send(work(*arguments))
            except DemofxError as error:
                line.send(DemofxError(str(error)))


class Worker:
    """One process, started when it is needed. A Pool would hang once a signal had killed it."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._process: BaseProcess | None = None

    def start(self, work: Callable[..., Any], *arguments: object) -> Future[Any]:
        """The result is a DemofxError, and is not raised, if the work fails or the process ends."""
        if not (self._process and self._process.is_alive()):
            self.close()
            self._line, theirs = SPAWN.Pipe()
            self._caller = ThreadPoolExecutor(1)
            process = SPAWN.Process(target=_serve, args=(theirs, self._niceness), daemon=True)
            with theirs:
                process.start()
            self._process = process
        return self._caller.submit(self._call, work, arguments)

    def _call(self, *task: object) -> Any:
        try:
            self._line.send(task)
            return self._line.recv()
        except (EOFError, OSError):
            return DemofxError("its process has ended")

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._caller.shutdown(cancel_futures=True)
            self._line.close()
        self._process = None


@cache
def _context() -> moderngl.Context:
    return create_headless()


def thumbnail(source: Source) -> bytes:
    """RGBA, the top row first."""
    with Renderer(opened(source), size=THUMBNAIL_SIZE, quality="draft", ctx=_context()) as renderer:
        renderer.advance(_THUMBNAIL_TIME)
        return renderer.read().tobytes()


def _draw_once(source: Source, size: Size, quality: str, alpha: bool) -> None:
    """In a fade from plain light, and then on its own."""
    with Renderer(opened(source), size=size, quality=quality, alpha=alpha, ctx=_context()) as renderer:
        gpu, arriving = renderer.gpu, renderer.draw()
        screen = gpu.target("screen", size, dtype="f1").framebuffer
        present(
            gpu, cross_faded(gpu, Light(arriving.texture, bloom=0, knee=0.5), arriving, 0.5), screen, alpha
        )
        renderer.advance(1 / 60)
        renderer.show(screen)
        renderer.ctx.finish()


class Rehearsals(Worker):
    """Draws a scene once before it is built. One large shader can take a second to compile, and cannot be
    interrupted; but drivers keep what they have compiled on disk, where the window then finds it.
    """

    def __init__(self) -> None:
        super().__init__(niceness=0)  # a change of scene may be waiting for it

    def __call__(self, scene: Scene, stage: Renderer) -> None:
        with suppress(DemofxError):  # building it will say why
            source, size = (
                scene_to_table(scene, Path.cwd()),
                scaled(stage.size, min(_REHEARSAL_ROWS / stage.size[1], 1)),
            )
            drawing = self.start(_draw_once, source, size, stage.quality, stage.transparent)
            deadline = time.monotonic() + _REHEARSAL_PATIENCE
            while not drawing.done() and time.monotonic() < deadline:
                meanwhile(partial(wait, [drawing], 0.2))
            if not drawing.done():
                self.close()
