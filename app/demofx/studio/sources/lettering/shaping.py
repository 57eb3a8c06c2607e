"""One line of text as glyphs: in the order that it is seen, joined, and each from a font that has it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import bidi
import regex
import uharfbuzz as hb
from icu4py.breakers import CharacterBreaker

from demofx.studio.sources.lettering.fonts import Font, is_drawn, script_of, stand_in_for

_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
_EMOJI_BY_DEFAULT = regex.compile(r"\p{Emoji_Presentation}")

# For each character, its embedding level in the Unicode bidirectional algorithm. Odd is right to left.
Levels = tuple[int, ...]


class Glyph(NamedTuple):
    font: Font
    number: int
    x: float  # ems from the start of the baseline, with y up
    y: float


class Place(NamedTuple):
    """Where a character lies along its line, in ems. In right-to-left text, `ends` is the less."""

    begins: float
    ends: float


class Line(NamedTuple):
    glyphs: tuple[Glyph, ...]
    width: float  # ems
    places: tuple[Place, ...]  # of each character that is not a space, in the order of reading


def missing_from(text: str, font: Font) -> str:
    """The characters that neither it nor any of the system's fonts has."""
    lacking = (
        character for character in dict.fromkeys(text) if is_drawn(character) and not font.has(character)
    )
    return "".join(character for character in lacking if not stand_in_for(character, font))


def is_right_to_left(paragraph: str) -> bool:
    return bool(bidi.get_base_level(paragraph))


def embedding_levels(paragraph: str) -> Levels:
    """python-bidi gives the levels only in its report, where there is one for each byte of UTF-8."""
    listed = str(bidi.get_display(paragraph, debug=True)).rpartition("levels: [")[2].partition("]")[0]
    by_byte = re.findall(r"\d+", listed)
    return tuple(int(by_byte[end - 1]) for end in accumulate(len(letter.encode()) for letter in paragraph))


def grapheme_clusters(text: str) -> list[str]:
    """What a reader takes for one character each, such as a letter with its accents."""
    return list(CharacterBreaker(text, "en"))


def _fonts_for(clusters: list[str], font: Font) -> Iterator[Font]:
    """A stand-in is kept for as long as it will do, since letters join only within one font."""
    stand_in = None
    for cluster in clusters:
        is_emoji = _AS_EMOJI in cluster or (
            bool(_EMOJI_BY_DEFAULT.match(cluster)) and _AS_TEXT not in cluster
        )
        if font.has(cluster) and (font.is_colour or not is_emoji):
            yield font
            continue
        if not (stand_in and stand_in.has(cluster) and stand_in.is_colour == is_emoji):
            stand_in = stand_in_for(cluster, font, is_emoji) or stand_in_for(cluster[0], font, is_emoji)
        yield stand_in if stand_in and (stand_in.is_colour or not font.has(cluster)) else font


def _scripts_of(clusters: list[str]) -> Iterator[str]:
    """Digits, spaces and signs go with the letters round them."""
    scripts = [script_of(cluster[0]) for cluster in clusters]
    last = next(filter(None, scripts), "Latn")
    for own in scripts:
        yield (last := own or last)


def _as_seen(levels: list[int]) -> list[tuple[int, int]]:
    """Each cluster's index and level, from left to right (rule L2 of Unicode's UAX #9)."""
    order = list(enumerate(levels))
    for lowest in range(max(levels, default=0), 0, -1):
        runs = groupby(order, lambda pair: pair[1] >= lowest)  # noqa: B023 (it is used up in this turn)
        order = [pair for is_deep, run in runs for pair in list(run)[:: -1 if is_deep else 1]]
    return order


@lru_cache(maxsize=2048)
def shaped(text: str, font: Font, levels: Levels | None = None) -> Line:
    """Give `levels` if the text is only a part of its paragraph."""
    levels, clusters = levels or embedding_levels(text), grapheme_clusters(text)
    starts = list(accumulate(map(len, clusters), initial=0))[:-1]
    styles = list(zip(_fonts_for(clusters, font), _scripts_of(clusters), strict=True))
    glyphs, pen, places = [], 0.0, dict[int, Place]()
    for (level, (own, name)), run in groupby(
        _as_seen([levels[start] for start in starts]), lambda pair: (pair[1], styles[pair[0]])
    ):
        indices = [index for index, _ in run]
        buffer = hb.Buffer()
        buffer.add_codepoints(
            [ord(character) for character in "".join(clusters[min(indices) : max(indices) + 1])]
        )
        buffer.direction, buffer.script = "rtl" if level % 2 else "ltr", name
        hb.shape(own.hb, buffer)
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            glyphs.append(Glyph(own, info.codepoint, pen + place.x_offset / own.em, place.y_offset / own.em))
            left, pen, first = pen, pen + place.x_advance / own.em, starts[min(indices)] + info.cluster
            left = min(places.get(first, (left,)))
            places[first] = Place(pen, left) if level % 2 else Place(left, pen)
    in_order, last = [], Place(0, 0)
    for at, letter in enumerate(text):  # the further characters of a ligature share the place of its first
        last = places.get(at, last)
        in_order += [] if letter.isspace() else [last]
    return Line(tuple(glyphs), pen, tuple(in_order))
