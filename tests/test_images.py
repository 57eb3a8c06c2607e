"""Users' images, however they were saved, give the picture of their plain RGB twin."""

import numpy as np
import pytest
from PIL import Image, ImageCms

from demofx import InputError
from helpers import QUADRANTS, difference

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
