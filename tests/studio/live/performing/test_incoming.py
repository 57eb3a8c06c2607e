"""Files that are opened, dropped or saved while a set is playing."""

from contextlib import closing

import pytest

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.drivers.trails.hd import Trails
from demofx.studio.live.performing.reloader import Reloader
from demofx.studio.show.layers import LAYERS
from helpers import eventually, flat, kick_track
from sessions import broken

KNOB = flat("v", INPUTS=[{"NAME": "v", "TYPE": "float", "DEFAULT": 0.5}])
PRESET = 'effect = "../knob.fs"\n'
SHOW = f"[[scenes]]\n{PRESET}[[scenes]]\n{PRESET}"


@pytest.fixture(autouse=True)
def knob(write):
    write("knob.fs", KNOB)


def save(session, path, text):
    session.paused = True
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        path.write_text(text)
        eventually(reloader.update)
        assert not reloader.error


def test_saving_the_show_keeps_the_blackout_and_the_options(start, write):
    session = start(show := write("set/show.toml", SHOW), bpm=140, layers=["text:HI"])
    session.run("set", {"show.blackout": True, "show.master": 0.3})
    for level in (0.1, 0.2):
        save(session, show, f"{SHOW}params.v = {level}")
        assert session.show.scenes[2]["v"] == level and "text" in session.show.parameters.parts
        assert session.show.parameters.tweaks.items() >= {"blackout": True, "master": 0.3, "bpm": 140}.items()


@pytest.mark.parametrize("edited", [PRESET + 'audio = "../a.wav"', SHOW + "at = 5"])
def test_saving_one_scene_of_a_folder_keeps_the_bank(start, write, tmp_path, edited):
    kick_track(tmp_path / "a.wav", [], 0.1)
    write("set/2.toml", PRESET)
    session = start((first := write("set/1.toml", PRESET)).parent, layers=["text:HI"])
    save(session, first, edited)
    assert [slot.name for slot in session.document.slots] == ["1", "2"]
    assert "text" in session.show.parameters.parts


def test_the_open_preset_gets_its_new_track_and_keeps_its_tweaks(start, write, tmp_path):
    track = kick_track(tmp_path / "a.wav", [], 0.1)
    session = start(preset := write("set/a.toml", PRESET))
    session.run("set", {"v": 0.25})
    save(session, preset, PRESET + 'audio = "../a.wav"')
    assert session.opened.audio == str(track) and session.scene["v"] == 0.25


def test_a_dropped_preset_with_a_track_only_joins_the_bank(session, write, tmp_path, caplog):
    kick_track(tmp_path / "a.wav", [], 0.1)
    session.start_take(tmp_path / "a.jsonl")
    session.run("open", write("set/a.toml", PRESET + 'audio = "../a.wav"'))
    assert session.show.current == 5 and session.recorder and "a.wav" in caplog.text


def test_the_windows_own_save_is_not_taken_for_an_edit(start, write):
    session = start(preset := write("set/a.toml", PRESET))
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        session.run("set", {"v": 0.25})
        with pytest.raises(InputError, match="exists"):
            session.run("save_preset", preset)
        session.run("save_preset", preset)
        session.run("set", {"v": 0.75})
        eventually(reloader.update)
        assert session.scene["v"] == 0.75
        for text, level in ((PRESET + "params.v = 1", 1), (preset.read_text(), 0.25)):
            preset.write_text(text)
            eventually(lambda level=level: reloader.update() and session.scene["v"] == level)


def test_the_master_is_where_the_user_or_the_file_last_put_it(start, write):
    session = start(show := write("set/show.toml", 'params."show.master" = 0.3\n' + SHOW))
    save(session, show, SHOW)
    assert session.show.parameters["master"] == 1
    save(session, show, 'params."show.master" = 0.9\n' + SHOW)
    session.run("set", {"show.master": 0})
    save(session, show, show.read_text() + "# a remark")
    assert session.show.parameters["master"] == 0


@pytest.mark.parametrize(
    ("params", "name", "tweaks"),
    [
        ({"show.blackout": True}, "set", {"blackout": True}),
        ({"show.master": "1 - t"}, "set", {}),
        ({"show.master": 0}, "a.jsonl", {}),
    ],
)
def test_a_fader_that_is_down_stays_down_but_for_a_take(start, write, tmp_path, params, name, tweaks):
    write("set/a.toml", PRESET)
    write("a.jsonl", '{"effect": "knob.fs"}\n{"t": 1}')
    (session := start(tmp_path / "knob.fs", params=params)).run("open", tmp_path / name)
    assert session.show.parameters.tweaks == tweaks


def test_the_other_look_keeps_an_image_that_is_named_like_a_layer(start, write):
    session = start("marble", layers=[write("xmap.fs", flat("1")), "text:HI"], params={"text.words": "/ HI"})
    session.paused = True
    session.run("classic")
    assert [entry.name for entry in session.scene.stacks[LAYERS]] == ["text"] and session.scene[
        "text.words"
    ] == "/ HI"


def test_a_late_start_warms_up_no_scene_that_it_skips(start, write, monkeypatch):
    scenes = "".join(f'[[scenes]]\neffect = "trails"\nat = {at}\n' for at in (0, 1, 2, 3))
    session, ticks = start(write("a.toml", scenes)), []
    monkeypatch.setattr(Trails, "tick", lambda self, time: ticks.append(self))
    session.start_at(9 * SECOND)
    assert ticks.count(session.renderer.mixer.scenes.current.effect) == 180 and len(ticks) <= 183


@pytest.mark.slow
def test_a_banks_layer_is_there_once_whatever_is_done_to_a_scene(start, write, tmp_path):
    preset = write("set/1.toml", 'effect = "trails"')
    session = start(preset, "marble", layers=["text:HI"])
    save(session, preset, 'effect = "trails"\nlayers = ["../knob.fs"]')
    session.run("classic")
    session.run("save_preset", tmp_path / "a.toml")
    session.run("open", tmp_path / "a.toml")
    assert session.show.current == 3 and [*session.scene.parts, *session.show.parameters.parts] == [
        "knob",
        "text",
    ]


def test_an_edit_reaches_every_scene_that_uses_the_preset(start, write):
    preset = write("set/a.toml", PRESET)
    session = start(write("set/show.toml", '[[scenes]]\nfile = "a.toml"\n' * 2))
    session.paused = True
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        preset.write_text(PRESET + "params.v = 0.75")
        eventually(reloader.update)
        session.run("scene", 2)
        reloader.update()
    assert [scene["v"] for scene in session.show.scenes.values()] == [0.75, 0.75]


def test_options_need_only_suit_some_scene_of_a_bank(start, tmp_path):
    session = start(tmp_path / "knob.fs", "trails", classic=True, params={"waves": 2})
    second = session.opener.scene_of(session.document.numbered(2))
    assert (second.definition.look, second["waves"]) == ("classic", 2)
    with pytest.raises(InputError, match="unknown parameter 'wavs'"):
        start(tmp_path / "knob.fs", "trails", params={"wavs": 2})


def test_no_scene_is_blamed_for_a_missing_track(start):
    with pytest.raises(InputError, match=r"gone\.mp3"):
        start("trails", "smoke", audio="gone.mp3")


def test_a_take_that_cannot_be_written_does_not_restart_the_show(session, tmp_path):
    session.advance(0.05)
    with pytest.raises(InputError, match="nowhere"):
        session.start_take(tmp_path / "nowhere/a.jsonl")
    assert session.renderer.time


def test_a_scene_that_a_take_has_yet_to_describe_is_not_marked_broken(start, write):
    session = start(
        write("a.jsonl", '{"effect": "knob.fs"}\n{"t": 9, "scene": 2, "preset": {"effect": "knob.fs"}}')
    )
    with pytest.raises(InputError, match="not come on yet"):
        session.run("scene", 2)
    session.run("next")
    assert 2 not in broken(session) and session.replaying


def test_a_preset_is_never_saved_over_a_show(start, write):
    session = start(show := write("set/show.toml", SHOW))
    for _ in range(2):
        with pytest.raises(InputError, match="is a show"):
            session.run("save_preset", show)
    assert show.read_text() == SHOW


def test_a_users_preset_leaves_the_banks_layer_on(start, write):
    session = start("trails", "marble", layers=["text:HI"], params={"text.size": 0.5, "waves": 2})
    session.run("preset", write("a.toml", 'effect = "trails"\nparams.waves = 3'))
    assert (session.renderer.live("text.size"), session.scene["waves"]) == (0.5, 3)


def test_an_edit_during_a_take_says_that_its_replay_will_differ(start, tmp_path, caplog):
    session = start(shader := tmp_path / "knob.fs")
    session.start_take(tmp_path / "a.jsonl")
    save(session, shader, flat("1"))
    assert "replay with this edit" in caplog.text


def test_a_late_start_holds_for_restarts_and_saves_but_not_for_a_take(start, write, tmp_path):
    session = start(show := write("set/show.toml", SHOW + "at = 90\nkeys.v = [[0, 0], [10, 1]]"))
    session.start_at(95 * SECOND)
    for again in (session.restart, lambda: save(session, show, show.read_text() + "\n")):
        assert (session.renderer.time, session.show.current) == (95 * SECOND, 2)
        session.advance(0.01)
        again()
    assert session.renderer.live("v") == 0.5
    session.start_take(tmp_path / "a.jsonl")
    assert (session.renderer.time, session.show.current) == (0, 1)
