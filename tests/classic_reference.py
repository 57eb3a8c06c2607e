"""The classic algorithms in plain NumPy, sharing no code with demofx."""

import math
import random
from functools import cache

import numpy as np


def marble(texture, xmap, ymap, ticks, row_mask):
    sine, cose = (
        np.array([round(127 * wave(2 * math.pi * i / 256)) for i in range(256)])
        for wave in (math.sin, math.cos)
    )
    y, x = np.indices((480, 640))
    s2 = 3 * ticks // 4
    s3 = sine[s2 & 255] - cose[ticks & 255]
    dx = (
        np.trunc((cose[cose[(x + ticks) & 255] & 255] - s3) / 8).astype(int)
        + xmap[y & 255, (x + ticks) & 255]
    )
    dy = np.trunc(sine[(y - s2) & row_mask] / 8).astype(int) + ymap[(y + ticks) & 255, x & 255]
    return texture[(y + dy) & 255, (x + dx) & 255]


def _tunnel_texel(right, up):
    radius = max(1, math.isqrt(right * right + up * up))
    if up == 0:
        angle = 900 if right > 0 else 2700
    else:
        angle = (int(math.atan(right / up) * 572.9578) + (1800 if up < 0 else 0)) % 3600
    return (204800 // radius - 512) >> 3, 256 * angle // 3600


@cache
def _tunnel_table():
    return np.array([[_tunnel_texel(x - 240, 240 - y) for x in range(480)] for y in range(480)])


def tunnel(texture, depth, turn):
    table = _tunnel_table()
    return texture[(table[..., 0] + depth) & 255, (table[..., 1] + turn) & 255]


def add(image, x, y, side, amount):
    x, y = int(x), int(y)
    square = image[max(y, 0) : max(y + side, 0), max(x, 0) : max(x + side, 0)]
    square[:] = np.clip(square + amount, 0, 255)


def blur(image):
    height, width = image.shape[:2]
    padded = np.pad(image, ((1, 1), (1, 1), (0, 0)), "edge")
    return sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) * 7281 >> 16


def displace(source, wind, scale):
    y, x = np.indices(source.shape)
    fx, fy = 256 * x + (wind[..., 0] - 128) * scale, 256 * y + (wind[..., 1] - 128) * scale
    a, b = fx & 255, fy & 255
    taps = [(0, 0, (256 - a) * (256 - b)), (1, 0, a * (256 - b)), (0, 1, (256 - a) * b), (1, 1, a * b)]
    return (
        sum(
            source[((fy >> 8) + down) % 512, ((fx >> 8) + right) % 512] * (weight >> 8)
            for right, down, weight in taps
        )
        >> 8
    )


def smoke(seed, pointers):
    """The `both` view after a tick for each (x, y, down)."""
    rand = random.Random(seed).random
    density, wind = np.zeros((512, 512), int), np.full((512, 512, 2), (128, 192))
    last = None
    for mx, my, down in pointers:
        if last:
            dx, dy = mx - last[0], my - last[1]
            i, step = 0.0, 0.6 - min(0.5, math.sqrt(dx * dx + dy * dy) / 100)
            while i < 1:
                xp, yp = min(max(last[0] + dx * i, 40), 472), min(max(last[1] + dy * i, 40), 472)
                x, y = xp - 40 + rand() * 10 - 5, yp - 40 + rand() * 10 - 5
                add(wind, x, y, 80, (int(-dx / 2), int(-dy / 2)))
                if down:
                    add(wind, x, y, 80, (0, 2))
                    for _ in range(4):
                        add(density, xp - rand() * 10, yp - rand() * 10, 10, 20)
                i += step
        last = mx, my
        wind = blur((wind * (248, 245) >> 8) + np.array([5, 9]))
        density = displace(density, wind, 5)
    return np.hstack([np.dstack([density] * 3), np.dstack([wind, 0 * density])])


def trails_flow(canvas):
    blurred = blur(canvas)
    return np.hstack([blurred[:, :5], blurred[:, :-5]])
