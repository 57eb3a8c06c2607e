"""An array or a moderngl texture as an image. Another can take its place on every frame."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import Alpha, DisplayFrame, empty_frame
from demofx.core.effect.loading import Assets
from demofx.core.effect.params import ColourSpace
from demofx.core.errors import InputError, warn_once
from demofx.core.gl.buffers import FLOATS
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.gl_tools import HANDED_OUT
from demofx.studio.show.scene import Scene
from demofx.studio.sources.arrays import as_texels
from demofx.studio.sources.images import from_array, to_pixels

SHADER = "picture/given.frag"
_KEPT_AS = {"f1": "f1", "nu1": "f1", "nu2": "nu2", "f2": "f2", "f4": "f4"}  # by moderngl's name for its type


class GivenImage(SceneEffect):
    """An array is uploaded as it is set, and a texture is read where it lies. One pass does all the rest."""

    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        param = env.request.param
        self._form, self._side = (param.colour_space, param.side) if param else (ColourSpace.LINEAR, None)
        self._pixels: object = None
        self._source, self._is_texture, self._is_mask = empty_frame(self.gpu).texture, False, False
        self._frames: dict[tuple[bool, bool], DisplayFrame] = {}  # by whether it is linear, and mirrored

    def start(self) -> None:
        self.change(0)

    def change(self, time: int) -> None:
        scene = self.env.modulation.value_set
        if isinstance(scene, Scene) and scene.pixels is not None:
            self._take(scene.pixels)

    def _take(self, pixels: NDArray[Any] | moderngl.Texture) -> None:
        if pixels is self._pixels:
            return
        self._pixels, self._frames = pixels, {}
        self.moves = self._is_texture = isinstance(pixels, moderngl.Texture)
        self._is_mask = isinstance(pixels, np.ndarray) and pixels.dtype == bool
        self._source = pixels if isinstance(pixels, moderngl.Texture) else self._uploaded(pixels)

    def _uploaded(self, texels: NDArray[Any]) -> moderngl.Texture:
        longest_side = self.env.request.longest_side
        if texels.dtype.kind == "f" and (self._side or self._form is not ColourSpace.SRGB):
            sample = texels[::16, ::16]
            if sample.min() >= 0 and 16 < sample.max() <= 255:
                warn_once("colours in floats run from 0 to 1; divide 0 to 255 by 255, or give it as uint8")
        if self._side or max(texels.shape[:2]) > longest_side:
            texels = to_pixels(from_array(texels), longest_side=longest_side, side=self._side)
            self._is_mask = False
        return self.gpu.texture("pixels", texels.view(np.uint8) if self._is_mask else texels)

    def _converted(self, is_linear: bool) -> DisplayFrame:
        source, key = self._source, (is_linear, self.values.get("mirror", False))
        if key in self._frames and not self._is_texture:
            return self._frames[key]
        _check_texture(source)
        is_float, over_black = source.dtype in FLOATS, is_linear and self._form is ColourSpace.OVER_BLACK
        decodes = is_linear and not (self._is_texture and is_float)
        dtype = ("f4" if is_float else "f2") if decodes else _KEPT_AS[source.dtype]
        is_grey_and_alpha = source.components == 2 and not self._is_texture and (is_linear or not is_float)
        target = self.gpu.target("linear" if is_linear else "as given", source.size, dtype=dtype)
        self.gpu.shader(SHADER)(
            target,
            source=source,
            is_grey=source.components == 1 or is_grey_and_alpha,
            is_grey_and_alpha=is_grey_and_alpha,
            is_mask=self._is_mask,
            flips=(key[1], not self._is_texture),
            decodes=decodes,
            over_black=over_black,
            rounds=decodes and not is_float,
        )
        has_alpha = (self._is_mask or is_grey_and_alpha or source.components == 4) and not over_black
        alpha = HANDED_OUT.get(source, Alpha.COVERAGE) if has_alpha else Alpha.OPAQUE
        self._frames = {
            frame_key: frame for frame_key, frame in self._frames.items() if frame_key[0] != is_linear
        }
        self._frames[key] = DisplayFrame(target.texture, alpha, is_exact=source not in HANDED_OUT)
        return self._frames[key]

    def draw(self, time: int) -> DisplayFrame:
        return self._converted(is_linear=True)

    def draw_srgb(self, time: int) -> DisplayFrame | None:
        """Numbers stay as they are. Only a renderer's own picture is known to be light, and is encoded."""
        return None if self._source in HANDED_OUT else self._converted(is_linear=False)


def _check_texture(texture: moderngl.Texture) -> None:
    if isinstance(texture.mglo, moderngl.InvalidObject):
        raise InputError("a texture that is given as an image has been released")
    if texture.samples or texture.depth or texture.dtype not in _KEPT_AS:
        raise InputError(f"a texture must be of the type {', '.join(_KEPT_AS)}, with no depth or samples")


_DEFINITION = Definition(
    (), effect="an image", summary="An image", load=lambda _: Assets(GivenImage, library_passes=(SHADER,))
)


def given_scene(pixels: object) -> Scene:
    """The scene of an array or a texture.

    All have one identity, so the node that shows one runs on to the next.
    """
    if isinstance(pixels, np.ndarray):
        pixels = as_texels(pixels)
    elif isinstance(pixels, moderngl.Texture):
        _check_texture(pixels)
    else:
        raise InputError(f"a {type(pixels).__name__} is no image; give a moderngl.Texture")
    return Scene(_DEFINITION, {}, identity=_DEFINITION, pixels=pixels)
