import base64
import io
import socket

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from demofx import InputError
from demofx.studio import limits
from demofx.studio.sources.svg import draw_svg, svg_strokes
from helpers import eventually, notices


def svg_image(path, size=(3840, 2160)):
    return draw_svg(path, size, size)[0]


def svg(body, head='viewBox="0 0 16 9"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {head}>{body}</svg>"


def test_it_is_a_layer_in_its_own_colours_and_sharp_at_4k(fx, write):
    path = write("a.svg", svg('<circle cx="8" cy="4.5" r="2" fill="#f0401e"/>'))
    picture = fx("none", size=(64, 36), layers=[path], alpha=True).read()
    assert tuple(picture[18, 32]) == (240, 64, 30, 255) and picture[2, 2, 3] == 0
    row = np.asarray(svg_image(path))[1000, :, 3]
    assert len(row) == 3840 and ((row > 8) & (row < 247)).sum() <= 4


def test_it_reads_an_image_beside_it_and_nothing_else(write, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "in/a b.png", "out.png":
        Image.new("RGB", (2, 2), "lime").save(tmp_path / name)

    def naming(reference):
        return write(
            "in/a.svg",
            svg(f'<a href="http://a.test"><image xlink:href="{reference}" width="16" height="9"/></a>'),
        )

    assert svg_image(naming("a%20b.png")).getpixel((1920, 1080)) == (0, 255, 0, 255)
    write("in/inner.svg", svg(f'<image href="{tmp_path}/out.png" width="16" height="9"/>'))
    assert svg_image(naming("inner.svg")).getbbox() is None
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for reference in (
            "../out.png",
            tmp_path / "out.png",
            f"http://127.0.0.1:{server.getsockname()[1]}/a.png",
        ):
            with pytest.raises(InputError, match="embed that image"):
                svg_image(naming(reference))
        with pytest.raises(BlockingIOError):
            server.accept()
    with pytest.raises(InputError, match="not valid XML"):
        svg_image(
            write(
                "b.svg", f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{tmp_path}/out.png">]>' + svg("<text>&x;</text>")
            )
        )


def test_its_strokes_keep_their_order_and_their_transforms(write):
    pen = 'transform="translate(1 2)" stroke="red" stroke-width="0.1"'
    body = f'<rect width="16" height="9"/><g {pen}><path d="M4 4l0 1M0 0h2"/></g>'
    first, second = svg_strokes(write("a.svg", svg(body + '<defs><circle r="1"/></defs>')))
    assert [*first, *second] == pytest.approx([5 + 6j, 5 + 7j, 1 + 2j, 3 + 2j])


def embedded(label, kind):
    Image.new("RGB", (2, 2), "lime").save(data := io.BytesIO(), kind)
    return f'<image {PAGE} href="data:{label};base64,{base64.b64encode(data.getvalue()).decode()}"/>'


PAGE = 'width="16" height="9"'
# What Chromium shows at the centre of each, but for Figma's pair, whose sRGB colour is the author's own.
AS_IN_A_BROWSER = {
    f'<rect {PAGE} style="fill:#f30;fill:color(display-p3 1 0.2 0)"/>': (255, 51, 0, 255),
    f'<rect {PAGE} fill="black" style="fill:color(display-p3 0.8 0.4 0.2)"/>': (219, 94, 31, 255),
    f'<rect {PAGE} fill="oklch(62.8% 0.2577 29.23)"/>': (255, 0, 0, 255),
    f'<rect {PAGE} fill="rgb(0 0 255 / 50%)"/>': (0, 0, 255, 128),
    f'<rect {PAGE} fill="color-mix(in srgb, red 20%, blue)"/>': (51, 0, 204, 255),
    f'<style>:root{{--a:#f60}} .b{{fill:var(--a)}}</style><rect class="b" {PAGE}/>': (255, 102, 0, 255),
    f'<defs><rect id="r" {PAGE} fill="var(--c, red)"/></defs><use href="#r" style="--c:lime"/>': (
        0,
        255,
        0,
        255,
    ),
    "<style>rect{fill:red!important} @media (prefers-color-scheme:dark){rect{fill:blue!important}}</style>"
    f'<rect {PAGE} style="fill:lime"/>': (255, 0, 0, 255),
    '<rect width="2" height="2" fill="red" style="transform:translate(7px, 3.5px)"/>': (255, 0, 0, 255),
    f'<mask id="m"/><rect {PAGE} fill="red" clip-path="url(#m)" filter="url(#gone)"/>': (255, 0, 0, 255),
    embedded("img/png", "PNG"): (0, 255, 0, 255),
    embedded("image/png", "JPEG"): (0, 255, 0, 255),
    embedded("application/octet-stream", "TIFF"): (0, 255, 0, 255),
}


@pytest.mark.slow
def test_colours_styles_and_images_are_drawn_as_in_a_browser(write, caplog):
    for body, colour in AS_IN_A_BROWSER.items():
        assert svg_image(write("a.svg", svg(body)), (32, 18)).getpixel((16, 9)) == pytest.approx(
            colour, abs=1
        ), body
    assert not notices(caplog)


def test_one_that_was_copied_from_a_web_page_is_drawn(write):
    text = '<svg viewBox="0 0 2 2"><title>a&nbsp;b</title><defs><circle id="c" r="9" fill="red"/></defs>'
    assert svg_image(write("a.svg", text + '<use xlink:href="#c"/></svg>'), (8, 8)).getpixel((4, 4))[0] == 255


def test_whatever_is_left_out_or_replaced_gets_a_notice(write, caplog):
    body = "<style>@font-face{font-family:Own;src:url(data:,)}</style><foreignObject/>"
    body += f'<rect {PAGE} fill="red" style="fill:sparkle(1)"/><image href="data:image/png;base64,AAAA"/>'
    picture = svg_image(write("a.svg", svg(body + '<text font-family="Nonesuch">a</text>')), (32, 18))
    assert picture.getpixel((30, 16)) == (255, 0, 0, 255)
    for cause in "embedded font 'Own'", "foreignObject", "sparkle", "embedded in it", "'Nonesuch'":
        assert sum(cause in notice for notice in notices(caplog)) == 1


def test_a_wide_blur_that_is_drawn_small_looks_as_at_full_size(write):
    def blurred(units):
        effect = f'<filter id="f" {units}><feGaussianBlur stdDeviation="1"/></filter>'
        spot = (
            '<rect x="4" y="2" width="4" height="4" transform="rotate(10)" opacity="0.8" filter="url(#f)"/>'
        )
        return np.asarray(
            svg_image(write("a.svg", svg(f'{effect}<g fill="red">{spot}</g>')), (320, 180)), int
        )

    small = blurred('filterUnits="userSpaceOnUse" x="0" y="-2" width="12" height="12"')
    full = blurred('x="-1" y="-1" width="3" height="3"')
    assert small[..., 3].max() > 150 and np.abs(small - full)[..., 3].max() <= 8


@pytest.mark.parametrize("is_live", [False, True])
def test_a_layer_has_the_pixels_that_its_size_and_the_pictures_need(fx, write, is_live):
    def rows():
        renderer.advance(1 / 60), renderer.read()
        return renderer.buffers["a.linear"].size[1]

    renderer = fx("none", size=(480, 270), layers=[write("a.svg", svg('<circle r="4"/>'))], is_live=is_live)
    assert rows() == 270
    renderer.set({"a.layer.size": 1.5})
    eventually(lambda: rows() == 540, 30 if is_live else 0)
    renderer.resize((640, 360))
    eventually(lambda: rows() == 720, 30 if is_live else 0)


DISC = 'cx="8" cy="4.5" r="3"'
# Each of these shows that disc, and nothing else but perhaps a backdrop.
DISCS = {
    "unpainted": f'<path fill="none" d="M1 1h14v7H1z"/><circle {DISC}/><circle cx="-40" r="2"/>',
    "clipped": f'<clipPath id="c"><circle {DISC}/></clipPath>'
    '<rect x="5" y="1.5" width="6" height="6" clip-path="url(#c)"/>',
    "masked": f'<mask id="m"><circle {DISC} fill="#fff"/></mask>'
    '<rect x="1" y="1" width="14" height="7" mask="url(#m)"/>',
    "symbol": '<symbol id="s" viewBox="0 0 2 2">'
    '<circle cx="1" cy="1" r="1" fill="none" stroke="red" stroke-width="0.1"/>'
    '</symbol><use href="#s" x="5" y="1.5" width="6" height="6"/>',
    "covered": '<path fill="#fff" d="M0 0h16v9H0z"/><rect x="7" y="4" width="2" height="1"/>'
    f'<circle {DISC} fill="#eee"/>',
}


@pytest.mark.parametrize("kind", DISCS)
def test_only_what_is_seen_is_followed(write, kind):
    strokes = svg_strokes(write("a.svg", svg(DISCS[kind])))
    assert np.abs(np.concatenate(strokes) - (8 + 4.5j)) == pytest.approx(3, abs=0.03)
    assert sum(np.abs(np.diff(stroke)).sum() for stroke in strokes) == pytest.approx(6 * np.pi, rel=0.03)


@pytest.mark.parametrize("size", ['width="1em" height="1em"', 'width="auto" height="50"'])
def test_text_is_followed_too_whatever_the_pages_units(write, size):
    body = '<path d="M1 1h14" stroke="currentColor" stroke-width="0.3"/>'
    body += '<text x="2" y="8" font-size="6">LO</text>'
    line, *letters = svg_strokes(write("a.svg", svg(body, f'viewBox="0 0 16 9" {size}')))
    assert np.diff(line) == pytest.approx(14) and len(letters) == 3
    assert all(abs(letter[0] - letter[-1]) < 0.05 for letter in letters)


def test_endless_work_is_given_up(write, monkeypatch):
    monkeypatch.setattr(limits, "SVG_SECONDS", 1)
    groups = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9))
    with pytest.raises(InputError, match="limit"):
        svg_strokes(write("a.svg", svg(f'<path id="g0" d="M0 0h1"/>{groups}')))
    noise = '<filter id="f"><feTurbulence baseFrequency="1" numOctaves="999"/></filter>'
    with pytest.raises(InputError, match="limit of 1 s"):
        svg_strokes(write("a.svg", svg(f'{noise}<rect {PAGE} filter="url(#f)"/>')))


PIECES = [
    '<path d="M0 0A1e99 0 0 9 z"/>',
    '<path d="M1 1c"/>',
    '<use id="u" href="#u"/>',
    "<g>",
    "</g>",
    "&x;",
    "\0",
]
PIECES += [
    '<circle r="-1"/>',
    '<rect width="1e40" height="nan"/>',
    '<image href="data:,"/>',
    '<line x2="5" transform="scale(0"/>',
]


@pytest.mark.slow
@settings(max_examples=25)
@given(
    pieces=st.lists(st.sampled_from(PIECES), max_size=4),
    head=st.sampled_from(["", 'width="0"', 'viewBox="0 0 1e9 1"', 'width="9" height="9"']),
)
def test_junk_is_read_or_refused(fx, write, pieces, head):
    path = write("a.svg", svg("".join(pieces), head))
    for options in {"layers": [path]}, {"params": {"path": path}}:
        try:
            with fx("trails", size=(16, 9), **options) as renderer:
                renderer.advance(0.02)
                assert np.isfinite(renderer.map("canvas")).all()
        except InputError as error:
            assert "a.svg" in str(error) or "path: " in str(error)
