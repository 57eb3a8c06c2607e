"""Users' images, however they were saved, give the picture of their plain RGB twin."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from demofx import InputError
from helpers import QUADRANTS, corners, difference
from media_files import box, encode, heif, nclx, opened, picture

COLOUR = Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 91, 3), np.uint8))
GREY = COLOUR.convert("L")
PALETTED = COLOUR.quantize(64)


@pytest.fixture
def drawn(still):
    return lambda texture: still("tunnel", classic=True, params={"texture": texture})


@pytest.mark.parametrize(
    ("name", "image", "twin"),
    [
        ("grey.png", GREY, GREY),
        ("palette.GIF", PALETTED, PALETTED),
        ("deep.png", Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257), GREY),
        ("deep.tiff", Image.fromarray((np.asarray(GREY).astype(np.uint16) * 257).astype(">u2")), GREY),
        ("float.tiff", Image.fromarray(np.asarray(GREY, "f4") / 255), GREY),
        ("alpha.PNG", COLOUR.convert("RGBA"), COLOUR),
        ("grey alpha.png", GREY.convert("LA"), GREY),
        ("print.tif", COLOUR.convert("CMYK"), COLOUR),
        ("één map/写真 1.Bmp", COLOUR, COLOUR),
        ("dot.png", Image.new("RGB", (1, 1), "teal"), Image.new("RGB", (1, 1), "teal")),
    ],
)
def test_any_form_is_its_rgb_twin(drawn, tmp_path, name, image, twin):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    image.save(path)
    assert np.array_equal(drawn(str(path)), drawn(np.asarray(twin.convert("RGB"))))


def test_a_grey_texture_takes_one_channel_and_looks_the_same(fx):
    tinted = np.array(GREY.convert("RGB"))
    tinted[0, 0, 0] ^= 2
    grey, colour = (fx("marble", size=(64, 36), params={"texture": one}) for one in (GREY, tinted))
    assert difference(grey.read(), colour.read()) < 0.01
    assert [one.buffers["texture.linear"].texture.components for one in (grey, colour)] == [1, 4]


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_jpeg_is_turned_as_its_exif_says(drawn, tmp_path, mode):
    exif = Image.Exif()
    exif[0x0112] = 6  # turn a quarter clockwise
    COLOUR.convert(mode).save(path := tmp_path / "IMG_1.JPG", exif=exif)
    with Image.open(path) as stored:
        upright = np.rot90(np.asarray(stored.convert("RGB")), -1)
    assert np.array_equal(drawn(path), drawn(upright))


def test_an_embedded_profile_is_honoured(drawn, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "swap".encode("utf-16-be"))
    Image.fromarray(QUADRANTS).save(path := tmp_path / "swapped.png", icc_profile=swapped)
    assert np.abs(drawn(path).astype(int) - drawn(QUADRANTS[..., ::-1])).max() <= 2
    for image, clear in (
        (Image.fromarray(QUADRANTS), (255, 255, 255)),
        (Image.fromarray(QUADRANTS).quantize(4), 0),
    ):
        image.save(path, icc_profile=swapped, transparency=clear)
        assert (
            picture(path)[0, 0].tolist() == pytest.approx([0, 0, 255, 255], abs=2)
            and not picture(path)[-1, -1, 3]
        )


@pytest.mark.parametrize(
    "same",
    [QUADRANTS / 255, QUADRANTS.astype(np.uint16) * 257, QUADRANTS.astype(int), Image.fromarray(QUADRANTS)],
)
def test_arrays_and_pillow_images(drawn, same):
    assert np.array_equal(drawn(same), drawn(QUADRANTS))


def test_an_image_wider_than_the_driver_allows_is_shrunk(still):
    wide = np.full((2, 20000, 3), 200, np.uint8)
    assert abs(int(still("marble", size=(8, 8), params={"texture": wide, "polish": 0})[4, 4, 0]) - 200) <= 1


def test_a_broken_image_is_named(drawn, tmp_path, write):
    COLOUR.save(whole := tmp_path / "whole.png")
    for path in (
        write("cut.png", whole.read_bytes()[:2000]),
        write("junk.jpg", "hello"),
        write("empty.png", ""),
        tmp_path / "gone.png",
    ):
        with pytest.raises(InputError, match=path.name):
            drawn(path)


@pytest.mark.parametrize("array", [np.zeros(4), np.zeros((4, 4, 7)), np.zeros((0, 4)), np.array([["a"]])])
def test_an_array_that_is_no_image_is_refused(drawn, array):
    with pytest.raises(InputError, match="texture"):
        drawn(array)


@pytest.mark.parametrize("classic", [False, True])
def test_a_transparent_image_lies_over_black(still, classic):
    logo = np.dstack([np.full((256, 256, 3), 255), np.indices((256, 256))[1]]).astype(np.uint8)
    pictures = (
        still("marble", classic=classic, size=(64, 48), params={"texture": image})
        for image in (logo, logo[..., 3])
    )
    assert difference(*pictures) < 0.01


LARGE = QUADRANTS.repeat(2, 0).repeat(2, 1)
ORANGE, ORANGE_IN_P3 = (224, 112, 48), (209, 118, 64)


@pytest.mark.parametrize(
    ("properties", "options", "upright"),
    [
        ([], {"tiled": True}, LARGE),
        ([box(b"irot", b"\3")], {"tiled": True, "layout": "yuv420p"}, np.rot90(LARGE, 3)),
        ([box(b"imir", b"\1")], {}, LARGE[:, ::-1]),
        ([], {"layout": "yuv420p10le"}, LARGE),
    ],
    ids=["tiled", "turned", "mirrored", "10 bit"],
)
def test_heic_is_whole_and_upright(tmp_path, properties, options, upright):
    shown = picture(heif(tmp_path / "a.heic", LARGE, nclx(), *properties, **options))
    assert shown.shape == (128, 128, 4) and np.abs(corners(shown) - corners(upright)).max() <= 3


def test_heic_keeps_its_alpha_and_its_p3_colours(tmp_path):
    stored = np.full((64, 64, 4), (*ORANGE_IN_P3, 100), np.uint8)
    assert np.abs(picture(heif(tmp_path / "a.heic", stored, nclx(12))) - (*ORANGE, 100)).max() <= 3


def test_avif_keeps_its_p3_colours(tmp_path):
    tags = ["-color_primaries", "smpte432", "-color_trc", "iec61966-2-1", "-colorspace", "smpte170m"]
    stored = np.full((1, 16, 16, 3), ORANGE_IN_P3, np.uint8)
    assert (
        np.abs(
            picture(encode(tmp_path / "a.avif", stored, 1, "-pix_fmt", "yuv444p", "-crf", 1, *tags))
            - (*ORANGE, 255)
        ).max()
        <= 3
    )


def grey_tiff(samples, white_is_zero=False, bits=None, deflate=False):
    """One row, in the samples' own type and byte order."""
    order, data = samples.dtype.str[0].replace("|", "<"), samples.tobytes()
    if bits:
        data = int("".join(f"{sample:0{bits}b}" for sample in samples), 2).to_bytes(len(samples) * bits // 8)
    data = zlib.compress(data) if deflate else data
    tags = {256: len(samples), 257: 1, 258: bits or 8 * samples.itemsize, 259: 8 if deflate else 1}
    tags |= {262: not white_is_zero, 273: 110, 279: len(data), 339: "uif".index(samples.dtype.kind) + 1}
    entries = b"".join(struct.pack(f"{order}HHIH2x", tag, 3, 1, value) for tag, value in tags.items())
    return (
        (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 42, 8, 8) + entries + bytes(4) + data
    )


RAMP = np.array([0, 0.2, 0.6, 1])


@pytest.mark.parametrize(
    ("samples", "kind", "options"),
    [
        (RAMP * 4095, "<u2", {"bits": 12}),
        ((1 - RAMP) * 255, "u1", {"white_is_zero": True}),
        ((1 - RAMP) * 65535, "<u2", {"white_is_zero": True}),
        (RAMP * 65535, ">u2", {}),
        (RAMP * 65535 - 32768, "<i2", {}),
        (RAMP * 65535 - 32768, ">i2", {}),
        (RAMP * (2**32 - 1), "<u4", {}),
        (RAMP * 4095, "<u2", {"bits": 12, "deflate": True}),
        (RAMP * 65535, ">u2", {"deflate": True}),
        (RAMP * 65535 - 32768, "<i2", {"deflate": True}),
        (RAMP, "<f4", {"deflate": True}),
        (RAMP, ">f4", {}),
    ],
)
def test_grey_tiffs_run_from_black_to_white(write, samples, kind, options):
    shown = picture(write("a.tif", grey_tiff(samples.astype(kind), **options)))
    assert shown[0, :, 0].tolist() == [0, 51, 153, 255]


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("i1", {}, "signed 8-bit"),
        ("<i4", {}, "signed 32-bit"),
        ("<f4", {"white_is_zero": True}, "white is zero"),
        (">i2", {"deflate": True}, "compressed big-endian"),
        (">f4", {"deflate": True}, "compressed big-endian"),
        ("<f8", {}, "TIFF .* unsupported kind"),
        ("<u2", {"bits": 10}, "TIFF .* unsupported kind"),
    ],
)
def test_a_tiff_that_cannot_be_shown_rightly_is_refused_with_the_cause(write, kind, options, cause):
    with pytest.raises(InputError, match=cause):
        picture(write("a.tif", grey_tiff(RAMP.astype(kind), **options)))


def test_a_broken_heic_or_avif_is_not_taken_for_a_video(tmp_path, write):
    Image.fromarray(LARGE).save(avif := tmp_path / "a.avif")
    tiled = heif(tmp_path / "a.heic", LARGE, tiled=True).read_bytes()
    for broken in (tiled.replace(b"dimg", b"????"), tiled[:200], avif.read_bytes().replace(b"pitm", b"????")):
        with pytest.raises(InputError, match=r"cannot read \S*broken: \w"):
            picture(write("broken", broken))


def test_a_still_is_one_array_and_needs_no_other_reader(tmp_path):
    COLOUR.save(path := tmp_path / "100%d.png")
    with opened(path) as clip:
        assert not clip.moving and clip.files == {path} and clip.frame_at(0) is clip.frame_at(10**9)
    script = (
        "import pathlib, sys; from demofx.studio.sources.media import open_clip;"
        "open_clip(pathlib.Path(sys.argv[1]), longest_side=9);"
        "sys.exit(len({'av', 'pillow_heif'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0
