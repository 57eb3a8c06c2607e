"""After "Flash Smoke Effect using DisplacementMapFilter" by Rob Muller, 2009."""

import math
import random

import numpy as np

from demofx.effects.base import CLASSIC_TICK, Effect, Look, Stage
from demofx.effects.pointer import AUTOPILOT, Hand, Point
from demofx.gl.targets import Frame
from demofx.params import Choice, Values
from demofx.sizes import Size

SIDE = 512
MOST_GUSTS = 11  # steps of 0.1 from 0 while below 1, in doubles; smoke/classic_stir.frag has the same

PARAMS = (
    Choice("view", "both", "Show the smoke, the wind map, or both side by side", ("both", "smoke", "wind")),
    AUTOPILOT,
)


def _canvas(values: Values) -> Size:
    return (2 * SIDE if values["view"] == "both" else SIDE), SIDE


class Smoke(Effect):
    """Both images hold whole numbers from 0 to 255. Floats keep them exactly and can be blended into."""

    feedback = True

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        shader = self.gpu.shader
        self._stir = shader("smoke/classic_stir.frag")
        self._blur = shader("smoke/classic_blur.frag")
        self._puff = shader(
            "smoke/classic_puff.frag", "smoke/classic_puff.vert", vertices=4, attributes="square"
        )
        self._displace = shader("smoke/classic_displace.frag")
        self._draw = shader("smoke/classic_draw.frag", TRANSPARENT=stage.alpha)
        self._density = self.gpu.ping_pong("density", (SIDE, SIDE), channels=1)
        self._wind = self.gpu.ping_pong("wind", (SIDE, SIDE), channels=2)
        shader("smoke/classic_rest.frag")(self._wind)
        self._hand = Hand(stage.seed)
        self._random = random.Random(stage.seed).random

    def point(self, x: float, y: float, down: bool, time: int) -> None:
        self._hand.point(x, y, down, time)

    def _stamps(self, start: Point, end: Point, down: bool) -> tuple[list[list[int]], list[list[int]]]:
        """The gusts (x, y, red, green) and the puffs (x, y, side, amount) along a stroke."""
        width, rand = _canvas(self.values)[0], self._random
        (px, py), (mx, my) = ((math.floor(x * width), math.floor(y * SIDE)) for x, y in (start, end))
        dx, dy = mx - px, my - py
        step = 0.6 - min(0.5, math.sqrt(dx * dx + dy * dy) / 100)
        gusts, puffs = [], []
        along = 0.0
        while along < 1:
            x, y = min(max(px + dx * along, 40), 472), min(max(py + dy * along, 40), 472)
            corner = [int(x - 40 + rand() * 10 - 5), int(y - 40 + rand() * 10 - 5)]
            gusts.append([*corner, int(-dx / 2), int(-dy / 2)])
            if down:
                puffs += [[int(x - rand() * 10), int(y - rand() * 10), 10, 20] for _ in range(4)]
            along += step
        return gusts, puffs

    def tick(self, time: int) -> None:
        stroke = self._hand.stroke(time, self.values["autopilot"], SIDE / _canvas(self.values)[0])
        gusts, puffs = (
            self._stamps(stroke.start, stroke.end, stroke.down) if stroke and stroke.start else ([], [])
        )
        padded = np.array(gusts + [[SIDE, SIDE, 0, 0]] * (MOST_GUSTS - len(gusts)), "i4")
        self._stir(self._wind, wind=self._wind, gusts=padded, heat=2 if puffs else 0)
        self._blur(self._wind, wind=self._wind)
        self._puff.add(self._density, np.array(puffs))
        self._displace(self._density, density=self._density, wind=self._wind)

    def draw(self, time: int) -> Frame:
        canvas = self.gpu.frame("frame", _canvas(self.values))
        wind_from = 0 if self.values["view"] == "wind" else SIDE
        self._draw(canvas, density=self._density, wind=self._wind, wind_from=wind_from)
        return canvas


LOOK = Look(Smoke, "The pointer paints a wind map that displaces smoke", PARAMS, CLASSIC_TICK, _canvas)
