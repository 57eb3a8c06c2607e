"""Where fresh smoke comes from (the brush, plumes and the emitter), and where it cannot go."""

import math
import random
import weakref
from typing import Any, NamedTuple

import numpy as np

from ...clock import SECOND
from ...effect.colours import Rgb, along_palette, light_of
from ...effect.driver import Driver
from ...effect.frames import Alpha
from ...gl.buffers import Target
from ...sizes import WIDE, Size
from ..shared.images import has_image

MOST_PLUMES = 48
EMITTER_AMOUNT = 0.1  # smoke that the emitter gives off in a tick, when `amount` is 1
PLUME_AMOUNT = 2.0  # smoke that a plume gives off, as a multiple of the brush's
PLUME_RADIUS = 0.75  # as a share of the brush's
PLUME_HEIGHT, FIRE_SINKS = 0.06, 0.05  # picture heights from the floor; a fire starts this much lower
PLUME_SWAY = 0.3  # share of the way to the next plume, at `wander` 1
PLUME_SWELL = 0.3  # share by which a plume's amount comes and goes
SLOW_SWAY, QUICK_SWAY, SWELLING = 0.47, 1.7, 1.1  # radians a second
EMITTER_SOFTNESS, OBSTACLE_SOFTNESS = 0.006, 0.004  # the width of each one's edge, in picture heights
GOLDEN_STEP = 0.382  # of the palette, from one seed's first colour to the next; no two come close


class Brush(NamedTuple):
    """A stroke on the stage: picture heights from the bottom left, as x + iy."""

    start: complex
    end: complex

    @property
    def segment(self) -> tuple[float, float, float, float]:
        return self.start.real, self.start.imag, self.end.real, self.end.imag


class Sources:
    def __init__(self, smoke: Driver) -> None:
        self._smoke = weakref.proxy(smoke)
        self._env = env = smoke.env
        self._surveyed: dict[str, object] = {}
        self._first_colour = (0.5 + GOLDEN_STEP * (env.seed % 1000)) % 1
        stream = random.Random(f"plumes {env.seed}")
        self._phases = [[stream.uniform(0, math.tau) for _ in range(3)] for _ in range(MOST_PLUMES)]

    def mask_uniforms(self, name: str) -> dict[str, Any]:
        """The uniforms of mask.glsl for the emitter or the obstacle: whole, centred, then sized and moved."""
        values, picture = self._env.values, self._env.image(name)
        wider = picture.texture.width / picture.texture.height / self._env.conditions.aspect
        width, height = (values[f"{name}_size"] * min(side, 1) for side in (wider, 1 / wider))
        x, y = values[f"{name}_position"]
        colours, wanted = self._env.gpu.target(f"{name} colours", (1, 1)), values["emitter_colours"]
        if self._surveyed.get(name) != (picture, wanted):
            self._surveyed[name] = picture, wanted
            own_colours = {"palette": 0, "own": 1, "auto": -1}[wanted]
            self._smoke.run("survey", colours, image=picture.texture, own_colours=own_colours)
        return {
            "image": picture.texture,
            "image_box": (x - width / 2, 1 - y - height / 2, width, height),
            "image_colours": colours,
            "image_glows": picture.alpha is Alpha.GLOW,
        }

    def colour(self, time: int, offset: float = 0.0) -> Rgb:
        """The colour of fresh smoke. `offset` is in trips through the palette and back."""
        position = abs(
            2 * ((self._env.accumulator("cycle").phase(time) + self._first_colour + offset) % 1) - 1
        )
        return light_of(along_palette(self._env.values["palette"], position))

    def _stamp(self, name: str, target: Target, softness: float, amount: float, colour: Rgb) -> Target:
        self._smoke.run(
            "stamp",
            target,
            **self.mask_uniforms(name),
            softness=max(softness, 1 / target.size[1]),
            strength=amount,
            colour=colour,
        )
        return target

    def solid(self, grid: str, size: Size) -> Target:
        """The obstacle, drawn on the grid of that name. Alpha is 1 inside it."""
        if has_image(self._env.values, "obstacle"):
            return self._stamp(
                "obstacle", self._env.gpu.target(f"{grid} solid", size), OBSTACLE_SOFTNESS, 1, (0, 0, 0)
            )
        return self._env.gpu.target("no obstacle", (1, 1))

    def plumes(self, time: int) -> list[list[float]]:
        """A row for puff.vert for each plume. Each sways, swells and ebbs; a wide picture has more."""
        values, aspect, seconds = self._env.values, self._env.conditions.aspect, time / SECOND
        count = min(math.ceil(values["plumes"] * aspect / WIDE - 0.01), MOST_PLUMES)
        sway = PLUME_SWAY * aspect / max(count, 1) * values["wander"]
        rows = []
        for index, (slow, quick, swell) in enumerate(self._phases[:count]):
            x = aspect * (index + 0.5) / count
            x += sway * (math.sin(SLOW_SWAY * seconds + slow) + 0.3 * math.sin(QUICK_SWAY * seconds + quick))
            amount = (
                PLUME_AMOUNT * values["amount"] * (1 + PLUME_SWELL * math.sin(SWELLING * seconds + swell))
            )
            colour, y = (
                self.colour(time, 0.5 * (index + 1) / count),
                PLUME_HEIGHT - FIRE_SINKS * min(values["fire"], 1),
            )
            rows.append([x, y, x, y, *colour, amount, PLUME_RADIUS * values["radius"], 0, 0, 0])
        return rows

    def fresh(
        self, grid: str, size: Size, brushes: list[Brush], plumes: list[list[float]], time: int
    ) -> Target:
        """Draws the smoke that is given off in one tick: colour times thickness, and in alpha thickness."""
        env, values = self._env, self._env.values
        source = env.gpu.target(f"{grid} source", size)
        if has_image(values, "emitter"):
            self._stamp(
                "emitter", source, EMITTER_SOFTNESS, EMITTER_AMOUNT * values["amount"], self.colour(time)
            )
        else:
            source.framebuffer.clear()
        puffs = list(plumes)
        for brush in brushes:
            puffs.append([*brush.segment, *self.colour(time), values["amount"], values["radius"], 0, 0, 0])
        self._smoke.add(
            "puff",
            source,
            np.array(puffs),
            evenness=0.85 * values["veils"],
            grain_scroll=(0.05 * time / SECOND % 1, 0.11 * time / SECOND % 1),
        )
        return source
