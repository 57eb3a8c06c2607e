"""Draws everything in textures/ from seeded noise. Name some to redraw only those."""

import sys
from collections.abc import Callable

import numpy as np
from fields import SIDE, Field, Rng, blurred, distance_to_zero, slope, smoothstep, voronoi
from PIL import Image, ImageDraw

from demofx.core.drivers.shared.noise import clouds
from demofx.core.paths import TEXTURES

CLASSIC_SIDE = 256


def spanning(field: Field) -> Field:
    return np.asarray((field - field.min()) / np.ptp(field))


def relief(height: Field) -> Field:
    """-1 to 1: how much a surface faces a light at the top left."""
    down, across = slope(height)
    return np.tanh(0.8 * down + 0.5 * across)


def strata(rng: Rng) -> Field:
    """Agate: broad bands with fine lines in them."""
    level = np.arange(SIDE)[:, None] / SIDE + 0.06 * clouds(rng, SIDE, 2.75, 1.5)
    section = np.linspace(0, 1, 8192, endpoint=False)
    broad = 0.43 + 0.2 * np.sin(2 * np.pi * section) + 0.17 * np.sin(2 * np.pi * 3 * section + 1)
    edges = np.sort(rng.random(150))
    layers = rng.normal(0, 0.075, len(edges))[np.searchsorted(edges, section) % len(edges)]
    hairlines = 0.018 * rng.normal(size=1024).repeat(8)
    profile = np.tile(broad + layers + hairlines, 3)
    profile = np.convolve(profile, np.hanning(15) / np.hanning(15).sum(), "same")[8192:-8192]
    return np.interp(level, section, profile, period=1) + 0.035 * clouds(rng, SIDE, 1.7, 3)


def veins(rng: Rng) -> Field:
    """Pale stone with dark veins that swell and die away."""
    stone = 0.88 + 0.045 * clouds(rng, SIDE, 1.45, 2)
    for lowest, width, depth in ((1.5, 7.0, 0.72), (2.5, 3.0, 0.5), (4, 1.6, 0.36), (7, 1.1, 0.2)):
        away = distance_to_zero(clouds(rng, SIDE, 2.15, lowest))
        swell = np.exp(0.55 * clouds(rng, SIDE, 1.9, 4))
        present = smoothstep(-1.2, 0.8, clouds(rng, SIDE, 2.2, 2))
        vein = np.exp(-((away / (width * swell)) ** 2)) + 0.4 * np.exp(-away / (7 * width * swell))
        stone *= 1 - depth * present * vein / 1.25
    return blurred(stone, 0.6)


def billows(rng: Rng) -> Field:
    """Clouds with clear gaps between them."""
    body = clouds(rng, SIDE, 1.85, 2) + 0.25 * (0.8 - np.abs(clouds(rng, SIDE, 1.75, 9)))
    thickness = np.logaddexp(0, 3 * (body + 0.05)) / 3
    shade = np.tanh(1.2 * (np.roll(blurred(thickness, 5), 30, 0) - thickness))
    cover = 1 - np.exp(-1.7 * thickness)
    return np.asarray(0.14 + 0.05 * body + cover * (0.72 - 0.16 * shade))


def cells(rng: Rng) -> Field:
    """Crystal facets with bright cracks between them."""
    count = 7
    place = (np.arange(SIDE)[:, None] * 1j + np.arange(SIDE)) * (count / SIDE)
    place += 0.035 * (clouds(rng, SIDE, 1.9, 6) + 1j * clouds(rng, SIDE, 1.9, 6))
    nearest, second, tone = voronoi(rng, place, count)
    gap = (second - nearest) * np.exp(0.45 * clouds(rng, SIDE, 1.8, 5))
    crust = 0.1 + 0.16 * tone + 0.09 * relief(22 * clouds(rng, SIDE, 1.85, 6))
    crazing = np.exp(-((distance_to_zero(clouds(rng, SIDE, 2.1, 7)) / 1.8) ** 2))
    return blurred(
        crust + 0.42 * np.exp(-gap / 0.16) + 0.42 * np.exp(-((gap / 0.03) ** 2)) + 0.13 * crazing, 0.7
    )


def bricks(rng: Rng) -> Field:
    """Worn stone blocks in courses."""
    courses, blocks = 8, 4
    y = np.arange(SIDE)[:, None] + 2.2 * clouds(rng, SIDE, 1.6, 10)
    row = np.floor(y * courses / SIDE).astype(int) % courses
    x = np.arange(SIDE) + 2.2 * clouds(rng, SIDE, 1.6, 10)
    x = x * blocks / SIDE + row / 2 + rng.uniform(-0.12, 0.12, courses)[row]
    to_side = (0.5 - np.abs(x % 1 - 0.5)) * SIDE / blocks
    to_bed = (0.5 - np.abs(y * courses / SIDE % 1 - 0.5)) * SIDE / courses
    face = smoothstep(2, 26, -12 * np.logaddexp(-to_side / 12, -to_bed / 12))
    tone = rng.uniform(0.42, 0.66, (courses, blocks))[row, np.floor(x).astype(int) % blocks]
    height = 26 * face + 7 * clouds(rng, SIDE, 1.75, 7)
    stone = tone + 0.05 * clouds(rng, SIDE, 1.3, 3) + 0.2 * relief(height)
    return blurred(stone * (0.25 + 0.75 * np.sqrt(face)), 0.6)


def panels(rng: Rng) -> Field:
    """A ship's corridor: plates and vents, with strips of light."""
    unit = SIDE // 32
    plates, lamps = (Image.new("F", (SIDE, SIDE)) for _ in range(2))
    plate, lamp = ImageDraw.Draw(plates), ImageDraw.Draw(lamps)

    def fill(left: int, top: int, width: int, height: int) -> None:
        if max(width, height) > 7 or (max(width, height) > 3 and rng.random() < 0.45):
            if width > height:
                cut = int(rng.integers(2, width - 1))
                fill(left, top, cut, height)
                fill(left + cut, top, width - cut, height)
            else:
                cut = int(rng.integers(2, height - 1))
                fill(left, top, width, cut)
                fill(left, top + cut, width, height - cut)
            return
        x0, y0, x1, y1 = left * unit + 5, top * unit + 5, (left + width) * unit - 5, (top + height) * unit - 5
        level, kind = rng.uniform(0.55, 1), rng.random()
        plate.rounded_rectangle((x0, y0, x1, y1), 14, level)
        if kind < 0.25:
            for y in range(y0 + 32, y1 - 36, 26):
                plate.rounded_rectangle((x0 + 30, y, x1 - 30, y + 11), 5, level - 0.45)
        elif kind < 0.5:
            plate.rounded_rectangle((x0 + 26, y0 + 26, x1 - 26, y1 - 26), 10, level - 0.25)
            lamp.rounded_rectangle((x0 + 40, y0 + 40, x1 - 40, y1 - 40), 8, None, rng.uniform(0.5, 0.74), 6)
        elif kind < 0.7:
            for y in range(y0 + 30, y1 - 44, 34):
                lamp.rectangle(
                    (x0 + 28, y, x0 + 28 + int(rng.integers(12, 60)), y + 12), rng.uniform(0.4, 0.8)
                )
        for x, y in ((x0 + 15, y0 + 15), (x1 - 15, y0 + 15), (x0 + 15, y1 - 15), (x1 - 15, y1 - 15)):
            plate.circle((x, y), 4, level - 0.3)

    for left in (0, 16):
        fill(left + 1, 1, 14, 30)
        for top in (2, 17):  # rails along the tube
            box = (left * unit + 18, top * unit, left * unit + 46, (top + 13) * unit)
            lamp.rounded_rectangle(box, 14, 0.775)
        lamp.rounded_rectangle(((left + 1) * unit, 6, (left + 15) * unit, 58), 26, 1.0)  # a ring round it
    metal, light = blurred(np.asarray(plates), 1.1), blurred(np.asarray(lamps), 0.9)
    wear = 0.016 * clouds(rng, SIDE, 1.15, 6) + 0.008 * rng.normal(size=SIDE)  # and brushed lengthwise
    surface = 0.04 + 0.21 * metal**2 + 0.03 * metal + 0.17 * relief(5 * metal) + metal * wear
    spill = 0.95 * blurred(light, 26) + 1.5 * blurred(light, 100) * (0.3 + metal)
    tubes = light * (0.35 + 0.73 * blurred((light > 0.3).astype(float), 7))  # brightest along their middles
    return np.asarray(np.maximum(np.minimum(surface + spill, 0.68), np.maximum(tubes, 0.8 * light)))


def classic_map(rng: Rng) -> Field:
    return spanning(clouds(rng, CLASSIC_SIDE, 1.95))


def classic_clouds(rng: Rng) -> Field:
    cover = smoothstep(0.1, 0.9, spanning(clouds(rng, CLASSIC_SIDE, 1.8)))[..., None]
    return np.asarray((1 - cover) * [0.1, 0.27, 0.8] + cover)


def classic_tiles(rng: Rng) -> Field:
    row, column = np.indices((CLASSIC_SIDE, CLASSIC_SIDE))
    dome = np.sqrt(np.abs(np.sin(np.pi * (column + 0.5) / 32) * np.sin(np.pi * (row + 0.5) / 64)))
    colour = np.where(((column // 32 + row // 64) % 2)[..., None], [1.0, 0.6, 0.16], [0.12, 0.42, 0.7])
    return np.asarray(colour * (0.2 + dome * (0.72 + 0.07 * clouds(rng, CLASSIC_SIDE, 1.6, 4)))[..., None])


def noise(rng: Rng) -> Field:
    """For Shadertoy's 3D value noise, which expects green and alpha to repeat red and blue at an offset."""
    red, blue = rng.random((2, CLASSIC_SIDE, CLASSIC_SIDE))
    green, alpha = (np.roll(channel, (-17, 37), (0, 1)) for channel in (red, blue))  # rows run down here
    return np.dstack([red, green, blue, alpha])


def landscape(rng: Rng) -> Field:
    """Mountains at dusk: colours, edges and a clear top and bottom, for trying filters on."""
    down, across = np.indices((1080, 1920)) / 1080
    sky = np.array([[0.07, 0.14, 0.42], [0.36, 0.4, 0.74], [0.96, 0.5, 0.48], [1.0, 0.83, 0.45]])
    picture = np.dstack([np.interp(down, [0, 0.22, 0.44, 0.6], channel) for channel in sky.T])
    to_sun = np.hypot(across - 1.2, down - 0.4)[..., None]
    picture += [0.5, 0.33, 0.1] * np.exp(-to_sun / 0.16) + smoothstep(0.072, 0.069, to_sun) * 0.6
    hills = [[0.62, 0.4, 0.56], [0.38, 0.3, 0.52], [0.16, 0.27, 0.42], [0.07, 0.26, 0.26], [0.03, 0.13, 0.08]]
    for index, colour in enumerate(np.array(hills)):
        ridge = 0.55 + 0.085 * index + 0.035 * clouds(rng, SIDE, 1.85, 3)[0, :1920]
        mist = smoothstep(0, 0.25, down - ridge)[..., None]
        rock = colour * (1 + 0.16 * relief(25 * clouds(rng, SIDE, 1.8, 8))[:1080, :1920, None]) + 0.16 * mist
        picture += smoothstep(0, 0.0016, down - ridge)[..., None] * (rock - picture)
    return np.asarray(picture)


RECIPES: dict[str, Callable[[Rng], Field]] = {
    "strata.webp": strata,
    "veins.webp": veins,
    "billows.webp": billows,
    "panels.webp": panels,
    "bricks.webp": bricks,
    "cells.webp": cells,
    "landscape.webp": landscape,
    "clouds.png": classic_clouds,
    "xmap.png": classic_map,
    "ymap.png": classic_map,
    "tiles.png": classic_tiles,
    "noise.png": noise,
}


def main(names: list[str]) -> None:
    for file, recipe in RECIPES.items():
        if not names or file.split(".")[0] in names:
            field = recipe(np.random.default_rng(list(file.encode())))
            Image.fromarray(np.rint(field.clip(0, 1) * 255).astype(np.uint8)).save(
                TEXTURES / file, quality=96
            )


if __name__ == "__main__":
    main(sys.argv[1:])
