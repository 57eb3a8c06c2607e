"""The short files in examples/tricks draw, and the tricks are where docs/tricks.md says."""

import re

import numpy as np
import pytest

from helpers import EFFECTS, ROOT, difference

SIZE = (96, 54)
MARKER = "// THE TRICK:"
MARKED = {
    "marble": ["draw.frag"],
    "tunnel": ["draw.frag"],
    "smoke": ["advect_dye.frag", "advect_wind.frag"],
    "trails": ["flow.frag", "sweep.vert"],
}
PAGE = ROOT / "docs/tricks.md"


def short_file(effect):
    return ROOT / f"examples/tricks/{effect}.glsl"


def text_of(file):
    return file.read_text(encoding="utf-8")


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_short_file_draws_a_picture_that_is_neither_flat_nor_still(fx, effect):
    renderer = fx(short_file(effect), size=SIZE)
    renderer.advance(2)
    earlier = renderer.read()[..., :3]
    renderer.advance(1)
    later = renderer.read()[..., :3]
    assert earlier.std(axis=(0, 1)).min() > 10
    assert difference(earlier, later) > 3


@pytest.mark.parametrize("effect", ["smoke", "trails"])
def test_feedback_draws_the_same_from_buffer_a_with_the_image_tab_that_it_gives(still, write, effect):
    code = text_of(short_file(effect))
    write("tabs/Buffer A.glsl", code)
    image_tab = write("tabs/Image.glsl", re.search(r"// +(void mainImage.*)", code)[1])
    in_tabs, alone = (still(path, 1, size=SIZE) for path in (image_tab.parent, short_file(effect)))
    assert np.abs(in_tabs.astype(int) - alone).max() <= 1


@pytest.mark.parametrize("effect", EFFECTS)
def test_each_hd_effect_marks_its_trick_where_the_page_points(effect):
    shaders = sorted(file for file in (ROOT / "shaders" / effect).iterdir() if file.is_file())
    assert [file.name for file in shaders if MARKER in text_of(file)] == MARKED[effect]
    for name in MARKED[effect]:
        assert f"(../shaders/{effect}/{name})" in text_of(PAGE)


def test_the_page_quotes_the_short_files_and_links_to_files_that_exist():
    page, code = text_of(PAGE), "".join(text_of(short_file(effect)) for effect in EFFECTS)
    quoted = "".join(re.findall(r"```glsl\n(.*?)```", page, re.DOTALL)).splitlines()
    assert quoted and [line for line in quoted if line not in code] == []
    links = re.findall(r"\]\(([^)#]+)", page)
    assert links and [link for link in links if not (PAGE.parent / link).exists()] == []
