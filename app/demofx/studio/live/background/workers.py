"""What runs in other processes, so that the picture never waits for it."""

import math
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any

import moderngl

from demofx.core.errors import DemofxError, log
from demofx.core.gl.context import create_headless
from demofx.core.sizes import Size, scaled
from demofx.studio.files.preset import show_from_table, show_to_table
from demofx.studio.files.values import Table
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.options import Options
from demofx.studio.processes import Helper, Pipes
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import StudioRenderer

THUMBNAIL_SIZE = (256, 144)
THUMBNAIL_PATIENCE = 60  # seconds
_THUMBNAIL_TIME = 2.5  # seconds
_WARMING_ROWS = 720  # at most; a driver may compile again for buffers of other sizes
_PATIENCE = 10  # seconds

Source = str | Table  # an effect or a file, or a preset whose paths start from the working folder
WarmCache = Callable[[Show, StudioRenderer], None]


def opened(source: Source) -> str | Show:
    return source if isinstance(source, str) else show_from_table(source, working_folder() / "scene", LIBRARY)


def _serve(pipes: Pipes) -> None:
    log.disabled = True  # the window gives the same notices
    while True:
        work, arguments = pickle.load(pipes.inbox)  # its EOFError ends this, once the window has gone
        try:
            result = work(*arguments)
        except DemofxError as error:
            result = DemofxError(str(error))
        pipes.send(pickle.dumps(result))


class Worker:
    """One process, started when it is needed."""

    def __init__(self, job: str = "", low_priority: bool = False) -> None:
        """A crash is logged only if the worker is given the name of its `job`."""
        self._job, self._low_priority = job, low_priority
        self._helper: Helper | None = None
        self._lock, self._is_closed = threading.RLock(), False  # loading threads start work too

    def start(self, work: Callable[..., Any], *arguments: object) -> Future[Any]:
        """The result is a DemofxError, and is not raised, if the work fails or the process ends."""
        with self._lock:
            if self._is_closed:
                raise DemofxError("the window has closed")
            if not (self._helper and self._helper.is_running):
                self.stop()
                self._helper = Helper(_serve, low_priority=self._low_priority)
                self._caller = ThreadPoolExecutor(1)
            return self._caller.submit(self._call, self._helper, pickle.dumps((work, arguments)))

    def _call(self, helper: Helper, task: bytes) -> Any:
        helper.send(task)
        try:
            return pickle.load(helper.output)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            cause = helper.finish() or "its process has ended"
        if self._job and helper is self._helper:  # so it was not closed on purpose
            log.warning(f"{self._job} failed: {cause}")
        return DemofxError(cause)

    def stop(self) -> None:
        """Ends the process. The next `start` makes another."""
        with self._lock:
            if helper := self._helper:
                self._helper = None
                helper.kill()
                self._caller.shutdown()
                helper.finish()

    def close(self) -> None:
        self._is_closed = True
        self.stop()


class PolledWorker(Worker):
    """A worker with one job at a time, for a caller that looks in once a frame and never waits."""

    def __init__(self, job: str, patience: float = math.inf, low_priority: bool = False) -> None:
        """A job that takes more than `patience` seconds is ended, since a shader may hang its driver."""
        super().__init__(job, low_priority)
        self._patience = patience
        self._asked: tuple[Any, Future[Any], float] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._asked)

    def ask(self, key: object, work: Callable[..., Any], *arguments: object) -> None:
        self._asked = key, self.start(work, *arguments), time.perf_counter() + self._patience

    def finished(self) -> Iterator[tuple[Any, Any]]:
        """Yields the job's key and result once it is done. The result of one that failed is None."""
        if self._asked and self._asked[1].done():
            (key, job, _), self._asked = self._asked, None
            yield key, None if isinstance(job.result(), DemofxError) else job.result()
        elif self._asked and time.perf_counter() > self._asked[2]:
            self.stop()


@cache
def _context() -> moderngl.Context:
    return create_headless()


def thumbnail(source: Source) -> bytes:
    """RGBA, the top row first."""
    with StudioRenderer(opened(source), size=THUMBNAIL_SIZE, quality="draft", ctx=_context()) as renderer:
        renderer.advance(_THUMBNAIL_TIME)
        return renderer.read().tobytes()


def _draw_once(source: Source, size: Size, quality: str, alpha: bool) -> None:
    """Draws a scene on its own and then faded, so that the GL driver caches its shaders."""
    options = Options(size=size, quality=quality, alpha=alpha)
    with StudioRenderer(opened(source), ctx=_context(), is_live=True, **options) as renderer:
        screen = renderer.gpu.target("screen", size, dtype="f1").framebuffer
        renderer.advance(1 / 30)
        for master in (1, 0.5):
            renderer.set({"show.master": master})
            renderer.show(screen)
        renderer.ctx.finish()


class ShaderCacheWarmer(Worker):
    """Draws a scene in another process before it is built. One large shader can take a second to compile,
    and cannot be interrupted; but drivers keep what they have compiled on disk, where the window finds it.
    """

    def __init__(self) -> None:
        super().__init__("compiling a scene ahead")

    def __call__(self, show: Show, stage: StudioRenderer) -> None:
        """Has the other process draw the show, and waits for that, so it belongs in a loading stage."""
        size = scaled(stage.size, min(_WARMING_ROWS / stage.size[1], 1))
        with suppress(DemofxError):  # building it will say why
            source = show_to_table(show, working_folder())
            if not wait(
                [self.start(_draw_once, source, size, stage.quality, stage.transparent)], _PATIENCE
            ).done:
                self.stop()
