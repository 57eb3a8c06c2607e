"""What the inspector finds in a map, and the picture that it makes of one. Both are worked out on the GPU."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.maps import Map
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import Target, texture_of
from demofx.core.sizes import Size

UNIT, FITTED, SIGNED, LOGARITHMIC = SCALES = "0 to 1", "Fit", "Signed", "Log"

_SIDE = 64  # blocks each way, in a survey
_VERY_BRIGHT = 8.0


class Survey(NamedTuple):
    """Each array has a number for each of the map's channels."""

    least: NDArray[np.float32]  # of the finite values; NaN if there are none
    greatest: NDArray[np.float32]
    not_finite: NDArray[np.float32]  # the count of texels
    pointed_at: NDArray[np.float32]

    def span(self, channels: list[int]) -> tuple[float, float]:
        """The least and the greatest finite value in these channels."""
        ends = np.concatenate([self.least[channels], self.greatest[channels]])
        ends = ends[np.isfinite(ends)]
        return (float(ends.min()), float(ends.max())) if len(ends) else (0, 0)


class Framing(NamedTuple):
    """Where a map lies in the view."""

    corner: tuple[float, float]  # the place in the map, in texels, of the view's top left
    zoom: tuple[float, float]  # pixels a texel


def channels_of(found: Map) -> int:
    return len(found.weights) or min(texture_of(found.buffer).components, found.channels)


def scale_for(least: float, greatest: float) -> str:
    """The scale that shows most of such values."""
    if least < -1e-3 * abs(greatest):
        return SIGNED
    if greatest > _VERY_BRIGHT and least < greatest / _VERY_BRIGHT:
        return LOGARITHMIC
    return UNIT if 0.25 < greatest <= 1 or not greatest else FITTED


def range_of(scale: str, least: float, greatest: float) -> tuple[float, float]:
    furthest = max(-least, greatest) or 1
    if scale == FITTED and greatest > least:
        return least, greatest
    return (0, 1) if scale == UNIT else (-furthest, furthest) if scale == SIGNED else (0, furthest)


def _run(
    gpu: BufferPool, file: str, found: Map, target: Target, uniforms: dict[str, Any], **macros: int
) -> None:
    texture, weights = texture_of(found.buffer), np.zeros((4, 4), "f4")
    weights[: len(found.weights)] = found.weights or 0
    shared = {"source": texture, "is_top_first": found.is_top_first, "is_weighted": bool(found.weights)}
    shader = gpu.shader(file, INTEGER=texture.dtype == "i4", **macros)
    shader(target, **shared, weights=weights.T, **uniforms)


def surveyed(gpu: BufferPool, found: Map, pointed_at: tuple[int, int]) -> Survey:
    """`pointed_at` is a column and a row, from the top left. This waits for the GPU."""
    target = gpu.target("survey", (_SIDE, 4 * _SIDE), dtype="f4")
    _run(gpu, "picture/survey.frag", found, target, {"pointed_at": pointed_at}, SIDE=_SIDE)
    bands = np.frombuffer(target.texture.read(), "f4").reshape(4, -1, 4)[..., : channels_of(found)]
    least, greatest = bands[0].min(axis=0), bands[1].max(axis=0)
    least, greatest = np.where(least <= greatest, [least, greatest], np.float32("nan"))
    return Survey(least, greatest, bands[2].sum(axis=0), bands[3, 0])


def pictured(
    gpu: BufferPool,
    found: Map,
    size: Size,
    framing: Framing,
    channels: list[int],
    scale: str,
    ends: tuple[float, float],
) -> Target:
    """Several channels are red, green and blue, and one is grey. The target's top row is first."""
    target = gpu.target("view", size, dtype="f1")
    uniforms = framing._asdict() | {
        "is_shown": tuple(float(channel in channels) for channel in range(4)),
        "range": ends,
        "is_signed": scale == SIGNED,
        "is_logarithmic": scale == LOGARITHMIC,
    }
    _run(gpu, "picture/inspect.frag", found, target, uniforms)
    return target
