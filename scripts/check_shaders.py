"""Counts the shaders and projects in a folder that load and render with no GL error.

With --sheets FOLDER it also draws contact sheets, to look through for black or flipped pictures.
"""

import argparse
import logging
import multiprocessing
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw

from demofx import DemofxError, Renderer
from demofx.core.errors import log
from demofx.core.gl.context import create_headless
from demofx.core.sizes import Size, parse_size
from demofx.studio.importers.sniffing import is_companion, is_shader

COLUMNS, ROWS = 12, 13
LABEL = 14  # pixels

_context = cache(create_headless)  # one for each worker


def picture_of(file: Path, size: Size, frames: int) -> Image.Image | str:
    """The last frame, or what went wrong."""
    log.setLevel(logging.ERROR)
    try:
        with Renderer(file, size=size, ctx=_context()) as renderer:
            for _ in range(frames):
                renderer.advance(1 / 60)
                pixels = renderer.read()
    except DemofxError as error:
        return str(error)
    return Image.fromarray(pixels) if (code := _context().error) == "GL_NO_ERROR" else f"{file}: {code}"


def results(files: list[Path], size: Size, frames: int, seconds: float) -> Iterator[Image.Image | str]:
    """From a worker process, since a driver cannot be interrupted. One that hangs or dies is replaced."""
    waiting = files[::-1]
    while waiting:
        with multiprocessing.get_context("spawn").Pool(1) as worker:
            try:
                while waiting:
                    file = waiting.pop()
                    yield worker.apply_async(picture_of, (file, size, frames)).get(seconds)
            except multiprocessing.TimeoutError:
                yield f"{file}: no picture after {seconds:g} s"


def save_sheets(pictures: dict[str, Image.Image], size: Size, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    width, height = size[0] + 2, size[1] + LABEL
    named = list(pictures.items())
    for number, first in enumerate(range(0, len(named), COLUMNS * ROWS), 1):
        sheet = Image.new("RGB", (COLUMNS * width, ROWS * height), "#333333")
        for index, (name, picture) in enumerate(named[first : first + COLUMNS * ROWS]):
            cell = Image.new("RGB", (size[0], height), "#333333")
            cell.paste(picture)
            ImageDraw.Draw(cell).text((2, size[1]), name)
            sheet.paste(cell, (index % COLUMNS * width, index // COLUMNS * height))
        sheet.save(folder / f"sheet-{number}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheets", type=Path)
    parser.add_argument("--size", type=parse_size, default=(128, 72))
    parser.add_argument("--frames", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60, help="the time allowed for each file")
    arguments = parser.parse_args()
    files = sorted(
        file
        for file in arguments.folder.rglob("*")
        if file.is_file() and (file.suffix == ".fs" or is_shader(file)) and not is_companion(file)
    )
    pictures = {}
    outcomes = results(files, arguments.size, arguments.frames, arguments.seconds)
    for file, outcome in zip(files, outcomes, strict=True):
        if isinstance(outcome, str):
            print(outcome, flush=True)
        else:
            pictures[str(file.relative_to(arguments.folder))] = outcome
    if arguments.sheets:
        save_sheets(pictures, arguments.size, arguments.sheets)
    print(
        f"{len(pictures)} of {len(files)} shaders load and render {arguments.frames} frames with no GL error"
    )


if __name__ == "__main__":
    main()
