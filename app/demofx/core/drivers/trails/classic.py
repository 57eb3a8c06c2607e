"""After "SmokeFX - An experiment with Bezier Curves" by Andreas, 2010."""

import random
from itertools import groupby
from typing import ClassVar

import numpy as np
from pyrr import matrix44

from ...clock import SECOND
from ...effect.driver import Shapes
from ...effect.effect import Environment
from ...effect.frames import DisplayFrame
from ...effect.params import Values
from ...sizes import Size
from ..shared.classic import ClassicDriver
from .waves import Wave, as_vec4s, curve_through

CANVAS = (900, 450)
POINTS = 7
SEGMENTS = 32  # straight pieces in one Bézier span


class Trails(ClassicDriver):
    passes = ("classic_line", "classic_flow", "classic_draw")
    shapes: ClassVar = {"classic_line": Shapes(2 * (SEGMENTS + 1), "head tail ink")}
    needs = ("waves", "endless")
    limits: ClassVar = {"waves": (1, 100)}
    feedback = True

    @staticmethod
    def canvas(values: Values) -> Size:
        return CANVAS

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        return {"SEGMENTS": SEGMENTS}

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._canvas = self.gpu.ping_pong("trails", CANVAS, dtype="f4")
        self._to_clip = matrix44.create_orthogonal_projection(0, CANVAS[0], 0, CANVAS[1], -1, 1, "f4")
        self._stream = random.Random(env.seed)
        self._waves: list[Wave] = []
        self.change(0)

    def change(self, time: int) -> None:
        del self._waves[self.values["waves"] :]
        while len(self._waves) < self.values["waves"]:
            self._waves.append(Wave(self._stream, POINTS, lambda: self.values["endless"], time / SECOND))

    def tick(self, time: int) -> None:
        rows = []
        for wave in self._waves:
            points, colour, alpha = wave.at(time / SECOND)
            distinct = [complex(26 + 650 * p.real, 225 + 150 * p.imag) for p, _ in groupby(points)]
            spans = as_vec4s(curve_through(np.array(distinct)))
            rows.append(np.hstack([spans, np.broadcast_to([*colour, alpha], (len(spans), 4))]))
        self.add("classic_line", self._canvas, np.vstack(rows), to_clip=self._to_clip)
        self.run("classic_flow", self._canvas, canvas=self._canvas)

    def draw(self, time: int) -> DisplayFrame:
        canvas = self.gpu.target("canvas", CANVAS)
        self.run("classic_draw", canvas, canvas=self._canvas)
        return self.exact(canvas, self.env.transparent)
