"""The draws of one frame, with their pixels, traffic and loop trips, as measured on this machine's own GL."""

from functools import cache
from typing import Any, NamedTuple
from unittest.mock import patch

import moderngl
import numpy as np
from loops import counting, variants_of
from numpy.typing import NDArray

from demofx.core.gl import passes
from demofx.core.gl.buffers import PingPong, Target, texture_of
from demofx.core.gl.context import create_headless
from demofx.core.gl.source import Source
from demofx.core.paths import SHADERS
from demofx.studio.cli.passes import bytes_moved
from demofx.studio.importers.passes.channels import Channels
from demofx.studio.studio_renderer import StudioRenderer

TIMES = (3.704, 7.404)  # seconds; between two ticks, as a window's frames are
LANES = (8, 16, 32, 64)
_BLOCK = (8, 4)  # pixels; quads are packed into a wave in this order

_context = cache(create_headless)


class Draw(NamedTuple):
    name: str
    vertex: str
    fragment: str
    pixels: float
    bytes_moved: float
    extra_trips: dict[int, list[float]]  # by the lanes that run in step: of each loop, those after the first


def _in_step(counts: NDArray[np.float32], lanes: int) -> list[float]:
    """A wave takes as many trips as its slowest pixel."""
    (across, down), (rows, columns, _) = _BLOCK, counts.shape
    counts = np.pad(counts, ((0, -rows % down), (0, -columns % across), (0, 0)))
    blocks = counts.reshape(len(counts) // down, down // 2, 2, -1, across // 2, 2, 4)
    quads = blocks.transpose(0, 3, 1, 4, 2, 5, 6).reshape(-1, 4, 4).max(axis=1)
    waves = quads[: len(quads) // (lanes // 4) * (lanes // 4)].reshape(-1, lanes // 4, 4).max(axis=1)
    return [float(one) for one in waves.mean(axis=0)[:3]]


def _extra_trips(draw: passes.Draw) -> dict[int, list[float]]:
    source, ctx, size = draw.shader.source, _context(), draw.framebuffer.size
    if not (loops := len(variants_of(source.fragment.text)) - 1):
        return {lanes: [] for lanes in LANES}
    text = counting(source.fragment.text).splitlines()
    counter = passes.Pass(ctx, source._replace(fragment=Source.written_for(source.fragment.file, text)))
    target = Target(ctx, size, 4, "f4")
    counter.draw(target, draw.uniforms, passes.ADD, None if draw.instances is None else draw.instances[:1])
    counts = np.frombuffer(target.texture.read(), "f4").reshape(size[1], size[0], 4)
    counter.release()
    target.release()
    return {lanes: _in_step(counts, lanes)[:loops] for lanes in LANES}


def _frame(fx: StudioRenderer, screen: moderngl.Framebuffer) -> list[Draw]:
    draws, query, bind = [], fx.ctx.query(samples=True), Channels.bound
    bound: list[Any] = []

    def noting_channels(channels: Channels, textures: list[Any]) -> Any:
        """A list of passes binds its textures itself."""
        bound[:] = [texture for _, texture in textures]
        return bind(channels, textures)

    def note(draw: passes.Draw) -> None:
        program, file = draw.shader.program, draw.shader.source.fragment.file
        with query:
            draw.render()
        textures = [*bound, *(value for name, value in draw.uniforms.items() if program.uses(name))]
        read = {texture_of(one) for one in textures if isinstance(one, Target | PingPong | moderngl.Texture)}
        moved = bytes_moved(query.samples, draw.framebuffer, read, bool(draw.blend))
        name, trips = f"{file.parent.name}/{file.name}", _extra_trips(draw)
        bound.clear()
        draws.append(Draw(name, program.vertex.text, program.fragment.text, query.samples, moved, trips))

    with patch.object(Channels, "bound", noting_channels), fx.gpu.shader.hooked(note):
        fx.advance(1 / 60)
        fx.show(screen)
    return draws


def draws_of(case: str) -> list[Draw]:
    """With feedback, no loop depends on the picture, so one early frame does. Otherwise two are averaged."""
    effect, *words = case.split(":")
    rows = next((int(word) for word in words if word.isdecimal()), 1080)
    preset = next((word for word in words if not word.isdecimal() and word not in ("full", "draft")), None)
    size, quality = (rows * 16 // 9, rows), "draft" if "draft" in words else "full"
    ends: dict[str, Any] = {}
    if effect.startswith("transitions/"):  # late on the way between two still pictures
        effect, ends = (
            str(SHADERS / effect),
            dict.fromkeys(("startImage", "endImage"), np.ones(size[::-1], bool)),
        )
    with StudioRenderer(
        effect,
        preset=preset,
        params=ends and ends | {"progress": 0.7},
        size=size,
        quality=quality,
        ctx=_context(),
    ) as fx:
        screen, draws = fx.gpu.target("screen", size, dtype="f1").framebuffer, []
        fx.advance(0.02)
        fx.show(screen)
        for time in (times := (None,) if fx.feedback or ends else TIMES):
            fx.advance_to(round(time * 705_600_000) if time else fx.time)
            draws += [
                one._replace(pixels=one.pixels / len(times), bytes_moved=one.bytes_moved / len(times))
                for one in _frame(fx, screen)
            ]
    return draws
