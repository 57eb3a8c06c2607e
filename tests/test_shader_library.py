"""The functions of shaders/lib and the tunnel's geometry, against their definitions in NumPy."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from demofx.core.drivers.tunnel.tube import MOST_FACETS, PROFILE_TEXELS, profile_of
from demofx.testing import glsl

COUNT = 2000


@pytest.fixture
def dice():
    return np.random.default_rng(1)


@pytest.fixture
def lib(ctx):
    return lambda name, **options: glsl(f"lib/{name}.glsl", ctx=ctx, **options)


@pytest.fixture
def tube(ctx):
    defines = {"MOST_FACETS": MOST_FACETS, "PROFILE_SPAN": 1 - 1 / PROFILE_TEXELS}
    return partial(glsl, "tunnel/tube.glsl", ctx=ctx, defines=defines)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def dot(first, second):
    return (first * second).sum(axis=-1)


def test_srgb(lib):
    srgb, encoded = lib("srgb"), np.linspace(0, 1.5, 3 * COUNT).reshape(-1, 3)
    light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    assert srgb.decodeSrgb(encoded) == approx(light, rel=1e-4)
    assert srgb.encodeSrgb(light) == approx(encoded, abs=1e-4)
    assert srgb.luminance([1.0, 1.0, 1.0]) == approx(1)


def test_a_palette_runs_from_its_first_colour_to_its_last(lib):
    ends = lib("palette").paletteColour([-1, 0, 1, 2], palette="red,blue")
    assert ends == approx(np.array([[1, 0, 0]] * 2 + [[0, 0, 1]] * 2), abs=1e-3)


def test_hash(lib, dice):
    x = numbers = dice.integers(0, 2**32, COUNT, np.uint32)
    x = (x ^ x >> 16) * np.uint32(0x7FEB352D)
    x = (x ^ x >> 15) * np.uint32(0x846CA68B)
    assert (lib("hash").hash(numbers) == x ^ x >> 16).all()
    counts = np.histogram(lib("hash").random(np.arange(100_000)), 10, (0, 1 - 2**-24))[0]
    assert counts.sum() == 100_000 and counts == approx(10_000, rel=0.04)


def test_rounding_to_half_floats(lib, dice):
    values = (dice.normal(size=(COUNT, 4)) * 100).astype("f4")
    rounded = lib("half").roundToHalf(values)
    assert (rounded == rounded.astype("f2")).all()
    assert (np.abs(rounded - values) <= np.abs(values.astype("f2") - values)).all()
    assert lib("half").ditherToHalf(np.full((COUNT, 4), 1.0003), 5).mean(dtype="f8") == approx(
        1.0003, abs=1e-5
    )


def test_what_is_not_finite(lib):
    odd = [np.nan, np.inf, -1.0, 2.0]
    assert lib("math").finiteLight(odd).tolist() == [0, 0, 0, 2]
    assert lib("finite").isFinite(odd).tolist() == [False, False, True, True]
    assert lib("finite").isNan(odd).tolist() == [True, False, False, False]


def test_bezier(lib, dice):
    bezier, points, t = lib("bezier"), dice.normal(size=(COUNT, 4, 2)), dice.random(COUNT)

    def de_casteljau(t):
        level = points
        for _ in range(3):
            level = level[:, :-1] + np.diff(level, axis=1) * t[:, None, None]
        return level[:, 0]

    span, slope = (
        (*points.reshape(-1, 2, 4).swapaxes(0, 1), t),
        (de_casteljau(t + 1e-6) - de_casteljau(t)) / 1e-6,
    )
    assert bezier.bezierPoint(*span) == approx(de_casteljau(t), abs=1e-5)
    assert bezier.bezierTangent(*span) == approx(slope / 3, abs=1e-4)
    assert bezier.bezierNormal(*span) == approx(unit(slope)[:, ::-1] * [-1, 1], abs=1e-3)
    assert bezier.bezierNormal(np.zeros(4), np.zeros(4), 0.5).tolist() == [0, 0]


@pytest.mark.parametrize("knee", [0, 0.5, 0.9])
def test_the_tone_map_keeps_darks_never_falls_and_can_be_run_backwards(lib, dice, knee):
    tonemap, light = lib("tonemap"), dice.random((COUNT, 3)) * np.geomspace(1e-3, 30, COUNT)[:, None]
    shown, is_dark = tonemap.tonemap(light, knee), light.max(axis=1) <= knee
    assert shown[is_dark] == approx(light[is_dark]) and shown.min() >= 0 and shown.max() < 1
    assert (
        np.diff(tonemap.tonemap(np.outer(np.geomspace(1e-3, 99, 500), [1, 0.5, 0.1]), knee), axis=0) >= 0
    ).all()
    back = tonemap.lightOfSum(3 * tonemap.summand(light, knee), knee)
    assert (np.abs(back - light).max(axis=1) < 0.01 * light.max(axis=1)).all()
    assert tonemap.tonemap([1e4, 1e4, 0], knee) == approx([1, 1, 1], abs=1e-3)


def test_the_fused_brdf_is_ggx_with_kelemen_and_schlick(lib, dice):
    normal, roughness = np.array([0.0, 0.0, 1.0]), dice.uniform(0.2, 1, COUNT)
    to_eye, to_light = (unit(dice.normal(size=(COUNT, 3)) * [1, 1, 0] + [0, 0, 0.7]) for _ in range(2))
    half, alpha2 = unit(to_eye + to_light), roughness**4
    distribution = alpha2 / (np.pi * (half[:, 2] ** 2 * (alpha2 - 1) + 1) ** 2)
    glint = np.pi * to_light[:, 2] * distribution / (4 * dot(to_light, half) ** 2)
    fresnel = (1 - dot(to_light, half)) ** 5
    surface = {"normal": normal, "to_eye": to_eye, "alpha2": alpha2, "diffuse": normal, "specular": normal}
    expected = np.column_stack([to_light[:, 2], glint * (1 - fresnel), glint * fresnel])
    assert lib("brdf").lobesOf(surface, 5 * to_light) == approx(expected, rel=2e-3, abs=1e-5)


def test_the_spline_is_a_cubic_b_spline(lib, dice):
    image, places = dice.random((16, 16, 1)), dice.uniform(0.2, 0.8, (200, 2))
    away = np.abs(places[..., None] * 16 - 0.5 - np.arange(16))
    weights = (np.maximum(2 - away, 0) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6
    expected = np.einsum("nx,ny,yx->n", weights[:, 0], weights[:, 1], image[..., 0])
    assert lib("spline").smoothSample(image, places)[:, 0] == approx(
        expected, abs=0.01
    )  # GPUs blend in 8 bits


def test_flashs_blur_truncates(lib, dice):
    image = dice.integers(0, 300, (5, 5, 3)).astype("f4")
    expected = np.minimum(image[1:4, 1:4], 255).sum(axis=(0, 1)).astype(int) * 7281 >> 16
    assert lib("flash").flashBlur(image, [2, 2]).tolist() == expected.tolist()


def test_every_level_survives_quantising_and_dither(lib):
    levels, dither = np.arange(256).reshape(-1, 4), lib("dither")
    stored = (levels / 255).astype("f2")
    assert (np.rint(255 * dither.quantise(stored, 255)) == levels).all()
    pixels = np.indices((9, 9)).reshape(2, -1, 1).transpose(1, 2, 0)
    assert (np.rint(255 * dither.dither(stored, 255, pixels)) == levels).all()


def test_the_fast_arctangent_is_as_good_as_it_says(tube, dice):
    points = np.vstack([dice.normal(size=(COUNT, 2)), np.eye(2), [[0, -1], [-1, 0]]])
    assert tube().atanTurns(points) == approx(np.arctan2(*points.T[::-1]) / np.pi / 2, abs=2e-6)


@pytest.mark.parametrize("bend", [(0, 0), (0.02, -0.01)])
def test_a_ray_meets_the_shell_where_marching_finds_it(tube, dice, bend):
    angles = (np.arange(MOST_FACETS) + 0.5) * 2 * np.pi / 6
    facets, shell = np.column_stack([np.cos(angles), np.sin(angles)]), [0.8, 1.1]
    origins = dice.uniform(-0.3, 0.3, (200, 3))
    headings, ranges = unit(dice.normal(size=(200, 3)) + np.array([0, 0, 2])), np.arange(0, 40.01, 0.01)
    points = origins[:, None] + headings[:, None] * ranges[:, None]
    reach = ((points[..., :2] - np.multiply(bend, points[..., 2:] ** 2)) @ facets[:6].T).max(axis=2)
    expected = np.column_stack([np.where(reach > size, ranges, 40).min(axis=1) for size in shell])
    found = tube(bend=bend, facets=facets, facet_count=6, shell=shell).shellSpan(origins, headings)
    assert found == approx(expected, abs=0.011)


def test_a_track_follows_a_flat_sided_wall(tube, dice):
    geometry = tube(bend=[0.01, 0], sides=6, turned=0.1, profiles=profile_of(6, 1))
    origins, headings = (
        dice.uniform(-0.1, 0.1, (COUNT, 3)),
        unit(dice.normal(size=(COUNT, 3)) * [1, 1, 0] + [0, 0, 0.1]),
    )
    ranges = 0.9 / np.linalg.norm(headings[:, :2], axis=1)
    points = origins + headings * (ranges + 0.2)[:, None]
    x, y = points[:, 0] - 0.01 * points[:, 2] ** 2, points[:, 1]
    off_middle = ((np.arctan2(y, x) / np.pi / 2 + 0.1) * 6 % 1 - 0.5) * np.pi / 3
    polar = geometry.polarOn(geometry.trackOf(origins, headings, ranges), ranges + 0.2)
    assert polar["radius"] == approx(np.hypot(x, y) * np.cos(off_middle), abs=3e-3)


def test_the_tracks_arctangent_is_as_good_as_it_says(tube):
    angles = np.radians(np.linspace(-35, 35, 141))
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    track = {"start": places, "velocity": [0, 0], "curve": [0, 0], "side": 0.5}
    polar = tube(sides=1, profiles=profile_of(3, 0)).polarOn(track, 0)
    assert (polar["angle"] - 0.5) * 2 * np.pi == approx(angles, abs=0.002)
