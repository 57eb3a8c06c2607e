"""The tube's cross-section, as tube.glsl wants it: a polygon that fits it, and a table of its true shape."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_FACETS = 16
PROFILE_TEXELS = 256


class Hull(NamedTuple):
    facets: int
    inner: float  # its size when it just fits inside the cross-section
    outer: float  # and when it just holds it


def usable_shape(shape: float, sides: int) -> float:
    """The points of a star of three or four sides would reach to infinity."""
    return shape if shape <= 1 else 1 + (shape - 1) * min(1, (sides / 6) ** 3)


@lru_cache(maxsize=16)
def hull_of(sides: int, shape: float) -> Hull:
    """The closest fit among polygons with a whole number of facets to a side."""
    turns = np.linspace(0, 1, 97)  # over one side

    def off_middle(count: int) -> np.ndarray:
        return np.cos((2 * (turns * count / sides % 1) - 1) * np.pi / count)

    counts = range(sides, MOST_FACETS + 1, sides)
    sizes = {count: off_middle(count) / (1 + shape * (off_middle(sides) - 1)) for count in counts}
    count = min(counts, key=lambda count: np.ptp(sizes[count]))
    return Hull(count, float(sizes[count].min()), float(sizes[count].max()))


@lru_cache(maxsize=16)
def profile_of(sides: int, shape: float) -> NDArray[np.float32]:
    """A one-row table over one side: the radius's gradient, outwards and round, and the texture's share."""
    turns = np.linspace(0, 1, PROFILE_TEXELS)
    off_middle = (2 * turns - 1) * np.pi / sides
    evenly = 0.5 + 0.5 * np.tan(off_middle) / np.tan(np.pi / sides)  # along a flat side
    share = turns + (evenly - turns) * min(max(shape, 0), 1)
    columns = 1 + shape * (np.cos(off_middle) - 1), -shape * np.sin(off_middle), share, turns
    return np.dstack(columns).astype("f4")
