"""Stills and video. `render` is `demofx render` as one call."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from functools import partial

import moderngl

from demofx.clock import SECOND, flicks
from demofx.errors import DemofxError, InputError, log, quoted
from demofx.export.formats import GIF_FPS, VIDEO_FORMATS, check_even, choose_format, with_clean_ends
from demofx.export.pipeline import deliver
from demofx.export.stills import FRAME_NUMBER, STILL_FORMATS, SequenceSink, check_still, save_still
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
from demofx.files import StrPath, absolute, check_output
from demofx.gl.context import is_software, renderer_name
from demofx.loading import load_scene
from demofx.renderer import Renderer
from demofx.scene import Scene
from demofx.sizes import Size
from demofx.sources.clip import Pixels

STILL_TIME = 4
FPS = 60

Writer = Callable[[Pixels], None]


def _refuse(reason: str, **options: object) -> None:
    """An option that would be ignored is a mistake."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}")


def _timeline(
    scene: Scene, start: Quantity | None, duration: Quantity | None, rate: Fraction, loop: bool
) -> Timeline:
    """Both ends go to the nearest frame of one grid, so that parts cut anywhere make the whole."""
    begins = parse_seconds(start or 0, "--start")
    if duration is not None:
        ends = begins + parse_seconds(duration, "--duration")
    elif not scene.length:
        raise InputError("a video needs --duration, in seconds")
    elif (ends := Fraction(scene.length, SECOND)) <= begins:
        raise InputError(f"--start is past the take's end at {float(ends):g} s; give a --duration")
    first = nearest_frame(begins, rate)
    last = first + nearest_frame(ends - begins, rate) if loop else nearest_frame(ends, rate)
    return Timeline(range(first, last), rate)


@contextmanager
def _standard_output() -> Iterator[Writer]:
    if sys.stdout is None or sys.stdout.isatty():
        raise InputError("-o - writes raw RGBA; pipe it to a program or a file")

    def write(pixels: Pixels) -> None:
        sys.stdout.buffer.write(pixels.data)
        sys.stdout.buffer.flush()

    try:
        yield write
    except OSError as error:
        raise DemofxError(f"cannot write to standard output: {error.strerror}") from None


@contextmanager
def _expecting_alpha(write: Writer) -> Iterator[Writer]:
    opaque = True

    def look_and_write(pixels: Pixels) -> None:
        nonlocal opaque
        opaque = opaque and bool(pixels[..., 3].min() == 255)
        write(pixels)

    yield look_and_write
    if opaque:
        log.warning(
            "--alpha changed nothing: the picture is opaque. Smoke, trails and ISF shaders have alpha"
        )


def render(
    effect: StrPath,
    output: StrPath,
    *,
    time: Quantity | None = None,
    duration: Quantity | None = None,
    start: Quantity | None = None,
    fps: Quantity | None = None,
    loop: bool = False,
    size: Size | str | None = None,
    classic: bool | None = None,
    seed: int | None = None,
    preset: StrPath | None = None,
    params: Mapping[str, object] | None = None,
    scale: float = 1.0,
    alpha: bool = False,
    codec: str | None = None,
    crf: float | None = None,
    encoder_preset: str | None = None,
    force: bool = False,
    device: int | None = None,
    progress: Progress = lambda *_: None,
    ctx: moderngl.Context | None = None,
) -> None:
    """Writes a still, a video, a numbered sequence ("frames/%05d.png") or raw RGBA on stdout ("-").

    The extension picks the format. All that can be checked is checked before the first frame.
    """
    scene = load_scene(effect, preset=preset, classic=classic, seed=seed, size=size, params=params)
    raw, path = str(output) == "-", absolute(output)
    extension = path.suffix.lower()
    if not raw and extension not in STILL_FORMATS | VIDEO_FORMATS:
        known = ", ".join(STILL_FORMATS | VIDEO_FORMATS)
        raise InputError(f"cannot tell a format from the name {quoted(path.name)}; end it in one of {known}")
    numbered = extension in STILL_FORMATS and bool(FRAME_NUMBER.search(path.name))
    may_move = raw or numbered or extension in VIDEO_FORMATS
    may_be_still = raw or (extension in STILL_FORMATS and not numbered)
    moves = may_move and not (may_be_still and duration is None and (time is not None or not scene.length))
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
        timeline = _timeline(scene, start, duration, rate, loop)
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
    video = choose_format(extension, codec, crf, encoder_preset, alpha) if is_video else None
    if video and loop and crf is None:
        video = with_clean_ends(video, len(timeline.numbers))

    with ExitStack() as stack:
        open_renderer = partial(Renderer, scene, scale=scale, alpha=alpha)
        renderer = stack.enter_context(
            open_renderer(
                ctx=ctx, device=device, loop=len(timeline.numbers) / timeline.rate if loop else None
            )
        )
        pictures = frames(renderer, timeline, progress)
        if loop and not renderer.loops_exactly:
            pictures = blended_loop(
                renderer, stack.enter_context(open_renderer(ctx=renderer.ctx)), timeline, progress
            )

        write: Writer
        if video:
            from demofx.export.video import video_file  # PyAV loads only for a video

            check_even(video, renderer.size)
            write = stack.enter_context(video_file(path, video, renderer.size, timeline.rate, force)).write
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
            write = stack.enter_context(_expecting_alpha(write))
        if ctx is None and is_software(name := renderer_name(renderer.ctx)):
            log.warning(f"rendering on software GL ({name}); a graphics card is many times faster")
        deliver(renderer.ctx, pictures, renderer.size, write)
