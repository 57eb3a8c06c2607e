"""Users' still images, in whatever form they were saved, as upright RGBA arrays."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from demofx import limits
from demofx.errors import InputError
from demofx.files import file_size
from demofx.sizes import Size, scaled

Pixels = NDArray[np.uint8]


def check_pixel_count(size: Size) -> None:
    if not 0 < size[0] * size[1] <= limits.IMAGE_PIXELS:
        raise InputError(f"{size[0]}x{size[1]} is past the limit of 1 to {limits.IMAGE_PIXELS:,} pixels")


@contextmanager
def decoding(source: object) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # odd metadata is no reason to print
            yield
    except Image.DecompressionBombError:
        raise InputError(f"{source} is past the limit of {limits.IMAGE_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, TypeError, ValueError, EOFError) as error:
        raise InputError(f"cannot read {source}: {error}") from None


def open_still(path: Path) -> Image.Image | None:
    """The first frame, with info["animated"] set if more follow, or None if the file is no image."""
    file_size(path)
    with decoding(path), suppress(UnidentifiedImageError), Image.open(path) as image:
        if image.format == "MPEG":  # Pillow knows the header, but cannot decode it
            return None
        check_pixel_count(image.size)
        still = ImageOps.exif_transpose(image)
        still.info["animated"] = image.format in ("GIF", "PNG", "WEBP") and getattr(
            image, "is_animated", False
        )
        return still
    return None


def from_array(array: NDArray[Any]) -> Image.Image:
    """Takes grey, RGB or RGBA rows, top first: uint8, uint16, or floats from 0 to 1."""
    with decoding(f"an array of {array.dtype} shaped {array.shape}"):
        if array.ndim not in (2, 3):
            raise ValueError("it must be (height, width) or (height, width, channels)")
        if array.ndim == 3 and array.shape[2] == 1:
            array = array[..., 0]
        if array.dtype.kind == "f":
            array = np.rint(np.nan_to_num(array).clip(0, 1) * 255)
        elif array.dtype == np.uint16:
            array = np.rint(array / 257)
        return Image.fromarray(array.clip(0, 255).astype(np.uint8))


def _as_srgb(image: Image.Image) -> Image.Image:
    """Honours an embedded profile, such as a phone's Display P3 or a printer's CMYK."""
    if image.mode in ("RGB", "RGBA", "CMYK") and (embedded := image.info.get("icc_profile")):
        with suppress(OSError, ImageCms.PyCMSError):  # viewers ignore a broken profile too
            profile = ImageCms.ImageCmsProfile(io.BytesIO(embedded))
            if "sRGB" not in ImageCms.getProfileDescription(profile):
                mode = "RGBA" if image.mode == "RGBA" else "RGB"
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(image, profile, srgb, outputMode=mode) or image
    return image


def rgba(image: Image.Image, *, side: int | None, longest_side: int) -> Pixels:
    """Top row first. Resized to a square of `side` if that is given, and to what the driver can hold."""
    with decoding("the image"):
        check_pixel_count(image.size)
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # Pillow's own conversion clips 16-bit grey at 255
            image = from_array(np.asarray(image).clip(0, 65535).astype(np.uint16))
        elif image.mode == "F":
            image = from_array(np.asarray(image))
        image = _as_srgb(image).convert("RGBA")
        size = (side, side) if side else scaled(image.size, min(1, longest_side / max(image.size)))
        return np.asarray(image.resize(size, Image.Resampling.LANCZOS))
