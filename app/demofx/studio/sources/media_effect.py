"""An image or a video as an effect with no parameters, so that it can stand wherever one does."""

import hashlib
import math
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import Alpha, DisplayFrame
from demofx.core.effect.images import DECODE, DECODED, Pixels, alpha_of, decoded, is_grey
from demofx.core.effect.loading import Assets
from demofx.core.effect.params import ColourSpace, Image
from demofx.core.errors import InputError, warn_once
from demofx.core.gl.buffers import Table
from demofx.core.sizes import Size, scaled, shrunk_to
from demofx.studio import limits
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import STILL
from demofx.studio.sources.clip import Clip
from demofx.studio.sources.media import SVG_TEXTURE_BOX, open_clip
from demofx.studio.sources.svg import is_svg

_LEAST_SVG_SIDE = 256  # pixels; with fewer, rounding would change its shape
_REDRAWING = ThreadPoolExecutor(1, "svg")  # so that no frame of a window waits for it


class _Loaded(NamedTuple):
    clip: Clip
    first: Pixels
    alpha: Alpha  # of the first frame
    over_black: bool
    as_grey: bool  # whether one channel will do


def _svg_boxes(scene: Scene, param: Image | None, picture: Size) -> tuple[Size, Size]:
    """The pixels that an SVG needs where it stands: with filters, which are slow, and without."""
    if param and param.side:
        return ((4 * param.side,) * 2,) * 2
    picture = scaled(picture, max(_LEAST_SVG_SIDE / min(picture), 1))
    picture = shrunk_to(picture, limits.PICTURE_SIDE)
    if not (placement := scene.placement):
        # One size for all pictures, so that smoke from an emitter moves the same in a preview as at 4K.
        is_larger = picture[0] > SVG_TEXTURE_BOX[0] or picture[1] > SVG_TEXTURE_BOX[1]
        return picture, picture if is_larger else SVG_TEXTURE_BOX
    keyframes, formula = placement.motions.get("size", STILL)
    largest = max(placement.values["size"], *(key.value for key in keyframes), 0.25) * (2 if formula else 1)
    zoom = 2 ** math.ceil(math.log2(largest))  # in steps, so that a slider seldom has it drawn again
    box = scaled(picture, min(zoom, max(max(SVG_TEXTURE_BOX) / max(picture), 1)))
    return box, box


def clip_for(
    source: Any, request: SceneRequest, svg_boxes: tuple[Size, Size] = (SVG_TEXTURE_BOX,) * 2
) -> Clip:
    side = request.param.side if request.param else None
    return open_clip(source, longest_side=request.longest_side, side=side, svg_boxes=svg_boxes)


def _load(source: Any, request: SceneRequest) -> Assets:
    param = request.param
    clip = clip_for(source, request, _svg_boxes(request.scene, param, request.picture_size))
    first, over_black = clip.frame_at(0), bool(param and param.colour_space is ColourSpace.OVER_BLACK)
    alpha, as_grey = alpha_of(first), over_black and not clip.moving and is_grey(first)
    # Scenes that use one picture in one way share its texture.
    tables = {
        "pixels": Table(first[::-1], key=(hashlib.sha1(first.ravel().data).digest(), first.shape, param))
    }
    if type(clip) is Clip:  # a still lives on in its texture alone, so its pixels need not be kept
        clip = Clip(first := np.zeros((0, 0, 4), np.uint8), clip.files)
    loaded = _Loaded(clip, first, alpha, over_black, as_grey)
    effect = Drawing if isinstance(source, Path) and is_svg(source) else Media
    return Assets(effect, tables, library_passes=(DECODE,), data=loaded, files=clip.files, close=clip.close)


class Media(SceneEffect):
    is_footage = True

    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        self.reloaded()

    def reloaded(self) -> None:
        self._loaded: _Loaded = self.env.resources.data
        self.moves = self._loaded.clip.moving
        self.is_fixed = not self.moves
        first = DisplayFrame(self.env.resources.tables["pixels"], self._loaded.alpha, is_exact=True)
        self._uploaded = self._loaded.first, first
        self._decoded: tuple[DisplayFrame, DisplayFrame] | None = None

    def draw_srgb(self, time: int) -> DisplayFrame:
        pixels = self._loaded.clip.frame_at(time)
        if self._uploaded[0] is not pixels:
            texture = self.gpu.texture("pixels", pixels[::-1])
            alpha = alpha_of(pixels) if self._loaded.clip.may_have_alpha else Alpha.OPAQUE
            self._uploaded = pixels, DisplayFrame(texture, alpha, is_exact=True)
        return self._uploaded[1]

    def draw(self, time: int) -> DisplayFrame:
        srgb = self.draw_srgb(time)
        if not self._decoded or self._decoded[0] is not srgb:
            self._decoded = srgb, decoded(self.gpu, srgb, self._loaded.over_black, self._loaded.as_grey)
        return self._decoded[1]

    def rest(self) -> None:
        self._decoded = None
        self.gpu.discard(DECODED)


class Drawing(Media):
    """An SVG, which is drawn again when the picture or its layer changes size."""

    def reloaded(self) -> None:
        super().reloaded()
        self.is_fixed, request = False, self.env.request
        self._boxes = _svg_boxes(request.scene, request.param, request.picture_size)
        self._redrawing: Future[Clip] | None = None

    def draw_srgb(self, time: int) -> DisplayFrame:
        request, scene = self.env.request, cast(Scene, self.env.modulation.value_set)
        boxes = _svg_boxes(scene, request.param, self.conditions.sharp_size)
        if boxes != self._boxes and not self._redrawing:
            self._boxes = boxes
            self._redrawing = _REDRAWING.submit(clip_for, Path(scene.definition.effect), request, boxes)
        if self._redrawing and (self._redrawing.done() or not self.conditions.is_live):
            task, self._redrawing = self._redrawing, None
            try:
                self._loaded = self._loaded._replace(clip=task.result())
            except InputError as error:  # the file may have gone since
                warn_once(f"{error}; it is shown as it was")
        return super().draw_srgb(time)


def media_definition(source: object) -> Definition:
    """`source` is a path or a Pillow image."""
    name = str(source) if isinstance(source, Path) else "an image"
    return Definition((), effect=name, summary="An image or a video", load=partial(_load, source))
