"""The draws of one frame, with their pixels, traffic and loop trips, as measured on this machine's own GL."""

from functools import cache
from typing import Any, NamedTuple
from unittest.mock import patch

import moderngl
import numpy as np
from loops import counting, variants_of
from numpy.typing import NDArray

from demofx.core.clock import flicks
from demofx.core.gl import passes
from demofx.core.gl.buffers import PingPong, Target, texture_of
from demofx.core.gl.context import create_headless
from demofx.core.gl.shaders import FULLSCREEN
from demofx.core.gl.source import Source, load_source
from demofx.core.paths import SHADERS
from demofx.studio.cli.passes import bytes_moved, whole_bytes
from demofx.studio.importers.passes.channels import Channels
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import StudioRenderer

TIMES = (3.704, 7.404)  # seconds; between two ticks, as a window's frames are
LANES = (8, 16, 32, 64)
_BLOCK = (8, 4)  # pixels; quads are packed into a wave in this order

_WORDS = ("full", "draft", "palette")
_SMALL = (64, 36)  # the size at which a case is opened and warmed up
_CUT_SECONDS, _CUT_SHARES = 2, (0.05, 0.25, 0.45, 0.7, 0.95)  # of these frames, the busiest is taken
_COPY = load_source(FULLSCREEN).text, load_source("picture/copy.frag").text  # stands for the driver's own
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

    def note_mipmaps(texture: moderngl.Texture, build: Any = moderngl.Texture.build_mipmaps) -> None:
        """Every level is read once, and all but the first are written."""
        build(texture)
        draws.append(Draw("mipmaps", *_COPY, 0, whole_bytes(texture) * 5 / 3, {lanes: [] for lanes in LANES}))

    with (
        patch.object(Channels, "bound", noting_channels),
        patch.object(moderngl.Texture, "build_mipmaps", note_mipmaps),
        fx.gpu.shader.hooked(note),
    ):
        fx.advance(1 / 60)
        fx.show(screen)
    return draws


def draws_of(case: str) -> list[Draw]:
    """With feedback, no loop depends on the picture, so one early frame does. Otherwise two are averaged."""
    name, *words = case.split(":")
    rows = next((int(word) for word in words if word.isdecimal()), 1080)
    preset = next((word for word in words if not word.isdecimal() and word not in _WORDS), None)
    size, quality = (rows * 16 // 9, rows), "draft" if "draft" in words else "full"
    effect: str | Show = name
    params: dict[str, Any] = {"show.palette": "#ff2d75,#19e6b4"} if "palette" in words else {}
    if is_a_cut := "+" in name:
        *scenes, params["show.transition"] = name.split("+")
        effect = Show(dict(enumerate(map(LIBRARY.open_scene, scenes), 1)))
    elif name.startswith("transitions/"):  # between two still pictures
        effect = str(SHADERS / name)
        params |= dict.fromkeys(("startImage", "endImage"), np.ones(size[::-1], bool)) | {"progress": 0.45}
    with StudioRenderer(
        effect, preset=preset, params=params, size=_SMALL, quality=quality, ctx=_context()
    ) as fx:
        fx.advance(TIMES[0] * is_a_cut + 0.02)
        if is_a_cut:
            fx.cue(2, fade=_CUT_SECONDS)
        fx.resize(size)
        screen, frames = fx.gpu.target("screen", size, dtype="f1").framebuffer, []
        fx.show(screen)
        if is_a_cut:
            times = [TIMES[0] + _CUT_SECONDS * share for share in _CUT_SHARES]
        else:
            times = [0.04] if fx.feedback or "progress" in params else list(TIMES)
        for time in times:
            fx.advance_to(flicks(time), most_ticks=1)
            frames.append(_frame(fx, screen))
    if is_a_cut:
        return max(frames, key=lambda frame: sum(draw.bytes_moved for draw in frame))
    count = len(frames)
    return [
        draw._replace(pixels=draw.pixels / count, bytes_moved=draw.bytes_moved / count)
        for frame in frames
        for draw in frame
    ]
