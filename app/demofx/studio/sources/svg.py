"""SVG files, as pixels or as lines. Another process reads them, since one can ask for any amount of work."""

import io
import pickle
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import PIL.Image
from numpy.typing import NDArray

from demofx.core.errors import DemofxError, InputError, warn_once
from demofx.core.paths import Stamp, check_file, stamp
from demofx.core.sizes import Size
from demofx.studio import limits
from demofx.studio.processes import Program, answer_of
from demofx.studio.sources.svg_reader import programs

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:svg[\s>]|(?:\?xml|!).*?<svg[\s>])", re.DOTALL)
_FULL_HD = 1920 * 1080  # pixels
_MOST_NOTICES = 5  # of one file
_MOST_KEPT = 8

_kept: dict[object, tuple[programs.Answer, dict[Path, Stamp]]] = {}


def is_svg(path: Path) -> bool:
    if path.suffix.lower() in (".svg", ".svgz"):
        return True
    with suppress(InputError, OSError):
        check_file(path)
        with path.open("rb") as file:
            return bool(_START.match(file.read(4096)))
    return False


def _ask(program: Program, path: Path, boxes: tuple[Size, ...]) -> programs.Answer:
    check_file(path, limits.SVG_BYTES)
    # Only filters take long, and they take longer in a larger picture.
    seconds = round(
        limits.SVG_SECONDS * max([1, *(width * height / _FULL_HD for width, height in boxes[:1])])
    )
    try:
        sent = answer_of(program, str(path), *(f"{x}x{y}" for x, y in boxes), most_seconds=seconds)
    except DemofxError as error:
        raise InputError(f"cannot read the SVG {path}: {error}") from None
    answer: programs.Answer = pickle.loads(sent)
    for notice in answer.notices[:_MOST_NOTICES]:
        warn_once(f"{path}: {notice}")
    if more := answer.notices[_MOST_NOTICES:]:
        warn_once(f"{path}: {len(more)} more things in it are left out or replaced")
    return answer


def _answer(program: Program, path: Path, *boxes: Size) -> programs.Answer:
    """The same one again, until the SVG or an image that it names is saved."""
    answer, stamps = _kept.pop(key := (program, path, boxes), (None, {}))
    if not answer or any(stamp(file) != old for file, old in stamps.items()):
        before, answer = stamp(path), _ask(program, path, boxes)
        stamps = {file: stamp(file) for file in answer.files} | {path: before}
    _kept[key] = answer, stamps
    for old_key in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(old_key, None)
    return answer


def draw_svg(path: Path, box: Size, box_without_filters: Size) -> tuple[PIL.Image.Image, frozenset[Path]]:
    """An SVG's picture, as large as fits in the box, and the files that it is made from."""
    answer = _answer(programs.draw, path, box, box_without_filters)
    return PIL.Image.open(io.BytesIO(answer.content)), answer.files


def svg_strokes(path: Path) -> list[NDArray[Any]]:
    """Each unbroken line that is seen, as points x + iy with y down."""
    return list(_answer(programs.trace, path).content)


def svg_files(path: Path) -> frozenset[Path]:
    """The SVG whose strokes are followed, and the images that it names."""
    return _answer(programs.trace, path).files
