"""A video file's frames by number, with three in memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import NamedTuple, cast

import av
import numpy as np

from demofx.core.effect.images import check_pixel_count
from demofx.core.errors import InputError, log
from demofx.studio.sources.hevc_alpha import LayeredCodec, alpha_use
from demofx.studio.sources.timetable import Timetable
from demofx.studio.sources.video_frames import has_alpha

_LONGEST_OVERLAP, _LONGEST_GAP = 0.2, 60  # seconds by which a stamp may be off, and still be of the same part
_JOINABLE = ("mpegts", "mpeg", "ogg", "flv")


class Joins:
    """Finds streams that were joined end to end, as .ts files are: each part's clock starts again."""

    def __init__(self) -> None:
        self.are_found = False

    def closed(
        self, packets: Iterable["av.Packet[av.VideoStream]"], container: str
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """Packets from the start of the file, with stamps that run on through every part."""
        shift, expected, shown_until = 0, None, 0
        for packet in packets:
            if (
                container in _JOINABLE
                and packet.dts is not None
                and packet.pts is not None
                and packet.time_base
            ):
                late = 0 if expected is None else (packet.dts + shift - expected) * packet.time_base
                if not -_LONGEST_OVERLAP < late < _LONGEST_GAP:
                    shift, self.are_found = shown_until - packet.pts, True
                packet.dts, packet.pts = packet.dts + shift, packet.pts + shift
                expected = packet.dts + (packet.duration or 0)
                shown_until = max(shown_until, packet.pts + (packet.duration or 1))
            elif shift:
                packet.dts = packet.pts = None
            yield packet


_BLOCK = 16


class PaddedCodec:
    """Stands in for a DXV stream's codec: it decodes the padding too, and crops it.

    DXV stores whole blocks of 16 pixels. FFmpeg 8 forgets the padding, and shears the picture.
    """

    def __init__(self, stream: av.VideoStream) -> None:
        self._width, self._height = width, height = stream.width, stream.height
        self._codec = av.CodecContext.create("dxv", "r")
        self._codec.width, self._codec.height = width + -width % _BLOCK, height + -height % _BLOCK

    def decode(self, packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
        return [self._cropped(frame) for frame in self._codec.decode(packet)]

    def _cropped(self, padded: av.VideoFrame) -> av.VideoFrame:
        pixels = padded.to_ndarray(format="rgba")[: self._height, : self._width]
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgba")
        frame.pts = padded.pts
        return frame

    def flush_buffers(self) -> None:
        self._codec.flush_buffers()


# Only real video files: FFmpeg would also follow playlists, to other files and to the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,ogg,flv,mxf,asf,nut,yuv4mpegpipe,ivf,dv,h264,hevc,mpegvideo"
# Joined .ts files may number their streams differently.
_OPTIONS = {"format_whitelist": _FORMATS, "merge_pmt_versions": "1"}
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop the alpha
_SEEK_PAST = 30  # frames; a shorter way to a key frame is decoded


class _Numbered(NamedTuple):
    number: int
    frame: av.VideoFrame


class Decoder:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._damaged, self._joins = False, Joins()
        self._open()
        with ExitStack() as undo:
            undo.callback(self.close)
            packets = self._packets()
            first = list(islice(packets, 1))
            self._hevc_alpha = alpha_use(self.stream, b"".join(map(bytes, first)))
            self.timetable = Timetable(self.stream, chain(first, packets))
            tags = {name.lower(): value for name, value in self.stream.metadata.items()}
            self.claims_alpha = tags.get("alpha_mode") == "1" or self._hevc_alpha is not None
            self.is_premultiplied = self._hevc_alpha == "premultiplied"
            self._delay = 0
            self._restart()
            undo.pop_all()

    def _open(self) -> None:
        try:
            container = av.open(
                f"file:{self._file}",
                container_options=_OPTIONS,
                metadata_errors="replace",
            )
        except av.FFmpegError:
            raise InputError(f"{self._file} is not an image, a video or a shader that can be read") from None
        with ExitStack() as undo:
            undo.callback(container.close)
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise InputError(f"{self._file} has no pictures in it")
            if not stream.codec_context:
                raise InputError(f"{self._file} is in a video codec that cannot be decoded")
            check_pixel_count((stream.width, stream.height))
            undo.pop_all()
        self._container, self.stream = container, stream

    def _chosen_codec(self) -> av.VideoCodecContext | LayeredCodec | PaddedCodec:
        codec = self.stream.codec_context
        if codec.name == "dxv":
            return PaddedCodec(self.stream)
        if self.claims_alpha and codec.name in _ALPHA_DECODERS:
            codec = cast(av.VideoCodecContext, av.Codec(_ALPHA_DECODERS[codec.name], "r").create())
        # On several frames at once, FFmpeg's Theora decoder now and then gives wrong pictures.
        codec.thread_type = "SLICE" if codec.name == "theora" else "AUTO"
        return LayeredCodec(self.stream) if self._hevc_alpha and not has_alpha(codec.format) else codec

    def _note_damage(self) -> None:
        if not self._damaged:
            log.warning("%s is damaged; playing what can be read", self._file)
        self._damaged = True

    def _packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        """The video's packets, from the start of the file."""
        return self._joins.closed(self._demuxed(), self._container.format.name)

    def _demuxed(self) -> Iterator["av.Packet[av.VideoStream]"]:
        try:
            yield from (packet for packet in self._container.demux(self.stream) if packet.size)
        except av.FFmpegError:
            self._note_damage()

    def _decoded(self, packets: Iterator["av.Packet[av.VideoStream]"]) -> Iterator[av.VideoFrame]:
        for packet in chain(packets, [None]):  # None drains the decoder
            try:
                frames = self._codec.decode(packet)
            except av.FFmpegError:
                self._note_damage()
                continue
            for frame in frames:
                if frame.is_corrupt:
                    self._note_damage()
                yield frame

    def _numbered(
        self, packets: Iterator["av.Packet[av.VideoStream]"], from_start: bool
    ) -> Iterator[_Numbered]:
        """Where stamps are in decoding order, a frame is known by the packet that pushed it out of the
        decoder, which is a fixed number of packets later than its place.
        """
        table = self.timetable
        number = -1
        if table.in_decoding_order:
            packets = table.restamped(packets, from_start)
        for frame in self._decoded(packets):
            stamp = frame.dts if table.in_decoding_order else frame.pts
            if number < 0 and from_start:
                number = 0
                self._delay = table.number_of(stamp) if table.in_decoding_order and stamp is not None else 0
            elif stamp is not None:
                number = max(table.number_of(stamp) - self._delay, number + 1)
            elif number < 0:
                return  # there is no telling where a seek landed
            else:
                number += 1
            yield _Numbered(number, frame)

    def _begin(self, frames: Iterator[_Numbered], latest: int) -> bool:
        """Takes up `frames` if they begin by frame `latest`."""
        first = next(frames, None)
        if first is None or first.number > latest:
            return False
        self._frames, self._before, self._current, self._next = frames, first, first, next(frames, None)
        return True

    def _reopen(self) -> None:
        self.close()
        self._open()
        self._codec = self._chosen_codec()

    def _restart(self) -> None:
        """Opens the file again, since not every format can seek to its very first frame."""
        self._reopen()
        frames = self._numbered(self._packets(), from_start=True)
        if not (self.timetable.stamps and self._begin(frames, 0)):
            raise InputError(f"{self._file} has no pictures in it that can be decoded")

    def _packets_from(self, key: int) -> Iterator["av.Packet[av.VideoStream]"]:
        stamp = self.timetable.stamps[key]
        if self._joins.are_found:  # its own stamps repeat, so it is read from the start
            self._reopen()
            return dropwhile(lambda packet: packet.pts is None or packet.pts < stamp, self._packets())
        self._container.seek(stamp, stream=self.stream)
        self._codec.flush_buffers()
        return self._demuxed()

    def _seek(self, number: int) -> None:
        for key in filter(None, self.timetable.keys_up_to(number)):  # a file with no index can land late
            with suppress(av.FFmpegError):
                packets = dropwhile(lambda packet: not self.timetable.is_key(packet), self._packets_from(key))
                if self._begin(self._numbered(packets, from_start=False), number):
                    return
        self._restart()

    def frame(self, number: int) -> av.VideoFrame:
        """The frame of that number, or the last before it that could be decoded."""
        keys = self.timetable.keys_up_to(number)
        far_ahead = self._next and keys and keys[0] > self._next.number + _SEEK_PAST
        if number < self._current.number or far_ahead:
            self._seek(number)
        while self._next and self._next.number <= number:
            self._before, self._current, self._next = self._current, self._next, next(self._frames, None)
        return self._current.frame

    def with_neighbours(self, number: int) -> tuple[av.VideoFrame, av.VideoFrame, av.VideoFrame]:
        """A frame between the one before and the one after. At an end it stands for those too."""
        if number and (self._current.number != number or self._before is self._current):
            self.frame(number - 1)
        frame = self.frame(number)
        return self._before.frame, frame, (self._next or self._current).frame

    def close(self) -> None:
        """A codec's threads end only when the last reference to it goes."""
        if container := vars(self).pop("_container", None):
            container.close()
        for name in ("_frames", "_codec", "stream"):
            vars(self).pop(name, None)
