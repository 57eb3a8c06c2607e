"""The live side, without a window."""

import os
import shlex
import shutil
import socket
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from demofx import InputError
from demofx.core import limits
from demofx.core.clock import SECOND
from demofx.core.events import Pointer
from demofx.live.governor import Governor
from demofx.live.osc import OscListener, parse_address
from demofx.live.reloader import Reloader
from demofx.live.session import Session
from demofx.loading import load
from helpers import FIXTURES, QUADRANTS, eventually, free_port, isf


@pytest.fixture
def session(ctx, caplog):
    caplog.set_level("INFO", "demofx")
    with closing(Session(ctx, load("trails"), (48, 32), 1, False)) as opened:
        yield opened


def test_switching_and_back_keeps_the_tweaks(session):
    session.set({"waves": 2})
    session.switch("trails", "classic")
    session.switch("smoke")
    assert session.scene.look.name == "classic"
    session.switch("trails", "hd")
    assert session.renderer.values["waves"] == 2


def test_unsaved_tweaks_are_printed_before_they_are_lost(session, caplog, tmp_path):
    session.set({"waves": 2, "palette": "red,#0000ff"})
    session.reseed(4)
    session.choose_preset("gold")
    line = caplog.messages[-1].splitlines()[-1]
    assert shlex.split(line) == [
        "demofx",
        "trails",
        "--seed",
        "4",
        "--set",
        "waves=2",
        "--set",
        "palette=#ff0000,#0000ff",
    ]
    session.set({"waves": 1})
    session.save(tmp_path / "a.toml")
    session.switch("smoke")
    session.set({"swirl": 2})
    session.switch("trails")
    caplog.clear()
    session.close()
    assert "\n".join(caplog.messages).splitlines()[1:] == ["demofx smoke --seed 4 --set swirl=2.0"]


def test_a_stall_slows_time_down(session):
    session.advance(30)
    assert session.renderer.time == SECOND // 15


def test_dropping_files(session, tmp_path, write):
    Image.fromarray(QUADRANTS).save(photo := tmp_path / "photo.png")
    with pytest.raises(InputError, match="takes no image"):
        session.drop(photo)
    session.drop(write("a.toml", 'effect = "tunnel"\nclassic = true'))
    session.drop(photo)
    assert session.renderer.values["texture"] == str(photo)
    with pytest.raises(InputError):
        session.drop(write("broken.fs", isf("oops")))
    assert session.scene.look.effect == "tunnel"
    session.drop(write("white.txt", isf("void main() { gl_FragColor = vec4(1.0); }")))
    assert session.renderer.read().min() == 255


def test_a_take_is_on_disk_as_it_goes_and_ends_with_its_effect(session, still, tmp_path):
    session.advance(0.05)
    session.start_take(take := tmp_path / "a.jsonl")
    session.choose_preset("laser")
    for _ in range(40):
        session.advance(0.047)
    assert session.renderer.time - load(take).length < SECOND
    picture, length = session.renderer.read(), session.renderer.time
    session.switch("smoke")
    assert not session.recorder and load(take).length == length
    assert np.array_equal(still(take, length / SECOND), picture)


def test_the_mouse_does_not_disturb_a_take_that_is_playing(session, still):
    session.open(load(FIXTURES / "version1.jsonl"))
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
    session.drop(write("a.toml", preset.format(0)))
    session.set({"live": 9})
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


def test_osc(session, send, write):
    send(
        ("/param/waves", 99.0),
        ("/param/background", [2.0, 0.5, -1.0]),
        ("/param/fade", float("nan")),
        ("/param/flow", 1),
        ("/param/flow", 0),
    )
    assert session.scene.tweaks == {"waves": 12, "background": (1, 0.5, 0), "flow": 0}
    send(("/effect", "smoke"), ("/preset", "fire"), ("/param/view", 1))
    assert session.renderer.values["view"] == "wind" and session.renderer.values["cooling"] > 0

    session.switch("marble", "classic")
    file = str(write("a.toml", 'effect = "marble"'))
    send(("/effect", file), ("/preset", file), ("/param/texture", file), ("/param/row_mask", 300))
    assert (session.scene.look.effect, session.scene.tweaks) == ("marble", {"row_mask": 255})


def test_osc_listens_on_loopback_unless_a_host_is_named():
    assert parse_address("9000") == ("127.0.0.1", 9000) and parse_address("localhost:9") == ("localhost", 9)


def test_the_governor_takes_draft_before_it_lowers_the_scale():
    governor = Governor()
    for _ in range(200):
        governor.observe(0.01 * governor.setting.cost, 1 / 30)
    assert governor.setting == (True, 1)


def test_the_governor_lowers_the_scale_settles_and_comes_back():
    governor, history = Governor("full"), []
    for full_scale_cost in [0.03] * 600 + [0.005] * 600:
        work = full_scale_cost * governor.setting.factor**2
        governor.observe(work, max(work, 1 / 60))
        history.append(governor.setting.factor)
    assert set(history[200:600]) == {0.7} and history[-1] == 1


def test_one_hitch_does_not_lower_the_scale():
    governor = Governor()
    for work in [0.005] * 10 + [2.0] + [0.005] * 10:
        governor.observe(work, max(work, 1 / 60))
    assert governor.setting == (False, 1)


def test_a_take_stays_small_and_stops_before_it_is_too_large_to_open(session, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(limits, "TAKE_BYTES", 1000)
    session.start_take(take := tmp_path / "a.jsonl")
    for millisecond in range(1000):
        session.point(Pointer(millisecond / 1000, 0.5, True))
        if millisecond % 50 == 49:
            session.advance(0.05)
    assert not session.recorder and load(take).length > SECOND // 5
    assert [record.levelname for record in caplog.records if "limit" in record.message] == ["ERROR"]


def test_saving_the_open_preset_keeps_its_size(session, write):
    session.drop(preset := write("a.toml", 'effect = "trails"\nsize = "4k"'))
    with pytest.raises(InputError, match="exists"):
        session.save(preset)
    session.save(preset)
    assert load(preset).size == (3840, 2160)


def asks(session, path):
    try:
        session.save(path)
    except InputError:
        return True
    return False


def test_a_preset_is_replaced_unasked_only_if_this_scene_last_wrote_it(session, tmp_path, write):
    look = tmp_path / "look.toml"
    assert [asks(session, look), asks(session, look)] == [False, False]
    session.switch("smoke")
    assert [asks(session, look), asks(session, look), asks(session, look)] == [True, False, False]
    session.switch("trails")
    assert asks(session, look) and load(look).scene.look.effect == "smoke"
    session.switch("smoke")
    write("look.toml", look.read_text() + "# a note from an editor")
    assert asks(session, look)


def test_the_question_lapses_when_the_scene_or_the_file_changes(session, write):
    look = write("look.toml", "precious")
    changes = (
        lambda: session.switch("smoke"),
        lambda: session.choose_preset("fire"),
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
    session.set({"waves": 2})
    take.unlink() if is_deleted else take.rename(tmp_path / "b.jsonl")
    session.set({"waves": 3})
    session.end_take()
    (kept,) = tmp_path.iterdir()
    assert [event.values for event in load(kept).events] == [{"waves": 2}, {"waves": 3}, None]


def test_a_renamed_texture_does_not_lock_the_user_out(session, tmp_path, caplog):
    for name in ("a.png", "map.png"):
        Image.fromarray(QUADRANTS).save(tmp_path / name)
    session.switch("marble", "classic")
    session.set({"texture": tmp_path / "a.png", "xmap": tmp_path / "map.png", "row_mask": 255})
    session.switch("trails")
    (tmp_path / "a.png").rename(tmp_path / "b.png")
    session.switch("marble")
    assert session.scene.tweaks == {"xmap": str(tmp_path / "map.png"), "row_mask": 255}
    assert "a.png" in caplog.text


def test_reload_outlives_a_folder_that_is_deleted_and_made_again(session, write):
    def reloaded(done):
        eventually(lambda: reloader.update() and done())

    def flat(level):
        return write(
            "shaders/a.fs", isf(f"void main() {{ gl_FragColor = vec4(vec3({level}.0 / 255.0), 1); }}")
        )

    session.drop(shader := flat(0))
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        shutil.rmtree(shader.parent)
        reloaded(lambda: reloader.error)
        for level in (1, 20):
            flat(level)
            reloaded(lambda level=level: session.renderer.read()[0, 0, 0] == level)
        assert reloader.error is None


def test_a_missing_textures_error_goes_with_the_texture(session, tmp_path):
    Image.fromarray(QUADRANTS).save(photo := tmp_path / "a.png")
    session.open(load("tunnel", classic=True, params={"texture": str(photo)}))
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        photo.rename(tmp_path / "b.png")
        eventually(lambda: reloader.update() and reloader.error)
        session.drop(tmp_path / "b.png")
        eventually(lambda: reloader.update() and not reloader.error)


@pytest.fixture
def send(session):
    """Sends messages in one bundle, so that they arrive between the same two frames."""
    port = free_port()
    with (
        closing(OscListener(str(port), lambda: None)) as osc,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):

        def send_and_deliver(*messages):
            bundle = OscBundleBuilder(IMMEDIATELY)
            for message in messages:
                bundle.add_content(build_msg(*message))
            sender.sendto(bundle.build().dgram, ("127.0.0.1", port))
            eventually(lambda: osc.deliver(session))
            return osc

        yield send_and_deliver


@pytest.mark.parametrize("kind", ["event", "bool"])
def test_a_buttons_press_and_release_between_two_frames_is_seen(session, send, write, kind):
    body = "void main() { gl_FragColor = vec4(flash); }"
    session.drop(write("a.fs", isf(body, INPUTS=[{"NAME": "flash", "TYPE": kind}])))
    osc, seen = send(("/param/flash", 1.0), ("/param/flash", 0.0)), []
    for _ in range(2):
        session.advance(1 / 60)
        seen.append(session.renderer.read()[0, 0, 0])
        osc.deliver(session)
    assert seen == [255, 0]


@pytest.mark.parametrize("channels", [[255, 136, 0], [255.0, 136.0, 0.0], [300, 136.0001, -4]])
def test_osc_reads_a_colour_as_set_does(session, send, channels):
    send(("/param/background", channels))
    assert session.renderer.values["background"] == pytest.approx((1, 136 / 255, 0), abs=1e-5)


def test_failures_during_an_osc_change_are_logged(session, send, tmp_path, monkeypatch, caplog):
    session.start_take(tmp_path / "a.jsonl")
    monkeypatch.setattr(limits, "TAKE_BYTES", 0)
    for _ in range(2):
        osc = send(("/param/waves", 2), ("/param/palette", "embre"))
    assert session.renderer.values["waves"] == 2 and not session.recorder and "'ember'" in osc.refusal
    assert [record.levelname for record in caplog.records] == ["ERROR", "WARNING"]
