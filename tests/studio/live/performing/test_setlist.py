"""Building a set in a session: the list of scenes, saving a show, and the preview."""

import json
import shutil
from contextlib import ExitStack, closing
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.editing import add_entry, choose_preset
from demofx.studio.live.performing.incoming import drop
from demofx.studio.live.performing.snapshot import Reading, to_table
from demofx.studio.live.performing.transport import Transport
from demofx.studio.live.remote.osc_addresses import carry_out
from demofx.studio.live.window.mouse import Mouse
from demofx.studio.opening.overrides import load
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.setting import Setting
from demofx.studio.show.show_params import SHOW_LAYERS
from helpers import ROOT, eventually, flat, isf, kick_track

SHOW = """# My set
fade = 0

# The opener
[[scenes]]
effect = "a.fs"
params.red = 1  # bright

# The middle
[[scenes]]
effect = "a.fs"
name = "half"
params.red = 0.5
at = 2

[[scenes]]
effect = "marble"
preset = "gilded"
at = 4
"""


@pytest.fixture
def booth_of(start):
    with ExitStack() as stack:
        yield lambda *effects, **options: stack.enter_context(closing(Booth(start(*effects, **options))))


@pytest.fixture
def booth(booth_of, write):
    write("a.fs", flat("red, 0, 0, 1", INPUTS=[{"NAME": "red", "TYPE": "float"}]))
    return booth_of(write("show.toml", SHOW))


def run(booth, seconds=0.1):
    for _ in range(round(seconds * 20)):
        booth.update()
        for session in filter(None, (booth.session, booth.preview.session)):
            while session.is_loading:
                session.work_ahead(has_time_to_spare=True)
        booth.session.advance(1 / 20)


def red(session):
    return int(session.renderer.read()[0, 0, 0])


def names(booth):
    return [slot.name for slot in booth.session.bank.slots.values()]


def save(booth, path, collects=False):
    booth.saver.save(path, collects)
    booth.saver.update(waits=True)
    booth.saver.answer(collects)
    booth.saver.update(waits=True)


def test_scenes_are_named_for_their_presets(booth):
    assert names(booth) == ["a", "half", "gilded"]
    booth.session.cue(3)
    choose_preset(booth.session, "lava")
    assert names(booth)[2] == "lava"


def test_the_picture_runs_on_through_every_change_of_the_list(booth):
    session, setlist = booth.session, booth.setlist
    run(booth, 2.5)
    renderer, node = session.renderer, session.renderer.mixer.scenes.current
    setlist.duplicate(2)
    setlist.rename(3, " the  copy ")
    setlist.add("geode")
    setlist.move(2, -1)
    setlist.remove(4)
    assert names(booth) == ["half", "a", "the copy", "geode"] and session.show.current == 1
    assert (session.renderer, renderer.mixer.scenes.current, red(session)) == (renderer, node, 128)
    setlist.undo()
    assert names(booth)[3] == "gilded" and session.opened.times == {1: 0, 2: 2 * SECOND, 4: 4 * SECOND}
    setlist.set_time(2, "0:03")
    run(booth, 0.6)
    assert red(session) == 255
    setlist.remove(2)
    assert red(session) == 128 and names(booth)[session.show.current - 1] == "the copy"
    for change, cause in (
        (lambda: setlist.set_time(1, "soon"), "at"),
        (lambda: setlist.set_entrance(1, "fade", "99"), "fade"),
    ):
        with pytest.raises(InputError, match=cause):
            change()


def test_saving_over_a_show_asks_and_keeps_its_comments(booth, tmp_path):
    booth.setlist.move(1, 1)
    booth.setlist.set_entrance(3, "transition", "smoke")
    booth.session.set({"red": 0.75, "show.master": 0.5, "show.fade": 2})
    with pytest.raises(InputError, match="exists"):
        save(booth, path := tmp_path / "show.toml")
    save(booth, path)
    text, show = path.read_text(), load(path)
    assert text.index("# The middle") < text.index("# The opener") < text.index("red = 0.75  # bright")
    assert "# My set" in text and 'preset = "gilded"' in text and "master" not in text
    assert show.times == {1: 0, 2: 2 * SECOND, 3: 4 * SECOND} and show.cues[3].transition == "smoke"
    assert show.parameters["fade"] == 2 and not booth.session.is_rearranged
    with pytest.raises(InputError, match="not a show"):
        save(booth, tmp_path / "a.fs")


def test_a_collected_show_opens_the_same_elsewhere(booth_of, still, write, tmp_path):
    write("mine/lib/tint.glsl", "vec4 tint() { return vec4(0.2, 0.6, 0.4, 1); }")
    shader = write("mine/fx/b.fs", isf('#include "../lib/tint.glsl"\nvoid main() { gl_FragColor = tint(); }'))
    for folder, colour in (("mine", "red"), ("mine/fx", "blue")):
        Image.new("RGB", (4, 4), colour).save(tmp_path / folder / "logo.png")
    shutil.copy(ROOT / "examples/wipe.glsl", tmp_path / "mine")
    session = (booth := booth_of(shader, audio=kick_track(tmp_path / "mine/t.wav", [0], 3))).session
    for number in (4, 3, 2):
        booth.setlist.remove(number)
    add_entry(session, LAYERS, tmp_path / "mine/logo.png", {"layer.size": 0.5})
    keys = Setting(keyframes=[[0, 0], [2, 1]])
    add_entry(session, SHOW_LAYERS, tmp_path / "mine/fx/logo.png", {"layer.size": 0.2, "layer.opacity": keys})
    add_entry(session, SHOW_LAYERS, "text:../mine/logo.png")
    booth.setlist.set_time(2, 0.5)
    booth.setlist.set_entrance(2, "transition", tmp_path / "mine/wipe.glsl")
    save(booth, tmp_path / "plain.toml")
    save(booth, tmp_path / "new/deep/set.toml", collects=True)
    files = sorted((tmp_path / "new").rglob("*"))
    save(booth, tmp_path / "new/deep/set.toml", collects=True)
    assert sorted((tmp_path / "new").rglob("*")) == files
    before = still(tmp_path / "plain.toml", 1, size=(48, 32))
    session.close()
    shutil.rmtree(tmp_path / "mine")
    shutil.move(tmp_path / "new/deep", tmp_path / "elsewhere")
    assert np.array_equal(still(tmp_path / "elsewhere/set.toml", 1, size=(48, 32)), before)


def test_opening_another_show_asks_first_if_the_set_is_not_saved(booth, tmp_path):
    booth.setlist.remove(3)
    with pytest.raises(InputError, match="not saved"):
        drop(booth, tmp_path / "show.toml")
    assert len(names(booth)) == 2
    drop(booth, tmp_path / "show.toml")
    assert len(names(booth)) == 3


def test_a_set_that_was_not_saved_is_resumed(booth):
    booth.setlist.remove(3)
    booth.setlist.set_time(2, 7)
    booth.setlist.set_entrance(2, "fade", 3)
    bank, show = Reading(json.loads(json.dumps(to_table(booth.session.snapshot), default=str))).snapshot[:2]
    assert (
        list(bank.slots) == list(show.scenes) == [1, 2]
        and show.times[2] == 7 * SECOND
        and show.cues[2].fade == 3
    )


def test_a_scene_is_edited_off_the_air_and_brought_on_and_a_take_has_that(booth, fx, tmp_path):
    session, transport = booth.session, Transport(booth)
    booth.setlist.set_time(2, "")
    booth.setlist.set_time(3, "")
    session.start_take(tmp_path / "take.jsonl")
    for number in (2, 1):  # so the take has known scene 2 as it was
        session.cue(number)
        run(booth)
    session.set({"show.blackout": True})
    carry_out(session, transport, "/prepare", [2])
    run(booth)
    booth.preview.session.set({"red": 0.25})
    run(booth)
    assert (red(session), red(booth.preview.session)) == (0, 64)
    session.set({"show.blackout": False})
    assert red(session) == 255
    seen = {}
    for place in (0.5, 0, 0.3, 1):
        carry_out(session, transport, "/crossfader", [place])
        run(booth, 0.3)
        seen[session.renderer.time] = red(session)
        assert bool(booth.preview.session) == (place == 0)
    half, back, little, whole = seen.values()
    assert whole == 64 < half < little < back == 255 and not booth.preview.is_mixing
    carry_out(session, transport, "/prepare", [1])
    run(booth)
    carry_out(session, transport, "/go", [])
    run(booth)
    assert red(session) == 255 and not booth.preview.session
    with pytest.raises(InputError, match="take"):
        booth.setlist.move(1, 1)
    session.end_take()
    replay = fx(tmp_path / "take.jsonl")
    for time, level in seen.items():
        replay.advance_to(time - 1)
        assert replay.read()[0, 0, 0] == level


def test_seeking_shows_what_a_late_start_would_and_tells_how_far_it_is(booth, booth_of, tmp_path):
    shares = []
    booth.session.progress = shares.append
    for second, level in ((3, 128), (1, 255)):
        booth.session.seek(second * SECOND, is_timed=True)
        assert (red(booth.session), booth.session.position) == (level, second * SECOND)
    session = booth_of("none", audio=kick_track(tmp_path / "a.wav", [0], 9)).session
    renderer, session.progress, shares[:] = session.renderer, shares.append, []
    session.seek(8 * SECOND, is_timed=False)
    assert session.renderer is renderer and renderer.player.track_time == session.position == 8 * SECOND
    assert shares == sorted(shares) and shares[0] == 0 and 0.8 < shares[-1] <= 1


def test_a_dropped_logo_is_a_modest_layer_and_a_photo_is_the_texture(booth_of, tmp_path):
    booth, logo = booth_of("marble"), Image.new("RGBA", (8, 8), "red")
    logo.save(tmp_path / "photo.png")
    logo.putpixel((0, 0), (0, 0, 0, 0))
    logo.save(tmp_path / "logo.png")
    for name in ("photo.png", "logo.png"):
        drop(booth, tmp_path / name)
    assert (
        booth.session.scene["texture"] == str(tmp_path / "photo.png")
        and booth.session.scene["logo.layer.size"] < 0.5
    )


def test_saving_under_the_director_and_a_playlist_keeps_the_shows_times_and_track(
    booth_of, booth, write, tmp_path
):
    for name in ("own.wav", "Music/a.wav"):
        kick_track(write(name, ""), [0], 9)
    booth = booth_of(path := write("show.toml", f'audio = "own.wav"\nloop = true\n{SHOW}'))
    booth.director.is_on = True
    booth.play(tmp_path / "Music")
    eventually(lambda: booth.update() or booth.session.show.audio.endswith("a.wav"))
    assert not booth.session.cueing.timed
    with pytest.raises(InputError, match="exists"):
        booth.saver.save(path, False, with_its_track=False)
    booth.saver.save(path, False, with_its_track=False)
    booth.saver.update(waits=True)
    assert (load(path).audio, load(path).loops, len(load(path).times)) == (str(tmp_path / "own.wav"), True, 3)
    booth.director.is_on = False
    booth.update()
    assert booth.session.cueing.timed


def test_collecting_follows_presets_that_build_on_others(booth, booth_of, write, tmp_path):
    write("lib/base.toml", 'effect = "../a.fs"\nparams.red = 0.25')
    write("lib/p.toml", 'file = "base.toml"')
    booth = booth_of(path := write("set/show.toml", '# first\n[[scenes]]\nfile = "../lib/p.toml"'))
    with pytest.raises(InputError, match="exists"):
        save(booth, path, collects=True)
    for _ in range(2):
        save(booth, path, collects=True)
    shutil.rmtree(tmp_path / "lib")
    (tmp_path / "a.fs").unlink()
    assert load(path).scene["red"] == 0.25 and "# first" in path.read_text()


def test_a_broken_first_scene_blocks_no_edit_and_another_can_open_the_show(booth_of, write, tmp_path):
    for number, effect in enumerate(("gone.fs", "none", "none"), 1):
        write(f"bank/{number}.toml", f'effect = "{effect}"')
    booth = booth_of(tmp_path / "bank")
    booth.setlist.rename(2, "two")
    booth.setlist.set_time(3, "0")
    booth.setlist.remove(1)
    save(booth, tmp_path / "a.toml")
    assert load(tmp_path / "a.toml").current == 2


def test_the_previews_last_edit_is_kept_when_it_closes(booth):
    booth.preview.prepare(2)
    run(booth)
    booth.preview.session.set({"red": 0.9})
    booth.preview.close()
    assert booth.session.show.scenes[2]["red"] == 0.9


def test_seeking_in_a_loop_leaves_one_lap_waiting(booth_of, write, tmp_path):
    kick_track(tmp_path / "a.wav", [0], 3)
    session = booth_of(write("a.toml", 'effect = "none"\naudio = "a.wav"\nloop = true')).session
    for second in (2, 1):
        session.seek(second * SECOND, is_timed=False)
    assert len(session.cueing.timed) == 1


def test_every_change_of_the_list_is_undone_in_turn(booth):
    def state():
        return [(one.slot.name, one.fade, one.transition, one.at) for one in booth.setlist.places]

    setlist, states = booth.setlist, []
    for change, *arguments in (
        (setlist.duplicate, 2),
        (setlist.rename, 3, "copy"),
        (setlist.add, "geode"),
        (setlist.move, 1, 1),
        (setlist.set_time, 4, 9.5),
        (setlist.set_entrance, 2, "fade", 3),
        (setlist.set_entrance, 4, "transition", "smoke"),
        (setlist.remove, 2),
        (setlist.remove, 3),
    ):
        states.append(state())
        change(*arguments)
    assert setlist.to_undo == "removing gilded"
    while states:
        booth.undo()
        assert state() == states.pop()
    assert not booth.can_undo and list(booth.session.opened.names.values()) == ["a", "half", "gilded"]


def test_undo_leaves_the_list_alone_once_a_scene_is_edited(booth, write):
    booth.setlist.remove(2)
    booth.session.set({"red": 0.25})
    booth.undo()
    assert (red(booth.session), names(booth), booth.can_undo) == (255, ["a", "gilded"], False)
    booth.session.set({"red": 0.75})
    drop(booth, write("late.fs", flat("0, 1, 0, 1")))
    run(booth)
    booth.setlist.undo()
    assert names(booth) == ["a", "half", "gilded", "late"] and booth.session.show.scenes[1]["red"] == 0.75
    booth.setlist.remove(1)
    booth.saver.save(booth.session.opened.file.with_name("other.toml"), collects=False)
    booth.saver.update(waits=True)
    drop(booth, booth.session.opened.file)
    assert not booth.setlist.to_undo


def test_nothing_that_is_meant_for_the_preview_goes_on_the_air(booth, tmp_path):
    Image.new("RGBA", (8, 8)).save(logo := tmp_path / "logo.png")
    booth.session.set({"red": 0.75})
    booth.preview.prepare(2)
    for action in (booth.undo, lambda: drop(booth, logo)):
        with pytest.raises(InputError, match="still loading"):
            action()
    run(booth)
    drop(booth, logo)
    assert booth.preview.session.scene.parts and not booth.session.scene.parts
    booth.can_show_preview = False
    booth.undo()
    assert red(booth.session) == 255


def test_a_drag_ends_in_the_session_where_it_began():
    first, second = Mock(), Mock()
    shown = [first]
    mouse = Mouse(lambda _: shown[-1], lambda place: place)
    mouse.press(0.1, 0.1, 1)
    shown.append(second)
    mouse.move(0.2, 0.2)
    mouse.release(0.3, 0.3, 1)
    assert [call.args[0].down for call in first.point.mock_calls] == [True, True, False]
    assert not second.point.called


@pytest.mark.parametrize("start_again", ["restart", "record"])
def test_starting_again_on_another_scene_leaves_the_opening_one(
    booth_of, write, tmp_path, monkeypatch, start_again
):
    monkeypatch.chdir(tmp_path)  # where the take goes
    booth = booth_of(write("two.toml", '[[scenes]]\neffect = "none"\n' * 2))
    booth.session.cue(2)
    run(booth)
    Transport(booth).press(start_again)
    booth.session.end_take()
    save(booth, tmp_path / "saved.toml")
    assert (booth.session.show.current, load(tmp_path / "saved.toml").current) == (2, 1)


def test_what_is_only_for_tonight_is_not_saved(booth_of, write):
    booth = booth_of(path := write("a.toml", 'size = "4k"\n[[scenes]]\neffect = "none"'), size="32x18")
    booth.session.set({"show.bpm": 87, "show.tempo_factor": 2})
    booth.session.edits.note_saved((0, "show"), path)
    for has_its_own_sound, tempo in ((False, (0, 1)), (True, (87, 2))):
        booth.saver.save(path, collects=False, with_its_track=has_its_own_sound)
        booth.saver.update(waits=True)
        show = load(path)
        assert (show.parameters["bpm"], show.parameters["tempo_factor"], show.size) == (*tempo, (3840, 2160))


def test_a_scene_that_is_warming_up_still_comes_on_when_the_list_changes(booth):
    booth.session.cue(3, None, pytest.fail)
    assert booth.session.cueing.chosen
    booth.setlist.duplicate(1)
    run(booth)
    assert names(booth)[booth.session.show.current - 1] == "gilded"


def test_a_titles_keys_are_saved_with_nothing_beside_them(booth, tmp_path):
    add_entry(booth.session, SHOW_LAYERS, "text:HI", {"layer.reveal": Setting(keyframes=[[1, 0], [2, 1]])})
    save(booth, path := tmp_path / "titled.toml")
    assert path.read_text().count("reveal") == 1
    assert load(path).parameters.changes_from(booth.session.show.parameters) == {}


@pytest.mark.parametrize("with_its_track", [True, False])
def test_saving_over_another_show_keeps_none_of_its_music(booth, write, tmp_path, with_its_track):
    kick_track(tmp_path / "old.wav", [0], 3)
    path = write("other.toml", 'audio = "old.wav"\nbpm = 99\naudio_start = 1\n[[scenes]]\neffect = "none"')
    with pytest.raises(InputError, match="exists"):
        booth.saver.save(path, False, with_its_track)
    booth.saver.save(path, False, with_its_track)
    booth.saver.update(waits=True)
    show = load(path)
    assert (show.audio, show.parameters["bpm"], show.audio_start, len(show.scenes)) == (None, 0, 0, 3)


SHARED = """[params]
zoom = 3  # for all
"show.bpm" = 100
[formulas]
polish = "0.5 * pulse"
[[scenes]]
effect = "trails"
[[scenes]]
effect = "marble"
[[scenes]]
effect = "marble"
"""


def test_values_above_the_scenes_reach_each_that_they_fit(write):
    show = load(write("a.toml", SHARED))
    assert [scene.values.get("zoom") for scene in show.scenes.values()] == [None, 3, 3]
    assert ["polish" in scene.motions for scene in show.scenes.values()] == [False, True, True]
    with pytest.raises(InputError, match="zoom"):
        load(write("a.toml", SHARED.replace("marble", "none")))


def test_a_shared_value_stays_shared_until_one_scene_differs(booth_of, write):
    booth = booth_of(path := write("a.toml", SHARED))
    booth.session.set({"show.bpm": 90})
    with pytest.raises(InputError, match="exists"):
        save(booth, path)
    save(booth, path)
    assert path.read_text().count("zoom = 3  # for all") == path.read_text().count("zoom") == 1
    booth.session.paused = True
    booth.session.cue(3)
    booth.session.set({"zoom": 1})
    save(booth, path)
    show = load(path)
    assert [scene.values.get("zoom") for scene in show.scenes.values()] == [None, 3, 1]
    assert show.parameters["bpm"] == 90 and path.read_text().count("polish") == 1


def test_comments_in_a_shows_own_layers_and_values_outlast_an_edit_of_them(booth_of, write):
    own = '[keys]\n"show.master" = [[0, 0], [1, 1]]  # fade in\n\n# The title\n[[layers]]\n'
    own += 'effect = "text:a"  # its words\nopacity = 0.5  # faint\n\n[[scenes]]\neffect = "none"\n'
    booth = booth_of(path := write("own.toml", own))
    booth.session.set({"text.layer.opacity": 0.25})
    with pytest.raises(InputError, match="exists"):
        save(booth, path)
    save(booth, path)
    assert all(note in path.read_text() for note in ("fade in", "The title", "its words", "0.25  # faint"))
