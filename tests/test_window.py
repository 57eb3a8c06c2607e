"""A real window under Xvfb, worked with xdotool."""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import ImageGrab
from pythonosc.osc_message_builder import build_msg

from demofx.core.clock import SECOND
from demofx.loading import load as load_show
from helpers import (
    DEMOFX,
    NO_DISPLAY,
    ROOT,
    capped,
    correlation,
    difference,
    eventually,
    free_port,
    isf,
    load,
    reduced,
    require,
    rgb,
)

# Where the panel's controls are, in pixels, for a built-in effect.
SAVE_BUTTON, FIRST_SLIDER_ROW, SLIDER_LEFT, SLIDER_RIGHT, TYPED_VALUE = (285, 196), 248, 116, 254, 290


class Window:
    def __init__(self, process, display, folder):
        self.process, self.display, self.folder = process, display, folder
        self.id = eventually(lambda: self.xdotool("search", "--name", "^demofx - ", check=False)).split()[0]
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id)

    def xdotool(self, *words, check=True):
        command, env = ["xdotool", *map(str, words)], {**NO_DISPLAY, "DISPLAY": self.display}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=check).stdout

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id)

    def drag(self, *places, pause=0.04):
        moves = [word for place in places[1:] for word in ("mousemove", *place, "sleep", pause)]
        self.xdotool(
            "mousemove",
            *places[0],
            "sleep",
            pause,
            "mousedown",
            1,
            "sleep",
            pause,
            *moves,
            "mouseup",
            1,
            "sleep",
            pause,
        )

    def slide(self, row, to):
        """Holds the button until the handle has followed, since a slow frame can miss a short drag."""
        y = FIRST_SLIDER_ROW + 26 * row
        self.xdotool("mousemove", SLIDER_LEFT + 70, y, "mousedown", 1, "sleep", 0.1, "mousemove", to, y)
        eventually(lambda: self.seen((300, y + 1))[y, to - 6 : to + 6, 2].max() > 200)
        self.xdotool("mouseup", 1)

    def seen(self, size):
        return np.asarray(ImageGrab.grab((0, 0, *size), xdisplay=self.display))

    @property
    def has_panel(self):
        return np.abs(self.seen((20, 230))[222, 15] - np.array([38, 41, 51])).max() < 3  # a heading's grey

    def show_panel(self):
        self.xdotool("key", "Tab")
        eventually(lambda: self.has_panel)

    def pause(self):
        self.xdotool("key", "space")
        eventually(lambda: "paused" in self.title)

    def screenshot(self):
        before = set(self.folder.glob("[!.]*.png"))
        self.xdotool("key", "s")
        return load(eventually(lambda: set(self.folder.glob("[!.]*.png")) - before).pop())

    def quit(self):
        self.xdotool("key", "Escape")
        output, errors = self.process.communicate(timeout=30)
        assert self.process.returncode == 0, errors
        return output + errors


@pytest.fixture
def play(x_display, tmp_path):
    with ExitStack() as stack:

        def start(line, **options):
            env, pipe = {**NO_DISPLAY, "DISPLAY": x_display}, subprocess.PIPE
            subprocess.run(["xdotool", "mousemove", "1270", "890"], env=env, check=True)
            process = subprocess.Popen(
                [*DEMOFX, *line.split()],
                cwd=tmp_path,
                env=env,
                stdout=pipe,
                stderr=pipe,
                text=True,
                **options,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return Window(process, x_display, tmp_path)

        yield start


def test_a_drag_leaves_smoke_where_the_pointer_went_also_after_a_resize(play):
    window = play("smoke --classic --set autopilot=off --set view=smoke --size 256x256")
    for (width, height), row in (((256, 256), 200), ((600, 400), 150)):
        window.xdotool("windowsize", window.id, width, height, "key", "r")
        eventually(lambda size=(height, width, 4): window.screenshot().shape == size)
        left = width // 2 - 60
        window.drag(*[(left + 20 * step, row) for step in range(7)])
        eventually(lambda size=(left + 130, row + 25): window.seen(size)[-60:, -45:].any())  # caught up
        window.pause()
        rows, columns = np.nonzero(window.screenshot()[..., 0] > 8)
        assert (
            abs(np.median(rows) - row) < 25
            and abs(columns.min() - left) < 25
            and abs(columns.max() - left - 120) < 40
        )
        window.xdotool("key", "space")
    window.quit()


def test_keys(play, tmp_path):
    window = play("trails --size 320x180")
    for key, title in (
        ("2", "tunnel - "),
        ("c", "tunnel (classic)"),
        ("4", "trails (classic)"),
        ("1", "marble (classic)"),
    ):
        window.xdotool("key", key)
        eventually(lambda title=title: title in window.title)
    window.pause()
    first = window.screenshot()
    assert np.array_equal(window.seen((320, 100)), first[:100, :, :3])  # a message lies below that
    assert np.array_equal(window.screenshot(), first) and len(list(tmp_path.glob("*.png"))) == 2
    window.xdotool("key", "period")
    assert not np.array_equal(window.screenshot(), first)
    window.xdotool("key", "f")
    eventually(lambda: window.screenshot().shape == (900, 1280, 4))
    window.xdotool("key", "Escape")
    eventually(lambda: window.screenshot().shape == first.shape)
    assert "Unsaved" not in window.quit()


def test_the_panel_changes_the_picture_and_saves_a_preset_that_renders_the_same(play, still, tmp_path):
    window = play("tunnel --classic --size 480x480")
    window.pause()
    window.xdotool("key", "r")
    before = window.screenshot()
    window.show_panel()
    assert np.array_equal(window.screenshot(), before)  # the panel is not in it
    window.slide(1, SLIDER_RIGHT + 4)
    window.drag((TYPED_VALUE, FIRST_SLIDER_ROW + 52), pause=0.15)
    eventually(lambda: window.seen((300, 310))[FIRST_SLIDER_ROW + 52, 265:295, 2].mean() > 70)  # selected
    window.xdotool("type", "--delay", "60", "--", "-13\n")  # 1 and 3 are hotkeys too
    window.drag(SAVE_BUTTON, pause=0.15)
    eventually((tmp_path / "look.toml").exists)
    window.xdotool("key", "period")
    after = window.screenshot()
    assert load_show(tmp_path / "look.toml").scene.tweaks == {"speed": 32, "spin": -13}
    assert np.array_equal(after, still(tmp_path / "look.toml", 1 / 30))
    assert difference(after, still("tunnel", 1 / 30, classic=True)) > 10
    assert "Unsaved" not in window.quit()


def test_osc_and_saving_a_shader_change_the_picture_and_a_broken_one_leaves_it_running(play, write):
    def save(blue):
        body = f"void main() {{\n gl_FragColor = vec4(red, fract(TIME), {blue}, 1.0); }}"
        write(
            "new.tmp", isf(body, INPUTS=[{"NAME": "red", "TYPE": "float", "DEFAULT": 0, "MAX": 1}])
        ).replace(shader)

    def colour():
        return window.seen((2, 2))[0, 0]

    shader, port = write("a.fs", ""), free_port()
    save("0.0")
    window = play(f"a.fs --size 400x200 --osc {port}")
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.connect(("127.0.0.1", port))
        for index in range(5000):
            sender.send(
                build_msg("/param/red", index / 1e4).dgram if index % 5 else b"/junk\xff" * (index % 7)
            )
        eventually(lambda: sender.send(build_msg("/param/red", 7).dgram) and colour()[0] == 255)
    save("1.0")
    eventually(lambda: colour()[2] == 255)
    save("oops")
    eventually(lambda: window.seen((400, 200))[178, 20, 0] < 60)  # the message's dark box
    green = colour()[1]
    eventually(lambda: colour()[1] != green)
    assert colour()[::2].tolist() == [255, 255]
    save("0.0")
    eventually(lambda: colour()[2] == 0 and window.seen((400, 200))[178, 20, 0] == 255)
    output = window.quit()
    assert "a.fs:3" in output and f"demofx {shader} --set red=1.0" in output and "Traceback" not in output


def test_a_performance_replays_to_the_same_pixels_and_at_three_times_the_size(play, still, tmp_path):
    window = play("smoke --set autopilot=off --size 480x270 --record a.jsonl")
    window.drag((100, 220), (160, 180), (240, 200))
    window.process.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    window.process.send_signal(signal.SIGCONT)
    window.show_panel()
    window.slide(0, SLIDER_LEFT + 30)
    window.xdotool("key", "Tab")
    eventually(lambda: not window.has_panel)
    window.drag((400, 240), (340, 200), (300, 230))
    window.pause()
    live = window.screenshot()
    window.quit()

    take = load_show(tmp_path / "a.jsonl")
    assert any("swirl" in (event.values or {}) for event in take.events)
    assert not any(
        event.pointer and event.pointer.y > 0.9 for event in take.events
    )  # the slider stirred nothing
    assert rgb(live).std() > 10 and np.array_equal(still(take, take.length / SECOND), live)
    large = still(take, take.length / SECOND, size=(1440, 810))
    assert correlation(reduced(large, (160, 90)), reduced(live, (160, 90))) > 0.95


def test_a_window_that_cannot_keep_up_lowers_its_scale_and_says_so(play, write):
    body = "void main() { float x = TIME;"
    body += " for (int i = 0; i < 60; i++) x = sin(x + gl_FragCoord.x); gl_FragColor = vec4(x); }"
    window = play(f"{write('heavy.fs', isf(body)).name} --size 800x600")
    eventually(lambda: "scale lowered" in window.title)
    assert window.screenshot().shape == (600, 800, 4)
    window.quit()


def test_200_reloads_resizes_and_switches_leak_nothing(x_display, tmp_path):
    command, env = [sys.executable, ROOT / "tests/churn.py"], {**NO_DISPLAY, "DISPLAY": x_display}
    result = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=150, check=False
    )
    assert result.returncode == 0, result.stderr
    early, late = json.loads(result.stdout)
    assert late["objects"] == early["objects"] > 10 and late["error"] == "GL_NO_ERROR"
    assert late["memory"] < 1.1 * early["memory"]


def test_in_fullscreen_a_failure_is_shown_and_an_idle_cursor_is_not(play, x_display, write):
    def cursor_is_seen():
        """XFixes gives a structure with the width and height at bytes 4 and 6, and the pixels at 24."""
        cursor = fixes.XFixesGetCursorImage(connection)
        width, height = (ctypes.c_ushort * 2).from_address(cursor + 4)
        pixels = ctypes.c_void_p.from_address(cursor + 24).value
        return any((ctypes.c_ulong * (width * height)).from_address(pixels))

    def has_red_text():
        return (window.seen((1280, 900))[800:] @ [1, -1, 0] > 100).any()

    xlib, fixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
    xlib.XOpenDisplay.restype = fixes.XFixesGetCursorImage.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xlib.XOpenDisplay(x_display.encode()))
    write("blue.fs", isf("void main() { gl_FragColor = vec4(0.0, 0.0, 1.0, 1.0); }"))
    window = play("blue.fs --fullscreen", preexec_fn=lambda: (os.close(1), capped("RLIMIT_FSIZE", 2000)()))
    window.xdotool("key", "t")
    eventually(lambda: "recording" in window.title)
    window.xdotool("key", "t")  # with stdout closed, its news is no reason to crash
    eventually(lambda: "recording" not in window.title and not cursor_is_seen())
    assert not has_red_text()
    window.xdotool("mousemove", 300, 300, "key", "s")
    eventually(cursor_is_seen)
    eventually(has_red_text)
    xlib.XCloseDisplay(connection)
    window.xdotool("key", "Escape")
    assert "File too large" in window.quit()


def test_at_150_percent_the_window_fits_the_screen_and_is_centred(x_display):
    def run(*command, **options):
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False, **options).stdout

    require("xrdb")
    env = NO_DISPLAY | {"DISPLAY": x_display}
    with ExitStack() as cleanup:
        run("xrdb", "-nocpp", input="Xft.dpi: 144")
        cleanup.callback(run, "xrdb", "-remove")
        for size, expected in (("720p", "0,90 1280x720"), ("400x200", "340,300 600x300")):
            command = [*DEMOFX, "tunnel", "--classic", "--size", size, "--monitor", "1"]
            with subprocess.Popen(command, env=env) as process:
                cleanup.callback(process.kill)
                found = eventually(
                    lambda: run("xdotool", "search", "--name", "^demofx - ", "getwindowgeometry")
                )
                process.terminate()
            assert " ".join(found.split()[3::4]) == expected


def test_the_example_hosts_an_effect_in_a_plain_window(x_display):
    example = ROOT / "examples/window.py"
    command = [sys.executable, example, "--window", "glfw", "--size", "320x180"]
    with subprocess.Popen(command, env=NO_DISPLAY | {"DISPLAY": x_display}) as process:
        try:
            eventually(
                lambda: process.poll() is None and np.asarray(ImageGrab.grab(xdisplay=x_display)).max() > 100
            )
        finally:
            process.kill()
    assert len(example.read_text().splitlines()) < 30
