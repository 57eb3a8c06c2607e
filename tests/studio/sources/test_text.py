"""Text as an image."""

import os
import shutil

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from demofx import InputError
from demofx.studio.opening.overrides import load
from demofx.studio.show.setting import Setting
from demofx.studio.sources.lettering import fonts
from demofx.studio.sources.lettering.fonts import BUILT_IN_FONT, font_named, system_fonts
from demofx.studio.sources.lettering.layout import _pieces
from demofx.studio.sources.lettering.shaping import shaped
from demofx.studio.sources.lettering.style import weighted
from demofx.studio.sources.text import font_for
from helpers import isf, save_preset

SHOW = isf(
    "void main() { gl_FragColor = IMG_THIS_PIXEL(words); }", INPUTS=[{"NAME": "words", "TYPE": "image"}]
)


@pytest.fixture
def lettered(still, write):
    def draw(text, picture=(320, 180), **values):
        params = {"words": f"text:{text}"} | {f"words.{name}": value for name, value in values.items()}
        return still(write("show.fs", SHOW), size=picture, alpha=True, params=params)

    return draw


def box(pixels):
    """Left, top, right and bottom of the letters, as fractions."""
    rows, columns = np.nonzero(pixels[..., 3] > 127)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / (
        2 * pixels.shape[1::-1]
    )


def test_it_is_upright_coloured_and_where_it_is_put(lettered):
    pixels = lettered("T", colour="orange", position=(0.25, 0.3), size=0.4)
    left, top, right, bottom = box(pixels)
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((0.25, 0.3), abs=0.01)
    assert (pixels[pixels[..., 3] == 255] == (255, 165, 0, 255)).all()
    assert pixels[round(top * 180) + 2, :, 3].sum() > 2 * pixels[round(bottom * 180) - 2, :, 3].sum()


def test_long_text_is_fitted_whole(lettered):
    left, _, right, _ = box(lettered("A rather long line of words"))
    assert 0.03 < left < 0.08 and 0.92 < right < 0.97


def test_lines_and_accents_however_they_are_typed(lettered):
    two_lines = lettered("Été\nŁódź")
    assert np.array_equal(two_lines, lettered("E\u0301te\u0301\\nŁódź"))
    assert np.ptp(box(two_lines)[1::2]) > 1.8 * np.ptp(box(lettered("Été"))[1::2])


def test_an_edge_is_sharp_at_4k(lettered):
    row = lettered("I", picture=(1080, 2160))[1080, :, 3]
    assert (row == 255).sum() > 50 and ((row > 8) & (row < 247)).sum() <= 4


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("A \u0378", {}, "has no .* \\(U\\+0378\\)"),
        ("A", {"font": "Intre"}, "did you mean 'Inter'"),
        ("", {}, "as in text:HELLO"),
        ("a" * 1001, {}, "limit"),
        ("A", {"font": "gone.ttf"}, "gone.ttf"),
        ("A", {"font": __file__}, "not a .ttf or .otf"),
    ],
)
def test_what_cannot_be_drawn_is_named(lettered, text, values, message):
    with pytest.raises(InputError, match=message):
        lettered(text, **values)


def test_a_preset_keeps_text_as_it_is_and_its_font_beside_it(tmp_path):
    font, text = shutil.copy(BUILT_IN_FONT, tmp_path / "mine.otf"), 'text:$(Rm) "A/b\\n.C" ~'
    save_preset(path := tmp_path / "a.toml", load("smoke", params={"emitter": text, "emitter.font": font}))
    assert '"mine.otf"' in path.read_text()
    assert load(path).scene.tweaks == {"emitter": text, "emitter.font": str(font)}


def test_a_font_that_fails_changes_nothing(fx):
    smoke = fx("smoke", size=(8, 8), params={"emitter": "text:A"})
    with pytest.raises(InputError):
        smoke.set({"emitter.font": __file__})
    assert smoke.values["emitter.font"] == "default"


def test_a_layers_words_are_live_take_keys_and_are_saved(fx, still, write, tmp_path):
    options = {"size": (64, 36), "params": {"exposure": 0.1}}
    expected = still("marble", layers=["text:ENCORE"], **options)
    live = fx("marble", layers=["text:LIVE"], **options)
    live.set({"text.words": "ENCORE"})
    assert np.array_equal(live.read(), expected)
    with pytest.raises(InputError, match="has no"):
        live.set({"text.words": "\u0378"})
    save_preset(tmp_path / "a.toml", live.player.show)
    assert np.array_equal(still(tmp_path / "a.toml", size=(64, 36)), expected)
    keyed = 'effect = "marble"\n[[layers]]\neffect = "text:3"\nkeys.words = [[0, "3"], [1, "2"]]'
    assert np.array_equal(
        *(
            still(one, 1, size=(64, 36), layers=more)
            for one, more in ((write("b.toml", keyed), []), ("marble", ["text:2"]))
        )
    )


def test_hundreds_of_lines_fit(lettered):
    assert lettered("MM\n" * 330)[..., 3].any()


def test_words_may_be_blank_for_a_while(lettered):
    assert not lettered("A", words="")[..., 3].any()


def rows_of(pixels):
    """The top and the bottom of each line's ink."""
    edges = np.flatnonzero(np.diff((pixels[..., 3] > 127).any(axis=1), prepend=False, append=False))
    return edges.reshape(-1, 2)


@pytest.mark.parametrize("picture", [(320, 180), (180, 320)])
def test_a_long_line_wraps_evenly_at_a_size_that_can_be_read(lettered, picture):
    pixels = lettered("THE NIGHT IS LONG AND THE WIND HAS NOT YET TOLD US HALF ITS TALE", picture)
    lines, (left, _, right, _) = rows_of(pixels), box(pixels)
    assert len(lines) > 2 and np.diff(lines).min() >= 14 and left > 0.04 and right < 0.96
    widths = [np.ptp(np.flatnonzero(pixels[top:bottom, :, 3].any(axis=0))) for top, bottom in lines]
    assert min(widths) > 0.55 * max(widths)


def test_the_baseline_holds_whatever_the_words(lettered, fx):
    def foot_of_the_first_letter(pixels):
        column = np.flatnonzero((pixels[..., 3] > 127).any(axis=0))[0] + 1
        return np.flatnonzero(pixels[:, column, 3] > 127)[-1]

    assert len({foot_of_the_first_letter(lettered(words, size=0.2)) for words in ("na", "ngjy", "nÉb")}) == 1
    keys = Setting(keyframes=[[0, "In"], [1, "In a far longer line"]])
    song = fx("none", size=(320, 180), alpha=True, layers=["text:a"], params={"text.words": keys})
    first = foot_of_the_first_letter(song.read())
    song.advance(1)
    assert foot_of_the_first_letter(song.read()) == first


def test_align_an_outline_and_a_shadow(lettered):
    assert box(lettered("II\nIIII", align="left"))[0] == pytest.approx(0.06, abs=0.01)
    assert box(lettered("II", align="right"))[2] == pytest.approx(0.94, abs=0.01)
    plain, outlined = lettered("I"), lettered("I", outline=0.1, outline_colour="red")
    assert (box(outlined) - box(plain)) * [320, 180, 320, 180] == pytest.approx([-5.4, -5.4, 5.4, 5.4], abs=1)
    assert tuple(outlined[90, round(box(plain)[0] * 320) - 3]) == (255, 0, 0, 255)
    shadowed, solid = lettered("I", shadow=1), plain[..., 3] == 255
    assert (
        np.array_equal(shadowed[solid], plain[solid]) and shadowed[..., 3].sum() > 1.5 * plain[..., 3].sum()
    )


def require_font(family):
    if not any(font.family == family for font in system_fonts()):
        (pytest.fail if os.environ.get("CI") and os.name != "nt" else pytest.skip)(
            f"{family} is not installed"
        )


def glyph_names(text, family="default"):
    return [glyph.font.hb.glyph_to_string(glyph.number) for glyph in shaped(text, font_named(family)).glyphs]


def test_brackets_are_paired_and_isolates_followed_in_text_of_mixed_directions():
    require_font("DejaVu Sans")
    # Unpaired, the closing bracket would take the paragraph's direction, and land at the far left.
    assert glyph_names("\u05d0 a (b)", "DejaVu Sans") == [
        "a",
        "space",
        "parenleft",
        "b",
        "parenright",
        "space",
        "uni05D0",
    ]
    isolated = [name for name in glyph_names("a \u2067\u05d0!\u2069 1", "DejaVu Sans") if name != "space"]
    assert isolated == ["a", "exclam", "uni05D0", "one"]


@pytest.mark.parametrize(
    "words", [["ฉัน", "รัก", "ภาษา", "ไทย"], ["ຂ້ອຍ", "ຮັກ", "ພາສາ", "ລາວ"], ["ខ្ញុំ", "ស្រលាញ់"]]
)
def test_scripts_with_no_spaces_wrap_between_words(words):
    assert [piece.text for piece in _pieces("".join(words), font_named("default"))] == words


def test_scripts_are_joined_and_in_the_order_that_they_are_seen():
    require_font("DejaVu Sans")
    # Final, medial, initial.
    assert glyph_names("بيت", "DejaVu Sans") == ["uniFE96", "uniFEF4", "uniFE91"]
    assert glyph_names("אב (12)", "DejaVu Sans") == [
        *("parenleft", "one", "two", "parenright", "space", "uni05D1", "uni05D0")
    ]
    require_font("Noto Sans Devanagari")
    vowel, consonant = glyph_names("कि")  # the vowel is typed second, and stands first
    assert [consonant] == glyph_names("क") and vowel != consonant and len(glyph_names("क्ष")) == 1


def test_what_the_font_lacks_comes_from_the_system_and_emoji_have_their_colours(lettered):
    require_font("Noto Color Emoji")
    assert lettered("♪")[..., 3].any() and len(glyph_names("👩\u200d👩\u200d👧")) == 1
    red, green, _ = (heart := lettered("❤️", colour="blue"))[heart[..., 3] == 255, :3].mean(axis=0)
    assert red > 200 and green < 110
    assert not np.array_equal(lettered("A"), lettered("A", font="dejavu serif"))


@pytest.fixture
def made_up_system(tmp_path, monkeypatch):
    """A plain Japanese font that lacks a simplified character, a Chinese one, and a variable one."""

    def make(family, characters, is_variable=False):
        builder, names = FontBuilder(1000), [".notdef", *(f"g{ord(one)}" for one in characters)]
        builder.setupGlyphOrder(names)
        builder.setupCharacterMap(dict(zip(map(ord, characters), names[1:], strict=True)))
        builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
        builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
        builder.setupHorizontalHeader()
        builder.setupNameTable({"familyName": family, "styleName": "Regular"})
        if is_variable:
            styles = [{"stylename": "Semi Bold", "location": {"wght": 600}}]
            builder.setupFvar([("wght", 100, 400, 900, "Weight")], styles)
        builder.save(tmp_path / f"{family}.ttf")

    def forget():
        for cached in fonts.system_fonts, fonts._ranked, fonts.stand_in_for:
            cached.cache_clear()

    make("Plain Gothic", "你好，"), make("Song", "你好，们"), make("Flex", "a", is_variable=True)  # noqa: RUF001
    monkeypatch.setattr(fonts, "_folders", lambda: [tmp_path])
    forget()
    yield
    forget()


def test_a_stand_in_is_chosen_for_the_whole_text(made_up_system):
    def families(line, other_lines=""):
        font = font_for(line, "default", other_lines)
        return {glyph.font.family for glyph in shaped(line, font).glyphs}

    assert families("你好") == {"Plain Gothic"}
    assert families("你好，你们") == families("你好", "你们") == {"Song"}  # noqa: RUF001


def test_a_variable_fonts_weight_is_chosen_by_name(made_up_system, tmp_path):
    assert [font_named(name).weight for name in ("Flex", "Flex Semi Bold", "flex semibold")] == [
        400,
        600,
        600,
    ]
    assert weighted(font_named(str(tmp_path / "Flex.ttf")), {"weight": "light"}).weight == 300
    with pytest.raises(InputError, match="Flex Semi Bold"):
        font_named("Flex Bold")
