"""One line of text as glyphs: in the order that it is seen, joined, and each from a font that has it."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import uharfbuzz as hb
from bidi import algorithm as bidi
from fontTools.unicodedata import script
from uniseg.emoji import emoji_presentation
from uniseg.graphemecluster import grapheme_clusters

from demofx.studio.sources.lettering.fonts import Font, is_drawn, stand_in_for

_AS_TEXT, _AS_EMOJI = "\ufe0e", "\ufe0f"
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")  # digits, spaces and signs go with the letters round them
_UNKNOWN_TO_BIDI = ("", "LRI", "RLI", "FSI", "PDI")  # python-bidi has no isolates


class Glyph(NamedTuple):
    font: Font
    number: int
    x: float  # ems from the start of the baseline, with y up
    y: float


class Line(NamedTuple):
    glyphs: tuple[Glyph, ...]
    width: float  # ems


def missing_from(text: str, font: Font) -> str:
    """The characters that neither it nor any of the system's fonts has."""
    lacking = (
        character for character in dict.fromkeys(text) if is_drawn(character) and not font.has(character)
    )
    return "".join(character for character in lacking if not stand_in_for(character, font))


def is_right_to_left(paragraph: str) -> bool:
    return bool(bidi.get_base_level(paragraph))


def _fonts_for(clusters: list[str], font: Font) -> Iterator[Font]:
    """A stand-in is kept for as long as it will do, since letters join only within one font."""
    stand_in = None
    for cluster in clusters:
        is_emoji = _AS_EMOJI in cluster or (emoji_presentation(cluster[0]) and _AS_TEXT not in cluster)
        if font.has(cluster) and (font.is_colour or not is_emoji):
            yield font
            continue
        if not (stand_in and stand_in.has(cluster) and stand_in.is_colour == is_emoji):
            stand_in = stand_in_for(cluster, font, is_emoji) or stand_in_for(cluster[0], font, is_emoji)
        yield stand_in if stand_in and (stand_in.is_colour or not font.has(cluster)) else font


def _scripts_of(clusters: list[str]) -> Iterator[str]:
    scripts = [script(cluster[0]) for cluster in clusters]
    last = next((own for own in scripts if own not in _SHARED_SCRIPTS), "Latn")
    for own in scripts:
        yield (last := last if own in _SHARED_SCRIPTS else own)


def _as_seen(clusters: list[str], is_rtl: bool) -> list[tuple[int, int]]:
    """Each cluster's index and level, from left to right, by the Unicode bidirectional algorithm."""
    storage = bidi.get_empty_storage() | {"base_level": int(is_rtl), "base_dir": "LR"[is_rtl]}
    firsts = (
        "!" if unicodedata.bidirectional(cluster[0]) in _UNKNOWN_TO_BIDI else cluster[0]
        for cluster in clusters
    )
    bidi.get_embedding_levels("".join(firsts), storage)
    for index, character in enumerate(storage["chars"]):
        character["index"] = index
    for step in (
        bidi.explicit_embed_and_overrides,
        bidi.resolve_weak_types,
        bidi.resolve_neutral_types,
        bidi.resolve_implicit_levels,
        bidi.reorder_resolved_levels,
    ):
        step(storage, False)
    return [(character["index"], character["level"]) for character in storage["chars"]]


@lru_cache(maxsize=2048)
def shaped(text: str, font: Font, is_rtl: bool) -> Line:
    """`is_rtl` is of its paragraph."""
    clusters = list(grapheme_clusters(text))
    styles = list(zip(_fonts_for(clusters, font), _scripts_of(clusters), strict=True))
    glyphs, pen = [], 0.0
    for (level, (own, name)), run in groupby(
        _as_seen(clusters, is_rtl), lambda pair: (pair[1], styles[pair[0]])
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
            pen += place.x_advance / own.em
    return Line(tuple(glyphs), pen)
