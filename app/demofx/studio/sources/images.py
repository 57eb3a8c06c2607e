"""Users' still images, in whatever form they were saved, as upright RGBA arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT, TiffImageFile

from demofx.core.effect.images import Pixels, check_pixel_count, is_deep_grey, upright_pixels
from demofx.studio.sources.arrays import as_colours
from demofx.studio.sources.colour import LUT_SIDE, needs_lut, srgb_lut

_WHITE_IS_ZERO, _SIGNED = 0, 2  # TIFF's PhotometricInterpretation and SampleFormat


def from_array(array: NDArray[Any]) -> Image.Image:
    """Takes grey, RGB or RGBA rows, top first: uint8, uint16, or floats from 0 to 1."""
    return Image.fromarray(as_colours(array))


def _tiff_grey(image: TiffImageFile) -> Image.Image:
    """Past 8 bits, Pillow gives the stored numbers and leaves their meaning to the tags."""
    tags = image.tag_v2
    bits, signed = tags[BITSPERSAMPLE][0], tags.get(SAMPLEFORMAT, [1])[0] == _SIGNED
    inverted = tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    if signed and bits != 16:
        raise ValueError(f"viewers disagree on signed {bits}-bit grey; save it unsigned")
    if inverted and image.mode == "F":
        raise ValueError("viewers disagree on floats where white is zero; save it with black as zero")
    if tags.prefix == b"MM" and image.mode in ("I", "F") and image.info["compression"] != "raw":
        raise ValueError("compressed big-endian grey must be unsigned")  # Pillow swaps the bytes twice
    samples = np.asarray(ImageOps.exif_transpose(image))
    if image.mode == "F":
        return from_array(samples)
    levels = 1 << bits
    grey = (samples.astype(np.int64) + (levels // 2 if signed else 0)) % levels / (levels - 1)
    return from_array(1 - grey if inverted else grey)


def to_pixels(image: Image.Image, *, longest_side: int, side: int | None) -> Pixels:
    """As the core's `upright_pixels`, but it also knows deep greys of TIFF and the colour tags of HEIF."""
    check_pixel_count(image.size)
    tags = image.info.get("nclx_profile")
    if isinstance(image, TiffImageFile) and (
        is_deep_grey(image) or _SIGNED in image.tag_v2.get(SAMPLEFORMAT, ())
    ):
        image = _tiff_grey(image)
    elif tags and not is_deep_grey(image) and not image.info.get("icc_profile"):
        encoding = tags["color_primaries"], tags["transfer_characteristics"]
        if needs_lut(*encoding):
            lut = ImageFilter.Color3DLUT(LUT_SIDE, srgb_lut(*encoding))
            image = ImageOps.exif_transpose(image).convert("RGBA").filter(lut)
    return upright_pixels(image, longest_side=longest_side, side=side)
