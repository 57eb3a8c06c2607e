"""The way from light to a file: bloom, the tone map and the output pass."""

import colorsys
import subprocess
from itertools import pairwise

import numpy as np
import pytest

from demofx import render
from demofx.core.effect.frames import HdrFrame
from demofx.core.effect.output import for_a_file
from demofx.studio.engine.compositor import cross_faded
from helpers import isf, require, rgb


@pytest.fixture
def developed(fx):
    """Rows of linear light, as the bytes that they come out as."""
    gpu = fx("tunnel", classic=True).gpu

    def develop(light, bloom=0, knee=0.5):
        light = np.asarray(light, "f4")
        texture = gpu.texture("light", np.dstack([light, np.ones(light.shape[:2], "f4")])[::-1])
        output = for_a_file(gpu, HdrFrame(texture, bloom, knee), transparent=False)
        return rgb(np.frombuffer(output.read(), np.uint8).reshape(*light.shape[:2], 4))

    return develop


def linear(levels):
    return np.where(levels < 10.3, levels / 255 / 12.92, ((levels / 255 + 0.055) / 1.055) ** 2.4)


def test_the_tone_map_keeps_hue_and_takes_lamps_to_white(developed):
    orange = np.array([1, 0.4, 0.1])
    dim, bright, lamp = linear(developed(np.multiply.outer([[0.3, 1.5, 200]] * 64, orange)).mean(axis=0))
    assert dim == pytest.approx(0.3 * orange, rel=0.01)
    hues = [360 * colorsys.rgb_to_hsv(*colour ** (1 / 2.2))[0] for colour in (dim, bright)]
    assert hues[0] == pytest.approx(hues[1], abs=1)
    assert 0.7 < bright[0] < 1 and lamp.min() > 0.97


def test_bloom_spreads_light_alike_at_any_size_and_adds_none(developed):
    halos = []
    for rows in (360, 1080):
        lamp = np.zeros((rows, rows, 3))
        lamp[rows * 29 // 60 : rows * 31 // 60, rows * 29 // 60 : rows * 31 // 60] = 30
        halos.append(developed(lamp, bloom=1)[rows // 2, rows // 2 + rows // 30 :: rows // 30, 0][:6])
        assert not developed(lamp)[rows // 2, rows // 2 + rows // 30 :].any()
    assert all(a > b > 0 for a, b in pairwise(halos[0])) and np.abs(halos[0] - halos[1]).max() <= 5
    assert np.abs(developed(np.full((400, 8, 3), linear(np.array(100))), bloom=4) - 100).max() <= 1


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_one_bad_pixel_does_not_spread(developed, bad):
    light = np.full((360, 360, 3), 0.2)
    clean = developed(light, bloom=1)
    light[100, 100] = bad
    assert (np.abs(developed(light, bloom=1) - clean).max(axis=2) > 3).sum() == 1


def test_a_shaders_nan_does_not_spread_when_it_is_supersampled_or_nested(still, write):
    grey = "gl_FragCoord.x + gl_FragCoord.y < 2.0 ? TIME / TIME : 0.8"
    shader = write("a.fs", isf(f"void main() {{ gl_FragColor = vec4(vec3({grey}), 1.0); }}"))
    assert (rgb(still(shader, size=(16, 16), scale=2)) != 204).any(axis=2).sum() == 1
    assert (
        rgb(still("marble", size=(64, 64), params={"texture": shader, "zoom": 0.25, "bloom": 1})).min() > 50
    )


def test_every_byte_of_a_shader_or_an_image_comes_out_as_it_went_in(still, write):
    ramps = np.dstack([*np.indices((256, 256)), np.full((256, 256), 77), np.full((256, 256), 255)]).astype(
        np.uint8
    )
    body = "void main() { gl_FragColor = IMG_THIS_PIXEL(picture); }"
    shader = write("a.fs", isf(body, INPUTS=[{"NAME": "picture", "TYPE": "image"}]))
    assert np.array_equal(still(shader, size=(256, 256), params={"picture": ramps}), ramps)
    ramps[..., 3] = np.maximum(ramps[..., 0], 8)
    assert np.array_equal(still(shader, size=(256, 256), params={"picture": ramps}, alpha=True), ramps)


def test_a_lower_scale_is_enlarged_with_sharp_edges_and_no_halo(still, write):
    step = "gl_FragColor = vec4(vec3(isf_FragNormCoord.x < 0.5 ? 0.25 : 0.75), 1.0);"
    row = still(write("a.fs", isf(f"void main() {{ {step} }}")), size=(64, 8), scale=0.5)[4, :, 0]
    assert (row[:31] == 64).all() and (row[33:] == 191).all()
    assert (linear(row[32]) - linear(row[31])) / (linear(191) - linear(64)) > 0.53  # bilinear gives a half


@pytest.mark.parametrize("options", [{"layers": ["text:Sharp"]}, {"params": {"emitter": "text:Sharp"}}])
def test_text_keeps_all_its_pixels_at_a_lower_scale(still, options):
    low, full = (rgb(still("smoke", size=(192, 108), scale=scale, **options)) for scale in (0.4, 1))
    letters = (full == 255).all(axis=2)
    assert letters.sum() > 300 and low[letters].min() >= 254


@pytest.mark.parametrize("scale", [0.7, 1, 2])
def test_a_flat_colour_stays_flat(still, write, scale):
    shader = write("a.fs", isf("void main() { gl_FragColor = vec4(0.5, 0.25, 0.9, 1.0); }"))
    assert (still(shader, size=(32, 32), scale=scale) == (128, 64, 230, 255)).all()


def test_a_shallow_gradient_is_dithered_without_bias(developed):
    levels = np.linspace(60, 62, 64)
    shown = developed(np.broadcast_to(linear(levels)[:, None, None], (64, 512, 3)))
    assert np.abs(shown.mean(axis=(1, 2)) - levels).max() < 0.1


def test_supersampling_and_cross_fades_average_light(fx, write):
    stripes = write("a.fs", isf("void main() { gl_FragColor = vec4(vec3(int(gl_FragCoord.x) & 1), 1.0); }"))
    assert (rgb(fx(stripes, size=(8, 8), scale=2).read()) == 188).all()
    black, white = (
        fx(write(f"{n}.fs", isf(f"void main() {{ gl_FragColor = vec4({n}); }}")), size=(8, 8)) for n in (0, 1)
    )
    halfway = cross_faded(black.gpu, black.draw(), white.draw(), 0.5)
    assert np.frombuffer(halfway.texture.read(), "f2").tolist() == [0.5] * 256


RAMP = isf("void main() { gl_FragColor = vec4(vec3(0.4 + 0.05 * isf_FragNormCoord.x), 1.0); }")
IDEAL = 0.4 + 0.05 * (np.arange(512) + 0.5) / 512


@pytest.mark.parametrize(("bits", "top", "most"), [(10, 1023, 0.8), (16, 4095, 0.8)])
def test_more_bits_give_more_precision(fx, write, bits, top, most):
    levels = fx(write("a.fs", RAMP), size=(512, 2)).read(bits)[0, :, 1] / 65535 * top
    assert np.abs(levels - IDEAL * top).max() < most


def test_prores_has_ten_real_bits(ctx, write, tmp_path):
    require("ffmpeg")
    render(write("a.fs", RAMP), tmp_path / "a.mov", size=(512, 64), duration=1 / 60, ctx=ctx)
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        tmp_path / "a.mov",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "yuv422p10le",
        "-",
    ]
    planes = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, "<u2")
    error = planes[: 512 * 64].reshape(64, 512) - (64 + 876 * IDEAL)
    print(f"deviation {error.std():.2f}, mean {error.mean():.2f} levels")
    assert error.std() < 0.7 and abs(error.mean()) < 0.7


@pytest.mark.parametrize(("effect", "buffer", "fade"), [("trails", "canvas", 0.15), ("smoke", "dye", 0.05)])
def test_the_slowest_fade_is_right_in_half_floats(fx, effect, buffer, fade):
    still_air = {"autopilot": False, "swirl": 0, "turbulence": 0, "updraft": 0, "veils": 0}
    calm = still_air if effect == "smoke" else {"flow": 0, "blur": 0, "height": 0.02}
    renderer = fx(effect, size=(16, 64), params=calm | {"fade": fade})
    renderer.advance(1 / 60)
    renderer.buffers[buffer].texture.write(np.full((64, 16, 4), 20, "f2"))
    renderer.advance(4)
    left = np.frombuffer(renderer.buffers[buffer].texture.read(), "f2").reshape(64, 16, 4)[4:16, :, 0]
    assert left.astype(float).mean() == pytest.approx(20 * np.exp(-4 * fade), rel=0.005)
