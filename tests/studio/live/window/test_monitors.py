"""The window among monitors, a window manager and a desktop."""

import ctypes
import os
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from demofx.core.sizes import Box
from demofx.studio.live.window.monitors import Monitor, Tracker
from demofx.studio.live.window.wakefulness import Wakefulness
from helpers import NO_DISPLAY, eventually, flat, require
from windows import xvfb


@pytest.fixture
def x_display():
    """One for each test. What a dead window manager leaves on a display makes GLFW abort."""
    with xvfb() as display:
        yield display


def monitor(name):
    return Monitor(ctypes.pointer(ctypes.c_int()), name, Box(0, 0, 1920, 1080), 60, 1)


def test_the_projector_never_takes_its_monitors_twin_for_it():
    controls, beamer, beamer_again, controls_again = (monitor("Generic PnP Monitor") for _ in range(4))
    tracker, other = Tracker(beamer), monitor("DELL")
    for plugged_in, expected in (
        ([controls, beamer], beamer),
        ([controls], None),
        ([controls, other], None),
        ([], None),
        ([controls_again], None),
        ([beamer_again, controls_again], beamer_again),
        ([beamer_again], beamer_again),
    ):
        assert tracker.find(plugged_in) is expected


def test_the_desktop_is_asked_to_stay_awake_for_as_long_as_that_is_wanted(monkeypatch, tmp_path):
    require("dbus-daemon")
    from jeepney import HeaderFields, message_bus, new_method_return
    from jeepney.io.blocking import open_dbus_connection

    def answer(*reply):
        while (call := desktop.receive(timeout=20)).header.fields[HeaderFields.path].endswith("DBus"):
            pass
        desktop.send(new_method_return(call, *reply))
        return call.header.fields[HeaderFields.member]

    with ExitStack() as stack:
        command = [
            "dbus-daemon",
            "--session",
            "--print-address",
            f"--address=unix:abstract=demofx{os.getpid()}",
        ]
        bus = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(bus.kill)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        desktop = stack.enter_context(open_dbus_connection())
        desktop.send_and_get_reply(message_bus.RequestName("org.freedesktop.ScreenSaver"))
        wakefulness = stack.enter_context(closing(Wakefulness()))
        for _ in range(2):
            wakefulness.want(True)
            assert answer("u", (7,)) == "Inhibit"
            wakefulness.want(False)
            assert answer() == "UnInhibit"


@pytest.mark.slow
def test_with_no_vsync_frames_come_at_about_the_monitors_rate(play, write, tmp_path):
    counter = "import sys, time, glfw\nswap = glfw.swap_buffers\n"
    counter += "glfw.swap_buffers = lambda window: (swap(window), print(time.perf_counter()))\n"
    write("sitecustomize.py", f"import imgui_bundle\n{counter}")
    write("a.fs", flat("1"))
    window = play("a.fs --size 16x16", variables={"PYTHONPATH": str(tmp_path)})
    time.sleep(0.5)
    swaps = [float(line) for line in window.quit().split()]
    assert len(swaps) > 5 and (len(swaps) - 1) / (swaps[-1] - swaps[0]) < 66


@pytest.mark.slow
def test_alt_tab_gets_out_of_fullscreen_and_keys_go_by_their_labels(play, write, x_display):
    require("openbox", "setxkbmap")
    write("red.fs", flat("1, 0, 0, 1"))
    write("blue.fs", flat("0, 0, 1, 1"))
    env = NO_DISPLAY | {"DISPLAY": x_display}
    with ExitStack() as stack:
        stack.callback(
            stack.enter_context(subprocess.Popen("openbox", env=env, stderr=subprocess.DEVNULL)).terminate
        )
        subprocess.run(["setxkbmap", "us", "-variant", "dvorak"], env=env, check=True)
        stack.callback(subprocess.run, ["setxkbmap", "us", "-variant", ""], env=env, check=True)
        other = play("red.fs --size 200x200")
        other.xdotool("set_window", "--name", "another program", other.id)
        window = play("blue.fs --size 200x200")
        window.xdotool("windowactivate", "--sync", window.id, "key", "f")
        eventually(lambda: (window.seen((1280, 900)) == (0, 0, 255)).all())
        window.xdotool("key", "alt+Tab")
        eventually(lambda: (window.seen((1280, 900)) == (255, 0, 0)).all(axis=2).any())
