import numpy as np
import pytest
from PIL import Image

from demofx.testing import UPDATE, assert_matches
from helpers import FIXTURES, load

# Smooth waves, a hard edge and a filtered texture. CI draws it on each of its drivers.
ORDINARY = """
void mainImage(out vec4 colour, vec2 pixel) {
    vec2 place = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 waves = 0.5 + 0.5 * cos(3.0 * length(place) + 2.0 * atan(place.y, place.x) + vec3(0, 2, 4));
    colour = vec4(sin(9.0 * place.x) * 0.3 > place.y + 0.5 ? texture(iChannel0, 0.1 * place).rgb : waves, 1);
}"""
REFERENCE = FIXTURES / "ordinary.png"


@pytest.fixture
def reference(tmp_path, monkeypatch):
    monkeypatch.delenv(UPDATE, raising=False)
    (tmp_path / "a.png").write_bytes(REFERENCE.read_bytes())
    return tmp_path / "a.png"


def test_an_ordinary_shader_passes_on_any_driver(fx):
    assert_matches(fx(ORDINARY, size=(160, 90), params={"iChannel0": "clouds"}), REFERENCE)


@pytest.mark.parametrize(("step", "way"), [((0, 1), "right"), ((-1, 0), "up"), ((1, -1), "down and left")])
def test_a_picture_that_has_moved_a_pixel_fails_however_smooth_it_is(reference, step, way):
    gentle = (128 + 100 * np.sin(np.indices((200, 200)) / 70).prod(axis=0)).astype("u1")
    for picture in load(reference), gentle:
        assert_matches(picture, reference, update=True)
        moved = np.roll(np.pad(picture, [(1, 1)] * 2 + [(0, 0)] * (picture.ndim - 2), "edge"), step, (0, 1))
        with pytest.raises(AssertionError, match=f"moved a pixel {way},"):
            assert_matches(moved[1:-1, 1:-1], reference)


def test_a_small_spot_fails_in_one_line_and_leaves_the_picture_and_a_difference(reference):
    spotted = load(reference).copy()
    spotted[20, 30, 1] ^= 32
    with pytest.raises(
        AssertionError, match=r"1 of 14,400 pixels are off by up to 32 .* x=30, y=20"
    ) as failure:
        assert_matches(spotted, reference)
    assert "\n" not in str(failure.value)
    assert np.array_equal(load(reference.with_name("a.actual.png")), spotted)
    assert np.argwhere(load(reference.with_name("a.difference.png"))[..., :3]).tolist() == [[20, 30, 1]]
    assert_matches(load(reference) / 255, reference)
    assert [path.name for path in reference.parent.glob("a.*")] == ["a.png"]


def test_a_missing_reference_or_another_size_fails_until_the_switch_is_on(reference, monkeypatch):
    picture, new = load(reference)[:10], reference.parent / "new/b.png"
    for path, cause in (new, "no such reference"), (reference, "160x10, and not 160x90"):
        with pytest.raises(AssertionError, match=cause):
            assert_matches(picture, path)
    assert not new.exists()
    monkeypatch.setenv(UPDATE, "1")
    for path in new, reference:
        assert_matches(picture, path)
        assert np.array_equal(load(path), picture)


@pytest.mark.parametrize(("value", "like"), [(np.nan, 0.0), (np.inf, 1.0), (1.5, 1.0), (-0.5, 0.0)])
@pytest.mark.parametrize("update", [False, True])
def test_a_value_that_no_image_holds_fails(tmp_path, value, like, update):
    picture = np.full((4, 4), like, "f4")
    assert_matches(picture, tmp_path / "a.png", update=True)
    picture[1, 2] = value
    for form in picture, Image.fromarray(picture):
        with pytest.raises(AssertionError, match=f"the first is {value}, at x=2, y=1"):
            assert_matches(form, tmp_path / "a.png", update=update)


@pytest.mark.parametrize(("shape", "form"), [((4, 4), Image.fromarray), ((4, 4, 4), np.asarray)])
def test_pictures_of_16_bits_are_compared_in_full(tmp_path, shape, form):
    def level(number):
        return form(np.full(shape, number, np.uint16))

    assert_matches(level(40_000), path := tmp_path / "a.png", update=True)
    assert_matches(level(40_000), path, tolerance=0, update=False)
    for other, tolerance in (50_000, 3), (40_010, 0):
        with pytest.raises(AssertionError, match="are off"):
            assert_matches(level(other), path, tolerance=tolerance, update=False)
