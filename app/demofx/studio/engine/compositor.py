"""Puts two pictures together: a layer on what is under it, a cross-fade, or a fade to black."""

import cmath
import math
from typing import Any

import moderngl
import numpy as np

from demofx.core.effect.colours import light_of
from demofx.core.effect.frames import Alpha, DisplayFrame, Frame, HdrFrame, empty_frame
from demofx.core.effect.inputs import Pointer
from demofx.core.effect.output import converted, reading
from demofx.core.effect.params import Values
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import Target
from demofx.core.sizes import Size, scaled
from demofx.studio.show.layers import BLENDS, LAYERS, PLACEMENTS

LAYER, SHADOW, CROSS_FADE_PASS = "picture/layer.frag", "picture/layer_shadow.frag", "picture/cross_fade.frag"
BLEND_MACROS: dict[str, Any] = {f"BLEND_{name.upper()}": index for index, name in enumerate(BLENDS)}
AS_IT_IS = PLACEMENTS[LAYERS].defaults  # the placement of a layer that just covers the picture

_SHADOW_ROWS = 180  # it is so soft that more would not show
_MIPMAP_FROM = 1.3  # texels to a pixel; a layer that is shrunk more would shimmer without mipmaps


def cross_faded(
    gpu: BufferPool, leaving: Frame, arriving: Frame, progress: float, name: str = "fade"
) -> DisplayFrame:
    """Mixes two frames in linear light, into the buffer `name`. `progress` runs from 0 to 1."""
    old, new = converted(gpu, "leaving", leaving), converted(gpu, "arriving", arriving)
    target = gpu.scratch(name, max(old.size, new.size))
    gpu.shader(CROSS_FADE_PASS)(target, leaving=old.texture, arriving=new.texture, progress=progress)
    return DisplayFrame(target.texture, max(old.alpha, new.alpha))


def dimmed(gpu: BufferPool, frame: Frame, level: float) -> DisplayFrame:
    """`level` is a fader's, from 0 to 1. It is squared, so that the fade looks even along its travel."""
    picture, target = converted(gpu, "undimmed", frame), gpu.target("dimmed", frame.size)
    gpu.shader(CROSS_FADE_PASS)(
        target, leaving=empty_frame(gpu).texture, arriving=picture.texture, progress=level**2
    )
    return DisplayFrame(target.texture, picture.alpha)


def _as_base(gpu: BufferPool, frame: Frame, size: Size) -> Frame:
    """The frame for a layer's pass to read. That pass can tone-map one of its own size, which saves a pass.

    A finished frame's alpha is read as it is, so one build of the pass serves for all of those.
    """
    if isinstance(frame, HdrFrame) and frame.texture.size == frame.size == size:
        return frame
    return DisplayFrame(converted(gpu, "under the layers", frame).texture, Alpha.COVERAGE)


def composite(
    gpu: BufferPool, target: Target, below: Frame, layer: DisplayFrame, placement: Values, aspect: float
) -> DisplayFrame:
    """Draws `below` with one layer on it into the target.

    At size 1 the layer is whole, and as large as fits.
    """
    texture, shape = layer.texture, layer.texture.width / layer.texture.height
    is_full = abs(texture.width - aspect * texture.height) < 1 + aspect  # it has the picture's shape
    height = max(placement["size"], 1e-6) * (1 if is_full else min(1, aspect / shape))
    width = height * (aspect if is_full else shape)
    turn, (x, y) = cmath.rect(1, -math.radians(placement["angle"])), placement["position"]
    to_layer = np.array([[turn.real * aspect, turn.imag * aspect], [-turn.imag, turn.real]]) / (width, height)
    placed = {"layer": texture, "centre": (x, 1 - y), "to_layer": to_layer.astype("f4")}
    is_shrunk, shade = texture.height > _MIPMAP_FROM * height * target.size[1], None
    if placement["shadow"]:
        shade = gpu.scratch("shadow", scaled(target.size, min(_SHADOW_ROWS / target.size[1], 1)))
    cast_by = layer, x, y, turn, height, aspect
    is_shade_stale = shade is not None and shade.texture.extra != cast_by
    if (is_shrunk or is_shade_stale) and texture.extra is not layer:
        texture.build_mipmaps()
        texture.extra = layer  # the picture that its mipmaps were made from
    if shade and is_shade_stale:
        gpu.shader(SHADOW)(shade, **placed, aspect=aspect, texels=texture.height / height)
        shade.texture.extra = cast_by
    if not is_shrunk:
        texture.filter, texture.extra = (moderngl.LINEAR, moderngl.LINEAR), None
    base = _as_base(gpu, below, target.size)
    is_enlarged = (1, 1) < base.size < target.size
    lay, base_uniforms = reading(gpu, LAYER, base, target.size if is_enlarged else base.size, **BLEND_MACROS)
    lay(
        target,
        **base_uniforms,
        **placed,
        tint=(*light_of(placement["tint"][:3]), placement["tint"][3]),
        shade=shade or texture,
        shadow=placement["shadow"],
        opacity=placement["opacity"],
        blend=BLENDS.index(placement["blend"]),
    )
    adds_light = layer.alpha is Alpha.GLOW or placement["blend"] == "add"
    return DisplayFrame(target.texture, Alpha.GLOW if below.alpha and adds_light else below.alpha)


def on_layer(pointer: Pointer, placement: Values, aspect: float) -> Pointer:
    """The pointer as fractions of a layer that has the picture's shape. Off the layer, its button is up."""
    if (placement["position"], placement["size"], placement["angle"]) == ((0.5, 0.5), 1, 0):
        return pointer
    x, y = placement["position"]
    offset = complex((pointer.x - x) * aspect, pointer.y - y) / max(placement["size"], 1e-6)
    offset *= cmath.rect(1, math.radians(placement["angle"]))
    across, down = 0.5 + offset.real / aspect, 0.5 + offset.imag
    inside = min(max(across, 0), 1), min(max(down, 0), 1)
    return Pointer(*inside, pointer.down and inside == (across, down), pointer.id)
