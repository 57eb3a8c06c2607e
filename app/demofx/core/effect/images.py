"""From a still image to the texture that an image parameter gives its shader."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageCms, ImageOps

from .. import limits
from ..errors import InputError, quoted, unknown
from ..gl.buffer_pool import BufferPool
from ..gl.context import longest_side
from ..paths import BUILT_IN_TEXTURES, check_file, is_name
from ..references import is_literal
from ..sizes import Size, shrunk_to
from .frames import Alpha, DisplayFrame
from .params import ColourSpace, Image

Pixels = NDArray[np.uint8]  # (height, width, 4): sRGB, straight alpha, top row first

DECODE, DECODED = "picture/decode.frag", "linear"  # the pass, and the name of the buffer that it draws


@contextmanager
def read_errors(source: object) -> Iterator[None]:
    """Turns whatever Pillow raises for a bad file into an InputError that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # odd metadata is no reason to print
            yield
    except PIL.Image.DecompressionBombError:
        raise InputError(f"{source} is past the limit of {limits.IMAGE_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, TypeError, ValueError, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read {source}: {' '.join(str(error).split())}") from None


def check_pixel_count(size: Size) -> None:
    if not 0 < size[0] * size[1] <= limits.IMAGE_PIXELS:
        raise InputError(f"{size[0]}x{size[1]} is past the limit of 1 to {limits.IMAGE_PIXELS:,} pixels")


def is_deep_grey(image: PIL.Image.Image) -> bool:
    """Whether it is 16-bit or floating-point grey, which Pillow's own conversion would clip at 255."""
    return image.mode.startswith(("I", "F"))


def _in_srgb(image: PIL.Image.Image) -> PIL.Image.Image:
    """Eight bits of sRGB. An embedded profile is honoured, such as a phone's Display P3 or a printer's."""
    if is_deep_grey(image):
        grey = (np.asarray(image) / (1 if image.mode == "F" else 65535)).astype("f4")
        return PIL.Image.fromarray(np.rint(np.nan_to_num(grey).clip(0, 1) * 255).astype(np.uint8))
    if image.mode in ("RGBa", "La"):  # premultiplied
        image = image.convert(image.mode.upper())
    elif image.mode in ("P", "PA") or (image.mode == "RGB" and "transparency" in image.info):
        image = image.convert("RGBA")
    if image.mode in ("RGB", "RGBA", "CMYK") and (embedded := image.info.get("icc_profile")):
        with suppress(OSError, ImageCms.PyCMSError):  # viewers ignore a broken profile too
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            if "sRGB" not in ImageCms.getProfileDescription(profile):
                mode = "RGBA" if image.mode == "RGBA" else "RGB"
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(image, profile, srgb, outputMode=mode) or image
    return image


def upright_pixels(image: PIL.Image.Image, *, longest_side: int, side: int | None) -> Pixels:
    """The image as a viewer shows it, resized to a square of `side`, or else to at most `longest_side`."""
    check_pixel_count(image.size)
    image = _in_srgb(ImageOps.exif_transpose(image)).convert("RGBA")
    size = (side, side) if side else shrunk_to(image.size, longest_side)
    image = image.resize(size, PIL.Image.Resampling.LANCZOS)  # rebound, which frees the last copy
    return np.asarray(image)


def alpha_of(pixels: Pixels) -> Alpha:
    return Alpha.OPAQUE if pixels[..., 3].min() == 255 else Alpha.COVERAGE


def is_grey(pixels: Pixels) -> bool:
    """Whether red, green and blue agree, but for the one level that a JPEG or a WebP may be off by."""
    red, green, blue = (pixels[..., channel] for channel in range(3))
    spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return bool(spread.max() <= 1)


def decoded(gpu: BufferPool, srgb: DisplayFrame, over_black: bool, as_grey: bool) -> DisplayFrame:
    """Turns uploaded sRGB into linear, premultiplied light.

    `as_grey` keeps one channel, which is a quarter of the memory and of the traffic on every frame.
    """
    target = gpu.target(DECODED, srgb.size, channels=1 if as_grey else 4)
    target.texture.swizzle = "RRR1" if as_grey else "RGBA"
    gpu.shader(DECODE)(target, source=srgb.texture, over_black=over_black)
    return DisplayFrame(target.texture, Alpha.OPAQUE if over_black else srgb.alpha, is_exact=True)


def set_sampling(texture: moderngl.Texture, param: Image) -> None:
    """Gives the texture the wrapping and the mipmaps that the parameter declares."""
    texture.repeat_x = texture.repeat_y = param.repeats
    if param.mipmaps:
        texture.build_mipmaps()


def file_of_still(value: object) -> Path:
    """The file that an image parameter's value names: a built-in texture, or a path."""
    if not isinstance(value, str) or is_literal(value):
        raise InputError(f"only demofx itself shows {quoted(value)}; give an image file")
    if is_name(value) and value not in BUILT_IN_TEXTURES:
        raise InputError(f"{unknown('built-in image', value, BUILT_IN_TEXTURES)}, or give an image file")
    return BUILT_IN_TEXTURES.get(value, Path(value))


def load_still(gpu: BufferPool, file: Path, param: Image) -> DisplayFrame:
    """Reads an image file into `gpu`, in the colour space that the parameter declares."""
    check_file(file)
    with read_errors(file), PIL.Image.open(file) as image:
        pixels = upright_pixels(image, longest_side=longest_side(gpu.ctx), side=param.side)
    frame = DisplayFrame(gpu.texture("pixels", pixels[::-1]), alpha_of(pixels), is_exact=True)
    if param.colour_space is not ColourSpace.SRGB:
        over_black = param.colour_space is ColourSpace.OVER_BLACK
        frame = decoded(gpu, frame, over_black, as_grey=over_black and is_grey(pixels))
    set_sampling(frame.texture, param)
    return frame
