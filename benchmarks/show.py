"""What a show costs: benchmarks/show.py [host] [changes] [memory] [hour] [encoder]. Linux only."""

import sys
import time
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import av
import moderngl
import numpy as np
from memory import resident

from demofx.core.clock import SECOND, TICK
from demofx.core.effect.params import Number
from demofx.core.gl.context import create_headless
from demofx.studio.export.formats import choose_format
from demofx.studio.export.pipeline import Transfer
from demofx.studio.export.planes import plane_maker
from demofx.studio.export.timeline import Timeline
from demofx.studio.export.video import VideoSink
from demofx.studio.live.background.workers import ShaderCacheWarmer
from demofx.studio.live.performing.choosing import choose
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.session import Session
from demofx.studio.show.events import Cue
from demofx.studio.show.modulation import Modulation
from demofx.studio.sound.decoding import stereo_blocks
from demofx.studio.sound.muxing import Sounding
from demofx.studio.studio_renderer import StudioRenderer

EXAMPLE = Path(__file__).parent.parent / "examples/show"
TRACK = EXAMPLE / "track.opus"


def cpu_ms(work: Callable[[], object], runs: int = 600) -> float:
    """The mean, so that work which comes only now and then is counted."""
    began = time.thread_time()
    for _ in range(runs):
        work()
    return 1000 * (time.thread_time() - began) / runs


def next_frame(fx: StudioRenderer, screen: moderngl.Framebuffer) -> None:
    fx.advance(1 / 60)
    fx.show(screen)


def host() -> None:
    """With sound. The draw calls are left out, since software GL does part of them on this thread."""
    logo = np.full((64, 64, 4), 200, np.uint8)
    for name, third in (("a logo", logo), ("smoke", "smoke")):
        with StudioRenderer(
            "tunnel", size=(64, 36), layers=["trails", "text:LIVE", third], audio=TRACK
        ) as fx:
            screen = fx.ctx.simple_framebuffer(fx.size)
            fx.advance(1.004)  # off the ticks, as a window's frames are
            fx.show(screen)
            with patch.object(moderngl.VertexArray, "render", lambda *_, **__: None):
                a_frame = cpu_ms(partial(next_frame, fx, screen))
                a_change = cpu_ms(partial(fx.set, {"trails.speed": 1}))
            print(
                f"tunnel under trails, text and {name}: {a_frame:.2f} ms a frame, {a_change:.2f} ms a change"
            )
    with StudioRenderer("smoke", size=(64, 36), audio=TRACK, params={"react": 0}) as fx:
        names = [name for name, param in fx.scene.definition.params.items() if type(param) is Number][:20]
        fx.set(dict.fromkeys(names, "value + 0.1 * smooth(bass, 0.2) * sine(beat / 4)"))
        modulation = Modulation(fx.scene, fx.player.signals, 0, 0, 0, 0)
        ticks = iter(range(TICK, 100 * SECOND, TICK))
        print(f"{len(names)} formulas: {cpu_ms(lambda: modulation.evaluate(next(ticks))):.3f} ms a tick")


def changes() -> None:
    """Each frame's time, against the two scenes' usual frames together.

    For a cold compile, set MESA_SHADER_CACHE_DIR to a new folder.
    """
    ctx, effects = create_headless(), ["marble", "smoke", "tunnel", "trails"]
    screen = ctx.simple_framebuffer((640, 360))

    def frame(session: Session, has_time_to_spare: bool = False) -> float:
        began = time.perf_counter()
        session.advance(1 / 60)
        session.renderer.show(screen)
        session.work_ahead(has_time_to_spare)
        ctx.finish()
        return time.perf_counter() - began

    for is_prepared in (False, True):
        with (
            closing(ShaderCacheWarmer()) as cache_warmer,
            closing(Session(ctx, openings(effects, {}), screen.size, 1, False, cache_warmer)) as session,
        ):
            session.renderer.quality = "draft"
            while is_prepared and not all(session.cueing.is_ready(Cue(number)) for number in (2, 3, 4)):
                session.work_ahead(has_time_to_spare=True)
                time.sleep(0.002)  # for the loading thread
            usual, worst = [median(frame(session) for _ in range(15))], []
            for number in range(2, len(effects) + 1):
                began = time.perf_counter()
                choose(session, number)
                times = [time.perf_counter() - began + frame(session)]
                while session.cueing.chosen:
                    time.sleep(max(1 / 60 - times[-1], 0))
                    times.append(frame(session))
                times += [frame(session) for _ in range(62)]
                worst.append((times[0], max(times[1:])))
                usual.append(median(frame(session) for _ in range(15)))
        for pair, both, (first, rest) in zip(
            pairwise(effects), map(sum, pairwise(usual)), worst, strict=True
        ):
            how = "prepared ahead" if is_prepared else "built when chosen"
            slowest = max(first, rest)
            print(f"{' to '.join(pair)}, {how}: worst frame {slowest / both:.2f}, {1000 * slowest:.0f} ms")


def memory() -> None:
    with StudioRenderer(EXAMPLE / "show.toml", size=(96, 54), quality="draft") as fx:
        fx.player.cancel_all()
        for change in range(1, 501):
            fx.cue(1 + change % 5, fade=0.05)
            for _ in range(2):
                fx.advance(1 / 30)
                fx.read()
            if change in (20, 100, 500):
                print(f"after {change} changes: {resident():.1f} MiB")


def hour() -> None:
    """The example's scenes, five seconds each, to its track played over and over."""
    with TemporaryDirectory() as folder:
        track, music = Path(folder) / "hour.flac", np.concatenate(list(stereo_blocks(TRACK, 0, 48_000)))
        with av.open(track, "w") as file:
            stream = file.add_stream("flac", 48_000, layout="stereo")
            for _ in range(150):
                frame = av.AudioFrame.from_ndarray(music.reshape(1, -1), "flt", "stereo")
                frame.sample_rate = 48_000
                file.mux(stream.encode(frame))
        options = {"size": (64, 36), "quality": "draft", "audio": track, "params": {"show.master": 1}}
        with StudioRenderer(EXAMPLE / "show.toml", **options) as fx:  # type: ignore[arg-type]
            fx.player.cancel_all()
            for second in range(1, 3601):
                fx.cue(1 + second // 5 % 5)
                fx.advance(1)
                level = fx.read()[..., :3].mean()
                if second in (60, 600, 1800, 3600):
                    print(
                        f"after {second // 60} min: {resident():.1f} MiB, mean level {level:.0f}", flush=True
                    )


def encoder() -> None:
    """From the planes that the GPU has handed over to the frame that the encoder is given."""
    video, size = choose_format(".mp4", None, None, None, False, None), (3840, 2160)
    with (
        TemporaryDirectory() as folder,
        av.open(f"{folder}/a.mp4", "w") as container,
        StudioRenderer("marble", size=size) as fx,
        plane_maker(fx.gpu, size, video.layout, alpha=False) as planes_of,
    ):
        sink, transfers = (
            VideoSink(container, video, size, Timeline(range(1), Fraction(60)), Sounding([], [])),
            [],
        )
        for plane in planes_of(fx.draw()):
            transfers.append(Transfer(plane))
            transfers[-1].start(plane)
        took = cpu_ms(lambda: sink.frame_of([transfer.fetch() for transfer in transfers]), 60)
        print(f"a 4K frame between read-back and encoder: {took:.2f} ms")


if __name__ == "__main__":
    parts = {"host": host, "changes": changes, "memory": memory, "hour": hour, "encoder": encoder}
    for part in sys.argv[1:] or parts:
        parts[part]()
