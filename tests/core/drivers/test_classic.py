import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classic_reference as reference
from demofx.studio.studio_renderer import StudioRenderer

Y, X = np.indices((256, 256))
TEXTURE = np.dstack([X, Y, X ^ Y]).astype(np.uint8)
MAPS = {"xmap": (3 * X + 5 * Y).astype(np.uint8), "ymap": (X * Y >> 4).astype(np.uint8)}
SEEDS = st.integers(0, 2**32)


def digest(pixels):
    return hashlib.sha256(pixels[..., :3].tobytes()).hexdigest()[:16]


def stirred(ctx, seed, pointers):
    with StudioRenderer("smoke", classic=True, seed=seed, params={"autopilot": False}, ctx=ctx) as smoke:
        for x, y, down in pointers:
            smoke.pointer(x / 1024, y / 512, down)
            smoke.advance(1 / 30)
        return smoke.read()


@pytest.mark.parametrize(("row_mask", "known"), [(15, "a1487df9788a3c63"), (255, "19d508038bff1aed")])
def test_marble_known_answer(still, row_mask, known):
    params = {"texture": TEXTURE, "row_mask": row_mask, **MAPS}
    assert digest(still("marble", 100 / 30, classic=True, params=params)) == known


def test_tunnel_known_answer(still):
    assert digest(still("tunnel", 1, classic=True, params={"texture": TEXTURE})) == "7c8c719b4a58e8a1"


def test_smoke_known_answers(ctx):
    across = [(100 + 5 * k, 400 - k * k % 97, k < 40) for k in range(60)]
    at_the_edges = [(3 + k * k % 61, max(0, 90 - 2 * k), True) for k in range(90)]
    assert digest(stirred(ctx, 1, across)) == "5aad23508cbbfd93"
    assert digest(stirred(ctx, 2, at_the_edges)) == "7d20dda14dc6f106"


@settings(max_examples=10)
@given(SEEDS, st.integers(0, 10**7), st.sampled_from([15, 255]))
def test_marble_matches_the_reference(still, seed, ticks, row_mask):
    noise = np.random.default_rng(seed).integers(0, 256, (256, 256, 5), np.uint8)
    inputs = {"texture": noise[..., :3], "xmap": noise[..., 3], "ymap": noise[..., 4], "row_mask": row_mask}
    drawn = still("marble", (ticks + 0.5) / 30, classic=True, params=inputs)
    assert np.array_equal(drawn[..., :3], reference.marble(ticks=ticks, **inputs))


@settings(max_examples=8)
@given(
    SEEDS, st.lists(st.tuples(st.integers(0, 500), st.integers(-32, 32), st.integers(-32, 32)), max_size=4)
)
def test_tunnel_matches_the_reference_as_its_rates_change(fx, seed, legs):
    texture = np.random.default_rng(seed).integers(0, 256, (256, 256, 3), np.uint8)
    tunnel = fx("tunnel", classic=True, params={"texture": texture})
    for ticks, speed, spin in legs:
        tunnel.set(speed=speed, spin=spin)
        tunnel.advance(ticks / 30)
    depth, turn = (sum(leg[0] * leg[rate] for leg in legs) for rate in (1, 2))
    assert np.array_equal(tunnel.read()[..., :3], reference.tunnel(texture, depth, turn))


@pytest.mark.slow
@settings(max_examples=8)
@given(
    SEEDS,
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 511), st.booleans()), min_size=5, max_size=9),
)
def test_smoke_matches_the_reference(ctx, seed, pointers):
    assert np.array_equal(stirred(ctx, seed, pointers)[..., :3], reference.smoke(seed, pointers))


@settings(max_examples=3)
@given(SEEDS)
def test_trails_blur_and_scroll_match_the_reference(fx, seed):
    trails = fx("trails", classic=True)
    gpu, canvas = trails.gpu, trails.buffers["trails"]
    before = np.random.default_rng(seed).integers(0, 300, (450, 900, 4))
    canvas.texture.write(before.astype("f4"))
    gpu.shader("trails/classic_flow.frag")(canvas, canvas=canvas)
    after = np.frombuffer(canvas.texture.read(), "f4").reshape(before.shape)
    assert np.array_equal(after[..., :3], reference.trails_flow(before.clip(0, 255))[..., :3])


def test_a_trails_line_is_one_pixel_wide_with_no_dots_at_its_joins(fx):
    trails = fx("trails", classic=True)
    spans = [
        [x, 100.3, x + 30, 100.3, x + 60, 100.3, x + 100, 100.3, 200, 200, 200, 0.5]
        for x in (100.5, 200.5, 300.5)
    ]
    to_clip = np.array([[2 / 900, 0, 0, 0], [0, 2 / 450, 0, 0], [0, 0, 1, 0], [-1, -1, 0, 1]], "f4")
    trails.mixer.scenes.current.effect.add(
        "classic_line", trails.buffers["trails"], np.array(spans), to_clip=to_clip
    )
    drawn = np.frombuffer(trails.buffers["trails"].texture.read(), "f4").reshape(450, 900, 4)
    assert set(drawn[:, 102:398, 0].sum(axis=0)) == {100}


@pytest.mark.slow
def test_trails_are_gone_by_15_seconds_unless_endless(fx):
    fading = fx("trails", classic=True, params={"endless": False})
    fading.advance(3)
    assert fading.read()[..., :3].any()
    fading.advance(12)
    assert not fading.read()[..., :3].any()
    endless = fx("trails", classic=True)
    for _ in range(16):
        endless.advance(1)
        assert endless.read()[..., :3].any()


def test_another_size_shows_the_canvas_centred_with_hard_pixels(still):
    canvas, wide = (still("tunnel", 1, classic=True, size=size) for size in (None, (1200, 960)))
    assert np.array_equal(wide[:, 120:1080], canvas.repeat(2, 0).repeat(2, 1))
    assert not wide[:, :120, :3].any() and not wide[:, 1080:, :3].any()


def test_the_pointer_is_mapped_through_the_fit(fx):
    smoke = fx("smoke", classic=True, size=(1024, 512), params={"view": "smoke", "autopilot": False})
    smoke.pointer(0.375, 0.5, down=True)
    smoke.advance(0.2)
    rows, columns = np.nonzero(smoke.read()[..., 0])
    assert abs(columns.mean() - 384) < 4 and abs(rows.mean() - 256) < 10
