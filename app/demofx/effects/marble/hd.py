"""Marble: two scrolling cloud maps and a sine wobble bend a picture."""

import math
import random
from bisect import bisect
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from demofx.core.colours import light_of
from demofx.core.look import Look
from demofx.core.params import Colour, Number
from demofx.core.patience import meanwhile
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Light
from demofx.effects.shared.bloom import bloom_param
from demofx.effects.shared.material import Material, material_params
from demofx.effects.shared.noise import clouds
from demofx.effects.shared.react import REACT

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
    Number("veins", 0.0, "Width of the metal that is inlaid along two shades of the texture", 0, 1),
    Colour("vein_colour", "#ffd464", "Colour of that metal"),
    Number(
        "relief", 0.0, "Light and shade, with the texture's brightness as height; below 0, as depth", -2, 2
    ),
    Number("depth", 0.0, "A second, further layer that shows through the texture's darks", 0, 1),
    Number("glow", 0.0, "Extra light from the texture's brightest parts", 0, 8),
    Number("exposure", 1.0, "Overall brightness", 0.1, 4),
    bloom_param(0.0),
    REACT,
)
GROUPS = {
    "Main": "speed texture palette strength zoom react",
    "Clouds": "scale roughness fold wobble",
    "Surface": "colours edges relief polish veins vein_colour depth",
    "Light": "glow exposure bloom",
}
REACTIONS = {
    "speed": "value * (1 + react * (5 * smooth(bass, 0.15) + 10 * kick))",
    "zoom": "value * (1 + 0.035 * react * kick)",
    "wobble": "value + 0.3 * react * smooth(mid, 0.25)",
    "exposure": "value * (1 + 0.3 * react * kick)",
}

PLAIN_UNIFORMS = ("strength", "fold", "wobble", "polish", "veins", "relief", "depth", "glow", "exposure")
MAP_SIDE = 512
MAP_HEIGHTS = 3.0  # picture heights that a cloud map spans at scale 1
ROUGHNESSES = (0.0, 0.4, 0.7, 1.0)  # maps are made for these and mixed, so that the slider costs nothing


def _cloud_maps(seed: int, roughness: float) -> NDArray[np.float32]:
    rng, falloff = np.random.default_rng(seed), 2.9 - 1.1 * roughness
    return np.dstack([clouds(rng, MAP_SIDE, falloff, lowest=2.5, highest=MAP_SIDE / 10) for _ in "xy"])


class Marble(Effect):
    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._material = Material(env)
        self._wobble_start = random.Random(env.seed).random()
        neighbours = pairwise(meanwhile(partial(_cloud_maps, env.seed, one)) for one in ROUGHNESSES)
        self._maps = [
            self.gpu.texture(f"cloud maps {index}", np.dstack(pair), repeats=True)
            for index, pair in enumerate(neighbours, 1)
        ]

    def draw(self, time: int) -> Light:
        values, aspect, travel = self.values, self.conditions.aspect, self.travel("speed")
        texture = self._material.texture
        shape = texture.width / texture.height
        # A built-in texture tiles; the user's own is as large as covers the picture.
        height = values["zoom"] * (1 if self._material.is_tile else max(1, aspect / shape))
        pair = min(bisect(ROUGHNESSES, values["roughness"]), len(self._maps)) - 1
        smoother, rougher = ROUGHNESSES[pair : pair + 2]
        light = self.gpu.scratch("light", self.conditions.size)
        self.gpu.shader(
            "marble/draw.frag",
            VEINS=values["veins"] > 0,
            RELIEF=values["relief"] != 0,
            DEPTH=values["depth"] > 0,
        )(
            light,
            **self._material.uniforms,
            maps=self._maps[pair],
            roughness=(values["roughness"] - smoother) / (rougher - smoother),
            aspect=aspect,
            map_size=MAP_HEIGHTS * values["scale"],
            x_scroll=travel.drift(time, 0.013 + 0.0018j),
            y_scroll=travel.drift(time, -0.002 + 0.0115j),
            fold_scroll=travel.drift(time, -0.005 - 0.0033j),
            wobble_angle=math.tau * (travel.phase(time, 0.1) + self._wobble_start),
            texture_size=(height * shape, height),
            vein_colour=light_of(values["vein_colour"]),
            sweep=math.tau * travel.phase(time, 0.05),
            **{name: values[name] for name in PLAIN_UNIFORMS},
        )
        return Light(light.texture, values["bloom"], knee=0.85)


LOOK = Look(
    "marble",
    "Polished stone, ink in water or a summer sky",
    PARAMS,
    Marble,
    fits_loops=True,
    groups=GROUPS,
    reactions=REACTIONS,
)
