"""What every image and video is to the rest of demofx."""

from pathlib import Path

from demofx.core.effect.images import Pixels


class Clip:
    """A still picture, and the base of those that move. `files` are the ones to watch for reload."""

    moving = False
    may_have_alpha = True

    def __init__(self, pixels: Pixels, files: frozenset[Path] = frozenset()) -> None:
        self._pixels = pixels
        self.files = files

    def frame_at(self, time: int) -> Pixels:
        """The picture at a time in flicks, looping. It is the same object for as long as it is shown."""
        return self._pixels

    def close(self) -> None:
        """Lets go of the file."""
