"""The command line. Commands import what they need when they run, so that --help is quick."""

import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from demofx.errors import DemofxError, InputError, log, quoted, unknown

if TYPE_CHECKING:
    from demofx.export.timeline import Progress

app = typer.Typer(
    help="Cloud marble, tunnel, smoke and Bézier trails, live or rendered.\n\n"
    "With no command, `demofx [EFFECT] [options]` opens a window: see `demofx play --help`.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_EFFECT_HELP = "marble, tunnel, smoke or trails, or the path of a preset, a take or a shader."
Effect = Annotated[str, typer.Argument(metavar="EFFECT", help=_EFFECT_HELP)]
Classic = Annotated[bool | None, typer.Option("--classic/--no-classic", help="The published 8-bit look.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Picks the random pattern. [default: 0]")]
SizeText = Annotated[
    str | None, typer.Option("--size", metavar="WxH", help="1920x1080, 720p, 1080p, 4k or 8k.")
]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="A preset from `demofx list`.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter from `demofx info`; repeatable."),
]
Scale = Annotated[float, typer.Option(metavar="X", help="Draw below or above the size; 2 is supersampling.")]
Alpha = Annotated[bool, typer.Option("--alpha", help="Leave the background transparent.")]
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


def _params(settings: list[str] | None) -> dict[str, object]:
    params: dict[str, object] = {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {quoted(setting)}")
        params[name.strip()] = value
    return params


@app.command()
def play(
    effect: Effect = "smoke",
    classic: Classic = None,
    seed: Seed = None,
    size: SizeText = None,
    preset: Preset = None,
    settings: Settings = None,
    scale: Scale = 1.0,
    auto_scale: Annotated[bool, typer.Option(help="Lower the scale when the frame rate drops.")] = True,
    alpha: Alpha = False,
    fullscreen: Annotated[bool, typer.Option("--fullscreen", help="Start in fullscreen.")] = False,
    monitor: Annotated[int | None, typer.Option(metavar="N", help="The monitor to open on, from 1.")] = None,
    osc: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Listen for OSC, on 127.0.0.1 unless a host is named."),
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="Record a take.")] = None,
    force: Force = False,
) -> None:
    """Open a window. Tab shows the panel and the keys."""
    from demofx.live.app import Options, run
    from demofx.loading import load_scene

    scene = load_scene(effect, preset=preset, classic=classic, seed=seed, size=size, params=_params(settings))
    run(scene, Options(scale, auto_scale, alpha, fullscreen, monitor, osc, record, force))


@contextmanager
def _progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from demofx.export.progress import progress_bar

    with progress_bar() as report:
        yield report


@app.command()
def render(
    effect: Effect,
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
        str | None, typer.Option(metavar="S", help="A video's length in seconds. [default: a take's own]")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="T", help="The time of a video's first frame. [default: 0]")
    ] = None,
    fps: Annotated[
        str | None, typer.Option(metavar="N", help="30, 29.97, 30000/1001... [default: 60; GIF 50]")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Make the video loop with no visible join.")] = False,
    classic: Classic = None,
    seed: Seed = None,
    size: SizeText = None,
    preset: Preset = None,
    settings: Settings = None,
    scale: Scale = 1.0,
    alpha: Alpha = False,
    codec: Annotated[str | None, typer.Option(metavar="NAME", help="h264 or hevc, for .mp4.")] = None,
    crf: Annotated[
        int | None, typer.Option(metavar="N", help="Quality of .mp4 and .webm; lower is better.")
    ] = None,
    encoder_preset: Annotated[str | None, typer.Option(metavar="NAME", help="ultrafast to veryslow.")] = None,
    force: Force = False,
    device: Device = None,
) -> None:
    """Write a still or a video. It needs no display."""
    from demofx import export

    with _progress_bar() as progress:
        export.render(
            effect,
            output,
            time=time,
            duration=duration,
            start=start,
            fps=fps,
            loop=loop,
            size=size,
            classic=classic,
            seed=seed,
            preset=preset,
            params=_params(settings),
            scale=scale,
            alpha=alpha,
            codec=codec,
            crf=crf,
            encoder_preset=encoder_preset,
            force=force,
            device=device,
            progress=progress,
        )


@app.command("list")
def list_effects(as_json: AsJson = False) -> None:
    """List the effects and their presets."""
    from demofx import catalogue

    catalogue.print_effects(as_json)


@app.command()
def info(effect: Effect, classic: Classic = None, as_json: AsJson = False) -> None:
    """Show an effect's parameters: type, default, range and help."""
    from demofx import catalogue

    catalogue.print_params(effect, classic, as_json)


@app.command()
def devices(as_json: AsJson = False) -> None:
    """List the graphics devices and the monitors."""
    from demofx import catalogue

    catalogue.print_devices(as_json)


@app.command()
def new(file: Annotated[Path, typer.Argument(metavar="FILE.fs")], force: Force = False) -> None:
    """Write a short ISF shader to start from."""
    from demofx.files import SHADERS, absolute, check_output, write_text

    check_output(absolute(file), force)
    write_text(absolute(file), (SHADERS / "user/starter.fs").read_text(encoding="utf-8"), force)
    print(f"Wrote {file}. Open it with demofx and edit it; the window follows each save.")


@app.command()
def bench(
    effects: Annotated[list[str] | None, typer.Argument(metavar="[EFFECT]...", help="[default: all]")] = None,
    sizes: Annotated[
        list[str] | None,
        typer.Option(
            "--size", metavar="WxH", help="Repeatable; canvas is a classic look's own. [default: 1080p, 4k]"
        ),
    ] = None,
    frames: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="Frames to time for each row.")
    ] = 60,
    device: Device = None,
    as_json: AsJson = False,
) -> None:
    """Measure frame times on this machine."""
    from demofx import bench

    bench.report(effects, sizes or ["1080p", "4k"], frames, device, as_json)


class _Console(logging.Handler):
    """News goes to stdout and all else to stderr. A closed terminal or a full pipe is no reason to stop."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, ValueError):
            if record.levelno == logging.INFO:
                print(record.getMessage(), file=sys.stdout or sys.stderr, flush=True)
            elif sys.stderr:
                print("demofx:", " ".join(record.getMessage().splitlines()), file=sys.stderr, flush=True)


def _fail(message: str, error: BaseException, status: int) -> NoReturn:
    log.error("; ".join([message, *getattr(error, "__notes__", [])]))
    sys.exit(status)


def _interrupt(*_: object) -> None:
    if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the saving short
        raise KeyboardInterrupt


def _catch_signals() -> None:
    """A farm's polite kill and a closed terminal keep the work, as Ctrl-C does. nohup is respected."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _drop_unwritten_output() -> None:
    """Or Python would try again as it exits, and print a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _with_command(arguments: list[str]) -> list[str]:
    """`play` may be left out."""
    commands, first = ("play", "render", "list", "info", "devices", "new", "bench"), "".join(arguments[:1])
    if first in (*commands, "-h", "--help", "--version"):
        return arguments
    if first.isalpha() and get_close_matches(first, commands, cutoff=0.7):
        raise unknown("command", first, commands)
    return ["play", *arguments]


def main() -> None:
    command = typer.main.get_command(app)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may not fit the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    _catch_signals()
    log.setLevel(logging.INFO)
    log.addHandler(console := _Console())
    try:
        with command.make_context("demofx", _with_command(sys.argv[1:])) as context:
            command.invoke(context)
    except typer.Exit as done:
        sys.exit(done.exit_code)
    except typer.TyperException as error:
        _fail(error.format_message(), error, InputError.exit_status)
    except DemofxError as error:
        _fail(str(error), error, error.exit_status)
    except OSError as error:
        _fail(str(error), error, DemofxError.exit_status)
    except MemoryError as error:
        _fail("out of memory; try a smaller --size or --scale", error, DemofxError.exit_status)
    except KeyboardInterrupt as interrupt:
        _fail("interrupted", interrupt, 128 + signal.SIGINT)
    finally:
        log.removeHandler(console)
        _drop_unwritten_output()
