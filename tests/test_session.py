"""The live side, without a window."""

import shlex
import socket
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from demofx import DemofxError, InputError, limits
from demofx.clock import SECOND
from demofx.live.governor import Governor
from demofx.live.osc import OscListener, parse_address
from demofx.live.reloader import Reloader
from demofx.live.session import Session
from demofx.loading import load_scene
from demofx.scene import Pointer, Scene
from helpers import FIXTURES, QUADRANTS, eventually, free_port, isf


@pytest.fixture
def session(ctx):
    with closing(Session(ctx, Scene("trails"), (48, 32), 1, False, lambda _: None)) as opened:
        yield opened


def test_switching_and_back_keeps_the_tweaks(session):
    session.set({"waves": 2})
    session.switch("trails", classic=True)
    session.switch("smoke")
    assert session.scene.classic
    session.switch("trails", classic=False)
    assert session.renderer.values["waves"] == 2


def test_unsaved_tweaks_are_printed_before_they_are_lost(session, capsys, tmp_path):
    session.set({"waves": 2, "palette": "red,#0000ff"})
    session.reseed(4)
    session.choose_preset("gold")
    line = capsys.readouterr().out.splitlines()[-1]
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
    session.close()
    assert capsys.readouterr().out.splitlines()[1:] == ["demofx smoke --seed 4 --set swirl=2.0"]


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
    assert session.scene.effect == "tunnel"
    session.drop(write("white.txt", isf("void main() { gl_FragColor = vec4(1.0); }")))
    assert session.renderer.read().min() == 255


def test_a_take_is_on_disk_as_it_goes_and_ends_with_its_effect(session, still, tmp_path):
    session.advance(0.05)
    session.start_take(take := tmp_path / "a.jsonl")
    session.choose_preset("laser")
    for _ in range(40):
        session.advance(0.047)
    assert session.renderer.time - load_scene(take).length < SECOND
    picture, length = session.renderer.read(), session.renderer.time
    session.switch("smoke")
    assert not session.recorder and load_scene(take).length == length
    assert np.array_equal(still(take, length / SECOND), picture)


def test_the_mouse_does_not_disturb_a_take_that_is_playing(session, still):
    session.open(load_scene(FIXTURES / "version1.jsonl"))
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


def test_osc(session, write):
    port = free_port()
    with (
        closing(OscListener(str(port), lambda: None)) as osc,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):

        def send(*messages):
            bundle = OscBundleBuilder(IMMEDIATELY)
            for message in messages:
                bundle.add_content(build_msg(*message))
            sender.sendto(bundle.build().dgram, ("127.0.0.1", port))

        def until(condition):
            eventually(lambda: osc.deliver(session) and condition())

        send(
            ("/param/waves", 99.0),
            ("/param/background", [2.0, 0.5, -1.0]),
            ("/param/fade", float("nan")),
            ("/param/flow", 0),
        )
        until(lambda: session.renderer.values["flow"] == 0)
        assert session.snapshot.params == {"waves": 12, "background": (1, 0.5, 0), "flow": 0}
        send(("/effect", "smoke"), ("/preset", "fire"), ("/param/view", 1))
        until(lambda: session.renderer.values.get("view") == "wind")
        assert session.renderer.values["cooling"] > 0

        session.switch("marble", classic=True)
        file = str(write("a.toml", 'effect = "marble"'))
        send(("/effect", file), ("/preset", file), ("/param/texture", file), ("/param/row_mask", 300))
        until(lambda: session.renderer.values["row_mask"] == 255)
        assert session.snapshot == Scene("marble", True, params={"row_mask": 255})


def test_osc_listens_on_loopback_unless_a_host_is_named():
    assert parse_address("9000") == ("127.0.0.1", 9000) and parse_address("localhost:9") == ("localhost", 9)


def test_the_governor_lowers_the_scale_settles_and_comes_back():
    governor, history = Governor(), []
    for full_scale_cost in [0.03] * 600 + [0.005] * 600:
        work = full_scale_cost * governor.factor**2
        governor.observe(work, max(work, 1 / 60))
        history.append(governor.factor)
    assert set(history[200:600]) == {0.7} and history[-1] == 1


def test_one_hitch_does_not_lower_the_scale():
    governor = Governor()
    for work in [0.005] * 10 + [2.0] + [0.005] * 10:
        governor.observe(work, max(work, 1 / 60))
    assert governor.factor == 1


def test_a_take_stays_small_and_stops_before_it_is_too_large_to_open(session, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TAKE_BYTES", 1000)
    session.start_take(take := tmp_path / "a.jsonl")
    with pytest.raises(DemofxError, match="limit"):
        for millisecond in range(1000):
            session.point(Pointer(millisecond / 1000, 0.5, True))
            if millisecond % 50 == 49:
                session.advance(0.05)
    assert not session.recorder and load_scene(take).length > SECOND // 5


def test_saving_the_open_preset_keeps_its_size(session, write):
    session.drop(preset := write("a.toml", 'effect = "trails"\nsize = "4k"'))
    session.save(preset)
    assert load_scene(preset).size == (3840, 2160)
