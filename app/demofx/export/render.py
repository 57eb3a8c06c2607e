"""`render` is `demofx render` as one call."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Unpack

import moderngl

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, located, log, quoted
from demofx.core.params import Number
from demofx.core.paths import FRAME_NUMBER, StrPath, absolute
from demofx.core.show import Show
from demofx.effects.picture import Drawn
from demofx.export.formats import (
    GIF_FPS,
    VIDEO_FORMATS,
    check_even,
    choose_format,
    warn_of_players,
    with_clean_ends,
)
from demofx.export.pipeline import Planes, Writer, deliver
from demofx.export.planes import Layout, Srgb, planes
from demofx.export.shutter import exposed
from demofx.export.stills import (
    STILL_FORMATS,
    SequenceSink,
    check_still,
    save_still,
    still_layout,
)
from demofx.export.timeline import (
    Progress,
    Quantity,
    Timeline,
    blended_loop,
    frames,
    nearest_frame,
    parse_rate,
    parse_seconds,
)
from demofx.files.saving import check_output
from demofx.gl.context import is_software, renderer_name
from demofx.loading import QUALITY, load
from demofx.options import Options
from demofx.renderer import Renderer

STILL_TIME = 4
FPS = 60
_SHUTTER = Number("shutter", 0, "Degrees", 0, 360)
_SHUTTER_SAMPLES = {"draft": 6, "full": 16}


def _refuse(reason: str, **options: object) -> None:
    """An option that would be ignored is a mistake."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}")


def _timeline(
    show: Show, start: Quantity | None, duration: Quantity | None, rate: Fraction, loop: bool
) -> Timeline:
    """Both ends go to the nearest frame of one grid, so that parts cut anywhere make the whole."""
    begins = parse_seconds(start or 0, "--start")
    if duration is not None:
        ends = begins + parse_seconds(duration, "--duration")
    elif not show.length:
        raise InputError("a video needs --duration, in seconds")
    elif (ends := Fraction(show.length, SECOND)) <= begins:
        raise InputError(f"--start is past the end at {float(ends):g} s; give a --duration")
    first = nearest_frame(begins, rate)
    last = first + nearest_frame(ends - begins, rate) if loop else nearest_frame(ends, rate)
    return Timeline(range(first, last), rate)


def _for_yuv(renderer: Renderer, moments: list[int]) -> Drawn | Srgb:
    renderer.advance_to(moments[0])
    return Srgb(texture) if (texture := renderer.draw_srgb()) else renderer.draw()


def _warn_of_missing_scenes(show: Show, end: int | None) -> None:
    """`end` is that of the track, where that ends the render."""
    cues = {event.cue.number: event.time for event in reversed(show.events) if event.cue} | {show.current: 0}
    if untimed := sorted(show.scenes.keys() - cues.keys()):
        log.warning(f"these scenes have no `at`, and so are not in the render: {quoted(untimed)[1:-1]}")
    if late := sorted(number for number, time in cues.items() if end and time >= end):
        log.warning(f"these scenes come after the end, and so are not in the render: {quoted(late)[1:-1]}")


@contextmanager
def _standard_output() -> Iterator[Writer]:
    if sys.stdout is None or sys.stdout.isatty():
        raise InputError("-o - writes raw RGBA; pipe it to a program or a file")

    def write(frame: Planes) -> None:
        sys.stdout.buffer.write(frame[0].data)
        sys.stdout.buffer.flush()

    try:
        yield write
    except OSError as error:
        raise DemofxError(f"cannot write to standard output: {error.strerror}") from None


@contextmanager
def _expecting_alpha(write: Writer, layout: Layout) -> Iterator[Writer]:
    opaque, top = True, 2**layout.bits - 1

    def look_and_write(frame: Planes) -> None:
        nonlocal opaque
        opaque = opaque and bool(frame[-1][..., -1].min() >= top)
        write(frame)

    yield look_and_write
    if opaque:
        log.warning(
            "--alpha changed nothing: the picture is opaque. Smoke, trails and ISF shaders have alpha"
        )


def render(
    effect: StrPath | Show,
    output: StrPath,
    *,
    time: Quantity | None = None,
    duration: Quantity | None = None,
    start: Quantity | None = None,
    fps: Quantity | None = None,
    loop: bool = False,
    shutter: float = 0,
    bits: int | None = None,
    codec: str | None = None,
    crf: float | None = None,
    encoder_preset: str | None = None,
    force: bool = False,
    device: int | None = None,
    progress: Progress = lambda *_: None,
    ctx: moderngl.Context | None = None,
    **options: Unpack[Options],
) -> None:
    """Writes a still, a video, a numbered sequence ("frames/%05d.png") or raw RGBA on stdout ("-").

    The extension picks the format. All that can be checked is checked before the first frame.
    """
    show, alpha = load(effect, **options), options.get("alpha", False)
    if show.audio:
        from demofx.sound.opening import is_track
        from demofx.sound.track import Track

        if not is_track(show.audio):
            raise InputError(f"a render needs --audio to be a file, and there is no {quoted(show.audio)}")
        with closing(Track(Path(show.audio))) as track:
            show = replace(show, length=show.length or track.length)
    elif show.events and not show.length:  # the last scene lasts as long as the others do on average
        show = replace(show, length=show.events[-1].time * (len(show.events) + 1) // len(show.events))
    raw, path = str(output) == "-", absolute(output)
    extension = path.suffix.lower()
    if not raw and extension not in STILL_FORMATS | VIDEO_FORMATS:
        known = ", ".join(STILL_FORMATS | VIDEO_FORMATS)
        raise InputError(f"cannot tell a format from the name {quoted(path.name)}; end it in one of {known}")
    numbered = extension in STILL_FORMATS and bool(FRAME_NUMBER.search(path.name))
    may_move = raw or numbered or extension in VIDEO_FORMATS
    may_be_still = raw or (extension in STILL_FORMATS and not numbered)
    moves = may_move and not (may_be_still and duration is None and (time is not None or not show.length))
    is_video = moves and not raw and not numbered
    if not raw and not numbered:
        check_output(path, force)
    if not is_video:
        _refuse("is for video files", codec=codec, crf=crf, encoder_preset=encoder_preset)

    if moves:
        _refuse("is for a still; a video begins at --start", time=time)
        rate = parse_rate((GIF_FPS if extension == ".gif" else FPS) if fps is None else fps)
        if extension == ".gif" and rate > GIF_FPS:
            raise InputError(f"a GIF plays at {GIF_FPS} fps at most; give a lower --fps")
        timeline = _timeline(show, start, duration, rate, loop)
        if not timeline.numbers:
            message = f"so short a duration has no frames at {float(rate):g} fps"
            if not numbered:
                raise InputError(message)
            log.warning(message)  # it may be one part of a longer job
            return
    else:
        reason = "needs --duration" if may_move else "is for a video, or a sequence such as frames/%05d.png"
        _refuse(reason, duration=duration, start=start, fps=fps, loop=loop)
        timeline = Timeline(
            range(1), Fraction(FPS), flicks(parse_seconds(STILL_TIME if time is None else time, "--time"))
        )
    with located("--shutter"):
        samples = _SHUTTER_SAMPLES[str(QUALITY.parse(options.get("quality") or QUALITY.default))]
        timeline = replace(timeline, shutter=_SHUTTER.parse(shutter) / 360, samples=samples)
    video = choose_format(extension, codec, crf, encoder_preset, alpha, bits) if is_video else None
    layout = video.layout if video else still_layout("" if raw else extension, bits)
    if video and loop and crf is None:
        video = with_clean_ends(video, len(timeline.numbers))

    with ExitStack() as stack:
        open_renderer = partial(
            Renderer, show, scale=options.get("scale", 1), quality=options.get("quality"), alpha=alpha
        )
        renderer = stack.enter_context(
            open_renderer(
                ctx=ctx, device=device, loop=len(timeline.numbers) / timeline.rate if loop else None
            )
        )
        draw = _for_yuv if layout.subsampling and not timeline.shutter else exposed
        pictures: Iterator[Drawn | Srgb] = frames(renderer, timeline, progress, draw)
        if loop and not renderer.loops_exactly:
            pictures = blended_loop(
                renderer, stack.enter_context(open_renderer(ctx=renderer.ctx)), timeline, progress
            )

        write: Writer
        if video:
            from demofx.export.video import video_file  # PyAV loads only for a video

            check_even(video, renderer.size)
            warn_of_players(video, renderer.size, timeline.rate)
            write = stack.enter_context(
                video_file(path, video, renderer.size, timeline, show.audio, force)
            ).write
        elif raw:
            write = stack.enter_context(_standard_output())
        else:
            check_still(path, renderer.size, alpha)
            write = (
                SequenceSink(path, timeline.numbers, alpha, force).write
                if numbered
                else partial(save_still, path=path, alpha=alpha, force=force)
            )
        if alpha:
            write = stack.enter_context(_expecting_alpha(write, layout))
        if ctx is None and is_software(name := renderer_name(renderer.ctx)):
            advice = "; --quality draft is quicker" * (renderer.quality != "draft")
            log.warning(f"rendering on software GL ({name}), which is slow{advice}")
        if moves and not show.is_take:
            _warn_of_missing_scenes(show, show.length if duration is None else None)
        if show.audio and extension == ".gif":
            log.warning("a GIF has no sound; the picture still moves to it")
        deliver((planes(renderer.gpu, picture, layout, alpha) for picture in pictures), write)
