"""`demofx bench`: what a frame costs, also in copies, a unit measured beside it in the same run."""

import json
import time
from collections.abc import Callable, Iterator
from typing import Any

import moderngl
import numpy as np
from rich.console import Console

from demofx.core.effect.definition import CLASSIC
from demofx.core.effect.output import for_a_file
from demofx.core.gl.context import create_headless, is_software, renderer_name
from demofx.core.paths import BUILT_IN_EFFECTS, locate
from demofx.core.sizes import Size, parse_size
from demofx.studio.cli.catalogue import print_table
from demofx.studio.cli.passes import costs_of
from demofx.studio.gl_tools import bytes_in
from demofx.studio.opening.library import looks_of
from demofx.studio.studio_renderer import StudioRenderer

_WARM_UP_TICKS = 30
_COLUMNS = {
    "effect": "effect",
    "look": "look",
    "size": "size",
    "median_ms": "median ms",
    "p99_ms": "99% ms",
    "fps": "fps",
    "host_ms": "host ms",
    "texture_mib": "textures MiB",
    "copy_ms": "copy ms",
    "copies": "copies",
    "bytes_a_pixel": "bytes a pixel (model)",
}


def _timed(ctx: moderngl.Context, work: Callable[[], object]) -> tuple[float, float]:
    """Milliseconds until the GPU is done, and of this thread's time in Python and the driver."""
    # Software GL waits for its drawing inside a call. A card does not, and Windows' thread clock is coarse.
    host_clock = time.thread_time if is_software(renderer_name(ctx)) else time.perf_counter
    began, cpu_began = time.perf_counter(), host_clock()
    work()
    cpu = host_clock() - cpu_began
    ctx.finish()
    return 1000 * (time.perf_counter() - began), 1000 * cpu


def measure(renderer: StudioRenderer, frames: int) -> dict[str, Any]:
    """A frame is one tick and one finished picture. A copy is one bilinear RGBA8 pass of the same size."""
    ctx, gpu = renderer.ctx, renderer.gpu

    def frame() -> None:
        renderer.advance_to(renderer.time + renderer.scene.definition.tick)
        for_a_file(gpu, renderer.draw(), transparent=False)

    for _ in range(_WARM_UP_TICKS if renderer.feedback else 3):
        frame()
    passes, pixels = costs_of(gpu.shader, frame), renderer.size[0] * renderer.size[1]
    texture_bytes = sum(map(bytes_in, renderer.buffers.values()))
    source, destination = (gpu.target(name, renderer.size, dtype="f1") for name in ("copied", "copy"))
    source.texture.write(np.random.default_rng(0).bytes(4 * renderer.size[0] * renderer.size[1]))
    stretch = gpu.shader("picture/copy.frag")

    def copy() -> None:
        stretch(destination, source=source)

    _timed(ctx, copy)
    # Taken in turns, so that both see the same load on the machine.
    times = np.array([(*_timed(ctx, frame), _timed(ctx, copy)[0]) for _ in range(frames)])
    median, host, copy_time = np.median(times, axis=0).tolist()
    return {
        "size": "{}x{}".format(*renderer.size),
        "median_ms": round(median, 2),
        "p99_ms": round(float(np.percentile(times[:, 0], 99)), 2),
        "fps": round(1000 / median, 1),
        "host_ms": round(host, 2),
        "texture_mib": round(texture_bytes / 2**20, 1),
        "copy_ms": round(copy_time, 2),
        "copies": round(median / copy_time, 2),
        "bytes_a_pixel": round(sum(cost.bytes_moved for cost in passes.values()) / pixels, 1),
        "passes": [
            {
                "pass": name,
                "draws": cost.draws,
                "gpu_ms": round(1000 * cost.seconds, 3),
                "bytes_a_pixel": round(cost.bytes_moved / pixels, 2),
            }
            for name, cost in passes.items()
        ],
    }


def _rows(
    ctx: moderngl.Context, effects: list[str], sizes: list[Size | None], frames: int, quality: str
) -> Iterator[dict[str, Any]]:
    for effect in effects:
        has_classic = CLASSIC in looks_of(locate(effect))
        for classic in (False, True) if has_classic else (None,):
            for size in sizes:
                if size or classic:
                    with StudioRenderer(
                        effect, classic=classic, size=size, quality=quality, ctx=ctx
                    ) as renderer:
                        yield {
                            "effect": effect,
                            "look": renderer.scene.definition.look,
                            **measure(renderer, frames),
                        }


def report(
    effects: list[str] | None,
    size_names: list[str],
    frames: int,
    quality: str,
    device: int | None,
    as_json: bool,
) -> None:
    sizes = [None if name == "canvas" else parse_size(name) for name in size_names]
    ctx = create_headless(device)
    try:
        name = renderer_name(ctx)
        with Console(stderr=True).status("Measuring"):
            rows = list(_rows(ctx, effects or list(BUILT_IN_EFFECTS), sizes, frames, quality))
    finally:
        ctx.release()
    if as_json:
        print(json.dumps({"renderer": name, "frames": frames, "quality": quality, "results": rows}, indent=2))
        return
    for row in rows:
        title = "{effect}, {look}, {size}: each pass of a frame".format(**row)
        print_table(
            title,
            ("pass", "draws", "GPU ms", "bytes a pixel (model)"),
            (cost.values() for cost in row["passes"]),
        )
        print()
    print_table(name, list(_COLUMNS.values()), ([row[key] for key in _COLUMNS] for row in rows))
