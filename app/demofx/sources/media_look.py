"""An image or a video as an effect with no parameters, so that it can stand wherever one does."""

from functools import partial
from pathlib import Path
from typing import Any

from demofx.core.look import Look
from demofx.core.params import Form
from demofx.core.patience import meanwhile
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Alpha, Picture
from demofx.gl.context import longest_side
from demofx.sources.clip import Pixels
from demofx.sources.media import open_clip


class Media(Effect):
    def __init__(self, source: Any, env: Environment) -> None:
        super().__init__(env)
        side = env.param.side if env.param else None
        self._clip = meanwhile(partial(open_clip, source, longest_side=longest_side(env.gpu.ctx), side=side))
        self.moves, self.files = self._clip.moving, self._clip.files
        self._uploaded: tuple[Pixels, Picture] | None = None
        self._decoded: tuple[Picture, Picture] | None = None

    def draw_srgb(self, time: int) -> Picture:
        pixels = self._clip.frame_at(time)
        if not self._uploaded or self._uploaded[0] is not pixels:
            alpha = Alpha.OPAQUE if pixels[..., 3].min() == 255 else Alpha.COVERAGE
            self._uploaded = pixels, Picture(self.gpu.texture("pixels", pixels[::-1]), alpha, is_exact=True)
        return self._uploaded[1]

    def draw(self, time: int) -> Picture:
        srgb = self.draw_srgb(time)
        if not self._decoded or self._decoded[0] is not srgb:
            over_black = bool(self.env.param and self.env.param.form is Form.OVER_BLACK)
            target = self.gpu.target("linear", srgb.texture.size)
            self.gpu.shader("picture/decode.frag")(target, source=srgb.texture, over_black=over_black)
            self._decoded = (
                srgb,
                Picture(target.texture, Alpha.OPAQUE if over_black else srgb.alpha, is_exact=True),
            )
        return self._decoded[1]

    def release(self) -> None:
        self._clip.close()


def media_look(source: object) -> Look:
    """`source` is a path, a Pillow image or an array."""
    name = str(source) if isinstance(source, Path) else "an image"
    return Look(name, "An image or a video", (), partial(Media, source))
