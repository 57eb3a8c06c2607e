"""An image or a video as an effect with no parameters, so that it can stand wherever one does."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from demofx.core.look import Look
from demofx.core.params import Form
from demofx.effects.assets import Assets, Request
from demofx.effects.effect import Effect, Environment
from demofx.effects.frames import Alpha, DisplayFrame
from demofx.gl.targets import Table
from demofx.sources.clip import Clip, Pixels
from demofx.sources.media import open_clip

_DECODE = "picture/decode.frag"


class _Loaded(NamedTuple):
    clip: Clip
    first: Pixels
    alpha: Alpha  # of the first frame
    over_black: bool
    is_grey: bool  # one channel is then a quarter of the memory, and of the traffic on every frame


def _alpha_of(pixels: Pixels) -> Alpha:
    return Alpha.OPAQUE if pixels[..., 3].min() == 255 else Alpha.COVERAGE


def _is_grey(pixels: Pixels) -> bool:
    """But for the one level that a JPEG or a WebP may be off by."""
    red, green, blue = (pixels[..., channel] for channel in range(3))
    return bool(
        (np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)).max() <= 1
    )


def _load(source: Any, request: Request) -> Assets:
    param = request.param
    clip = open_clip(source, longest_side=request.longest_side, side=param.side if param else None)
    first, over_black = clip.frame_at(0), bool(param and param.form is Form.OVER_BLACK)
    loaded = _Loaded(
        clip, first, _alpha_of(first), over_black, over_black and not clip.moving and _is_grey(first)
    )
    tables = {"pixels": Table(first[::-1])}
    return Assets(Media, tables, host_passes=(_DECODE,), data=loaded, files=clip.files, close=clip.close)


class Media(Effect):
    is_footage = True

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self.reloaded()

    def reloaded(self) -> None:
        self._loaded: _Loaded = self.env.resources.data
        self.moves = self._loaded.clip.moving
        first = DisplayFrame(self.env.resources.tables["pixels"], self._loaded.alpha, is_exact=True)
        self._uploaded = self._loaded.first, first
        self._decoded: tuple[DisplayFrame, DisplayFrame] | None = None

    def draw_srgb(self, time: int) -> DisplayFrame:
        pixels = self._loaded.clip.frame_at(time)
        if self._uploaded[0] is not pixels:
            texture = self.gpu.texture("pixels", pixels[::-1])
            alpha = _alpha_of(pixels) if self._loaded.clip.may_have_alpha else Alpha.OPAQUE
            self._uploaded = pixels, DisplayFrame(texture, alpha, is_exact=True)
        return self._uploaded[1]

    def draw(self, time: int) -> DisplayFrame:
        srgb, is_grey, over_black = self.draw_srgb(time), self._loaded.is_grey, self._loaded.over_black
        if not self._decoded or self._decoded[0] is not srgb:
            target = self.gpu.target("linear", srgb.texture.size, channels=1 if is_grey else 4)
            target.texture.swizzle = "RRR1" if is_grey else "RGBA"
            self.gpu.shader(_DECODE)(target, source=srgb.texture, over_black=over_black)
            alpha = Alpha.OPAQUE if over_black else srgb.alpha
            self._decoded = srgb, DisplayFrame(target.texture, alpha, is_exact=True)
        return self._decoded[1]


def media_look(source: object) -> Look:
    """`source` is a path or a Pillow image."""
    name = str(source) if isinstance(source, Path) else "an image"
    return Look((), effect=name, summary="An image or a video", load=partial(_load, source))
