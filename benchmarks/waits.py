"""The host's own cost, on a real driver that draws nothing and has no shader cache.

.ci/drivers on deck benchmarks/waits.py [start] [presets] [long_show] [thumbnails] [video] [export]
"""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from demofx import render
from demofx.core.clock import SECOND
from demofx.core.gl.context import create_headless
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.live.app import App, WindowOptions
from demofx.studio.live.background.workers import thumbnail
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import presets_of
from demofx.studio.studio_renderer import StudioRenderer

DRIVERS = Path(__file__).parent.parent / ".ci/drivers"
SIZES = {"360p": (640, 360), "1080p": (1920, 1080), "4K": (3840, 2160)}
FORMATS = ["a.mp4", "a.mp4 hevc", "a.webm", "a.mov", "a.mov dxv", "a.gif", "a.webp", "%03d.png", "%03d.jpg"]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*words: object) -> float:
    line = [DRIVERS, "on", "deck", "-m", "demofx", *words]
    return seconds(partial(subprocess.run, list(map(str, line)), check=True, capture_output=True))


def start(folder: Path) -> None:
    print(f"demofx --help: {command('--help'):.2f} s")
    for effect in BUILT_IN_EFFECTS:
        took = command("render", effect, "--time", 0, "-o", folder / f"{effect}.png")
        print(f"{effect}, from the command to a first picture: {took:.2f} s")


def presets(folder: Path) -> None:
    ctx = create_headless()
    screen = ctx.simple_framebuffer(SIZES["1080p"])

    def frame(session: Session) -> None:
        session.advance(1 / 60)
        session.renderer.show(screen)
        session.work_ahead(has_time_to_spare=False)

    for effect in BUILT_IN_EFFECTS:
        with closing(Session(ctx, openings([effect], {}), screen.size, 1, False, lambda *_: None)) as session:
            frame(session)
            waits, frames = [], []
            for name in list(presets_of(effect))[::-1]:
                times = [
                    seconds(partial(Editor(session, session.on_air.id).choose_preset, name))
                    + seconds(partial(frame, session))
                ]
                while session.is_loading:
                    time.sleep(max(1 / 60 - times[-1], 0))
                    times.append(seconds(partial(frame, session)))
                waits.append(sum(max(one, 1 / 60) for one in times))
                frames += [*times, seconds(partial(frame, session))]
        print(
            f"{effect}, a change of preset: up to {max(waits):.2f} s, worst frame {1000 * max(frames):.0f} ms"
        )


def _show_of(count: int, folder: Path) -> Path:
    """An hour and a quarter long."""
    looks = [(effect, name) for effect in BUILT_IN_EFFECTS for name in presets_of(effect)]
    scenes = (
        '[[scenes]]\neffect = "{}"\npreset = "{}"\n'.format(*looks[number * 7 % len(looks)])
        + f'at = {number * 4500 // count}\nlayers = [{{ effect = "text:Scene {number}" }}]\n'
        for number in range(count)
    )
    (show := folder / f"{count}.toml").write_text("version = 3\n" + "".join(scenes), encoding="utf-8")
    return show


def long_show(folder: Path) -> None:
    for count in (10, 300):
        show = _show_of(count, folder)
        for moment in (0, 3605):
            took = command("render", show, "--time", moment, "-o", folder / "a.png", "--force")
            print(f"a show of {count} scenes, a still at {moment} s: {took:.2f} s")


def thumbnails(folder: Path) -> None:
    for effect in BUILT_IN_EFFECTS:
        first, *rest = (
            seconds(partial(thumbnail, {"version": 3, "effect": effect, "preset": name}))
            for name in presets_of(effect)
        )
        print(f"{effect}, a thumbnail: {first:.2f} s for the first, then {sum(rest) / len(rest):.2f} s")


def video(folder: Path) -> None:
    for name, (width, height) in SIZES.items():
        clip, pattern = folder / f"{name}.mp4", f"testsrc2=size={width}x{height}:rate=30:duration=2"
        subprocess.run(
            ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", pattern, "-preset", "veryfast", clip], check=True
        )
        with StudioRenderer("marble", size=SIZES["4K"], layers=[clip]) as fx:
            screen = fx.ctx.simple_framebuffer(fx.size)
            fx.show(screen)
            began, own = time.perf_counter(), time.thread_time()
            for _ in range(58):
                fx.advance(1 / 30)
                fx.show(screen)
            took, own = (time.perf_counter() - began) / 58, (time.thread_time() - own) / 58
        print(f"a {name} video layer: {1000 * took:.1f} ms a frame, {1000 * own:.1f} on this thread")


def export(folder: Path) -> None:
    """The frames are blank, which is an encoder's easiest work."""
    for name, frames in (("360p", 200), ("1080p", 50)):
        for file, *codec in map(str.split, FORMATS):
            options = {
                "size": SIZES[name],
                "fps": 50,
                "duration": frames / 50,
                "codec": next(iter(codec), None),
            }
            took = seconds(partial(render, "marble", folder / file, force=True, **options))  # type: ignore[arg-type]
            print(f"{name} to {Path(file).suffix} {''.join(codec)}: {frames / took:.0f} fps")


def window(folder: Path) -> None:
    """It needs an X display, which has no such driver: GALLIUM_NOOP=true uv run benchmarks/waits.py window"""
    for name, effects in (("smoke", ["smoke"]), ("300 scenes", [str(_show_of(300, folder))])):
        with ExitStack() as cleanup:
            began, options = (
                time.perf_counter(),
                WindowOptions(auto_scale=False, start=3605 * SECOND * (name != "smoke")),
            )
            app = App(effects, options, {"size": SIZES["1080p"]}, cleanup)
            app.turn()
            print(f"a window of {name}: {time.perf_counter() - began:.2f} s to its first picture")
            for has_panel in (False, True):
                app._actions.panel_shown, times = has_panel, []
                for _ in range(240):
                    began = time.thread_time()
                    app.turn()
                    times.append(1000 * (time.thread_time() - began))
                print(f"    {median(times):.1f} ms of CPU a frame{', with the panel' if has_panel else ''}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, presets, long_show, thumbnails, video, export, window)}
    for chosen in sys.argv[1:] or list(parts)[:-1]:
        with TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch))
