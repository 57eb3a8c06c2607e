"""After "Flash Smoke Effect using DisplacementMapFilter" by Rob Muller, 2009."""

import math
import random
from typing import ClassVar

import numpy as np

from ...effect.driver import Shapes
from ...effect.effect import Environment
from ...effect.frames import DisplayFrame
from ...effect.inputs import Pointer
from ...effect.params import Values
from ...sizes import Size
from ..shared.classic import ClassicDriver
from .hand import Hands, Point

SIDE = 512
MOST_GUSTS = 11  # steps of 0.1 from 0 while below 1, in doubles
GUST_SIDE = 80


class Smoke(ClassicDriver):
    """The wind and the density hold whole numbers from 0 to 255, in floats so that passes can add to them."""

    passes = tuple(f"classic_{name}" for name in ("rest", "stir", "blur", "puff", "displace", "draw"))
    shapes: ClassVar = {"classic_puff": Shapes(4, "square")}
    needs = ("view", "autopilot")
    feedback = takes_many_pointers = True

    @staticmethod
    def canvas(values: Values) -> Size:
        return (2 * SIDE if values["view"] == "both" else SIDE), SIDE

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        return {"SIDE": SIDE, "MOST_GUSTS": MOST_GUSTS, "GUST_SIDE": GUST_SIDE}

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._density = self.gpu.ping_pong("density", (SIDE, SIDE), channels=1, dtype="f4")
        self._wind = self.gpu.ping_pong("wind", (SIDE, SIDE), channels=2, dtype="f4")
        self._hands = Hands(env.seed)
        self._random = random.Random(env.seed).random

    def start(self) -> None:
        self.run("classic_rest", self._wind)

    def point(self, pointer: Pointer, time: int) -> None:
        self._hands.point(pointer, time)

    def _stamps(self, start: Point, end: Point, down: bool) -> tuple[list[list[int]], list[list[int]]]:
        """The gusts (x, y, red, green) and the puffs (x, y, side, amount) along a stroke."""
        width, rand = self.canvas(self.values)[0], self._random
        (px, py), (mx, my) = ((math.floor(x * width), math.floor(y * SIDE)) for x, y in (start, end))
        dx, dy = mx - px, my - py
        step = 0.6 - min(0.5, math.sqrt(dx * dx + dy * dy) / 100)
        gusts, puffs = [], []
        along = 0.0
        while along < 1:
            x, y = min(max(px + dx * along, 40), 472), min(max(py + dy * along, 40), 472)
            corner = [int(x - GUST_SIDE / 2 + rand() * 10 - 5), int(y - GUST_SIDE / 2 + rand() * 10 - 5)]
            gusts.append([*corner, int(-dx / 2), int(-dy / 2)])
            if down:
                puffs += [[int(x - rand() * 10), int(y - rand() * 10), 10, 20] for _ in range(4)]
            along += step
        return gusts, puffs

    def tick(self, time: int) -> None:
        strokes = self._hands.strokes(time, self.values["autopilot"], SIDE / self.canvas(self.values)[0])
        stamps = [self._stamps(stroke.start, stroke.end, stroke.down) for stroke in strokes if stroke.start]
        for gusts, puffs in stamps or [([], [])]:
            padded = np.array(gusts + [[SIDE, SIDE, 0, 0]] * (MOST_GUSTS - len(gusts)), "i4")
            damps = not stamps or gusts is stamps[-1][0]
            self.run(
                "classic_stir", self._wind, wind=self._wind, gusts=padded, heat=2 if puffs else 0, damps=damps
            )
        puffs = [puff for _, puffs in stamps for puff in puffs]
        self.run("classic_blur", self._wind, wind=self._wind)
        self.add("classic_puff", self._density, np.array(puffs))
        self.run("classic_displace", self._density, density=self._density, wind=self._wind)

    def draw(self, time: int) -> DisplayFrame:
        canvas = self.gpu.target("canvas", self.canvas(self.values))
        wind_from = 0 if self.values["view"] == "wind" else SIDE
        self.run("classic_draw", canvas, density=self._density, wind=self._wind, wind_from=wind_from)
        return self.exact(canvas, self.env.transparent)
