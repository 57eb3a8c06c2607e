"""The live side, without a window."""

import os
import shlex
import shutil
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.effect.inputs import Pointer
from demofx.studio import limits
from demofx.studio.live.background import jobs
from demofx.studio.live.messages import Messages
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.reloader import Reloader
from demofx.studio.live.performing.unsaved import print_tweaks
from demofx.studio.opening.overrides import load, with_entry
from demofx.studio.show.events import Cue
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.setting import Setting
from helpers import FIXTURES, QUADRANTS, eventually, flat, isf
from sessions import broken


def comes_on(session):
    """The number of the scene that is on, once the one that was chosen is built."""
    while session.cueing.chosen:
        session.work_ahead(has_time_to_spare=True)
    return session.show.current


@pytest.mark.slow
def test_switching_and_back_keeps_the_tweaks(session):
    session.run("set", {"waves": 2})
    session.run("classic")
    session.run("effect", "smoke")
    assert session.scene.definition.look == "classic"
    session.run("effect", "trails")
    session.run("classic")
    assert session.renderer.values["waves"] == 2


@pytest.mark.slow
def test_unsaved_tweaks_are_printed_before_they_are_lost(session, caplog, tmp_path):
    session.run("set", {"waves": 2, "palette": "red,#0000ff"})
    session.run("seed", 4)
    with pytest.raises(InputError, match="not saved"):
        session.open(openings(["trails"], {"seed": 4}))
    session.open(openings(["trails"], {"seed": 4}))
    line = caplog.messages[-1].splitlines()[-1]
    assert shlex.split(line) == [
        "demofx",
        "trails",
        "--seed",
        "4",
        "--set",
        "palette=#ff0000,#0000ff",
        "--set",
        "waves=2",
    ]
    session.run("set", {"waves": 1})
    session.run("save_preset", tmp_path / "a.toml")
    session.run("effect", "smoke")
    session.run("set", {"swirl": 2})
    session.run("effect", "trails")
    caplog.clear()
    session.close()
    assert "\n".join(caplog.messages).splitlines()[1:] == ["demofx smoke --seed 4 --set swirl=2.0"]


def test_a_stall_slows_time_down(session):
    session.advance(30)
    assert session.renderer.time == SECOND // 15


def test_dropping_files(session, tmp_path, write):
    Image.fromarray(QUADRANTS).save(photo := tmp_path / "photo.png")
    session.run("open", photo)
    assert "photo" in session.scene.parts  # trails takes no image, so it is a layer
    session.run("open", write("a.toml", 'effect = "tunnel"\nclassic = true'))
    session.run("open", photo)
    assert session.renderer.values["texture"] == str(photo)
    with pytest.raises(InputError):
        session.run("open", write("broken.fs", isf("oops")))
    assert session.scene.definition.effect == "tunnel"
    session.run("open", write("white.txt", isf("void main() { gl_FragColor = vec4(1.0); }")))
    assert session.renderer.read().min() == 255


def test_a_take_is_on_disk_as_it_goes_and_ends_with_a_restart(session, still, tmp_path):
    session.advance(0.05)
    session.start_take(take := tmp_path / "a.jsonl")
    session.run("preset", "laser")
    for _ in range(40):
        session.advance(0.047)
    assert session.renderer.time - load(take).length < SECOND
    picture, length = session.renderer.read(), session.renderer.time
    session.restart()
    assert not session.recorder and load(take).length == length
    assert np.array_equal(still(take, length / SECOND), picture)


@pytest.mark.slow
def test_the_mouse_does_not_disturb_a_take_that_is_playing(session, still):
    session.run("open", FIXTURES / "version1.jsonl")
    for _ in range(10):
        session.point(Pointer(0.9, 0.1, True))
        session.advance(0.05)
    assert np.array_equal(session.renderer.read(), still(FIXTURES / "version1.jsonl", 0.5, size=(48, 32)))


def test_saved_presets_images_and_includes_are_followed(session, tmp_path, write):
    def saving(save, done):
        def saved():
            save()  # again and again, since the watcher's thread may not have started
            time.sleep(0.1)
            reloader.update()
            return done()

        eventually(saved)

    def corner():
        return session.renderer.read()[0, 0, :3].tolist()

    inputs = [
        {"NAME": "picture", "TYPE": "image"},
        {"NAME": "green", "TYPE": "float"},
        {"NAME": "live", "TYPE": "float"},
    ]
    write(
        "a.fs",
        isf(
            '#include "lib/blue.glsl"\n'
            "void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(picture).r, green, BLUE, 1.0); }",
            INPUTS=inputs,
        ),
    )
    write("lib/blue.glsl", "#define BLUE 0.0")
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    preset = 'effect = "a.fs"\nparams.picture = "a.png"\nparams.green = {}'
    session.run("open", write("a.toml", preset.format(0)))
    session.run("set", {"live": 9})
    session.advance(0.05)
    with closing(Reloader(session, lambda: None)) as reloader:
        saving(
            lambda: Image.new("RGB", (2, 2), "red").save(tmp_path / "a.png"), lambda: corner() == [255, 0, 0]
        )
        saving(lambda: write("a.toml", "oops"), lambda: "a.toml" in (reloader.error or ""))
        saving(lambda: write("a.toml", preset.format(1)), lambda: corner() == [255, 255, 0])
        saving(
            lambda: write("lib/blue.glsl", '#include "new.glsl"'),
            lambda: "blue.glsl:1" in (reloader.error or ""),
        )
        saving(lambda: write("lib/new.glsl", "#define BLUE 1.0"), lambda: corner() == [255, 255, 255])
        assert reloader.error is None
    assert session.renderer.values["live"] == 9 and session.renderer.time == SECOND // 20


def test_a_take_stays_small_and_stops_before_it_is_too_large_to_open(session, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(limits, "TAKE_BYTES", 1000)
    session.start_take(take := tmp_path / "a.jsonl")
    session.paused = False
    for millisecond in range(1000):
        session.point(Pointer(millisecond / 1000, 0.5, True))
        if millisecond % 50 == 49:
            session.advance(0.05)
    assert not session.recorder and load(take).length > SECOND // 5
    assert [record.levelname for record in caplog.records if "limit" in record.message] == ["ERROR"]


def test_saving_the_open_preset_keeps_its_size(session, write):
    session.run("open", preset := write("a.toml", 'effect = "trails"\nsize = "4k"'))
    with pytest.raises(InputError, match="exists"):
        session.run("save_preset", preset)
    session.run("save_preset", preset)
    assert load(preset).size == (3840, 2160)


def asks(session, path):
    try:
        session.run("save_preset", path)
    except InputError:
        return True
    return False


@pytest.mark.slow
def test_a_preset_is_replaced_unasked_only_if_this_scene_last_wrote_it(session, tmp_path, write):
    look = tmp_path / "look.toml"
    assert [asks(session, look), asks(session, look)] == [False, False]
    session.run("effect", "smoke")
    assert [asks(session, look), asks(session, look), asks(session, look)] == [True, False, False]
    session.run("effect", "trails")
    assert asks(session, look) and load(look).scene.definition.effect == "smoke"
    session.run("effect", "smoke")
    write("look.toml", look.read_text() + "# a note from an editor")
    assert asks(session, look)


@pytest.mark.slow
def test_the_question_lapses_when_the_scene_or_the_file_changes(session, write):
    look = write("look.toml", "precious")
    changes = (
        lambda: session.run("effect", "smoke"),
        lambda: session.run("preset", "fire"),
        lambda: write("look.toml", "more precious"),
    )
    assert asks(session, look)
    for change in changes:
        change()
        assert asks(session, look) and "precious" in look.read_text()


@pytest.mark.skipif(os.name == "nt", reason="Windows refuses to rename an open file")
@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_take_that_is_renamed_or_deleted_as_it_records_stays_one_file(session, tmp_path, is_deleted):
    session.start_take(take := tmp_path / "a.jsonl")
    session.run("set", {"waves": 2})
    take.unlink() if is_deleted else take.rename(tmp_path / "b.jsonl")
    session.run("set", {"waves": 3})
    session.end_take()
    (kept,) = tmp_path.iterdir()
    assert [event.values for event in load(kept).events] == [{"waves": 2}, {"waves": 3}, None]


@pytest.mark.slow
def test_a_renamed_texture_does_not_lock_the_user_out(session, tmp_path, caplog):
    for name in ("a.png", "map.png"):
        Image.fromarray(QUADRANTS).save(tmp_path / name)
    session.run("effect", "marble")
    session.run("classic")
    session.run("set", {"texture": tmp_path / "a.png", "xmap": tmp_path / "map.png", "row_mask": 255})
    session.run("effect", "trails")
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    session.restart()  # which lets go of the scenes that are off screen
    session.run("effect", "marble")
    assert session.scene.tweaks == {"xmap": str(tmp_path / "map.png"), "row_mask": 255}
    assert "a.png" in caplog.text


def test_reload_outlives_a_folder_that_is_deleted_and_made_again(session, write):
    def reloaded(done):
        eventually(lambda: reloader.update() and done())

    def grey(level):
        return write(
            "shaders/a.fs", isf(f"void main() {{ gl_FragColor = vec4(vec3({level}.0 / 255.0), 1); }}")
        )

    session.run("open", shader := grey(0))
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        shutil.rmtree(shader.parent)
        reloaded(lambda: reloader.error)
        for level in (1, 20):
            grey(level)
            reloaded(lambda level=level: session.renderer.read()[0, 0, 0] == level)
        assert reloader.error is None


def test_a_missing_textures_error_goes_with_the_texture(start, tmp_path):
    Image.fromarray(QUADRANTS).save(photo := tmp_path / "a.png")
    session = start("tunnel", classic=True, params={"texture": str(photo)})
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        photo.rename(tmp_path / "b.png")
        eventually(lambda: reloader.update() and reloader.error)
        session.run("open", tmp_path / "b.png")
        eventually(lambda: reloader.update() and not reloader.error)


def test_a_take_keeps_real_time_under_load_and_says_that_its_replay_will_differ(session, tmp_path, caplog):
    session.start_take(take := tmp_path / "a.jsonl")
    for beat in range(15):
        session.run("set", {"waves": 1 + beat % 2})
        session.advance(0.5)
    session.end_take()
    assert [event.time for event in load(take).events if event.values] == [n * SECOND // 2 for n in range(15)]
    assert load(take).length == 7.5 * SECOND and "replay will differ" in caplog.text


def test_undo_takes_back_a_whole_drag_a_preset_and_a_layer(session):
    for waves in (2, 3, 4):
        session.run("set", {"waves": waves})
    session.run("set", {LAYERS: with_entry(session.scene, LAYERS, "text:HI"), "text.layer.opacity": 0.5})
    session.run("preset", "gold")
    assert session.scene["text.layer.opacity"] == 0.5
    session.run("set", {LAYERS: ()})
    session.run("undo")
    session.run("undo")
    assert (session.scene["waves"], session.scene["text.layer.opacity"]) == (4, 0.5)
    session.run("undo")
    assert session.scene.tweaks == {"waves": 4}
    session.run("undo")
    assert not session.scene.tweaks
    with pytest.raises(InputError, match="nothing to undo"):
        session.run("undo")


def test_unsaved_formulas_and_layers_are_printed_too(session, caplog, write):
    session.run("set", {"speed": Setting(2, formula="value + bass")})
    print_tweaks(session.document, session.history.unsaved)
    assert caplog.messages[-1].endswith('--set speed=2.0 --set "speed=value + bass"')
    session.run("set", {LAYERS: with_entry(session.scene, LAYERS, "text:HI"), "text.layer.size": 0.5})
    session.close()
    assert load(write("a.toml", caplog.messages[-1].split("\n", 2)[2])).scene["text.layer.size"] == 0.5


def greys(write, count):
    for number in range(1, count + 1):
        shader = write(f"set/{number}.fs", flat(f"vec3({number % 256}.0 / 255.0), 1"))
    return shader.parent


def level(session):
    return session.renderer.read()[0, 0, 0]


def test_a_folder_opens_lazily_in_order_and_a_broken_shader_is_marked_and_skipped(start, write):
    folder = greys(write, 300)
    for name in ("1.fs", "3.fs"):
        write(f"set/{name}", isf("oops"))
    write("set/wipe.glsl", "vec4 transition(vec2 p) { return getToColor(p); }")
    write("set/notes.txt", "not a scene")
    session = start(folder)
    assert (len(session.document.slots), len(session.show.scenes), level(session)) == (300, 1, 2)
    session.paused = True
    session.run("next")
    assert level(session) == 4
    assert broken(session) == [1, 3]
    session.run("scene", 100)
    assert level(session) == 100
    write("set/3.fs", flat("1"))
    session.run("scene", 3)
    assert level(session) == 255 and 3 not in broken(session)


def test_a_bank_is_refused_past_its_limit_or_with_a_wrong_name(start, write, monkeypatch):
    with pytest.raises(InputError, match="did you mean 'smoke'"):
        start("trails", "smok")
    monkeypatch.setattr(limits, "SCENES", 3)
    with pytest.raises(InputError, match="limit of 3"):
        start(greys(write, 4))


def test_a_scene_warms_up_over_frames_and_the_take_replays_it(start, write, still, tmp_path):
    session = start(write("a.fs", flat("0, 0, 0, 1")), "trails")
    session.start_take(take := tmp_path / "a.jsonl")
    session.run("scene", 2)
    frames = 0
    while session.cueing.chosen:
        session.work_ahead(has_time_to_spare=False)
        session.advance(1 / 60)
        frames += 1
    session.run("set", {"waves": 2, "show.master": 0.8})
    session.advance(0.05)
    picture = session.renderer.read()
    session.end_take()
    assert frames > 90 and picture[..., :3].max() > 10
    assert np.array_equal(still(take, load(take).length / SECOND), picture)


def test_with_time_to_spare_the_scenes_on_keys_are_ready_before_they_are_chosen(start, write):
    session = start(write("a.fs", flat("1")), "trails", write("b.fs", isf("oops")), "marble")
    deadline = time.perf_counter() + 60
    while not (3 in broken(session) and session.cueing.is_ready(Cue(2))):
        assert time.perf_counter() < deadline
        session.work_ahead(has_time_to_spare=True)
    session.run("scene", 2)
    assert session.show.current == 2 and 3 in broken(session)


@pytest.fixture
def no_time(monkeypatch):
    """A job gives way at every chance."""
    monkeypatch.setattr(jobs, "_SLICE", 0)


def test_no_frame_compiles_more_than_one_shader_and_the_picture_is_the_same(start, write, fx, no_time):
    session = start(write("a.fs", flat("0, 0, 0, 1")), "trails", params={"show.fade": 0})
    shaders, counts = session.renderer.gpu.shader, []
    session.run("scene", 2)
    while session.cueing.chosen:
        counts.append(len(shaders.programs))
        session.work_ahead(has_time_to_spare=True)
        session.renderer.read()
    assert counts[-1] > counts[0] + 5 and max(np.diff(counts[2:])) == 1
    alone = fx("trails", size=session.renderer.size)
    alone.advance(3)
    assert np.array_equal(session.renderer.read(), alone.read())


@pytest.mark.slow
@pytest.mark.parametrize("steps", [1, 3, 6, 9, 14])
def test_a_half_built_scene_survives_whatever_happens_between_frames(start, write, no_time, steps):
    session = start(write("a.fs", flat("1")), "trails", "marble")

    def cue_at_once():
        eventually(lambda: 2 in session.show.scenes or session.work_ahead(False))  # a thread opens it
        session.renderer.cue(2, fade=0)

    for interruption in (
        lambda: session.renderer.resize((40, 24)),
        lambda: session.run("scene", 3),
        session.restart,
        cue_at_once,
    ):
        session.run("scene", 2)
        for _ in range(steps):
            session.work_ahead(has_time_to_spare=False)
        interruption()
    assert comes_on(session) == 2 and session.renderer.read()[..., :3].max() > 10


def test_the_arrows_pass_over_a_scene_that_proves_broken_later(start, write, caplog):
    session = start(write("a.fs", flat("1")), write("b.fs", flat("oops")), write("c.fs", flat("0.5")))
    session.run("next")
    assert comes_on(session) == 3 and 2 in broken(session) and "b.fs" in caplog.text


def test_the_arrows_give_up_when_every_scene_has_failed(start, write, caplog):
    session = start(write("a.fs", flat("1")), write("b.fs", flat("oops")))
    session.opener.errors[session.document.numbered(1).id] = "broken"
    session.run("next")
    eventually(lambda: session.work_ahead(has_time_to_spare=False) or not session.cueing.chosen)
    assert caplog.text.count("oops") == 1


def test_a_shader_that_is_mended_while_it_waits_comes_on_mended(start, write, no_time):
    session = start(write("a.fs", flat("1")), shader := write("b.fs", flat("0.25")), params={"show.fade": 0})
    session.slot(session.document.numbered(2).id)
    session.cue(2, pytest.fail)
    session.work_ahead(has_time_to_spare=False)
    shader.write_text(flat("0.5, 0, 0, 1"))
    session.reload(frozenset([shader]))
    assert comes_on(session) == 2 and session.renderer.read()[0, 0, 0] == 128


def test_an_image_of_a_scene_that_was_built_ahead_is_watched(start, write, tmp_path):
    Image.new("RGB", (4, 4), "red").save(photo := tmp_path / "a.png")
    session = start(write("a.fs", flat("1")), write("b.toml", 'effect = "marble"\nparams.texture = "a.png"'))
    eventually(lambda: session.work_ahead(has_time_to_spare=True) or photo in session.renderer.files)


def test_pausing_while_a_scene_waits_cuts_to_it(start, write):
    session = start(greys(write, 2))
    session.run("scene", 2)
    session.paused = True
    assert comes_on(session) == 2 and level(session) == 2


def test_a_take_plays_on_if_the_chosen_scene_proves_broken(start, write):
    session = start(write("a.jsonl", '{"effect": "trails"}\n{"t": 9}'))
    session.opener.options["filters"], session.opener.is_default = [write("b.fs", flat("oops"))], False
    session.run("scene", 1)
    comes_on(session)
    assert session.replaying and broken(session) == [1]


def test_a_bank_has_the_tempo_of_its_first_preset(start, write):
    session = start(write("a.toml", 'effect = "marble"\nbpm = 97'), "trails")
    assert session.renderer.player.signals.bpm == 97


def test_a_scene_can_wait_for_the_next_beat(start, write):
    session = start(greys(write, 2), bpm=100, params={"show.on_beat": True, "show.fade": 0})
    session.advance(0.2)
    session.run("scene", 2)
    comes_on(session)
    seen = []
    for step in (0.2, 0.19, 0.02):
        session.advance(step)
        seen.append(level(session))
    assert seen == [1, 1, 2]


def test_a_preset_that_was_edited_off_screen_comes_back_edited(start, write):
    session = start(preset := write("a.toml", 'effect = "trails"'), "marble")
    session.paused = True
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        session.run("scene", 2)
        preset.write_text('effect = "trails"\nparams.waves = 2')
        eventually(reloader.update)
        session.run("scene", 1)
        reloader.update()
    assert session.scene["waves"] == 2


KNOB = {"INPUTS": [{"NAME": "v", "TYPE": "float", "DEFAULT": 0.5}]}


def test_a_broken_transition_is_refused_when_it_is_set_and_blames_no_scene(start, write):
    session = start(greys(write, 2))
    for name in ("gone.glsl", write("wipe.glsl", "vec4 transition(vec2 p) { oops }")):
        with pytest.raises(InputError, match="glsl"):
            session.run("set", {"show.transition": name})
    session.run("next")
    assert comes_on(session) == 2


def test_the_arrows_stop_when_every_scene_is_broken(start, write):
    session = start(write("a.fs", flat("1")), write("b.fs", isf("oops")))
    session.opener.errors[session.document.numbered(1).id] = "broken"
    session.run("next")
    assert comes_on(session) == 1


def test_a_take_reopens_with_a_scene_that_holds_its_own_effect(start, write, tmp_path):
    session = start(write("a.fs", flat("1")), write("a.toml", 'effect = "marble"\nparams.texture = "marble"'))
    session.start_take(take := tmp_path / "a.jsonl")
    session.run("scene", 2)
    comes_on(session)
    session.end_take()
    assert load(take).events[0].cue.scene["texture"] == "marble"


def test_after_a_restart_an_edit_still_goes_to_its_own_scene(start, write):
    write("a.fs", flat("v", **KNOB))
    session = start(preset := write("a.toml", 'effect = "a.fs"'))
    session.run("open", write("b.fs", flat("v", **KNOB)))
    session.restart()
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        preset.write_text('effect = "a.fs"\nparams.v = 0.75')
        eventually(reloader.update)
    assert session.scene["v"] == 0.5


def test_a_take_as_a_scene_is_saved_with_its_layers(start, write, tmp_path):
    session = start(write("a.jsonl", '{"effect": "marble"}\n{"t": 1}'), "trails")
    session.run("set", {LAYERS: with_entry(session.scene, LAYERS, "text:HI")})
    session.run("save_preset", tmp_path / "a.toml")
    session.start_take(tmp_path / "b.jsonl")
    session.end_take()
    assert all("text" in load(tmp_path / name).scene.parts for name in ("a.toml", "b.jsonl"))


def test_a_tweak_made_while_a_new_seed_warms_up_is_kept(start):
    session = start("trails")
    session.run("seed", 3)
    session.run("set", {"waves": 2})
    comes_on(session)
    assert (session.scene.seed, session.scene["waves"]) == (3, 2)


def test_a_scene_takes_over_from_a_take_on_the_beat(start, write):
    session = start(write("a.jsonl", '{"effect": "trails", "params": {"show.on_beat": true}}\n{"t": 9}'))
    session.advance(0.05)
    session.run("scene", 1)
    comes_on(session)
    session.renderer.advance(0.5)
    assert session.show.current == 1 and not session.replaying


def test_a_preset_cannot_be_saved_over_its_own_layer(session, write):
    session.run(
        "set", {LAYERS: with_entry(session.scene, LAYERS, look := write("look.toml", 'effect = "marble"'))}
    )
    assert asks(session, look) and asks(session, look) and load(look).scene.definition.effect == "marble"


def test_keys_of_an_image_start_again_on_a_restart(start, write):
    session = start(write("a.toml", 'effect = "marble"\nkeys.texture = [[0, "clouds"], [0.05, "tiles"]]'))
    session.advance(0.06)
    assert session.scene["texture"] == "tiles"
    session.restart()
    assert session.scene["texture"] == "clouds"


def test_a_users_preset_brings_its_layers_and_the_next_takes_them_off(session, write):
    session.run("preset", write("a.toml", 'effect = "trails"\nlayers = ["text:HI"]'))
    assert "text" in session.scene.parts
    session.run("preset", write("b.toml", 'effect = "trails"'))
    assert not session.scene.parts


def test_a_built_in_preset_keeps_the_layers_of_a_classic_look(start):
    session = start("trails", classic=True, layers=["text:HI"], params={"text.size": 0.5})
    session.paused = True
    session.run("preset", "gold")
    assert session.scene.definition.look == "hd" and session.scene.tweaks["text.size"] == 0.5


def test_arrows_within_one_beat_add_up(start, write):
    session, cues = start(greys(write, 3), params={"show.on_beat": True}), []
    session.renderer.player.listeners.append(lambda event: cues.append(event.cue.number))
    session.advance(0.05)
    for _ in range(2):
        session.run("next")
        comes_on(session)
    session.renderer.advance(0.5)
    assert cues == [3]


def test_a_restart_counts_the_beats_afresh(session):
    session.run("set", {"show.beat": 40})
    session.restart()
    assert session.renderer.player.signals.beat_at(0) == 0


def test_a_failure_leaves_the_screen_when_it_is_tried_again():
    messages = Messages(lambda: None)
    for name in ("save", "open"):
        messages.add(f"cannot {name}", is_failure=True, topic=name)
    messages.withdraw("save")
    assert [one.text for one in messages.current] == ["cannot open"]
