"""Numbered stills, such as frames/%05d.png, played as a video."""

from bisect import bisect_right
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PIL import Image

from demofx.core.clock import SECOND
from demofx.core.effect.images import Pixels, read_errors
from demofx.core.errors import InputError, log
from demofx.studio.sources.clip import Clip
from demofx.studio.sources.image_files import open_image
from demofx.studio.sources.numbering import numbered_files

_RATE = 60  # frames a second, as export's default


class Sequence(Clip):
    """A frame's number gives its time, so the frame before a gap stays until the gap is over."""

    moving = True

    def __init__(self, pattern: Path, convert: Callable[[Image.Image], Pixels]) -> None:
        self._convert = convert
        with read_errors(pattern):
            self._paths = numbered_files(pattern)
        if not self._paths:
            raise InputError(f"no file in {pattern.parent} is named like {pattern.name}")
        self._numbers = sorted(self._paths)
        self._span = range(self._numbers[0], self._numbers[-1] + 1)
        self._shown = self._span.start
        self._damaged = False
        super().__init__(self._read(self._shown), frozenset(self._paths.values()))
        if missing := self._span.stop - self._span.start - len(self._numbers):
            log.warning("%s lacks %d of its frames; the frame before each gap is held", pattern, missing)

    def _read(self, number: int) -> Pixels:
        path = self._paths[number]
        if (image := open_image(path)) is None:
            raise InputError(f"{path} is not an image")
        with read_errors(path), closing(image):
            return self._convert(image)

    def frame_at(self, time: int) -> Pixels:
        wanted = self._span.start + time * _RATE // SECOND % (self._span.stop - self._span.start)
        while (number := self._numbers[bisect_right(self._numbers, wanted) - 1]) != self._shown:
            try:
                self._pixels, self._shown = self._read(number), number
            except InputError as error:
                if number == self._span.start:
                    raise
                if not self._damaged:
                    log.warning("%s; the frame before it is held", error)
                self._damaged = True
                self._numbers.remove(number)
        return self._pixels
