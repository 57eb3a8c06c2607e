"""Makes frames cheaper when they take too long, first by draft quality and then by scale, and goes back."""

from statistics import fmean, median
from typing import NamedTuple


class Level(NamedTuple):
    is_draft: bool
    factor: float  # of the scale that was asked for

    @property
    def cost(self) -> float:
        return self.factor**2 * (1 if self.is_draft else 3)

    def budget(self, rate: float) -> float:
        """Seconds a frame, on a monitor of that rate.

        Sharpness is traded for 50 fps only down to 0.7; below that, for 30. A slower monitor asks for less.
        """
        return 1 / min(50 if self.factor > 0.7 else 28.5, rate * 5 / 6)


_FACTORS = (1.0, 0.85, 0.7, 0.6, 0.5, 0.42, 0.35)
_WATCH_SECONDS, _WATCH_FRAMES = 0.75, 5
_FIRST_WAIT = 3.0  # seconds of keeping up, before a better level is tried blind
_MOST_FAILURES = 4  # each triples that wait
_PROOF_SECONDS = 10  # a better level that holds for this long has proved itself


class Governor:
    """Chooses the scale and the quality.

    It steps down by the frames that were really missed. A GPU's timer only advises on stepping up, since some
    read zero and some count the wait for vsync. With no advice it tries, ever more rarely.
    """

    def __init__(self, quality: str | None = None) -> None:
        """With no `quality` it chooses that too."""
        self._levels = [Level(quality != "full", factor) for factor in _FACTORS]
        if quality is None:
            self._levels.insert(0, Level(False, 1.0))
        self._step = 0
        self._frames: list[tuple[float, float]] = []  # since the last verdict
        self._watched = 0.0
        self._kept_up_for = 0.0  # seconds at this level
        self._is_on_trial = False
        self._failed_trials = 0
        self.is_keeping_up = True

    @property
    def level(self) -> Level:
        return self._levels[self._step]

    def forget_trials(self) -> None:
        """Forgets the steps up that failed, since a new scene may well be cheaper."""
        self._failed_trials = 0

    def observe(self, elapsed: float, gpu_seconds: float, rate: float) -> None:
        """`elapsed` is from one frame to the next, and `rate` the monitor's."""
        self._frames.append((elapsed, gpu_seconds))
        self._watched += elapsed
        if self._watched < _WATCH_SECONDS or len(self._frames) < _WATCH_FRAMES:
            return
        intervals, timed = zip(*self._frames, strict=True)
        usual = fmean(sorted(intervals)[: -max(len(intervals) // 10, 1)])  # a hitch is not slowness
        budget, self._kept_up_for = self.level.budget(rate), self._kept_up_for + self._watched
        self._frames, self._watched, self.is_keeping_up = [], 0.0, usual <= budget
        if not self.is_keeping_up:
            self._failed_trials = min(self._failed_trials + self._is_on_trial, _MOST_FAILURES)
            self._move(2 if usual > 3 * budget else 1)
            return
        if self._is_on_trial and self._kept_up_for > _PROOF_SECONDS:
            self._is_on_trial, self._failed_trials = False, 0
        if self._step and self._may_do_better(usual, median(timed), rate):
            self._move(-1)

    def _may_do_better(self, usual: float, timed: float, rate: float) -> bool:
        better = self._levels[self._step - 1]
        if usual > better.budget(rate):
            return False
        failures = self._failed_trials
        if 0.02 * usual < timed < 0.9 * usual:  # so the timer seems to work
            if timed * better.cost / self.level.cost > 0.8 * better.budget(rate):
                failures = _MOST_FAILURES
            elif not failures:
                return True
        return self._kept_up_for >= _FIRST_WAIT * 3.0**failures

    def _move(self, steps: int) -> None:
        self._step = min(self._step + steps, len(self._levels) - 1)
        self._kept_up_for, self._is_on_trial = 0.0, steps < 0
