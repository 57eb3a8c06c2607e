"""A pressure solve in two passes.

Jacobi iterations from zero are a fixed convolution of the divergence, and its kernel is close to a
sum of four separable ones: one for each channel of a texture. The idea is from "Compact Poisson
Filters for Fast Fluid Simulation" (Rabbani and others, 2022).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

REACH = 10  # cells each way; smoke/pressure.glsl has the same
ITERATIONS = 48


@cache
def pressure_filter() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights across and weights down, each (REACH + 1, 4), from the centre outwards."""
    kernel = np.zeros((2 * REACH + 1, 2 * REACH + 1))
    for _ in range(ITERATIONS):
        padded = np.pad(kernel, 1)
        relaxed = (padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]) / 4
        relaxed[REACH, REACH] -= 1 / 4
        kernel += 0.9 * (relaxed - kernel)  # undamped, the kernel is a checkerboard
    down, strengths, across = np.linalg.svd(kernel)
    return (
        np.ascontiguousarray(across[:4, REACH:].T, "f4"),
        np.ascontiguousarray(down[REACH:, :4] * strengths[:4], "f4"),
    )
