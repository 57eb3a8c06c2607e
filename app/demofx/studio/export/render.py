"""`render` is `demofx render` as one call."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Unpack

import moderngl

from demofx.core.clock import TICK
from demofx.core.effect.driver import Driver
from demofx.core.effect.frames import Frame
from demofx.core.errors import DemofxError, InputError, log, quoted
from demofx.core.gl.context import is_software, renderer_name
from demofx.core.paths import StrPath
from demofx.studio.export.formats import check_sides, choose_format, warn_of_players, with_clean_ends
from demofx.studio.export.pipeline import Planes, Writer, deliver
from demofx.studio.export.plan import Output, Timing, refuse
from demofx.studio.export.planes import Layout, Srgb, plane_maker
from demofx.studio.export.stills import SequenceSink, check_still, save_still, still_layout
from demofx.studio.export.timeline import Quantity, blended_loop, exposed, frames
from demofx.studio.files.saving import check_output
from demofx.studio.opening.library import Library
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import QUALITY, length_of_show, load_among
from demofx.studio.opening.sounds import with_samples_in_a_file
from demofx.studio.progress import Progress, unreported
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.studio_renderer import StudioRenderer

_SMALL_ROWS = 180  # the README's size for a trial; a smaller picture shows too little


def _with_length(show: Show) -> Show:
    if show.audio and not is_track(show.audio):
        raise InputError(f"a render needs --audio to be a file, and there is no {quoted(show.audio)}")
    return replace(show, length=length_of_show(show))


def _for_yuv(renderer: StudioRenderer, moments: list[int]) -> Frame | Srgb:
    renderer.advance_to(moments[0])
    return Srgb(texture) if (texture := renderer.draw_srgb()) else renderer.draw()


def _volumes_of(renderer: StudioRenderer) -> list[tuple[int, float]]:
    """A list that gets the time and the show's volume at each tick from now on."""
    player, volumes = renderer.player, [(renderer.time, renderer.player.volume())]
    player.on_tick = lambda tick: volumes.append((tick, player.volume()))
    return volumes


def _warn_of_missing_scenes(show: Show, end: int | None) -> None:
    """`end` is that of the track, where that ends the render."""
    cues = show.times | {show.current: 0}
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
    progress: Progress = unreported,
    ctx: moderngl.Context | None = None,
    driver: type[Driver] | None = None,
    **options: Unpack[Options],
) -> None:
    """Writes a still, a video, a numbered sequence ("frames/%05d.png") or raw RGBA on stdout ("-").

    The extension picks the format. All that can be checked is checked before the first frame.
    """
    options, samples = with_samples_in_a_file(options)
    target, timing = Output.named(output), Timing(time, start, duration, fps, loop, shutter)
    library, alpha = Library(driver, effect), options.get("alpha", False)
    show = _with_length(load_among(effect, None, options, library, progress, timing.span(target)))
    timing = timing.from_start_of(show, target)
    path, moves = target.path, timing.moves(show, target)
    is_video = moves and target.is_one_file
    if target.is_one_file:
        check_output(path, force)
    if not is_video:
        refuse("is for video files", codec=codec, crf=crf, encoder_preset=encoder_preset)
    timeline = timing.timeline(show, target, str(QUALITY.parse(options.get("quality") or QUALITY.default)))
    if not timeline.numbers:
        message = f"so short a duration has no frames at {float(timeline.rate):g} fps"
        if not target.is_numbered:
            raise InputError(message)
        log.warning(message)  # it may be one part of a longer job
        return
    video = choose_format(target.extension, codec, crf, encoder_preset, alpha, bits) if is_video else None
    layout = video.layout if video else still_layout(target.extension, bits)

    with samples, ExitStack() as stack:
        open_renderer = partial(
            StudioRenderer,
            show,
            scale=options.get("scale", 1),
            quality=options.get("quality"),
            alpha=alpha,
            loop=len(timeline.numbers) / timeline.rate if loop else None,
            loop_start=timeline.time(timeline.numbers.start),
        )
        renderer = stack.enter_context(open_renderer(driver=driver, ctx=ctx, device=device))
        stack.enter_context(renderer.visit())
        music = show.music_until(timeline.time(timeline.numbers.stop))
        pictures: Iterator[Frame | Srgb]
        if loop and not renderer.loops_exactly:
            twin = stack.enter_context(open_renderer(driver=driver, ctx=renderer.ctx))
            pictures = blended_loop(renderer, twin, timeline, progress)
        else:
            draw = _for_yuv if layout.subsampling and not timeline.shutter else exposed
            pictures = frames(renderer, timeline, progress, draw)

        write: Writer
        if video:
            from demofx.studio.export.video import video_file
            from demofx.studio.sound.muxing import Sounding

            video = with_clean_ends(video, len(timeline.numbers)) if loop and crf is None else video
            check_sides(video, renderer.size)
            warn_of_players(video, renderer.size, timeline.rate)
            sound = Sounding(music, _volumes_of(renderer))
            write = stack.enter_context(video_file(path, video, renderer.size, timeline, sound, force)).write
        elif target.is_raw:
            write = stack.enter_context(_standard_output())
        else:
            check_still(path, renderer.size, alpha)
            write = (
                stack.enter_context(closing(SequenceSink(path, timeline.numbers, alpha, force))).write
                if target.is_numbered
                else partial(save_still, path=path, alpha=alpha, force=force)
            )
        if alpha:
            write = stack.enter_context(_expecting_alpha(write, layout))
        if ctx is None and is_software(name := renderer_name(renderer.ctx)):
            is_draft, is_small = renderer.quality == "draft", renderer.size[1] <= _SMALL_ROWS
            ways = ([] if is_small else ["a smaller --size"]) + ([] if is_draft else ["--quality draft"])
            advice = f"; try {' or '.join(ways)}" if ways and (moves or not is_small) else ""
            log.warning(f"rendering on software GL ({name}), which is slow{advice}")
        if moves and not show.is_take:
            _warn_of_missing_scenes(show, show.length if duration is None else None)
        if any(played.track for _, played in music) and video and target.extension in (".gif", ".webp"):
            log.warning(f"a {video.name} has no sound; the picture still moves to it")
        with plane_maker(renderer.gpu, renderer.size, layout, alpha) as planes_of:
            deliver(map(planes_of, pictures), write)
        if video and renderer.sound:  # the last frame's sound needs its volumes too
            renderer.advance_to(timeline.time(timeline.numbers.stop) + TICK, most_ticks=0)
