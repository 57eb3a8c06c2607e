"""A file's sound as stereo samples, each at its true time."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, warn_once
from demofx.core.paths import check_file, stamp
from demofx.studio.show.sound import SAMPLE_RATE

Samples = NDArray[np.float32]

# Only real media files: FFmpeg would also follow playlists, to other files and to the network.
_FORMATS = (
    "wav,w64,aiff,caf,au,flac,ape,wv,tta,tak,dsf,iff,voc,mp3,aac,loas,ac3,eac3,dts,dtshd,truehd,amr,mpc,mpc8,"
    "oma,rm,ogg,mov,matroska,avi,mpegts,mpeg,flv,mxf,asf,nut,dv"
)
# Joined .ts files may number their streams differently.
_OPTIONS = {"format_whitelist": _FORMATS, "merge_pmt_versions": "1"}
# The others have no index, or round their times, so that a seek would land a little off.
_SEEKS_EXACTLY = {"wav", "w64", "aiff", "flac", "mp3", "mov", "ogg"}
_PRE_ROLL = 1  # seconds decoded before a start, for the decoder and the resampler to settle
_JITTER = 0.02  # seconds; a frame stamped further than this from its place follows a gap
_LONGEST_GAP = 60  # seconds; a longer one is a clock that was reset
_LONGEST_OVERLAP = 0.5  # seconds; stamps that go back further begin a stream that was joined on
_MOST_PADDING = 0.1  # seconds
_LOUDEST = 4.0  # a lossy master passes 1 a little, and a damaged one by any amount
_PACKETS_UNREAD = 100  # failures in a row, after which a file is given up


@contextmanager
def opened(path: Path) -> Iterator[av.AudioStream]:
    check_file(path)
    try:
        container = av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="replace")
    except av.FFmpegError:
        raise InputError(f"{path} is not a sound or video file that can be read") from None
    with container:
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise InputError(f"{path} has no sound in it")
        if not stream.codec_context:
            raise InputError(f"{path} is in a sound codec that cannot be decoded")
        yield stream


def streams_in(path: Path) -> set[str]:
    """The kinds of stream in a file with sound, such as "audio" and "video". A cover does not count."""
    with suppress(InputError), opened(path) as sound:
        streams = sound.container.streams
        return {
            stream.type for stream in streams if not stream.disposition & av.stream.Disposition.attached_pic
        }
    return set()


def _note_damage(path: Path) -> None:
    warn_once(f"{path} is damaged; playing what can be read")


def _packets(stream: av.AudioStream, path: Path) -> Iterator["av.Packet[av.AudioStream]"]:
    assert isinstance(stream.container, av.container.InputContainer)
    failures = 0
    while failures < _PACKETS_UNREAD:
        try:
            for packet in stream.container.demux(stream):
                if packet.size:
                    failures = 0
                    yield packet
            return
        except av.FFmpegError:
            failures += 1
            _note_damage(path)


def _frames(stream: av.AudioStream, path: Path) -> Generator[av.AudioFrame, None, None]:
    for packet in chain(_packets(stream, path), [None]):  # None drains the decoder
        try:
            yield from stream.codec_context.decode(packet)
        except av.FFmpegError:
            _note_damage(path)


def _stamp(frame: av.AudioFrame, stream: av.AudioStream) -> Fraction | None:
    return None if frame.pts is None or not stream.time_base else frame.pts * stream.time_base


def _origin(stream: av.AudioStream, first: av.AudioFrame | None, path: Path) -> Fraction:
    """The stamp of time 0: that of a video's first picture, or else of the first sample."""
    if first is None:
        raise InputError(f"{path} has no sound in it that can be decoded")
    for video in stream.container.streams.video:
        is_cover = video.disposition & av.stream.Disposition.attached_pic
        if not is_cover and video.start_time is not None and video.time_base:
            return video.start_time * video.time_base
    return _stamp(first, stream) or Fraction(0)


class _Clock:
    """Lays stretches of sound end to end. Only a gap is left to their stamps, since some are rounded."""

    def __init__(self, origin: Fraction) -> None:
        self.end = 0.0  # seconds
        self.has_restarted = False
        self._shift = -float(origin)
        self._run_start: float | None = None

    def place(self, stamp: Fraction | float | None, seconds: float) -> float:
        """Gives the start of the unbroken run that it belongs to."""
        time = self.end if stamp is None else float(stamp) + self._shift
        if self._run_start is None or _JITTER < time - self.end < _LONGEST_GAP:
            self._run_start = self.end = time
        elif not -_LONGEST_OVERLAP < time - self.end < _LONGEST_GAP:
            self._shift += self.end - time
            self.has_restarted = True
        self.end += seconds
        return self._run_start


class _Extent(NamedTuple):
    length: int  # flicks
    is_joined: bool  # whether its clock starts again part way, so that it cannot seek


def _stated_length(stream: av.AudioStream, rate: int, origin: Fraction) -> Fraction:
    assert stream.time_base and isinstance(stream.container, av.container.InputContainer)
    if not stream.duration:
        return Fraction(stream.container.duration or 0, av.time_base) - origin
    end = ((stream.start_time or 0) + stream.duration) * stream.time_base
    if stream.container.format.name == "ogg":  # its length is the last sample's number, with Opus's pre-skip
        end -= Fraction(stream.codec_context.delay, rate)
    return end - origin


@lru_cache(maxsize=64)
def _measured(path: Path, version: object) -> _Extent:
    """Measures a track by its packets.

    The header only refines that, since it knows of the encoder's padding.
    """
    with opened(path) as stream, closing(_frames(stream, path)) as frames:
        first = next(frames, None)
        origin = _origin(stream, first, path)
        assert first and stream.time_base
        clock, step = _Clock(origin), float(stream.time_base)
        clock.place(_stamp(first, stream), usual := first.samples / first.sample_rate)
        for packet in _packets(stream, path):
            clock.place(
                None if packet.pts is None else packet.pts * step, (packet.duration or 0) * step or usual
            )
        stated = _stated_length(stream, first.sample_rate, origin)
    seconds = stated if abs(stated - clock.end) < _MOST_PADDING else clock.end
    return _Extent(max(round(seconds * SECOND), 0), clock.has_restarted)


def _extent_of(path: Path) -> _Extent:
    return _measured(path, stamp(path))


def length_of(path: Path) -> int:
    """A track's length, in flicks."""
    return _extent_of(path).length


def _stereo_weights(layout: av.AudioLayout) -> Samples:
    """(channels, 2), after ITU-R BS.775 but with the LFE, which FFmpeg's own mix leaves out."""
    count, names = layout.nb_channels, [channel.name for channel in layout.channels]
    if count <= 2:
        return np.eye(2, dtype="f4") if count == 2 else np.ones((1, 2), "f4")
    if layout.name.endswith("channels"):  # they have no places
        sides = np.eye(2, dtype="f4")[np.arange(count) % 2]
        return np.asarray(sides / sides.sum(axis=0), "f4")
    sides = np.array(
        [{"L": (1, 0), "R": (0, 1)}.get(re.sub("(?<=F[LR])C", "", name)[-1], (1, 1)) for name in names]
    )
    return np.asarray(sides * [[1 if name in ("FL", "FR") else 0.5**0.5] for name in names], "f4")


def _resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """A broadcast may change its rate or its channels part way."""
    for _, alike in groupby(
        frames,
        lambda block: (block.sample_rate, block.format.name, block.layout.name, block.layout.nb_channels),
    ):
        resampler, weights = av.AudioResampler("flt", None, rate, frame_size=8192), None
        for frame in chain(alike, [None]):
            if frame:
                frame.pts = None
            for mixed in resampler.resample(frame):
                weights = _stereo_weights(mixed.layout) if weights is None else weights
                yield np.nan_to_num(np.asarray(mixed.to_ndarray(), "f4")).reshape(-1, len(weights)) @ weights


def _silence(count: int, rate: int) -> Iterator[Samples]:
    return (np.zeros((min(rate, count - at), 2), "f4") for at in range(0, count, rate))


def _placed(
    frames: Iterable[av.AudioFrame], stream: av.AudioStream, origin: Fraction, rate: int
) -> Iterator[tuple[int, Samples]]:
    """Blocks with the number of their first sample."""
    clock, step = _Clock(origin), float(stream.time_base or 0)

    def start_of_run(frame: av.AudioFrame) -> float:
        return clock.place(None if frame.pts is None else frame.pts * step, frame.samples / frame.sample_rate)

    for start, run in groupby(frames, start_of_run):
        at = round(start * rate)
        for block in _resampled(run, rate):
            yield at, block
            at += len(block)


def stereo_blocks(
    path: Path, start_flicks: int, rate: int, exact: bool = True
) -> Generator[Samples, None, None]:
    """Blocks of (n, 2) samples from that time to the end. What is lost to damage is silence.

    To be `exact`, some formats are decoded from their beginning. Otherwise a start may be milliseconds off.
    """
    with opened(path) as stream:
        frames = _frames(stream, path)
        first = next(frames, None)
        origin = _origin(stream, first, path)
        assert first and stream.time_base and isinstance(stream.container, av.container.InputContainer)
        wanted: Iterable[av.AudioFrame] = chain([first], frames)
        early = Fraction(start_flicks, SECOND) - _PRE_ROLL
        can_seek = not exact or stream.container.format.name.split(",")[0] in _SEEKS_EXACTLY
        if early > 0 and can_seek and not _extent_of(path).is_joined:
            with suppress(av.FFmpegError):
                stream.container.seek(int((origin + early) / stream.time_base), stream=stream)
                wanted = _frames(stream, path)
        position = round(Fraction(start_flicks * rate, SECOND))
        try:
            for at, block in _placed(wanted, stream, origin, rate):
                yield from _silence(at - position, rate)
                if len(fresh := block[max(position - at, 0) :]):
                    yield np.nan_to_num(fresh).clip(-_LOUDEST, _LOUDEST)
                position = max(position, at + len(block))
        except av.FFmpegError as error:
            raise InputError(f"cannot mix the sound of {path} to stereo: {error.strerror}") from None


def even_blocks(blocks: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The same samples, `size` at a time. The last block is filled up with silence."""
    held, count = [], 0
    for block in blocks:
        held.append(block)
        count += len(block)
        if count >= size:
            joined = np.concatenate(held)
            count %= size
            held = [joined[len(joined) - count :]]
            yield from (joined[at : at + size] for at in range(0, len(joined) - count, size))
    if count:
        yield np.concatenate([*held, np.zeros((size - count, 2), "f4")])


def excerpts(path: Path, count: int, size: int) -> Iterator[Samples]:
    """Excerpts of `size` samples, from even steps through a track.

    Joined streams cannot seek, so give their start.
    """
    extent = _extent_of(path)
    length = min(extent.length, 30 * SECOND) if extent.is_joined else extent.length
    for start in range(length // count // 2, length, max(length // count, 3 * SECOND)):
        with closing(stereo_blocks(path, start, SAMPLE_RATE, exact=False)) as blocks:
            yield from islice(even_blocks(blocks, size), 1)
