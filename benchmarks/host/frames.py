"""What one feature adds to a frame."""

import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import moderngl
import numpy as np

from demofx import Renderer
from demofx.core.clock import TICK
from demofx.core.effect.params import Number
from demofx.core.gl.shaders import FULLSCREEN
from demofx.core.gl.source import load_source
from demofx.core.paths import SHADERS
from demofx.core.sizes import Size
from demofx.studio.show.modulation import Modulation
from demofx.studio.studio_renderer import StudioRenderer
from demofx.testing import glsl
from host.material import EXAMPLES, HD, SMALL, TRACK, UHD, lyrics_of, written
from host.timing import Work, command_seconds, compare, context, timed

RINGS = "void mainImage(out vec4 O, vec2 U) { O = vec4(sin(%s(length(U) / 9.0 - iTime))); }"
BY_HAND = """#version 330 core
%s
uniform sampler2D points;
out float result;
void main() { result = f(texelFetch(points, ivec2(gl_FragCoord.xy), 0).xy); }
"""
cpu_time = partial(timed, rounds=600, clock=time.thread_time, average=mean)


@contextmanager
def playing(effect: str, size: Size = SMALL, **options: Any) -> Iterator[tuple[StudioRenderer, Work]]:
    """A renderer, and what draws its next frame and waits for that. It is live, as a window's is."""
    with StudioRenderer(effect, ctx=(ctx := context()), is_live=True, size=size, **options) as fx:
        screen = fx.gpu.target("screen", fx.size, dtype="f1").framebuffer

        def frame() -> None:
            fx.advance(1 / 60)
            fx.show(screen)
            ctx.finish()

        fx.advance(0.004)  # off the ticks, as a window's frames are
        frame()
        yield fx, frame


def layers() -> None:
    """Mean CPU time for a frame with sound and three layers, for setting a value, and for twenty formulas.
    Draw calls are left out, since software GL does part of them on this thread.
    """
    for name, third in (("a logo", np.full((64, 64, 4), 200, np.uint8)), ("smoke", "smoke")):
        with (
            playing("tunnel", size=(64, 36), layers=["trails", "text:LIVE", third], audio=TRACK) as (
                fx,
                frame,
            ),
            patch.object(moderngl.VertexArray, "render", lambda *_, **__: None),
        ):
            (a_frame,), (a_change,) = map(cpu_time, (frame, partial(fx.set, {"trails.speed": 1})))
        print(f"tunnel under trails, text and {name}: {a_frame:.2f} ms a frame, {a_change:.2f} ms a change")
    with playing("smoke", size=(64, 36), audio=TRACK, params={"react": 0}) as (fx, _):
        names = [name for name, param in fx.scene.definition.params.items() if type(param) is Number][:20]
        fx.set(dict.fromkeys(names, "value + 0.1 * smooth(bass, 0.2) * sine(beat / 4)"))
        modulation, ticks = Modulation(fx.scene, fx.player.signals, 0, 0, 0, 0), count(TICK, TICK)
        print(f"{len(names)} formulas: {cpu_time(lambda: modulation.evaluate(next(ticks)))[0]:.3f} ms a tick")


def video() -> None:
    """The mean time for a frame of a 60 fps video layer, with decoding. It needs ffmpeg."""
    for width, height in (HD, UHD):
        pattern, clip = f"testsrc2=size={width}x{height}:rate=60:duration=1.5", f"{height}.mp4"
        subprocess.run(f"ffmpeg -v error -f lavfi -i {pattern} -preset veryfast {clip}".split(), check=True)
        with playing("none", size=HD, layers=[clip]) as (_, frame):
            (took,), (own,) = timed(frame, rounds=40, average=mean), cpu_time(frame, rounds=40)
        print(f"{height}p: {took:.1f} ms, and {own:.1f} ms of CPU on the drawing thread")


def arrays() -> None:
    """What a new 1080p array adds to a frame, against a bare upload of it. Best under .ci/drivers."""
    dice = np.random.default_rng(0)
    rgba, wind = dice.integers(0, 256, (*HD[::-1], 4), np.uint8), dice.random((*HD[::-1], 2), np.float32)
    cases: list[tuple[str, str, np.ndarray]] = [
        *(("marble", "texture", array) for array in (rgba, rgba[..., :3].copy())),
        *(("trails", "image", rgba), ("smoke", "wind", wind)),
    ]
    for effect, address, array in cases:
        options = {"layers": [array]} if address == "image" else {"params": {address: array}}
        with playing(effect, size=HD, **options) as (fx, frame):
            upload = partial(fx.ctx.texture(HD, array.shape[2], dtype=f"f{array.itemsize}").write, array)
            works = upload, fx.ctx.finish, partial(fx.set, {address: array}), frame, frame
            sent, waited, given, new, old = timed(*works, rounds=25)
        ours, bare, name = given + new - old, sent + waited, f"{effect}'s {address}, {array.dtype}"
        print(f"{name} × {array.shape[2]}: {ours:.2f} ms against {bare:.2f}, {ours / bare:.2f} times")


def glsl_calls() -> None:
    """A million rows through demofx.testing.glsl, against a moderngl program written for that function."""
    ctx, function = context(), "float f(vec2 p) { return length(p) - 1.0; }"
    points = np.random.default_rng(0).normal(size=(1000 * 1000, 2)).astype("f4")
    array = ctx.vertex_array(ctx.program(load_source(FULLSCREEN).text, BY_HAND % function), [])
    source, target = (ctx.texture((1000, 1000), channels, dtype="f4") for channels in (2, 1))
    framebuffer, ours = ctx.framebuffer(target), partial(glsl(written("f.glsl", function), ctx=ctx).f, points)

    def by_hand() -> np.ndarray:
        source.write(points)
        source.use()
        framebuffer.use()
        array.render(vertices=3)
        return np.frombuffer(target.read(), "f4")

    assert np.allclose(ours(), by_hand(), atol=1e-4)
    compare("a distance", ours, by_hand)


def workbench() -> None:
    """At 360p: a shader that calls watch(), with nobody looking, against one that does not; fx.map() against
    a bare read of as many floats; and the particles starter against smoke. `window` has the inspector.
    """
    with playing(RINGS % "watch") as (fx, watching), playing(RINGS % "") as (_, plain):
        compare("watch() against none", watching, plain, 101)
        compare("a frame and fx.map('watch') against a frame", lambda: (watching(), fx.map("watch")), plain)
    with playing(str(SHADERS / "particles")) as (fx, frame), playing("smoke") as (_, smoke):
        compare("particles against smoke", frame, smoke, 9)
        bare = fx.ctx.texture((512, 512), 4, dtype="f4")
        compare("fx.map('agents') against a bare read", partial(fx.map, "agents"), bare.read)


def clips(music: Path) -> None:
    """A 360p frame of marble with and without show.palette, a layer's shadow, and lighting each sung word;
    a first frame with 2,000 lines of lyrics against 10; and the command that cuts 15 seconds of --music.
    """
    logo, lyrics = EXAMPLES / "titles/logo.svg", lyrics_of(10)
    plain = written("plain.lrc", re.sub("<.*?>", "", Path(lyrics).read_text()))
    features: dict[str, tuple[dict[str, object], list[object], list[object]]] = {
        "show.palette against none": ({"show.palette": "#ff2d75,#19e6b4"}, [], []),
        "a still logo's shadow against none": ({"logo.layer.shadow": 1}, [logo], [logo]),
        "a moving layer's shadow against none": ({"trails.layer.shadow": 1}, ["trails"], ["trails"]),
        "a sung caption against a plain one": ({}, [lyrics], [plain]),
    }
    for name, (params, stack, usual) in features.items():
        with playing("marble", layers=stack, params=params) as on, playing("marble", layers=usual) as off:
            compare(name, on[1], off[1])

    def first_frame(file: str) -> None:
        with Renderer("none", size=SMALL, layers=[file], ctx=context()) as fx:
            fx.read()

    compare("2,000 lines against 10", partial(first_frame, lyrics_of(2000)), partial(first_frame, lyrics), 5)
    took = command_seconds("new", "clip.toml", "--from", music, "--start", 8, "--duration", 15, "--force")
    print(f"demofx new clip.toml: {took:.2f} s")
