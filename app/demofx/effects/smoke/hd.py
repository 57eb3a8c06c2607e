"""Smoke: the pointer paints a wind map, which displaces a density image into itself."""

import math
from typing import NamedTuple

import numpy as np

from demofx.core.clock import SECOND, TICK, TICK_SECONDS
from demofx.core.colours import along_palette, light_of
from demofx.core.events import Pointer
from demofx.core.look import Look
from demofx.core.params import Choice, Colour, Number, Palette
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Light
from demofx.effects.shared.bloom import HALO, bloom_param, blurred, shrunk
from demofx.effects.shared.noise import clouds
from demofx.effects.smoke.hand import AUTOPILOT, Hand, Point, Stroke
from demofx.effects.smoke.pressure import project
from demofx.gl.targets import PingPong

PARAMS = (
    Number("swirl", 1.0, "Real flow: pressure, and curls that keep turning", 0, 2),
    Number("turbulence", 0.4, "Gusts of noise in the wind", 0, 2),
    Number("updraft", 0.04, "The wind at rest, in picture heights a second", -0.5, 0.5),
    Number("drag", 0.5, "How fast the wind comes to rest", 0.1, 5),
    Number("force", 1.0, "Wind made by moving the pointer", 0, 3),
    Number("heat", 1.0, "Lift of fresh smoke", 0, 4),
    Number("amount", 1.0, "Smoke made by pressing", 0.1, 4),
    Number("radius", 0.06, "Size of the brush, in picture heights", 0.008, 0.15),
    Number("fade", 0.3, "How fast the smoke thins", 0.05, 3),
    Palette("palette", "aurora", "Colours that fresh smoke goes through"),
    Number("cycle", 0.1, "Trips through the palette and back, a second", 0, 2),
    Number("cooling", 0.0, "How fast the smoke turns to the ash colour", 0, 5),
    Colour("ash", "#55565e", "Colour of old smoke"),
    Number("glow", 1.0, "Extra light from fresh smoke", 0, 10),
    Number("haze", 0.4, "Light scattered into the air round the smoke", 0, 2),
    Number("shadow", 1.0, "How strongly the smoke shades itself", 0, 3),
    Number("light_angle", 120, "Where the light is, in degrees from the right; 90 is above", -90, 180),
    Colour("background", "#020208", "Colour behind the smoke"),
    Number("exposure", 1.0, "Overall brightness", 0.1, 4),
    bloom_param(0.0),
    Choice("view", "smoke", "Show the smoke, the wind map, or both side by side", ("smoke", "wind", "both")),
    AUTOPILOT,
)

WIND_ROWS = 128  # fixed, so that every size has the same motion
MOST_WIND_COLUMNS = 2048
NOISE_SIDE = 256
RELIEF = 0.0035  # picture heights over which an edge is seen to face the light
THIN = 0.015  # smoke thinner than this is gone in about 1 / fade seconds


class Brush(NamedTuple):
    """A stroke on the stage: picture heights from the bottom left, as x + iy."""

    start: complex
    end: complex

    @property
    def segment(self) -> tuple[float, float, float, float]:
        return self.start.real, self.start.imag, self.end.real, self.end.imag


class Smoke(Effect):
    feedback = True

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        shader = self.gpu.shader
        self._blow = shader("smoke/blow.frag", STEP=TICK_SECONDS)
        self._displace = shader("smoke/displace.frag")
        self._puff = shader("smoke/puff.frag", "smoke/puff.vert", vertices=4, attributes="segment")
        self._light = shader("smoke/light.frag")
        self._hand = Hand(env.seed)
        self._first_colour = (0.5 + 0.382 * (env.seed % 1000)) % 1
        rng = np.random.default_rng(env.seed)
        flow = clouds(rng, NOISE_SIDE, 2.0, lowest=5, highest=36)
        # The curl of a scalar field has no sources or sinks, so gusts stir without bunching the smoke.
        gusts = np.dstack(
            [np.roll(flow, -1, 0) - np.roll(flow, 1, 0), np.roll(flow, 1, 1) - np.roll(flow, -1, 1)]
        )
        grain = clouds(rng, NOISE_SIDE, 1.0, lowest=8, highest=24)
        self._noise = self.gpu.texture("noise", np.dstack([gusts / gusts.std(), grain, grain]), repeats=True)

    def point(self, pointer: Pointer, time: int) -> None:
        if self.values["view"] == "both":  # each half shows the middle of the stage
            pointer = pointer._replace(x=0.25 + pointer.x % 0.5)
        self._hand.point(pointer, time)

    def _buffers(self) -> tuple[PingPong, PingPong]:
        conditions = self.conditions
        columns = min(max(round(WIND_ROWS * conditions.aspect), 2), MOST_WIND_COLUMNS)
        return self.gpu.ping_pong("wind", (columns, WIND_ROWS), dtype="f4"), self.gpu.ping_pong(
            "density", conditions.feedback_size
        )

    def _on_stage(self, point: Point) -> complex:
        return complex(point[0] * self.conditions.aspect, 1 - point[1])

    def tick(self, time: int) -> None:
        values = self.values
        wind, density = self._buffers()
        stroke = self._hand.stroke(time, values["autopilot"]) or Stroke(None, (0, 0), False, False)
        brush = Brush(self._on_stage(stroke.start or stroke.end), self._on_stage(stroke.end))
        self._move_wind(wind, brush, stroke.down, time / SECOND)
        self._displace(
            density,
            density=density,
            wind=wind,
            step_in_uv=(TICK_SECONDS / self.conditions.aspect, TICK_SECONDS),
            kept=math.exp(-values["fade"] * TICK_SECONDS),
            evaporated=THIN * values["fade"] * TICK_SECONDS,
            cooled=1 - math.exp(-values["cooling"] * TICK_SECONDS),
            phase=time // TICK,
            ash=light_of(values["ash"]),
        )
        if stroke.down:
            self._add_smoke(density, brush if stroke.was_down else Brush(brush.end, brush.end), time)

    def _move_wind(self, wind: PingPong, brush: Brush, down: bool, seconds: float) -> None:
        values = self.values
        self._blow(
            wind,
            wind=wind,
            noise=self._noise,
            aspect=self.conditions.aspect,
            segment=brush.segment,
            radius=values["radius"],
            force=values["force"],
            down=down,
            lift=values["heat"],
            updraft=values["updraft"],
            calmed=1 - math.exp(-values["drag"] * TICK_SECONDS),
            swirl=values["swirl"],
            turbulence=values["turbulence"],
            gust_scroll=tuple(rate * seconds % 1 for rate in (0.021, -0.034, -0.027, -0.013)),
        )
        if values["swirl"]:
            project(self.gpu, wind, share=min(1, 4 * values["swirl"]))

    def _add_smoke(self, density: PingPong, brush: Brush, time: int) -> None:
        values = self.values
        there_and_back = abs(2 * ((self.travel("cycle").phase(time) + self._first_colour) % 1) - 1)
        self._puff.add(
            density,
            np.array([brush.segment]),
            noise=self._noise,
            aspect=self.conditions.aspect,
            radius=values["radius"],
            amount=values["amount"],
            colour=light_of(along_palette(values["palette"], there_and_back)),
            grain_scroll=(0.05 * time / SECOND % 1, 0.11 * time / SECOND % 1),
        )

    def draw(self, time: int) -> Light:
        conditions, values, gpu = self.conditions, self.values, self.gpu
        wind, density = self._buffers()
        to_light = math.cos(angle := math.radians(values["light_angle"])), math.sin(angle)
        coarse = shrunk(gpu, "coarse", density, WIND_ROWS)
        halo = blurred(gpu, "halo", coarse, HALO)
        lighting = gpu.target("lighting", coarse.size)
        self._light(
            lighting,
            density=coarse,
            halo=halo,
            wind=wind,
            aspect=conditions.aspect,
            to_light=to_light,
            shadow=values["shadow"],
            glow=values["glow"],
            haze=values["haze"],
            exposure=values["exposure"],
        )
        ahead = time % TICK / SECOND
        reach = RELIEF * min(values["shadow"], 1.5)
        light = gpu.target("light", conditions.size)
        gpu.shader("smoke/draw.frag")(
            light,
            density=density,
            lighting=lighting,
            wind=wind,
            ahead=(ahead / conditions.aspect, ahead),
            to_light=(reach * to_light[0] / conditions.aspect, reach * to_light[1]),
            wind_from={"smoke": 1, "both": 0.5, "wind": 0}[values["view"]],
            shift=0.25 * (values["view"] == "both"),
        )
        background = None if self.env.transparent else light_of(values["background"])
        return Light(light.texture, values["bloom"], knee=0.36, background=background)


LOOK = Look("smoke", "Lit smoke that rises, curls and thins; move for wind, press for smoke", PARAMS, Smoke)
