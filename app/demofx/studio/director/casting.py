"""Which scene comes on."""

from collections.abc import Mapping
from random import Random
from statistics import median
from typing import NamedTuple

from demofx.studio.director.cuts import QUIET, Cut

_WORST_FIT = 0.3  # by which a scene's energy may miss a drop's or a quiet passage's
_UNMARKED_FIT = 0.2
_CHANCE = 0.15
# What a scene loses for being like the one before it, in the same unit as a misfit of energy.
_SAME_EFFECT, _BOTH_RADIAL, _SAME_HUE = 0.3, 0.8, 0.45
_NEAR_HUES = 0.12  # turns
_STRONG, _CALM = 0.9, 0.2  # the energies that a drop and a usual quiet passage ask for
_KEPT_BACK = 0.25  # of what is left of a round, for each of those two


class Role(NamedTuple):
    """What is known of a scene without building it."""

    energy: float | None  # one that is not marked suits any music
    effect: str
    is_radial: bool = False  # whether it is built round the centre of the picture
    hue: float | None = None  # of its main colours, in turns; None if it has all of them, or none

    def likeness(self, other: "Role") -> float:
        apart = 1 if self.hue is None or other.hue is None else abs((self.hue - other.hue + 0.5) % 1 - 0.5)
        is_radial_too = self.is_radial and other.is_radial
        return (
            _SAME_EFFECT * (self.effect == other.effect)
            + _BOTH_RADIAL * is_radial_too
            + _SAME_HUE * (apart < _NEAR_HUES)
        )

    def misfit(self, energy: float) -> float:
        return _UNMARKED_FIT if self.energy is None else abs(self.energy - energy)


def _suited(numbers: list[int], roles: Mapping[int, Role], energy: float) -> list[int]:
    return [number for number in numbers if roles[number].misfit(energy) <= _WORST_FIT]


def _to_spare(fresh: list[int], roles: Mapping[int, Role]) -> list[int]:
    """Less the last strong and calm ones, which the round's later drops and quiet passages will need."""
    kinds = (_suited(fresh, roles, energy) for energy in (_STRONG, _CALM))
    kept = {number for kind in kinds if len(kind) <= _KEPT_BACK * len(fresh) + 1 for number in kind}
    return [number for number in fresh if number not in kept] or fresh


class Casting:
    """Scenes play in rounds. One repeats early only for a drop or a quiet passage that no other suits."""

    def __init__(self, dice: Random) -> None:
        self._dice = dice
        self._history: list[int] = []  # the latest last
        self._round: set[int] = set()

    def came_on(self, number: int) -> None:
        self._history = [*(played for played in self._history if played != number), number]
        self._round.add(number)

    def _rested(self, numbers: list[int]) -> list[int]:
        """The half that have been off for longest."""
        places = {number: place for place, number in enumerate(self._history)}
        return sorted(numbers, key=lambda number: places.get(number, -1))[: (len(numbers) + 1) // 2]

    def opener(self, roles: Mapping[int, Role], energy: float) -> int:
        """Any of the scenes that suit the music. The best fit would be the same for many songs."""
        by_fit = sorted(roles, key=lambda number: roles[number].misfit(energy))
        return self._dice.choice(_suited(by_fit, roles, energy) or by_fit[:1])

    def choose(self, roles: Mapping[int, Role], cut: Cut) -> int | None:
        """The number of the scene to cut to, or None if there is no scene but the one that is on."""
        if not (others := [number for number in roles if [number] != self._history[-1:]]):
            return None
        if self._round.issuperset(others):
            self._round.clear()
        fresh, target = [number for number in others if number not in self._round], cut.energy
        if cut.is_drop or cut.energy < QUIET:
            target = max(target, _STRONG) if cut.is_drop else target
            fresh = _suited(fresh, roles, target) or self._rested(_suited(others, roles, target)) or fresh
        else:  # lean to what is left, so that a round does not end with a run of misfits
            left = [own for number in fresh if (own := roles[number].energy) is not None]
            target += 0.25 * (median(left or [target]) - target)
            fresh = _to_spare(fresh, roles)
            fresh = self._rested(fresh) if set(fresh) <= set(self._history) else fresh
        last = roles.get(self._history[-1]) if self._history else None

        def cost(number: int) -> float:
            likeness = roles[number].likeness(last) if last else 0
            return roles[number].misfit(target) + _CHANCE * self._dice.random() + likeness

        return min(fresh, key=cost)
