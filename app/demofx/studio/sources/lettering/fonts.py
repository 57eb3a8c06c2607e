"""Fonts: the built-in one, a user's file, and those of the system."""

import os
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import uharfbuzz as hb

from demofx.core.errors import InputError, unknown
from demofx.core.paths import TEXTURES, check_file, is_name, reading, stamp
from demofx.studio import limits

BUILT_IN_FONT = TEXTURES / "fonts/Inter-ExtraBold.otf"

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_FAMILY, _FULL_NAME, _TYPOGRAPHIC_FAMILY = 1, 4, 16  # in the name table
_REGULAR = 400
# Each system's plain faces. They are tried before any other that has a character.
_PLAIN = ("sans", "segoe", "nirmala", "yahei", "gothic", "arial", "geeza", "kohinoor", "pingfang", "emoji")


class Font:
    def __init__(
        self,
        blob: hb.Blob,
        path: Path,
        index: int = 0,
        axes: tuple[tuple[str, float], ...] = (),
        lacking: frozenset[str] = frozenset(),
    ) -> None:
        """`axes` are a variable font's. `lacking` are the characters of the whole text that it has not."""
        self._blob, self.path, self.index, self._axes, self.lacking = blob, path, index, axes, lacking
        face = hb.Face(blob, index)
        self.hb, self.em = hb.Font(face), face.upem
        self.hb.set_variations(dict(axes))
        self.family: str = face.get_name(_TYPOGRAPHIC_FAMILY) or face.get_name(_FAMILY) or ""
        self.full_name: str = face.get_name(_FULL_NAME) or self.family
        self.weight: float = self.hb.get_style_value(hb.StyleTag.WEIGHT)
        self.is_colour = face.has_color_layers or face.has_color_paint or face.has_color_png

    def at_weight(self, weight: float | None) -> "Font":
        """The font at that weight. Only a variable font can change."""
        if not (weight and self.hb.face.has_var_data):
            return self
        return _variant(self, tuple((dict(self._axes) | {"wght": weight}).items()), self.lacking)

    def for_text(self, text: str) -> "Font":
        """The same font, with stand-ins that are chosen for all of this text, and not letter by letter."""
        lacking = frozenset(character for character in set(text) if not self.has(character))
        return _variant(self, self._axes, lacking) if lacking else self

    def styles(self) -> dict[str, tuple[tuple[str, float], ...]]:
        """A variable font's named styles, such as "Bahnschrift SemiBold", each with its axes."""
        face = self.hb.face
        tags = [axis.tag for axis in face.axis_infos]
        return {
            f"{self.family} {face.get_name(style.subfamily_name_id)}": tuple(
                zip(tags, style.design_coords, strict=True)
            )
            for style in face.named_instances
        }

    def has(self, characters: str) -> bool:
        return all(
            self.hb.get_nominal_glyph(ord(character)) for character in characters if is_drawn(character)
        )

    @property
    def cap_height(self) -> float:
        """The height of a capital, in ems."""
        return float(self.hb.get_metric_position_with_fallback(hb.OTMetricsTag.CAP_HEIGHT) / self.em)

    def oddness(self, weight: float) -> tuple[float, ...]:
        """How far it is from an upright face of the usual width and that weight."""
        style = self.hb.get_style_value
        is_slanted = bool(style(hb.StyleTag.ITALIC) or style(hb.StyleTag.SLANT_ANGLE))
        return is_slanted, abs(style(hb.StyleTag.WIDTH) - 100), abs(self.weight - weight)


@lru_cache(maxsize=256)
def _variant(font: Font, axes: tuple[tuple[str, float], ...], lacking: frozenset[str]) -> Font:
    """The same object each time, since what is shaped and laid out is kept by its font."""
    return Font(font._blob, font.path, font.index, axes, lacking)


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
    return [*(Path(base, "fonts") for base in shared), own / "fonts", home / ".fonts"]


def _fonts_in(path: Path) -> Iterator[Font]:
    try:
        blob = hb.Blob.from_file_path(path)  # it is mapped, and not read
    except hb.HarfBuzzError:
        return
    yield from (Font(blob, path, index) for index in range(hb.Face(blob).count))


@cache
def system_fonts() -> list[Font]:
    """A Mac's hidden faces begin with a dot, and its last resort has a box for every character."""
    files = sorted(
        {file for folder in _folders() for file in folder.rglob("*") if file.suffix.lower() in _SUFFIXES}
    )
    fonts = (font for file in files for font in _fonts_in(file))
    return [
        font
        for font in fonts
        if font.family and not font.family.startswith((".", "LastResort", "Last Resort"))
    ]


@lru_cache(maxsize=4096)
def script_of(character: str) -> str | None:
    """The script's ISO 15924 code. Digits, spaces and signs, which scripts share, have none."""
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script


def _writing_of(character: str) -> str | None:
    """Chinese, Japanese and Korean count as one, with their punctuation, since they share their fonts."""
    return "CJK" if unicodedata.east_asian_width(character) in "WFH" else script_of(character)


@lru_cache(maxsize=256)
def _ranked(writing: str | None, lacking: frozenset[str], weight: float, wants_colour: bool) -> list[Font]:
    """The system's fonts, the best first. Having more of the text in that script counts before looks."""
    wanted = [ord(character) for character in lacking if _writing_of(character) == writing]

    def rank(font: Font) -> tuple[object, ...]:
        name, tables = font.family.lower(), font.hb.face.table_tags
        covered = sum(map(bool, map(font.hb.get_nominal_glyph, wanted)))
        is_plain = any(word in name for word in _PLAIN) and "mono" not in name
        can_join = "GSUB" in tables or "morx" in tables
        looks = not can_join, not is_plain, font.oddness(weight), len(name)
        return font.is_colour != wants_colour, -covered, *looks

    return sorted(system_fonts(), key=rank)


@lru_cache(maxsize=4096)
def stand_in_for(characters: str, font: Font, wants_colour: bool = False) -> Font | None:
    """A font of the system's that has these characters, to go with one that has not."""
    ranked = _ranked(_writing_of(characters[0]), font.lacking, font.weight, wants_colour)
    best = next((candidate for candidate in ranked if candidate.has(characters)), None)
    return best and best.at_weight(font.weight)


@lru_cache(maxsize=8)
def _from_file(path: Path, version: object) -> Font:
    check_file(path, limits.FONT_BYTES)
    with reading(path):
        font = Font(hb.Blob(path.read_bytes()), path)
    if not font.hb.face.glyph_count:
        raise InputError(f"{path} is not a .ttf or .otf font")
    return font


def file_of(reference: str) -> Path | None:
    """The file that a font's value names, or None if it is the name of a family."""
    return BUILT_IN_FONT if reference == "default" else None if is_name(reference) else Path(reference)


def font_named(reference: str) -> Font:
    """`default`, a file, a family such as Georgia, or one face or named style such as Georgia Bold."""
    if path := file_of(reference):
        return _from_file(path, stamp(path))
    wanted = " ".join(reference.casefold().split())
    fonts = [*system_fonts(), font_named("default")]
    if family := [font for font in fonts if font.family.casefold() == wanted]:
        return min(family, key=lambda font: font.oddness(_REGULAR)).at_weight(_REGULAR)
    faces = {font.full_name: font for font in reversed(fonts)}
    for font in (font for font in fonts if wanted.startswith(font.family.casefold())):
        faces = {name: _variant(font, axes, frozenset()) for name, axes in font.styles().items()} | faces
    for name, face in faces.items():
        if name.casefold().replace(" ", "") == wanted.replace(" ", ""):
            return face
    of_its_family = [name for name, face in faces.items() if wanted.startswith(f"{face.family.casefold()} ")]
    raise unknown("font", reference, sorted(of_its_family or {font.family for font in fonts}))
