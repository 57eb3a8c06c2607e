"""Fonts: the built-in one, a user's file, and those of the system."""

import os
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import uharfbuzz as hb

from demofx.core import limits
from demofx.core.errors import InputError, unknown
from demofx.core.paths import TEXTURES, check_file, is_name, reading, stamp

BUILT_IN_FONT = TEXTURES / "fonts/Inter-ExtraBold.otf"

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_FAMILY, _FULL_NAME, _TYPOGRAPHIC_FAMILY = 1, 4, 16  # in the name table
_REGULAR = 400
# Each system's plain faces. They are tried before any other that has a character.
_PLAIN = ("sans", "segoe", "nirmala", "yahei", "gothic", "arial", "geeza", "kohinoor", "pingfang", "emoji")


class Font:
    def __init__(self, blob: hb.Blob, index: int = 0, weight: float | None = None) -> None:
        """A variable font takes the `weight`."""
        self._blob, self._index, face = blob, index, hb.Face(blob, index)
        self.hb, self.em = hb.Font(face), face.upem
        if weight:
            self.hb.set_variation("wght", weight)
        self.family: str = face.get_name(_TYPOGRAPHIC_FAMILY) or face.get_name(_FAMILY) or ""
        self.full_name: str = face.get_name(_FULL_NAME) or self.family
        self.weight: float = self.hb.get_style_value(hb.StyleTag.WEIGHT)
        self.is_colour = face.has_color_layers or face.has_color_paint or face.has_color_png

    def at_weight(self, weight: float) -> "Font":
        return Font(self._blob, self._index, weight) if self.hb.face.has_var_data else self

    def has(self, characters: str) -> bool:
        return all(self.hb.get_nominal_glyph(ord(one)) for one in characters if is_drawn(one))

    @property
    def cap_height(self) -> float:
        """In ems."""
        return float(self.hb.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT) / self.em)

    def oddness(self, weight: float) -> tuple[float, ...]:
        """How far it is from an upright face of the usual width and that weight."""
        style = self.hb.get_style_value
        is_slanted = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
        return is_slanted, abs(style(hb.StyleTag.WIDTH) - 100), abs(self.weight - weight)


def is_drawn(character: str) -> bool:
    """Joiners, marks of direction and variation selectors need no glyph."""
    is_a_selector = "\ufe00" <= character <= "\ufe0f" or character >= "\U000e0000"
    return not (is_a_selector or character.isspace() or unicodedata.category(character) == "Cf")


def _folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        own = Path(os.environ.get("LOCALAPPDATA", home), "Microsoft/Windows/Fonts")
        return [Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"), own]
    if sys.platform == "darwin":  # some of a Mac's fonts, such as PingFang, are assets
        assets = Path("/System/Library/AssetsV2").glob("com_apple_MobileAsset_Font*")
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts", *assets]
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    own = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    return [*(Path(one, "fonts") for one in shared), own / "fonts", home / ".fonts"]


def _fonts_in(path: Path) -> Iterator[Font]:
    try:
        blob = hb.Blob.from_file_path(path)  # it is mapped, and not read
    except hb.HarfBuzzError:
        return
    yield from (Font(blob, index) for index in range(hb.Face(blob).count))


@cache
def system_fonts() -> list[Font]:
    """A Mac's hidden faces begin with a dot, and its last resort has a box for every character."""
    files = sorted(
        {one for folder in _folders() for one in folder.rglob("*") if one.suffix.lower() in _SUFFIXES}
    )
    fonts = (font for file in files for font in _fonts_in(file))
    return [
        one for one in fonts if one.family and not one.family.startswith((".", "LastResort", "Last Resort"))
    ]


@lru_cache(maxsize=4096)
def stand_in_for(characters: str, weight: float, wants_colour: bool) -> Font | None:
    def rank(font: Font) -> tuple[object, ...]:
        name, tables = font.family.lower(), font.hb.face.table_tags
        is_plain = any(word in name for word in _PLAIN) and "mono" not in name
        can_join = "GSUB" in tables or "morx" in tables
        return font.is_colour != wants_colour, not can_join, not is_plain, font.oddness(weight), len(name)

    best = min((font for font in system_fonts() if font.has(characters)), key=rank, default=None)
    return best and _at_weight(best, weight)


_at_weight = cache(Font.at_weight)


@lru_cache(maxsize=8)
def _from_file(path: Path, version: object) -> Font:
    check_file(path, limits.FONT_BYTES)
    with reading(path):
        font = Font(hb.Blob(path.read_bytes()))
    if not font.hb.face.glyph_count:
        raise InputError(f"{path} is not a .ttf or .otf font")
    return font


def file_of(reference: str) -> Path | None:
    """None for the name of a family."""
    return BUILT_IN_FONT if reference == "default" else None if is_name(reference) else Path(reference)


def font_named(reference: str) -> Font:
    """`default`, a file, a family such as Georgia, or one face such as Georgia Bold."""
    if path := file_of(reference):
        return _from_file(path, stamp(path))
    wanted = " ".join(reference.casefold().split())
    fonts = [*system_fonts(), font_named("default")]
    if not (found := [one for one in fonts if wanted in (one.family.casefold(), one.full_name.casefold())]):
        raise unknown("font", reference, sorted({one.family for one in fonts}))
    best = min(found, key=lambda font: font.oddness(_REGULAR))
    return _at_weight(best, _REGULAR) if wanted == best.family.casefold() else best
