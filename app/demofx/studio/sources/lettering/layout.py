"""Breaks words into lines, and finds the size at which they fit."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from icu4py.breakers import LineBreaker

from demofx.studio.sources.lettering.fonts import Font
from demofx.studio.sources.lettering.shaping import Line, embedding_levels, grapheme_clusters, shaped

LEADING = 1.2  # ems from one baseline to the next
MOST_OF_THE_PICTURE = 0.9  # each way

_READABLE = 0.12  # of the picture's shorter side: a line shrinks this far, and only then wraps
_SIDE_BEARING = 0.125  # ems that a line is taken to be wider, for letters that lean out
_LONGEST_WORD = 16  # ems; a longer one is broken anywhere


class Block(NamedTuple):
    lines: tuple[Line, ...]
    size: float  # of an em, in picture heights


class _Piece(NamedTuple):
    """What cannot be broken."""

    text: str
    width: float  # ems
    space: float  # of those, at its end


def cleaned(words: str) -> str:
    """The words with any kind of line break as the usual one, and no other control characters."""
    lines = (line.expandtabs(4) for line in words.splitlines())
    bare = (
        "".join(piece for piece in line if unicodedata.category(piece) not in ("Cc", "Cs")) for line in lines
    )
    return unicodedata.normalize("NFC", "\n".join(bare))


@lru_cache(maxsize=512)
def _pieces(paragraph: str, font: Font) -> tuple[_Piece, ...]:
    def piece(text: str) -> _Piece:
        width = shaped(text, font).width
        return _Piece(text, width, width - shaped(text.rstrip(), font).width)

    words = map(piece, LineBreaker(paragraph, "en"))  # it has dictionaries for Thai, Lao and Khmer
    parts = (
        map(piece, grapheme_clusters(word.text)) if word.width > _LONGEST_WORD else [word] for word in words
    )
    return tuple(part for some in parts for part in some)


def _filled(pieces: tuple[_Piece, ...], room: float) -> Iterator[str]:
    line, width = "", 0.0
    for piece in pieces:
        if line and width + piece.width - piece.space > room:
            yield line
            line, width = "", 0.0
        line, width = line + piece.text, width + piece.width
    yield line


def _wrapped(paragraph: str, font: Font, room: float) -> list[Line]:
    """Wraps a paragraph into as few lines as fit in `room` ems, and makes those as even as can be."""
    pieces, low = _pieces(paragraph, font), 0.0
    count = len(list(_filled(pieces, room)))
    while count > 1 and room - low > 0.1:
        middle = (low + room) / 2
        low, room = (middle, room) if len(list(_filled(pieces, middle))) > count else (low, middle)
    levels, lines = embedding_levels(paragraph), []  # a pair of brackets may span two lines
    for text in _filled(pieces, room):
        lines.append(shaped(text.rstrip(), font, levels[: len(text)]))
        levels = levels[len(text) :]
    return lines


def _fitted(lines: list[Line], size: float, aspect: float) -> Block:
    width, height = max(line.width for line in lines) + _SIDE_BEARING, LEADING * len(lines)
    return Block(tuple(lines), min(size, MOST_OF_THE_PICTURE / max(width / aspect, height)))


@lru_cache(maxsize=512)
def laid_out(words: str, font: Font, size: float, aspect: float) -> Block:
    """Lays the words out at `size` if they fit, and otherwise smaller."""
    paragraphs, readable = words.split("\n"), min(size, _READABLE * min(aspect, 1))
    best = _fitted([shaped(paragraph, font) for paragraph in paragraphs], size, aspect)
    while best.size < readable:
        room = MOST_OF_THE_PICTURE * aspect / readable - _SIDE_BEARING
        block = _fitted(
            [line for paragraph in paragraphs for line in _wrapped(paragraph, font, room)], readable, aspect
        )
        best, readable = max(best, block, key=lambda block: block.size), 0.9 * readable
    return best
