"""Each pass of a frame: its time from a GPU query, and a model of the bytes that it moves.

In the model a pass writes each pixel that it covers, twice if it blends. It reads each of its textures once,
or four texels for each pixel if that is less. Caches and compression are left out.
"""

from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import moderngl

from demofx.core.gl.passes import Draw
from demofx.core.gl.shaders import Shaders
from demofx.studio.pass_timer import Cost, PassTimer


def _texel_bytes(texture: Any) -> int:
    return (4 if texture.components == 3 else int(texture.components)) * int(texture.dtype[-1])


def whole_bytes(texture: Any) -> int:
    return int(texture.width * texture.height * _texel_bytes(texture))


def bytes_moved(pixels: int, target: moderngl.Framebuffer, read: set[moderngl.Texture], blends: bool) -> int:
    written = pixels * sum(map(_texel_bytes, target.color_attachments)) * (2 if blends else 1)
    written += whole_bytes(target.depth_attachment) if target.depth_attachment else 0
    return written + sum(min(whole_bytes(texture), 4 * pixels * _texel_bytes(texture)) for texture in read)


def costs_of(shaders: Shaders, frame: Callable[[], None], frames: int = 4) -> dict[str, Cost]:
    """The cost of one frame by shader, the slowest first."""
    meter, bound = PassTimer(shaders.ctx.query(time=True, samples=True)), set[moderngl.Texture]()
    use, build_mipmaps = moderngl.Texture.use, moderngl.Texture.build_mipmaps

    def note_use(texture: moderngl.Texture, location: int = 0) -> None:
        bound.add(texture)
        use(texture, location)

    def note_mipmaps(texture: moderngl.Texture) -> None:
        meter.timed("mipmaps", lambda: build_mipmaps(texture)).bytes_moved += whole_bytes(texture) * 5 / 3

    def note_draw(draw: Draw) -> None:
        file = draw.shader.source.fragment.file
        cost = meter.timed(f"{file.parent.name}/{file.name}", draw.render)
        cost.bytes_moved += bytes_moved(meter.query.samples, draw.framebuffer, bound, bool(draw.blend))
        bound.clear()

    # Binding a texture and building its mipmaps are moderngl's own calls, which no hook of ours sees.
    with (
        shaders.hooked(note_draw),
        patch.multiple(moderngl.Texture, use=note_use, build_mipmaps=note_mipmaps),
    ):
        frame()  # a driver may compile each pass again for the query
        meter.costs.clear()
        for _ in range(frames):
            frame()
    ranked = sorted(meter.costs.items(), key=lambda item: -item[1].seconds)
    return {
        name: Cost(cost.draws / frames, cost.seconds / frames, cost.bytes_moved / frames)
        for name, cost in ranked
    }
