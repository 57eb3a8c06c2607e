"""A set outlives a change of track, a long night, a quit and a crash."""

from contextlib import closing

import pytest

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio import limits
from demofx.studio.live.performing.document import SHOW as SHOWS_OWN
from demofx.studio.live.performing.recovery import Recovery
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.saving import whole_show
from demofx.studio.live.user_folders import config_folder
from demofx.studio.opening.overrides import load
from demofx.studio.show.events import Music
from helpers import NO_DISPLAY, eventually, flat, kick_track, notices

SHOW = """fade = 0
[[scenes]]
effect = "marble"
[[scenes]]
effect = "marble"
at = 1
keys.zoom = [[0, 1], [2, 3]]
"""


def leave(session, *effects):
    with closing(Recovery(list(map(str, effects)))) as recovery:
        recovery.keep(session.performance)


def resumed(start, *effects):
    with closing(Recovery(list(map(str, effects)))) as recovery:
        recovery.resume_in((session := start("trails")).performance)
        recovery.keep(session.performance)
    return session


def test_a_bank_comes_back_with_its_tweaks_and_its_place(start, write):
    preset = write("set/1-a.toml", 'effect = "marble"\nparams.zoom = 3')
    write("set/2-b.toml", 'effect = "tunnel"'), write("set/3-c.toml", 'effect = "marble"')
    session = start(preset.parent, layers=["text:LOGO"], params={"speed": "2"})
    session.paused = True
    session.run(
        "set", {"texture": "trails", "texture.waves": 2, "text.layer.opacity": 0.5, "show.master": 0.25}
    )
    session.run("scene", 2)
    session.run("set", {"fov": "value + 9 * bass"})
    leave(session)
    again = resumed(start)
    assert [(slot.name, slot.source) for slot in again.document.slots] == [
        (slot.name, slot.source) for slot in session.document.slots
    ]
    assert again.show.current == 2 and again.paused
    for number, scene in session.show.scenes.items():
        assert (
            not again.show.scenes[number].changes_from(scene) and again.show.scenes[number].file == scene.file
        )
    assert not again.show.parameters.changes_from(session.show.parameters) and again.history.unsaved == {
        SHOWS_OWN,
        *(slot.id for slot in again.document.slots[:2]),
    }
    again.run("scene", 3)
    assert again.scene["speed"] == 2


@pytest.mark.slow
def test_a_show_goes_on_from_its_place_and_restarts_from_its_beginning(start, write, tmp_path):
    kick_track(tmp_path / "a.wav", [0.5], 5)
    session = start(write("a.toml", f'audio = "a.wav"\n{SHOW}[[scenes]]\neffect = "marble"\nat = 3'))
    session.renderer.advance(2)
    leave(session)
    renderer = (again := resumed(start)).renderer
    assert (again.show.current, renderer.live("zoom"), renderer.player.track_time) == (2, 2, 2 * SECOND)
    renderer.advance(1)
    assert again.show.current == 3
    again.restart()
    assert (again.show.current, again.renderer.player.position, again.renderer.player.track_time) == (1, 0, 0)


def test_two_windows_keep_two_files_and_an_idle_one_hides_neither(start):
    sessions, recoveries = [start("marble"), start("tunnel")], [Recovery([]), Recovery([])]
    for session, recovery in zip(sessions, recoveries, strict=True):
        session.run("set", {"speed": 3})
        recovery.keep(session.performance)
    eventually(lambda: all(one._file.exists() for one in recoveries))
    with closing(Recovery([])) as third:
        assert not third.last
    for recovery in recoveries:
        recovery.close()
    leave(start("trails", "marble"))
    with closing(Recovery([])) as first:
        effects = {first.take_over(None).show.scene.definition.effect}
        with closing(Recovery([])) as second:
            assert effects | {second.take_over(None).show.scene.definition.effect} == {"marble", "tunnel"}


def test_a_scene_whose_shader_has_gone_is_left_out_and_its_tweaks_are_not_thrown_away(start, write, caplog):
    shader = write("a.fs", flat("1.0"))
    session = start(shader, "marble")
    session.paused = True
    session.run("scene", 2)
    leave(session)
    shader.unlink()
    with closing(Recovery([])) as recovery:
        old = recovery.last.file
    assert resumed(start).scene.definition.effect == "marble" and "a.fs" in caplog.text and old.exists()


def test_a_resume_that_fails_keeps_the_file(start, write):
    (session := start(shader := write("a.fs", WITH_INPUT))).run("set", {"glow": 0.75})
    leave(session)
    shader.write_text(WITH_INPUT.replace("vec3(glow)", "nonsense"))
    with closing(Recovery([])) as recovery:
        with pytest.raises(InputError, match="nonsense"):
            recovery.resume_in((other := start("trails")).performance)
        recovery.keep(other.performance)
    shader.write_text(WITH_INPUT)
    assert resumed(start).scene["glow"] == 0.75


@pytest.mark.slow
def test_a_killed_window_is_offered_and_resumed(play, tmp_path):
    window = play("marble --size 320x180")
    window.xdotool("key", "b")
    files = tmp_path / "config/demofx/recovery"
    eventually(lambda: any("blackout" in one.read_text() for one in files.glob("[!.]*.json")))
    window.process.kill(), window.process.wait()
    assert "--resume" in play("--classic --size 64x36").quit()
    window = play("--resume")
    eventually(lambda: window.title.startswith("demofx - marble - blackout"))


def test_recording_onto_a_name_that_exists_takes_the_next(play, write, tmp_path):
    old = write("set.jsonl", "the last set")
    assert "set-2.jsonl" in play("trails --size 64x36 --record set.jsonl").quit()
    assert old.read_text() == "the last set" and load(tmp_path / "set-2.jsonl").is_take


@pytest.mark.slow
def test_blackout_works_while_a_dialog_is_open(play):
    window = play("trails --classic --size 1280x720", finds_widgets=True)
    window.show_panel()
    window.click("Open...")
    eventually(lambda: not window.has_panel)  # dimmed by the dialog
    window.xdotool("key", "b")
    eventually(lambda: "blackout" in window.title)
    window.click("Blackout")
    eventually(lambda: "blackout" not in window.title)


@pytest.mark.slow
def test_a_change_of_track_changes_only_the_music(start, write, fx, tmp_path):
    first, second = (kick_track(tmp_path / name, [0.2], 4) for name in ("a.wav", "b.wav"))
    session = start(write("a.toml", SHOW), audio=first, params={"react": 0})
    session.renderer.advance(1.5)
    session.start_take(take := tmp_path / "a.jsonl")
    assert (session.show.current, session.renderer.player.track_time) == (2, 3 * SECOND // 2)
    session.renderer.advance(0.5)
    session.run("open", second)
    session.renderer.advance(0.25)
    assert session.recorder and (session.show.current, session.renderer.live("zoom")) == (2, 2.25)
    session.end_take()
    assert load(take).music_until(SECOND) == [
        (0, Music(str(first), 3 * SECOND // 2)),
        (SECOND // 2, Music(str(second))),
    ]
    (replay := fx(take)).advance(0.75)
    assert replay.player.signals.features.bass > 0.1 and (replay.read() == session.renderer.read()).all()


@pytest.mark.slow
def test_twelve_hours_of_eight_faders_would_fit_in_a_take(start, fx, tmp_path):
    session = start("marble", "tunnel")
    session.start_take(take := tmp_path / "a.jsonl")
    for frame in range(600):
        session.run(
            "set",
            {f"show.cc{n}": (frame * (n + 1) % 128) / 127 for n in range(7)} | {"zoom": 1 + frame / 601},
        )
        session.renderer.advance(1 / 60)
    session.end_take()
    assert (
        take.stat().st_size * 12 * 360 < limits.TAKE_BYTES
        and len(load(take).events) * 12 * 360 < limits.TAKE_EVENTS
    )
    (replay := fx(take)).advance_to(session.renderer.time)
    assert (
        not replay.player.show.parameters.changes_from(session.show.parameters)
        and replay.scene["zoom"] == 1 + 599 / 601
    )


WITH_INPUT = flat("vec3(glow), 1.0", INPUTS=[{"NAME": "glow", "TYPE": "float"}])


def test_an_input_that_is_missing_for_one_save_comes_back_with_its_value(start, write):
    session = start(shader := write("a.fs", WITH_INPUT))
    session.run("set", {"glow": 0.75})
    for text in (flat("1.0"), WITH_INPUT):
        shader.write_text(text)
        session.renderer.reload(frozenset([shader]))
    assert session.scene["glow"] == 0.75


def test_a_lost_inputs_value_outlives_the_window(start, write):
    session = start(shader := write("a.fs", WITH_INPUT))
    session.run("set", {"glow": 0.75})
    shader.write_text(flat("1.0"))
    session.renderer.reload(frozenset([shader]))
    leave(session)
    shader.write_text(WITH_INPUT)
    assert resumed(start).scene["glow"] == 0.75


def test_the_window_opens_a_preset_whose_shader_has_lost_an_input(start, write, caplog):
    write("a.fs", flat("1.0"))
    session = start(preset := write("a.toml", 'effect = "a.fs"\nparams.glow = 0.75\n'))
    assert "glow" in notices(caplog)[-1]
    with pytest.raises(InputError, match="glow"):
        load(preset)
    with pytest.raises(InputError, match="press again"):
        session.run("save_preset", preset)
    session.run("save_preset", preset)
    assert "glow = 0.75" in preset.read_text()


def test_the_director_comes_back_on(start):
    (performance := start("marble").performance).director.is_on = True
    with closing(Recovery([])) as recovery:
        recovery.keep(performance)
    with closing(Recovery([])) as recovery:
        recovery.resume_in(again := start("marble").performance)
    Request([], {}).hand_to(again)
    assert again.director.is_on


THREE = """fade = 0
[[scenes]]
effect = "marble"
name = "a"
params.zoom = 2
[[scenes]]
effect = "marble"
name = "b"
at = 5
[[scenes]]
effect = "trails"
at = 9
"""


def save_again(session, path):
    with pytest.raises(InputError, match="press again"):
        session.run("save_show", path, False)
    session.run("save_show", path, False)
    session.performance.saver.update(waits=True)
    return load(path)


@pytest.mark.parametrize("is_rearranged", [False, True])
def test_edits_of_the_shows_file_since_and_the_windows_own_are_both_kept(start, write, caplog, is_rearranged):
    session = start(path := write("a.toml", THREE))
    session.run("set", {"speed": 3, "polish": 0.1})
    if is_rearranged:
        session.run("add_scene", "tunnel")
    leave(session)
    edited = THREE.replace("zoom = 2", "zoom = 4\nparams.polish = 0.9").replace("at = 5", "at = 6")
    edited = edited.replace(
        "fade = 0", 'fade = 2\nlayers = ["text:HI"]\n[[scenes]]\neffect = "none"\nat = 20'
    )
    path.write_text(
        edited.replace('name = "a"', 'name = "a"\nat = 0').replace(
            '[[scenes]]\neffect = "trails"\nat = 9\n', ""
        )
    )
    again = resumed(start)
    assert "a.toml has been edited" in caplog.text and again.show.current == 2
    for show in whole_show(again), save_again(again, path):
        assert [show.name_of(n) for n in show.scenes] == ["none", "a", "b", "tunnel"][: 3 + is_rearranged]
        assert [show.scenes[2][name] for name in ("zoom", "polish", "speed")] == [4, 0.9, 3]
        assert show.times == {2: 0, 3: 6 * SECOND, 1: 20 * SECOND}
        assert show.parameters["fade"] == 2 and list(show.parameters.parts) == ["text"]


@pytest.mark.parametrize("opened", ["p.toml", "show.toml"])
def test_edits_of_a_preset_since_are_taken_up(start, write, tmp_path, opened):
    preset = write("p.toml", 'effect = "marble"\nparams.zoom = 2\nparams.polish = 0.1')
    write("show.toml", '[[scenes]]\nfile = "p.toml"')
    (session := start(tmp_path / opened)).run("set", {"speed": 3})
    leave(session)
    preset.write_text('effect = "marble"\nparams.zoom = 4')
    scene = resumed(start).scene
    assert (scene["zoom"], scene["speed"], scene["polish"]) == (4, 3, scene.definition.defaults["polish"])


def test_the_tweaks_of_a_scene_that_the_file_has_lost_are_printed(start, write, caplog):
    (session := start(path := write("a.toml", THREE))).run("set", {"speed": 3})
    leave(session)
    path.write_text('[[scenes]]\neffect = "trails"')
    assert list(resumed(start).show.scenes) == [1] and "--set speed=3" in caplog.text


def test_the_tests_keep_clear_of_the_users_own_folder_on_a_mac(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.platform", "darwin")
    assert config_folder().is_relative_to(tmp_path) and NO_DISPLAY["DEMOFX_CONFIG_DIR"] == str(
        config_folder()
    )
