"""Drawing, reading back and encoding, all at once."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.studio.gl_tools import bytes_in

Planes = list[NDArray[Any]]  # each (rows, columns, channels), of 8 or 16 bits
Writer = Callable[[Planes], None]

_QUEUED = 3  # frames waiting for the encoder


class GpuPlane(NamedTuple):
    """Samples on the GPU, row after row. A row may be padded, and a texel may hold several samples."""

    fields: list[moderngl.Texture]  # all the rows; or the even ones, and the odd
    columns: int
    channels: int
    sample_bytes: int

    @classmethod
    def of(cls, texture: moderngl.Texture) -> "GpuPlane":
        return cls([texture], texture.width, texture.components, int(texture.dtype[-1]))


class Transfer:
    """One plane on its way from the GPU, which does not have to wait for it."""

    def __init__(self, like: GpuPlane) -> None:
        self._like, self._field_bytes = like, bytes_in(like.fields[0])
        self._buffer = like.fields[0].ctx.buffer(reserve=len(like.fields) * self._field_bytes, dynamic=True)

    def start(self, plane: GpuPlane) -> None:
        for index, field in enumerate(plane.fields):
            field.read_into(self._buffer, write_offset=index * self._field_bytes)

    def fetch(self) -> NDArray[Any]:
        fields, columns, channels, sample_bytes = self._like
        samples = np.frombuffer(self._buffer.read(), f"u{sample_bytes}")
        by_field = samples.reshape(len(fields), fields[0].height, -1, channels)[:, :, :columns]
        return by_field.swapaxes(0, 1).reshape(-1, columns, channels)

    def release(self) -> None:
        self._buffer.release()


def read_back(frames: Iterable[list[GpuPlane]]) -> Generator[Planes, None, None]:
    """Fetches each frame's planes while the GPU draws the next."""
    earlier: list[Transfer] = []
    later: list[Transfer] = []
    with ExitStack() as cleanup:
        for planes in frames:
            earlier, later = later, earlier
            if not later:
                later = [Transfer(plane) for plane in planes]
                for transfer in later:
                    cleanup.callback(transfer.release)
            for plane, transfer in zip(planes, later, strict=True):
                transfer.start(plane)
            if earlier:
                yield [transfer.fetch() for transfer in earlier]
        yield [transfer.fetch() for transfer in later]


def wait_uninterrupted(work: Future[None]) -> None:
    """Waits for work that must not be cut short, even by Ctrl-C."""
    while not work.done():
        with suppress(KeyboardInterrupt):
            wait([work])
    work.result()


def deliver(frames: Iterable[list[GpuPlane]], write: Writer) -> None:
    """Calls `write` with each frame, in order, on another thread. Its first error is raised here."""
    waiting: deque[Future[None]] = deque()

    def encode(planes: Planes, before: Future[None] | None) -> None:
        if before:
            before.result()  # nothing is written after a failure
        write(planes)

    with ThreadPoolExecutor(1, "encoder") as encoder, closing(read_back(frames)) as pictures:
        try:
            for planes in pictures:
                waiting.append(encoder.submit(encode, planes, waiting[-1] if waiting else None))
                if len(waiting) > _QUEUED:
                    waiting.popleft().result()
        finally:
            if waiting:
                wait_uninterrupted(waiting[-1])
