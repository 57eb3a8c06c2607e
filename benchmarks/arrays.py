"""What a new 1080p array on each frame costs, against a bare upload of it: python benchmarks/arrays.py

On software GL the pass that reads it runs on the same cores. For the host's cost alone, as on a card:
.ci/drivers on deck benchmarks/arrays.py
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.core.gl.context import default_device
from demofx.studio.studio_renderer import StudioRenderer

SIZE = (1920, 1080)
ROUNDS = 25
KINDS = {"uint8": "f1", "float32": "f4"}


def milliseconds(ctx: moderngl.Context, *works: Callable[[], object]) -> list[float]:
    """Each one's median. They take turns, so that a slow moment of the machine's falls on all."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(ROUNDS):
        for work, own in zip(works, times, strict=True):
            began = time.perf_counter()
            work()
            ctx.finish()
            own.append(1000 * (time.perf_counter() - began))
    return list(map(median, times))


def row(effect: str, address: str, array: NDArray[Any]) -> str:
    options: dict[str, Any] = {"layers": [array]} if address == "image" else {"params": {address: array}}
    with StudioRenderer(effect, size=SIZE, **options) as fx:
        ctx, bare = fx.ctx, fx.ctx.texture(SIZE, array.shape[2], dtype=KINDS[array.dtype.name])

        def frame(*new: NDArray[Any]) -> None:
            for one in new:
                fx.set({address: one})
            fx.advance(1 / 60)
            fx.texture()

        upload, new, old = milliseconds(ctx, lambda: bare.write(array), lambda: frame(array), frame)
    name = f"{effect}'s {address}, {array.dtype} × {array.shape[2]}"
    return f"{name:36} {upload:8.2f} {new - old:8.2f} {(new - old) / upload:6.2f}"


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print(f"{default_device().name}\n{'':36} {'bare ms':>8} {'ours ms':>8} {'ratio':>6}")
    rgba = rng.integers(0, 256, (*SIZE[::-1], 4), np.uint8)
    print(row("marble", "texture", rgba))
    print(row("marble", "texture", rgba[..., :3].copy()))
    print(row("trails", "image", rgba))
    print(row("smoke", "wind", rng.random((*SIZE[::-1], 2), np.float32)))
