"""SVG files, as pixels or as lines. Another process reads them, since one can ask for any amount of work."""

import io
import pickle
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core import limits
from demofx.core.errors import DemofxError, InputError
from demofx.core.paths import check_file, stamp
from demofx.processes import Program, answer_of
from demofx.sources import svg_reader

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:svg[\s>]|(?:\?xml|!).*?<svg[\s>])", re.DOTALL)


def is_svg(path: Path) -> bool:
    if path.suffix.lower() in (".svg", ".svgz"):
        return True
    with suppress(InputError, OSError):
        check_file(path)
        with path.open("rb") as file:
            return bool(_START.match(file.read(4096)))
    return False


@lru_cache(maxsize=8)
def _answer(program: Program, path: Path, version: object) -> bytes:
    check_file(path, limits.SVG_BYTES)
    try:
        return answer_of(program, str(path), most_seconds=limits.SVG_SECONDS)
    except DemofxError as error:
        raise InputError(f"cannot read the SVG {path}: {error}") from None


def svg_image(path: Path) -> PIL.Image.Image:
    """As large as fits in a 4K picture, either way up."""
    return PIL.Image.open(io.BytesIO(_answer(svg_reader.draw, path, stamp(path))))


def svg_strokes(path: Path) -> list[NDArray[Any]]:
    """Each unbroken line, in the order of the file, as points x + iy with y down."""
    return [np.array(points) for points in pickle.loads(_answer(svg_reader.trace, path, stamp(path)))]
