"""Whether memory is level: over a long export, and over an hour of each effect. Linux only."""

import ctypes
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.studio_renderer import StudioRenderer


def export_peak(extension: str, seconds: int) -> float:
    """MiB. The classic tunnel needs little itself, so it hides no growth."""
    with TemporaryDirectory() as folder:
        options = [
            "--size",
            "320x180",
            "--fps",
            "25",
            "--duration",
            str(seconds),
            "-o",
            f"{folder}/a.{extension}",
        ]
        process = subprocess.Popen(
            [sys.executable, "-m", "demofx", "render", "tunnel", "--classic", *options]
        )
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def exports() -> None:
    for extension in ("mp4", "webm", "mov", "gif", "webp"):
        short, long = export_peak(extension, 10), export_peak(extension, 100)
        print(
            f".{extension}: peak {short:.0f} MiB for 10 s, {long:.0f} MiB for 100 s ({long / short - 1:+.1%})"
        )


def resident() -> float:
    """MiB."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


class _Mallinfo(ctypes.Structure):
    """glibc's `mallinfo2`, with the two fields that count what has not been freed."""

    _fields_ = (
        ("_before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("_between", ctypes.c_size_t * 2),
        ("in_heap", ctypes.c_size_t),
        ("_after", ctypes.c_size_t * 2),
    )


def allocated() -> float:
    """MiB that malloc has given out. Unlike `resident`, it leaves out freed memory that glibc keeps."""
    info = ctypes.CFUNCTYPE(_Mallinfo)(("mallinfo2", ctypes.CDLL(None)))()
    return float(info.mapped + info.in_heap) / 2**20


def hours() -> None:
    for effect in BUILT_IN_EFFECTS:
        memory, brightness = [], []
        with StudioRenderer(effect, size=(96, 54)) as renderer:
            for _ in range(3600):
                renderer.advance(1)
                brightness.append(renderer.read()[..., :3].mean())
                memory.append(resident())
        levels = f"mean level from {min(brightness):.0f} to {max(brightness):.0f}"
        print(
            f"{effect}: {memory[59]:.1f} MiB after a minute, {memory[-1]:.1f} after an hour; {levels}",
            flush=True,
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["exports", "hours"]:
        {"exports": exports, "hours": hours}[part]()
