"""Marble: two scrolling cloud maps and a sine wobble bend a picture."""

import math
import random
from bisect import bisect
from itertools import pairwise
from typing import ClassVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from ...effect.driver import Driver
from ...effect.effect import Environment
from ...effect.frames import HdrFrame
from ...effect.maps import Map
from ...effect.params import Values
from ...gl.buffers import Table
from ..shared.images import has_image, to_signed
from ..shared.material import MATERIAL_NEEDS, is_tile, material_uniforms
from ..shared.noise import clouds

MAP_SIDE = 512
ROUGHNESSES = (0.0, 0.4, 0.7, 1.0)  # maps are made for these and mixed, so that the slider costs nothing
SMOOTHEST_FALLOFF, ROUGHENING = 2.9, 1.1  # amplitude goes as frequency ** -falloff; roughness 1 takes 1.1 off
# Each map drifts its own way: tiles a second at speed 1, as x + iy.
X_DRIFT, Y_DRIFT, FOLD_DRIFT = 0.013 + 0.0018j, -0.002 + 0.0115j, -0.005 - 0.0033j
WOBBLE_RATE, SWEEP_RATE = 0.1, 0.05  # cycles a second, at speed 1


def _cloud_maps(seed: int, roughness: float) -> NDArray[np.float32]:
    rng, falloff = np.random.default_rng(seed), SMOOTHEST_FALLOFF - ROUGHENING * roughness
    return np.dstack([clouds(rng, MAP_SIDE, falloff, lowest=2.5, highest=MAP_SIDE / 10) for _ in "xy"])


class Marble(Driver):
    needs = (*MATERIAL_NEEDS, "speed", "zoom", "roughness", "veins", "relief", "depth", "xmap", "ymap")
    limits: ClassVar = {"roughness": (0, 1)}
    variants = ((), ("VEINS",), ("RELIEF",), ("RELIEF", "DEPTH"), ("VEINS", "RELIEF", "DEPTH"))
    fits_loops = True

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        return {name.upper(): has_image(values, name) for name in ("xmap", "ymap")}

    @staticmethod
    def make_tables(values: Values, seed: int) -> dict[str, Table]:
        neighbours = pairwise(_cloud_maps(seed, roughness) for roughness in ROUGHNESSES)
        return {
            f"cloud maps {number}": Table(np.dstack(pair), repeats=True, key=("cloud maps", seed, number))
            for number, pair in enumerate(neighbours, 1)
        }

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._wobble_start = random.Random(env.seed).random()

    def switches(self) -> set[str]:
        return {name.upper() for name in ("veins", "relief", "depth") if self.values[name]}

    def _clouds(self) -> tuple[moderngl.Texture, float]:
        """The table with the maps just smoother and rougher than `roughness`, and the rougher's share."""
        roughness = self.values["roughness"]
        pair = min(bisect(ROUGHNESSES, roughness), len(ROUGHNESSES) - 1)
        smoother, rougher = ROUGHNESSES[pair - 1 : pair + 1]
        return self.tables[f"cloud maps {pair}"], (roughness - smoother) / (rougher - smoother)

    def maps(self) -> dict[str, Map]:
        table, share = self._clouds()
        return {"clouds": Map(table, ((1 - share, 0, share, 0), (0, 1 - share, 0, share)))} | super().maps()

    def draw(self, time: int) -> HdrFrame:
        values, speed, material = self.values, self.accumulator("speed"), material_uniforms(self.env)
        shape = material["material"].width / material["material"].height
        # A built-in texture tiles; the user's own is as large as covers the picture.
        height = values["zoom"] * (1 if is_tile(values) else max(1, self.conditions.aspect / shape))
        cloud_maps, rougher_share = self._clouds()
        light = self.gpu.scratch("light", self.env.smaller_size or self.conditions.size)
        self.run(
            "draw",
            light,
            **material,
            maps=cloud_maps,  # the sampler of that name in the shader
            rougher_share=rougher_share,
            to_signed=(*to_signed(self.env, "xmap"), *to_signed(self.env, "ymap")),
            x_scroll=speed.drift(time, X_DRIFT),
            y_scroll=speed.drift(time, Y_DRIFT),
            fold_scroll=speed.drift(time, FOLD_DRIFT),
            wobble_angle=math.tau * (speed.phase(time, WOBBLE_RATE) + self._wobble_start),
            sweep=math.tau * speed.phase(time, SWEEP_RATE),
            texture_size=(height * shape, height),
        )
        return self.hdr(light)
