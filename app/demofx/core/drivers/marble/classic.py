"""After "Interesting Cloud/Marble Effect" by Zyrax/Obscure."""

import numpy as np

from ...effect.frames import DisplayFrame
from ...effect.params import Values
from ...gl.buffers import Table
from ...sizes import Size
from ..shared.classic import ClassicDriver

CANVAS = (640, 480)


class Marble(ClassicDriver):
    passes = ("classic",)
    needs = ("texture",)

    @staticmethod
    def canvas(values: Values) -> Size:
        return CANVAS

    @staticmethod
    def make_tables(values: Values, seed: int) -> dict[str, Table]:
        angles = 2 * np.pi * np.arange(256) / 256
        return {"sines": Table(np.rint(127 * np.dstack([np.sin(angles), np.cos(angles)])).astype("i4"))}

    def draw(self, time: int) -> DisplayFrame:
        ticks, canvas = time // self.tick_length, self.gpu.target("canvas", CANVAS)
        image = self.env.image("texture").texture
        self.run("classic", canvas, image=image, scroll=ticks & 255, slow_scroll=(3 * ticks // 4) & 255)
        return self.exact(canvas)
