# /// script
# requires-python = ">=3.11,<3.15"
# dependencies = [
#     "moderngl>=5.12,<6; sys_platform != 'darwin' or platform_machine != 'x86_64'",
#     "moderngl==5.12.0; sys_platform == 'darwin' and platform_machine == 'x86_64'",
#     "moderngl-window>=3.1.1,<4",
#     "numpy>=2,<3",
#     "pillow>=12,<14",
#     "pyrr>=0.10.3,<0.11",
# ]
# ///
"""Runs the effect in this folder, in a window or as a still. It needs no demofx.

effect.toml, *.frag   the effect; the window follows each save
core/drivers/         its driver, if it has one: the Python that runs its passes; restart after an edit
core/host.py          the host, and the place to start reading
"""

import argparse
import logging
import sys
from pathlib import Path

import PIL.Image
from core.clock import flicks
from core.effect.definition import CLASSIC, HD
from core.errors import DemofxError
from core.gl.context import create_headless
from core.host import Host
from core.manifest.reader import read_plain_preset
from core.sizes import parse_size

FOLDER = Path(__file__).resolve().parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, help="write a PNG, with no window and no display")
    parser.add_argument("--size", default="1280x720", help="WIDTHxHEIGHT, or 720p, 1080p, 4k")
    parser.add_argument("--time", type=float, default=3, help="the moment of the still, in seconds")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="set a parameter")
    parser.add_argument("--preset", help="start from one of the files in presets/")
    parser.add_argument("--seed", type=int, default=0, help="another number gives other clouds and paths")
    parser.add_argument("--classic", action="store_true", help="run classic.toml, the published algorithm")
    options = parser.parse_args()
    if options.seed < 0:
        parser.error("a seed is a whole number from 0 up")
    if not all("=" in setting for setting in options.set):
        parser.error("--set takes NAME=VALUE")
    if options.output and options.output.suffix.lower() != ".png":
        parser.error("the output is a .png file")

    size, look = parse_size(options.size), CLASSIC if options.classic else HD
    values = read_plain_preset(FOLDER, options.preset, look) if options.preset else {}
    values |= dict(setting.split("=", 1) for setting in options.set)

    if options.output:
        host = Host(create_headless(), FOLDER, size, values, options.seed, look)
        host.advance_to(flicks(options.time))
        PIL.Image.fromarray(host.read()).convert("RGB").save(options.output)
    else:
        from core.window import run_window  # a machine with no display need not load a windowing library

        run_window(FOLDER.name, size, lambda ctx, size: Host(ctx, FOLDER, size, values, options.seed, look))


if __name__ == "__main__":
    logging.getLogger("demofx").addHandler(logging.StreamHandler())
    logging.getLogger("demofx").setLevel(logging.INFO)
    try:
        main()
    except (DemofxError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))
