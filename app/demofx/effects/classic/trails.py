"""After "SmokeFX - An experiment with Bezier Curves" by Andreas, 2010."""

import random
from itertools import groupby

import numpy as np
from pyrr import matrix44

from demofx.clock import SECOND
from demofx.effects.base import CLASSIC_TICK, Effect, Look, Stage
from demofx.effects.waves import Wave, as_vec4s, curve_through
from demofx.gl.targets import Frame
from demofx.params import Integer, Switch

CANVAS = (900, 450)
POINTS = 7
SEGMENTS = 32  # a span; trails/classic_line.vert has the same

PARAMS = (
    Integer("waves", 3, "Number of waves", 1, 12),
    Switch("endless", True, "Keep the waves alive; in the article they are gone after 8 seconds"),
)


class Trails(Effect):
    feedback = True

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._line = self.gpu.shader(
            "trails/classic_line.frag",
            "trails/classic_line.vert",
            vertices=2 * (SEGMENTS + 1),
            attributes="head tail ink",
        )
        self._flow = self.gpu.shader("trails/classic_flow.frag")
        self._draw = self.gpu.shader("trails/classic_draw.frag", TRANSPARENT=stage.alpha)
        self._canvas = self.gpu.ping_pong("canvas", CANVAS)
        self._to_clip = matrix44.create_orthogonal_projection(0, CANVAS[0], 0, CANVAS[1], -1, 1, "f4")
        self._stream = random.Random(stage.seed)
        self._waves: list[Wave] = []
        self.change(frozenset(), 0)

    def change(self, names: frozenset[str], time: int) -> None:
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

    def draw(self, time: int) -> Frame:
        frame = self.gpu.frame("frame", CANVAS)
        self._draw(frame, canvas=self._canvas)
        return frame


LOOK = Look(Trails, "Bézier waves on a canvas that blurs and scrolls", PARAMS, CLASSIC_TICK, lambda _: CANVAS)
