"""Run by .ci/wine. These tests run on Linux, and work Windows Python from outside as a user would."""

import json
import re
import secrets
import shlex
import subprocess
import threading
import time
import tomllib
from contextlib import ExitStack
from multiprocessing.connection import Listener

import numpy as np
import pytest
from PIL import Image, ImageGrab

from demofx import render
from helpers import (
    NO_DISPLAY,
    ROOT,
    assert_is_whole_sweep,
    decode,
    decode_sound,
    difference,
    eventually,
    flat,
    kick_times,
    kick_track,
    rgb,
    sweep,
    tones,
)
from test_docs import commands
from windows import Window

pytestmark = pytest.mark.wine

# Those whose subject differs on Windows. Any that needs a signal or a Linux server skips itself there.
INSIDE = (
    "studio/cli/test_commands.py",
    "studio/files/test_preset_and_take.py",
    "studio/export/test_failures.py",
    "studio/export/test_render.py",
    "studio/test_processes.py",
    "studio/live/performing/test_incoming.py",
    "studio/live/performing/test_command_table.py",
    "studio/live/performing/test_session.py",
    "studio/sources/test_images.py",
    "studio/sources/test_text.py",
    "studio/sources/test_svg.py",
    "studio/sources/test_media.py",
    "core/drivers/test_classic.py",
    "studio/opening/test_collecting.py",
)
PATIENCE = 120  # seconds; on Arm every instruction is emulated


@pytest.fixture
def python(x_display, pulse, tmp_path):
    with ExitStack() as stack:

        def start(*arguments, cwd=tmp_path, stderr=subprocess.STDOUT, **variables):
            command = [ROOT / ".ci/wine", "python", *map(str, arguments)]
            options = {
                "stdout": subprocess.PIPE,
                "stderr": stderr,
                "text": True,
                "errors": "replace",
            }
            env = NO_DISPLAY | {"DISPLAY": x_display} | variables
            process = stack.enter_context(
                subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, **options)
            )
            stack.callback(process.kill)
            return process

        yield start
        stack.callback(subprocess.run, [ROOT / ".ci/wine", "stop"], check=False)


def output_of(process, seconds=PATIENCE):
    output = process.communicate(timeout=seconds)[0]
    assert process.returncode == 0, output
    return output


@pytest.fixture
def play(python, x_display, tmp_path):
    return lambda line, **options: Window(
        python("-m", "demofx", *line.split(), **options), x_display, tmp_path, PATIENCE
    )


@pytest.fixture
def ffmpeg_outside():
    """Runs this machine's ffmpeg and ffprobe for the tests inside. Gives its port and its key."""

    def serve():
        while True:
            with listener.accept() as inside:
                data, folder, *command = inside.recv()
                assert command[0] in ("ffmpeg", "ffprobe")
                inside.send(subprocess.run(command, input=data, cwd=folder, capture_output=True, check=False))

    with Listener(("127.0.0.1", 0), backlog=8, authkey=(key := secrets.token_hex()).encode()) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"{listener.address[1]} {key}"


def test_the_tests_of_commands_files_and_export_pass_inside(python, ffmpeg_outside, tmp_path, capsys):
    options = ["-q", "-p", "no:cacheprovider", f"--basetemp=Z:{tmp_path}/inside"]
    files = [f"tests/{name}" for name in INSIDE]
    output = output_of(
        python("-m", "pytest", *options, *files, cwd=ROOT, FFMPEG_OUTSIDE=ffmpeg_outside), 1200
    )
    with capsys.disabled():
        print("\nOn Windows Python under Wine:", output.strip().splitlines()[-1])
    assert int(re.search(r"(\d+) passed", output)[1]) > 300


@pytest.mark.parametrize("name", ["é日本.mp4", "a.webm", "a.mov"])
def test_a_video_has_the_right_frames_and_sound(python, tmp_path, name):
    kick_track(tmp_path / "é.wav", [0.2], 0.5)
    output_of(
        python("-m", "demofx", "render", "marble", "--classic", "--fps", 10, "--audio", "é.wav", "-o", name)
    )
    frames = decode(tmp_path / name)
    render(
        "marble", native := tmp_path / f"native{name[name.index('.') :]}", classic=True, fps=10, duration=0.5
    )
    assert len(frames) == 5 and difference(frames, decode(native)) < 2
    assert kick_times(decode_sound(tmp_path / name)) == pytest.approx([0.2], abs=0.015)
    assert {file.name for file in tmp_path.iterdir()} == {"é.wav", name, native.name}


def test_the_readmes_first_command_shows_its_picture_and_plays_a_sweep_whole(play, pulse, tmp_path):
    command = re.search(r"^uv run demofx (.*)$", (ROOT / "README.md").read_text(), re.MULTILINE)[1]
    speakers = pulse.listen()
    # Wine's own mixer has no real-time thread, so beside software GL it needs more than its 30 ms of buffer.
    window = play(
        f"{command} --audio {sweep(tmp_path / 'sweep.wav', 30)}", cwd=ROOT, PULSE_LATENCY_MSEC="200"
    )
    eventually(speakers.is_loud, PATIENCE)
    eventually(lambda: rgb(window.seen((1280, 600))).std() > 15, PATIENCE)
    end = np.argmax(np.abs(speakers.samples) > 0.1) + 30 * 48_000
    eventually(lambda: time.sleep(0.5) or len(speakers.samples) > end + 48_000, 40)
    eventually(speakers.is_loud)  # the show loops
    assert "Traceback" not in window.quit()
    assert_is_whole_sweep(speakers.samples[:end], 30)


HEAR = """
import sys, time, numpy
from demofx.studio.sound.capture import Capture
capture = Capture(sys.argv[1])
for _ in range(2):
    while (wave := capture.features_at(0).wave).std() < 0.3:
        time.sleep(0.05)
    print(numpy.abs(numpy.fft.rfft(wave)).argmax() * 44100 / 2048, flush=True)
    while capture.features_at(0).level:
        time.sleep(0.05)
    print(flush=True)
"""


@pytest.mark.parametrize(("name", "output", "hertz"), [("system", "out", 2000), ("Test micro", "room", 440)])
def test_wasapi_hears_the_system_and_a_mono_microphone_through_a_break(
    python, pulse, tmp_path, name, output, hertz
):
    pulse.play(tones(tmp_path / "other.wav", (5000, 2 * PATIENCE)), {"out": "room", "room": "out"}[output])
    tone, process = tones(tmp_path / "a.wav", (hertz, PATIENCE)), python("-c", HEAR, name, stderr=None)
    for _ in range(2):
        player = pulse.play(tone, output)
        assert float(process.stdout.readline()) == pytest.approx(hertz, abs=25)
        player.kill()
        assert not process.stdout.readline().strip()


def test_devices_are_listed(python):
    listed = json.loads(output_of(python("-m", "demofx", "devices", "--json", stderr=None)))
    assert any("Test microphone" in name for name in listed["audio"]) and listed["monitors"][0]["size"] == [
        1280,
        900,
    ]


def test_a_standalone_folder_draws_a_still_and_opens_its_window(python, x_display, still, tmp_path):
    output_of(python("-m", "demofx", "new", "mine", "--from", "marble", "--standalone"))
    output_of(python("mine/main.py", "-o", "a.png", "--size", "96x54", "--time", 1))
    assert difference(np.asarray(Image.open(tmp_path / "a.png")), rgb(still("marble", 1, size=(96, 54)))) < 1
    window = python("mine/main.py", "--size", "320x200")
    eventually(lambda: np.std(ImageGrab.grab(xdisplay=x_display)) > 10 or window.poll(), PATIENCE)
    assert window.poll() is None, window.stdout.read()


def test_tab_and_then_escape_quits(play):
    window = play("trails --size 640x480")
    window.show_panel()
    assert "Traceback" not in window.quit()


def test_fullscreen_covers_the_screen_and_comes_back(play, write):
    write("a.fs", flat("0, 0, 1, 1"))
    window = play("a.fs --size 320x200")
    window.xdotool("key", "f")
    eventually(lambda: (window.seen((1280, 900)) == (0, 0, 255)).all())
    window.xdotool("key", "Escape")
    eventually(lambda: (window.seen((1280, 900)) == (0, 0, 255)).all(axis=2).sum() == 320 * 200)
    window.quit()


ANOTHER_PROGRAM = """
import ctypes, glfw, time
from demofx.studio.live.window.fullscreen import Fullscreen
from demofx.studio.live.window.monitors import monitor_numbered

cover, user32 = monitor_numbered(1), ctypes.WinDLL("user32")
glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
show, other = (glfw.create_window(200, 200, title, None, None) for title in ("show", "other"))
(fullscreen := Fullscreen(show)).cover(cover)
for focused in show, other:
    glfw.focus_window(focused)
    for _ in range(20):
        glfw.poll_events()
        time.sleep(0.02)
    fullscreen.keep_above(focused is show)
    names = {glfw.get_win32_window(show): "show", glfw.get_win32_window(other): "other"}
    handle = user32.GetTopWindow(None)
    while handle not in names:
        handle = user32.GetWindow(handle, 2)
    print(names[handle])
"""


def test_fullscreen_steps_behind_the_window_that_gets_the_focus(python):
    assert output_of(python("-c", ANOTHER_PROGRAM, stderr=None)).split() == ["show", "other"]


BEGIN_A_DRAG = """
import ctypes, sys
user32, found = ctypes.WinDLL("user32"), []

@ctypes.WINFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p)
def look_at(window, _):
    user32.GetWindowTextW(ctypes.c_void_p(window), title := ctypes.create_unicode_buffer(200), 200)
    if title.value.startswith("demofx - "):
        user32.PostMessageW(ctypes.c_void_p(window), 0x112, int(sys.argv[1], 16), 0)
    return True

user32.EnumWindows(look_at, None)
"""


@pytest.mark.parametrize("command", ["F012", "F008"], ids=["move", "resize"])
def test_the_projector_runs_on_while_the_controls_are_dragged(play, python, write, command):
    """With no window manager there is no title bar to press, so its message is sent."""

    def geometry():
        return window.xdotool("getwindowgeometry", window.id)

    def projected():
        return window.seen((20, 900))[890, 10, 0]

    write("a.fs", flat("fract(TIME / 5.0), 0, 0, 1"))
    window = play("a.fs --projector --size 160x90")
    window.xdotool("search", "--name", "^demofx projector$", "windowmove", 0, 810)
    window.xdotool("mousemove", 600, 300, "mousedown", 1)
    output_of(python("-c", BEGIN_A_DRAG, command))
    before = geometry()
    eventually(lambda: window.xdotool("mousemove_relative", "--", -1, -1) or geometry() != before)
    time.sleep(0.5)
    for _ in range(5):
        shade = projected()
        eventually(lambda shade=shade: projected() != shade, 5)
    window.xdotool("mouseup", 1, "keydown", "shift")
    assert "Traceback" not in window.quit()
    window.xdotool("keyup", "shift")


def test_check_passes(python):
    report = output_of(python("-m", "demofx", "check"), 600)
    assert re.search(r"^ok +sound", report, re.MULTILINE) and "frames a second" in report


def test_cmd_reads_the_docs_commands_as_they_are_meant(python, write):
    """As they would be typed: in a batch file, a % has to be doubled."""
    every_word = " ".join(commands())
    write(
        "a.bat",
        f'@python -c "import sys, json; print(json.dumps(sys.argv[1:]))" {every_word.replace("%", "%%")}',
    )
    assert json.loads(output_of(python("-c", "import os; os.system('a.bat')", stderr=None))) == shlex.split(
        every_word
    )


def test_the_panel_works_with_the_libraries_that_intel_macs_get(python, x_display, tmp_path):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = [one.split(";")[0] for one in dependencies if "== 'x86_64'" in one]
    target = "--no-deps --python-platform x86_64-pc-windows-msvc --python-version 3.12 --target"
    subprocess.run(["uv", "pip", "install", "-q", *target.split(), tmp_path, *pins], check=True)
    window = Window(python("-m", "demofx", "trails"), x_display, tmp_path, PATIENCE)  # its folder comes first
    window.show_panel()
    for tab in range(5):
        window.drag((45 + 61 * tab, 73), pause=0.5)
    assert len(pins) == 2 and "Traceback" not in window.quit()
