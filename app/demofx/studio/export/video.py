"""Video files, through PyAV."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange

from demofx.core.clock import SECOND, TICK
from demofx.core.errors import DemofxError, InputError
from demofx.core.sizes import Size
from demofx.studio.export.formats import VideoFormat
from demofx.studio.export.pipeline import Planes, wait_uninterrupted
from demofx.studio.export.timeline import Timeline
from demofx.studio.files.saving import draft_for, drafting, publish, set_aside
from demofx.studio.sound.muxing import ENCODERS, Sounding, Soundtrack

_BT709 = 1  # FFmpeg's number for its matrix, its primaries and its transfer alike


def _tag_filter(size: Size, rate: Fraction, pixels: str) -> av.filter.Graph:
    """ProRes tags each frame, and PyAV 15, the last for macOS 13, cannot."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=size[0], height=size[1], format=av.VideoFormat(pixels), time_base=1 / rate
    )
    tags = graph.add("setparams", "range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709")
    graph.link_nodes(source, tags, graph.add("buffersink")).configure()
    return graph


def _palette_filter(size: Size, rate: Fraction) -> av.filter.Graph:
    """Fits a palette to each frame. One for the whole clip would need every frame in memory."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=size[0], height=size[1], format=av.VideoFormat("rgba"), time_base=1 / rate
    )
    split, fit = graph.add("split"), graph.add("palettegen", "stats_mode=single")
    apply = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=3")  # ordered dither does not crawl
    source.link_to(split)
    split.link_to(apply, 0, 0)
    split.link_to(fit, 1, 0)
    fit.link_to(apply, 0, 1)
    apply.link_to(graph.add("buffersink"))
    graph.configure()
    return graph


@contextmanager
def _ffmpeg_errors() -> Iterator[list[tuple[int, str, str]]]:
    """What FFmpeg logs meanwhile. Only there does it give a cause, such as too old a driver."""
    usual = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as said:
            yield said
    finally:
        av.logging.set_level(usual)


class VideoSink:
    def __init__(
        self,
        container: av.container.OutputContainer,
        video: VideoFormat,
        size: Size,
        timeline: Timeline,
        sound: Sounding,
    ) -> None:
        rate, start = timeline.rate, timeline.time(timeline.numbers.start)
        self.count = 0
        self._container, self._video, self._rate = container, video, rate
        if video.encoder not in av.codecs_available:
            advice = "; --codec h264 works everywhere" if video.needs else ""
            raise InputError(f"this system's PyAV was built with no {video.name} encoder{advice}")
        if video.encoder == "dxv" and av.library_versions["libavcodec"] < (62,) and any(n % 16 for n in size):
            raise InputError("this release of PyAV spoils DXV unless 16 divides both sides; upgrade it")
        stream = container.add_stream(video.encoder, rate, video.options)
        assert isinstance(stream, av.VideoStream)
        self._stream = stream
        stream.width, stream.height = size
        stream.pix_fmt = video.frame_pixels
        encoder = stream.codec_context
        encoder.thread_type = "AUTO"
        if video.tag:
            encoder.codec_tag = video.tag
        self._filter = _palette_filter(size, rate) if video.pixels == "pal8" else None
        if video.layout.subsampling:
            encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
            encoder.color_range = ColorRange.MPEG
            self._filter = _tag_filter(size, rate, video.frame_pixels)
        with _ffmpeg_errors() as said:
            try:
                encoder.open()
            except av.FFmpegError as error:
                cause = "; ".join(message.strip() for _, _, message in said) or error.strerror
                advice = f"; it needs {video.needs}, and --codec h264 works everywhere" if video.needs else ""
                raise InputError(
                    f"{video.name} cannot be encoded at {size[0]}x{size[1]} and {rate} fps: {cause}{advice}"
                ) from None
        self._sound = None
        if any(played.track for _, played in sound.music) and video.container in ENCODERS:
            self._sound = Soundtrack(container, sound, start, timeline.time(timeline.numbers.stop) - start)
        container.start_encoding()

    def _filled(self, planes: Planes) -> av.VideoFrame:
        if not self._video.layout.subsampling:
            return av.VideoFrame.from_numpy_buffer(planes[0], "rgba")
        frame = av.VideoFrame(self._stream.width, self._stream.height, self._video.frame_pixels)
        for plane, levels in zip(frame.planes, planes, strict=True):
            padded = np.frombuffer(memoryview(plane), levels.dtype).reshape(len(levels), -1)
            padded[:, : levels[0].size] = levels.reshape(len(levels), -1)
        return frame

    def frame_of(self, planes: Planes) -> av.VideoFrame:
        frame = self._filled(planes)
        frame.pts, frame.time_base = self.count, 1 / self._rate
        if self._filter:
            self._filter.vpush(frame)
            frame = self._filter.vpull()
        return frame

    def write(self, planes: Planes) -> None:
        self._container.mux(self._stream.encode(self.frame_of(planes)))
        if self._sound:  # its volume is known only as far as the last tick before this frame
            self._sound.write_until(round(self.count * SECOND / self._rate) - TICK)
        self.count += 1

    def flush(self) -> None:
        """The encoder holds many frames back."""
        if self._sound:
            self._sound.write_until(round(self.count * SECOND / self._rate))
            self._sound.flush()
        for packet in self._stream.encode(None):
            if self.count <= 2:  # x265 leaves this unset until it has seen a third frame
                packet.dts = packet.pts
            self._container.mux(packet)


def _index_first(draft: Path) -> None:
    """Turns a fragmented MP4 into the plain one that editors and browsers like best."""
    with (
        drafting(draft, force=True) as plain,
        av.open(f"file:{draft}") as source,
        av.open(f"file:{plain}", "w", "mp4", container_options={"movflags": "+faststart+write_colr"}) as copy,
    ):
        streams = [copy.add_stream_from_template(stream, opaque=True) for stream in source.streams]
        for stream, original in zip(streams, source.streams, strict=True):
            stream.codec_context.codec_tag = original.codec_context.codec_tag
        for packet in source.demux():
            if packet.size:
                packet.stream = streams[packet.stream.index]
                copy.mux(packet)


@contextmanager
def video_file(
    path: Path,
    video: VideoFormat,
    size: Size,
    timeline: Timeline,
    sound: Sounding,
    force: bool,
) -> Iterator[VideoSink]:
    """`path` is only ever a whole video. After any failure, what there is is kept as NAME.partial.EXT."""
    draft, sink = draft_for(path), None
    container = av.open(f"file:{draft}", "w", video.container, container_options=video.container_options)

    def close() -> None:
        with container:
            if sink and sink.count:
                sink.flush()
        if sink and sink.count and video.container == "mp4":
            with suppress(DemofxError):  # with no room for a copy, the fragmented file serves
                _index_first(draft)

    def keep_partial(error: BaseException, is_whole: bool) -> None:
        if sink and sink.count and draft.exists() and draft.stat().st_size:
            partial = set_aside(draft, path.with_suffix(f".partial{path.suffix}"))
            error.add_note(f"kept {f'{sink.count} frames' if is_whole else 'what was written'} in {partial}")
        else:
            draft.unlink(missing_ok=True)

    failure: BaseException | None = None
    try:
        yield (sink := VideoSink(container, video, size, timeline, sound))
    except BaseException as error:
        failure = error
    is_whole = not isinstance(failure, av.FFmpegError)
    try:
        with ThreadPoolExecutor(1) as thread:
            wait_uninterrupted(thread.submit(close))
    except av.FFmpegError as error:
        failure, is_whole = failure or error, False
    if failure is None:
        publish(draft, path, force)
        return
    if isinstance(failure, av.FFmpegError):
        failure = DemofxError(f"cannot write {path}: {failure.strerror}")
    keep_partial(failure, is_whole)
    raise failure
