"""Layers and filters, against values worked out by hand in linear light."""

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.paths import BUILT_IN_FILTERS
from demofx.studio import limits
from demofx.studio.opening.overrides import load
from demofx.studio.show.layers import FILTERS, LAYERS
from demofx.studio.show.show import Show
from helpers import BLUE, GREEN, QUADRANTS, RED, WHITE, corners, difference, encoded, flat, isf, save_preset

A_FILTER = {"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]}


def of_light(*light, alpha=1):
    return flat(", ".join(map(str, [*encoded(light) / 255, alpha])))


@pytest.fixture
def black(write):
    return write("black.fs", flat("0, 0, 0, 1"))


@pytest.fixture
def quadrants(write, tmp_path):
    """A shader that shows them."""
    Image.fromarray(QUADRANTS).save(tmp_path / "quadrants.png")
    write("show.fs", isf("void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }", **A_FILTER))
    return write("quadrants.toml", 'effect = "show.fs"\nparams.inputImage = "quadrants.png"')


@pytest.mark.parametrize(
    ("blend", "opacity", "expected"),
    [
        ("over", 1, (0.5, 0.25, 0.0)),
        ("over", 0.5, (0.35, 0.325, 0.4)),
        ("add", 1, (0.7, 0.65, 0.8)),
        ("add", 0.5, (0.45, 0.525, 0.8)),
        ("screen", 1, (0.6, 0.55, 0.8)),
        ("screen", 0.5, (0.4, 0.475, 0.8)),
        ("multiply", 1, (0.1, 0.1, 0.0)),
        ("multiply", 0.5, (0.15, 0.25, 0.4)),
        ("multiply", 0, (0.2, 0.4, 0.8)),
    ],
)
def test_blends_and_opacity(still, write, blend, opacity, expected):
    below, layer = write("a.fs", of_light(0.2, 0.4, 0.8)), write("b.fs", of_light(0.5, 0.25, 0))
    params = {"b.layer.blend": blend, "b.layer.opacity": opacity}
    assert (
        np.abs(still(below, size=(8, 8), layers=[layer], params=params)[..., :3] - encoded(expected)).max()
        < 1.6
    )


def test_an_image_keeps_its_aspect_its_alpha_and_its_colours(still, write, tmp_path):
    logo = np.zeros((32, 32, 4), np.uint8)
    logo[:16], logo[16:24] = (200, 100, 50, 255), (255, 255, 255, 128)
    Image.fromarray(logo).save(tmp_path / "logo.png")
    picture = still(write("a.fs", of_light(0, 0, 1)), size=(64, 32), layers=[tmp_path / "logo.png"])[..., :3]
    assert np.abs(picture[:16, 16:48].astype(int) - (200, 100, 50)).max() == 0
    assert np.abs(picture[20, 32] - encoded((0.502, 0.502, 1))).max() < 1.1
    assert (
        (picture[:, :16] == BLUE).all() and (picture[:, 48:] == BLUE).all() and (picture[24:] == BLUE).all()
    )


def test_every_level_of_a_logo_is_exact_over_an_hd_effect(still):
    logo = np.arange(256, dtype=np.uint8).reshape(1, 256, 1).repeat(64, 0).repeat(3, 2)
    assert np.array_equal(still("marble", size=(256, 64), layers=[logo])[..., :3], logo)


def test_position_size_and_angle(still, black):
    params = {"image.layer.position": (0.75, 0.25), "image.layer.size": 0.5, "image.layer.angle": 90}
    picture = still(black, size=(128, 64), layers=[QUADRANTS], params=params)
    assert corners(picture[:32, 80:112]).tolist() == [list(one) for one in (GREEN, WHITE, RED, BLUE)]
    assert not picture[33:, :, :3].any() and not picture[:, :79, :3].any() and not picture[:, 113:, :3].any()


def test_smoke_and_trails_lie_over_a_picture_without_hiding_it(still, write):
    under = write("a.fs", flat("0.5, 0, 0, 1"))
    picture = still(under, 1, size=(96, 54), layers=["trails"], params={"trails.height": 0.1})
    assert abs(np.median(picture[:6, :, 0]) - 128) < 3 and picture[20:34, :, 1:3].max() > 100


def test_filters_apply_in_order_and_can_be_switched_off_and_reordered(fx, write):
    def a_filter(name, colour):
        body = f"void main() {{ vec3 c = IMG_THIS_PIXEL(inputImage).rgb; gl_FragColor = vec4({colour}, 1); }}"
        return write(f"{name}.fs", isf(body, **A_FILTER))

    filters = [a_filter("halve", "c / 2.0"), a_filter("invert", "1.0 - c")]
    renderer = fx(write("a.fs", flat("vec3(200.0 / 255.0), 1")), size=(8, 8), filters=filters)
    seen = [renderer.read()[0, 0, 0]]
    for values in ({FILTERS: renderer.scene.stacks[FILTERS][::-1]}, {"halve.layer.on": False}, {FILTERS: ()}):
        renderer.set(values)
        seen.append(renderer.read()[0, 0, 0])
    assert seen == pytest.approx([255 - 100, 55 / 2, 55, 200], abs=0.5)


def test_a_filter_with_feedback_sees_its_input_on_every_tick(still, write):
    body = "void main() { gl_FragColor = max(IMG_THIS_PIXEL(inputImage), IMG_THIS_PIXEL(kept)); }"
    hold = write("hold.fs", isf(body, PASSES=[{"TARGET": "kept", "PERSISTENT": True}], **A_FILTER))
    flash = write("a.fs", flat("abs(TIME - 0.5) < 0.01, 0, 0, 1"))
    assert [still(flash, time, size=(4, 4), filters=[hold])[0, 0, 0] for time in (0.4, 1)] == [0, 255]


@pytest.mark.parametrize(
    ("name", "expected"), [("mirror", (RED, RED, BLUE, BLUE)), ("rotate", (GREEN, WHITE, RED, BLUE))]
)
def test_mirror_and_rotate(still, quadrants, name, expected):
    assert corners(still(quadrants, size=(64, 64), filters=[name])).tolist() == [
        list(one) for one in expected
    ]


@pytest.mark.parametrize("name", BUILT_IN_FILTERS)
def test_each_built_in_filter_does_something_and_keeps_alpha(still, black, name):
    plain = still("trails", 0.5, size=(96, 54), alpha=True, params={"exposure": 3})
    filtered = still("trails", 0.5, size=(96, 54), alpha=True, params={"exposure": 3}, filters=[name])
    assert difference(plain, filtered) > 0.1 and filtered[..., 3].min() < 128 < filtered[..., 3].max()


def test_a_preset_keeps_layers_and_filters_with_their_keys_and_formulas(still, write, tmp_path):
    text = """effect = "marble"
    formulas."trails.layer.opacity" = "0.5 + 0.5 * sine(t)"
    [[layers]]
    effect = "trails"
    preset = "gold"
    blend = "add"
    params = { waves = 3 }
    [[layers]]
    effect = "text:a \\"b\\"\\nc"
    name = "title"
    keys."layer.position" = [[0, [0, 0]], [1, [1, 1]]]
    [[filters]]
    effect = "kaleidoscope"
    opacity = 0.5
    """
    scene = load(original := write("a.toml", text)).scene
    (tmp_path / "elsewhere").mkdir()
    save_preset(copy := tmp_path / "elsewhere/b.toml", Show.of(scene))
    assert [scene["trails.waves"], scene["trails.layer.blend"]] == [3, "add"]
    assert not load(copy).scene.changes_from(scene)
    assert np.array_equal(still(copy, 0.3, size=(64, 36)), still(original, 0.3, size=(64, 36)))


def test_a_layer_runs_on_when_others_come_and_go(fx, still, black):
    renderer = fx(black, size=(48, 27), layers=["text:A", "trails", "trails"])
    assert [entry.name for entry in renderer.scene.stacks[LAYERS]] == ["text", "trails", "trails2"]
    renderer.advance(0.5)
    renderer.set({LAYERS: renderer.scene.stacks[LAYERS][1:2]})
    assert np.array_equal(renderer.read(), still(black, 0.5, size=(48, 27), layers=["trails"]))


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"layers": ["smoke"] * (limits.LAYERS + 1)}, "limit of 16"),
        ({"filters": ["mirror"] * 1000}, "limit of 16"),
        ({"filters": ["kaleidoskope"]}, "did you mean 'kaleidoscope'"),
        ({"layers": ["trails"], "params": {"trails.layer.opacty": 1}}, "did you mean 'opacity'"),
    ],
)
def test_refusals(options, complaint):
    with pytest.raises(InputError, match=complaint):
        load("tunnel", **options)


def test_a_scene_that_includes_itself_and_a_filter_with_no_input_are_refused(write, black):
    write("b.toml", 'effect = "smoke"\nlayers = ["a.toml"]')
    with pytest.raises(InputError, match=r"cycle: a\.toml -> b\.toml -> a\.toml"):
        load(write("a.toml", 'effect = "smoke"\nlayers = ["b.toml"]'))
    with pytest.raises(InputError, match=r"black\.fs has no inputImage"):
        load("smoke", filters=[black])


def test_a_layer_may_be_called_layer(still, write):
    assert still("trails", 0.1, size=(8, 8), layers=[write("layer.fs", flat("1"))]).min() == 255


@pytest.mark.parametrize(("on_top", "green"), [(False, 0), (True, 255)])
def test_a_layer_on_top_escapes_the_filters(still, write, on_top, green):
    body = "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * vec4(1, 0, 1, 1); }"
    no_green = write("no_green.fs", isf(body, INPUTS=[{"NAME": "inputImage", "TYPE": "image"}]))
    params = {"logo.layer.on_top": on_top, "logo.layer.size": 0.5}
    layers = [write("logo.fs", flat("1")), write("under.fs", flat("0, 1, 1, 0"))]
    picture = still(
        write("a.fs", flat("1, 1, 0, 1")), size=(8, 8), layers=layers, filters=[no_green], params=params
    )
    assert picture[4, 4, :3].tolist() == [255, green, 255] and picture[0, 0, :3].tolist() == [255, 0, 0]


def test_a_layer_over_a_classic_look_gets_the_pointer_of_the_whole_picture(fx, write):
    code = "void mainImage(out vec4 c, vec2 p) { c = vec4(iMouse.x / iResolution.x); }"
    renderer = fx("tunnel", classic=True, size=(64, 16), layers=[write("mouse.glsl", code)])
    renderer.pointer(0.25, 0.5, down=True)
    renderer.advance(0.1)
    assert renderer.read()[8, 32, 0] == pytest.approx(64, abs=3)
