"""The built-in transitions, and layers that come and go by any."""

import numpy as np
import pytest

from demofx import InputError, render
from demofx.studio.show.names import TRANSITIONS
from helpers import EFFECTS, QUADRANTS, ROOT, difference, isf, load, rgb

LOGO = np.zeros((36, 64, 4), "u1")
LOGO[12:24, 20:44] = 240, 64, 30, 255
SIZE = {"size": (64, 36)}
ENDS = [{"NAME": name, "TYPE": "image"} for name in ("startImage", "endImage")]
OPAQUE_FADE = isf(
    "void main() { gl_FragColor = mix(IMG_THIS_PIXEL(startImage), IMG_THIS_PIXEL(endImage), progress);"
    " gl_FragColor.a = 1.0; }",
    INPUTS=[*ENDS, {"NAME": "progress", "TYPE": "float"}],
)


@pytest.mark.parametrize("name", EFFECTS)
def test_each_is_exact_at_both_ends_goes_evenly_between_and_has_no_memory(fx, name):
    start, end = QUADRANTS[14:50], QUADRANTS[14:50, ::-1] // 2
    renderer = fx(TRANSITIONS / name, params={"startImage": start, "endImage": end}, **SIZE)

    def at(progress):
        renderer.set(progress=progress)
        renderer.advance(0.3)
        return renderer.read()

    middle = at(0.5)
    assert np.array_equal(at(0)[..., :3], start) and np.array_equal(at(1)[..., :3], end)
    assert difference(at(0.01), start) < 1.5 and difference(at(0.99), end) < 1.5
    assert np.array_equal(at(0.5), middle) and (middle[..., 3] == 255).all()
    assert min(difference(middle, one) for one in (start, end, start / 2 + end / 2)) > 10


@pytest.mark.parametrize("name", EFFECTS)
def test_a_logo_forms_holds_in_its_own_colours_and_goes_with_alpha(fx, name):
    renderer = fx("none", layers=[LOGO], params={"image.layer.transition": name}, alpha=True, **SIZE)

    def at(reveal):
        renderer.set({"image.layer.reveal": reveal})
        return renderer.read().astype(int)

    solid = LOGO[..., 3] > 0
    assert not at(0)[..., 3].any() and at(0.01)[..., 3].mean() < 1
    assert np.array_equal(at(1)[solid], LOGO[solid]) and np.array_equal(at(1)[..., 3], LOGO[..., 3])
    assert np.abs(at(0.995)[..., 3] - LOGO[..., 3]).mean() < 1
    assert at(0.55)[~solid, 3].max() > 40  # it is carried out of its own outline


def test_a_users_file_reveals_a_layer_though_it_drops_alpha(fx, write):
    params = {"image.layer.transition": write("fade.fs", OPAQUE_FADE), "image.layer.reveal": 0.5}
    picture = fx("none", layers=[LOGO], params=params, alpha=True, **SIZE).read()
    assert picture[18, 32] == pytest.approx([240, 64, 30, 127.5], abs=1.5) and picture[2, 2, 3] == 0
    params |= {"image.layer.transition": ROOT / "examples/wipe.glsl"}
    alpha = fx("none", layers=[LOGO], params=params, alpha=True, **SIZE).read()[18, 20:44, 3]
    assert alpha.max() == 255 and alpha.min() == 0


def test_a_transition_that_cannot_be_had_changes_nothing(fx):
    renderer = fx("none", layers=[LOGO], **SIZE)
    for wrong, cause in ("smok", "smoke"), ("gone.glsl", "gone.glsl"):
        with pytest.raises(InputError, match=cause):
            renderer.set({"image.layer.transition": wrong})
    assert (
        renderer.live("image.layer.transition") == "fade" and (renderer.read()[0, 0] == (0, 0, 0, 255)).all()
    )


def test_scenes_and_a_layer_over_them_can_use_one_transition_at_once(fx, write):
    scenes = '[[scenes]]\neffect = "marble"\n[[scenes]]\neffect = "none"\nat = 0.1\ntransition = "marble"\n'
    layer = '[[layers]]\neffect = "text:."\ntransition = "marble"\nreveal = 0.9\n'
    both, alone = (fx(write(f"{n}.toml", text), **SIZE) for n, text in enumerate((layer + scenes, scenes)))
    for renderer in both, alone:
        renderer.advance(0.75)
    assert (
        0 < difference(both.read(), alone.read()) < 5
        and 0.2 < (rgb(alone.read()).max(axis=2) > 9).mean() < 0.8
    )


@pytest.mark.slow
@pytest.mark.parametrize(("name", "time"), [("logo", 1.7), ("signature", 1), ("lyrics", 1.3)])
def test_the_example_titles_render(ctx, tmp_path, name, time):
    render(ROOT / f"examples/titles/{name}.toml", tmp_path / "a.png", time=time, size=(96, 54), ctx=ctx)
    assert 0.002 < (rgb(load(tmp_path / "a.png")).max(axis=2) > 60).mean() < 0.8


def test_scenes_are_drawn_smaller_only_amid_a_built_in_transition(fx, write):
    scenes = '[[scenes]]\neffect = "marble"\n[[scenes]]\neffect = "marble"\npreset = "lava"\nat = 1\n'
    renderer = fx(write("a.toml", f'fade = 1\ntransition = "smoke"\n{scenes}'), size=(160, 96))
    renderer.advance(1)
    rows = []
    for step in (0.02, 0.48, 0.48):
        renderer.advance(step)
        renderer.read()
        rows.append([entrance.node.stages[0].size[1] for entrance in renderer.player.mixer.scenes.entrances])
    first, middle, last = rows
    assert first[0] == last[1] == 96  # so no step in sharpness shows at either end
    assert middle == [72, 72]


def test_scenes_share_a_texture_and_a_paused_one_comes_back_the_same(fx, write):
    scene = '[[scenes]]\neffect = "marble"\nparams = { speed = 0 }\n'
    renderer = fx(write("a.toml", f"fade = 0\n{scene}{scene}"), size=(32, 18))
    before, tables = renderer.read(), dict(renderer.gpu.shader.tables)
    for number in (2, 1):
        renderer.cue(number)
        renderer.advance(0.1)
        assert np.array_equal(renderer.read(), before)
    assert tables and renderer.gpu.shader.tables == tables
