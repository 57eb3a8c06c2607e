"""Smoke: the pointer paints a wind map, and on each tick the wind displaces the smoke's image into itself.

These ping-pong buffers carry the state from tick to tick:

    airflow       the wind map: the air's velocity and heat, on a coarse grid
    dye           the smoke's colour, and in alpha its density; seen as it is, it looks like ink
    thickness     with `veils`: how much smoke lies in each of four slabs, from front to back
    labels        with `veils`: smooth fields whose contours are drawn as thin sheets
    flame_heat    with `fire`: the flames, in four slabs
    pressure, drift and "stir shades" belong to pressure.py, billows.py and stirring.py

`tick` moves them on, and `draw` lights them. Lengths are in picture heights, and rates are per second.
"""

import math
from functools import cache
from typing import Any, ClassVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...clock import SECOND, TICK, TICK_SECONDS
from ...effect.blur import HALO, blurred, shrunk
from ...effect.colours import light_of
from ...effect.driver import Driver, Shapes
from ...effect.effect import Environment
from ...effect.frames import HdrFrame, empty_frame
from ...effect.inputs import Pointer
from ...effect.maps import Map
from ...effect.params import Values
from ...gl.buffers import PingPong, Table, Target
from ...sizes import Size
from ..shared.images import has_image, to_signed
from ..shared.noise import clouds
from .billows import Billows, lumps
from .hand import Hands, Point, Stroke
from .pressure import REACH, project
from .sources import Brush, Sources
from .stirring import Stirring

WIND_ROWS = 128  # fixed, so that every size has the same motion
MOST_COLUMNS = 4096
NOISE_SIDE = 256
RELIEF = 0.0035  # picture heights over which an edge is seen to face the light
THIN = 0.015  # smoke thinner than this is gone in about 1 / fade seconds
SWELL = 0.25  # share of its area by which fresh smoke spreads in a second
BURN = 5.0  # a flame's heat falls as exp(-BURN * seconds)
FLAME_FLOOR = 0.1  # as THIN, for a flame's heat
AIR_COOLING, FIRE_COOLING = 0.9, 1.6  # the air's heat falls as exp(-rate * seconds); fire adds the second
VEILS_CALM = 0.6  # share of `swirl` that full veils take away, since tight, flat spirals look like liquid
FULL_PRESSURE_FROM = 0.25  # the `swirl` from which the whole pressure solve is applied
DYE_OUTLASTS = 20  # times by which dye that only colours the veils evaporates more slowly than they do
# Picture heights a second by which neighbouring slabs slide apart, for each parameter at 1.
SHEAR = {"swirl": 0.045, "turbulence": 0.04, "fire": 0.05}
CLOUD_SIZE = 0.035  # of one cloud in the cloud map, in tiles
LABEL_RENEWAL = 0.25  # share of the labels that is laid afresh in a second
DIFFUSION = {"thickness": 0.2, "labels": 0.015, "flame_heat": 0.1}  # texels squared a tick, at 720 rows
# How fast each use of a noise map scrolls, in tiles a second: x and y, twice where two layers are mixed.
# The rates are unrelated, so that no pattern comes round again.
SCROLL = {
    "gusts": (0.021, -0.034, -0.027, -0.013),
    "shear": (0.013, -0.05, -0.011, -0.03),
    "thickness": (0.08, -0.11),
    "labels": (0.03, -0.05),
    "flame_heat": (0.2, -0.7),
}

# Sheets and flames are contours of smooth fields, so they stay sharp however far these are enlarged.
DETAIL_ROWS = {"full": 720, "draft": 288}
ENVELOPE_ROWS = {"full": 360, "draft": 216}
SLICES = {"full": 12, "draft": 8}  # the depths at which draw.frag samples the slabs
WIND_FROM = {"smoke": 1.0, "both": 0.5, "wind": 0.0}  # by view: how far across the wind map starts
FIELDS = {"thickness": "veils", "labels": "veils", "flame_heat": "fire"}  # each buffer, and its parameter


@cache
def _slice_weights(slices: int) -> NDArray[np.float32]:
    """How much of each of the four slabs a slice takes. The slabs form a ring, so the last row is the first.

    The weights are smooth, never negative, and sum to 1.
    """
    turns = np.linspace(0, 1, slices + 1)[:, None] - np.arange(4) / 4
    return np.asarray((1 + np.cos(math.tau * turns)) ** 2 / 6, "f4")


def _scrolled(time: int, use: str) -> tuple[float, ...]:
    """The present offsets into a tiling texture, for one of SCROLL."""
    return tuple(rate * time / SECOND % 1 for rate in SCROLL[use])


class Smoke(Driver):
    passes = (  # every .frag that is run, here or by the modules beside this one; the order does not matter
        # Sources of smoke and wind
        "puff", "stamp", "survey", "stir_shades", "stir_motion",
        # The wind
        "advect_wind", "divergence", "pressure_across", "pressure_down", "project", "shear",
        # What the wind carries
        "advect_dye", "advect_slabs", "advect_labels", "advect_drift",
        # The picture
        "light", "billows", "draw", "face",
    )  # fmt: skip
    shapes: ClassVar = {"puff": Shapes(4, "segment paint brush")}
    needs = (
        *("swirl", "turbulence", "drag", "amount", "radius", "autopilot", "plumes", "wander"),
        *("wind", "stir"),
        *("fade", "veils", "billows", "sheer", "fire", "palette", "cycle", "cooling"),
        *("shadow", "light_angle", "view", "emitter_light", "emitter_colours"),
        *(f"{name}{part}" for name in ("emitter", "obstacle") for part in ("", "_size", "_position")),
    )
    limits: ClassVar = {"radius": (0.001, 10), "plumes": (0, 1000)} | dict.fromkeys(
        ("fade", "drag", "cooling", "fire"), (0, 1000)
    )
    variants = (("VEILS",), ("INK",), ("VEILS", "FIRE"), ("INK", "VEILS", "FIRE", "WIND"))
    feedback = True
    takes_many_pointers = True

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        return {
            "STEP": TICK_SECONDS,
            "REACH": REACH,
            "SLICES": SLICES[quality],
            "MOST_HANDS": limits.POINTERS,
            "WIND_MAP": has_image(values, "wind"),
            "STIRRED": has_image(values, "stir"),
            "EMITTER": has_image(values, "emitter"),
        }

    @staticmethod
    def make_tables(values: Values, seed: int) -> dict[str, Table]:
        rng = np.random.default_rng(seed)
        flow = clouds(rng, NOISE_SIDE, 2.0, lowest=5, highest=36)
        # The curl of a scalar field has no sources or sinks, so gusts stir without bunching the smoke.
        gusts = np.dstack(
            [np.roll(flow, -1, 0) - np.roll(flow, 1, 0), np.roll(flow, 1, 1) - np.roll(flow, -1, 1)]
        )
        grain = clouds(rng, NOISE_SIDE, 1.0, lowest=8, highest=24)
        smooth = [clouds(rng, NOISE_SIDE, 2.0, lowest=4, highest=10) for _ in range(4)]
        return {
            "noise": Table(np.dstack([gusts / gusts.std(), grain, grain]), repeats=True),
            "clouds": Table(np.dstack(smooth), repeats=True),
            "lumps": Table(lumps(rng), repeats=True),
        }

    def switches(self) -> set[str]:
        veils, fire, view = (self.values[name] for name in ("veils", "fire", "view"))
        parts = {"INK": veils < 1, "VEILS": veils > 0, "FIRE": fire > 0, "WIND": view != "smoke"}
        return {name for name, is_on in parts.items() if is_on}

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._hands = Hands(env.seed, shares_with_hovering=True)
        self._sources, self._billows, self._stirring = Sources(self), Billows(self), Stirring(self)

    def point(self, pointer: Pointer, time: int) -> None:
        if self.values["view"] == "both":  # each half shows the middle of the stage
            pointer = pointer._replace(x=0.25 + pointer.x % 0.5)
        self._hands.point(pointer, time)

    def _grid(self, rows: int) -> Size:
        """A size with this many rows, and the picture's shape."""
        return min(max(round(rows * self.conditions.aspect), 2), MOST_COLUMNS), rows

    def _at_most(self, rows: dict[str, int]) -> Size:
        """The grid for the present quality, but no finer than the picture."""
        return self._grid(min(rows[self.conditions.quality], self.conditions.size[1]))

    @property
    def _wind(self) -> PingPong:
        return self.gpu.ping_pong("airflow", self._grid(WIND_ROWS), dtype="f4")

    @property
    def _dye(self) -> PingPong:
        is_seen = self.values["veils"] < 1  # otherwise it only colours the veils
        return self.gpu.ping_pong("dye", self.conditions.feedback_size if is_seen else self._wind.size)

    def _field(self, name: str) -> PingPong:
        """One of FIELDS, or a single empty texel while its parameter is 0."""
        if not self.values[FIELDS[name]]:
            return self.gpu.ping_pong("nothing", (1, 1))
        size = self._at_most(ENVELOPE_ROWS if name == "thickness" else DETAIL_ROWS)
        return self.gpu.ping_pong(name, size, dtype="f4" if name == "labels" else "f2")

    def change(self, time: int) -> None:
        """Frees each field whose parameter has gone to 0, so that it starts empty when that comes back."""
        for name, param in FIELDS.items():
            if not self.values[param]:
                self.gpu.discard(name)

    def _on_stage(self, point: Point) -> complex:
        """From fractions of the picture to the shaders' units: picture heights from the bottom left."""
        return complex(point[0] * self.conditions.aspect, 1 - point[1])

    def _brush(self, stroke: Stroke) -> Brush:
        return Brush(self._on_stage(stroke.start or stroke.end), self._on_stage(stroke.end))

    def maps(self) -> dict[str, Map]:
        return {
            "wind": Map(self._wind, ((1, 0, 0, 0), (0, -1, 0, 0)), is_state=True),
            "density": Map(self._dye, ((0, 0, 0, 1),), is_state=True),
        } | super().maps()

    def tick(self, time: int) -> None:
        values, sources = self.values, self._sources
        autopilot = values["autopilot"] and not has_image(values, "emitter")
        strokes = self._hands.strokes(time, autopilot)
        if self._hands.is_piloted and not values["wander"]:
            strokes = strokes[1:]  # the autopilot's own stroke is the first
        # A stroke that has only just been pressed paints a dot, and not the way that led there.
        pressed = [
            stroke if stroke.was_down else stroke._replace(start=None) for stroke in strokes if stroke.down
        ]
        brushes = [self._brush(stroke) for stroke in pressed]
        plumes = sources.plumes(time) if self._hands.is_piloted else []

        # Fresh smoke and the obstacle are drawn twice. The wind gets copies on its own grid, so that its
        # motion owes nothing to the picture's size.
        coarse, fine = self._wind.size, self._at_most(ENVELOPE_ROWS)
        coarse_source = sources.fresh("coarse", coarse, brushes, plumes, time)
        coarse_solid = sources.solid("coarse", coarse)
        source = sources.fresh("fine", fine, brushes, plumes, time)
        solid = sources.solid("fine", fine)
        self._move_wind(strokes, coarse_source, coarse_solid, time)

        # The uniforms that every advection pass takes, and those of the passes whose contents fade.
        carried = {
            "airflow": self._wind,
            "source": source,
            "step_in_uv": (TICK_SECONDS / self.conditions.aspect, TICK_SECONDS),
        }
        fading: dict[str, Any] = {
            "solid": solid,
            "kept": math.exp(-values["fade"] * TICK_SECONDS),
            "evaporated": THIN * values["fade"] * TICK_SECONDS,
        }
        for_dye = carried | fading
        if values["veils"] >= 1:  # the dye then only colours the veils: it is coarse, and must outlast them
            for_dye |= {"source": coarse_source, "evaporated": fading["evaporated"] / DYE_OUTLASTS}
        cooled = 1 - math.exp(-values["cooling"] * TICK_SECONDS)
        self.run("advect_dye", self._dye, dye=self._dye, cooled=cooled, **for_dye)
        if values["veils"] or values["fire"]:
            self._move_fields(carried, fading, time)

    def _move_wind(self, strokes: list[Stroke], source: Target, solid: Target, time: int) -> None:
        """Carries the wind along itself, adds the hands' push, lift and gusts, and keeps it from bunching."""
        values, wind = self.values, self._wind
        segments, are_down = np.zeros((limits.POINTERS, 4), "f4"), np.zeros(limits.POINTERS, "f4")
        for index, stroke in enumerate(strokes):
            segments[index], are_down[index] = self._brush(stroke).segment, stroke.down
        self.run(
            "advect_wind",
            wind,
            airflow=wind,
            source=source,
            solid=solid,
            hands=len(strokes),
            segments=segments,
            are_down=are_down,
            wind_to_signed=to_signed(self.env, "wind"),
            motion=self._stirring.motion(wind.size, time),
            heat_kept=math.exp(-(AIR_COOLING + FIRE_COOLING * min(values["fire"], 1)) * TICK_SECONDS),
            calmed=1 - math.exp(-values["drag"] * TICK_SECONDS),
            gust_scroll=_scrolled(time, "gusts"),
            vorticity=values["swirl"] * (1 - VEILS_CALM * values["veils"]),
        )
        # Air must flow round an obstacle, so that needs the whole pressure solve, whatever `swirl` is.
        pressure_share = 1 if has_image(values, "obstacle") else min(1, values["swirl"] / FULL_PRESSURE_FROM)
        if pressure_share:
            project(self, wind, pressure_share, SWELL * values["veils"])

    def _move_fields(self, carried: dict[str, Any], fading: dict[str, Any], time: int) -> None:
        """Carries the veils and the flames. Shear moves each slab a little differently, which gives depth."""
        values, shear = self.values, self.gpu.target("shear", self._wind.size)
        self.run(
            "shear",
            shear,
            airflow=self._wind,
            solid=fading["solid"],
            strength=SHEAR["swirl"] * min(values["swirl"], 1)
            + SHEAR["turbulence"] * values["turbulence"]
            + SHEAR["fire"] * min(values["fire"], 1),
            laminar=values["sheer"] ** 2,
            # Fire has finer eddies, and sheer veils have broader ones.
            fineness=1.0 + 0.9 * min(values["fire"], 1) - 0.25 * values["sheer"] ** 2,
            scroll=_scrolled(time, "shear"),
        )
        carried = carried | {"shear": shear}
        grain = CLOUD_SIZE / values["radius"]  # cloud maps to a picture height: one cloud across the brush

        def advect(shader: str, name: str, **uniforms: Any) -> None:
            """Runs one pass on the field `name`."""
            slabs = self._field(name)
            self.run(
                shader,
                slabs,
                slabs=slabs,
                diffusion=DIFFUSION[name] * max(slabs.size[1] / 720, 0.6) ** 2,
                grain_scroll=_scrolled(time, name),
                **carried,
                **uniforms,
            )

        if values["veils"]:
            self._billows.tick(self._wind, time)
            unevenness = 0.45 - 0.35 * values["sheer"]  # sheer veils are given off almost evenly
            advect("advect_slabs", "thickness", **fading, grain=1.8 * grain, unevenness=unevenness, gain=1)
            renewal = {"thickness": self._field("thickness"), "renewed": LABEL_RENEWAL * TICK_SECONDS}
            advect("advect_labels", "labels", **renewal, grain=grain)
        if values["fire"]:
            cooling = fading | {
                "kept": math.exp(-BURN * TICK_SECONDS),
                "evaporated": FLAME_FLOOR * BURN * TICK_SECONDS,
            }
            advect("advect_slabs", "flame_heat", **cooling, grain=2.0, unevenness=0.6, gain=1.15)

    def _face(self, time: int) -> moderngl.Texture:
        """The emitter in its exact colours, to be laid over the tone-mapped smoke."""
        values, sources = self.values, self._sources
        if values["fire"] or not values["emitter_light"]:
            return empty_frame(self.gpu).texture
        face = self.gpu.scratch("face", self.conditions.sharp_size)
        self.run(
            "face",
            face,
            **sources.mask_uniforms("emitter"),
            pixel=1 / face.size[1],
            is_tinted=values["emitter_colours"] == "palette",
            colour=sources.colour(time),
            wind_from=WIND_FROM[values["view"]],
        )
        return face.texture

    def draw(self, time: int) -> HdrFrame:
        """Works out light and shadow on a coarse grid, and then draws the smoke at the picture's size."""
        values, gpu, aspect, sources = self.values, self.gpu, self.conditions.aspect, self._sources
        to_light = math.cos(angle := math.radians(values["light_angle"])), math.sin(angle)
        coarse = shrunk(gpu, "coarse", self._dye, WIND_ROWS)
        halo = blurred(gpu, "halo", coarse, HALO)
        lighting = gpu.target("lighting", coarse.size)
        self.run("light", lighting, dye=coarse, halo=halo, airflow=self._wind, to_light=to_light)
        solid = sources.solid("fine", self._at_most(ENVELOPE_ROWS))
        body = self._billows.draw(self._field("thickness"), self._wind, solid, to_light, time)
        heat, has_emitter = self._field("flame_heat"), has_image(values, "emitter")
        ahead = time % TICK / SECOND  # seconds since the last tick; draw.frag moves the smoke on by that much
        reach = RELIEF * min(values["shadow"], 1.5)
        light = gpu.scratch("light", self.env.smaller_size or self.conditions.size)
        self.run(
            "draw",
            light,
            **(sources.mask_uniforms("emitter") if has_emitter else {}),
            halo=halo,
            dye=self._dye,
            thickness=self._field("thickness"),
            labels=self._field("labels"),
            flame_heat=heat,
            firelight=blurred(gpu, "firelight", heat, HALO) if values["fire"] else heat,
            lighting=lighting,
            body=body,
            shear=gpu.target("shear", self._wind.size),
            airflow=self._wind,
            slice_weights=_slice_weights(SLICES[self.conditions.quality]),
            ahead=(ahead / aspect, ahead),
            to_light=(reach * to_light[0] / aspect, reach * to_light[1]),
            pixel=1 / light.size[1],
            fresh_colour=light_of(values["palette"][0]) if values["fire"] else sources.colour(time),
            wind_from=WIND_FROM[values["view"]],
        )
        return self.hdr(light, overlay=self._face(time) if has_emitter else None)
