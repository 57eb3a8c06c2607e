"""Measures what demofx costs apart from its shaders: waits, CPU time and memory. Linux only.

    uv run benchmarks/host NAME...
    .ci/drivers on deck benchmarks/host NAME...

The second uses a real driver that draws nothing and has no shader cache, so only the host's cost is left.
A time is a median unless it says otherwise. The two sides of a ratio take turns.
"""

import argparse
import inspect
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from host import commands, director, frames, live, memory, window
from host.material import TRACK
from host.timing import LOADER, python

TABLE: list[Callable[..., None]] = [
    *(commands.start, commands.long_show, commands.standalone, commands.export, commands.sound),
    *(frames.layers, frames.video, frames.arrays, frames.glsl_calls, frames.workbench, frames.clips),
    *(live.changes, live.presets, live.tweaking, window.window, window.response),
    *(memory.scenes_memory, memory.export_memory, director.director),
]
MEASUREMENTS = {measure.__name__: measure for measure in TABLE}

methods = (f"{name}\n{indent(inspect.getdoc(each) or '', '    ')}" for name, each in MEASUREMENTS.items())
parser = argparse.ArgumentParser(
    "benchmarks/host", None, __doc__, "\n".join(methods), formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("names", nargs="+", choices=MEASUREMENTS, metavar="NAME", help="one of those below")
parser.add_argument("--music", type=Path, default=TRACK, help="a track, or for director a playlist too")
parser.add_argument("--hours", type=float, help="how long director plays")
given = parser.parse_args()
if not given.music.exists():
    parser.error(f"there is no {given.music}")
options = {"music": given.music.resolve(), "hours": given.hours}

if given.names[1:]:  # each gets a process, so that none finds the caches, contexts or memory of another
    flags = [f"--{option}={value}" for option, value in options.items() if value]
    runs = [subprocess.run([*LOADER, sys.executable, __file__, name, *flags]) for name in given.names]
    sys.exit(any(run.returncode for run in runs))
measure = MEASUREMENTS[given.names[0]]
# A headless context in this process would keep a window from opening.
device = python("-c", "from demofx.core.gl.context import default_device; print(default_device().name)")
print(f"\n{measure.__name__}, on {device.strip()}", flush=True)
with TemporaryDirectory() as scratch, chdir(scratch):
    os.environ["DEMOFX_CONFIG_DIR"] = scratch  # or a window would replace the user's recovery file
    measure(**{option: options[option] for option in inspect.signature(measure).parameters})
