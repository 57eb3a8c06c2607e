"""An animated GIF, PNG or WebP as an image, one frame in memory."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import moderngl
import PIL.Image
from PIL import ImageSequence

from demofx import images
from demofx.clock import SECOND
from demofx.feeds.feed import Feed
from demofx.params import Image


def _length(frame: PIL.Image.Image) -> int:
    frame.load()  # WebP tells its duration only then
    milliseconds = frame.info.get("duration") or 100  # as browsers take 0
    return max(round(float(milliseconds) * SECOND / 1000), 1)


class AnimationFeed(Feed):
    moving = True

    def __init__(self, ctx: moderngl.Context, param: Image, file: Path) -> None:
        super().__init__(ctx, param, file)
        with images.decoding(file):
            with PIL.Image.open(file) as image:
                self._ends = list(accumulate(map(_length, ImageSequence.Iterator(image))))
            self._image = PIL.Image.open(file)
        self._shown = -1

    def seek(self, time: int) -> None:
        index = bisect_right(self._ends, time % self._ends[-1])
        if index != self._shown:
            with images.decoding(self.file):
                self._image.seek(index)
            self.show_image(self._image)
            self._shown = index

    def release(self) -> None:
        super().release()
        self._image.close()
