"""Whose clock each thing in a show runs on."""

import gc
import json
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

from demofx import InputError, render
from demofx.core.clock import SECOND
from demofx.studio.show.show_params import SHOW_LAYERS
from helpers import ROOT, decode, flat, load, notices, slow
from media_files import counting, encode, frame_number, picture

SIZE = (32, 32)
LEVEL = flat("vec3(level), 1.0", INPUTS=[{"NAME": "level", "TYPE": "float", "DEFAULT": 0}])
TWO_SCENES = '[[scenes]]\neffect = "marble"\n[[scenes]]\neffect = "trails"\nat = 1\n'


@pytest.fixture
def clip(tmp_path):
    return encode(tmp_path / "clip.mkv", counting(50), 10, "-c:v", "ffv1")


@pytest.fixture
def level(write):
    return write("level.fs", LEVEL)


@pytest.mark.parametrize("is_an_option", [False, True])
def test_a_shows_layer_runs_on_through_a_change_and_has_one_fader(fx, write, clip, is_an_option):
    show = write("a.toml", TWO_SCENES + '[[layers]]\neffect = "clip.mkv"' * (not is_an_option))
    renderer, seen = fx(show, size=SIZE, layers=[clip] * is_an_option), []
    for _ in range(4):
        renderer.advance(0.62)
        seen.append(frame_number(renderer.read()))
    assert seen == [6, 12, 18, 24]
    renderer.set({"clip.layer.opacity": 0})
    renderer.cue(1, fade=0)
    assert renderer.live("show.clip.layer.opacity") == 0 and "clip" not in renderer.scene.parts


def test_a_shows_layers_are_recorded_and_can_be_undone(start, fx, tmp_path):
    session = start("marble", "tunnel", layers=["text:A"])
    session.start_take(tmp_path / "a.jsonl")
    for values in ({"text.layer.size": 0.5}, {SHOW_LAYERS: ()}):
        session.advance(0.1)
        session.run("set", values)
    session.run("undo")
    session.advance(0.1)
    session.end_take()
    replay = fx(tmp_path / "a.jsonl")
    replay.advance_to(session.renderer.time)
    assert replay.live("text.layer.size") == 0.5 and (replay.read() == session.renderer.read()).all()


def test_a_warmed_up_scenes_video_starts_at_its_first_frame(still, write, clip):
    show = write("a.toml", TWO_SCENES + 'fade = 0\nlayers = ["clip.mkv"]')
    assert [frame_number(still(show, time, size=SIZE)) for time in (1.05, 1.55)] == [0, 5]


@pytest.mark.parametrize(
    "key", ['"white.layer.on" = [[0, true], [1.5, false]]', '"white.layer.opacity" = [[1.4, 1], [1.5, 0]]']
)
def test_keys_go_on_through_a_fade_out(still, write, level, key):
    write("white.fs", flat("1.0"))
    text = f'fade = 4\n[[scenes]]\neffect = "level.fs"\nlayers = ["white.fs"]\nkeys.{key}\n'
    show = write("a.toml", text + '[[scenes]]\neffect = "level.fs"\nat = 1')
    assert [still(show, time, size=SIZE)[0, 0, 0] > 0 for time in (1.2, 2)] == [True, False]


def test_a_loop_keeps_its_keyed_motion(write, level, tmp_path):
    preset = write("a.toml", 'effect = "level.fs"\nkeys.level = [[0, 0], [2, 1], [4, 0]]')
    for loop in (False, True):
        render(preset, tmp_path / f"{loop}.mov", duration=4, fps=2, loop=loop, size=SIZE)
    plain, looped = (decode(tmp_path / f"{loop}.mov")[:, 0, 0, 0].astype(int) for loop in (False, True))
    assert np.ptp(plain) > 250 and np.abs(plain - looped).max() <= 2


def test_a_show_that_loops_comes_round_and_its_take_replays(start, fx, write, level, tmp_path):
    scenes = TWO_SCENES.replace('"marble"', '"level.fs"\nkeys.level = [[0, 0], [1, 1]]').replace(
        "trails", "marble"
    )
    session = start(
        write(
            "a.toml", f'loop = true\nduration = 2\nfade = 0\nkeys."show.master" = [[1, 1], [2, 0]]\n{scenes}'
        )
    )
    session.start_take(tmp_path / "a.jsonl")
    pictures = []
    for _ in range(10):
        session.advance(0.5)
        pictures.append(session.renderer.read())
    session.end_take()
    assert (
        pictures[0].max(axis=(0, 1))[0] > 100
        and (pictures[0] == pictures[4]).all()
        and (pictures[0] == pictures[8]).all()
    )
    replay = fx(tmp_path / "a.jsonl")
    for seen in pictures:
        replay.advance(0.5)
        assert (replay.read() == seen).all()
    assert not session.has_ended


@pytest.mark.slow
def test_the_example_never_ends(still):
    assert still(ROOT / "examples/show/show.toml", 26, size=SIZE, quality="draft")[..., :3].max() > 100


def test_a_show_that_has_ended_says_so_and_its_controls_show_what_is_in_force(start, write):
    keys = (
        'duration = 2\n[keys]\n"show.master" = [[1, 1], [2, 0]]\n"show.blackout" = [[0, false], [2, true]]\n'
    )
    session = start(write("a.toml", keys + TWO_SCENES.replace("trails", "marble")))

    def state():
        return (
            session.has_ended,
            session.renderer.in_force("show.master"),
            session.renderer.in_force("show.blackout"),
        )

    session.renderer.advance(3)
    assert state() == (True, 0, True)
    session.restart()
    assert state() == (False, 1, False)


@pytest.mark.parametrize("name", ["broken.png", "broken.fs", "missing.png"])
def test_what_a_key_needs_is_checked_at_the_start(fx, write, name):
    write("broken.png", "no picture"), write("broken.fs", flat("nonsense"))
    preset = write("a.toml", f'effect = "marble"\nkeys.texture = [[0, "bricks"], [30, "{name}"]]')
    with pytest.raises(InputError, match=f"(?s)texture.*30.*{name}"):
        fx(preset, size=SIZE)


def test_so_are_the_keys_of_a_scene_that_comes_on_only_when_chosen(fx, write):
    write("broken.png", "no picture")
    keys = 'keys.texture = [[0, "bricks"], [30, "broken.png"]]'
    with pytest.raises(InputError, match=r"scene 2.*texture.*30.*broken\.png"):
        fx(
            write("a.toml", f'[[scenes]]\neffect = "marble"\n[[scenes]]\neffect = "marble"\n{keys}'),
            size=SIZE,
        )


def test_a_take_passes_over_a_key_as_the_window_did(still, write, caplog):
    take = write(
        "a.jsonl", json.dumps({"effect": "marble", "keys": {"texture": [[0, "bricks"], [1, "gone.png"]]}})
    )
    assert (still(take, 2, size=SIZE) == still("marble", 2, size=SIZE, params={"texture": "bricks"})).all()
    assert "gone.png" in notices(caplog)[-1]


@pytest.mark.parametrize("angle", [0, 90, 200])
def test_a_placed_layer_gets_the_pointer_in_its_own_frame(fx, write, level, angle):
    dot = write(
        "dot.glsl",
        "void mainImage(out vec4 c, vec2 p) { c = vec4(vec3(distance(p, iMouse.xy) < 9.0), 1); }",
    )
    placed = {"dot.layer.size": 0.5, "dot.layer.position": (0.3, 0.4), "dot.layer.angle": angle}
    renderer = fx(level, size=(128, 96), layers=[dot], params=placed)
    renderer.pointer(0.375, 0.5, down=True)
    renderer.advance(0.1)
    assert np.argwhere(renderer.read()[..., 0] > 128).mean(axis=0) + 0.5 == pytest.approx((48, 48), abs=1)


def test_scenes_that_have_played_are_let_go_of_at_once(fx, write, level):
    """Whenever the cycle collector may come, which knows nothing of what a scene holds."""
    scenes = "".join(f'[[scenes]]\neffect = "level.fs"\nlayers = ["tiles"]\nat = {n}\n' for n in range(30))
    nodes = weakref.WeakSet()
    gc.disable()
    try:
        with fx(write("a.toml", "fade = 0\n" + scenes), size=SIZE) as renderer:
            for number in range(30):
                renderer.advance_to(number * SECOND + 1)
                renderer.draw()
                nodes.add(renderer.mixer.scenes.current.parts["tiles"].effect)
            assert len(nodes) <= 13
    finally:
        gc.enable()


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_a_closed_video_leaves_no_threads(clip):
    counts = []
    for _ in range(3):
        picture(clip)
        counts.append(len(list(Path("/proc/self/task").iterdir())))
    assert counts[-1] <= counts[0]


@pytest.mark.slow
@pytest.mark.parametrize("moment", [slow(0.7), 1.3, slow(1.9)])
@pytest.mark.parametrize("opening", ["", "at = 1.1\n"], ids=["once", "the first scene comes back"])
def test_a_late_still_is_the_same_without_the_scenes_before_it(fx, write, tmp_path, moment, opening):
    scenes = [f'[[scenes]]\neffect = "trails"\nseed = {n}\nat = {n * 0.4}\n' for n in range(1, 5)]
    layer = '[[layers]]\neffect = "trails"\npreset = "gold"'
    show = write("a.toml", f'fade = 0.25\n[[scenes]]\neffect = "trails"\n{opening}{"".join(scenes)}{layer}')
    played = fx(show, size=SIZE)
    played.advance(moment)
    render(show, tmp_path / "a.png", time=moment, size=SIZE, ctx=played.ctx)
    assert np.array_equal(load(tmp_path / "a.png")[..., :3], played.read()[..., :3])


def test_starting_late_builds_only_the_scene_that_is_on(fx, write):
    scenes = (f'[[scenes]]\neffect = "trails"\nat = {number * 100}\n' for number in range(40))
    renderer = fx(write("a.toml", "".join(scenes)), size=SIZE)
    renderer.skip_to(3605 * SECOND)
    assert renderer.player.show.current == 37 and len(list(renderer.mixer.scenes)) == 2
    assert renderer.player.dropped_ticks < 200
