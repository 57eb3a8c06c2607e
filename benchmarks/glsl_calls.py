"""Times a million rows through demofx.testing.glsl, against a moderngl program written for one function."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import moderngl
import numpy as np

from demofx.core.gl.context import create_headless
from demofx.core.gl.shaders import FULLSCREEN
from demofx.core.gl.source import load_source
from demofx.testing import glsl

SIDE = 1000
FUNCTIONS = {
    "a distance": "float f(vec2 p) { return length(p) - 1.0; }",
    "eight octaves": """float f(vec2 p) {
        float sum = 0.0;
        for (float size = 1.0; size < 200.0; size *= 2.0) sum += sin(size * p.x + cos(size * p.y)) / size;
        return sum;
    }""",
}
BY_HAND = """#version 330 core
%s
uniform sampler2D points;
out float result;
void main() { result = f(texelFetch(points, ivec2(gl_FragCoord.xy), 0).xy); }
"""


def by_hand(ctx: moderngl.Context, function: str) -> Callable[[np.ndarray], np.ndarray]:
    array = ctx.vertex_array(ctx.program(load_source(FULLSCREEN).text, BY_HAND % function), [])
    source, target = (ctx.texture((SIDE, SIDE), channels, dtype="f4") for channels in (2, 1))
    framebuffer = ctx.framebuffer(target)

    def run(points: np.ndarray) -> np.ndarray:
        source.write(points)
        source.use()
        framebuffer.use()
        array.render(vertices=3)
        return np.frombuffer(target.read(), "f4")

    return run


def main() -> None:
    ctx, points = create_headless(), np.random.default_rng(0).normal(size=(SIDE * SIDE, 2)).astype("f4")
    for name, function in FUNCTIONS.items():
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "f.glsl")).write_text(function)
            ways = glsl(file, ctx=ctx).f, by_hand(ctx, function)
        assert np.allclose(ways[0](points), ways[1](points), atol=1e-4)
        times = np.zeros((21, 2))
        for turn, which in np.ndindex(times.shape):
            began = time.perf_counter()
            ways[which](points)
            times[turn, which] = 1000 * (time.perf_counter() - began)
        ours, theirs = np.median(times, axis=0)
        print(f"{name}: {ours:.1f} ms, against {theirs:.1f} ms by hand: {ours / theirs:.2f} times")


if __name__ == "__main__":
    main()
