"""Bakes the tunnel's materials into textures/materials/, from seeded noise. Name some to bake only those.

Each channel is a grey image of its own, since WebP would smear packed ones into each other. Columns run round
the tube, and rows along it.

    height         0 to 1, for the parallax
    across, along  the normal's tilt; 128 is none
    roughness      0 is a mirror
    openness       0 deep in a crack, to 1
    tone           the square root of the albedo's brightness
    hue            its place in the palette
    accent, lamp   where it glows in the palette's last colour but one, and in its last
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from fields import SIDE, Field, Rng, blurred, distance_to_zero, slope, smoothstep, solid_noise, voronoi
from PIL import Image

from demofx.core.drivers.shared.noise import clouds
from demofx.core.drivers.tunnel.materials import MATERIALS
from demofx.core.paths import TEXTURES

REPEATS = {"corridor": 4, "masonry": 3, "basalt": 3, "ice": 2, "flutes": 3}  # that the normals are baked for
ROW, COLUMN = np.indices((SIDE, SIDE), "f4")


def flat(value: float) -> Field:
    return np.full((SIDE, SIDE), value, "f4")


def texels_deep(name: str) -> float:
    """A height of 1, in texels."""
    return MATERIALS[name].depth * SIDE * REPEATS[name] / math.tau


def stretch(elevation: Field) -> Field:
    """The surface over a texel, in texels. A height grows by this to move the surface along its normal."""
    return np.asarray(np.sqrt(1 + np.hypot(*slope(elevation)) ** 2))


@dataclass
class Maps:
    height: Field
    albedo: Field
    hue: Field
    roughness: Field
    accent: Field = field(default_factory=lambda: flat(0))
    lamp: Field = field(default_factory=lambda: flat(0))


class Panel:
    """One side of the corridor between two ribs, built up from bevelled blocks. Lengths are texels."""

    WIDTH, GUTTER, RIB = SIDE // 2, 150, 230

    def __init__(self, maps: Maps, left: int, rng: Rng) -> None:
        self.maps, self.left, self.rng = maps, left, rng

    def block(
        self, box: tuple[int, int, int, int], top: float, bevel: float, albedo: float, roughness: float
    ) -> tuple[tuple[slice, slice], Field]:
        """Gives where it lies, and how far each of its texels is from its edge."""
        x, y, width, length = box
        at = np.s_[y : y + length, self.left + x : self.left + x + width]
        down, across = np.ogrid[:length, :width]
        a, b = np.minimum(across + 0.5, width - across - 0.5), np.minimum(down + 0.5, length - down - 0.5)
        inset = np.minimum(np.minimum(a, b), (a + b - min(width, length, 120) / 5) / math.sqrt(2))
        maps, covered = self.maps, inset.clip(0, 1)
        maps.height[at] += (inset / bevel).clip(0, 1) * (top - maps.height[at])
        maps.albedo[at] += covered * (albedo - maps.albedo[at])
        maps.roughness[at] += covered * (roughness - maps.roughness[at])
        return at, inset

    def light(self, box: tuple[int, int, int, int], top: float, glows: Field, strength: float = 1.0) -> None:
        bevel = min(box[2:]) / 6
        at, inset = self.block(box, top, bevel, 0.2, 0.3)
        glows[at] += strength * smoothstep(0.5 * bevel, 1.3 * bevel, inset)

    def plate(self, x: int, y: int, width: int, length: int) -> None:
        rng = self.rng
        if max(width, length) > 740 or (max(width, length) > 330 and rng.random() < 0.6):
            cut = int(max(width, length) * rng.uniform(0.33, 0.67))
            across = width > length
            self.plate(x, y, *((cut, length) if across else (width, cut)))
            self.plate(*((x + cut, y, width - cut, length) if across else (x, y + cut, width, length - cut)))
            return
        top, kind = rng.uniform(0.14, 0.32), rng.random()
        self.block(
            (x + 4, y + 4, width - 8, length - 8),
            top,
            15,
            rng.choice([0.2, 0.36, 0.55]),
            rng.uniform(0.17, 0.33),
        )
        if kind < 0.25:  # a vent
            for row in range(y + 44, y + length - 62, 38):
                self.block((x + 40, row, width - 80, 24), top - 0.06, 9, 0.05, 0.45)
        elif kind < 0.55 and min(width, length) > 130:  # a hatch
            self.block((x + 42, y + 42, width - 84, length - 84), top - 0.06, 13, 0.24, 0.14)
        elif kind < 0.8:  # a readout
            for row in range(y + 46, min(y + 190, y + length - 60), 38):
                self.light((x + 40, row, int(rng.integers(22, 64)), 20), top, self.maps.lamp, 0.55)
        for bolt_x in (x + 22, x + width - 34):
            for bolt_y in (y + 22, y + length - 34):
                self.block((bolt_x, bolt_y, 12, 12), top + 0.012, 4, 0.6, 0.3)

    def gutters(self) -> None:
        """Pipes run along both edges, which must match for panels to be shuffled."""
        maps, along = self.maps, np.arange(SIDE)[:, None]
        clamps = smoothstep(26, 20, np.abs((along - 120.0) % 400 - 200))
        for offset, width in ((8, 66), (78, 42)):
            pipe = 0.16 + np.sqrt(1 - np.linspace(-1, 1, width) ** 2) * width / 520 + 0.025 * clamps
            for x in (offset, self.WIDTH - offset - width):
                at = np.s_[:, self.left + x : self.left + x + width]
                maps.height[at], maps.albedo[at], maps.roughness[at] = pipe, 0.55 - 0.25 * clamps, 0.35
        self.light((124, 420, 24, SIDE - 840), 0.3, maps.accent)

    def rib(self) -> None:
        """It straddles the join between copies, and each of its slopes has pockets and a lamp."""
        maps, columns = self.maps, np.s_[:, self.left : self.left + self.WIDTH]
        rib = 0.94 * ((self.RIB - np.minimum(ROW, SIDE - 1 - ROW)[columns]) / 130).clip(0, 1)
        on_rib = rib > maps.height[columns]
        maps.albedo[columns][on_rib], maps.roughness[columns][on_rib] = 0.33, 0.3
        maps.height[columns] = np.maximum(maps.height[columns], rib)
        for y in (128, SIDE - 128 - 70):
            for x in range(112, self.WIDTH - 150, 136):
                before = maps.height[y : y + 70, self.left + x : self.left + x + 120].copy()
                at, inset = self.block((x, y, 120, 70), 0, 1, 0.12, 0.22)
                maps.height[at] = before - 0.07 * (inset / 8).clip(0, 1)
        self.block((90, SIDE - 94, self.WIDTH - 180, 88), 0.9, 8, 0.05, 0.3)
        self.light((112, SIDE - 78, self.WIDTH - 224, 56), 0.98, maps.lamp)


def corridor(rng: Rng) -> Maps:
    """A ship's corridor: metal plates, pipes, and ribs that carry rings of light."""
    maps = Maps(flat(0.02), flat(0.05), flat(0.4), flat(0.5))
    for left in (0, Panel.WIDTH):
        panel = Panel(maps, left, rng)
        panel.plate(Panel.GUTTER, Panel.RIB - 20, Panel.WIDTH - 2 * Panel.GUTTER, SIDE - 2 * Panel.RIB + 40)
        panel.gutters()
        panel.rib()
    wear = clouds(rng, SIDE, 1.25, 5)
    maps.hue += 0.4 * (maps.albedo - 0.3)
    maps.albedo *= 1 + 0.06 * wear
    maps.roughness *= 1 + 0.1 * wear
    return maps


def masonry(rng: Rng) -> Maps:
    """Chipped bricks in courses along the tube, damp and mossy, and an arch of proud stones."""
    v, u = (axis / SIDE + 0.0011 * clouds(rng, SIDE, 2.0, 12, 50) for axis in (ROW, COLUMN))
    arch_length, courses, stones = 0.14, 18, 10
    in_arch = v % 1 < arch_length
    count = np.where(in_arch, stones, courses)
    course = np.floor(u * count).astype(int) % count
    stagger = course / 2 + rng.uniform(0, 0.25, courses)[course]
    run = np.where(in_arch, v % 1 / arch_length, (v % 1 - arch_length) / (1 - arch_length) * 10 + stagger)
    proud, lean, shade, firing = rng.random((4, 2, courses, 24))[
        :, 1 * in_arch, course, np.floor(run).astype(int)
    ]
    across, along = u * count % 1 - 0.5, run % 1 - 0.5
    length = np.where(in_arch, 290, 190)  # texels
    inset = -7 * np.logaddexp((abs(across) - 0.5) * SIDE / count / 7, (abs(along) - 0.5) * length / 7)
    chipped = inset - 3.5 * clouds(rng, SIDE, 2.0, 25, 60).clip(0)
    face = 1 - (1 - ((chipped - 4) / 15).clip(0, 1)) ** 2
    height = 0.16 + 0.45 * blurred(in_arch, 14) + face * (0.14 + 0.15 * proud + 0.1 * across * (lean - 0.5))
    elevation = blurred(height, 1.5) * texels_deep("masonry")
    grit, damp = solid_noise(rng, elevation, 1.3, 25), clouds(rng, SIDE, 1.7, 3, 60)
    brick, moss = smoothstep(0, 0.5, face), 0.85 * smoothstep(0.5, 2.0, 0.4 * grit - damp)
    fired = np.where(in_arch, 0.33, 0.3) * (0.4 + 0.9 * shade) * np.exp(0.25 * grit + 0.2 * damp)
    albedo = 0.06 * np.exp(0.3 * grit) * (1 - brick) + fired * brick
    hue = 0.2 + brick * np.where(in_arch, 0.02, 0.2 + 0.2 * firing)
    return Maps(
        height + 0.009 * solid_noise(rng, elevation, 1.6, 22) * stretch(elevation),
        albedo + moss * (0.075 - albedo),
        hue * (1 - moss),
        0.33 + 0.27 * smoothstep(-0.7, 1.0, damp),
    )


def cells(rng: Rng, count: int, warp: float) -> tuple[Field, Field, Field]:
    place = (COLUMN + 1j * ROW) * (count / SIDE)
    place += warp * (clouds(rng, SIDE, 2.1, count) + 1j * clouds(rng, SIDE, 2.1, count))
    return voronoi(rng, place, count)


def basalt(rng: Rng) -> Maps:
    """Slabs of black crust, with molten rock in the rifts between them."""
    nearest, second, own = cells(rng, 5, 0.05)
    small_nearest, small_second, small_own = cells(rng, 17, 0.06)
    heat = clouds(rng, SIDE, 2.0, 3, 20)
    rift, crack = blurred(second - nearest, 5) * np.exp(-0.35 * heat), small_second - small_nearest
    slab = smoothstep(0.0, 0.5, rift)
    on_top = smoothstep(0.6, 0.95, slab)  # cracks keep off the sides, where they would be streaks
    height = 0.06 + slab * (0.42 + 0.25 * blurred(own, 8))
    elevation = height * texels_deep("basalt")
    height += 0.05 * (1 + small_own) * smoothstep(0, 0.3, crack) * on_top
    height += (0.3 + slab) * 0.011 * solid_noise(rng, elevation, 1.75, 12) * stretch(elevation)
    flow = np.exp(0.3 * solid_noise(rng, elevation, 1.5, 25))
    seams = np.exp(-((solid_noise(rng, elevation, 2.1, 16) / 0.13) ** 2)) * smoothstep(0.4, 0.05, rift)
    embers = smoothstep(0.07, 0.0, crack) * on_top * smoothstep(0.8, 0.3, rift)
    return Maps(
        blurred(height, 1.0),
        (0.05 + 0.06 * small_own * on_top) * np.exp(0.25 * solid_noise(rng, elevation, 1.2, 20)),
        flat(0.4),
        0.42 + 0.07 * solid_noise(rng, elevation, 1.5, 8),
        accent=flow * (0.7 * np.exp(-((rift / 0.09) ** 2)) + 0.3 * embers + 0.35 * seams),
        lamp=flow * 0.85 * np.exp(-((rift / 0.05) ** 2)),
    )


def ice(rng: Rng) -> Maps:
    """A glacier's cave: scallops polished by meltwater, with daylight coming through the thin places."""
    large, middle, small = (blurred(cells(rng, count, 0.04)[0] ** 2, 3) for count in (3, 9, 24))
    body = 0.25 + 0.1 * clouds(rng, SIDE, 2.8, 1.5) + 0.55 * blurred(large, 9)
    height = body + 0.22 * middle + 0.025 * small
    fractures = np.exp(-((distance_to_zero(clouds(rng, SIDE, 2.3, 3)) / 2.2) ** 2))
    fractures *= smoothstep(-0.3, 1.2, clouds(rng, SIDE, 2.0, 3))
    frost = smoothstep(0.2, 0.75, middle + 0.25 * small + 0.04 * clouds(rng, SIDE, 1.1, 30))
    thin = smoothstep(0.7, 0.05, body) * np.exp(0.07 * clouds(rng, SIDE, 1.3, 8))
    return Maps(
        height,
        0.12 + 0.55 * frost + 0.2 * fractures,
        0.3 + 0.3 * frost,
        0.2 + 0.2 * frost,
        accent=(0.02 + 0.75 * thin**2) * (1 - 0.7 * frost),
        lamp=0.5 * thin**4 * np.exp(-5 * middle) + 0.06 * fractures,
    )


def flutes(rng: Rng) -> Maps:
    """Flutes of polished agate, with a wire of light in every other groove."""
    count = 6
    across = COLUMN / SIDE * count
    off_middle = 2 * (across % 1) - 1
    level = (
        ROW / SIDE
        + 0.05 * clouds(rng, SIDE, 2.6, 2)
        + rng.random(count)[across.astype(int)]
        + 0.04 * off_middle**2
    )
    section = np.linspace(0, 1, 4096, endpoint=False)
    layers = rng.normal(0, 0.09, 90)[np.searchsorted(np.sort(rng.random(90)), section) % 90]
    bands = blurred(
        np.interp(level, section, 0.36 + 0.14 * np.sin(4 * np.pi * section) + layers, period=1), 1
    )
    to_groove = (1 - np.abs(off_middle)) * SIDE / count / 2  # texels
    gilt, groove = smoothstep(30, 26, to_groove), np.rint(across) % count
    pulse = np.sin(np.pi * (ROW / SIDE + groove * 0.37)) ** 2
    wire = smoothstep(9, 6, to_groove) * smoothstep(0.1, 0.5, pulse)
    return Maps(
        0.15 + 0.8 * np.sqrt(1.1 - off_middle**2) * (1 - 0.1 * gilt) - 0.2,
        (0.03 + 2.2 * bands**2) * (1 - off_middle**2) ** 1.5 * (1 - gilt) + 0.7 * gilt,
        (1.5 * bands - 0.15).clip(0, 0.7) * (1 - gilt) + 0.83 * gilt,
        0.24 + 0.1 * gilt,
        accent=wire * (groove % 2),
        lamp=wire * (1 - groove % 2),
    )


RECIPES: dict[str, Callable[[Rng], Maps]] = {
    recipe.__name__: recipe for recipe in (corridor, masonry, basalt, ice, flutes)
}


def channels(name: str, maps: Maps) -> dict[str, tuple[Field, int]]:
    """Each with the side that it is stored at."""
    finish, height = MATERIALS[name], blurred(maps.height, 0.8)
    steepness = texels_deep(name)
    along, across = slope(height)
    along, across = along * steepness / finish.length, across * steepness
    length = np.sqrt(1 + along**2 + across**2)
    openness = smoothstep(-0.2, 0.02, height - blurred(height, 12)) * smoothstep(
        -0.7, 0.1, height - blurred(height, 70)
    )
    return {
        "height": (height, SIDE // 2),
        "across": ((128 + 127 * across / length) / 255, SIDE),
        "along": ((128 + 127 * along / length) / 255, SIDE),
        "roughness": (maps.roughness, SIDE // 2),
        "openness": (openness, SIDE // 2),
        "tone": (np.sqrt(maps.albedo.clip(0)), SIDE),
        "hue": (maps.hue, SIDE // 2),
        "accent": (maps.accent, SIDE),
        "lamp": (maps.lamp, SIDE),
    }


def main(names: list[str]) -> None:
    for name in names or RECIPES:
        maps = RECIPES[name](np.random.default_rng(list(name.encode())))
        for channel, (values, side) in channels(name, maps).items():
            image = Image.fromarray(values.astype("f4")).reduce(SIDE // side)
            levels = np.rint(np.asarray(image).clip(0, 1) * 255).astype(np.uint8)
            # The parallax shows every flaw in the height, and flat metal every flaw in its normal.
            lossless = channel == "height" or (name == "corridor" and channel not in ("tone", "roughness"))
            file = TEXTURES / f"materials/{name}-{channel}.webp"
            Image.fromarray(levels).save(file, lossless=lossless, quality=30 if lossless else 88, method=3)


if __name__ == "__main__":
    main(sys.argv[1:])
