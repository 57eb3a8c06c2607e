"""A wide, soft blur, which is what bloom is made of.

The source is shrunk into a chain of ever smaller copies, which are then enlarged and mixed on the way back
up. The copies have fixed numbers of rows, so the blur looks the same at every picture size. After Jimenez,
"Next Generation Post Processing in Call of Duty: Advanced Warfare" (2014).
"""

import math

import moderngl

from ..gl.buffer_pool import BufferPool
from ..gl.buffers import Buffer, Target, texture_of

# Shapes of blur: the rows of each copy, and that copy's share of the result.
LENS = {360: 0.24, 180: 0.21, 90: 0.18, 45: 0.15, 23: 0.12, 12: 0.1}  # a bright core with a long tail
HALO = {64: 0.0, 32: 0.3, 16: 0.7}  # a soft glow with no core

SHRINK, _BLUR_DOWN, _BLUR_UP = BLUR_PASSES = (
    "picture/shrink.frag",
    "picture/blur_down.frag",
    "picture/blur_up.frag",
)

_MOST_COLUMNS = 4096
_MOST_TAPS = 16  # each way, for one texel of the first copy


def _texel(target: Target) -> tuple[float, float]:
    return 1 / target.size[0], 1 / target.size[1]


def shrunk(gpu: BufferPool, name: str, source: Buffer, rows: int, knee: float | None = None) -> Target:
    """The mean of the source over each cell of a grid of `rows` rows, in the buffer `name`.

    Give `knee` only if the source holds sums of samples, as HdrFrame.is_summed says.
    """
    width, height = texture_of(source).size
    target = gpu.target(name, (min(max(round(rows * width / height), 1), _MOST_COLUMNS), rows))
    # A bilinear tap averages two each way, but sums cannot be blended.
    texels_a_tap = 2 if knee is None else 1
    taps = min(math.ceil(height / rows / texels_a_tap), _MOST_TAPS)
    if knee is None:
        gpu.shader(SHRINK)(target, source=source, cell=_texel(target), taps=taps)
    else:
        gpu.shader(SHRINK, SUMMED=1)(target, source=source, cell=_texel(target), taps=taps, knee=knee)
    return target


def blurred(
    gpu: BufferPool, name: str, source: Buffer, shares: dict[int, float], knee: float | None = None
) -> moderngl.Texture:
    """The blurred source, with as much light in it. The names of its buffers in `gpu` begin with `name`."""
    # A small picture leaves out the copies that would be larger than itself.
    rows = [count for count in shares if count <= texture_of(source).height] or [min(shares)]
    chain = [shrunk(gpu, f"{name} {rows[0]}", source, rows[0], knee)]
    for count in rows[1:]:
        finer = chain[-1]
        columns = max(round(finer.size[0] * count / finer.size[1]), 1)
        chain.append(gpu.target(f"{name} {count}", (columns, count)))
        gpu.shader(_BLUR_DOWN)(chain[-1], source=finer, texel=_texel(finer))
    blur, covered = chain[-1], shares[rows[-1]]  # `covered` is the share of the result that `blur` holds
    for finer in reversed(chain[:-1]):
        total = 1.0 if finer is chain[0] else covered + shares[finer.size[1]]
        coarser, blur = blur, gpu.target(f"{name} {finer.size[1]} and up", finer.size)
        gpu.shader(_BLUR_UP)(
            blur, finer=finer, coarser=coarser, texel=_texel(coarser), coarser_share=covered / total
        )
        covered = total
    return blur.texture
