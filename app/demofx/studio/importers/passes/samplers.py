"""GL's sampler objects."""

from typing import NamedTuple

import moderngl

from demofx.studio.gl_tools import gl_function

FLAT, CUBE, VOLUME = "sampler2D", "samplerCube", "sampler3D"

_WRAP_AXES, _MIRRORED_REPEAT = (0x2802, 0x2803, 0x8072), 0x8370


class Sampling(NamedTuple):
    minify: int
    magnify: int
    repeats: bool
    mirrors: bool = False  # every other copy is flipped

    @property
    def needs_mipmaps(self) -> bool:
        return self.minify not in (moderngl.NEAREST, moderngl.LINEAR)


NEAREST = Sampling(moderngl.NEAREST, moderngl.NEAREST, repeats=False)
LINEAR = Sampling(moderngl.LINEAR, moderngl.LINEAR, repeats=False)
MIPMAP = Sampling(moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR, repeats=False)
TILED = MIPMAP._replace(repeats=True)  # Shadertoy's usual for a picture


def new_sampler(ctx: moderngl.Context, sampling: Sampling) -> moderngl.Sampler:
    repeats = sampling.repeats
    sampler = ctx.sampler(repeats, repeats, repeats, (sampling.minify, sampling.magnify))
    if sampling.mirrors:
        set_parameter = gl_function(ctx, "glSamplerParameteri")
        for axis in _WRAP_AXES:
            set_parameter(sampler._glo, axis, _MIRRORED_REPEAT)  # type: ignore[attr-defined]
    return sampler
