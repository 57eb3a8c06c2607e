"""What is particular to each HD effect."""

import numpy as np
import pytest

from demofx.core.paths import BUILT_IN_TEXTURES
from helpers import correlation, load, psnr, reduced, rgb

STILL_AIR = {
    "autopilot": False,
    "swirl": 0,
    "turbulence": 0,
    "heat": 0,
    "force": 0,
    "updraft": 0,
    "haze": 0,
    "shadow": 0,
    "glow": 0,
    "background": "black",
}


def buffer_of(renderer, name):
    texture = renderer.buffers[name].texture
    return (
        np.frombuffer(texture.read(), texture.dtype).astype("f4").reshape(texture.height, texture.width, -1)
    )


def test_a_photo_in_the_marble_is_upright_and_in_its_own_colours(still):
    photo = load(BUILT_IN_TEXTURES["landscape"])
    drawn = still("marble", 1, size=(160, 90), params={"texture": photo, "strength": 0.02})
    assert correlation(drawn, reduced(photo, (160, 90))) > 0.93


@pytest.mark.parametrize("size", [(640, 360), (160, 90)])
def test_the_tunnel_is_close_to_its_supersampled_self(still, size):
    plain, fine = (rgb(still("tunnel", 4, size=size, scale=scale)) for scale in (1, 4))
    assert psnr(plain, fine) >= 30


@pytest.mark.parametrize("edges", ["repeat", "mirror"])
@pytest.mark.parametrize("pointer", [(0.5, 0.5), (0.05, 0.9)])
def test_the_tunnel_has_no_seam(fx, edges, pointer):
    # White where the texture wraps and black between: a seam would show the grey of the whole.
    wave = np.tile(np.cos(np.linspace(0, 2 * np.pi, 256, endpoint=False)) / 2 + 0.5, (256, 1))
    plain = {"shape": 0, "spin": 0, "glow": 0, "light": 0, "fog_colour": "black", "fog": 1, "repeats": 2}
    tunnel = fx("tunnel", size=(1280, 720), params={"texture": wave, "edges": edges, **plain})
    tunnel.pointer(*pointer)
    tunnel.advance(3)
    grey = rgb(tunnel.read())[..., 0]
    assert np.ptp(grey) > 200 and max(np.abs(np.diff(grey, 2, axis)).max() for axis in (0, 1)) <= 12


def test_the_tunnel_turns_after_the_pointer(fx):
    tunnel = fx("tunnel", size=(160, 90), params={"sway": 0, "texture": np.zeros((4, 4))})
    tunnel.pointer(0.8, 0.2)
    tunnel.advance(3)
    rows, columns = np.nonzero(tunnel.read()[..., 1] > 150)
    assert columns.mean() == pytest.approx(80 + 0.6 * 48, abs=4)
    assert rows.mean() == pytest.approx(45 - 0.6 * 27, abs=4)


def test_left_alone_the_smoke_clears_completely(fx):
    smoke = fx("smoke", size=(16, 64))
    empty = smoke.read()
    smoke.advance(3)
    smoke.set(autopilot=False)
    assert buffer_of(smoke, "density").any()
    smoke.advance(25)
    assert not buffer_of(smoke, "density").any()
    assert np.array_equal(smoke.read(), empty)


def test_without_swirl_or_turbulence_the_wind_settles_to_an_updraft(fx):
    smoke = fx("smoke", size=(16, 64), params={"swirl": 0, "turbulence": 0})
    smoke.advance(2)
    smoke.set(autopilot=False)
    smoke.advance(20)
    assert np.allclose(buffer_of(smoke, "wind")[..., :2], (0, smoke.values["updraft"]), atol=1e-3)


def test_swirl_takes_the_divergence_out_of_the_wind(fx):
    def divergence_over_curl(swirl):
        smoke = fx("smoke", size=(64, 64), params={"swirl": swirl})
        smoke.advance(1.5)
        (u_y, u_x), (v_y, v_x) = (np.gradient(buffer_of(smoke, "wind")[..., axis]) for axis in (0, 1))
        return np.abs(u_x + v_y).mean() / np.abs(v_x - u_y).mean()

    assert divergence_over_curl(1) < 0.15 and divergence_over_curl(0) > 0.7


@pytest.mark.parametrize("size", [(54, 96), (384, 108)])
def test_a_puff_is_round_and_at_the_pointer_at_any_aspect(fx, size):
    smoke = fx("smoke", size=size, params=STILL_AIR)
    smoke.pointer(0.5, 0.25, down=True)
    smoke.advance(1)
    rows, columns = np.nonzero(smoke.read()[..., :3].max(axis=2) > 30)
    assert columns.std() == pytest.approx(rows.std(), rel=0.15)
    assert (columns.mean() / size[0], rows.mean() / size[1]) == pytest.approx((0.5, 0.25), abs=0.03)


def test_a_fast_stroke_leaves_a_line_not_dots(fx):
    smoke = fx("smoke", size=(320, 90), params=STILL_AIR)
    for x in np.linspace(0.1, 0.9, 5):
        smoke.pointer(x, 0.5, down=True)
        smoke.advance(1 / 60)
    along = buffer_of(smoke, "density")[45, 45:275, 3]
    assert along.min() > 0.6 * along.max() > 0.3


def test_a_click_shorter_than_a_tick_still_makes_smoke(fx):
    smoke = fx("smoke", size=(64, 64), params=STILL_AIR)
    smoke.pointer(0.5, 0.5, down=True)
    smoke.pointer(0.5, 0.5, down=False)
    smoke.advance(1 / 60)
    assert buffer_of(smoke, "density").any()


def test_the_autopilot_gives_way_at_once_and_comes_back(fx):
    smoke = fx("smoke", size=(32, 64), params=STILL_AIR | {"autopilot": True})
    smoke.advance(0.5)
    smoke.pointer(0.5, 0.1)
    before = buffer_of(smoke, "density")
    smoke.advance(2.5)
    faded = buffer_of(smoke, "density")
    assert (faded[..., 3] <= before[..., 3]).all()
    smoke.advance(1.5)
    assert (buffer_of(smoke, "density")[..., 3] > before[..., 3]).any()


def test_a_fast_wave_leaves_a_sheet_not_a_comb(fx):
    params = {
        "waves": 1,
        "points": 3,
        "tangle": 0,
        "speed": 3,
        "flow": 0,
        "blur": 0,
        "fade": 5,
        "height": 0.5,
    }
    trails = fx("trails", size=(64, 720), params=params)
    trails.advance(1)
    column = buffer_of(trails, "canvas")[:, 32, :3].sum(axis=1)
    lit = np.nonzero(column > 0.05 * column.max())[0]
    assert len(lit) > 60 and np.ptp(lit) + 1 == len(lit)


def test_a_rounding_error_below_zero_does_not_grow(fx):
    smoke = fx("smoke", size=(16, 16), params={"autopilot": False})
    empty = smoke.read()
    smoke.buffers["density"].texture.write(np.full((16, 16, 4), -1e-7, "f2"))
    smoke.advance(1)
    assert np.array_equal(smoke.read(), empty)


def test_mipmaps_keep_a_flat_colour(still):
    params = {"texture": np.full((1024, 1024, 3), 201, np.uint8), "polish": 0}
    assert np.abs(rgb(still("marble", size=(16, 16), params=params)) - 201).max() <= 1


def test_a_fast_wave_fades_without_terraces(fx):
    params = {"waves": 1, "points": 3, "tangle": 0, "speed": 3, "flow": 0, "blur": 0, "height": 0.5}
    trails = fx("trails", size=(8, 2160), params=params)
    trails.advance(1)
    shine = buffer_of(trails, "canvas")[:, 4, 3]
    tail = np.log(shine[(shine > 0.02 * shine.max()) & (shine < 0.5 * shine.max())])
    assert len(tail) > 50 and np.percentile(np.abs(np.diff(tail)), 90) < 2 * np.median(np.abs(np.diff(tail)))
