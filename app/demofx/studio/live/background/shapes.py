"""Whole tracks are analysed in another process, for the director and the timeline."""

from concurrent.futures import Future
from pathlib import Path

from demofx.core.errors import DemofxError
from demofx.studio.live.background.workers import Worker
from demofx.studio.sound.shape import Shape, shape_of

_MOST_KEPT = 8


class Shapes:
    def __init__(self) -> None:
        self._worker = Worker("analysing a track")
        self._known: dict[Path, Shape | None] = {}  # None for one that failed
        self._job: tuple[Path, Future[Shape | DemofxError]] | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._job and not self._job[1].done())

    def of(self, track: Path) -> Shape | None:
        """A track's shape, or None until it is ready.

        One is worked on at a time, so ask for the most needed first.
        """
        if self._job and self._job[1].done():
            (path, job), self._job = self._job, None
            self._known[path] = result if isinstance(result := job.result(), Shape) else None
            if len(self._known) > _MOST_KEPT:
                del self._known[next(iter(self._known))]
        if track not in self._known and not self._job:
            self._job = track, self._worker.start(shape_of, track)
        return self._known.get(track)

    def close(self) -> None:
        self._worker.close()
