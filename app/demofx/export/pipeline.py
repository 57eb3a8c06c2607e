"""Drawing, reading back and encoding, all at once."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

Planes = list[NDArray[Any]]  # each (rows, columns, channels), of 8 or 16 bits
Writer = Callable[[Planes], None]

_QUEUED = 3  # frames waiting for the encoder


class Transfer:
    """One plane on its way from the GPU, which does not have to wait for it."""

    def __init__(self, like: moderngl.Texture) -> None:
        self._shape, self._dtype = (like.height, like.width, like.components), np.dtype(f"u{like.dtype[-1]}")
        self.buffer = like.ctx.buffer(reserve=math.prod(self._shape) * self._dtype.itemsize, dynamic=True)

    def fetch(self) -> NDArray[Any]:
        return np.frombuffer(self.buffer.read(), self._dtype).reshape(self._shape)


def _read_back(frames: Iterable[list[moderngl.Texture]]) -> Generator[Planes, None, None]:
    """Each frame is fetched while the GPU draws the next."""
    earlier: list[Transfer] = []
    later: list[Transfer] = []
    with ExitStack() as cleanup:
        for textures in frames:
            earlier, later = later, earlier
            if not later:
                later = [Transfer(texture) for texture in textures]
                for transfer in later:
                    cleanup.callback(transfer.buffer.release)
            for texture, transfer in zip(textures, later, strict=True):
                texture.read_into(transfer.buffer)
            if earlier:
                yield [transfer.fetch() for transfer in earlier]
        yield [transfer.fetch() for transfer in later]


def wait_uninterrupted(work: Future[None]) -> None:
    """Waits for work that must not be cut short, even by Ctrl-C."""
    while not work.done():
        with suppress(KeyboardInterrupt):
            wait([work])
    work.result()


def deliver(frames: Iterable[list[moderngl.Texture]], write: Writer) -> None:
    """Calls `write` with each frame, in order, on another thread. Its first error is raised here."""
    waiting: deque[Future[None]] = deque()

    def encode(planes: Planes, before: Future[None] | None) -> None:
        if before:
            before.result()  # nothing is written after a failure
        write(planes)

    with ThreadPoolExecutor(1, "encoder") as encoder, closing(_read_back(frames)) as pictures:
        try:
            for planes in pictures:
                waiting.append(encoder.submit(encode, planes, waiting[-1] if waiting else None))
                if len(waiting) > _QUEUED:
                    waiting.popleft().result()
        finally:
            if waiting:
                wait_uninterrupted(waiting[-1])
