"""Marble: two scrolling cloud maps and a sine wobble bend a picture."""

import math
import random

import numpy as np

from demofx.effects.base import Effect, Look, Stage
from demofx.effects.material import Material, material_params
from demofx.effects.noise import clouds
from demofx.effects.table import Table
from demofx.gl.targets import Frame
from demofx.params import Number

PARAMS = (
    *material_params(texture="strata", palette="agate"),
    Number("strength", 0.2, "How far the clouds push the texture, in picture heights", 0, 0.6),
    Number("scale", 1.0, "Size of the clouds", 0.25, 4),
    Number("roughness", 0.4, "Fine detail in the clouds, from liquid to ragged", 0, 1),
    Number("fold", 0.5, "How much the clouds bend each other", 0, 1.5),
    Number("wobble", 0.25, "The sine ripple, as a share of the strength", 0, 1),
    Number("zoom", 1.0, "Size of the texture", 0.25, 4),
    Number("speed", 1.0, "Pace of the clouds and the wobble", -8, 8),
    Number("polish", 0.5, "Soft light and shade moving over the surface", 0, 1),
    Number("exposure", 1.0, "Overall brightness", 0.1, 4),
)

MAP_SIDE = 512
MAP_HEIGHTS = 3.0  # picture heights that a cloud map spans at scale 1


class Marble(Effect):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._bend = self.gpu.shader("marble/bend.frag")
        self._material = Material(stage)
        self._wobble_start = random.Random(stage.seed).random()
        self._make_maps()

    def _make_maps(self) -> None:
        rng = np.random.default_rng(self.stage.seed)
        falloff = 2.9 - 1.1 * self.values["roughness"]
        maps = [clouds(rng, MAP_SIDE, falloff, lowest=2.5, highest=MAP_SIDE / 10) for _ in "xy"]
        self._maps = self.gpu.table("cloud maps", np.dstack(maps), repeats=True)

    def change(self, names: frozenset[str], time: int) -> None:
        if "roughness" in names:
            self._make_maps()

    def draw(self, time: int) -> Frame:
        stage, values, travel = self.stage, self.values, self.travel("speed")
        material = self._material.texture()
        shape = material.width / material.height
        # A built-in texture tiles; the user's own is as large as covers the picture.
        height = values["zoom"] * (1 if self._material.is_tile else max(1, stage.aspect / shape))
        bend = Table(stage, "bend")
        self._bend(
            bend.target,
            maps=self._maps,
            aspect=stage.aspect,
            **bend.uniforms,
            texels=bend.texels(material),
            map_size=MAP_HEIGHTS * values["scale"],
            x_scroll=travel.drift(time, 0.013 + 0.0018j),
            y_scroll=travel.drift(time, -0.002 + 0.0115j),
            fold_scroll=travel.drift(time, -0.005 - 0.0033j),
            wobble_angle=math.tau * (travel.phase(time, 0.1) + self._wobble_start),
            texture_size=(height * shape, height),
            strength=values["strength"],
            fold=values["fold"],
            wobble=values["wobble"],
            polish=values["polish"],
            exposure=values["exposure"],
        )
        frame = self.gpu.frame("frame", stage.size)
        draw = self.gpu.shader("marble/draw.frag", MIRRORED=self._material.mirrored)
        draw(frame, bend=bend.target, material=material, **bend.uniforms)
        return frame


LOOK = Look(Marble, "Polished stone, ink in water or a summer sky", PARAMS, fits_loops=True)
