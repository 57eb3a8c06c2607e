"""Makes a wind map incompressible, with a pressure solve in two passes.

Jacobi iterations from zero are a fixed convolution of the divergence, and its kernel is close to a
sum of four separable ones: one for each channel of a texture. The idea is from "Compact Poisson
Filters for Fast Fluid Simulation" (Rabbani and others, 2022).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...effect.driver import Driver
from ...gl.buffers import PingPong

REACH = 8  # cells each way
ITERATIONS = 40


@cache
def _weights() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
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


def project(smoke: Driver, wind: PingPong, share: float, swell: float) -> None:
    """Takes `share` of the divergence out of the wind, and notes its curl.

    Hot air is left to spread, by `swell` times its area a second.
    """
    gpu, (columns, rows), (across, down) = smoke.gpu, wind.size, _weights()
    pressure = gpu.ping_pong("pressure", wind.size, channels=1, dtype="f4")
    divergence = gpu.target("divergence", (columns + 2 * REACH, rows + 2 * REACH), channels=1, dtype="f4")
    partial = gpu.target("pressure across", (columns, rows + 2 * REACH), dtype="f4")
    smoke.run("divergence", divergence, airflow=wind, pressure=pressure, swell=swell / rows)
    smoke.run("pressure_across", partial, divergence=divergence, weights=across)
    smoke.run("pressure_down", pressure, partial=partial, pressure=pressure, weights=down)
    smoke.run("project", wind, airflow=wind, pressure=pressure, share=share)
