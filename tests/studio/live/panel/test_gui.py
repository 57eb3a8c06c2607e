"""The panel is worked with the mouse, in a real window of 1280 x 720. Widgets are found by their names."""

import socket
import tomllib

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg

from demofx.core.clock import SECOND
from demofx.studio.opening.overrides import load
from helpers import eventually, flat, free_port, kick_track, song

pytestmark = pytest.mark.slow

KNOB = flat("red, 0, 0, 1", INPUTS=[{"NAME": "red", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1}])
MIDDLE = (840, 260)  # of the picture, beside the panel


@pytest.fixture
def panel(play):
    def opened(line, is_paused=True, **options):
        window = play(line, finds_widgets=True, **options)
        if is_paused:
            window.pause()
        window.show_panel()
        return window

    return opened


@pytest.fixture
def colours(write):
    for name, colour in (("red", "1, 0, 0, 1"), ("blue", "0, 0, 1, 1")):
        write(f"{name}.fs", flat(colour))
    return "red.fs blue.fs"


def shown(window):
    return tuple(window.seen(MIDDLE)[-1, -1].tolist())


def send(port, address, value=()):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.sendto(build_msg(address, value).dgram, ("127.0.0.1", port))


def test_a_show_of_three_scenes_is_built_saved_and_opens_the_same(panel, colours, tmp_path):
    def on_timeline(seconds):
        return window.place("deck/seek", seconds / 24)

    song(tmp_path / "a.wav", (12, True))
    window = panel(f"{colours} --audio a.wav")
    window.click("Scenes", "Add a scene", "Black", "scene 3/up", "scene 1/Duplicate")
    window.click("scene 4/×", "Undo", "scene 3/×")
    window.enter("scene 2/name", "title")
    assert not window.find("scene 2/Start")
    window.click("scene 2/Timing", "scene 3/Timing")
    window.enter("scene 2/Start", "7")
    window.enter("scene 3/Start", "0:15")
    window.enter("scene 3/Fade", "0")
    window.click("scene 2/transition", "scene 2/transition/smoke")
    left, top, right, bottom = map(round, window.find("deck/seek")["box"])
    eventually(
        lambda: window.seen((right, bottom))[top + 20 :, left:, 0].mean() > 60
    )  # the wave, and so the bars
    window.point_at("cut 2")
    window.act("mousedown", 1)
    window.act("mousemove", *on_timeline(8.4), "mouseup", 1)  # in one frame, as with a quick hand
    window.click("scene 2/Preview", "Layers", "scene.layers/Add a layer", "Text")
    (x, y), corner = window.place("text.position"), window.place("text.size")
    window.point_at("text.size")
    window.act("mousedown", 1)
    window.act("mousemove", (x + corner[0]) // 2, (y + corner[1]) // 2, "mouseup", 1)
    window.point_at("text.position")
    window.act("mousedown", 1)
    window.act("mousemove", x - 160, y - 115, "mouseup", 1)
    window.click("Scenes")
    window.enter("Scenes/name", "new/set")
    file = eventually(lambda: next(tmp_path.glob("new/set.toml"), None))
    window.click("deck/seek")
    eventually(lambda: file.stat().st_size and not window.find("Go"))  # the preview has come on
    assert "not saved" not in window.quit()

    show = load(file)
    assert [show.name_of(number) for number in show.scenes] == ["red", "title", "blue"]
    assert [time / SECOND for time in show.times.values()] == pytest.approx([0, 15, 8], abs=0.03)
    assert (show.cues[2].transition, show.cues[3].fade, show.audio) == ("smoke", 0, str(tmp_path / "a.wav"))
    assert [*show.scenes[2]["text.position"], show.scenes[2]["text.size"]] == pytest.approx(
        [0.3, 0.25, 0.15], abs=0.02
    )

    saved, stamp, window = file.read_text(), file.stat().st_mtime_ns, panel("new/set.toml --start 12")
    window.click("Scenes", "Save show", "Replace it?")
    eventually(lambda: file.stat().st_mtime_ns != stamp)
    assert "Traceback" not in window.quit() and file.read_text() == saved


def test_the_projector_has_only_the_scene_on_the_air_while_another_is_edited(play, colours):
    def projected():
        return {tuple(pixel) for pixel in window.seen((320, 900))[720:].reshape(-1, 3).tolist()}

    def has_white():
        return window.seen((1100, 300))[200:, 600:, 1].max() == 255

    window = play(f"{colours} --projector --size 320x180", finds_widgets=True)
    window.xdotool("windowmove", window.xdotool("search", "--name", "^demofx projector$").strip(), 0, 720)
    eventually(lambda: window.has_panel and projected() == {(255, 0, 0)})
    window.click("2 blue", button=3)
    eventually(lambda: shown(window) == (0, 0, 255))
    window.click("Layers", "show.scene.layers/Add a layer", "Text")
    eventually(lambda: projected() != {(255, 0, 0)} or has_white())
    assert projected() == {(255, 0, 0)}
    window.click("Blackout")
    eventually(lambda: projected() == {(0, 0, 0)})
    assert has_white()
    window.click("Blackout")
    window.slide("crossfader/slider", 0.5)
    eventually(lambda: all(red and blue for red, _, blue in projected()))
    window.slide("crossfader/slider", 1.1)
    eventually(lambda: {(0, 0, 255), (255, 255, 255)} <= projected())


def test_a_shader_is_broken_and_mended_in_the_preview_and_then_goes_on_the_air(panel, colours, write):
    def has_a_failure():
        part = window.seen((700, 520))[440:, 400:]
        return ((part[..., 0] > 200) & (part[..., 1] < 140)).any()

    window = panel(colours, is_paused=False)
    window.click("Scenes", "scene 2/Preview")
    eventually(lambda: shown(window) == (0, 0, 255))
    write("blue.fs", flat("0, oops, 1, 1"))
    eventually(has_a_failure)
    write("blue.fs", flat("0, 1, 0, 1"))
    eventually(lambda: shown(window) == (0, 255, 0))
    eventually(lambda: not has_a_failure(), 5)
    window.click("Go")
    eventually(lambda: not window.find("Go") and shown(window) == (0, 255, 0))


def test_a_drag_and_a_typed_name_belong_to_the_scene_that_they_began_on(panel, write, tmp_path):
    def cut_to(number):
        send(port, "/scene", number)
        eventually(lambda: f"{'ab'[number - 1]}.fs" in window.title)
        window.act("mousemove_relative", 0, 1)

    write("a.fs", KNOB), write("b.fs", KNOB)
    window = panel(f"a.fs b.fs --set show.fade=0 --auto --osc {(port := free_port())}", is_paused=False)
    window.point_at("red/slider")
    window.act("mousedown", 1)
    cut_to(2)
    window.act("mousemove", *window.place("red/slider", 1.2))
    window.act("mouseup", 1)
    assert shown(window) == (0, 0, 0)
    window.click("deck/Auto in *")
    window.place("deck/Auto")
    window.click("Look/name")
    window.act("type", "mine")
    assert window.find("Auto in 30 s")
    cut_to(1)
    window.act("key", "Return")
    saved = eventually(lambda: next(tmp_path.glob("config/demofx/presets/mine.toml"), None))
    assert shown(window) == (255, 0, 0) and load(saved).scene.definition.effect.endswith("b.fs")


def test_a_look_is_found_saved_and_is_there_in_another_folder(panel, tmp_path):
    window = panel("marble")
    window.click("lava", "Variations", "palette/Lock")
    x, y = window.place("variation 1")
    eventually(lambda: window.seen((x + 20, y + 20))[-30:, -40:].std(axis=(0, 1)).max() > 20, 60)
    window.click("variation 1", "Remember", "Reset")
    window.slide("morph", 1.1)
    window.enter("Look/name", "found")
    saved = eventually(lambda: next(tmp_path.glob("config/demofx/presets/found.toml"), None))
    assert "Unsaved" not in window.quit()
    changes = load(saved).scene.changes_from(load("marble", preset="lava").scene)
    assert len(changes) > 3 and "palette" not in changes

    (elsewhere := tmp_path / "elsewhere").mkdir()
    window = panel("trails", cwd=elsewhere)
    window.enter("search", "found")
    window.click("presets/found")
    eventually(lambda: "marble" in window.title)
    window.place("1 marble"), window.place("4 found")
    assert not window.find("zoom/×")
    window.slide("zoom/slider", 0.1)
    window.click("zoom/×")
    window.act("key", "ctrl+z")
    window.place("zoom/×")
    window.act("key", "ctrl+shift+z")
    assert not window.find("zoom/×") and "Unsaved" not in window.quit()


def test_palettes_and_textures_are_chosen_by_their_pictures_and_the_panel_can_be_widened(panel):
    window = panel("marble")
    window.click("palette/palette", "palettes/ice")
    window.act("key", "Escape")
    window.click("texture/pictures", "pictures/bricks")
    window.act("key", "Escape")
    narrow = window.place("zoom/typed")[0]
    window.slide("edge", 25)
    assert window.place("zoom/typed")[0] > narrow + 100
    assert "--set texture=bricks --set palette=ice" in window.quit()


def test_one_choice_makes_a_layer_a_title_that_comes_and_goes(panel, colours):
    window = panel("red.fs --layer text:LIVE")
    window.click("Layers", "text/text", "title", "title/smoke")
    eventually(lambda: window.seen((1280, 500))[100:, 400:, 1].max() < 200)  # it has not come yet
    layer = tomllib.loads(window.quit().partition("\nversion")[2].partition("\n")[2])["layers"][0]
    times, shares = np.transpose(layer["keys"]["layer.reveal"] + layer["keys"]["layer.leave"])
    assert layer["transition"] == "smoke" and shares.tolist() == [0, 1, 0, 1]
    assert times - times[0] == pytest.approx([0, 3, 8, 11], abs=0.02)


def test_a_plain_start_invites_music_and_its_playlist_is_under_the_picture(play, tmp_path):
    (tmp_path / "Music").mkdir()
    for name in ("first", "second", "third"):
        kick_track(tmp_path / f"Music/{name}.wav", [0], 200)
    window = play("--classic", finds_widgets=True)
    window.click("Choose a song...")
    window.enter("Choose the music/path", "Music/first.wav")
    eventually(lambda: "auto" in window.title and not window.find("Not now"))
    window.show_panel()
    window.place("deck/first"), window.place("5 abyss")
    window.click("Playlist", "Open a folder...", "Choose the music/path")
    window.act("type", "Music\n")
    window.click("Choose this folder", "Next track")
    window.place("deck/second")
    window.click("Playlist", "playlist/first")
    window.place("deck/first")
    assert "Traceback" not in window.quit()


def test_a_first_start_says_how_to_open_the_panel_and_nothing_listens_until_it_is_chosen(play, colours):
    def has_a_hint():
        return window.seen((300, 720))[660:, :, 1].max() > 200

    def is_blacked_out():
        send(port, "/blackout", 1)
        return "blackout" in window.title

    window, port = play(colours, is_first=True, finds_widgets=True), free_port()
    eventually(has_a_hint)
    window.show_panel()
    window.click("Sound")
    window.enter("osc", str(port))
    assert not is_blacked_out()
    window.click("Listen for OSC on")
    eventually(is_blacked_out)
    window.quit()
    window = play(colours, is_first=True)
    eventually(lambda: np.array_equal(window.seen((9, 9))[8, 8], (255, 0, 0)))
    assert not has_a_hint()


def test_collecting_lists_files_first_and_names_in_any_script_are_shown(panel, write, tmp_path):
    def picture_of(name):
        left, top, right, bottom = map(round, window.find(name)["box"])
        return window.seen((right, bottom))[top:, left:]

    write(
        "out/show.toml",
        '[[scenes]]\neffect = "../a.fs"\nname = "بيت"\n[[scenes]]\neffect = "none"\nname = "???"',
    )
    write("a.fs", flat("1.0"))
    window = panel("out/show.toml --size 1280x720")
    window.click("Scenes", "Collect")
    # A missing letter is drawn as a question mark.
    assert not np.array_equal(picture_of("scene 1/name"), picture_of("scene 2/name"))
    window.click("Save show", "Replace it?")
    window.place("Copy them and save")
    assert not (tmp_path / "out/media").exists()
    window.click("Copy them and save")
    eventually(lambda: "media/a.fs" in (tmp_path / "out/show.toml").read_text(encoding="utf-8"))
    eventually(lambda: window.has_panel)
    window.quit()


def test_the_inspector_covers_the_picture_with_a_watched_value_until_its_tab_is_left(panel, write):
    write("a.glsl", "void mainImage(out vec4 c, vec2 p) { watch(sqrt(-p.x)); c = vec4(0, 1, 0, 1); }")
    window = panel("a.glsl", is_paused=False)
    window.click("Inspect", "maps/watch")
    eventually(lambda: shown(window) == (255, 0, 255))
    window.click("Full size", "Look")
    eventually(lambda: shown(window) == (0, 255, 0))
