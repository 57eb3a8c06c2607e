"""Counts the shaders in a folder that load and render ten frames with no GL error.

With --sheets FOLDER it also draws contact sheets, to look through for black or flipped pictures.
"""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw

from demofx import DemofxError, Renderer
from demofx.gl.context import create_headless
from demofx.importers.sniffing import is_shader

SIZE = (192, 108)
COLUMNS, ROWS = 8, 9
FRAMES = 10


def save_sheets(pictures: dict[str, Image.Image], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    width, height = SIZE[0] + 2, SIZE[1] + 14
    named = list(pictures.items())
    for number, first in enumerate(range(0, len(named), COLUMNS * ROWS), 1):
        sheet = Image.new("RGB", (COLUMNS * width, ROWS * height), "#333333")
        for index, (name, picture) in enumerate(named[first : first + COLUMNS * ROWS]):
            x, y = index % COLUMNS * width, index // COLUMNS * height
            sheet.paste(picture, (x, y))
            ImageDraw.Draw(sheet).text((x + 2, y + SIZE[1]), name)
        sheet.save(folder / f"sheet-{number}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    files = sorted(
        file
        for file in arguments.folder.rglob("*")
        if file.is_file() and (file.suffix == ".fs" or is_shader(file))
    )
    ctx = create_headless()
    pictures = {}
    for file in files:
        try:
            with Renderer(file, size=SIZE, ctx=ctx) as renderer:
                for _ in range(FRAMES):
                    renderer.advance(1 / 60)
                    pixels = renderer.read()
            if (error := ctx.error) != "GL_NO_ERROR":
                raise DemofxError(f"{file}: {error}")
            pictures[str(file.relative_to(arguments.folder))] = Image.fromarray(pixels)
        except DemofxError as error:
            print(error)
    if arguments.sheets:
        save_sheets(pictures, arguments.sheets)
    print(f"{len(pictures)} of {len(files)} shaders load and render {FRAMES} frames with no GL error")


if __name__ == "__main__":
    main()
