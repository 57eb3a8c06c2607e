"""A video file as a clip, decoded as it plays."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av

from demofx.core.effect.images import Pixels
from demofx.core.errors import InputError, log
from demofx.studio.sources.clip import Clip
from demofx.studio.sources.decoder import Decoder
from demofx.studio.sources.deinterlacing import Deinterlacer
from demofx.studio.sources.video_frames import FrameConverter, has_alpha, unpremultiplied


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise InputError(f"cannot read the video {file}: {error.strerror}") from None


class Video(Clip):
    moving = True

    def __init__(self, file: Path, longest_side: int) -> None:
        self._file = file
        with _reading(file), ExitStack() as undo:
            self._decoder = Decoder(file)
            undo.callback(self.close)
            self._shown, self._deinterlacer = self._decoder.frame(0), Deinterlacer()
            self._converter = FrameConverter(self._decoder.stream, self._shown, longest_side)
            self.may_have_alpha = has_alpha(self._shown.format) or bool(self._shown.format.has_palette)
            super().__init__(self._converted(self._shown, 0), frozenset([file]))
            undo.pop_all()
        if self._decoder.claims_alpha and not has_alpha(self._shown.format):
            log.warning(
                "%s is marked as transparent, but no alpha can be decoded from it; it is shown opaque", file
            )

    def _converted(self, frame: av.VideoFrame, number: int) -> Pixels:
        if frame.interlaced_frame:
            frame = self._deinterlacer.picture(*self._decoder.with_neighbours(number))
        pixels = self._converter.convert(frame)
        return unpremultiplied(pixels) if self._decoder.is_premultiplied else pixels

    def frame_at(self, time: int) -> Pixels:
        with _reading(self._file):
            number = self._decoder.timetable.number_at(time)
            if (frame := self._decoder.frame(number)) is not self._shown:
                self._pixels = self._converted(frame, number)
                self._shown = self._decoder.frame(number)
        return self._pixels

    def close(self) -> None:
        self._decoder.close()
        for name in ("_converter", "_deinterlacer", "_shown"):
            vars(self).pop(name, None)
        gc.collect()  # a filter graph holds threads and frames, and PyAV ties it in a cycle
