"""An animated GIF, PNG, WebP or AVIF, with one frame in memory."""

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from PIL import Image

from demofx.core.clock import SECOND
from demofx.core.effect.images import Pixels, check_pixel_count, read_errors
from demofx.studio.sources.clip import Clip


def is_animation(image: Image.Image) -> bool:
    """The further frames of other formats are pages or views."""
    return image.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(image, "is_animated", False)


def _steadied(ends: list[float]) -> list[float]:
    """Pillow rounds AVIF's times to milliseconds. Where they fit a usual frame rate, this undoes that."""
    whole = max(round(1000 * len(ends) / ends[-1]), 1)
    for rate in (whole, whole * Fraction(1000, 1001)):
        steady = [float(1000 * count / rate) for count in range(1, len(ends) + 1)]
        if all(abs(end - exact) <= 1 for end, exact in zip(ends, steady, strict=True)):
            return steady
    return ends


def _frame_ends(image: Image.Image, frames: range) -> list[int]:
    """The time at which each frame ends, in flicks."""
    ends = [0.0]  # milliseconds
    for frame in frames:
        image.seek(frame)
        image.load()  # WebP and AVIF tell a frame's duration only then
        start = image.info["timestamp"] if image.format == "AVIF" else ends[-1]
        duration = float(image.info.get("duration") or 0)
        # Browsers slow down a frame that has no time, or in a GIF only one hundredth of a second.
        ends.append(start + (duration if duration > (10 if image.format == "GIF" else 0) else 100))
    ends = _steadied(ends[1:]) if image.format == "AVIF" else ends[1:]
    return [max(round(end * SECOND / 1000), 1) for end in ends]


class Animation(Clip):
    moving = True

    def __init__(self, file: Path, image: Image.Image, convert: Callable[[Image.Image], Pixels]) -> None:
        check_pixel_count(image.size)
        self._file, self._image, self._convert = file, image, convert
        first = 1 if image.info.get("default_image") else 0  # a PNG's picture for viewers that cannot animate
        self._frames = range(first, getattr(image, "n_frames", 1))
        self._ends = _frame_ends(image, self._frames)
        self._shown = first
        super().__init__(self._read(first), frozenset([file]))

    def _read(self, frame: int) -> Pixels:
        if frame < self._image.tell():
            self._image.seek(0)  # Pillow's PNG reader goes back only by way of the start
        self._image.seek(frame)
        return self._convert(self._image)

    def frame_at(self, time: int) -> Pixels:
        frame = self._frames[bisect_right(self._ends, time % self._ends[-1])]
        if frame != self._shown:
            with read_errors(self._file):
                self._pixels, self._shown = self._read(frame), frame
        return self._pixels

    def close(self) -> None:
        self._image.close()
