"""What runs in other processes, so that the picture never waits for it."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from multiprocessing.pool import AsyncResult, Pool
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
    """The show comes first. Ctrl-C is for the window, and so are the messages."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log.disabled = True
    if hasattr(os, "nice"):
        os.nice(niceness)


class Worker:
    """One process, started when it is first needed."""

    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._pool: Pool | None = None

    def start(self, work: Callable[..., Any], *arguments: object) -> "AsyncResult[Any]":
        self._pool = self._pool or SPAWN.Pool(1, give_way, [self._niceness])
        return self._pool.apply_async(work, arguments)

    def close(self) -> None:
        if self._pool:
            self._pool.terminate()
            self._pool.join()
        self._pool = None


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
            while not drawing.ready() and time.monotonic() < deadline:
                meanwhile(partial(drawing.wait, 0.2))
            if not drawing.ready():
                self.close()
