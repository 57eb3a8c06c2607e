"""Tunnel: each pixel's depth and angle along a tube index a texture, which is lit and has relief."""

import math
import random
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, ClassVar

import moderngl
import numpy as np
from pyrr import matrix33

from ...clock import SECOND
from ...effect.colours import accent, derived, light_of
from ...effect.driver import Driver, Shapes
from ...effect.effect import Environment
from ...effect.frames import HdrFrame
from ...effect.inputs import Pointer
from ...effect.params import Values
from ...effect.phase import PhaseAccumulator
from ...gl.buffers import Table, Target, texture_of
from ...sizes import Size
from ..shared.material import MATERIAL_NEEDS, material_uniforms, texture_among
from .materials import MATERIALS, PICTURE, Finish, maps_of
from .rays import sampling_for
from .tube import MOST_FACETS, PROFILE_TEXELS, hull_of, profile_of, usable_shape

SWAY_CYCLES = (0.043, 0.059, 0.071, 0.053, 0.031)  # a second; unrelated, so the path never repeats
GAZE_SECONDS = 0.35  # for the view to turn most of the way to the pointer
BEND = 0.04  # radii off the straight at one radius ahead, at sway 1
YAW, PITCH = 0.16, 0.1  # radians by which the view swings, at sway 1
EYE_ACROSS, EYE_UP = 0.35, 0.3  # radii by which the camera leaves the axis, at sway 1
UPWARD_BEND = 0.6  # as a share of the sideways bend
RELIEF_ABOVE = 0.25  # share of the wall's relief that stands proud of the tube's radius
END_GAIN = 3.0  # brightness of the light at the far end, when `light` is 1
LAMPS, TORCHES = 4, 6  # in sight at once
LAMP_SPACING = 4.0  # radii
LAMP_PLACE, TORCH_PLACE = (0.4, 0.1), (0.7, 0.16)  # radii to the side of the axis, and above it
LAMP_SCATTER, TORCH_SCATTER = 0.0015, 0.004  # share of their light that one radius of air scatters
TORCH_FLICKER = 0.12  # share by which a torch's brightness wavers
LAMP_PACE = 0.8  # at which the lamps draw ahead, as a share of the speed
LONGEST_PERIOD = 256  # copies of the texture along the tube, after which its stains repeat
MOST_FINE_COLUMNS = 2048  # of a prepass that is finer than half the picture
_FIRST_RAY = np.zeros((1, 4), "f4")


def _finish(values: Values) -> Finish:
    return MATERIALS.get(texture_among(values, MATERIALS) or "", PICTURE)


class Tunnel(Driver):
    passes = ("cells", "prepass", "draw", "edges")
    shapes: ClassVar = {"draw": Shapes(3, "ray")}
    needs = (
        *MATERIAL_NEEDS,
        *("speed", "spin", "sway", "sway_rate", "follow", "fov"),
        *("sides", "shape", "repeats", "relief", "water"),
        *("palette", "lamps", "torches", "light", "light_colour"),
    )
    limits: ClassVar = {"sides": (3, MOST_FACETS), "repeats": (1, 32), "fov": (1, 179)}
    variants = ((), ("WATER", "TORCHES"))
    fits_loops = True

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        finish = _finish(values)
        return {
            "MOST_FACETS": MOST_FACETS,
            "LAMPS_IN_SIGHT": LAMPS,
            "TORCHES_IN_SIGHT": TORCHES,
            "REFINED": quality == "full",
            "BAKED": finish is not PICTURE,
            "SHUFFLED": finish.shuffled,
            "PICTURE_DEPTH": PICTURE.depth,
            "PROFILE_SPAN": 1 - 1 / PROFILE_TEXELS,
        }

    @staticmethod
    def make_tables(values: Values, seed: int) -> dict[str, Table]:
        material = texture_among(values, MATERIALS)
        maps = maps_of(material) if material else {}
        return {
            name: Table(first, True, tuple(rest), (material, name)) for name, (first, *rest) in maps.items()
        }

    @classmethod
    def load_key(cls, values: Values) -> Hashable:
        return texture_among(values, MATERIALS)

    def switches(self) -> set[str]:
        return {name.upper() for name in ("water", "torches") if self.values[name]}

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        stream = random.Random(env.seed)
        self._sway_starts = [stream.random() for _ in SWAY_CYCLES]
        self._gaze_from = self._gaze_to = 0j
        self._gaze_since = 0
        self._made: dict[str, object] = {}  # by small table, what it was last made for

    def reloaded(self) -> None:
        super().reloaded()
        self._made.clear()

    def point(self, pointer: Pointer, time: int) -> None:
        self._gaze_from, self._gaze_since = self._gaze(time), time
        self._gaze_to = complex(pointer.x - 0.5, 0.5 - pointer.y)

    def _gaze(self, time: int) -> complex:
        """Where the view looks, from the centre as x + iy. It eases towards the pointer."""
        left = math.exp((self._gaze_since - time) / SECOND / GAZE_SECONDS)
        return self._gaze_to + (self._gaze_from - self._gaze_to) * left

    @property
    def _lens(self) -> float:
        """Half the picture's height, one radius ahead."""
        return math.tan(math.radians(self.values["fov"]) / 2)

    def _camera(self, time: int) -> dict[str, Any]:
        values, aspect, lens = self.values, self.conditions.aspect, self._lens
        *swings, bending = (
            values["sway"] * self.accumulator("sway_rate").swing(time, cycles, start)
            for cycles, start in zip(SWAY_CYCLES, self._sway_starts, strict=True)
        )
        yaw, pitch, eye_x, eye_y = (swing.imag for swing in swings)
        gaze = self._gaze(time) * values["follow"] * 2 * lens
        pan = matrix33.create_from_y_rotation(YAW * yaw + math.atan(gaze.real * min(aspect, 2)))
        turn = pan @ matrix33.create_from_x_rotation(PITCH * pitch - math.atan(gaze.imag))
        bend = BEND * bending
        dry = 1 - min(5 * values["water"], 1)  # water needs a level tube
        return {
            "camera": (turn * [[lens * aspect], [lens], [1]]).astype("f4"),
            "eye": (EYE_ACROSS * eye_x, EYE_UP * eye_y * (0.5 + dry / 2)),
            "bend": (bend.real, UPWARD_BEND * bend.imag * dry),
        }

    def _material(self, finish: Finish) -> dict[str, Any]:
        if finish is PICTURE:
            return material_uniforms(self.env)
        return {
            "material": self.tables["material"],
            "mirrored": False,
            "use_palette": self.values["colours"] != "texture",
            "saturation": finish.saturation,
            "lamp_strengths": finish.lamp_strengths,
        }

    def _lamps(
        self, time: int, flown: float, copy_length: float, bend: tuple[float, float], finish: Finish
    ) -> tuple[dict[str, Any], tuple[float, ...]]:
        """The uniforms of a row of lamps that pass on the left and the right in turn; and the headlamp."""
        values = self.values
        flicker = math.tau * PhaseAccumulator(1.0, self.conditions.loop).phase(time, 0.25, may_stop=False)
        if values["torches"]:
            spacing, passed, off_axis = copy_length, -flown, TORCH_PLACE
        else:
            passed = 2 * self.accumulator("speed").phase(time, LAMP_PACE / LAMP_SPACING / 2)
            spacing, off_axis = LAMP_SPACING, LAMP_PLACE
        count = TORCHES if values["torches"] else LAMPS
        slots = np.arange(count) + passed % 1
        sides = (np.arange(count) - math.floor(passed)) % 2
        z = (slots - 0.75) * spacing  # the first slot is behind the camera
        # Each lamp fades in at the far end of the row, and out again once it has passed.
        strengths = values["lamps"] * np.interp(slots, (0.1, 0.8, count - 1, count), (0, 1, 1, 0))
        colours = self._accents()[sides[:2] * (not values["torches"])]
        if values["torches"]:
            strengths *= 1 + TORCH_FLICKER * np.sin(7 * flicker + sides) * np.sin(11 * flicker + 3 * sides)
        elif finish is PICTURE:
            colours = 0.6 + 0.4 * colours  # a picture must keep its own colours
        x, y = (1 - 2 * sides) * off_axis[0] + bend[0] * z * z, off_axis[1] + bend[1] * z * z
        row = np.zeros((TORCHES, 4), "f4")  # the shader that can draw torches has room for that many
        row[:count] = np.column_stack([x, y, z, strengths])
        return {
            "lamp_row": row,
            "lamp_colours": colours,
            "scatter": TORCH_SCATTER if values["torches"] else LAMP_SCATTER,
            "flicker": flicker,
        }, tuple(values["lamps"] * finish.headlamp * colours[sides.argmax()])

    def _accents(self) -> np.ndarray:
        return derived(
            lambda stops: np.array([accent(stop) for stop in stops[-2:]], "f4"), self.values["palette"]
        )

    def _profiles(self, sides: int, shape: float) -> moderngl.Texture:
        if self._made.get("profiles") != (sides, shape):
            self._made["profiles"] = sides, shape
            self.gpu.texture("profiles", profile_of(sides, shape))
        return texture_of(self.gpu.buffers["profiles"])

    def _cells(self, name: str, size: Size, sampling: int) -> Target:
        """A table of random numbers for the wall's cells, drawn again only when its size changes."""
        cells = self.gpu.target(name, size)
        if self._made.get(name) != size:
            self._made[name], cells.texture.filter = size, (sampling, sampling)
            cells.texture.repeat_x = cells.texture.repeat_y = True
            self.run("cells", cells)
        return cells

    def _cross_section(self, time: int, finish: Finish) -> dict[str, Any]:
        """The uniforms of tube.glsl."""
        sides, turned = self.values["sides"], self.accumulator("spin").phase(time)
        shape, depth = usable_shape(self.values["shape"], sides), finish.depth * self.values["relief"]
        hull, crest = hull_of(sides, shape), 1 - RELIEF_ABOVE * depth
        normals = np.exp(1j * math.tau * ((np.arange(hull.facets) + 0.5) / hull.facets - turned))
        return {
            "profiles": self._profiles(sides, shape),
            "turned": turned,
            "facets": np.resize(normals.astype(np.complex64), MOST_FACETS),
            "facet_count": hull.facets,
            "shell": (hull.inner * crest, hull.outer * (crest + depth) + 1e-3),
            "crest": crest,
            "depth": depth,
        }

    def _tiling(self, time: int, maps: dict[str, Any], finish: Finish) -> dict[str, Any]:
        """How the texture repeats round and along the tube, and how far the camera has flown."""
        values, texture = self.values, maps["material"]
        pair = 2 if maps.get("mirrored") else 1  # copies before the pattern repeats
        around = math.ceil(values["repeats"] / pair) * pair
        along = around / math.tau * texture.width / texture.height / finish.length  # copies a radius
        unit = 2 if values["torches"] else pair  # each copy has one torch, on alternate sides
        laps, period = self.accumulator("speed").laps(time, along / unit, LONGEST_PERIOD // unit)
        return {
            "copies": (around, along),
            "flown": laps * unit,
            "period": period * unit,
            "stains": self._cells("stains", (around, period * unit), moderngl.LINEAR),
            "panels": self._cells("panels", (2 * around, period * unit), moderngl.NEAREST),
            "texels": texture.width * around / math.tau,
        }

    def draw(self, time: int) -> HdrFrame:
        """A coarse prepass finds the wall. Each pixel then gets one ray, and those on edges get more."""
        values, gpu, (width, height) = self.values, self.gpu, self.env.smaller_size or self.conditions.size
        camera, maps = self._camera(time), self._material(finish := _finish(values))
        tiling = self._tiling(time, maps, finish)
        sampling = sampling_for(self.conditions.quality, self.conditions.size[1], height)
        lamps, headlamp = self._lamps(time, tiling["flown"], 1 / tiling["copies"][1], camera["bend"], finish)
        pixel, rows = 2 * self._lens / height, sampling.prepass_rows
        columns = min(max(rows * width // height, 1), max(width // 2, MOST_FINE_COLUMNS))
        for_both_passes = {
            **camera,
            **maps,
            **tiling,
            **lamps,
            **self._cross_section(time, finish),
            "cell": (1 / columns, 1 / rows),
            "ray_width": sampling.ray_width * pixel,
            "accents": self._accents(),
            "end_light": light_of(values["light_colour"], END_GAIN * values["light"]),
        }
        prepass = gpu.scratch("prepass", (columns + 1, rows + 1), dtype="f4")
        self.run("prepass", prepass, **for_both_passes)
        for_rays = for_both_passes | {
            "prepass": prepass,
            "headlamp": headlamp,
            "metal": finish.metal,
            "fill": finish.fill,
            "bounce": finish.bounce,
            "sheen": finish.sheen,
        }
        light = gpu.scratch("light", (width, height))
        light.framebuffer.clear()
        self.add("draw", light, _FIRST_RAY, **for_rays)
        if self.conditions.quality == "draft":
            return self.hdr(light)
        edges = gpu.mask("edges", light)
        self.run("edges", edges, first_rays=light, prepass=prepass)
        self.add("draw", edges.masked, sampling.further_rays, **for_rays)
        return replace(self.hdr(light), is_summed=True)
