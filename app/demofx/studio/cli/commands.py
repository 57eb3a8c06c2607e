"""The commands. Each imports what it needs when it runs, so that --help is quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Unpack

import typer

from demofx.core.errors import DemofxError, InputError, located
from demofx.studio import limits
from demofx.studio.cli.flags import takes_options
from demofx.studio.opening.options import Options
from demofx.studio.progress import Progress, unreported

app = typer.Typer(
    help="Cloud marble, tunnel, smoke and Bézier trails, live or rendered.\n\n"
    "With no command, `demofx [EFFECT]... [options]` opens a window: see `demofx play --help`.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_EFFECT_HELP = (
    "marble, tunnel, smoke or trails; an effect's folder, a preset, a show, a take or a shader; or music."
)
Effect = Annotated[str, typer.Argument(metavar="EFFECT", help=_EFFECT_HELP)]
Force = Annotated[bool, typer.Option("--force", help="Replace a file that exists.")]
Device = Annotated[
    int | None, typer.Option(metavar="N", help="A graphics device from `demofx devices`. [default: the best]")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("demofx", version("demofx"))
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@takes_options
def play(
    effects: Annotated[
        list[str] | None,
        typer.Argument(metavar="EFFECT", help=f"{_EFFECT_HELP} Several, or a folder, make a set."),
    ] = None,
    auto_scale: Annotated[
        bool, typer.Option(help="Lower the quality and the scale when frames are slow.")
    ] = True,
    fullscreen: Annotated[bool, typer.Option("--fullscreen", help="Start in fullscreen.")] = False,
    monitor: Annotated[int | None, typer.Option(metavar="N", help="The monitor to open on, from 1.")] = None,
    osc: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Listen for OSC, on 127.0.0.1 unless a host is named."),
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="Record a take.")] = None,
    force: Force = False,
    midi: Annotated[
        str | None, typer.Option(metavar="[PORT]", help="Listen to MIDI: every port, or those named so.")
    ] = None,
    projector: Annotated[
        int | None,
        typer.Option(
            metavar="[MONITOR]", help="A second window with only the picture; fullscreen on MONITOR."
        ),
    ] = None,
    ndi: Annotated[
        str | None,
        typer.Option(metavar="[NAME]", help="Send the picture to the network by NDI® (https://ndi.video)."),
    ] = None,
    start: Annotated[float, typer.Option(metavar="SECONDS", help="Begin, and restart, at this time.")] = 0,
    delay: Annotated[
        int,
        typer.Option(
            metavar="MS",
            min=-limits.DELAY_MS,
            max=limits.DELAY_MS,
            help="Hold the picture back for wireless speakers; below 0, the sound.",
        ),
    ] = 0,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from where the last window was.")] = False,
    **options: Unpack[Options],
) -> None:
    """Open a window. Tab shows the panel, which lists the keyboard shortcuts."""
    from demofx.core.clock import flicks
    from demofx.studio.live.app import WindowOptions, run

    with located("--start"):
        begins = flicks(start)
    window = WindowOptions(
        auto_scale, fullscreen, monitor, osc, record, force, midi, projector, ndi, begins, delay, resume
    )
    run(effects or [], window, options)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unreported
        return
    from demofx.studio.cli.progress import progress_bar

    with progress_bar() as report:
        yield report


@app.command()
@takes_options
def render(
    *,
    effect: Annotated[str | None, typer.Argument(metavar="EFFECT", help=_EFFECT_HELP)] = None,
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".png, .jpg, .webp, .mp4, .webm, .mov, .gif, frames/%05d.png, or - for raw RGBA.",
        ),
    ],
    time: Annotated[
        str | None, typer.Option(metavar="T", help="A still's time in seconds. [default: 4]")
    ] = None,
    duration: Annotated[
        str | None,
        typer.Option(
            metavar="S", help="A video's length in seconds. [default: the track's, take's or show's]"
        ),
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="T", help="The time of a video's first frame. [default: 0]")
    ] = None,
    fps: Annotated[
        str | None, typer.Option(metavar="N", help="30, 29.97, 30000/1001... [default: 60; GIF 50]")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Make the video loop with no visible join.")] = False,
    shutter: Annotated[
        float, typer.Option(metavar="DEGREES", help="Motion blur; 180 is a film camera's.")
    ] = 0,
    bits: Annotated[int | None, typer.Option(metavar="N", help="10 for HEVC, or 16 for .png.")] = None,
    codec: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="h264, hevc or a card's, such as h264_nvenc; prores or dxv."),
    ] = None,
    crf: Annotated[
        int | None, typer.Option(metavar="N", help="Quality of .mp4 and .webm; lower is better.")
    ] = None,
    encoder_preset: Annotated[str | None, typer.Option(metavar="NAME", help="ultrafast to veryslow.")] = None,
    force: Force = False,
    device: Device = None,
    **options: Unpack[Options],
) -> None:
    """Write a still or a video. It needs no display."""
    from demofx.studio.export.render import render

    if not (
        effect := effect or (str(options["audio"]) if options.get("auto") and "audio" in options else None)
    ):
        raise InputError("name what to render: an effect, a file, or a track for the director")
    with _progress_bar() as progress:
        render(
            effect,
            output,
            time=time,
            duration=duration,
            start=start,
            fps=fps,
            loop=loop,
            shutter=shutter,
            bits=bits,
            codec=codec,
            crf=crf,
            encoder_preset=encoder_preset,
            force=force,
            device=device,
            progress=progress,
            **options,
        )


@app.command("list")
def list_effects(as_json: AsJson = False) -> None:
    """List the effects, presets, scenes and filters."""
    from demofx.studio.cli import catalogue

    catalogue.print_effects(as_json)


@app.command()
@takes_options
def info(effect: Effect, as_json: AsJson = False, **options: Unpack[Options]) -> None:
    """Show an effect's parameters: type, default, range and help."""
    from demofx.studio.cli import catalogue

    catalogue.print_params(effect, options, as_json)


@app.command()
def devices(as_json: AsJson = False) -> None:
    """List the graphics devices, monitors, audio inputs, cameras and MIDI ports."""
    from demofx.studio.cli import catalogue

    catalogue.print_devices(as_json)


@app.command()
def check(device: Device = None) -> None:
    """Try this machine's graphics, window, sound output, MIDI and encoders. It opens no microphone."""
    from demofx.studio.check.report import print_report

    if not print_report(device):
        raise typer.Exit(DemofxError.exit_status)


@app.command()
def beats(
    track: Annotated[Path, typer.Argument(metavar="TRACK", help="A sound file, or a video with sound.")],
    as_json: AsJson = False,
) -> None:
    """Print a track's tempo, and its beats, bars and sections in seconds."""
    from demofx.core.paths import absolute
    from demofx.studio.cli.catalogue import print_beats
    from demofx.studio.sound.shape import shape_of

    with _progress_bar() as progress:
        shape = shape_of(absolute(track), progress)
    print_beats(shape, as_json)


@app.command()
def new(
    name: Annotated[
        Path,
        typer.Argument(metavar="FOLDER|FILE.fs|SHOW.toml", help="An effect's folder, an ISF file or a show."),
    ],
    original: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="EFFECT|TRACK",
            help="Copy this effect, such as smoke or particles; or cut a show to this track.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For a show: picks the cut.")] = 0,
    start: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For a show: where in the track it begins.")
    ] = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For a show: how long it lasts.")
    ] = None,
    standalone: Annotated[
        bool, typer.Option("--standalone", help="Add all that the folder needs to run without demofx.")
    ] = False,
    force: Force = False,
) -> None:
    """Write something to start from: a small effect, a copy of another, or a music video's show."""
    from demofx.studio.cli.new import how_to_open, write_new

    with _progress_bar() as progress:
        write_new(name, original, force, seed, progress, standalone, start, duration)
    print(how_to_open(name, standalone))


@app.command()
def bench(
    effects: Annotated[list[str] | None, typer.Argument(metavar="EFFECT", help="[default: all]")] = None,
    sizes: Annotated[
        list[str] | None,
        typer.Option(
            "--size", metavar="WxH", help="Repeatable; canvas is a classic look's own. [default: 1080p, 4k]"
        ),
    ] = None,
    frames: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="Frames to time for each row.")
    ] = 60,
    quality: Annotated[str, typer.Option(metavar="draft|full")] = "full",
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Measure frames on this machine: their time, each pass's, and a model of their memory traffic."""
    from demofx.studio.cli import bench

    bench.report(effects, sizes or ["1080p", "4k"], frames, quality, device, as_json)
