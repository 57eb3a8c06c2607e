"""Lowers the scale when frames take too long, and raises it again when there is room."""

from statistics import median

_FACTORS = (1.0, 0.85, 0.7, 0.6, 0.5, 0.42, 0.35)
_WATCH_SECONDS, _WATCH_FRAMES = 0.75, 5


def _budget(factor: float) -> float:
    """Seconds a frame. Sharpness is traded for 50 fps only down to 0.7; below that, for 30."""
    return 1 / 50 if factor > 0.7 else 1 / 30


class Governor:
    def __init__(self) -> None:
        self._step = 0
        self._work: list[float] = []
        self._watched = 0.0

    @property
    def factor(self) -> float:
        return _FACTORS[self._step]

    def observe(self, work: float, elapsed: float) -> None:
        """`work` is a frame's seconds without the wait for vsync, and `elapsed` with it."""
        self._work.append(work)
        self._watched += elapsed
        if self._watched < _WATCH_SECONDS or len(self._work) < _WATCH_FRAMES:
            return
        usual, self._work, self._watched = median(self._work), [], 0.0
        if usual > _budget(self.factor):
            self._step = min(self._step + (2 if usual > 3 * _budget(self.factor) else 1), len(_FACTORS) - 1)
        elif self._step:
            sharper = _FACTORS[self._step - 1]
            if usual * (sharper / self.factor) ** 2 < 0.8 * _budget(sharper):
                self._step -= 1
