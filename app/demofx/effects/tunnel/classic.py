"""After "Demo Tricks: Tunnel Effects" (unsigned)."""

import numpy as np
from numpy.typing import NDArray

from demofx.core.params import Integer
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Picture
from demofx.effects.shared.classic import CLASSIC_TICK, classic_image, classic_look, classic_picture

SIDE = 480
CANVAS = (SIDE, SIDE)

PARAMS = (
    classic_image("texture", "tiles", "The picture on the wall"),
    Integer("speed", 2, "Texture rows flown a tick", -32, 32),
    Integer("spin", 1, "Texture columns turned a tick", -32, 32),
)


def _table() -> NDArray[np.int32]:
    """Each pixel's texture column and row, top row first."""
    y, x = np.indices(CANVAS)
    right, up = x - SIDE // 2, SIDE // 2 - y
    radius = np.maximum(1, np.sqrt(right**2 + up**2).astype(int))
    slope = right / np.where(up == 0, 1, up)
    angle = (np.trunc(np.arctan(slope) * 572.9578).astype(int) + 1800 * (up < 0)) % 3600  # tenths of a degree
    angle = np.where(up == 0, np.where(right > 0, 900, 2700), angle)
    return np.dstack([256 * angle // 3600, (204800 // radius - 512) >> 3]).astype("i4")


class Tunnel(Effect):
    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._draw = self.gpu.shader("tunnel/classic.frag")
        self._table = self.gpu.texture("angle and depth", _table())
        self._offset, self._rates, self._since = np.zeros(2, int), np.zeros(2, int), 0
        self.change(0)

    def _offset_at(self, time: int) -> NDArray[np.int_]:
        return np.asarray((self._offset + self._rates * (time // CLASSIC_TICK - self._since)) & 255)

    def change(self, time: int) -> None:
        self._offset, self._since = self._offset_at(time), time // CLASSIC_TICK
        self._rates = np.array([self.values["spin"], self.values["speed"]])

    def draw(self, time: int) -> Picture:
        canvas = self.gpu.target("canvas", CANVAS)
        image = self.env.image("texture").texture
        self._draw(canvas, image=image, table=self._table, offset=tuple(self._offset_at(time).tolist()))
        return classic_picture(canvas)


LOOK = classic_look(
    "tunnel", "A depth and an angle a pixel index a texture", PARAMS, Tunnel, lambda _: CANVAS
)
