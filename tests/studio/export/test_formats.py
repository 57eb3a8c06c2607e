"""What editors and media servers need of an export."""

from fractions import Fraction

import numpy as np
import pytest

from demofx import InputError, render
from demofx.studio.export.formats import VIDEO_FORMATS, choose_format, warn_of_players
from helpers import decode, difference, encoded, ffmpeg, flat, load, probe
from media_files import picture

RAMP = flat("vec3(0.2 + 0.05 * isf_FragNormCoord.x), 1")  # 13 levels of 8 bits


def deep(path, width):
    raw = ffmpeg("-i", path, "-frames:v", 1, "-f", "rawvideo", "-pix_fmt", "rgb48le", "-")
    return np.frombuffer(raw, "<u2").reshape(-1, width, 3)[..., 1] / 65535


@pytest.mark.parametrize(("shutter", "share"), [(0, 1), (90, 1), (180, 0.5), (360, 0.25)])
def test_the_shutter_sums_light(ctx, write, tmp_path, shutter, share):
    """White for the first quarter of each frame."""
    blink = write("a.fs", flat("vec3(fract(TIME * 10.0 + 0.001) < 0.25), 1"))
    render(blink, tmp_path / "%d.png", size=(8, 8), fps=10, duration=0.2, shutter=shutter, ctx=ctx)
    assert np.abs(load(tmp_path / "1.png")[..., :3] - encoded(share)).max() < 1


def test_a_blurred_part_has_the_frames_of_the_whole(ctx, tmp_path):
    options = {"size": (32, 18), "fps": 24, "shutter": 180, "quality": "draft", "ctx": ctx}
    render("trails", tmp_path / "whole%d.png", duration=0.5, **options)
    render("trails", tmp_path / "part%d.png", start=0.25, duration=0.25, **options)
    assert all(
        np.array_equal(*(load(tmp_path / f"{name}{n}.png") for name in ("whole", "part"))) for n in (6, 11)
    )


@pytest.mark.parametrize(("name", "bits", "levels"), [("a.png", 16, 0.05), ("a.mp4", 10, 0.2)])
def test_deep_files_have_real_precision(ctx, write, tmp_path, name, bits, levels):
    """Rounding to 8 bits alone would be off by 0.29 levels."""
    length = {"duration": 0.1, "crf": 4} if bits == 10 else {}
    render(write("a.fs", RAMP), tmp_path / name, size=(256, 64), bits=bits, ctx=ctx, **length)
    wanted = 0.2 + 0.05 * (np.arange(256) + 0.5) / 256
    error = 255 * (deep(tmp_path / name, 256).mean(0) - wanted)
    assert error.std() < levels and abs(error.mean()) < 0.5
    assert probe(tmp_path / name)["pix_fmt"] == {16: "rgb48be", 10: "yuv420p10le"}[bits]


def test_a_deep_png_keeps_alpha(ctx, write, tmp_path):
    render(
        write("a.fs", flat("1, 0.5, 0, 0.25")), tmp_path / "a.png", size=(5, 3), bits=16, alpha=True, ctx=ctx
    )
    assert decode(tmp_path / "a.png")[0, 1, 1].tolist() == pytest.approx([255, 128, 0, 64], abs=1)


@pytest.mark.parametrize("size", [(128, 64), (120, 68)])
def test_dxv(ctx, still, tmp_path, size):
    render("marble", tmp_path / "a.mov", codec="dxv", size=size, duration=0.05, params={"zoom": 4}, ctx=ctx)
    frames = decode(tmp_path / "a.mov")
    assert probe(tmp_path / "a.mov")["codec_tag_string"] == "DXD3" and len(frames) == 3
    assert difference(frames[0], still("marble", size=size, params={"zoom": 4})) < 10
    assert difference(picture(tmp_path / "a.mov"), frames[0]) < 1


@pytest.mark.parametrize("codec", [name for name in VIDEO_FORMATS[".mp4"] if "_" in name])
def test_a_hardware_encoder_works_or_is_refused_with_nothing_left_behind(ctx, tmp_path, codec):
    try:
        render("marble", tmp_path / "a.mp4", codec=codec, size=(256, 256), duration=0.05, ctx=ctx)
    except InputError as error:
        assert codec in str(error) and "--codec h264" in str(error) and not list(tmp_path.iterdir())
    else:
        assert len(decode(tmp_path / "a.mp4")) == 3


def test_the_default_mp4_is_what_the_systems_players_take(ctx, write, tmp_path):
    render(write("a.fs", RAMP), tmp_path / "a.mp4", duration=0.05, ctx=ctx)
    stream = probe(tmp_path / "a.mp4")
    assert (stream["profile"], stream["pix_fmt"]) == ("High", "yuv420p") and stream["level"] <= 42


@pytest.mark.parametrize(
    ("size", "rate", "crf", "advice"),
    [
        ((3840, 2160), 30, None, ""),
        ((3840, 2160), 60, None, "--codec hevc"),
        ((7680, 4320), 1, None, "--codec hevc"),
        ((5000, 100), 30, None, "--codec hevc"),
        ((1920, 1080), 60, 0, "ProRes"),
    ],
)
def test_what_goes_beyond_them_gets_a_notice(caplog, size, rate, crf, advice):
    warn_of_players(choose_format(".mp4", None, crf, None, False, None), size, Fraction(rate))
    assert len(caplog.messages) == bool(advice) and advice in caplog.text


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("a.jpg", {"bits": 16}, "--bits"),
        ("a.mp4", {"bits": 10, "codec": "h264", "duration": 1}, "H.264 has 8 bits"),
        ("a.png", {"shutter": 361}, "--shutter: 361 is out of range"),
        ("a.mov", {"codec": "dxv", "size": (66, 64), "duration": 1}, "try 68x64"),
        ("a.mov", {"codec": "dxv", "alpha": True, "duration": 1}, "DXV has no alpha"),
    ],
)
def test_refusals(ctx, tmp_path, name, options, complaint):
    with pytest.raises(InputError, match=complaint):
        render("marble", tmp_path / name, ctx=ctx, **options)


def test_a_blurred_still_takes_a_frame_rate(ctx, tmp_path):
    for name, timing in (("a.png", {"time": 1}), ("%d.png", {"start": 1, "duration": 0.1})):
        render("marble", tmp_path / name, size=(32, 18), shutter=180, fps=10, ctx=ctx, **timing)
    assert np.array_equal(load(tmp_path / "a.png"), load(tmp_path / "10.png"))
