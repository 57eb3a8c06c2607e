"""Soft billows: maps of lumps that the air carries, and that shape thick smoke and catch its light.

Any pattern that the air carries is soon drawn out into threads, so there are two, each laid afresh in turn
(Neyret, "Advected Textures", 2003).
"""

import weakref

import moderngl
import numpy as np
from numpy.typing import NDArray

from ...clock import SECOND, TICK
from ...effect.blur import blurred
from ...effect.driver import Driver
from ...gl.buffers import PingPong, Target
from ...sizes import scaled

SIDE = 256
LIFE = 48 * TICK  # flicks for which a map is carried before it is laid afresh
AGES = (0, LIFE // 2)  # of the two maps, at time 0
SOFTNESS = {90: 0.7, 45: 0.3}  # the blur of the thickness that the lumps are cut from
ORIGIN_STEPS = (0.755, 0.57)  # the R2 sequence, so that no map lies where a recent one did


def _domes(rng: np.random.Generator, count: int) -> NDArray[np.floating]:
    """1 at each of count² scattered points, and less with the square of the distance from the nearest."""
    along = (np.arange(SIDE, dtype="f4") + 0.5) * count / SIDE
    cells, within = along.astype(int), along % 1
    points = rng.random((2, count, count), "f4")
    squares = []
    for down, across in np.ndindex(3, 3):
        x, y = np.roll(points, (1 - down, 1 - across), (1, 2))[:, cells][:, :, cells]
        squares.append((x + across - 1 - within) ** 2 + (y + down - 1 - within[:, None]) ** 2)
    return np.asarray(1 + np.log(np.exp(-16 * np.array(squares)).sum(axis=0)) / 16)  # a soft minimum


def lumps(rng: np.random.Generator) -> NDArray[np.float32]:
    """Lumps upon lumps, as on a cumulus: height from 0 to 1, and its slope with a deviation of 1."""
    height = _domes(rng, 6) + 0.36 * _domes(rng, 14) + 0.11 * _domes(rng, 33)
    height = (height - height.min()) / np.ptp(height)
    slopes = np.dstack([np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0)])
    return np.dstack([height, slopes / slopes.std(), height]).astype("f4")


class Billows:
    def __init__(self, smoke: Driver) -> None:
        self._smoke, self._env = weakref.proxy(smoke), smoke.env
        self._aspects = [smoke.conditions.aspect] * 2  # when each map was laid, so that a resize stretches it

    def _drift(self, wind: PingPong) -> PingPong:
        return self._env.gpu.ping_pong("drift", scaled(wind.size, 3 / 8), dtype="f4")

    def tick(self, wind: PingPong, time: int) -> None:
        aspect, kept = self._env.conditions.aspect, [(time + age) % LIFE >= TICK for age in AGES]
        self._aspects = [old if is_kept else aspect for old, is_kept in zip(self._aspects, kept, strict=True)]
        self._smoke.run(
            "advect_drift",
            self._drift(wind),
            drift=self._drift(wind),
            airflow=wind,
            kept=tuple(map(float, kept)),
        )

    def draw(
        self, thickness: PingPong, wind: PingPong, solid: Target, to_light: tuple[float, float], time: int
    ) -> moderngl.Texture:
        """A texture of two channels: the light on the billows, and how much they hide."""
        gpu, values = self._env.gpu, self._env.values
        if not (values["billows"] and values["veils"]):
            return gpu.target("no billows", (1, 1)).texture
        body = gpu.target("body", thickness.size, channels=2)
        lives = [divmod(time + age, LIFE) for age in AGES]
        counts = [2 * count - index for index, (count, _) in enumerate(lives)]
        self._smoke.run(
            "billows",
            body,
            thickness=blurred(gpu, "soft thickness", thickness, SOFTNESS),
            drift=self._drift(wind),
            airflow=wind,
            solid=solid,
            ahead=time % TICK / SECOND,
            origins=tuple(count * step % 1 for count in counts for step in ORIGIN_STEPS),
            widths=tuple(self._aspects),
            sunk=tuple((2 * age / LIFE - 1) ** 2 for _, age in lives),
            to_light=to_light,
        )
        return body.texture
