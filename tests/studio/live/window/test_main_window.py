"""A real window under Xvfb, worked with xdotool."""

import ctypes
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab
from pythonosc.osc_message_builder import build_msg

from demofx.core.clock import SECOND
from demofx.studio.opening.overrides import load as load_show
from helpers import (
    DEMOFX,
    NO_DISPLAY,
    ROOT,
    capped,
    correlation,
    decode,
    decode_sound,
    difference,
    eventually,
    flat,
    free_port,
    isf,
    kick_track,
    reduced,
    require,
    rgb,
)


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_panel_changes_the_picture_and_saves_a_preset_that_renders_the_same(play, still, tmp_path):
    window = play("tunnel --classic --size 480x640", finds_widgets=True)
    window.pause()
    window.xdotool("key", "r")
    before = window.screenshot()
    window.show_panel()
    assert np.array_equal(window.screenshot(), before)  # the panel is not in it
    window.slide("speed/slider", 1.05)
    window.enter("spin/typed", "-13")  # 1 and 3 are hotkeys too
    window.enter("Look/name", "./look")
    eventually((tmp_path / "look.toml").exists)
    window.xdotool("key", "period")
    after = window.screenshot()
    assert load_show(tmp_path / "look.toml").scene.tweaks == {"speed": 32, "spin": -13}
    assert np.array_equal(after, still(tmp_path / "look.toml", 1 / 30, size=(480, 640)))
    assert difference(after, still("tunnel", 1 / 30, classic=True, size=(480, 640))) > 10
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
    window = play(f"a.fs --size 400x200 --osc {port} --no-auto-scale")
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


@pytest.mark.slow
def test_a_performance_replays_to_the_same_pixels_and_at_three_times_the_size(play, still, tmp_path):
    window = play("tunnel --size 480x320 --record a.jsonl --set relief=0", finds_widgets=True)
    window.drag((100, 220), (160, 180), (240, 200))
    window.process.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    window.process.send_signal(signal.SIGCONT)
    window.show_panel()
    window.slide("speed/slider", 0.7)
    window.xdotool("key", "Tab")
    eventually(lambda: not window.has_panel)
    window.drag((400, 240), (340, 200), (300, 230))
    window.pause()
    live = window.screenshot()
    assert "--quality draft" in window.quit()

    take = load_show(tmp_path / "a.jsonl")
    assert any("speed" in (event.values or {}) for event in take.events)
    assert not any(event.pointer and event.pointer.y > 0.8 for event in take.events)  # from the slider
    assert rgb(live).std() > 10 and np.array_equal(still(take, take.length / SECOND, quality="draft"), live)
    large = still(take, take.length / SECOND, size=(1440, 960))
    assert correlation(reduced(large, (120, 80)), reduced(live, (120, 80))) > 0.95


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.slow
def test_it_quits_though_a_signal_has_killed_its_helpers(play):
    window = play("trails --size 320x180")
    window.xdotool("key", "1")
    eventually(lambda: "marble" in window.title and "warming" not in window.title)
    children = Path(f"/proc/{window.process.pid}/task/{window.process.pid}/children").read_text().split()
    for child in children:
        os.kill(int(child), signal.SIGTERM)
    assert children and "Traceback" not in window.quit()


@pytest.mark.slow
def test_a_set_on_a_projector_holds_nothing_but_the_picture_and_renders_the_same(play, fx, write, tmp_path):
    def projected():
        return window.seen((320, 900))[720:]

    def send(address, value=()):
        sender.sendto(build_msg(address, value).dgram, ("127.0.0.1", port))

    def keep_the_frame():
        send("/pause", 1)
        eventually(lambda: "paused" in window.title)
        picture = window.screenshot()
        eventually(lambda: np.array_equal(projected(), picture[..., :3]))
        marks.append(picture)
        send("/fader/show.tempo_factor", len(marks) / 10)  # marks the moment in the take
        send("/pause", 0)
        eventually(lambda: "paused" not in window.title)

    shader = write("b.fs", flat("fract(TIME / 9.0), isf_FragNormCoord, 1"))
    scenes = '[[scenes]]\neffect = "b.fs"\nlayers = ["text:LIVE"]\n[[scenes]]\neffect = "marble"\n'
    write(
        "set.toml",
        f'size = "320x180"\nfade = 30\n{scenes}fade = 0\n[[scenes]]\neffect = "tunnel"\nclassic = true',
    )
    port, marks = free_port(), []
    window = play(f"set.toml --projector --osc {port} --record take.jsonl")
    projector = window.xdotool("search", "--name", "^demofx projector$").strip()
    window.xdotool("windowmove", projector, 0, 720)
    eventually(lambda: window.has_panel)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        send("/fader/text.layer.opacity", 0.5)
        good, _ = shader.read_text(), shader.write_text(isf("oops"))
        eventually(lambda: (window.seen((1280, 534))[480:, 380:] @ [2, -1, -1] > 270).any())  # its red text
        window.xdotool("key", "c", "key", "r", "key", "space", "key", "t", "key", "Escape")
        keep_the_frame()
        window.xdotool("key", "2")
        eventually(lambda: "marble" in window.title)
        send("/scene", 3)
        eventually(lambda: "tunnel" in window.title)
        keep_the_frame()
        window.xdotool("key", "b")
        eventually(lambda: not projected().any())
        keep_the_frame()
    window.xdotool("key", "shift+p", "key", "b")
    eventually(lambda: "blackout" not in window.title and "recording" in window.title)
    assert not window.xdotool("search", "--name", "^demofx projector$", check=False)
    assert "Traceback" not in window.quit()

    shader.write_text(good)
    renderer = fx(tmp_path / "take.jsonl", quality="draft")
    replayed = []

    def keep_at_a_mark(event):
        """Not after all of that moment's events: the next key may come before the time moves on."""
        if "show.tempo_factor" in (event.values or {}):
            replayed.append(renderer.read())

    renderer.player.listeners.append(keep_at_a_mark)
    renderer.advance_to(renderer.opened.length)
    for frame, picture in zip(replayed, marks, strict=True):
        assert np.array_equal(frame, picture)
    assert marks[0].std() > 10 and marks[1].std() > 10 and not marks[2][..., :3].any()


@pytest.mark.slow
def test_render_exports_the_scene_while_the_window_runs_on(play, write, tmp_path):
    write("a.fs", flat("0, 1, 0, 1"))
    window = play(
        f"a.fs --size 720p --audio {kick_track(tmp_path / 'a.wav', [0.02], 0.1)}", finds_widgets=True
    )
    window.show_panel()
    window.click("Render...", "render/Render")
    eventually((tmp_path / "a.mp4").exists, 60)
    assert decode(tmp_path / "a.mp4").shape == (6, 1080, 1920, 4) and decode_sound(tmp_path / "a.mp4").any()
    assert "Rendered" in window.quit()


@pytest.mark.slow
def test_render_gives_a_show_its_own_size(play, write, tmp_path):
    write("a.toml", 'size = "720x800"\nduration = 0.1\n[[scenes]]\neffect = "none"')
    window = play("a.toml", finds_widgets=True)
    window.show_panel()
    window.click("Render...", "render/Render")
    eventually((tmp_path / "a.mp4").exists, 60)
    assert decode(tmp_path / "a.mp4").shape == (6, 800, 720, 4)


@pytest.mark.slow
def test_a_click_and_a_knob_bind_a_slider(jack, play, write, tmp_path):
    def red():
        return window.seen((900, 200))[199, 899, 0]

    write("a.fs", flat("red, 0, 0, 1", INPUTS=[{"NAME": "red", "TYPE": "float", "DEFAULT": 0, "MAX": 1}]))
    controller, window = jack.plug("desk"), play("a.fs --midi", finds_widgets=True)
    window.show_panel()
    window.click("Learn", "red/drag")
    bindings = tmp_path / "config/demofx/midi.toml"
    eventually(lambda: controller.send([0xB0, 21, 0]) or bindings.exists())
    assert bindings.read_text() == 'ch1_cc21 = "red"\n' and red() == 0
    controller.send([0xB0, 21, 127])
    eventually(lambda: red() == 255)
    window.quit()


@pytest.mark.slow
def test_a_shader_that_reads_the_keyboard_gets_it(play, write):
    write("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(32, 0), 0).rrrr; }")
    window = play("a.glsl --size 64x64 --set iChannel0=keyboard")
    window.xdotool("keydown", "space")
    eventually(lambda: window.seen((2, 2)).min() == 255)
    window.xdotool("keyup", "space")
    eventually(lambda: window.seen((2, 2)).max() == 0)
    assert "paused" not in window.title
    window.quit()


@pytest.mark.slow
def test_ndi_reaches_the_librarys_own_receiver_with_alpha(x_display, write, tmp_path):
    """In a network namespace with nothing but loopback, since a sender announces itself."""
    require("unshare", "ip")
    if subprocess.run(["unshare", "-rn", "true"], check=False).returncode:
        pytest.skip("this machine allows no network namespace")
    write("ndi-config.v1.json", '{"ndi": {"networks": {"ips": "127.0.0.1"}}}')  # there is no mDNS in there
    write("a.fs", flat("0.8, 0.4, 0.2, 0.5"))
    env = NO_DISPLAY | {"DISPLAY": x_display, "NDI_CONFIG_DIR": str(tmp_path)}
    sender = [*DEMOFX, "a.fs", "--alpha", "--size", "64x32", "--ndi", "stage"]
    command = ["unshare", "-rn", sys.executable, ROOT / "tests/ndi_receiver.py", *sender]
    result = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=90, check=False
    )
    name, size, pixel = json.loads(result.stdout or pytest.fail(result.stderr))
    assert (
        name.endswith("(stage)") and size == [64, 32] and pixel == pytest.approx([204, 102, 51, 128], abs=5)
    )
    assert "anyone on this network can see it" in result.stderr


@pytest.mark.slow
def test_a_window_that_cannot_keep_up_lowers_its_scale_and_says_so(play, write):
    body = "void main() { float x = TIME;"
    body += " for (int i = 0; i < 60; i++) x = sin(x + gl_FragCoord.x); gl_FragColor = vec4(x); }"
    window = play(f"{write('heavy.fs', isf(body)).name} --size 800x600")
    eventually(lambda: "scale lowered" in window.title)
    assert window.screenshot().shape == (600, 800, 4)
    window.quit()


@pytest.mark.slow
def test_200_reloads_resizes_and_switches_leak_nothing(x_display, tmp_path):
    command, env = [sys.executable, ROOT / "tests/churn.py"], {**NO_DISPLAY, "DISPLAY": x_display}
    result = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=150, check=False
    )
    assert result.returncode == 0, result.stderr
    early, late = json.loads(result.stdout)
    assert late["objects"] == early["objects"] > 10 and late["error"] == "GL_NO_ERROR"
    assert late["memory"] < 1.1 * early["memory"]


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_odd_names_and_a_deleted_working_folder_do_not_end_the_show(play, write, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    write(f"set/{name}.fs", flat("1"))
    write(f"set/{name}2.fs", flat("oops"))
    window = play(f"{tmp_path}/set --size 640x480", cwd=write("gone/a", "").parent, errors="replace")
    window.show_panel()
    window.xdotool("key", "2")
    shutil.rmtree(tmp_path / "gone")
    eventually(lambda: "warming" not in window.title)
    window.pause()
    assert "caf?.fs" in window.title and "working folder has gone" in window.quit()


@pytest.mark.slow
def test_the_working_folder_may_go_in_the_middle_of_a_frame(x_display, tmp_path):
    program = """
import os
from contextlib import ExitStack
from demofx.studio.live.app import App, WindowOptions
with ExitStack() as cleanup:
    app = App(["trails"], WindowOptions(), {"size": (640, 480)}, cleanup)
    app._actions.panel_shown = True
    os.rmdir(os.getcwd())
    for _ in range(3):
        app._draw_frame(False)
    print(os.getcwd())
"""
    (folder := tmp_path / "gone").mkdir()
    env = NO_DISPLAY | {"DISPLAY": x_display, "HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, env=env, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stdout.strip()) == (0, str(tmp_path)), result.stderr
