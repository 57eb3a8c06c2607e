"""How much memory is used, in MiB, and whether that stays level."""

import ctypes
import re
from pathlib import Path

from demofx.studio.show.names import BUILT_IN_SCENES
from host.material import written
from host.timing import python

# ru_maxrss will not do, since a child starts with its parent's.
_REPORT = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
_CONTEXT = "from demofx.core.gl.context import create_headless; ctx = create_headless()\n"
_PLAY = f"""from demofx import Renderer
fx = Renderer("all.toml", size=(64, 36), ctx=ctx)
for _ in range({len(BUILT_IN_SCENES)}): fx.read(); fx.advance(0.1)"""
_COMMAND = "import runpy; runpy.run_module('demofx', run_name='__main__')"


def _field(name: str, status: str) -> float:
    return int(re.findall(rf"{name}:\s+(\d+)", status)[0]) / 1024


def peak_of(code: str, *words: object) -> float:
    return _field("VmHWM", python("-c", _REPORT + code, *words))


def resident() -> float:
    return _field("VmRSS", Path("/proc/self/status").read_text())


class _Mallinfo(ctypes.Structure):
    _fields_ = (("fields", ctypes.c_size_t * 10),)


def allocated() -> float:
    """What malloc has given out. Unlike `resident`, it leaves out freed memory that glibc keeps."""
    fields = ctypes.CFUNCTYPE(_Mallinfo)(("mallinfo2", ctypes.CDLL(None)))().fields
    return float(fields[4] + fields[7]) / 2**20  # hblkhd and uordblks


def scenes_memory() -> None:
    """The peak of a process that draws every built-in scene once at 64×36, over one with a bare context."""
    scenes = (f'[[scenes]]\nfile = "{name}"\nat = {at / 10}\n' for at, name in enumerate(BUILT_IN_SCENES))
    written("all.toml", "fade = 0\n" + "".join(scenes))
    bare, peak = peak_of(_CONTEXT), peak_of(_CONTEXT + _PLAY)
    print(f"{len(BUILT_IN_SCENES)} scenes: {peak - bare:.0f} MiB over a bare context's {bare:.0f}")


def export_memory() -> None:
    """The peak of an export of 100 seconds against 10. The classic tunnel at 180p hides no growth."""
    for suffix in ("mp4", "webm", "mov", "gif", "webp"):
        line = f"render tunnel --classic --size 320x180 --fps 25 -o a.{suffix} --force --duration".split()
        long, short = (peak_of(_COMMAND, *line, seconds) for seconds in (100, 10))
        print(f".{suffix}: {long:.0f} MiB against {short:.0f}, {long / short:.2f} times")
