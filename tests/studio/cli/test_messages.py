"""Slips that would otherwise pass in silence, or drown in a long message."""

import pytest

from demofx import InputError, render
from demofx.studio.opening.overrides import load
from helpers import isf, notices


def test_a_uniform_that_is_not_in_the_isf_header_is_told(run, caplog):
    run(isf("uniform float glow;\nvoid main() { gl_FragColor = vec4(glow); }"))
    assert any("glow" in one and "INPUTS" in one for one in notices(caplog))


@pytest.mark.parametrize("declared", ["uvec2 turn", "float turn[1 << 1]"])
def test_a_uniform_that_cannot_be_set_is_told(run, caplog, declared):
    run(f"uniform {declared};\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4(float(turn[0])); }}")
    assert any("turn" in one for one in notices(caplog))


def test_a_per_cent_sign_in_a_name_is_a_still(tmp_path):
    render("marble", tmp_path / "100%done.png", size=(8, 8))
    assert [file.name for file in tmp_path.glob("*.png")] == ["100%done.png"]


def test_an_unknown_show_value_gets_a_short_list():
    with pytest.raises(InputError, match="master") as raised:
        load("marble", params={"show.zzz": 1})
    assert len(str(raised.value)) < 250


def test_a_missing_file_is_named_before_its_look(write):
    with pytest.raises(InputError, match=r"cannot read .*gone\.fs"):
        load(write("a.toml", 'effect = "gone.fs"\nclassic = true'))
