"""GL's sampler objects."""

import ctypes

import moderngl

from demofx.importers.shader import Sampling

_WRAP_AXES, _MIRRORED_REPEAT = (0x2802, 0x2803, 0x8072), 0x8370


def new_sampler(ctx: moderngl.Context, sampling: Sampling) -> moderngl.Sampler:
    repeats = sampling.repeats
    sampler = ctx.sampler(repeats, repeats, repeats, (sampling.minify, sampling.magnify))
    if sampling.mirrors:  # moderngl has no word for it
        address = ctx.mglo._context.load("glSamplerParameteri")
        set_parameter = ctypes.CFUNCTYPE(None, ctypes.c_uint, ctypes.c_uint, ctypes.c_int)(address)
        for axis in _WRAP_AXES:
            set_parameter(sampler._glo, axis, _MIRRORED_REPEAT)  # type: ignore[attr-defined]
    return sampler
