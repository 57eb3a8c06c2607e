"""Our own pictures of the kind and size of Shadertoy's, which are not ours to ship."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageDraw, ImageFilter, ImageFont, ImageOps

from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.core.sizes import Size
from demofx.studio.importers.passes.samplers import CUBE, FLAT, VOLUME

Texels = NDArray[np.uint8]  # top row first, as in a file; one channel reads as red, as on the site

_GLYPH = 64  # pixels; the font has 16 by 16 of them


class StandIn(NamedTuple):
    make: Callable[[], Texels]  # a cube map's gives a panorama, and a video's its backdrop
    files: str = ""  # how the names of the site's files start, now and in its first years
    type: str = FLAT
    is_video: bool = False


def _built_in(name: str, size: Size) -> PIL.Image.Image:
    with PIL.Image.open(BUILT_IN_TEXTURES[name]) as image:
        return ImageOps.fit(image.convert("RGB"), size)


def _photo(size: Size) -> Texels:
    return np.asarray(_built_in("landscape", size))


def _material(name: str, side: int, dark: str, light: str) -> Texels:
    return np.asarray(ImageOps.colorize(_built_in(name, (side, side)).convert("L"), dark, light))


def _pebbles() -> Texels:
    return np.asarray(_built_in("cells", (512, 512)).convert("L"))[..., None]


def _white_noise(*shape: int) -> Texels:
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def _offset_noise() -> Texels:
    """Green and alpha repeat red and blue 37 texels across and 17 rows on, which 3D value noise relies on."""
    with PIL.Image.open(BUILT_IN_TEXTURES["noise"]) as image:
        return np.asarray(image)[::-1]


def _blue_noise() -> Texels:
    """White noise without its low frequencies, ranked so that all levels are as common."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(256), np.fft.fftfreq(256)))
    field = np.fft.ifft2(np.fft.fft2(_white_noise(4, 256, 256)) * frequency**2).real
    levels = field.reshape(4, -1).argsort().argsort() // 256
    return np.tile(levels.T.reshape(256, 256, 4).astype(np.uint8), (4, 4, 1))


def _bayer() -> Texels:
    order = np.zeros((1, 1), np.uint8)
    for _ in range(3):
        order = np.block([[4 * order, 4 * order + 2], [4 * order + 3, 4 * order + 1]])
    return 4 * order[..., None]


def _distance_to(shapes: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The distance in pixels to the nearest shape in each glyph's cell: along the rows, then along the
    columns.
    """
    places = np.arange(_GLYPH, dtype=np.int16)
    squares = np.where(shapes, 0, _GLYPH**2).astype(np.int16)
    for _ in range(2):
        nearest = squares.copy()
        for place in places:
            np.minimum(nearest, squares[..., place, None] + (places - place) ** 2, out=nearest)
        squares = nearest.swapaxes(1, 2).copy()
    return np.sqrt(squares, dtype=np.float32)


def _font() -> Texels:
    """ASCII. Red is coverage, green and blue the gradient, and alpha 0.5 + the distance in cells."""
    font, glyphs = ImageFont.load_default(44), np.zeros((256, _GLYPH, _GLYPH), np.uint8)
    for code in range(33, 127):
        cell = PIL.Image.new("L", (_GLYPH, _GLYPH))
        ImageDraw.Draw(cell).text((_GLYPH / 2, 48), chr(code), 255, font, anchor="ms", stroke_width=0.6)
        glyphs[code] = np.asarray(cell)
    distance = _distance_to(glyphs > 127) - _distance_to(glyphs <= 127)
    down, across = np.gradient(distance, axis=(1, 2))
    fields = np.stack([glyphs / 255, 0.5 + across / 2, 0.5 + down / 2, 0.5 + distance / _GLYPH], axis=-1)
    cells: Texels = np.rint(255 * fields.clip(0, 1)).astype(np.uint8).reshape(16, 16, _GLYPH, _GLYPH, 4)
    return cells.swapaxes(1, 2).reshape(16 * _GLYPH, 16 * _GLYPH, 4)


def _sprites() -> Texels:
    """Six frames, 40 pixels apart, of something that hops."""
    sheet = PIL.Image.new("RGBA", (256, 32))
    for frame, top in enumerate([8, 6, 4, 4, 6, 8]):
        box = 40 * frame + 6, top, 40 * frame + 34, top + 19
        ImageDraw.Draw(sheet).rounded_rectangle(box, 6, "#ff99cc", "#402030", 2)
    return np.asarray(sheet)


def _panorama(face: int, blur: float = 0) -> Texels:
    """The landscape and its mirror image, so that there is no seam."""
    half = np.asarray(_built_in("landscape", (2 * face, 2 * face)).filter(ImageFilter.GaussianBlur(blur)))
    return np.hstack([half, half[:, ::-1]])


def _green_screen() -> Texels:
    return np.full((360, 640, 3), (13, 163, 37), np.uint8)


PHOTO, VIDEO, SURROUNDINGS, NOISE_VOLUME = "our photo", "our video", "our surroundings", "our noise volume"

# By keyword.
STAND_INS = {
    "our noise": StandIn(_offset_noise, "f735bee5 tex16"),
    "our small noise": StandIn(partial(_white_noise, 64, 64, 4), "3083c722 tex11"),
    "our grey noise": StandIn(partial(_white_noise, 256, 256, 1), "0c7bf5fe tex12"),
    "our small grey noise": StandIn(partial(_white_noise, 64, 64, 1), "0a405623 tex10"),
    "our blue noise": StandIn(_blue_noise, "cb49c003"),
    "our bayer matrix": StandIn(_bayer, "85a6d686 tex15"),
    "our font": StandIn(_font, "08b42b43"),
    "our sprites": StandIn(_sprites, "cbcbb5a6 tex14"),
    "our pebbles": StandIn(_pebbles, "ad56fba9 tex19"),
    "our paving": StandIn(partial(_material, "bricks", 512, "#2a241c", "#c8b89c"), "10eb4fe0 tex00"),
    "our rust": StandIn(partial(_material, "billows", 512, "#40261a", "#b09078"), "95b90082 tex02"),
    "our night sky": StandIn(partial(_material, "veins", 512, "#8088b0", "#030308"), "e6e5631c tex03"),
    "our wood": StandIn(partial(_material, "strata", 1024, "#4a2810", "#c08850"), "1f7dca9c tex05"),
    "our lichen": StandIn(partial(_material, "billows", 1024, "#202818", "#b8b898"), "fb918796 tex06"),
    "our bark": StandIn(partial(_material, "strata", 1024, "#281c14", "#b8a080"), "cd4c518b 92d7758c"),
    "our stone": StandIn(partial(_material, "billows", 1024, "#382c24", "#d0bca0"), "79520a3d 3871e838"),
    "our pattern": StandIn(partial(_material, "cells", 1024, "#281e18", "#d0c0a8"), "52d2a8f5 8979352a"),
    "our small pattern": StandIn(partial(_material, "cells", 512, "#302820", "#e0d8c8"), "bd646477"),
    PHOTO: StandIn(partial(_photo, (512, 512))),
    VIDEO: StandIn(partial(_photo, (640, 360)), is_video=True),
    "our green screen": StandIn(_green_screen, "35c87bcb e81e818a", is_video=True),
    SURROUNDINGS: StandIn(partial(_panorama, 256), type=CUBE),
    "our large surroundings": StandIn(partial(_panorama, 512), "585f9546", CUBE),
    "our blurred surroundings": StandIn(partial(_panorama, 64, blur=6), "0681c014 550a8cce 793a1056", CUBE),
    NOISE_VOLUME: StandIn(partial(_white_noise, 32, 32, 32, 4), type=VOLUME),
    "our grey noise volume": StandIn(partial(_white_noise, 32, 32, 32, 1), "27012b4e", VOLUME),
}


def stand_in_for(file_name: str, usual: str) -> str:
    """The keyword for one of the site's files, or else `usual`. Both are of the same type of sampler."""
    fitting = (
        keyword
        for keyword, stand_in in STAND_INS.items()
        if stand_in.type == STAND_INS[usual].type and file_name.startswith(tuple(stand_in.files.split()))
    )
    return next(fitting, usual)
