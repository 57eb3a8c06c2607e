"""What holds for every HD effect."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from demofx.core.effect.params import Choice, Colour, FontName, Number, Palette, Route, Switch
from demofx.studio.check.pictures import REFERENCE_TIME, REFERENCES, reference_options
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.studio_renderer import StudioRenderer
from demofx.testing import assert_matches
from helpers import (
    EFFECTS,
    NO_DISPLAY,
    correlation,
    demofx,
    difference,
    kick_track,
    load,
    reduced,
    rgb,
    slow,
)

SMALL = (96, 54)
NARROW = (18, 72)  # smoke's cost goes with the aspect, so this makes long runs quick
SLOW_FEEDBACK = [slow("smoke"), slow("trails")]
every_effect = pytest.mark.parametrize("effect", EFFECTS)
smoke_is_slow = pytest.mark.parametrize("effect", [slow(one) if one == "smoke" else one for one in EFFECTS])


def is_alive(pixels):
    return 3 < rgb(pixels).mean() < 240 and rgb(pixels).std() > 8


def is_finite(renderer):
    textures = [
        getattr(buffer, "texture", buffer) for name, buffer in renderer.buffers.items() if "." not in name
    ]
    floats = [one for one in textures if one.dtype in ("f2", "f4")]
    return all(np.isfinite(np.frombuffer(one.read(), one.dtype)).all() for one in floats)


@pytest.mark.parametrize("effect", ["marble", slow("tunnel"), slow("smoke"), "trails"])
def test_it_looks_like_its_reference_image(tmp_path, effect):
    """--update-references rewrites the references; look at them before committing.

    It is supersampled, since each driver takes its own derivatives for antialiasing. And llvmpipe is told to
    filter in floats as others do: its 8-bit shortcut rounds down, which dims the tunnel's reflections.
    """
    env = NO_DISPLAY | {"GALLIVM_PERF": "no_aos_sampling", "MESA_SHADER_CACHE_DISABLE": "true"}
    options = [
        f"--{name}={value}" for name, value in {"time": REFERENCE_TIME, **reference_options(effect)}.items()
    ]
    assert demofx("render", effect, *options, "-o", tmp_path / "a.png", env=env).returncode == 0
    drawn = reduced(load(tmp_path / "a.png"), (256, 144)).astype(np.uint8)
    tolerance = 48 if effect == "smoke" else 12  # it is chaotic, so a few hairlines differ between drivers
    assert_matches(drawn, path := REFERENCES / f"{effect}.png", tolerance=tolerance, edges=0.001)
    error = np.abs(rgb(drawn) - rgb(load(path)))
    assert error.mean() <= 0.5 and np.percentile(error, 99.9) <= 12


@pytest.mark.slow
@pytest.mark.parametrize("effect", ["marble", "tunnel", *SLOW_FEEDBACK])
def test_size_changes_only_the_sharpness(still, effect):
    small, large = (reduced(still(effect, 4, size=size), (160, 90)) for size in ((640, 360), (1920, 1080)))
    assert correlation(small, large) >= 0.95
    assert small.mean() == pytest.approx(large.mean(), rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("effect", "size"),
    [
        ("marble", (384, 108)),
        ("marble", (60, 108)),
        ("tunnel", (384, 108)),
        ("tunnel", (60, 108)),
        ("trails", (60, 108)),
    ],
)
def test_another_aspect_shows_more_or_less_of_the_same_picture(still, effect, size):
    params = {"marble": {"polish": 0}, "tunnel": {}, "trails": {"flow": 0}}[effect]
    pictures = [still(effect, 2, size=shape, params=params) for shape in (size, (192, 108))]
    middles = [picture[:, picture.shape[1] // 2 - 30 :][:, :60] for picture in pictures]
    assert correlation(*middles) > 0.97


@pytest.mark.slow
@every_effect
def test_the_frame_rate_does_not_change_the_picture(fx, effect):
    pictures = []
    for rate in (24, 30, 60, 144):
        renderer = fx(effect, size=NARROW, quality="draft")
        for _ in range(rate):
            renderer.advance(1 / rate)
            renderer.draw()
        pictures.append(renderer.read())
    assert all(np.array_equal(pictures[0], other) for other in pictures)


@pytest.mark.slow
@smoke_is_slow
def test_motion_is_even_at_144_frames_a_second(fx, effect):
    renderer = fx(effect, size=(320, 180), quality="draft")
    renderer.advance(1.5)
    if effect == "smoke":
        renderer.set(autopilot=False)  # fresh smoke arrives with the ticks; what is there must glide
    pictures = []
    for _ in range(15):
        renderer.advance(1 / 144)
        pictures.append(renderer.read())
    steps = [difference(a, b) for a, b in pairwise(pictures)]
    assert min(steps) > 0.5 * max(steps)


@pytest.mark.parametrize("effect", ["marble", "tunnel", *SLOW_FEEDBACK])
def test_it_is_alive_within_two_seconds_and_after_ten_minutes(fx, effect):
    renderer = fx(effect, size=(64, 36))
    renderer.advance(2)
    assert is_alive(renderer.read())
    renderer.advance(598)
    assert is_alive(renderer.read()) and is_finite(renderer)


@pytest.mark.parametrize("effect", ["marble", "tunnel"])
def test_motion_is_as_smooth_after_a_day(fx, effect):
    renderer = fx(effect, size=(160, 90), quality="draft")
    for wait in (0, 86400):
        renderer.advance(wait)
        pictures = []
        for _ in range(12):
            renderer.advance(1 / 240)
            pictures.append(renderer.read())
        steps = [difference(a, b) for a, b in pairwise(pictures)]
        assert min(steps) > 0.8 * max(steps) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("effect", "rate"),
    [
        ("marble", "speed"),
        ("tunnel", "speed"),
        ("tunnel", "spin"),
        ("tunnel", "sway_rate"),
        ("trails", "speed"),
    ],
)
def test_changing_a_rate_makes_no_jump(fx, effect, rate):
    renderer = fx(effect, size=SMALL)
    renderer.advance(5)
    pictures = [renderer.read()]
    renderer.set(**{rate: 0.9})
    assert np.array_equal(renderer.read(), pictures[0])
    renderer.advance(1 / 2000 if effect == "tunnel" else 1 / 30)
    assert correlation(renderer.read(), pictures[0]) > 0.95


def extremes(param):
    if isinstance(param, Number):
        return [param.low, param.high]
    if isinstance(param, Choice):
        return list(param.options)
    others = {Switch: [True, False], Colour: ["black", "white"], Palette: ["black,red", "white,lime"]}
    others |= {Route: ["circle", "text:A"], FontName: ["DejaVu Sans", "DejaVu Serif"]}
    return others.get(type(param), ["tiles", "clouds"] if param.kind == "image" else ["0.2,0.2", "0.5,0.8"])


@pytest.mark.slow
@pytest.mark.parametrize("effect", ["marble", slow("tunnel"), *SLOW_FEEDBACK])
def test_every_parameter_changes_the_picture(ctx, effect, tmp_path):
    track = kick_track(tmp_path / "a.wav", [0.1], 1)
    needs = {
        "marble": {"texture": "xmap", "veins": 0.5},
        "tunnel": {"texture": "xmap"},
        "smoke": {"cooling": 2},
    }
    telling = {"direction": [0, 90], "stir": ["none", "tunnel"]}  # a still picture stirs nothing
    for param in LIBRARY.find_definition(effect).declared:
        pictures, base = set(), needs.get(effect, {})
        if param.name.startswith(("emitter_", "obstacle_")):
            base = {param.name.partition("_")[0]: "tiles"}
        if param.name.startswith(("path_", "drawn")):
            base = {"path": "text:Ag"}
        for value in telling.get(param.name) or extremes(param):
            with StudioRenderer(
                effect,
                size=(24, 48),
                quality="draft",
                params=base | {param.name: value},
                ctx=ctx,
                audio=track if param.name == "react" else None,
            ) as renderer:
                if effect == "tunnel":
                    renderer.pointer(0.9, 0.2)
                renderer.advance(0.2)
                pictures.add(renderer.read().tobytes())
        assert len(pictures) > 1, param.name


@every_effect
@pytest.mark.slow
def test_the_picture_recovers_from_every_extreme(fx, effect):
    definition = LIBRARY.find_definition(effect)
    renderer, defaults = fx(effect, size=NARROW), definition.defaults
    numbers = [param for param in definition.declared if isinstance(param, Number)]
    one_at_a_time = [{param.name: end} for param in numbers for end in extremes(param)]
    all_at_once = [{param.name: extremes(param)[end] for param in numbers} for end in (0, 1)]
    for values in one_at_a_time + all_at_once:
        renderer.set(**values)
        renderer.advance(2 if len(values) > 1 else 0.2)
        renderer.draw()
        assert is_finite(renderer), values
        renderer.set(**{name: defaults[name] for name in values})
    renderer.advance(10)
    assert is_alive(renderer.read())


@pytest.mark.slow
@every_effect
def test_presets_are_clearly_different(still, effect):
    presets = presets_of(effect)
    pictures = {name: still(effect, 2, size=(54, 54), preset=name) for name in presets}
    assert len(presets) >= 4 and next(iter(presets)) == "default"
    assert all(is_alive(picture) for picture in pictures.values())
    for a, b in combinations(presets, 2):
        assert difference(pictures[a], pictures[b]) > 12, (a, b)


@pytest.mark.slow
@every_effect
def test_the_seed_changes_the_picture(still, effect):
    assert difference(*(still(effect, 1, size=NARROW, seed=seed) for seed in (1, 2))) > 2


@pytest.mark.slow
@pytest.mark.parametrize("effect", ["smoke", "trails"])
def test_resizing_keeps_what_is_on_screen(fx, effect):
    renderer = fx(effect, size=(160, 90))
    renderer.advance(1.5)
    before = renderer.read()
    renderer.resize((400, 300))
    assert correlation(reduced(renderer.read(), (160, 90)), before) > 0.95


@pytest.mark.parametrize("scale", [0.5, 2])
def test_scale_keeps_the_size_and_the_composition(still, scale):
    plain, scaled = (still("trails", 1, size=(160, 90), scale=factor) for factor in (1, scale))
    assert scaled.shape == plain.shape and 0.95 < correlation(plain, scaled) < 1


@pytest.mark.slow
@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("effect", [slow("smoke"), "trails"])
def test_alpha_has_no_dark_fringe_and_is_the_same_over_black(still, effect, classic):
    params = {"view": "smoke"} if effect == "smoke" else {}
    options = {
        "classic": classic,
        "size": None if classic else (160, 90),
        "params": params | ({} if classic else {"background": "black"}),
    }
    overlay, opaque = (still(effect, 1.5, alpha=alpha, **options) for alpha in (True, False))
    alpha = overlay[..., 3:] / 255
    assert alpha.min() == 0 and alpha.max() > 0.1 and opaque[..., 3].min() == 255
    assert np.abs(rgb(overlay) * alpha - rgb(opaque)).max() < 2.5
    over_white = rgb(overlay) * alpha + 255 * (1 - alpha)
    assert over_white.max(axis=2)[alpha[..., 0] < 0.25].min() >= 250


@pytest.mark.parametrize("effect", ["smoke", "trails"])
def test_the_background_is_the_colour_asked_for(still, effect):
    assert np.abs(rgb(still(effect, size=SMALL, params={"background": "#00ff80"})) - (0, 255, 128)).max() <= 1
