"""Keys and formulas."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.studio.opening.overrides import load
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show
from helpers import demofx, flat, isf, save_preset

INPUTS = [
    {"NAME": "x", "TYPE": "float", "DEFAULT": 2, "MIN": -1000, "MAX": 1000},
    {"NAME": "tint", "TYPE": "color"},
    {"NAME": "place", "TYPE": "point2D"},
    {"NAME": "lit", "TYPE": "bool"},
]


@pytest.fixture
def shader(write):
    return write("a.fs", flat("x / 255.0, 0, 0, 1", INPUTS=INPUTS))


def values_at(renderer, address, *times):
    return [
        [renderer.advance_to(round(time * 705_600_000)), renderer.draw(), renderer.live(address)][2]
        for time in times
    ]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("value * 3 + t", 6.25),
        ("beat", 0.5),
        ("bpm + bass + level + high_hit + cc(7) + note(60)", 120),
        ("sine(t) + triangle(t) + saw(t) + square(t)", 2.25),
        ("clamp(9, 1, 4) + mix(10, 20, t) + smoothstep(0, 0.5, t) + min(1, 2) + max(1, 2)", 20),
        ("5 if t > 0.1 else 6", 5),
        ("1e6 * t", 1000),
        ("= 2 × T", 0.5),
    ],
)
def test_a_formula_drives_a_users_shader(fx, shader, formula, expected):
    renderer = fx(shader, size=(4, 4), params={"x": formula})
    assert values_at(renderer, "x", 0.25) == [pytest.approx(expected)]
    assert abs(int(renderer.read()[0, 0, 0]) - min(expected, 255)) <= 0.5


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("1 + 4*bas", "'bas'; did you mean 'bass'"),
        ("1 + snare", "called mid_hit"),
        ("smoth(bass, 1)", "did you mean 'smooth'"),
        ("t.real", "not arithmetic"),
        ("__import__('os')", "not arithmetic"),
        ("[1 for t in t]", "not arithmetic"),
        ("9**9**9**9", "too large"),
        ("2^3", r"\*\*"),
        ("sine", "needs brackets"),
        ("mix(1, 2)", "takes 3"),
        ("t+" * 300 + "t", "limit of 400"),
        ("(" * 199 + "t", "neither a number nor a formula"),
    ],
)
def test_a_mistake_is_named(formula, complaint):
    with pytest.raises(InputError, match=f"speed: .*{complaint}"):
        load("trails", params={"speed": formula})


def test_division_by_zero_and_a_huge_power_keep_the_last_good_value(fx, shader):
    assert values_at(fx(shader, size=(4, 4), params={"x": "7 / (t < 1)"}), "x", 0.5, 2) == [7, 7]
    assert values_at(fx(shader, size=(4, 4), params={"x": "(9 * (t > 1)) ** 9**9 + 3"}), "x", 0.5, 2) == [
        3,
        3,
    ]


def test_smoothing_reaches_all_but_one_part_in_e_in_its_time(fx, shader):
    renderer = fx(shader, size=(4, 4), params={"x": "smooth(100 * (t > 1), 0.5)"})
    assert values_at(renderer, "x", 1, 1.5) == pytest.approx([0, 100 * (1 - 1 / np.e)])


def test_keys_move_numbers_colours_and_vectors_and_step_the_rest(fx, shader, write):
    keys = """effect = "a.fs"
    [keys]
    x = [[1, 0], [2, 10], [4, 20, "ease"], [5, 99, "step"]]
    tint = [[0, "black"], [4, "white"]]
    place = [[0, [0, 0]], [4, [8, 4]]]
    lit = [[0, false], [2, true]]
    """

    def at(address, *times):
        return values_at(fx(write("a.toml", keys), size=(4, 4)), address, *times)

    assert at("x", 0, 1.5, 2.5, 3, 4.9, 5, 9) == pytest.approx([0, 5, 10 + 10 * 5 / 32, 15, 20, 99, 99])
    assert at("tint", 2)[0] == pytest.approx((0.5, 0.5, 0.5, 1))
    assert at("place", 1) == [(2, 1)] and at("lit", 1.9, 2) == [False, True]


def test_palettes_of_any_length_blend_and_an_image_steps(fx, write):
    keys = """effect = "marble"
    keys.palette = [[0, "#000000"], [2, ["red", "blue", "lime"]]]
    keys.texture = [[0, "clouds"], [1, "panels"]]
    """
    renderer = fx(write("a.toml", keys), size=(16, 16))
    assert values_at(renderer, "texture", 0.9, 1) == ["clouds", "panels"]
    assert renderer.live("palette") == ((0.5, 0, 0), (0, 0, 0.5), (0, 0.5, 0))


def test_a_driven_rate_never_jumps(fx):
    renderer = fx("tunnel", size=(16, 16), params={"speed": "1 + 8 * square(t)"})
    places = []
    for _ in range(130):
        renderer.advance(Fraction(1, 60))
        places.append(renderer.mixer.scenes.current.effect.accumulator("speed").distance(renderer.time))
    assert np.diff(places).min() == pytest.approx(1 / 60) and np.diff(places).max() == pytest.approx(9 / 60)


@pytest.mark.parametrize("effect", ["marble", "trails"])
def test_the_picture_is_the_same_at_any_frame_rate(fx, effect):
    params = {
        "speed": "1 + smooth(2 * noise(3 * t), 0.2)",
        "exposure": Setting(keyframes=[[0, 0.5], [2, 2, "ease"]]),
    }
    pictures = []
    for rate in (1, 24, 144):
        renderer = fx(effect, size=(32, 18), params=params)
        for _ in range(rate):
            renderer.advance(Fraction(1, rate))
            renderer.draw()
        pictures.append(renderer.read())
    assert np.array_equal(pictures[0], pictures[1]) and np.array_equal(pictures[0], pictures[2])


def test_a_preset_keeps_keys_and_formulas_and_may_drop_those_it_starts_from(tmp_path):
    params = {"speed": Setting(2, [[0, 1], [3, 2, "ease"]], "value + bass"), "waves": "3 + 2 * pulse"}
    scene = load("trails", preset="club", params=params).scene
    scene = load(Show.of(scene), params=dict.fromkeys(scene.motions.keys() - params.keys(), "value")).scene
    save_preset(tmp_path / "a.toml", Show.of(scene))
    assert not load(tmp_path / "a.toml").scene.changes_from(scene) and scene.motions.keys() == params.keys()


def test_set_takes_a_base_and_a_formula(shader):
    result = demofx(
        "render",
        shader,
        "--size",
        "1x1",
        "--time",
        "2",
        "-o",
        "-",
        "--set",
        "x=30",
        "--set",
        "x=value + t",
        text=False,
    )
    assert result.stdout[0] == 32


def test_a_slider_can_be_smoothed(fx, shader):
    renderer = fx(shader, size=(4, 4), params={"x": "max(smooth(value, 0.1), 0)"})
    renderer.set(x=50)
    assert values_at(renderer, "x", 0, 2) == pytest.approx([2, 50])


def test_the_shows_own_formulas_follow_a_controller_at_once(fx, shader):
    renderer, seen = fx(shader, size=(4, 4), params={"show.master": "1 - note(60)"}), []
    for held in (1, 0, 1):
        renderer.set({"show.note60": held})
        seen.append(renderer.live("show.master"))
    assert seen == [0, 1, 0]


@pytest.mark.parametrize(("params", "beat"), [({"show.bpm": "60 + 60 * cc(1)"}, 1), ({"show.beat": 5}, 7)])
def test_the_beat_starts_from_the_shows_values(fx, shader, params, beat):
    assert values_at(fx(shader, size=(4, 4), params=params | {"x": "beat"}), "x", 1) == [beat]


def test_a_tempo_beside_its_keys_is_only_their_base(fx, shader, write):
    preset = write("a.toml", 'effect = "a.fs"\nbpm = 100\nkeys."show.bpm" = [[0, 100], [1, 140]]')
    assert values_at(fx(preset, size=(4, 4)), "show.bpm", 0.5) == [120]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('keys."show.beat" = [[0, 1]]', "beat counts by itself"),
        ('keys.preset = [[0, "ink"]]', "preset takes no keyframes"),
    ],
)
def test_what_cannot_move_is_refused(write, line, complaint):
    with pytest.raises(InputError, match=complaint):
        load(write("a.toml", f'effect = "marble"\n{line}'))


def test_react_is_worked_out_first_wherever_it_is_written(fx):
    renderer = fx("trails", size=(4, 4), params={"glow": "react", "react": "t"})
    assert values_at(renderer, "glow", 0.25) == [0.25]


@pytest.mark.parametrize(
    ("address", "complaint"), [("sped", "did you mean 'speed'"), ("preset", "only be set")]
)
def test_a_wrong_address_has_no_live_value(fx, address, complaint):
    with pytest.raises(InputError, match=complaint):
        fx("trails", size=(4, 4)).live(address)


def test_a_live_value_does_not_wait_for_a_frame(fx, shader):
    renderer = fx(shader, size=(4, 4), params={"x": "t"})
    renderer.advance(0.025)
    assert renderer.live("x") == 0.025


@pytest.mark.parametrize("effect", ["tunnel", "marble"])
def test_a_palette_sets_out_for_a_longer_one_without_a_jump(fx, effect):
    keys = Setting(keyframes=[[0.1, "steel"], [60, "brick"]])
    renderer = fx(effect, size=(48, 27), quality="draft", params={"palette": keys, "speed": 0})
    renderer.advance(0.1)
    before = renderer.read().astype(int)
    renderer.advance(1e-5)
    assert np.abs(renderer.read() - before).max() <= 3


PICTURE = isf(
    "void main() { gl_FragColor = IMG_THIS_PIXEL(image); }", INPUTS=[{"NAME": "image", "TYPE": "image"}]
)


@pytest.fixture
def slides(write, tmp_path):
    write("slide.fs", PICTURE)
    for colour in ("red", "lime", "blue"):
        Image.new("RGB", (1, 1), colour).save(tmp_path / f"{colour}.png")
    return 'effect = "slide.fs"\nkeys.image = [[0, "red.png"], [1, "lime.png"], [2, "blue.png"]]\n'


@pytest.mark.parametrize("head", ["", '[[scenes]]\neffect = "trails"\n[[scenes]]\n'])
def test_an_image_that_keys_name_is_missed_at_the_start(fx, slides, write, tmp_path, head):
    (tmp_path / "lime.png").unlink()
    with pytest.raises(InputError, match=r"lime\.png"):
        fx(write("a.toml", head + slides), size=(4, 4))


def test_the_window_passes_over_one_that_goes_later(start, slides, write, tmp_path, caplog):
    session = start(write("a.toml", f"fade = 0\n[[scenes]]\n{slides}[[scenes]]\nat = 1\n{slides}"))
    (tmp_path / "lime.png").unlink()
    session.renderer.advance(3.5)
    assert session.show.current == 2 and session.renderer.read()[0, 0].tolist() == [0, 0, 255, 255]
    assert caplog.text.count("lime.png") == 1 and len(session.scene.motions["image"].keyframes) == 3
    session.restart()
    assert [len(scene.motions["image"].keyframes) for scene in session.show.scenes.values()] == [2, 2]


def test_trying_a_keyed_transition_leaves_the_first_key_in_place(still, slides, write):
    write("wipe.glsl", "vec4 transition(vec2 p) { return getToColor(p); }")
    preset = slides + 'params.image = "blue.png"\nkeys."show.transition" = [[0, "fade"], [1, "wipe.glsl"]]'
    assert still(write("a.toml", preset), size=(4, 4))[0, 0].tolist() == [255, 0, 0, 255]


def test_a_scene_comes_back_with_its_first_image(fx, slides, write):
    renderer = fx(
        write("a.toml", f'fade = 0\n[[scenes]]\n{slides}[[scenes]]\neffect = "slide.fs"'), size=(4, 4)
    )
    renderer.advance(1.5)
    renderer.cue(2)
    renderer.cue(1)
    assert renderer.read()[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("at", [0.5, 0.505])
def test_a_trigger_at_the_start_of_a_scene_fires_once(fx, write, at):
    write("go.fs", flat("go", INPUTS=[{"NAME": "go", "TYPE": "event"}]))
    scenes = f'[[scenes]]\neffect = "go.fs"\n[[scenes]]\neffect = "go.fs"\nat = {at}\nkeys.go = [[0, true]]'
    renderer, lit = fx(write("a.toml", f"fade = 0\n{scenes}"), size=(4, 4)), 0
    for _ in range(40):
        renderer.advance(Fraction(1, 60))
        lit += renderer.read()[0, 0, 0] == 255
    assert lit == 1
