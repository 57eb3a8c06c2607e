"""After "SmokeFX - An experiment with Bezier Curves" by Andreas, 2010."""

import random
from itertools import groupby

import numpy as np
from pyrr import matrix44

from demofx.core.clock import SECOND
from demofx.core.params import Integer, Switch
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Picture
from demofx.effects.shared.classic import classic_look, classic_picture
from demofx.effects.trails.waves import Wave, as_vec4s, curve_through

CANVAS = (900, 450)
POINTS = 7
SEGMENTS = 32  # a span

PARAMS = (
    Integer("waves", 3, "Number of waves", 1, 12),
    Switch("endless", True, "Keep the waves alive; in the article they are gone after 8 seconds"),
)


class Trails(Effect):
    feedback = True

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._line = self.gpu.shader(
            "trails/classic_line.frag",
            "trails/classic_line.vert",
            vertices=2 * (SEGMENTS + 1),
            attributes="head tail ink",
            SEGMENTS=SEGMENTS,
        )
        self._flow = self.gpu.shader("trails/classic_flow.frag")
        self._draw = self.gpu.shader("trails/classic_draw.frag")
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
        self._line.add(self._canvas, np.vstack(rows), to_clip=self._to_clip)
        self._flow(self._canvas, canvas=self._canvas)

    def draw(self, time: int) -> Picture:
        canvas = self.gpu.target("canvas", CANVAS)
        self._draw(canvas, canvas=self._canvas)
        return classic_picture(canvas, self.env.transparent)


LOOK = classic_look(
    "trails", "Bézier waves on a canvas that blurs and scrolls", PARAMS, Trails, lambda _: CANVAS
)
