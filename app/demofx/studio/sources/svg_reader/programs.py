"""What the helper process runs. The libraries load only there, and get only a text that names no file."""

import pickle
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from demofx.core.sizes import parse_size
from demofx.studio.processes import Pipes

if TYPE_CHECKING:
    from demofx.studio.sources.svg_reader.document import Document

_MOST_MEMORY = 4 << 30


class Answer(NamedTuple):
    content: Any
    files: frozenset[Path]  # the SVG, and the images that it names
    notices: list[str]  # of whatever was left out or replaced


def _open(path: str) -> "Document":
    from demofx.studio.sources.svg_reader.document import Document

    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    return Document(Path(path))


def _send(pipes: Pipes, document: "Document", content: object) -> None:
    pipes.send(
        pickle.dumps(Answer(content, frozenset(document.files), list(dict.fromkeys(document.notices))))
    )


def draw(pipes: Pipes, path: str, box: str, box_without_filters: str) -> None:
    """The helper that draws an SVG as a PNG.

    The boxes are as `raster.draw` takes them, written as WIDTHxHEIGHT.
    """
    from demofx.studio.sources.svg_reader import raster

    document = _open(path)
    _send(pipes, document, raster.draw(document, parse_size(box), parse_size(box_without_filters)))


def trace(pipes: Pipes, path: str) -> None:
    """The helper that finds the lines of an SVG that are seen."""
    from demofx.studio.sources.svg_reader.outlines import seen_lines

    document = _open(path)
    _send(pipes, document, seen_lines(document))
