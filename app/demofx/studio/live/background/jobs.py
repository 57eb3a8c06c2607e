"""Slow work in two steps: loading on a thread, and then its GL calls, a slice on each frame."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Loaded = TypeVar("Loaded")

_SLICE = 0.003  # seconds; it stops at the first chance after this
_NAP = 0.0002  # seconds, so that a caller in a tight loop lets the thread run


class Job(Generic[Loaded]):
    def __init__(
        self,
        load: Callable[[], Loaded],
        create: Callable[[Loaded], Iterator[None]],
        close: Callable[[Loaded], None] = lambda _: None,
    ) -> None:
        """`close` is always called on what was loaded: after `create`, or in its place."""
        thread = ThreadPoolExecutor(1, "loading")
        self._loading, self._create, self._close = thread.submit(load), create, close
        thread.shutdown(wait=False)
        self._steps: Generator[None, None, None] | None = None

    def _created(self) -> Generator[None, None, None]:
        loaded = self._loading.result()
        try:
            yield from self._create(loaded)
        finally:
            self._close(loaded)

    def step(self) -> bool:
        """Whether it is done. It raises what the work raises."""
        if not self._loading.done():
            time.sleep(_NAP)
            return False
        self._steps, slice_ends = self._steps or self._created(), time.perf_counter() + _SLICE
        return all(time.perf_counter() < slice_ends for _ in self._steps)

    def cancel(self) -> None:
        def discard(loading: Future[Loaded]) -> None:
            if not loading.exception():
                self._close(loading.result())

        if self._steps:
            self._steps.close()
        else:
            self._loading.add_done_callback(discard)
