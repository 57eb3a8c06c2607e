"""A set is built with the mouse, in a real window of 1280 x 720."""

import socket
import tomllib

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg

from demofx.core.clock import SECOND
from demofx.studio.opening.overrides import load
from helpers import eventually, flat, free_port, song

pytestmark = pytest.mark.slow

LAYERS_TAB, SET_TAB, SOUND_TAB = (100, 46), (150, 46), (215, 46)
NAME, PREVIEW, UP, DUPLICATE, REMOVE = 125, 220, 272, 325, 352  # across a scene's first row
AT, FADE, BY = 62, 150, 280  # and its second
UNDO, SHOW_NAME, SAVE_SHOW, ADD_A_SCENE = (305, 20), (90, 73), (222, 73), (100, 99)
ADD_A_LAYER, TEXT_LAYER = (150, 118), (60, 226)
FIRST_LAYER, AS_A_TITLE, BY_SMOKE, GO = (150, 99), (250, 125), (180, 194), (706, 41)


def row(number, x, second=False):
    return x, 72 + 58 * number + 26 * second


def on_timeline(seconds, length=24):
    return round(386 + 882 * seconds / length), 522


@pytest.fixture
def colours(write):
    for name, colour in (("red", "1, 0, 0, 1"), ("blue", "0, 0, 1, 1")):
        write(f"{name}.fs", flat(colour))
    return "red.fs blue.fs"


def test_a_show_of_three_scenes_is_built_saved_and_opens_the_same(play, colours, tmp_path):
    def has_the_title_in_its_corner():
        return (window.seen((720, 122))[121, 600:].min(axis=1) > 250).any()

    song(tmp_path / "a.wav", (12, True))
    window = play(f"{colours} --audio a.wav")
    window.pause()
    window.show_panel()
    window.click(SET_TAB, ADD_A_SCENE, (60, 206), row(3, UP), row(1, DUPLICATE))
    window.click(row(4, REMOVE), UNDO, row(3, REMOVE))
    window.enter(row(2, NAME), "title")
    window.enter(row(2, AT, True), "7")
    window.enter(row(3, AT, True), "0:15")
    window.enter(row(3, FADE, True), "0")
    window.click(row(2, BY, True), (BY, 322))
    eventually(lambda: window.seen((700, 540))[512:535, 400:700, 0].mean() > 60)  # the wave, and so the bars
    window.point_at(on_timeline(3))
    window.point_at(on_timeline(7), patience=20)
    # The move and the release come in one frame, as with a quick hand.
    window.xdotool("mousedown", 1, "sleep", 0.3, "mousemove", *on_timeline(8.4), "mouseup", 1)
    eventually(lambda: window.seen((on_timeline(8)[0] + 2, 495))[-1, -3:, 0].max() > 200)
    window.click(row(2, PREVIEW))
    eventually(lambda: window.seen((1270, 470))[300:, 1000:, 1].max() > 80)  # the label "on the air"
    window.click(LAYERS_TAB, ADD_A_LAYER, TEXT_LAYER)
    eventually(lambda: window.seen((1000, 242))[241, 670:1000].min(axis=1).max() > 250)
    window.point_at((990, 328), patience=20)
    window.drag((990, 328), (950, 306), (909, 284), pause=0.2)
    eventually(lambda: window.seen((990, 328))[-1, -1, 1] == 0)  # the handle has left its first place
    window.point_at((1100, 150))
    eventually(lambda: window.seen((909, 285))[-1, -1, 2] > 200)  # and has gone blue
    window.point_at((828, 241))
    eventually(lambda: window.seen((909, 285))[-1, -1, 2] < 200)
    window.drag((828, 241), (760, 200), (656, 121), pause=0.2)
    eventually(has_the_title_in_its_corner)
    window.click(SET_TAB)
    window.enter(SHOW_NAME, "new/set")
    window.click(on_timeline(12))
    file = eventually(lambda: next(tmp_path.glob("new/set.toml"), None))
    # The preview has come on.
    eventually(lambda: file.stat().st_size and window.seen((1000, 40))[15, 560, 0] == 255)
    assert "not saved" not in window.quit()

    show = load(file)
    assert [show.name_of(number) for number in show.scenes] == ["red", "title", "blue"]
    assert [time / SECOND for time in show.times.values()] == pytest.approx([0, 15, 8], abs=0.03)
    assert (show.cues[2].transition, show.cues[3].fade, show.audio) == ("smoke", 0, str(tmp_path / "a.wav"))
    assert [*show.scenes[2]["text.position"], show.scenes[2]["text.size"]] == pytest.approx(
        [0.3, 0.25, 0.15], abs=0.02
    )

    saved, window = file.read_text(), play("new/set.toml --start 12")
    window.pause()
    window.show_panel()
    eventually(has_the_title_in_its_corner)
    stamp = file.stat().st_mtime_ns
    window.click(SET_TAB, SAVE_SHOW, SAVE_SHOW)
    eventually(lambda: file.stat().st_mtime_ns != stamp)
    assert "Traceback" not in window.quit() and file.read_text() == saved


def test_the_projector_has_only_the_scene_on_the_air_while_another_is_edited(play, colours):
    def projected():
        return {tuple(pixel) for pixel in window.seen((320, 900))[720:].reshape(-1, 3).tolist()}

    def previewed():
        return window.seen((1100, 300))[200:, 600:]

    window = play(f"{colours} --projector --size 320x180")
    window.xdotool("windowmove", window.xdotool("search", "--name", "^demofx projector$").strip(), 0, 720)
    eventually(lambda: window.has_panel and projected() == {(255, 0, 0)})
    window.click(SET_TAB, row(2, PREVIEW))
    eventually(lambda: (previewed() == (0, 0, 255)).all())
    window.click(LAYERS_TAB, ADD_A_LAYER, TEXT_LAYER)
    eventually(lambda: projected() != {(255, 0, 0)} or previewed()[..., 1].max() == 255)
    assert projected() == {(255, 0, 0)}
    window.xdotool("key", "b")
    eventually(lambda: projected() == {(0, 0, 0)})
    assert previewed()[..., 1].max() == 255
    window.xdotool("key", "b")
    window.drag((550, 41), (580, 41), (610, 41), pause=0.2)
    eventually(lambda: all(red and blue for red, _, blue in projected()))
    window.drag((610, 41), (650, 41), (720, 41), pause=0.2)
    eventually(lambda: {(0, 0, 255), (255, 255, 255)} <= projected())


def test_a_shader_is_broken_and_mended_in_the_preview_and_then_goes_on_the_air(play, colours, write):
    def has_red(left, top, right, bottom):
        part = window.seen((right, bottom))[top:, left:]
        return ((part[..., 0] > 200) & (part[..., 1] < 140)).any()

    message, scene_name = (400, 440, 700, 520), (520, 645, 600, 665)
    window = play(colours)
    window.show_panel()
    window.click(SET_TAB, row(2, PREVIEW))
    eventually(lambda: tuple(window.seen((700, 200))[-1, -1]) == (0, 0, 255))
    write("blue.fs", flat("0, oops, 1, 1"))
    eventually(lambda: has_red(*message))
    write("blue.fs", flat("0, 1, 0, 1"))
    eventually(lambda: tuple(window.seen((700, 200))[-1, -1]) == (0, 255, 0))
    eventually(lambda: not (has_red(*message) or has_red(*scene_name)), 5)
    window.click(GO)
    eventually(lambda: tuple(window.seen((1200, 480))[-1, -1]) == (0, 255, 0))  # where the air's inset was


def test_one_choice_makes_a_layer_a_title_that_comes_and_goes(play, colours):
    window = play("red.fs --layer text:LIVE")
    window.pause()
    window.show_panel()
    window.click(LAYERS_TAB, FIRST_LAYER, AS_A_TITLE, BY_SMOKE)
    eventually(lambda: window.seen((1280, 500))[100:, 400:, 1].max() < 200)  # it has not come yet
    layer = tomllib.loads(window.quit().partition("\nversion")[2].partition("\n")[2])["layers"][0]
    times, shares = np.transpose(layer["keys"]["layer.reveal"])
    assert layer["transition"] == "smoke" and shares.tolist() == [0, 1, 1, 0]
    assert times - times[0] == pytest.approx([0, 3, 8, 11], abs=0.02)


def test_a_first_start_says_how_to_open_the_panel_and_nothing_listens_until_it_is_chosen(
    play, colours, tmp_path
):
    def has_a_hint():
        return window.seen((300, 720))[660:, :, 1].max() > 200

    def is_blacked_out():
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(build_msg("/blackout", 1).dgram, ("127.0.0.1", port))
        return "blackout" in window.title

    window, port = play(colours, is_first=True), free_port()
    eventually(has_a_hint)
    window.show_panel()
    window.click(SOUND_TAB)
    window.enter((260, 475), str(port))
    assert not is_blacked_out()
    window.click((22, 475))
    eventually(is_blacked_out)
    window.quit()
    window = play(colours, is_first=True)
    eventually(lambda: np.array_equal(window.seen((9, 9))[8, 8], (255, 0, 0)))
    assert not has_a_hint()


def test_collecting_lists_files_first_and_names_in_any_script_are_shown(play, write, tmp_path):
    def is_dimmed():
        return not window.has_panel

    write(
        "out/show.toml",
        '[[scenes]]\neffect = "../a.fs"\nname = "بيت"\n[[scenes]]\neffect = "none"\nname = "???"',
    )
    write("a.fs", flat("1.0"))
    window = play("out/show.toml --size 1280x720")
    window.pause()
    window.show_panel()
    window.click(SET_TAB, (300, 73))
    names = (window.seen((180, y + 8))[-16:, 55:] for _, y in (row(1, NAME), row(2, NAME)))
    assert not np.array_equal(*names)  # a missing letter is drawn as a question mark
    window.click(SAVE_SHOW, SAVE_SHOW)
    eventually(is_dimmed)
    assert not (tmp_path / "out/media").exists()
    window.click((380, 519))
    eventually(lambda: "media/a.fs" in (tmp_path / "out/show.toml").read_text(encoding="utf-8"))
    eventually(lambda: not is_dimmed())
    window.quit()
