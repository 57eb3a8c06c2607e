"""A video's planes of YUV, as the GPU makes them."""

import numpy as np
import pytest

from demofx.studio.export.pipeline import read_back
from demofx.studio.export.planes import Layout, Srgb, plane_maker
from demofx.studio.show.layers import Entry


def planes(renderer, drawn, layout, alpha=False):
    with plane_maker(renderer.gpu, renderer.size, layout, alpha) as planes_of:
        (frame,) = read_back([planes_of(drawn)])
    return [plane[..., 0].astype(int) for plane in frame]


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize(
    ("subsampling", "size"), [((2, 2), (22, 6)), ((2, 2), (2, 2)), ((2, 1), (22, 5)), ((1, 1), (21, 5))]
)
def test_planes_are_bt709_with_chroma_on_the_left_pixel_of_its_pair(fx, bits, subsampling, size):
    noise = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 4), np.uint8)
    picture = fx("smoke", size=size, alpha=True, layers=[noise])
    rgba = picture.read(bits) / (255 if bits == 8 else 65535)
    luma = rgba[..., :3] @ (0.2126, 0.7152, 0.0722)
    chroma = np.array([(rgba[..., 2] - luma) / 1.8556, (rgba[..., 0] - luma) / 1.5748])
    if subsampling[1] == 2:
        chroma = (chroma[:, ::2] + chroma[:, 1::2]) / 2
    if subsampling[0] == 2:
        left = np.pad(chroma, ((0, 0), (0, 0), (1, 0)), "edge")[..., :-1:2]
        chroma = (left + 2 * chroma[..., ::2] + chroma[..., 1::2]) / 4
    unit = 2 ** (bits - 8)
    exact = [unit * (16 + 219 * luma), *unit * (128 + 224 * chroma), (2**bits - 1) * rgba[..., 3]]
    made = planes(picture, picture.draw(), Layout(bits, subsampling), alpha=True)
    assert all(plane.std() > 10 for plane in (made[0], made[3]))
    for plane, wanted in zip(made, exact, strict=True):
        assert plane.shape == wanted.shape
        assert np.abs(plane - wanted).max() <= 0.501


@pytest.mark.parametrize(("bits", "shift"), [(8, 0), (10, 6)])
def test_paired_planes_hold_the_same_levels_as_nv12_and_p010_do(fx, bits, shift):
    renderer = fx("marble", size=(34, 18))
    y, cb, cr = planes(renderer, renderer.draw(), Layout(bits, (2, 2)))
    paired_y, pairs = planes(renderer, renderer.draw(), Layout(bits, (2, 2), is_semi_planar=True))
    assert np.array_equal(paired_y, y << shift)
    assert np.array_equal(pairs, np.dstack([cb, cr]).reshape(9, 34) << shift)


@pytest.mark.parametrize("bits", [8, 10])
def test_a_lone_shader_gives_the_same_planes_without_the_output_pass(fx, write, bits):
    code = "void mainImage(out vec4 c, vec2 p) { c = vec4(sin(p.xyx * vec3(0.9, 0.4, 0.1)) * 0.7 + 0.5, 0); }"
    renderer = fx(write("a.glsl", code), size=(32, 18))

    def levels(drawn):
        return np.concatenate([plane.ravel() for plane in planes(renderer, drawn, Layout(bits, (2, 2)))])

    assert np.abs(levels(Srgb(renderer.draw_srgb())) - levels(renderer.draw())).max() <= 1
    for change in ({"show.master": 0.5}, {"show.master": 1, "scene.layers": [Entry("text", "text:A")]}):
        renderer.set(change)
        assert renderer.draw_srgb() is None
