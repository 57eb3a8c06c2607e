"""Lets the panel show names in any script.

ImGui has only Roboto, and lays letters out one by one from the left. So the system's fonts are merged in as
they are needed, and right-to-left text is joined and put in order beforehand.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from imgui_bundle import imgui

from demofx.studio.live.messages import printable

ROBOTO = Path(str(files("imgui_bundle") / "assets/fonts/Roboto/Roboto-Regular.ttf"))

_Face = tuple[Path, int]  # a font's file, and its index there

_characters: set[str] = set()  # all that the panel has been asked to show, past ASCII


def typeable(text: str) -> str:
    """The text for a field, which must hold the characters as they are."""
    if not text.isascii():
        _characters.update(text := printable(text))
    return text


@lru_cache(maxsize=1024)
def _in_order(text: str) -> str:
    from arabic_reshaper import reshape
    from bidi import get_display

    shown, mark, name = text.partition("##")  # what follows is ImGui's name for a widget
    return str(get_display(reshape(shown), base_dir="L")) + mark + name


def legible(text: str) -> str:
    """The text for a label, in the order in which it is drawn."""
    return text if text.isascii() else typeable(_in_order(printable(text)))


def _faces_for(text: str) -> list[_Face]:
    from demofx.studio.sources.lettering.fonts import font_named, stand_in_for

    roboto = font_named(str(ROBOTO)).for_text(text)
    stand_ins = (stand_in_for(character, roboto) for character in sorted(roboto.lacking))
    return [(font.path, font.index) for font in stand_ins if font and not font.is_colour]


class Typefaces:
    """Looks for fonts on a thread, since listing the system's takes longer than a frame."""

    def __init__(self, size: float) -> None:
        self._size, self._merged, self._looked_for = size, set[_Face](), set[str]()
        self._search: Future[list[_Face]] | None = None
        self._thread = ThreadPoolExecutor(1, "typefaces")
        imgui.get_io().fonts.add_font_from_file_ttf(str(ROBOTO), size)

    @property
    def is_busy(self) -> bool:
        return bool(self._search) or len(_characters) > len(self._looked_for)

    def update(self) -> None:
        """Loads the typefaces that have been asked for. Call it between two of ImGui's frames."""
        if self._search and self._search.done():
            for path, index in dict.fromkeys(self._search.result()):
                if (path, index) not in self._merged:
                    self._merged.add((path, index))
                    config = imgui.ImFontConfig()
                    config.merge_mode, config.font_no = True, index
                    config.flags |= imgui.ImFontFlags_.no_load_error.value
                    imgui.get_io().fonts.add_font_from_file_ttf(str(path), self._size, config)
            self._search = None
        if not self._search and (new := _characters - self._looked_for):
            self._looked_for |= new
            self._search = self._thread.submit(_faces_for, "".join(new))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
