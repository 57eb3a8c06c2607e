"""Opens image files, and tells them from videos."""

import struct
from contextlib import suppress
from pathlib import Path

from PIL import AvifImagePlugin, Image, UnidentifiedImageError

from demofx.core.effect.images import read_errors
from demofx.core.paths import check_file

_HEADER_BYTES = 256
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIF_BRANDS = {b"mif1", b"mif2", b"heic", b"heix", b"heim", b"heis"}
_HEIF_SEQUENCE_BRAND = b"msf1"


def _brands(header: bytes) -> set[bytes]:
    """MP4, HEIF and AVIF share a container, whose first box lists what the file is (ISO/IEC 14496-12)."""
    box = header[: int.from_bytes(header[:4])] if header[4:8] == b"ftyp" else b""
    return {box[start : start + 4] for start in range(8, len(box), 4)}


def _open_heif(path: Path) -> Image.Image:
    import pi_heif  # slow to load

    image: Image.Image = pi_heif.HeifImageFile(path)
    if not image.info["primary"]:  # libheif offers a tile in its place
        image.close()
        raise ValueError("its main picture is damaged")
    return image


def _open_avif(path: Path) -> Image.Image:
    """Pillow drops the colour tags. libheif reads them, though this build cannot decode the picture."""
    import pi_heif

    image = AvifImagePlugin.AvifImageFile(path)
    with suppress(ValueError, EOFError, SyntaxError, RuntimeError):  # a bare sequence has no tagged item
        image.info["nclx_profile"] = pi_heif.open_heif(path).info.get("nclx_profile")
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
    """None if the file is no image at all. An image that cannot be read is an InputError."""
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
