"""A video as an image: in step with the effect's clock, looping, two frames in memory."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import moderngl
import numpy as np

from demofx.clock import SECOND
from demofx.errors import InputError
from demofx.feeds.feed import Feed
from demofx.images import check_pixel_count
from demofx.params import Image

# Only real video files: FFmpeg would also follow playlists, to other files and to the network.
_FORMATS = "mov,mp4,matroska,webm,avi,mpegts,mpeg,ogg,flv,mxf,asf,nut,yuv4mpegpipe"
_ROUNDING = Fraction(2, 1000)  # seconds
_SEEK_PAST = 2 * SECOND  # a longer step seeks instead of decoding its way there


class VideoFeed(Feed):
    moving = True

    def __init__(self, ctx: moderngl.Context, param: Image, file: Path) -> None:
        super().__init__(ctx, param, file)
        try:
            self._container = av.open(
                f"file:{file}", options={"format_whitelist": _FORMATS}, metadata_errors="replace"
            )
        except av.FFmpegError:
            raise InputError(f"{file} is not an image, a video or a shader that can be read") from None
        try:
            with self._decoding():
                self._prepare()
        except InputError:
            self._container.close()
            raise

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise InputError(f"cannot read the video {self.file}: {error.strerror}") from None

    def _prepare(self) -> None:
        if not self._container.streams.video:
            raise InputError(f"{self.file} has no pictures in it")
        self._stream = stream = self._container.streams.video[0]
        stream.thread_type = "AUTO"
        check_pixel_count((stream.width, stream.height))
        self._decoder = stream.codec_context
        if stream.metadata.get("alpha_mode") == "1" and self._decoder.name == "vp9":
            self._decoder = av.CodecContext.create("libvpx-vp9", "r")  # FFmpeg's own drops the alpha
        self._unit = stream.time_base or Fraction(1)
        self._rate = stream.guessed_rate or Fraction(30)
        # Headers often give the sound's length, or none. The packets know, and need no decoding.
        first: Fraction | float = math.inf
        end = -first
        for packet in self._container.demux(stream):
            if (start := self._seconds(packet)) is not None and not packet.is_discard:
                length = packet.duration * self._unit if packet.duration else 1 / self._rate
                first, end = min(first, start), max(end, start + length)
        if end <= first:
            raise InputError(f"{self.file} has no pictures in it")
        self._first = Fraction(first)
        self._length = max(self._flicks(Fraction(end)), 1)
        self._rewind(0)
        self._shown: av.VideoFrame | None = None

    def _seconds(self, part: "av.Packet[av.VideoStream] | av.VideoFrame") -> Fraction | None:
        stamp = part.dts if part.pts is None else part.pts
        return None if stamp is None else stamp * self._unit

    def _flicks(self, seconds: Fraction) -> int:
        """From the first frame. Matroska rounds times to milliseconds, and this undoes that."""
        since = seconds - self._first
        steady = round(since * self._rate) / self._rate
        return round(SECOND * (steady if abs(steady - since) < _ROUNDING else since))

    def _time_of(self, frame: av.VideoFrame) -> int:
        return self._flicks(self._seconds(frame) or Fraction(0))

    def _rewind(self, time: int) -> None:
        """Starts decoding at a key frame no later than `time`."""
        for target in (self._first + Fraction(time, SECOND), self._first, 0):
            self._container.seek(int(target / self._unit), stream=self._stream)
            self._decoder.flush_buffers()
            self._frames = chain.from_iterable(map(self._decoder.decode, self._container.demux(self._stream)))
            frame = next(self._frames, None)
            if frame and self._time_of(frame) <= time:  # files with no index can land late
                break
        if frame is None:
            raise InputError(f"{self.file} has no pictures in it")
        self._current, self._next = frame, next(self._frames, None)

    def seek(self, time: int) -> None:
        time = time % self._length
        with self._decoding():
            behind = time < self._time_of(self._current)
            if behind or (self._next and time > self._time_of(self._next) + _SEEK_PAST):
                self._rewind(time)
            while self._next and self._time_of(self._next) <= time:
                self._current, self._next = self._next, next(self._frames, None)
            if self._current is not self._shown:
                self._shown = frame = self._current
                square_width = round(frame.width * (self._stream.sample_aspect_ratio or 1))
                pixels = frame.to_ndarray(format="rgba", width=square_width).astype(np.uint8, copy=False)
                self.show(np.rot90(pixels, round(frame.rotation / 90)))

    def release(self) -> None:
        super().release()
        self._container.close()
