"""Numbered image files, such as frames/%05d.png, as a clip."""

import re
from bisect import bisect_right
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PIL import Image

from demofx.core.clock import SECOND
from demofx.core.effect.images import Pixels, read_errors
from demofx.core.errors import InputError, log
from demofx.studio.sources.clip import Clip
from demofx.studio.sources.images import open_image

_RATE = 60  # frames a second, as export's default
# As in FFmpeg, %5d is %05d. The %d of 100%done.png is part of a word.
FRAME_NUMBER = re.compile(r"%(?:0?([1-9])d|d(?![^\W\d_]))")


def numbered_files(pattern: Path) -> dict[int, Path]:
    """The files that match a name such as frames/%05d.png, by number."""
    before, digits, after = FRAME_NUMBER.split(pattern.name, maxsplit=1)
    name = re.compile(f"{re.escape(before)}([0-9]{{{digits or 1},}}){re.escape(after)}")
    return {
        int(match[1]): file
        for file in sorted(pattern.parent.iterdir())
        if (match := name.fullmatch(file.name))
    }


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
