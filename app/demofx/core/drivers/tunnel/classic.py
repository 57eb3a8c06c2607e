"""After "Demo Tricks: Tunnel Effects" (unsigned)."""

import numpy as np
from numpy.typing import NDArray

from ...effect.effect import Environment
from ...effect.frames import DisplayFrame
from ...effect.params import Values
from ...gl.buffers import Table
from ...sizes import Size
from ..shared.classic import ClassicDriver

SIDE = 480
CANVAS = (SIDE, SIDE)


def _table() -> NDArray[np.int32]:
    """Each pixel's texture column and row, top row first."""
    y, x = np.indices(CANVAS)
    right, up = x - SIDE // 2, SIDE // 2 - y
    radius = np.maximum(1, np.sqrt(right**2 + up**2).astype(int))
    slope = right / np.where(up == 0, 1, up)
    angle = (np.trunc(np.arctan(slope) * 572.9578).astype(int) + 1800 * (up < 0)) % 3600  # tenths of a degree
    angle = np.where(up == 0, np.where(right > 0, 900, 2700), angle)
    return np.dstack([256 * angle // 3600, (204800 // radius - 512) >> 3]).astype("i4")


class Tunnel(ClassicDriver):
    passes = ("classic",)
    needs = ("texture", "speed", "spin")

    @staticmethod
    def canvas(values: Values) -> Size:
        return CANVAS

    @staticmethod
    def make_tables(values: Values, seed: int) -> dict[str, Table]:
        return {"angle_and_depth": Table(_table())}

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._offset, self._rates, self._since = np.zeros(2, int), np.zeros(2, int), 0
        self.change(0)

    def _offset_at(self, time: int) -> NDArray[np.int_]:
        return np.asarray((self._offset + self._rates * (time // self.tick_length - self._since)) & 255)

    def change(self, time: int) -> None:
        self._offset, self._since = self._offset_at(time), time // self.tick_length
        self._rates = np.array([self.values["spin"], self.values["speed"]])

    def draw(self, time: int) -> DisplayFrame:
        canvas = self.gpu.target("canvas", CANVAS)
        image = self.env.image("texture").texture
        self.run("classic", canvas, image=image, offset=tuple(self._offset_at(time).tolist()))
        return self.exact(canvas)
