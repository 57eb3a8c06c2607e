"""How many rays a pixel gets, and where in it they go."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

DETAIL_ROWS = 2400  # at full quality, every size sees the wall as a picture of this many rows would
GENTLE_EDGE, HARSH_EDGE = 0.15, 0.37  # by edges.frag: where a pixel gets its first further rays, and its last
_GOLDEN = 0.618034


class Sampling(NamedTuple):
    prepass_rows: int
    ray_width: float  # pixels
    further_rays: NDArray[np.float32]  # after the one through the centre: rows for draw.vert


def _spread_pairs(count: int) -> list[complex]:
    """One of each opposite pair on a Fibonacci lattice. However few of them are used, they lie far apart."""
    points = [complex(at / (2 * count + 1), (0.5 + at * _GOLDEN) % 1 - 0.5) for at in range(1, count + 1)]
    chosen: list[complex] = []

    def room(point: complex) -> float:
        gaps = (point - other for other in (0, -point, *chosen, *(-taken for taken in chosen)))
        return min(abs(complex((gap.real + 0.5) % 1 - 0.5, (gap.imag + 0.5) % 1 - 0.5)) for gap in gaps)

    while points:
        chosen.append(points.pop(points.index(max(points, key=room))))
    return chosen


@lru_cache(maxsize=32)
def sampling_for(quality: str, rows: int, drawn_rows: int) -> Sampling:
    """Mipmapping ribs and glints away would change the look, so a small picture gets more rays.

    A picture of `rows` that a transition half hides has fewer `drawn_rows`, and as few rays as it had.
    """
    if quality == "draft":
        return Sampling(max(drawn_rows // 3, min(drawn_rows, 180)), 0.9, np.zeros((0, 4), "f4"))
    pairs = min(max(round(2500 / rows), min(rows // 540, 3)), 12)
    everywhere, gentlest = pairs // 5, GENTLE_EDGE * min(rows / 1080, 1) ** 0.7
    roughnesses = [0.0] * everywhere + list(np.geomspace(gentlest, HARSH_EDGE, pairs - everywhere))
    width, tolerance = min(rows / DETAIL_ROWS, 2), (rows / drawn_rows) ** 2
    rays = [
        (side * offset.real, side * offset.imag, min(roughness * tolerance, 0.999), 0)
        for offset, roughness in zip(_spread_pairs(pairs), roughnesses, strict=True)
        for side in (1, -1)
    ]
    return Sampling(
        max(drawn_rows // 3, min(2 * drawn_rows, 360) * drawn_rows // rows, 1), width, np.array(rays, "f4")
    )
