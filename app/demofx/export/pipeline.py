"""Drawing, reading back and encoding, all at once."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress

import moderngl
import numpy as np

from demofx.gl.targets import Frame
from demofx.sizes import Size
from demofx.sources.clip import Pixels

_QUEUED = 3  # frames waiting for the encoder


def _read_back(ctx: moderngl.Context, frames: Iterable[Frame], size: Size) -> Generator[Pixels, None, None]:
    """Rows bottom first. Each frame is fetched while the GPU draws the next."""
    shape = size[1], size[0], 4
    with ExitStack() as cleanup:
        buffers = deque(ctx.buffer(reserve=math.prod(shape), dynamic=True) for _ in range(2))
        for buffer in buffers:
            cleanup.callback(buffer.release)
        pending = False
        for frame in frames:
            frame.texture.read_into(buffers[0])
            buffers.rotate()
            if pending:
                yield np.frombuffer(buffers[0].read(), np.uint8).reshape(shape)
            pending = True
        yield np.frombuffer(buffers[1].read(), np.uint8).reshape(shape)


def see_through(work: Future[None]) -> None:
    """Waits for work that must not be cut short, even by Ctrl-C."""
    while not work.done():
        with suppress(KeyboardInterrupt):
            wait([work])
    work.result()


def deliver(
    ctx: moderngl.Context, frames: Iterable[Frame], size: Size, write: Callable[[Pixels], None]
) -> None:
    """Calls `write` with each frame, in order, on another thread. Its first error is raised here."""
    waiting: deque[Future[None]] = deque()

    def encode(rows: Pixels, before: Future[None] | None) -> None:
        if before:
            before.result()  # nothing is written after a failure
        write(np.ascontiguousarray(rows[::-1]))

    with ThreadPoolExecutor(1, "encoder") as encoder, closing(_read_back(ctx, frames, size)) as pictures:
        try:
            for rows in pictures:
                waiting.append(encoder.submit(encode, rows, waiting[-1] if waiting else None))
                if len(waiting) > _QUEUED:
                    waiting.popleft().result()
        finally:
            if waiting:
                see_through(waiting[-1])
