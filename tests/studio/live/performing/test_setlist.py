"""Building a set in a session: the list of scenes, saving a show, and the preview."""

import json
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio.live.performing.document import SET
from demofx.studio.live.performing.snapshot import Reading, to_table
from demofx.studio.live.remote.osc_addresses import carry_out
from demofx.studio.live.window.mouse import Mouse
from demofx.studio.opening.library import presets_of
from demofx.studio.opening.overrides import load
from demofx.studio.presets import preset_of
from demofx.studio.show.edits import is_as
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.setting import Setting
from demofx.studio.show.show_params import SHOW_LAYERS
from helpers import ROOT, eventually, flat, isf, kick_track
from sessions import names, on_scene, settle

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
def session(start, write):
    write("a.fs", flat("red, 0, 0, 1", INPUTS=[{"NAME": "red", "TYPE": "float"}]))
    return start(write("show.toml", SHOW))


def red(session):
    return int(session.renderer.read()[0, 0, 0])


def save(session, path, collects=False):
    session.performance.saver.save(path, collects)
    session.performance.saver.update(waits=True)
    session.performance.saver.answer(collects)
    session.performance.saver.update(waits=True)


def save_over(session, path):
    session.overwrites.note_saved(SET, path)  # so that it does not ask
    save(session, path)


def test_scenes_are_named_for_their_presets(session):
    assert names(session) == ["a", "half", "gilded"]
    session.cue(3)
    session.run("preset", "lava")
    assert names(session)[2] == "lava"


def test_the_picture_runs_on_through_every_change_of_the_list(session):
    settle(session, 2.5)
    renderer, node = session.renderer, session.renderer.mixer.scenes.current
    on_scene(session, 2, "duplicate")
    on_scene(session, 3, "rename", " the  copy ")
    session.run("add_scene", "geode")
    on_scene(session, 2, "move", -1)
    on_scene(session, 4, "remove")
    assert names(session) == ["half", "a", "the copy", "geode"] and session.show.current == 1
    assert (session.renderer, renderer.mixer.scenes.current, red(session)) == (renderer, node, 128)
    session.run("undo")
    assert names(session)[3] == "gilded" and session.opened.times == {1: 0, 2: 2 * SECOND, 4: 4 * SECOND}
    on_scene(session, 2, "start_time", "0:03")
    settle(session, 0.6)
    assert red(session) == 255
    on_scene(session, 2, "remove")
    assert red(session) == 128 and names(session)[session.show.current - 1] == "the copy"
    for change, cause in (
        (lambda: on_scene(session, 1, "start_time", "soon"), "start"),
        (lambda: on_scene(session, 1, "entrance", "fade", "99"), "fade"),
    ):
        with pytest.raises(InputError, match=cause):
            change()


def test_saving_over_a_show_asks_and_keeps_its_comments(session, tmp_path):
    on_scene(session, 1, "move", 1)
    on_scene(session, 3, "entrance", "transition", "smoke")
    session.run("set", {"red": 0.75, "show.master": 0.5, "show.fade": 2})
    with pytest.raises(InputError, match="exists"):
        save(session, path := tmp_path / "show.toml")
    save(session, path)
    text, show = path.read_text(), load(path)
    assert text.index("# The middle") < text.index("# The opener") < text.index("red = 0.75  # bright")
    assert "# My set" in text and 'preset = "gilded"' in text and "master" not in text
    assert show.times == {1: 0, 2: 2 * SECOND, 3: 4 * SECOND} and show.cues[3].transition == "smoke"
    assert show.parameters["fade"] == 2 and not session.history.unsaved
    with pytest.raises(InputError, match="not a show"):
        save(session, tmp_path / "a.fs")


def test_a_collected_show_opens_the_same_elsewhere(start, still, write, tmp_path):
    write("mine/lib/tint.glsl", "vec4 tint() { return vec4(0.2, 0.6, 0.4, 1); }")
    shader = write("mine/fx/b.fs", isf('#include "../lib/tint.glsl"\nvoid main() { gl_FragColor = tint(); }'))
    for folder, colour in (("mine", "red"), ("mine/fx", "blue")):
        Image.new("RGB", (4, 4), colour).save(tmp_path / folder / "logo.png")
    shutil.copy(ROOT / "examples/wipe.glsl", tmp_path / "mine")
    session = start(shader, audio=kick_track(tmp_path / "mine/t.wav", [0], 3))
    for number in (4, 3, 2):
        on_scene(session, number, "remove")
    session.run("add_layer", LAYERS, tmp_path / "mine/logo.png", {"layer.size": 0.5})
    keys = Setting(keyframes=[[0, 0], [2, 1]])
    session.run(
        "add_layer", SHOW_LAYERS, tmp_path / "mine/fx/logo.png", {"layer.size": 0.2, "layer.opacity": keys}
    )
    session.run("add_layer", SHOW_LAYERS, "text:../mine/logo.png")
    on_scene(session, 2, "start_time", 0.5)
    on_scene(session, 2, "entrance", "transition", tmp_path / "mine/wipe.glsl")
    save(session, tmp_path / "plain.toml")
    save(session, tmp_path / "new/deep/set.toml", collects=True)
    files = sorted((tmp_path / "new").rglob("*"))
    save(session, tmp_path / "new/deep/set.toml", collects=True)
    assert sorted((tmp_path / "new").rglob("*")) == files
    before = still(tmp_path / "plain.toml", 1, size=(48, 32))
    session.close()
    shutil.rmtree(tmp_path / "mine")
    shutil.move(tmp_path / "new/deep", tmp_path / "elsewhere")
    assert np.array_equal(still(tmp_path / "elsewhere/set.toml", 1, size=(48, 32)), before)


def test_opening_another_show_asks_first_if_the_set_is_not_saved(session, tmp_path):
    on_scene(session, 3, "remove")
    with pytest.raises(InputError, match="not saved"):
        session.run("open", tmp_path / "show.toml")
    assert len(names(session)) == 2
    session.run("open", tmp_path / "show.toml")
    assert len(names(session)) == 3


def test_a_set_that_was_not_saved_is_resumed(session):
    on_scene(session, 3, "remove")
    on_scene(session, 2, "start_time", 7)
    on_scene(session, 2, "entrance", "fade", 3)
    document, show = Reading(json.loads(json.dumps(to_table(session.snapshot), default=str))).snapshot[1:3]
    assert (
        list(document.numbers.values()) == list(show.scenes) == [1, 2]
        and show.times[2] == 7 * SECOND
        and show.cues[2].fade == 3
    )


def test_a_scene_is_edited_off_the_air_and_brought_on_and_a_take_has_that(session, fx, tmp_path):
    on_scene(session, 2, "start_time", "")
    on_scene(session, 3, "start_time", "")
    session.start_take(tmp_path / "take.jsonl")
    for number in (2, 1):  # so the take has known scene 2 as it was
        session.cue(number)
        settle(session)
    session.run("set", {"show.blackout": True})
    carry_out(session.performance, "/prepare", [2])
    settle(session)
    session.run("set", {"red": 0.25})
    settle(session)
    assert (red(session), red(session.preview)) == (0, 64)
    session.run("set", {"show.blackout": False})
    assert red(session) == 255
    seen = {}
    for place in (0.5, 0, 0.3, 1):
        carry_out(session.performance, "/crossfader", [place])
        settle(session, 0.3)
        seen[session.renderer.time] = red(session)
        assert bool(session.preview) == (place == 0)
    half, back, little, whole = seen.values()
    assert whole == 64 < half < little < back == 255 and not session.performance.preview.is_mixing
    carry_out(session.performance, "/prepare", [1])
    settle(session)
    carry_out(session.performance, "/go", [])
    settle(session)
    assert red(session) == 255 and not session.preview
    with pytest.raises(InputError, match="take"):
        on_scene(session, 1, "move", 1)
    session.end_take()
    replay = fx(tmp_path / "take.jsonl")
    for time, level in seen.items():
        replay.advance_to(time - 1)
        assert replay.read()[0, 0, 0] == level


def test_seeking_shows_what_a_late_start_would_and_tells_how_far_it_is(session, start, tmp_path):
    shares = []
    session.progress = shares.append
    for second, level in ((3, 128), (1, 255)):
        session.seek(second * SECOND, is_timed=True)
        assert (red(session), session.position) == (level, second * SECOND)
    session = start("none", audio=kick_track(tmp_path / "a.wav", [0], 9))
    renderer, session.progress, shares[:] = session.renderer, shares.append, []
    session.seek(8 * SECOND, is_timed=False)
    assert session.renderer is renderer and renderer.player.track_time == session.position == 8 * SECOND
    assert shares == sorted(shares) and shares[0] == 0 and 0.8 < shares[-1] <= 1


def test_a_dropped_logo_is_a_modest_layer_and_a_photo_is_the_texture(start, tmp_path):
    session, logo = start("marble"), Image.new("RGBA", (8, 8), "red")
    logo.save(tmp_path / "photo.png")
    logo.putpixel((0, 0), (0, 0, 0, 0))
    logo.save(tmp_path / "logo.png")
    for name in ("photo.png", "logo.png"):
        session.run("open", tmp_path / name)
    assert session.scene["texture"] == str(tmp_path / "photo.png") and session.scene["logo.layer.size"] < 0.5


def test_saving_under_the_director_and_a_playlist_keeps_the_shows_times_and_track(
    start, session, write, tmp_path
):
    for name in ("own.wav", "Music/a.wav"):
        kick_track(write(name, ""), [0], 9)
    session = start(path := write("show.toml", f'audio = "own.wav"\nloop = true\n{SHOW}'))
    session.performance.director.is_on = True
    session.performance.play(tmp_path / "Music")
    eventually(lambda: session.performance.update() or session.show.audio.endswith("a.wav"))
    assert not session.cueing.timed
    with pytest.raises(InputError, match="exists"):
        session.performance.saver.save(path, False, with_its_track=False)
    session.performance.saver.save(path, False, with_its_track=False)
    session.performance.saver.update(waits=True)
    assert (load(path).audio, load(path).loops, len(load(path).times)) == (str(tmp_path / "own.wav"), True, 3)
    session.performance.director.is_on = False
    session.performance.update()
    assert session.cueing.timed


def test_collecting_follows_presets_that_build_on_others(session, start, write, tmp_path):
    write("lib/base.toml", 'effect = "../a.fs"\nparams.red = 0.25')
    write("lib/p.toml", 'file = "base.toml"')
    session = start(path := write("set/show.toml", '# first\n[[scenes]]\nfile = "../lib/p.toml"'))
    with pytest.raises(InputError, match="exists"):
        save(session, path, collects=True)
    for _ in range(2):
        save(session, path, collects=True)
    shutil.rmtree(tmp_path / "lib")
    (tmp_path / "a.fs").unlink()
    assert load(path).scene["red"] == 0.25 and "# first" in path.read_text()


def test_a_broken_first_scene_blocks_no_edit_and_another_can_open_the_show(start, write, tmp_path):
    for number, effect in enumerate(("gone.fs", "none", "none"), 1):
        write(f"bank/{number}.toml", f'effect = "{effect}"')
    session = start(tmp_path / "bank")
    on_scene(session, 2, "rename", "two")
    on_scene(session, 3, "start_time", "0")
    on_scene(session, 1, "remove")
    save(session, tmp_path / "a.toml")
    assert load(tmp_path / "a.toml").current == 2


def test_the_previews_last_edit_is_kept_when_it_closes(session):
    session.performance.preview.prepare(2)
    settle(session)
    session.run("set", {"red": 0.9})
    session.performance.preview.close()
    assert session.show.scenes[2]["red"] == 0.9


def test_seeking_in_a_loop_leaves_one_lap_waiting(start, write, tmp_path):
    kick_track(tmp_path / "a.wav", [0], 3)
    session = start(write("a.toml", 'effect = "none"\naudio = "a.wav"\nloop = true'))
    for second in (2, 1):
        session.seek(second * SECOND, is_timed=False)
    assert len(session.cueing.timed) == 1


def test_every_change_of_the_list_is_undone_in_turn(session):
    def state():
        return [(slot.name, slot.fade, slot.transition, slot.at) for slot in session.document.slots]

    states = []
    for change in (
        (2, "duplicate"),
        (3, "rename", "copy"),
        (1, "add_scene", "geode"),
        (1, "move", 1),
        (4, "start_time", 9.5),
        (2, "entrance", "fade", 3),
        (4, "entrance", "transition", "smoke"),
        (2, "remove"),
        (3, "remove"),
    ):
        states.append(state())
        on_scene(session, *change)
    assert session.performance.edited.next_step("undo").label == "removing gilded"
    while states:
        session.run("undo")
        assert state() == states.pop()
    assert not session.history.unsaved and list(session.opened.names.values()) == ["a", "half", "gilded"]


def test_nothing_that_is_meant_for_the_preview_goes_on_the_air(session, tmp_path):
    Image.new("RGBA", (8, 8)).save(logo := tmp_path / "logo.png")
    session.run("set", {"red": 0.75})
    session.run("prepare", 2)
    with pytest.raises(InputError, match="nothing to undo"):
        session.run("undo")
    session.run("open", logo)
    assert session.preview.scene.parts and not session.scene.parts
    session.performance.window.panel_shown = False
    session.run("undo")
    assert red(session) == 255


def test_a_drag_ends_in_the_session_where_it_began():
    first, second = Mock(), Mock()
    shown = [first]
    mouse = Mouse(lambda _: shown[-1], lambda place: place)
    mouse.press(0.1, 0.1, 1)
    shown.append(second)
    mouse.move(0.2, 0.2)
    mouse.release(0.3, 0.3, 1)
    assert [call.args[0].down for call in first.mock_calls] == [True, True, False]
    assert not second.called


@pytest.mark.parametrize("start_again", ["restart", "record"])
def test_starting_again_on_another_scene_leaves_the_opening_one(
    start, write, tmp_path, monkeypatch, start_again
):
    monkeypatch.chdir(tmp_path)  # where the take goes
    session = start(write("two.toml", '[[scenes]]\neffect = "none"\n' * 2))
    session.cue(2)
    settle(session)
    session.run(start_again)
    session.end_take()
    save(session, tmp_path / "saved.toml")
    assert (session.show.current, load(tmp_path / "saved.toml").current) == (2, 1)


def test_what_is_only_for_tonight_is_not_saved(start, write):
    session = start(path := write("a.toml", 'size = "4k"\n[[scenes]]\neffect = "none"'), size="32x18")
    session.run("set", {"show.bpm": 87, "show.tempo_factor": 2})
    session.overwrites.note_saved(SET, path)
    for has_its_own_sound, tempo in ((False, (0, 1)), (True, (87, 2))):
        session.performance.saver.save(path, collects=False, with_its_track=has_its_own_sound)
        session.performance.saver.update(waits=True)
        show = load(path)
        assert (show.parameters["bpm"], show.parameters["tempo_factor"], show.size) == (*tempo, (3840, 2160))


FADING = """keys."show.master" = [[80, 1], [90, 0]]
keys."show.volume" = [[80, 1], [90, 0]]
[[scenes]]
effect = "none"
"""


@pytest.mark.parametrize("name", ["a.toml", "another.toml"])
def test_faders_that_were_moved_are_saved_as_the_file_had_them(start, write, name):
    session = start(opened := write("a.toml", FADING))
    before = load(opened).parameters
    session.run("set", {"show.master": 0.5, "show.volume": 0.6, "show.blackout": True})
    session.overwrites.note_saved(SET, opened)
    save(session, path := opened.with_name(name))
    assert load(path).parameters.changes_from(before) == {} and "params" not in path.read_text()


def test_the_tracks_path_stays_as_it_was_typed(start, write, tmp_path):
    line = f"audio = '{kick_track(tmp_path / 'a.wav', [0.1], 1)}'"
    session = start(path := write("a.toml", f'{line}\n[[scenes]]\neffect = "none"'))
    save_over(session, path)
    assert line in path.read_text() and "version" in path.read_text()


@pytest.mark.parametrize("prefix", ["show.", ""])
def test_the_shows_layer_keeps_its_name_when_a_scene_gets_one_like_it(start, write, prefix):
    keys = f'[keys]\n"{prefix}text.layer.opacity" = [[0, 0], [1, 1]]\n'
    layer = '# the title\n[[layers]]\neffect = "text:TOP"\n'
    session = start(path := write("a.toml", f'{keys}\n{layer}\n[[scenes]]\neffect = "none"'))
    session.run("add_layer", LAYERS, "text:B")
    settle(session)
    save_over(session, path)
    show = load(path)
    assert show.parameters.changes_from(session.show.parameters) == {} and is_as(show.scene, session.scene)
    assert "# the title" in path.read_text()


def test_a_shared_value_does_not_go_over_to_a_new_layer_of_the_shows(start, write):
    scenes = '[[scenes]]\neffect = "none"\n[[scenes]]\neffect = "none"\nlayers = ["text:A"]'
    session = start(path := write("a.toml", f'params."text.size" = 0.5\n{scenes}'))
    session.run("add_layer", SHOW_LAYERS, "text:TOP")
    settle(session)
    save_over(session, path)
    assert load(path).scenes[2]["text.size"] == 0.5 != load(path).parameters["text.size"]


def test_a_show_on_one_line_takes_values_and_layers(start, write):
    session = start(path := write("a.toml", 'scenes = [{ effect = "marble" }]'))
    session.run("set", {"zoom": 2})
    session.run("add_layer", LAYERS, "text:B", {"size": 0.5})
    settle(session)
    save_over(session, path)
    assert is_as(load(path).scene, session.scene) and session.scene["text.size"] == 0.5


def test_playing_past_an_images_keyframe_changes_nothing_in_the_file(start, write):
    text = (
        'version = 3\n[[scenes]]\neffect = "marble"\nparams = { texture = "trails", "texture.waves" = 2 }\n'
    )
    text += 'keys.texture = [[0, "trails"], [0.1, "bricks"]]\n'
    session = start(path := write("a.toml", text))
    settle(session, 0.3)
    save_over(session, path)
    assert session.scene["texture"] == "bricks" and path.read_text() == text


@pytest.mark.parametrize("opens_at", [0, 1])
def test_every_lap_from_a_start_has_the_same_keyframes_and_so_has_its_take(
    start, write, fx, tmp_path, opens_at
):
    earlier = '[[scenes]]\neffect = "none"\n' * opens_at
    scenes = f'[[scenes]]\neffect = "marble"\nat = {opens_at}\nkeys.zoom = [[0, 1], [4, 3]]\n'
    head = "start = 2\nduration = 2\nloop = true\nfade = 0\n"
    path = write("a.toml", f'{head}{earlier}{scenes}[[scenes]]\neffect = "none"\nat = 3')
    session = start(path)
    session.start_take(take := tmp_path / "a.jsonl")
    settle(session, 4.5)  # a take begins at 0, so this is half a second into the second lap
    session.end_take()
    (replay := fx(take, size=(8, 8))).advance(4.5)
    zoom = pytest.approx(1 + (2.5 - opens_at) / 2, abs=0.02)
    assert session.renderer.live("zoom") == zoom and replay.live("zoom") == zoom


def test_dotted_values_of_the_show_go_in_one_save(start, write):
    lines = 'keys."show.fade" = [[0, 1], [9, 2]]\nkeys."show.bpm" = [[0, 90], [9, 99]]\n'
    layer = '[[layers]]\neffect = "text:A"\nparams.colour = "red"\nparams.size = 0.3\n'
    session = start(path := write("a.toml", f'{lines}{layer}[[scenes]]\neffect = "none"'))
    text = load("none", layers=["text:A"]).scene.parts["text"].values
    session.run(
        "set", {"show.fade": 1, "show.bpm": 0} | {f"text.{key}": text[key] for key in ("colour", "size")}
    )
    save_over(session, path)
    assert "keys" not in path.read_text() and "red" not in path.read_text()
    assert load(path).parameters.changes_from(session.show.parameters) == {}


def test_a_reopened_scene_is_still_on_its_preset(session, start, tmp_path):
    session.run("add_scene", presets_of("tunnel")["inferno"])
    on_scene(session, 4, "set", {"speed": 0.1})
    on_scene(session, 3, "rename", "mine")
    save(session, path := tmp_path / "again.toml")
    on_scene(session, 3, "preset", "sky")
    save(session, path)
    third, fourth = (slot.scene for slot in start(path).document.slots[2:])
    assert (third.file.stem, fourth.file.stem) == ("sky", "inferno")
    assert is_as(third, preset_of(third)) and fourth.changes_from(preset_of(fourth)) == {"speed": 0.1}


def test_a_scene_that_is_warming_up_still_comes_on_when_the_list_changes(session):
    session.cue(3, pytest.fail)
    assert session.cueing.chosen
    on_scene(session, 1, "duplicate")
    settle(session)
    assert names(session)[session.show.current - 1] == "gilded"


def test_a_titles_keys_are_saved_with_nothing_beside_them(session, tmp_path):
    session.run("add_layer", SHOW_LAYERS, "text:HI", {"layer.reveal": Setting(keyframes=[[1, 0], [2, 1]])})
    save(session, path := tmp_path / "titled.toml")
    assert path.read_text().count("reveal") == 1
    assert load(path).parameters.changes_from(session.show.parameters) == {}


@pytest.mark.parametrize("with_its_track", [True, False])
def test_saving_over_another_show_keeps_none_of_its_music(session, write, tmp_path, with_its_track):
    kick_track(tmp_path / "old.wav", [0], 3)
    path = write("other.toml", 'audio = "old.wav"\nbpm = 99\naudio_start = 1\n[[scenes]]\neffect = "none"')
    with pytest.raises(InputError, match="exists"):
        session.performance.saver.save(path, False, with_its_track)
    session.performance.saver.save(path, False, with_its_track)
    session.performance.saver.update(waits=True)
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


def test_a_shared_value_stays_shared_until_one_scene_differs(start, write):
    session = start(path := write("a.toml", SHARED))
    session.run("set", {"show.bpm": 90})
    with pytest.raises(InputError, match="exists"):
        save(session, path)
    save(session, path)
    assert path.read_text().count("zoom = 3  # for all") == path.read_text().count("zoom") == 1
    session.paused = True
    session.cue(3)
    session.run("set", {"zoom": 1})
    save(session, path)
    show = load(path)
    assert [scene.values.get("zoom") for scene in show.scenes.values()] == [None, 3, 1]
    assert show.parameters["bpm"] == 90 and path.read_text().count("polish") == 1


def test_comments_in_a_shows_own_layers_and_values_outlast_an_edit_of_them(start, write):
    own = '[keys]\n"show.master" = [[0, 0], [1, 1]]  # fade in\n\n# The title\n[[layers]]\n'
    own += 'effect = "text:a"  # its words\nopacity = 0.5  # faint\n\n[[scenes]]\neffect = "none"\n'
    session = start(path := write("own.toml", own))
    session.run("set", {"text.layer.opacity": 0.25})
    with pytest.raises(InputError, match="exists"):
        save(session, path)
    save(session, path)
    assert all(note in path.read_text() for note in ("fade in", "The title", "its words", "0.25  # faint"))


@pytest.mark.parametrize(
    ("table", "preset"),
    [
        ('file = "onyx"', "default"),
        ('file = "onyx"', None),
        ('effect = "tunnel"\npreset = "vortex"', "default"),
    ],
)
def test_a_named_scene_that_left_a_built_in_preset_opens_without_it(start, write, table, preset):
    session = start(path := write("a.toml", f'[[scenes]]\n{table}\nname = "opener"'))
    session.run("preset", preset or write("mine.toml", 'effect = "tunnel"\nparams.speed = 2'))
    settle(session)
    save_over(session, path)
    reopened = start(path)
    assert reopened.scene.energy is None and names(reopened) == ["opener"]
    assert is_as(reopened.scene, session.scene) and not preset_of(reopened.scene).tweaks


def test_a_table_that_names_the_default_preset_stays(start, write):
    text = 'version = 3\n[[scenes]]\neffect = "tunnel"\npreset = "default"  # plain\n'
    save_over(start(path := write("a.toml", text)), path)
    assert path.read_text().startswith(text)
