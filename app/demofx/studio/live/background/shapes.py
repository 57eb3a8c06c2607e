"""Whole tracks are analysed in another process, for the director and the timeline."""

from pathlib import Path

from demofx.studio.live.background.workers import PolledWorker
from demofx.studio.sound.shape import Shape, shape_of

_MOST_KEPT = 8


class Shapes:
    def __init__(self) -> None:
        self._worker = PolledWorker("analysing a track")
        self._known: dict[Path, Shape | None] = {}  # None for one that failed

    @property
    def is_busy(self) -> bool:
        self._known.update(self._worker.finished())
        return self._worker.is_busy

    def of(self, track: Path) -> Shape | None:
        """A track's shape, or None until it is ready.

        One is worked on at a time, so ask for the most needed first.
        """
        if not self.is_busy and track not in self._known:
            self._known = dict(list(self._known.items())[-_MOST_KEPT:])
            self._worker.ask(track, shape_of, track)
        return self._known.get(track)

    def close(self) -> None:
        self._worker.close()
