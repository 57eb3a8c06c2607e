"""What is particular to each HD effect."""

from itertools import pairwise

import numpy as np
import pytest

from demofx.core.gl.context import longest_side
from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.studio.opening.library import presets_of
from helpers import correlation, difference, isf, load, psnr, reduced, rgb

STILL_AIR = {
    "autopilot": False,
    "bloom": 0,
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


@pytest.mark.slow
@pytest.mark.parametrize("size", [pytest.param((640, 360), marks=pytest.mark.slow), (160, 90)])
def test_the_tunnel_is_close_to_its_supersampled_self(still, size):
    plain, fine = (rgb(still("tunnel", 4, size=size, scale=scale)) for scale in (1, 4))
    assert psnr(plain, fine) >= 30


@pytest.mark.parametrize("edges", ["repeat", "mirror"])
@pytest.mark.parametrize("pointer", [(0.5, 0.5), (0.05, 0.9)])
def test_the_tunnel_has_no_seam(fx, edges, pointer):
    # White where the texture wraps and black between: a seam would show the grey of the whole.
    wave = np.tile(np.cos(np.linspace(0, 2 * np.pi, 256, endpoint=False)) / 2 + 0.5, (256, 1))
    plain = {
        "relief": 0,
        "sway": 0,
        "bloom": 0,
        "lamps": 0,
        "shape": 0,
        "spin": 0,
        "glow": 0,
        "light": 0,
        "fog_colour": "black",
        "fog": 1,
        "repeats": 2,
    }
    tunnel = fx("tunnel", size=(1280, 720), params={"texture": wave, "edges": edges, **plain})
    tunnel.pointer(*pointer)
    tunnel.advance(3)
    grey = rgb(tunnel.read())[..., 0]
    assert np.ptp(grey) > 200 and max(np.abs(np.diff(grey, 2, axis)).max() for axis in (0, 1)) <= 12


def test_the_tunnel_turns_after_the_pointer(fx):
    tunnel = fx(
        "tunnel",
        size=(160, 90),
        params={"sway": 0, "light": 1, "lamps": 0, "gloss": 0, "texture": np.zeros((4, 4))},
    )
    tunnel.pointer(0.8, 0.2)
    tunnel.advance(3)
    rows, columns = np.nonzero(tunnel.read()[..., 1] > 150)
    assert columns.mean() == pytest.approx(80 + 0.6 * 48, abs=4)
    assert rows.mean() == pytest.approx(45 - 0.6 * 27, abs=4)


@pytest.mark.slow
def test_left_alone_the_smoke_clears_completely(fx):
    smoke = fx("smoke", size=(16, 64))
    empty = smoke.read()
    smoke.advance(3)
    smoke.set(autopilot=False)
    assert buffer_of(smoke, "thickness").any()
    smoke.advance(35)
    assert not buffer_of(smoke, "thickness").any()
    assert np.array_equal(smoke.read(), empty)


@pytest.mark.slow
def test_without_swirl_or_turbulence_the_wind_settles_to_an_updraft(fx):
    smoke = fx("smoke", size=(16, 64), params={"swirl": 0, "turbulence": 0})
    smoke.advance(2)
    smoke.set(autopilot=False)
    smoke.advance(20)
    assert np.allclose(buffer_of(smoke, "airflow")[..., :2], (0, smoke.values["updraft"]), atol=1e-3)


@pytest.mark.slow
def test_swirl_takes_the_divergence_out_of_the_wind(fx):
    def divergence_over_curl(swirl):
        smoke = fx("smoke", size=(64, 64), params={"swirl": swirl})
        smoke.advance(1.5)
        (u_y, u_x), (v_y, v_x) = (np.gradient(buffer_of(smoke, "airflow")[..., axis]) for axis in (0, 1))
        return np.abs(u_x + v_y).mean() / np.abs(v_x - u_y).mean()

    assert divergence_over_curl(1) < 0.15 and divergence_over_curl(0) > 0.7


@pytest.mark.slow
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
    veils = buffer_of(smoke, "thickness")[45, 45:275].mean(axis=1)
    assert veils.min() > 0.25 * veils.mean()  # uneven by design, but never broken
    along = buffer_of(smoke, "dye")[64, 64:391, 3]
    assert along.min() > 0.6 * along.max() > 0.3


def test_a_click_shorter_than_a_tick_still_makes_smoke(fx):
    smoke = fx("smoke", size=(64, 64), params=STILL_AIR)
    smoke.pointer(0.5, 0.5, down=True)
    smoke.pointer(0.5, 0.5, down=False)
    smoke.advance(1 / 60)
    assert buffer_of(smoke, "thickness").any()


@pytest.mark.slow
def test_the_autopilot_gives_way_to_a_press_at_once_and_comes_back(fx):
    smoke = fx("smoke", size=(32, 64), params=STILL_AIR | {"autopilot": True})
    smoke.advance(0.5)
    smoke.pointer(0.5, 0.1, down=True)
    smoke.pointer(0.5, 0.1)
    smoke.advance(1 / 60)
    before = buffer_of(smoke, "dye")
    smoke.advance(2.5)
    faded = buffer_of(smoke, "dye")
    assert (faded[..., 3] <= before[..., 3]).all()
    smoke.advance(1.5)
    assert (buffer_of(smoke, "dye")[..., 3] > before[..., 3]).any()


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
    smoke.buffers["thickness"].texture.write(np.full((16, 16, 4), -1e-7, "f2"))
    smoke.advance(1)
    assert np.array_equal(smoke.read(), empty)


def test_mipmaps_keep_a_flat_colour(still):
    params = {"texture": np.full((1024, 1024, 3), 201, np.uint8), "polish": 0}
    assert np.abs(rgb(still("marble", size=(16, 16), params=params)) - 201).max() <= 1


def test_a_fast_wave_fades_without_terraces(fx):
    params = {"waves": 1, "points": 3, "tangle": 0, "speed": 3, "flow": 0, "blur": 0, "height": 0.5}
    trails = fx("trails", size=(8, 2160), params=params | {"width": 0.00065})  # so that the canvas is as fine
    trails.advance(1)
    shine = buffer_of(trails, "canvas")[:, 4, 3]
    tail = np.log(shine[(shine > 0.02 * shine.max()) & (shine < 0.5 * shine.max())])
    assert len(tail) > 50 and np.percentile(np.abs(np.diff(tail)), 90) < 2 * np.median(np.abs(np.diff(tail)))


@pytest.mark.slow
def test_left_alone_the_smoke_fills_the_frame(fx):
    smoke = fx("smoke", size=(96, 54))
    smoke.advance(6)
    assert (reduced(smoke.read(), (4, 2)).max(axis=2) > 20).all()


DISC = (np.hypot(*np.mgrid[-1:1:64j, -1:1:64j]) < 1).astype(float)


@pytest.mark.slow
def test_billows_are_lit_from_the_lights_side_and_never_jump(fx):
    def puff(angle):
        smoke = fx(
            "smoke", size=(96, 96), params=STILL_AIR | {"shadow": 1, "light_angle": angle, "radius": 0.15}
        )
        smoke.pointer(0.5, 0.5, down=True)
        smoke.advance(0.4)
        return smoke

    from_right, from_left = (rgb(puff(angle).read()).sum(axis=(0, 2)) for angle in (0, 180))
    assert (
        from_right[48:].sum() > 1.2 * from_left[48:].sum()
        and from_left[:48].sum() > 1.2 * from_right[:48].sum()
    )
    smoke, pictures = puff(90), []
    smoke.pointer(0.5, 0.5, down=False)
    for _ in range(40):  # each of the two maps of lumps is laid afresh once
        smoke.advance(1 / 60)
        pictures.append(smoke.read())
    steps = [difference(a, b) for a, b in pairwise(pictures)]
    assert all(
        step < 1.5 * max(before, after)
        for before, step, after in zip(steps, steps[1:], steps[2:], strict=False)
    )


@pytest.mark.slow
def test_an_obstacle_in_a_plume_holds_little_smoke_and_is_not_drawn(fx):
    plume = {
        "plumes": 1,
        "wander": False,
        "updraft": 0.3,
        "obstacle_size": 0.4,
        "obstacle_position": (0.5, 0.65),
    }
    inside, past = [], []
    for obstacle in ("none", DISC):
        smoke = fx("smoke", size=(48, 96), params=plume | {"obstacle": obstacle})
        assert np.ptp(smoke.read()[..., 0]) <= 1
        smoke.advance(3)
        inside.append(buffer_of(smoke, "thickness")[28:40, 18:30].sum())
        past.append(buffer_of(smoke, "thickness")[48:].sum())
    assert inside[1] < inside[0] / 3 and past[1] > past[0] / 4 > 0


@pytest.mark.parametrize("has_alpha", [False, True])
def test_an_emitter_is_fitted_whole_and_gives_its_colours(still, has_alpha):
    logo = np.zeros((20, 80, 4), np.uint8)
    logo[:, :20], logo[:, 60:] = (0, 255, 0, 255), (255, 0, 0, 255)
    logo[:, 20:60] = (0, 0, 255, 0) if has_alpha else (0, 0, 0, 255)
    seen = rgb(still("smoke", 1, size=(64, 64), params={"emitter": logo}))
    assert (
        seen[32, 6].argmax() == 1 and seen[32, 57].argmax() == 0 and seen[32, [6, 57]].max(axis=1).min() > 170
    )
    assert seen[20, :16].sum(axis=0).argmax() == 1 and seen[20, :16].max() > 40  # its smoke
    assert seen[36, 32].max() < 50 and seen[56:].max() < 50


@pytest.mark.parametrize("preset", ["default", "fire"])
@pytest.mark.slow
def test_a_title_stays_legible_also_with_alpha(still, write, preset):
    options = {"size": (128, 72), "alpha": True}
    shader = isf("void main() { gl_FragColor = IMG_THIS_PIXEL(a); }", INPUTS=[{"NAME": "a", "TYPE": "image"}])
    letters = still(write("a.fs", shader), params={"a": "text:HELLO"}, **options)[..., 3]
    title = still("smoke", 2, preset=preset, params={"emitter": "text:HELLO"}, **options)
    shown = rgb(title).mean(axis=2) * title[..., 3] / 255
    assert np.corrcoef(shown[26:46].ravel(), letters[26:46].ravel())[0, 1] > 0.8
    assert title[..., 3][letters == 255].min() > 240 and title[-1, 0, 3] < 10 and title[:24, :, 3].max() > 60


@pytest.mark.parametrize("effect", ["tunnel", "smoke"])
@pytest.mark.slow
def test_draft_has_the_same_composition(still, effect):
    size = (160, 320) if effect == "smoke" else (320, 180)
    draft, full = (still(effect, 1, size=size, quality=quality) for quality in ("draft", "full"))
    assert 0.9 < correlation(reduced(draft, (40, 40)), reduced(full, (40, 40))) < 1


@pytest.mark.parametrize("quality", ["draft", "full"])
def test_the_tunnel_can_be_as_wide_as_the_driver_allows(still, ctx, quality):
    strip = still("tunnel", size=(longest_side(ctx), 1), quality=quality)
    assert strip.shape[1] == longest_side(ctx) and rgb(strip).max() > 20


def test_trails_can_run_up_a_portrait_picture(still):
    across = still("trails", 1, size=(160, 90))
    upwards = still("trails", 1, size=(90, 160), params={"direction": 90})
    assert correlation(np.rot90(across), upwards) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("preset", presets_of("tunnel"))
def test_the_tunnel_does_not_crawl(fx, preset):
    plain, fine = (fx("tunnel", preset=preset, size=(320, 180), scale=scale) for scale in (1, 4))
    for _ in range(60):
        plain.advance(1 / 60), fine.advance(1 / 60)
        assert psnr(rgb(plain.read()), rgb(fine.read())) >= 30


def test_water_does_not_show_through_the_wall_of_a_bend(still):
    seen = still("tunnel", 4, preset="catacomb", size=(480, 270), params={"lamps": 0, "glow": 0})
    bricks = seen[130:142, 132:172]  # level with the eye, on the inside of the bend
    assert bricks[..., 2].max() < 110  # the fog behind them has 130


def test_draft_makes_trails_cheaper_and_only_fine_lines_get_a_canvas_of_4k(fx):
    def canvas_rows(**options):
        trails = fx("trails", size=(32, 2160), **options)
        trails.advance(1 / 60)
        return trails.buffers["canvas"].size[1]

    assert canvas_rows(quality="draft") < canvas_rows() < canvas_rows(params={"width": 0.0003}) == 2160


@pytest.mark.slow
@pytest.mark.parametrize("amount", [0, 1])
def test_smoke_from_a_logo_has_only_its_colours_and_shows_it_exactly(still, amount):
    logo = np.zeros((36, 64, 4), np.uint8)
    logo[8:28, 12:32], logo[8:28, 32:52] = (200, 20, 20, 255), (255, 255, 255, 255)
    params = {"emitter": logo, "emitter_light": 1, "amount": amount}
    pixels = still("smoke", 1.5, size=(128, 72), params=params, quality="draft")[..., :3].astype(int)
    assert (pixels[..., 2] - pixels[..., 1]).max() < 24
    assert {(200, 20, 20), (255, 255, 255)} <= set(map(tuple, pixels[36].tolist()))


def test_hovering_adds_wind_while_the_smoke_goes_on(fx):
    alone, hovered = (fx("smoke", size=(16, 16), quality="draft") for _ in range(2))
    for tick in range(30):
        hovered.pointer(0.2 + tick / 50, 0.2)
        alone.advance(1 / 60), hovered.advance(1 / 60)
    assert hovered.map("density").sum() == pytest.approx(alone.map("density").sum(), rel=0.1) != 0
    assert hovered.map("wind")[:50, :, 0].mean() > alone.map("wind")[:50, :, 0].mean() + 0.02
