"""Steady motion whose rate can change without a jump, and can be fitted to a loop."""

import cmath
import math
from dataclasses import dataclass

from ..clock import SECOND


@dataclass(frozen=True)
class PhaseAccumulator:
    """The integral of a rate over time.

    `rate * time` would make the picture jump whenever a slider moves the rate, and a shader's 32-bit floats
    would make it stutter after some hours. This keeps the distance in doubles, and wraps it for the shader.
    """

    rate: float  # units a second
    loop: int | None  # flicks after which the motion must repeat, if it must
    since: int = 0  # the time at which the rate was set
    before: float = 0.0  # the distance at that time
    mean_rate: float | None = None  # over the loop, for a rate that changes within it

    def changed(self, rate: float, time: int) -> "PhaseAccumulator":
        """The motion that goes on from where this one is at `time`, at another rate."""
        return PhaseAccumulator(rate, self.loop, time, self.distance(time))

    def distance(self, time: int) -> float:
        """The units gone since time 0."""
        return self.before + self.rate * ((time - self.since) / SECOND)

    @property
    def _steady_rate(self) -> float:
        return self.rate if self.mean_rate is None else self.mean_rate

    def _steady_time(self, time: int) -> float:
        """The time at which the mean rate would have gone as far. It gains one loop's length in each loop."""
        return self.distance(time) / self.mean_rate * SECOND if self.mean_rate else time

    def phase(self, time: int, cycles_per_unit: float = 1.0, *, may_stop: bool = True) -> float:
        """Progress through a cycle, 0 to 1.

        In a loop the rate becomes the nearest that makes whole cycles, which is none at all
        for a slow motion that `may_stop`.
        """
        loop = self.loop
        if loop is None:
            return self.distance(time) * cycles_per_unit % 1
        return self._cycles(loop, cycles_per_unit, may_stop) * self._steady_time(time) % loop / loop

    def swing(self, time: int, cycles_per_unit: float, start: float) -> complex:
        """A point that goes round the unit circle, from the phase `start`.

        A loop that is shorter than one turn goes round a smaller circle, at the same speed.
        """
        turns = (
            math.inf if self.loop is None else abs(self._steady_rate) * cycles_per_unit * self.loop / SECOND
        )
        radius = min(turns, 1)
        return cmath.rect(radius, math.tau * (self.phase(time, cycles_per_unit, may_stop=False) + start))

    def laps(self, time: int, laps_per_unit: float, most: int) -> tuple[float, int]:
        """Laps gone, and the number after which that count starts again: `most`, or those in a loop."""
        if self.loop is None:
            return self.distance(time) * laps_per_unit % most, most
        count, steady_time = self._cycles(self.loop, laps_per_unit, may_stop=False), self._steady_time(time)
        # Whole runs of `most` keep the number small, and change the rate by 3% at worst.
        if abs(count) > 16 * most:
            return round(count / most) * most * steady_time / self.loop % most, most
        return count * steady_time / self.loop % max(abs(count), 1), max(abs(count), 1)

    def _cycles(self, loop: int, cycles_per_unit: float, may_stop: bool) -> int:
        """The whole number of cycles that one loop holds."""
        exact = self._steady_rate * cycles_per_unit * loop / SECOND
        return round(exact) or (0 if may_stop or not exact else int(math.copysign(1, exact)))

    def drift(self, time: int, heading: complex) -> tuple[float, float]:
        """A position on a tileable map, 0 to 1 each way, that moves by `heading`, as x + iy, for each unit.

        A loop is too short to cross a whole tile at that speed, so it goes once round a circle instead.
        """
        loop = self.loop
        if loop is None:
            place = heading * self.distance(time)
        else:
            radius = self._steady_rate * loop / SECOND / math.tau
            turned = math.tau * (self._steady_time(time) % loop) / loop
            place = heading * radius * complex(math.sin(turned), 1 - math.cos(turned))
        return place.real % 1, place.imag % 1
