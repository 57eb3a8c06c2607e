"""Opens users' still images, in whatever form they were saved, and tells them from videos."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import AvifImagePlugin, Image, ImageFilter, ImageOps, UnidentifiedImageError
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT, TiffImageFile

from demofx.core.effect.images import Pixels, check_pixel_count, is_deep_grey, read_errors, upright_pixels
from demofx.core.paths import check_file
from demofx.studio.sources.arrays import as_colours
from demofx.studio.sources.colour import LUT_SIDE, needs_lut, srgb_lut

_WHITE_IS_ZERO, _SIGNED = 0, 2  # TIFF's PhotometricInterpretation and SampleFormat
_HEADER_BYTES = 256
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIF_BRANDS = {b"mif1", b"mif2", b"heic", b"heix", b"heim", b"heis"}
_HEIF_SEQUENCE_BRAND = b"msf1"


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


def _brands(header: bytes) -> set[bytes]:
    """MP4, HEIF and AVIF share a container, whose first box lists what the file is (ISO/IEC 14496-12)."""
    box = header[: int.from_bytes(header[:4])] if header[4:8] == b"ftyp" else b""
    return {box[start : start + 4] for start in range(8, len(box), 4)}


def _open_heif(path: Path) -> Image.Image:
    import pillow_heif  # slow to load

    image = pillow_heif.HeifImageFile(path)  # type: ignore[no-untyped-call]
    if not image.info["primary"]:  # libheif offers a tile in its place
        image.close()
        raise ValueError("its main picture is damaged")
    return image


def _open_avif(path: Path) -> Image.Image:
    """Pillow drops the colour tags. libheif reads them, though this build cannot decode the picture."""
    import pillow_heif

    image = AvifImagePlugin.AvifImageFile(path)
    with suppress(ValueError, EOFError, SyntaxError, RuntimeError):  # a bare sequence has no tagged item
        image.info["nclx_profile"] = pillow_heif.open_heif(path).info.get("nclx_profile")
    return image


def _refuse_if_image(path: Path, header: bytes) -> None:
    """`Image.open` hides why a file that begins as an image would not open, so its reader is asked."""
    for name, (reader, accepts) in Image.OPEN.items():
        if name != "MPEG" and accepts and len(header) >= 16 and accepts(header[:16]):
            try:
                with path.open("rb") as file:
                    reader(file, str(path))
            except (SyntaxError, IndexError, TypeError, struct.error) as error:
                raise ValueError(f"this {name} is damaged, or of an unsupported kind ({error})") from None


def open_image(path: Path) -> Image.Image | None:
    """Opens an image, or gives None if the file is no image at all.

    One that cannot be read is an InputError.
    """
    check_file(path)
    with read_errors(path):
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
        if brands := _brands(header):
            if brands & _AVIF_BRANDS:
                return _open_avif(path)
            return _open_heif(path) if brands & _HEIF_BRANDS and _HEIF_SEQUENCE_BRAND not in brands else None
        try:
            image = Image.open(path)
        except UnidentifiedImageError:
            _refuse_if_image(path, header)
            return None
        if image.format == "MPEG":  # Pillow knows the header, but cannot decode it
            image.close()
            return None
        return image
