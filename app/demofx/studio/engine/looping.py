"""Fits a scene that moves to sound into a loop, with no cross-fade.

The loop is played through once without drawing. That gives the values that it must return to, and how far
each rate carries its motion, which can then be rounded to whole cycles as a steady rate's is.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from demofx.core.clock import SECOND, TICK
from demofx.studio.engine.player import Player
from demofx.studio.show.modulation import Modulation
from demofx.studio.show.signals import Join

_JOIN = SECOND // 2  # long enough to see no jump, and short enough that the last beats still show


class Rehearsal(NamedTuple):
    """What was learnt by playing a loop through. The mappings are by the names of its modulations."""

    join: Join
    first_values: dict[str, dict[str, float]]
    mean_rates: dict[str, dict[str, float]]

    def apply(self, player: Player, modulations: Mapping[str, Modulation]) -> None:
        player.signals.join = self.join
        for key, modulation in modulations.items():
            modulation.first_values, modulation.mean_rates = self.first_values[key], self.mean_rates[key]


def _distances(modulation: Modulation, time: int) -> dict[str, float]:
    """How far each rate that moves has carried its motion by then."""
    moving = modulation.rates & modulation.worked_out.keys()
    return {name: modulation.accumulator(name, None).distance(modulation.age(time)) for name in moving}


def rehearse(player: Player, modulations: Mapping[str, Modulation], loop: range) -> Rehearsal | None:
    """Plays to the loop's end, so the player is spent. None if a rate turns back, which cannot be fitted."""
    player.advance_to(loop.start)
    for modulation in modulations.values():
        modulation.preview(loop.start)
    join = Join(loop.stop, min(_JOIN, len(loop) // 4), player.signals.names(loop.start))
    rehearsal = Rehearsal(
        join, {key: modulation.worked_out for key, modulation in modulations.items()}, defaultdict(dict)
    )
    rehearsal.apply(player, modulations)
    began = {key: _distances(modulation, loop.start) for key, modulation in modulations.items()}
    directions = defaultdict[tuple[str, str], set[float]](set)
    for time in range(loop.start, loop.stop, TICK):
        player.advance_to(time)
        for key, modulation in modulations.items():
            for name in began[key]:
                directions[key, name].add(np.sign(modulation.values[name]))
    if any({-1, 1} <= signs for signs in directions.values()):  # its mean would say nothing of its motion
        return None
    player.advance_to(loop.stop)
    for key, modulation in modulations.items():
        for name, distance in _distances(modulation, loop.stop).items():
            rehearsal.mean_rates[key][name] = (distance - began[key][name]) * SECOND / len(loop)
    return rehearsal
