"""Tileable images as arrays, for the scripts that draw textures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.drivers.shared.noise import clouds

Field = NDArray[np.floating[Any]]
Rng = np.random.Generator

SIDE = 2048  # about a texel a pixel at 4K


def smoothstep(low: float, high: float, value: Field) -> Field:
    t = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def blurred(field: Field, deviation: float) -> Field:
    """A Gaussian blur that wraps, in pixels."""
    frequency = np.hypot(np.fft.fftfreq(len(field))[:, None], np.fft.rfftfreq(len(field)))
    return np.fft.irfft2(np.fft.rfft2(field) * np.exp(-2 * (np.pi * deviation * frequency) ** 2))


def slope(field: Field) -> tuple[Field, Field]:
    down, across = (np.roll(field, -1, axis) - np.roll(field, 1, axis) for axis in (0, 1))
    return down / 2, across / 2


def solid_noise(rng: Rng, elevation: Field, falloff: float, lowest: float) -> Field:
    """Like `clouds`, but in three dimensions, on a surface whose elevation is in pixels.

    A flat pattern would be drawn out into streaks down every steep side.
    """
    total = np.zeros_like(elevation)
    for cycles in lowest * 2.0 ** np.arange(np.log2(SIDE / 5 / lowest)):
        phase = 2 * np.pi * cycles * elevation / SIDE
        for wave in (np.cos, np.sin):
            total += cycles ** (1 - falloff) * clouds(rng, SIDE, 1, cycles, 1.5 * cycles) * wave(phase)
    return np.asarray(total / total.std())


def distance_to_zero(field: Field) -> Field:
    """In pixels, roughly."""
    steepness = np.hypot(*slope(field))
    return np.abs(field) / blurred(steepness, 6)


def voronoi(rng: Rng, place: NDArray[np.inexact], count: int) -> tuple[Field, Field, Field]:
    """Distances to the nearest and the next of scattered points, and a random number for each cell.

    `place` is in cells, and the pattern repeats after `count` of them.
    """
    points = rng.uniform(0.1, 0.9, (count, count)) + 1j * rng.uniform(0.1, 0.9, (count, count))
    numbers = rng.random((count, count))
    nearest, second, own = np.full(place.shape, 9.0), np.full(place.shape, 9.0), np.zeros(place.shape)
    for down, across in np.ndindex(3, 3):
        row = np.floor(place.imag).astype(int) + down - 1
        column = np.floor(place.real).astype(int) + across - 1
        away = np.abs(column + 1j * row + points[row % count, column % count] - place)
        own = np.where(away < nearest, numbers[row % count, column % count], own)
        nearest, second = np.minimum(nearest, away), np.minimum(second, np.maximum(nearest, away))
    return nearest, second, own
