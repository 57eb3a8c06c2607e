"""After "Interesting Cloud/Marble Effect" by Zyrax/Obscure."""

import numpy as np

from demofx.core.params import Choice
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Picture
from demofx.effects.shared.classic import CLASSIC_TICK, classic_image, classic_look, classic_picture

CANVAS = (640, 480)

PARAMS = (
    classic_image("texture", "clouds", "The picture that is bent"),
    classic_image("xmap", "xmap", "Grey map of the sideways push"),
    classic_image("ymap", "ymap", "Grey map of the downward push"),
    Choice("row_mask", 15, "Mask on the row wobble: 15 as printed, 255 as probably meant", (15, 255)),
)


class Marble(Effect):
    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._draw = self.gpu.shader("marble/classic.frag")
        angles = 2 * np.pi * np.arange(256) / 256
        table = np.rint(127 * np.dstack([np.sin(angles), np.cos(angles)])).astype("i4")
        self._sines = self.gpu.texture("sine and cosine", table)

    def draw(self, time: int) -> Picture:
        ticks, image = time // CLASSIC_TICK, self.env.image
        canvas = self.gpu.target("canvas", CANVAS)
        self._draw(
            canvas,
            image=image("texture").texture,
            xmap=image("xmap").texture,
            ymap=image("ymap").texture,
            sines=self._sines,
            scroll=ticks & 255,
            slow_scroll=(3 * ticks // 4) & 255,
            row_mask=self.values["row_mask"],
        )
        return classic_picture(canvas)


LOOK = classic_look(
    "marble", "Two cloud maps and a sine wobble bend a picture", PARAMS, Marble, lambda _: CANVAS
)
