"""A real window. These need an X display, which the drivers of .ci/drivers do not reach."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path

from PIL import ImageGrab
from pythonosc.osc_message_builder import build_msg

from demofx.core.clock import SECOND
from host.material import HD, show_of, written
from host.timing import timed

FLAT = """uniform float blue; // 0 [0, 1]
void mainImage(out vec4 O, vec2 U) { O = vec4(%d, fract(iTime), blue, 1); }"""


def window() -> None:
    """The wait for a 1080p window's first picture, and CPU time for a frame with no panel, the Look tab and
    the Inspect tab. It needs an X display. Set GALLIUM_NOOP=true, so that nothing is drawn.
    """
    from demofx.studio.live.app import App, WindowOptions  # only this one needs GLFW

    for name, effect, start in (("smoke", "smoke", 0), ("300 scenes, an hour in", show_of(300), 3605)):
        with ExitStack() as cleanup:
            began = time.perf_counter()
            app = App([effect], WindowOptions(auto_scale=False, start=start * SECOND), {"size": HD}, cleanup)
            app.turn()
            print(f"{name}: {time.perf_counter() - began:.2f} s")
            tabs = app._panel._tabs
            for tab in ("no panel", "Look", "Inspect"):
                app._actions.panel_shown = tab in tabs
                app._panel._tabs = {tab: tabs[tab]} if tab in tabs else tabs  # a lone tab is the open one
                print(f"    {tab}: {timed(app.turn, rounds=240, clock=time.thread_time)[0]:.1f} ms")


def xdotool(words: str) -> list[str]:
    return subprocess.check_output(["xdotool", *words.split()], text=True, timeout=60).split()


def share_of_a_core(process_id: int) -> float:
    def used() -> float:
        ticks = Path(f"/proc/{process_id}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    time.sleep(2)
    return timed(partial(time.sleep, 5), clock=used)[0] / 5000


def response() -> None:
    """From saving a shader to seeing it; pictures seen under a flood of OSC; and CPU use with nothing to do.
    It needs an X display with a window manager, and xdotool.
    """
    x, y = (int(size) // 2 for size in xdotool("getdisplaygeometry"))
    reds, message = cycle([1, 0]), build_msg("/param/blue", 0.5).dgram
    with socket.socket(type=socket.SOCK_DGRAM) as spare:
        spare.bind(("127.0.0.1", 0))
        address = spare.getsockname()

    def colour() -> bytes:
        return ImageGrab.grab((x, y, x + 1, y + 1)).tobytes()

    def save_and_see() -> None:
        written("flat.glsl", FLAT % (red := next(reds)))
        while colour()[0] != 255 * red:
            time.sleep(0.005)

    def pictures_a_second(osc_rate: int) -> float:
        began, sent, seen = time.perf_counter(), 0, []
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            while (elapsed := time.perf_counter() - began) < 3:
                while sent < elapsed * osc_rate:
                    sent += bool(sender.sendto(message, address))
                seen.append(colour()[1])
        return sum(one != other for one, other in pairwise(seen)) / 3

    line = [sys.executable, "-m", "demofx", written("flat.glsl", FLAT % 0), "--osc", str(address[1])]
    with (
        subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        ExitStack() as cleanup,
    ):
        cleanup.callback(process.terminate)
        own = xdotool(f"search --sync --all --pid {process.pid} --name flat")[0]
        time.sleep(1)
        print(f"from saving a shader to seeing it: {timed(save_and_see, rounds=5)[0]:.0f} ms")
        print(
            f"pictures a second: {pictures_a_second(0):.0f}, or {pictures_a_second(5000):.0f} at 5,000 OSC/s"
        )
        xdotool(f"windowactivate --sync {own} key space Tab")
        print(f"paused, with the panel: {share_of_a_core(process.pid):.1%} of a core")
        xdotool(f"key space windowminimize {own}")
        print(f"minimised: {share_of_a_core(process.pid):.1%} of a core")
