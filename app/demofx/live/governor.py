"""Makes frames cheaper when they take too long, first by draft quality and then by scale, and goes back."""

from statistics import median
from typing import NamedTuple


class Level(NamedTuple):
    is_draft: bool
    factor: float  # of the scale that was asked for

    @property
    def cost(self) -> float:
        return self.factor**2 * (1 if self.is_draft else 3)

    @property
    def budget(self) -> float:
        """Seconds a frame. Sharpness is traded for 50 fps only down to 0.7; below that, for 30."""
        return 1 / 50 if self.factor > 0.7 else 1 / 30


_FACTORS = (1.0, 0.85, 0.7, 0.6, 0.5, 0.42, 0.35)
_WATCH_SECONDS, _WATCH_FRAMES = 0.75, 5


class Governor:
    def __init__(self, quality: str | None = None) -> None:
        """With no `quality` it chooses that too."""
        self._levels = [Level(quality != "full", factor) for factor in _FACTORS]
        if quality is None:
            self._levels.insert(0, Level(False, 1.0))
        self._step = 0
        self._work: list[float] = []
        self._watched = 0.0

    @property
    def level(self) -> Level:
        return self._levels[self._step]

    def observe(self, work: float, elapsed: float) -> None:
        """`work` is a frame's seconds without the wait for vsync, and `elapsed` with it."""
        self._work.append(work)
        self._watched += elapsed
        if self._watched < _WATCH_SECONDS or len(self._work) < _WATCH_FRAMES:
            return
        usual, self._work, self._watched, now = median(self._work), [], 0.0, self.level
        if usual > now.budget:
            self._step = min(self._step + (2 if usual > 3 * now.budget else 1), len(self._levels) - 1)
        elif self._step:
            better = self._levels[self._step - 1]
            if usual * better.cost / now.cost < 0.8 * better.budget:
                self._step -= 1
