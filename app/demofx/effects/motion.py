"""Steady motion whose rate can change without a jump, and can be fitted to a loop."""

import math

from demofx.clock import SECOND
from demofx.effects.base import Stage


class Travel:
    """How far a rate parameter has carried something. Doubles keep it smooth for years."""

    def __init__(self, stage: Stage, name: str) -> None:
        self._stage = stage
        self._name = name
        self._rate: float = stage.values[name]
        self._since = 0
        self._before = 0.0

    def follow(self, time: int) -> None:
        """Takes up the parameter's new value from `time` on."""
        rate = self._stage.values[self._name]
        if rate != self._rate:
            self._before, self._since, self._rate = self.distance(time), time, rate

    def distance(self, time: int) -> float:
        return self._before + self._rate * ((time - self._since) / SECOND)

    def phase(self, time: int, cycles_per_unit: float = 1.0, *, may_stop: bool = True) -> float:
        """Progress through a cycle, 0 to 1.

        In a loop the rate becomes the nearest that makes whole cycles, which is none at all
        for a slow motion that `may_stop`.
        """
        loop = self._stage.loop
        if loop is None:
            return self.distance(time) * cycles_per_unit % 1
        exact = self._rate * cycles_per_unit * loop / SECOND
        cycles = round(exact)
        if not cycles and exact and not may_stop:
            cycles = int(math.copysign(1, exact))
        return cycles * time % loop / loop

    def drift(self, time: int, heading: complex) -> tuple[float, float]:
        """A position on a tileable map, 0 to 1 each way, that moves by `heading` for each unit.

        A loop is too short to cross a whole tile at that speed, so it goes once round a circle instead.
        """
        loop = self._stage.loop
        if loop is None:
            place = heading * self.distance(time)
        else:
            radius = self._rate * loop / SECOND / math.tau
            turned = math.tau * (time % loop) / loop
            place = heading * radius * complex(math.sin(turned), 1 - math.cos(turned))
        return place.real % 1, place.imag % 1
