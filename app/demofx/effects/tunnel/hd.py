"""Tunnel: each pixel's depth and angle along a tube index a texture."""

import math
import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyrr import matrix33

from demofx.core.clock import SECOND
from demofx.core.colours import light_of
from demofx.core.events import Pointer
from demofx.core.look import Look
from demofx.core.params import Colour, Integer, Number
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Light
from demofx.effects.shared.bloom import BLOOM
from demofx.effects.shared.material import Material, material_params

PARAMS = (
    *material_params(texture="panels", palette="neon"),
    Number("speed", 1.2, "Tube radii flown a second", -10, 10),
    Number("spin", 0.015, "Turns a second", -1, 1),
    Number("twist", 0.0, "Turns of the texture over ten radii of tube", -2, 2),
    Integer("sides", 8, "Sides of the cross-section", 3, 16),
    Number("shape", 1.0, "Cross-section: -1 petals, 0 round, 1 a polygon, 2 a star", -1, 2),
    Integer("repeats", 4, "Copies of the texture round the tube", 1, 12),
    Number("fov", 70, "Field of view from top to bottom, in degrees", 30, 130),
    Number("sway", 0.6, "How far the camera drifts and the tube bends", 0, 1),
    Number("sway_rate", 1.0, "Pace of the sway", 0, 5),
    Number("follow", 0.6, "How far the view turns after the pointer", 0, 1),
    Number("glow", 0.8, "Extra light from the texture's brightest parts", 0, 8),
    Number("fog", 0.8, "Thickness of the fog", 0.1, 2),
    Colour("fog_colour", "#3a2cc8", "Colour of the fog"),
    Number("light", 0.8, "Strength of the light at the end", 0, 4),
    Colour("light_colour", "#9fe4ff", "Colour of the light at the end"),
    Number("exposure", 1.0, "Overall brightness", 0.1, 4),
    BLOOM,
)

SWAY_CYCLES = (0.043, 0.059, 0.071, 0.053, 0.097, 0.083)  # a second; unrelated, so the path never repeats
FOG_GAIN, END_GAIN = 2.0, 8.0  # at fog 1 and light 1
GAZE_SECONDS = 0.35  # for the view to turn most of the way to the pointer


class Camera(NamedTuple):
    rays: NDArray[np.float32]  # from clip space
    eye: tuple[float, float]  # off the tube's axis
    bend: tuple[float, float]  # where the far end seems to be


class Tunnel(Effect):
    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._material = Material(env)
        stream = random.Random(env.seed)
        self._sway_starts = [stream.random() for _ in SWAY_CYCLES]
        self._gaze_from = self._gaze_to = 0j
        self._gaze_since = 0

    def point(self, pointer: Pointer, time: int) -> None:
        self._gaze_from, self._gaze_since = self._gaze(time), time
        self._gaze_to = complex(pointer.x - 0.5, 0.5 - pointer.y)

    def _gaze(self, time: int) -> complex:
        left = math.exp((self._gaze_since - time) / SECOND / GAZE_SECONDS)
        return self._gaze_to + (self._gaze_from - self._gaze_to) * left

    def _camera(self, time: int) -> Camera:
        values, aspect = self.values, self.conditions.aspect
        yaw, pitch, eye_x, eye_y, bend_x, bend_y = (
            values["sway"] * math.sin(math.tau * (self.travel("sway_rate").phase(time, cycles) + start))
            for cycles, start in zip(SWAY_CYCLES, self._sway_starts, strict=True)
        )
        lens = math.tan(math.radians(values["fov"]) / 2)  # half the picture's height, one radius ahead
        gaze = self._gaze(time) * values["follow"] * 2 * lens
        pan = matrix33.create_from_y_rotation(0.16 * yaw + math.atan(gaze.real * min(aspect, 2)))
        turn = pan @ matrix33.create_from_x_rotation(0.1 * pitch - math.atan(gaze.imag))
        bend = 0.3 * bend_x, 0.2 * bend_y
        rays = (turn * [[lens * aspect], [lens], [1]]).astype(np.float32)
        return Camera(rays, (0.35 * eye_x, 0.3 * eye_y), bend)

    def draw(self, time: int) -> Light:
        conditions, values, camera = self.conditions, self.values, self._camera(time)
        material, mirrored = self._material.texture, self._material.mirrored
        period = 2 if mirrored else 1  # copies before the pattern repeats
        around = math.ceil(values["repeats"] / period) * period
        along = around / math.tau * material.width / material.height  # copies a radius; texels stay square
        # The tube looks the same after part of a turn, which lets a loop keep a slow spin.
        symmetry = math.gcd(around // period, values["sides"] if values["shape"] else 0)

        light = self.gpu.target("light", conditions.size)
        self.gpu.shader("tunnel/draw.frag")(
            light,
            **self._material.uniforms,
            camera=camera.rays,
            eye=camera.eye,
            bend=camera.bend,
            copies=(around, along),
            turned=self.travel("spin").phase(time, symmetry) / symmetry,
            twist=values["twist"] / 10,
            sides=values["sides"],
            corner_reach=values["shape"] * (1 / math.cos(math.pi / max(values["sides"], 4)) - 1),
            fog=values["fog"],
            glow=values["glow"],
            exposure=values["exposure"],
            flown=self.travel("speed").phase(time, along / period, may_stop=False) * period,
            fog_light=light_of(values["fog_colour"], FOG_GAIN),
            end_light=light_of(values["light_colour"], END_GAIN * values["light"]),
        )
        return Light(light.texture, values["bloom"], knee=0.36)


LOOK = Look("tunnel", "A flight down a textured tube into fog or light", PARAMS, Tunnel, fits_loops=True)
