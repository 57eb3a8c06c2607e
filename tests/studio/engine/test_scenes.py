"""Scenes that come and go."""

from fractions import Fraction

import numpy as np
import pytest

from demofx import InputError, render
from demofx.core.clock import SECOND
from demofx.studio import limits
from demofx.studio.opening.overrides import load
from helpers import ROOT, decode, encoded, flat, isf, kick_track

WIPE = "vec4 transition(vec2 p) { return p.x < progress ? getToColor(p) : getFromColor(p); }"
ISF_WIPE = isf(
    """void main() {
        gl_FragColor = isf_FragNormCoord.x < progress ? IMG_THIS_PIXEL(endImage) : IMG_THIS_PIXEL(startImage);
    }""",
    INPUTS=[
        {"NAME": "startImage", "TYPE": "image"},
        {"NAME": "endImage", "TYPE": "image"},
        {"NAME": "progress", "TYPE": "float"},
    ],
)


@pytest.fixture
def show(write):
    """Red, and then blue at one second."""
    write("red.fs", flat("1, 0, 0, 1"))
    write("blue.fs", flat("0, 0, 1, 1"))
    write("red.toml", 'effect = "red.fs"')
    scenes = '[[scenes]]\nfile = "red.toml"\n[[scenes]]\neffect = "{}"\nat = 1\n'
    return lambda head="", second="blue.fs", tail="": write(
        "show.toml", f"{head}\n{scenes.format(second)}{tail}"
    )


def test_a_fade_starts_at_the_change_and_its_midpoint_is_half_the_light_of_each(still, show):
    seen = [still(show("fade = 2"), time, size=(4, 4))[0, 0, :3] for time in (1, 1.5, 2, 3)]
    assert np.abs(seen - encoded([(1, 0, 0), (0.75, 0, 0.25), (0.5, 0, 0.5), (0, 0, 1)])).max() < 1.6
    assert still(show("fade = 2", tail="fade = 0"), 1, size=(4, 4))[0, 0].tolist() == [0, 0, 255, 255]


@pytest.mark.parametrize("text", [WIPE, ISF_WIPE])
def test_a_transition_file(still, show, write, text):
    write("wipe.glsl", text)
    picture = still(show('fade = 2\ntransition = "wipe.glsl"'), 1.5, size=(8, 2))
    assert (
        picture[0, :, 2].tolist() == [255] * 2 + [0] * 6 and picture[0, :, 0].tolist() == [0] * 2 + [255] * 6
    )


def test_the_example_transition_runs_from_one_scene_to_the_other(still, show):
    file = show(f"fade = 2\ntransition = '{ROOT / 'examples/wipe.glsl'}'")
    blues = [still(file, time, size=(4, 1))[0, :, 2].tolist() for time in (1, 2, 2.99)]
    assert blues == [[0] * 4, [255, 255, 0, 0], [255] * 4]


def test_a_change_amid_a_fade_does_not_jump(fx, show):
    renderer = fx(show("fade = 2"), size=(4, 4))
    renderer.advance(2)
    before = renderer.read().astype(int)
    renderer.cue(1)
    assert np.abs(renderer.read() - before).max() <= 1
    renderer.advance(2)
    assert renderer.read()[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize("effect", ["smoke", "trails"])
@pytest.mark.slow
def test_feedback_comes_in_full_and_costs_nothing_off_screen(fx, still, show, effect):
    renderer = fx(show("fade = 0", effect), size=(64, 36))
    renderer.advance(1)
    full = renderer.read()
    assert np.array_equal(full, still(effect, 3, size=(64, 36)))
    renderer.cue(1)
    assert not renderer.feedback
    renderer.advance(1000)
    renderer.cue(2)
    assert np.array_equal(renderer.read(), full)


def test_a_scene_without_feedback_starts_from_its_beginning_and_so_do_its_keys(still, show, write):
    write("clock.fs", flat("TIME, x, 0, 1", INPUTS=[{"NAME": "x", "TYPE": "float"}]))
    picture = still(show("fade = 0", "clock.fs", "keys.x = [[0, 0], [2, 1]]"), 1.4, size=(4, 4))
    assert picture[0, 0, :2].tolist() == [102, 51]


@pytest.mark.parametrize("params", [{"show.master": 0}, {"show.blackout": True}])
def test_the_master_and_the_blackout_reach_true_black(still, params):
    assert not still("marble", size=(64, 64), params=params)[..., :3].any()
    assert not still("tunnel", size=(64, 64), classic=True, params=params)[..., :3].any()


def test_a_timed_show_renders_with_its_master_keyed(ctx, show, tmp_path):
    file = show('fade = 0\nduration = 3\nkeys."show.master" = [[2, 1], [2.5, 0]]')
    render(file, tmp_path / "a.mp4", size=(16, 16), fps=2, ctx=ctx)
    seen = decode(tmp_path / "a.mp4")[:, 8, 8, :3].astype(int)
    assert np.abs(seen - np.repeat([(255, 0, 0), (0, 0, 255), (0, 0, 0)], [2, 3, 1], 0)).max() < 4


def test_a_render_says_which_scenes_never_come_on(ctx, show, tmp_path, caplog):
    render(show(tail='[[scenes]]\neffect = "marble"'), tmp_path / "a.mp4", size=(16, 16), fps=1, ctx=ctx)
    assert caplog.messages == ["these scenes have no `at`, and so are not in the render: 3"]


def test_a_render_says_which_scenes_come_after_its_track(ctx, show, tmp_path, caplog):
    track = kick_track(tmp_path / "a.wav", [0.1], 0.8)
    render(show(), tmp_path / "a.gif", size=(16, 16), fps=5, audio=track, ctx=ctx)
    assert "after the end, and so are not in the render: 2" in caplog.text and "no sound" in caplog.text


def test_a_folder_of_scenes_is_refused_with_what_to_do(ctx, tmp_path):
    with pytest.raises(InputError, match="only the window opens"):
        render(tmp_path, tmp_path / "a.png", ctx=ctx)


def test_a_hand_written_take_may_change_scene(still, show, write):
    show()
    head = '{"version": 2, "scenes": [{"effect": "red.fs"}, {"effect": "blue.fs"}], "fade": 0}'
    take = write("a.jsonl", head + '\n{"t": 12.5, "scene": 2}\n{"t": 13, "set": {"show.master": 0}}')
    assert [still(take, time, size=(2, 2))[0, 0, ::2].tolist() for time in (12, 12.5, 13)] == [
        [255, 0],
        [0, 255],
        [0, 0],
    ]


def test_memory_is_level_over_many_changes(fx, write):
    write("a.fs", flat("1"))
    renderer = fx(write("show.toml", "fade = 0.1\n" + '[[scenes]]\neffect = "a.fs"\n' * 40), size=(8, 8))
    for change in range(120):
        renderer.cue(1 + change * 7 % 40)
        renderer.advance(Fraction(1, 30))
        renderer.draw()
        assert len(renderer.mixer.nodes) <= limits.PAUSED_SCENES + 4


@pytest.mark.parametrize(
    ("tail", "complaint"),
    [
        ("params.sped = 1", "scene 2: unknown parameter 'sped'; did you mean 'speed'"),
        ('layers = ["gone.png"]', r"scene 2: gone: cannot read .*gone\.png"),
        ('keys."show.master" = [[0, 1]]', "scene 2: show.master .* above the first"),
        ("fad = 1", "scene 2: unknown key 'fad'; did you mean 'fade'"),
        ("fade = -1", "scene 2: fade: -1 is out of range"),
        ('formulas.speed = "bas"', "scene 2: speed: .*'bas'"),
        ('keys.speed = [[2, 1, "eas"]]', "scene 2: speed: .*'ease'"),
        ('transition = "red.fs"', r"scene 2: transition: red\.fs has no startImage"),
        ('[[scenes]]\nfile = "show.toml"', "scene 3: file: .*cycle"),
        ('[[scenes]]\neffect = "smoke"\n' * limits.SCENES, ".*limit of 1 to 2,000"),
    ],
    ids=range(10),
)
def test_an_error_names_the_file_the_scene_and_the_key(show, tail, complaint):
    with pytest.raises(InputError, match=rf"show\.toml: {complaint}"):
        load(show(second="trails", tail=tail))


def test_no_file_can_turn_a_microphone_on(write):
    with pytest.raises(InputError, match="only --audio listens"):
        load(write("a.toml", 'effect = "smoke"\naudio = "mic"'))


@pytest.mark.slow
def test_the_example_show_plays(fx):
    renderer = fx(ROOT / "examples/show/show.toml", size=(32, 18), quality="draft")
    renderer.advance_to(renderer.opened.events[0].time + SECOND)
    assert renderer.player.show.current == 2 and renderer.read()[..., :3].max() > 50


def test_keys_move_the_fade(still, show):
    picture = still(show('keys."show.fade" = [[0, 0], [0.5, 2]]'), 2, size=(4, 4))
    assert np.abs(picture[0, 0, :3] - encoded((0.5, 0, 0.5))).max() < 1.6


def test_options_go_to_each_scene_where_they_fit(show):
    options = {"layers": ["text:HI"], "seed": 5, "classic": True, "params": {"text.size": 0.5, "waves": 2}}
    first, second = (loaded := load(show(second="trails"), **options)).scenes.values()
    assert (loaded.parameters["text.size"], first.seed, second.seed) == (0.5, 5, 5)
    assert (second["waves"], second.definition.look) == (2, "classic")
    with pytest.raises(InputError, match="unknown parameter 'swirl'"):
        load(show(second="trails"), params={"swirl": 1})


def test_options_outlast_a_takes_presets_layers_and_scenes(fx, write):
    lines = [
        '{"effect": "marble"}',
        '{"t": 0, "set": {"preset": "ink", "scene.layers": ["text:THEIRS"]}}',
        '{"t": 1, "scene": 2, "fade": 0, "preset": {"effect": "marble"}}',
    ]
    renderer = fx(
        write("a.jsonl", "\n".join(lines)),
        size=(4, 4),
        params={"zoom": 3},
        filters=["mirror"],
        layers=["tiles"],
    )
    for parts in ({"texture", "text", "mirror"}, {"texture", "mirror"}):
        assert renderer.live("show.tiles.layer.on")
        assert renderer.live("zoom") == 3 and renderer.scene.parts.keys() == parts
        renderer.advance(1)


def test_a_scene_takes_a_preset_in_the_other_look(write):
    write("look.toml", 'effect = "trails"\nparams.waves = 2')
    scene = load(write("a.toml", '[[scenes]]\nfile = "look.toml"\nclassic = true')).scene
    assert (scene.definition.look, scene["waves"]) == ("classic", 2)


def test_a_layer_in_a_file_gets_a_number_if_its_name_is_taken(write):
    write("texture.fs", flat("1"))
    assert "texture2" in load(write("a.toml", 'effect = "marble"\nlayers = ["texture.fs"]')).scene.parts


def test_a_paused_scene_keeps_no_picture_that_it_can_draw_again(fx, show):
    tail = 'layers = ["red.fs", "blue.fs"]\nfilters = [{ effect = "vignette", opacity = 0.5 }]'
    renderer = fx(show("fade = 0", "marble", tail), size=(40, 24))
    renderer.cue(2)
    paused, before = renderer.mixer.scenes.current, renderer.read()
    renderer.cue(1)
    assert not [
        name for _, node in paused.walk() for name, one in node.gpu.buffers.items() if one.size == (40, 24)
    ]
    renderer.cue(2)
    assert np.array_equal(renderer.read(), before)
