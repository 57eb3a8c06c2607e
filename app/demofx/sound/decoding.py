"""A file's sound as stereo samples, each at its true time."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, log
from demofx.core.paths import file_size

Samples = NDArray[np.float32]

# Only real media files: FFmpeg would also follow playlists, to other files and to the network.
_FORMATS = (
    "wav,w64,aiff,caf,au,flac,ape,wv,tta,tak,dsf,iff,voc,mp3,aac,loas,ac3,eac3,dts,dtshd,truehd,amr,mpc,mpc8,"
    "oma,rm,ogg,mov,matroska,avi,mpegts,mpeg,flv,mxf,asf,nut,dv"
)
# The others have no index, or round their times, so that a seek would land a little off.
_SEEKS_EXACTLY = {"wav", "w64", "aiff", "flac", "mp3", "mov", "ogg"}
_PRE_ROLL = 1  # seconds decoded before a start, for the decoder and the resampler to settle
_JITTER = 0.02  # seconds; a frame stamped further than this from its place follows a gap
_LONGEST_GAP = 60  # seconds; a longer one is a clock that was reset
_LOUDEST = 4.0  # a lossy master passes 1 a little, and a damaged one by any amount
_PACKETS_UNREAD = 100  # failures in a row, after which a file is given up


@contextmanager
def _opened(path: Path) -> Iterator[av.AudioStream]:
    file_size(path)
    try:
        container = av.open(
            f"file:{path}", container_options={"format_whitelist": _FORMATS}, metadata_errors="replace"
        )
    except av.FFmpegError:
        raise InputError(f"{path} is not a sound or video file that can be read") from None
    with container:
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream):
            raise InputError(f"{path} has no sound in it")
        if not stream.codec_context:
            raise InputError(f"{path} is in a sound codec that cannot be decoded")
        yield stream


@lru_cache(maxsize=16)  # once a file, though it is read to be played, analysed and exported
def _note_damage(path: Path) -> None:
    log.warning("%s is damaged; playing what can be read", path)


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


def length_of(path: Path) -> int:
    """In flicks. The packets are counted only where a header does not say, or may have been guessed."""
    with _opened(path) as stream, closing(_frames(stream, path)) as frames:
        first = next(frames, None)
        origin = _origin(stream, first, path)
        assert first and stream.time_base and isinstance(stream.container, av.container.InputContainer)
        name = stream.container.format.name
        is_stated = name not in ("mp3", "aac") or bool(stream.start_time)  # an MP3's header gives its delay
        if stream.duration and is_stated:
            end = ((stream.start_time or 0) + stream.duration) * stream.time_base
            if name == "ogg":  # its length is the last sample's number, with Opus's pre-skip
                end -= Fraction(stream.codec_context.delay, first.sample_rate)
        elif stream.container.duration and is_stated:
            end = Fraction(stream.container.duration, av.time_base)
        else:
            end = (_stamp(first, stream) or 0) + Fraction(first.samples, first.sample_rate)
            for packet in _packets(stream, path):
                end = max(end, ((packet.pts or 0) + (packet.duration or 0)) * stream.time_base)
        return max(round((end - origin) * SECOND), 0)


def _stereo(frame: av.AudioFrame) -> Samples:
    samples = np.asarray(frame.to_ndarray(), "f4").reshape(-1, frame.layout.nb_channels)
    if samples.shape[1] > 2:
        return np.stack([samples[:, side::2].mean(axis=1) for side in (0, 1)], axis=1)
    return np.repeat(samples, 2 // samples.shape[1], axis=1)


def _resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[Samples]:
    """A broadcast may change its rate or its channels part way."""
    for (*_, layout, channels), alike in groupby(
        frames, lambda one: (one.sample_rate, one.format.name, one.layout.name, one.layout.nb_channels)
    ):
        # FFmpeg would make mono quieter, and cannot mix channels that have no places, as in "9 channels".
        is_surround = channels > 2 and not layout.endswith("channels")
        resampler = av.AudioResampler("flt", "stereo" if is_surround else None, rate, frame_size=8192)
        for frame in chain(alike, [None]):
            if frame:
                frame.pts = None
            yield from map(_stereo, resampler.resample(frame))


def _silence(count: int, rate: int) -> Iterator[Samples]:
    return (np.zeros((min(rate, count - at), 2), "f4") for at in range(0, count, rate))


def _placed(
    frames: Iterable[av.AudioFrame], stream: av.AudioStream, origin: Fraction, rate: int
) -> Iterator[tuple[int, Samples]]:
    """Blocks with the number of their first sample. Only a gap is left to the stamps: some are rounded."""
    run_start, end, shift = None, 0.0, -float(origin)

    def start_of_run(frame: av.AudioFrame) -> float | None:
        nonlocal run_start, end, shift
        time = end if frame.pts is None else frame.pts * seconds_a_step + shift
        if run_start is None or _JITTER < time - end < _LONGEST_GAP:
            run_start = end = time
        elif abs(time - end) >= _LONGEST_GAP:
            shift += end - time
        end += frame.samples / frame.sample_rate
        return run_start

    seconds_a_step = float(stream.time_base or 0)
    for start, run in groupby(frames, start_of_run):
        at = round((start or 0) * rate)
        for block in _resampled(run, rate):
            yield at, block
            at += len(block)


def stereo_blocks(
    path: Path, start_flicks: int, rate: int, exact: bool = True
) -> Generator[Samples, None, None]:
    """Blocks of (n, 2) samples from that time to the end. What is lost to damage is silence.

    To be `exact`, some formats are decoded from their beginning. Otherwise a start may be milliseconds off.
    """
    with _opened(path) as stream:
        frames = _frames(stream, path)
        first = next(frames, None)
        origin = _origin(stream, first, path)
        assert first and stream.time_base and isinstance(stream.container, av.container.InputContainer)
        wanted: Iterable[av.AudioFrame] = chain([first], frames)
        early = Fraction(start_flicks, SECOND) - _PRE_ROLL
        if early > 0 and (not exact or stream.container.format.name.split(",")[0] in _SEEKS_EXACTLY):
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
