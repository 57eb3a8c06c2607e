"""Each pass of a frame: its time from a GPU query, and a model of the bytes that it moves.

In the model a pass writes each pixel that it covers, twice if it blends. It reads each of its textures once,
or four texels for each pixel if that is less. Caches and compression are left out.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import wraps
from typing import Any
from unittest.mock import patch

import moderngl

from demofx.core.gl.passes import Pass


@dataclass
class Cost:
    draws: float = 0
    seconds: float = 0
    bytes_moved: float = 0


def _texel_bytes(texture: Any) -> int:
    return (4 if texture.components == 3 else int(texture.components)) * int(texture.dtype[-1])


def _whole_bytes(texture: Any) -> int:
    return int(texture.width * texture.height * _texel_bytes(texture))


def bytes_moved(pixels: int, target: moderngl.Framebuffer, read: set[moderngl.Texture], blends: bool) -> int:
    written = pixels * sum(map(_texel_bytes, target.color_attachments)) * (2 if blends else 1)
    written += _whole_bytes(target.depth_attachment) if target.depth_attachment else 0
    return written + sum(min(_whole_bytes(texture), 4 * pixels * _texel_bytes(texture)) for texture in read)


class _Meter:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.costs: dict[str, Cost] = defaultdict(Cost)
        self._ctx, self._query = ctx, ctx.query(time=True, samples=True)
        self._bound: set[moderngl.Texture] = set()  # since the last draw

    def note_use(self, use: Callable[..., None]) -> Callable[..., None]:
        def noted(texture: moderngl.Texture, *arguments: Any, **options: Any) -> None:
            self._bound.add(texture)
            use(texture, *arguments, **options)

        return noted

    def _timed(self, name: str, work: Callable[[], None]) -> Cost:
        self._ctx.finish()
        with self._query:
            work()
        cost = self.costs[name]
        cost.draws, cost.seconds = cost.draws + 1, cost.seconds + self._query.elapsed / 1e9
        return cost

    def note_draw(self, draw: Callable[..., None], blends: bool) -> Callable[..., None]:
        @wraps(draw)
        def noted(shader: Pass, /, *arguments: Any, **uniforms: Any) -> None:
            file = shader.program.fragment.lines[-1].file
            cost = self._timed(
                f"{file.parent.name}/{file.name}", lambda: draw(shader, *arguments, **uniforms)
            )
            pixels, read, self._bound = self._query.samples, self._bound, set()
            cost.bytes_moved += bytes_moved(pixels, self._ctx.fbo, read, blends)

        return noted

    def note_mipmaps(self, build: Callable[..., None]) -> Callable[..., None]:
        def noted(texture: moderngl.Texture) -> None:
            self._timed("mipmaps", lambda: build(texture)).bytes_moved += _whole_bytes(texture) * 5 / 3

        return noted


def costs_of(ctx: moderngl.Context, frame: Callable[[], None], frames: int = 4) -> dict[str, Cost]:
    """The cost of one frame by shader, the slowest first. The draws are wrapped only while this runs."""
    meter = _Meter(ctx)
    with ExitStack() as wrapped:
        for owner, name, wrapper in (
            (Pass, "__call__", meter.note_draw(Pass.__call__, blends=False)),
            (Pass, "add", meter.note_draw(Pass.add, blends=True)),
            (moderngl.Texture, "use", meter.note_use(moderngl.Texture.use)),
            (moderngl.Texture, "build_mipmaps", meter.note_mipmaps(moderngl.Texture.build_mipmaps)),
        ):
            wrapped.enter_context(patch.object(owner, name, wrapper))
        frame()  # a driver may compile each pass again for the query
        meter.costs.clear()
        for _ in range(frames):
            frame()
    ranked = sorted(meter.costs.items(), key=lambda item: -item[1].seconds)
    return {
        name: Cost(cost.draws / frames, cost.seconds / frames, cost.bytes_moved / frames)
        for name, cost in ranked
    }
