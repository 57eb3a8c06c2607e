"""The pointers as ticks see them, and the autopilot that stands in for them."""

import math
import random
from typing import NamedTuple

from ... import limits
from ...clock import SECOND
from ...effect.inputs import Pointer

Point = tuple[float, float]  # fractions of the picture, from its top left

_IDLE = 3 * SECOND  # without a hand, after which the autopilot takes over again


class Stroke(NamedTuple):
    """What the pointer did during one tick."""

    start: Point | None  # None if it has only just appeared
    end: Point
    down: bool
    was_down: bool


class Autopilot:
    """A hand that sweeps and loops over the lower part of the picture, lifting now and then."""

    def __init__(self, seed: int) -> None:
        stream = random.Random(f"autopilot {seed}")
        self._waves = [(stream.uniform(0.9, 1.1), stream.uniform(0, math.tau)) for _ in range(7)]

    def at(self, seconds: float) -> tuple[Point, bool]:
        """Where the hand is, and whether it is pressed.

        It is a small loop on a wide sweep. The sizes are fractions of the picture, and the rates, in radians
        a second, are unrelated, so that the path never repeats.
        """

        def angle(index: int, rate: float) -> float:
            detune, phase = self._waves[index]
            return rate * detune * seconds + phase

        curl = angle(0, 3.4) + 1.5 * math.sin(angle(1, 0.57))
        reach = 0.7 + 0.3 * math.sin(angle(2, 0.83))
        x = 0.5 + 0.31 * math.sin(angle(3, 1.3)) + 0.075 * reach * math.cos(curl)
        y = 0.75 + 0.08 * math.sin(angle(4, 0.71)) + 0.12 * reach * math.sin(curl)
        return (x, y), seconds < 3 or math.sin(angle(5, 1.3)) + 0.3 * math.sin(angle(6, 0.4)) > -0.95


class _Hand:
    def __init__(self, place: Point) -> None:
        self.place, self.down = place, False
        self.pressed = False  # since the last tick, so that a quick click counts
        self._last: Stroke | None = None

    def stroke(self) -> Stroke:
        last, down, self.pressed = self._last, self.down or self.pressed, False
        self._last = Stroke(last and last.end, self.place, down, bool(last and last.down))
        return self._last


class Hands:
    """Turns pointer events into one stroke a tick for each pointer."""

    def __init__(self, seed: int, shares_with_hovering: bool = False) -> None:
        """The autopilot gives way to any move, or if it `shares_with_hovering`, only to a press."""
        self._autopilot, self._shares_with_hovering = Autopilot(seed), shares_with_hovering
        self._hands: dict[int, _Hand] = {}  # by id, the one that moved longest ago first
        self._pilot: _Hand | None = None
        self._taken_over_at = -_IDLE

    @property
    def is_piloted(self) -> bool:
        return bool(self._pilot)

    def point(self, pointer: Pointer, time: int) -> None:
        x, y, down, number = pointer
        hand = self._hands[number] = self._hands.pop(number, _Hand((x, y)))
        hand.pressed |= down and not hand.down
        if down or hand.down or not self._shares_with_hovering:
            self._taken_over_at = time
        hand.place, hand.down = (x, y), down
        if len(self._hands) > limits.POINTERS:
            del self._hands[min(self._hands, key=lambda hand_id: self._hands[hand_id].down)]

    def strokes(self, time: int, autopilot: bool, autopilot_width: float = 1.0) -> list[Stroke]:
        """This tick's strokes, the autopilot's first. `autopilot_width` keeps that one to the left part."""
        hands = [self._hands[number] for number in sorted(self._hands)]
        if not (autopilot and time - self._taken_over_at > _IDLE) or any(hand.down for hand in hands):
            self._pilot = None
            return [hand.stroke() for hand in hands]
        (x, y), down = self._autopilot.at(time / SECOND)
        self._pilot = self._pilot or _Hand((x, y))
        self._pilot.place, self._pilot.down = (x * autopilot_width, y), down
        if not self._shares_with_hovering:  # so that a hand makes no streak from where it last was
            self._hands = {number: _Hand(hand.place) for number, hand in self._hands.items()}
            return [self._pilot.stroke()]
        moving = [stroke for hand in hands if (stroke := hand.stroke()).start not in (None, stroke.end)]
        return [self._pilot.stroke(), *moving][: limits.POINTERS]
