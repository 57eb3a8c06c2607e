"""The live path, on a pipe that ffmpeg feeds in real time."""

import json
import os
import subprocess
import time
from contextlib import ExitStack

import numpy as np
import pytest

from demofx import InputError
from demofx.studio.live.remote.osc_addresses import carry_out
from demofx.studio.sources import camera
from demofx.studio.sources.camera_device import named_in
from helpers import eventually, flat, notices, require

RED_THEN_BLUE = "color=red:s=32x36:r=30[a];color=blue:s=32x36:r=30[b];[a][b]hstack"


@pytest.fixture
def pipe(tmp_path):
    if not hasattr(os, "mkfifo"):
        pytest.skip("it needs a named pipe")
    os.mkfifo(tmp_path / "feed")
    return tmp_path / "feed"


@pytest.fixture
def plug_in(pipe):
    require("ffmpeg")
    with ExitStack() as stack:

        def start():
            command = ["ffmpeg", "-v", "quiet", "-y", "-re", "-f", "lavfi", "-i", RED_THEN_BLUE]
            process = stack.enter_context(
                subprocess.Popen([*command, "-f", "yuv4mpegpipe", pipe], stdin=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        yield start


def test_it_is_mirrored_shared_and_taken_up_again_and_no_frame_waits(fx, pipe, plug_in, caplog):
    source = f"camera:{pipe}"
    renderer = fx(flat("0, 1, 0, 1"), size=(64, 36), layers=[source, source], is_live=True)

    def left():
        renderer.advance(1 / 30)
        return "rgb"[renderer.read()[18, 8, :3].argmax()]

    assert left() == "g" and len(camera._feeds) == 1
    device = plug_in()
    eventually(lambda: left() == "b")
    renderer.set({"camera2.mirror": False})
    assert left() == "r"
    device.kill()
    eventually(lambda: left() == "g")
    eventually(lambda: any("waiting for it" in notice for notice in notices(caplog)))
    plug_in()
    eventually(lambda: left() == "r")
    renderer.close()
    assert not camera._feeds


@pytest.mark.slow
def test_one_that_stalls_is_opened_again(fx, pipe, plug_in, caplog):
    device = plug_in()
    renderer = fx("trails", size=(64, 36), layers=[f"camera:{pipe}"])
    assert renderer.read()[18, 8, 2] > 200  # a still waits for the first picture
    device.send_signal(19)  # SIGSTOP
    began = time.perf_counter()
    eventually(lambda: notices(caplog))
    assert time.perf_counter() - began > 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", 'effect = "smoke"\nparams.stir = " Camera:x"'),
        ("a.toml", 'effect = "trails"\nlayers = ["camera"]'),
        ("a.toml", 'effect = "marble"\nkeys.texture = [[0, "clouds"], [0.01, "camera"]]'),
        ("a.toml", 'layers = ["text:a"]\n[params]\n"show.text" = "camera"\n[[scenes]]\neffect = "trails"'),
        ("a.jsonl", '{"effect": "marble"}\n{"t": 0, "set": {"texture": "camera"}}'),
        ("a.jsonl", '{"effect": "marble"}\n{"t": 0, "set": {"scene.layers": ["camera"]}}'),
        ("a.glsl", '#iChannel0 "camera"\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }'),
    ],
)
def test_no_file_opens_one(fx, write, monkeypatch, name, text):
    monkeypatch.setattr(camera, "_Feed", lambda name: pytest.fail("a camera was opened"))
    try:
        renderer = fx(write(name, text), size=(8, 8))
    except InputError as error:
        assert "camera" in str(error) or "text" in str(error)
    else:
        renderer.advance(0.05)
        assert np.isfinite(renderer.read()).all()


def test_osc_opens_none_and_a_take_says_that_it_holds_no_picture(start, pipe, plug_in, tmp_path, caplog):
    plug_in()
    session = start("marble")
    with pytest.raises(InputError, match="not a built-in"):
        carry_out(session.performance, "/param/texture", ["camera"])
    session.run("set", {"texture": f"camera:{pipe}"})
    session.start_take(tmp_path / "a.jsonl")
    session.end_take()
    assert "does not hold the camera's picture" in notices(caplog)[-1]
    assert (
        json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])["params"]["texture"]
        == f"camera:{pipe}"
    )


def test_ffmpegs_lists_are_read():
    """As libavdevice's dshow.c and avfoundation.m word them."""
    windows = (
        '"HD Webcam" (video)\n  Alternative name "@device_pnp_1"\n"HD Webcam" (video)\n'
        '  Alternative name "@device_pnp_2"\n"Mic (USB)" (audio)\n  Alternative name "@device_cm_3"\n'
    )
    assert named_in(windows) == {"HD Webcam": "video=@device_pnp_1", "HD Webcam (2)": "video=@device_pnp_2"}
    mac = (
        "AVFoundation video devices:\n[0] FaceTime HD Camera\n[1] Capture screen 0\n"
        "AVFoundation audio devices:\n[0] Microphone\n"
    )
    assert named_in(mac) == {"FaceTime HD Camera": "0:none"}
