"""After "Interesting Cloud/Marble Effect" by Zyrax/Obscure."""

import numpy as np

from demofx.effects.base import CLASSIC_TICK, Effect, Look, Stage
from demofx.effects.classic import classic_image
from demofx.gl.targets import Frame
from demofx.params import Choice

CANVAS = (640, 480)

PARAMS = (
    classic_image("texture", "clouds", "The picture that is bent"),
    classic_image("xmap", "xmap", "Grey map of the sideways push"),
    classic_image("ymap", "ymap", "Grey map of the downward push"),
    Choice("row_mask", 15, "Mask on the row wobble: 15 as printed, 255 as probably meant", (15, 255)),
)


class Marble(Effect):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._draw = self.gpu.shader("marble/classic.frag")
        angles = 2 * np.pi * np.arange(256) / 256
        table = np.rint(127 * np.dstack([np.sin(angles), np.cos(angles)])).astype("i4")
        self._sines = self.gpu.table("sine and cosine", table)

    def draw(self, time: int) -> Frame:
        ticks, pictures = time // CLASSIC_TICK, self.stage.pictures
        canvas = self.gpu.frame("frame", CANVAS)
        self._draw(
            canvas,
            picture=pictures["texture"].texture,
            xmap=pictures["xmap"].texture,
            ymap=pictures["ymap"].texture,
            sines=self._sines,
            scroll=ticks & 255,
            slow_scroll=(3 * ticks // 4) & 255,
            row_mask=self.values["row_mask"],
        )
        return canvas


LOOK = Look(Marble, "Two cloud maps and a sine wobble bend a picture", PARAMS, CLASSIC_TICK, lambda _: CANVAS)
