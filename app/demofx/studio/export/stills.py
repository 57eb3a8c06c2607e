"""Single pictures, and numbered sequences of them."""

import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.errors import InputError
from demofx.core.sizes import Size
from demofx.studio.export.formats import no_alpha
from demofx.studio.export.pipeline import Planes, wait_uninterrupted
from demofx.studio.export.planes import Layout
from demofx.studio.files.saving import check_output, drafting
from demofx.studio.sources.sequence import FRAME_NUMBER, numbered_files

_JPEG = {"quality": 95, "subsampling": 0}
STILL_FORMATS: dict[str, dict[str, int]] = {
    ".png": {"compress_level": 3},  # dither leaves the higher levels little to gain
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": {"lossless": True, "exact": True, "quality": 20, "method": 1},
}
_WEBP_SIDE = 16383
_THREADS = min(os.cpu_count() or 1, 8)  # each holds a frame in memory


def still_layout(extension: str, bits: int | None) -> Layout:
    """The layout of a still's pixels. With no extension, it is that of raw pixels."""
    if bits not in (None, 8) and (bits != 16 or extension not in (".png", "")):
        raise InputError(
            f"--bits is 8 or 16 for .png and raw pixels, and 8 for other stills; not {bits} here"
        )
    return Layout(bits or 8)


def deep_png(pixels: NDArray[np.uint16]) -> bytes:
    """Pillow writes 16 bits only of grey."""
    import av

    encoder = av.CodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width, channels = pixels.shape
    encoder.pix_fmt = "rgba64be" if channels == 4 else "rgb48be"
    encoder.options = {"compression_level": "3", "pred": "up"}
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), encoder.pix_fmt)
    return b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))


def check_still(path: Path, size: Size, alpha: bool) -> None:
    if alpha and STILL_FORMATS[path.suffix.lower()] is _JPEG:
        raise no_alpha("JPEG")
    if path.suffix.lower() == ".webp" and max(size) > _WEBP_SIDE:
        raise InputError(f"WebP holds at most {_WEBP_SIDE} pixels a side")


def save_still(planes: Planes, path: Path, alpha: bool, force: bool) -> None:
    """`path` is replaced only once the new file is whole."""
    pixels = planes[0] if alpha else planes[0][..., :3]
    with drafting(path, force) as draft:
        if pixels.dtype == np.uint16:
            draft.write_bytes(deep_png(pixels))
        else:
            PIL.Image.fromarray(pixels).save(draft, None, **STILL_FORMATS[path.suffix.lower()])


class SequenceSink:
    """Frames are numbered from time 0, so that ranges rendered apart fill one folder.

    Several are compressed at once. `close` waits for the last of them.
    """

    def __init__(self, pattern: Path, numbers: range, alpha: bool, force: bool) -> None:
        self._pattern, self._alpha, self._force = pattern, alpha, force
        self._numbers, self._saving = iter(numbers), deque[Future[None]]()
        self._threads = ThreadPoolExecutor(_THREADS, "stills")
        folder = pattern.parent
        if not os.path.lexists(folder):
            check_output(folder.parent / pattern.name, force=True)
            folder.mkdir(exist_ok=True)  # another part of the same job may be making it too
        check_output(self._path(numbers[0]), force)
        for number in numbered_files(pattern):
            if number in numbers:
                check_output(self._path(number), force)

    def _path(self, number: int) -> Path:
        return self._pattern.with_name(
            FRAME_NUMBER.sub(lambda spec: f"{number:0{spec[1] or 1}}", self._pattern.name, count=1)
        )

    def write(self, planes: Planes) -> None:
        if len(self._saving) == _THREADS:
            self._saving.popleft().result()
        path = self._path(next(self._numbers))
        self._saving.append(self._threads.submit(save_still, planes, path, self._alpha, self._force))

    def close(self) -> None:
        with self._threads:
            while self._saving:
                wait_uninterrupted(self._saving.popleft())
