"""How soon demofx answers, and how little it does when there is nothing to do.

The window's part needs an X display with a window manager, and xdotool.
"""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import ImageGrab
from pythonosc.osc_message_builder import build_msg

DEMOFX = str(Path(sys.executable).with_name("demofx"))
FLAT = """uniform float blue; // 0 [0, 1]
void mainImage(out vec4 O, vec2 U) { O = vec4(%d, fract(iTime), blue, 1); }"""
OSC_PORT = 57311


def typical(work: Callable[[], object], runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times)


def start_up(folder: Path) -> None:
    stills = ["marble", "tunnel", "trails --time 0", "smoke --time 0", "trails", "smoke"]
    for line in ["--help", *(f"render {still} --size 720p -o a.png --force" for still in stills)]:
        run = partial(subprocess.run, [DEMOFX, *line.split()], cwd=folder, check=True, capture_output=True)
        print(f"demofx {line}: {typical(run):.2f} s")


def xdotool(*words: str) -> str:
    return subprocess.run(["xdotool", *words], check=True, capture_output=True, text=True).stdout


def share_of_a_core(process_id: int, seconds: int = 5) -> float:
    def used() -> float:
        fields = Path(f"/proc/{process_id}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    time.sleep(2)
    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds


def colour_on_screen() -> tuple[int, ...]:
    x, y = (size // 2 for size in map(int, xdotool("getdisplaygeometry").split()))
    return tuple(ImageGrab.grab((x, y, x + 1, y + 1)).tobytes())


def pictures_a_second(osc_rate: int) -> float:
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        began, sent, seen = time.perf_counter(), 0, []
        while (elapsed := time.perf_counter() - began) < 3:
            for _ in range(int(elapsed * osc_rate) - sent):
                sender.sendto(build_msg("/param/blue", 0.5).dgram, ("127.0.0.1", OSC_PORT))
                sent += 1
            seen.append(colour_on_screen()[1])
    return sum(a != b for a, b in pairwise(seen)) / 3


def window(folder: Path) -> None:
    (shader := folder / "flat.glsl").write_text(FLAT % 0)
    reds = cycle([1, 0])

    def save_and_see() -> None:
        shader.write_text(FLAT % (red := next(reds)))
        while colour_on_screen()[0] != 255 * red:
            time.sleep(0.005)

    with subprocess.Popen(
        [DEMOFX, shader, "--osc", str(OSC_PORT)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        window_id = xdotool("search", "--sync", "--name", "^demofx - ").split()[0]
        time.sleep(1)
        print(f"from saving a shader to seeing it: {typical(save_and_see):.2f} s")
        calm, flooded = pictures_a_second(0), pictures_a_second(5000)
        print(f"new pictures seen a second: {calm:.0f}, and {flooded:.0f} under 5,000 OSC messages a second")
        xdotool("windowactivate", "--sync", window_id, "key", "3", "space", "Tab")
        print(f"paused: {share_of_a_core(process.pid):.1%} of a core")
        xdotool("key", "space", "windowminimize", window_id)
        print(f"minimised: {share_of_a_core(process.pid):.1%} of a core")
        process.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        if os.environ.get("DISPLAY"):
            window(Path(scratch))
