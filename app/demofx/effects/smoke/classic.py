"""After "Flash Smoke Effect using DisplacementMapFilter" by Rob Muller, 2009."""

import math
import random

import numpy as np

from demofx.core.events import Pointer
from demofx.core.params import Choice, Values
from demofx.core.sizes import Size
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Picture
from demofx.effects.shared.classic import classic_look, classic_picture
from demofx.effects.smoke.hand import AUTOPILOT, Hand, Point

SIDE = 512
MOST_GUSTS = 11  # steps of 0.1 from 0 while below 1, in doubles
GUST_SIDE = 80

PARAMS = (
    Choice("view", "both", "Show the smoke, the wind map, or both side by side", ("both", "smoke", "wind")),
    AUTOPILOT,
)


def _canvas(values: Values) -> Size:
    return (2 * SIDE if values["view"] == "both" else SIDE), SIDE


class Smoke(Effect):
    """Both images hold whole numbers from 0 to 255. Floats keep them exactly and can be blended into."""

    feedback = True

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        shader = self.gpu.shader
        self._stir = shader("smoke/classic_stir.frag", MOST_GUSTS=MOST_GUSTS, GUST_SIDE=GUST_SIDE)
        self._blur = shader("smoke/classic_blur.frag")
        self._puff = shader(
            "smoke/classic_puff.frag", "smoke/classic_puff.vert", vertices=4, attributes="square", SIDE=SIDE
        )
        self._displace = shader("smoke/classic_displace.frag", SIDE=SIDE)
        self._draw = shader("smoke/classic_draw.frag", SIDE=SIDE)
        self._density = self.gpu.ping_pong("density", (SIDE, SIDE), channels=1, dtype="f4")
        self._wind = self.gpu.ping_pong("wind", (SIDE, SIDE), channels=2, dtype="f4")
        shader("smoke/classic_rest.frag")(self._wind)
        self._hand = Hand(env.seed)
        self._random = random.Random(env.seed).random

    def point(self, pointer: Pointer, time: int) -> None:
        self._hand.point(pointer, time)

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
            corner = [int(x - GUST_SIDE / 2 + rand() * 10 - 5), int(y - GUST_SIDE / 2 + rand() * 10 - 5)]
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

    def draw(self, time: int) -> Picture:
        canvas = self.gpu.target("canvas", _canvas(self.values))
        wind_from = 0 if self.values["view"] == "wind" else SIDE
        self._draw(canvas, density=self._density, wind=self._wind, wind_from=wind_from)
        return classic_picture(canvas, self.env.transparent)


LOOK = classic_look("smoke", "The pointer paints a wind map that displaces smoke", PARAMS, Smoke, _canvas)
