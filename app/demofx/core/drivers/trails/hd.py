"""Trails: drifting Bézier waves are added to a canvas that blurs and flows."""

import cmath
import math
import random
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyrr import matrix44

from ...clock import SECOND, TICK, TICK_SECONDS
from ...effect.blur import HALO, blurred
from ...effect.driver import Driver, Shapes
from ...effect.effect import Environment
from ...effect.frames import HdrFrame
from ...effect.inputs import BANDS, Pointer
from ...effect.loading import Assets, Request
from ...effect.params import Route, Values
from ...errors import located
from ...gl.buffers import PingPong
from ...gl.passes import PassSource
from ...sizes import WIDE, scaled
from .path import RUN, path_tables
from .streamers import Streamers
from .waves import Wave, as_vec4s, smooth_curve_through

HEAD_START = 6.0  # seconds; the waves are born bunched up at the left
SEGMENTS = 96  # straight pieces in one Bézier span

OVERHANG = 0.35  # picture heights of wave past each side, so that its ends stay out of sight
SHINE_KEPT = 0.7  # share of the shine that a tick keeps; it is gone so soon that it marks the leading edge
BLUR = 0.012  # deviation after one second at blur 1, in picture heights
CANVAS_ROWS, DRAFT_ROWS = 1440, 1080  # at most; a line of the usual width gains nothing from more
FLOOR = 2e-6  # light that is subtracted in each tick, so that old sheets reach zero
PATH_LIGHT, LINE_LIGHT = 0.03, 0.003  # light of all the waves round a path, and of the one that keeps to it
PATH_RATES = (0.5, 0.37)  # cycles a second, at speed 1, of the two ripples that run along a path
PATH_SWELL = 0.16  # how far a loud band pushes a path's waves out
PALETTE_SPREAD, PATH_PALETTE_SPREAD = 0.62, 0.4  # share of the palette from the first wave to the last
BAND_ATTACK, BAND_RELEASE = 0.5, 0.12  # share of the way to what is heard that a band goes in a tick
LEAST_SOFTNESS = 1.2  # pixels; a line with a smaller half width would alias
LEAST_ROWS = 360  # a smaller canvas would save nothing

Spans = NDArray[np.complex128]  # (waves, spans, 4)


class Trails(Driver):
    passes = ("flow", "spread", "sweep", "follow", "draw")
    shapes: ClassVar = {
        "sweep": Shapes(2 * (SEGMENTS + 1), "head tail last_head last_tail style"),
        "follow": Shapes(2 * (RUN + 1), "wave start"),
    }
    needs = (
        *("waves", "points", "height", "tangle", "speed", "width", "direction", "react"),
        *("flow", "lift", "spread", "blur", "fade", "cycle", "path", "path_font"),
    )
    limits: ClassVar = {"waves": (1, 100), "points": (3, 100), "fade": (0, 1000)}
    feedback = takes_many_pointers = True

    @staticmethod
    def macros(values: Values, quality: str) -> dict[str, float]:
        return {"SEGMENTS": SEGMENTS, "BANDS": BANDS, "FLOOR": FLOOR}

    @classmethod
    def load(cls, sources: Mapping[str, PassSource], request: Request) -> Assets:
        """With a path, its strokes become the tables that follow.vert walks."""
        assets, path = super().load(sources, request), request.values["path"]
        if path == "none":
            return assets
        with located("path"):
            strokes = request.trace(path, request.values["path_font"])
            return replace(assets, tables=path_tables(strokes, path == Route.CIRCLE), files=strokes.files)

    @classmethod
    def load_key(cls, values: Values) -> Hashable:
        return values["path"], values["path_font"]

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._stream = random.Random(env.seed)
        self._waves: list[Wave] = []
        self._point_count = 0
        self._has_fine_lines = False  # never goes back, or a pulsing width would keep resizing the canvas
        self._bands, self._streamers = np.zeros(BANDS), Streamers()
        self._followed: tuple[list[float], NDArray[np.float64]] | None = None  # last tick's phases, spectrum
        self._spans = np.empty((0, 0, 4), complex)
        # The canvas moves by whole pixels, which keeps it sharp; `_lag` is the rest, in picture heights.
        self._lag = self._last_lag = self._moved = 0j

    def point(self, pointer: Pointer, time: int) -> None:
        self._streamers.point(pointer, self.conditions.aspect)

    @property
    def _heading(self) -> complex:
        return cmath.rect(1, math.radians(self.values["direction"]))

    @property
    def _breadth(self) -> float:
        """The picture's extent across the waves, in picture heights, as far as that is less than 1."""
        return min(self.conditions.aspect * abs(self._heading.imag) + abs(self._heading.real), 1)

    def _canvas(self) -> PingPong:
        size = self.conditions.feedback_size
        if self.conditions.quality == "draft":
            share = min(max(2 / 3, LEAST_ROWS / size[1]), DRAFT_ROWS / size[1], 1)
        else:
            share = 1 if self._has_fine_lines else min(1, CANVAS_ROWS / size[1])
        return self.gpu.ping_pong("canvas", scaled(size, share))

    def _softness(self, rows: int) -> float:
        """A line's half width. On a canvas that is enlarged, the enlarging does a pixel's softening."""
        widen = math.hypot if rows == self.conditions.feedback_size[1] else max
        return float(widen(self.values["width"], LEAST_SOFTNESS / rows))

    def _curves(self, time: int) -> tuple[NDArray[np.complex128], list[float]]:
        """Every wave's spans, in picture heights from the centre, and its brightness."""
        values = self.values
        heading = self._heading
        along = (self.conditions.aspect * abs(heading.real) + abs(heading.imag)) / self._breadth
        width = min(max(along, WIDE), 8 * WIDE)  # a narrow picture crops; a wide one adds points
        count = round((values["points"] - 1) * min(max(self.conditions.aspect, WIDE), 8 * WIDE) / WIDE) + 1
        if count != self._point_count:
            self._point_count, self._waves = count, []
        now = self.accumulator("speed").distance(time)
        del self._waves[values["waves"] :]
        while len(self._waves) < values["waves"]:
            self._waves.append(Wave(self._stream, count, lambda: True, now - HEAD_START))
        points, _, alphas = zip(*(wave.at(now) for wave in self._waves), strict=True)
        home, moved = np.arange(count) / (count - 1), np.array(points)
        x = home + (moved.real - home) * values["tangle"] * 6 / (count - 1)
        placed = (x - 0.5) * (width + 2 * OVERHANG) + 1j * values["height"] * moved.imag * self._swell(home)
        return smooth_curve_through(placed * heading * self._breadth), list(alphas)

    def _swell(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        """The waves take the spectrum's shape, with the bass on the left. In silence this is 1."""
        pitches = np.linspace(0.12, 0.88, BANDS)  # the ends of a wave are out of sight
        excess = 1.5 * np.interp(places, pitches, self._bands) - 0.9 * self._bands.mean()
        return np.asarray(np.maximum(1 + self.values["react"] * excess, 0.1))

    def tick(self, time: int) -> None:
        """Shifts, blurs and fades the canvas, and then adds the sheet that each wave has swept since."""
        self._has_fine_lines |= self.values["width"] < 1 / CANVAS_ROWS
        values, canvas, heard = self.values, self._canvas(), self.env.audio.bands
        self._bands += (heard - self._bands) * np.where(heard > self._bands, BAND_ATTACK, BAND_RELEASE)
        rows = canvas.size[1]
        flowed = complex(values["flow"], values["lift"]) * self._heading * self._breadth * TICK_SECONDS
        owed = (self._lag + flowed) * rows
        shift = round(owed.real), round(owed.imag)
        self._last_lag, self._lag, self._moved = self._lag, (owed - complex(*shift)) / rows, flowed
        # One axis a tick, with twice the variance, costs half the taps.
        variance = 2 * TICK_SECONDS * (BLUR * values["blur"] * rows) ** 2  # pixels squared
        reach = max(1, math.ceil(math.sqrt(2 * variance)))
        side, light_kept = variance / reach**2 / 2, math.exp(-values["fade"] * TICK_SECONDS)
        kept = light_kept, light_kept, light_kept, light_kept * SHINE_KEPT
        grown = math.expm1(values["spread"] * TICK_SECONDS)
        self.run(
            "spread" if grown else "flow",
            canvas,
            canvas=canvas,
            shift=shift,
            reach=(reach, 0) if time // TICK % 2 else (0, reach),
            weights=(1 - 2 * side, side),
            kept=kept,
            grown=grown,
        )
        half = canvas.size[0] / rows / 2
        left, bottom = self._lag.real - half, self._lag.imag - 0.5
        to_clip = matrix44.create_orthogonal_projection(
            left, left + 2 * half, bottom, bottom + 1, -1, 1, "f4"
        )
        drawing = {"to_clip": to_clip, "kept": kept, "softness": self._softness(rows)}
        if values["path"] == "none":
            self.add("sweep", canvas, self._waves_swept(time, grown), **drawing)
        else:
            self._follow_path(canvas, time, grown, drawing)
        self._streamers.forget_the_faded()
        if self._streamers.all:
            self.add("sweep", canvas, self._streamers_swept(time, grown), **drawing)

    def _swept(self, spans: Spans, last: Spans, lights: ArrayLike, time: int, grown: float) -> NDArray[Any]:
        """A row for sweep.vert for each span: where it is, where it was a tick ago, and its style."""
        waves, span_count = spans.shape[:2]
        style = np.empty((waves, span_count, 4), "f4")
        style[..., 0] = np.array(lights)[:, None] * TICK_SECONDS
        style[..., 1] = np.arange(waves)[:, None] * PALETTE_SPREAD / waves + self.accumulator("cycle").phase(
            time
        )
        style[..., 2] = np.arange(span_count) / span_count
        style[..., 3] = 1 / span_count
        return np.hstack([as_vec4s(spans), as_vec4s(last * (1 + grown) + self._moved), style.reshape(-1, 4)])

    def _waves_swept(self, time: int, grown: float) -> NDArray[Any]:
        spans, alphas = self._curves(time)
        last, self._spans = self._spans if self._spans.shape == spans.shape else spans, spans
        self._followed = None
        return self._swept(spans, last, np.array(alphas) / math.sqrt(len(spans)), time, grown)

    def _streamers_swept(self, time: int, grown: float) -> NDArray[Any]:
        streamers, downwind = self._streamers.all, cmath.rect(1, cmath.phase(self._moved or self._heading))
        last = np.array([streamer.tick(time / SECOND, downwind) for streamer in streamers])
        spans, lights = (
            np.array([streamer.spans for streamer in streamers]),
            [streamer.brightness for streamer in streamers],
        )
        return self._swept(spans, last, lights, time, grown)

    def _follow_path(self, canvas: PingPong, time: int, grown: float, drawing: dict[str, Any]) -> None:
        """The first wave keeps to the path, so that it can be read. The others stray round it."""
        count, speed = self.values["waves"], self.accumulator("speed")
        phases = [math.tau * speed.phase(time, rate, may_stop=False) for rate in PATH_RATES]
        spectrum = PATH_SWELL * self.values["react"] * self._bands**3
        last_phases, last_spectrum = self._followed or (phases, spectrum)
        self._followed, self._spans = (phases, spectrum), self._spans[:0]
        numbers = np.arange(count + 1)
        lights = np.where(numbers, PATH_LIGHT / math.sqrt(count), LINE_LIGHT) * TICK_SECONDS
        cycles = numbers * PATH_PALETTE_SPREAD / count + self.accumulator("cycle").phase(time)
        waves = np.column_stack([lights, cycles, numbers, np.sqrt(numbers / count)])
        starts = range(0, self.tables["path_steps"].width, RUN)
        self.add(
            "follow",
            canvas,
            np.array([(*wave, start, 0, 0, 0) for wave in waves for start in starts]),
            phases=(*phases, *last_phases),
            spectrum=np.column_stack([spectrum, last_spectrum]).astype("f4"),
            flowed=(self._moved.real, self._moved.imag),
            grown=grown,
            **drawing,
        )

    def draw(self, time: int) -> HdrFrame:
        """Mixes the last two canvases, so that a frame between two ticks still moves smoothly."""
        conditions, gpu, canvas = self.conditions, self.gpu, self._canvas()
        halo = blurred(gpu, "halo", canvas, HALO)
        between = time % TICK / TICK
        # How far each canvas must move to be where the sheets are now: its own lag, and the flow between.
        earlier, later = self._last_lag + self._moved * between, self._lag + self._moved * (between - 1)
        light = gpu.scratch("light", self.env.smaller_size or conditions.size)
        self.run(
            "draw",
            light,
            earlier=canvas.back,
            later=canvas.front,
            earlier_shift=(earlier.real / conditions.aspect, earlier.imag),
            later_shift=(later.real / conditions.aspect, later.imag),
            between=between,
            halo=halo,
        )
        return self.hdr(light)
