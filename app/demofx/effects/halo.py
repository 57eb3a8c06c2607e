"""The soft glow round bright things: a buffer shrunk and blurred, the same at every size."""

from demofx.effects.base import Stage
from demofx.gl.targets import PingPong, Target

_ROWS = 64


def halo_of(stage: Stage, source: PingPong) -> tuple[Target, PingPong]:
    """The source on a coarse grid, and its halo on one coarser still."""
    gpu, columns = stage.gpu, min(max(round(_ROWS * stage.aspect), 1), 1024)
    coarse, halo = gpu.target("coarse", (2 * columns, 2 * _ROWS)), gpu.ping_pong("halo", (columns, _ROWS))
    blur = gpu.shader("lib/halo.frag")
    gpu.shader("lib/shrink.frag")(coarse, source=source)
    gpu.shader("frame/stretch.frag")(halo, source=coarse)
    blur(halo, source=halo, stride=(1 / columns, 0))
    blur(halo, source=halo, stride=(0, 1 / _ROWS))
    return coarse, halo
