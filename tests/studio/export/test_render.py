"""Files are read back with the system's ffprobe and ffmpeg, not with the library that wrote them."""

import os
import subprocess
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageSequence

from demofx import InputError, render
from demofx.core.clock import SECOND, flicks
from helpers import (
    DEMOFX,
    FIXTURES,
    NO_DISPLAY,
    complaints,
    corners,
    decode,
    demofx,
    difference,
    isf,
    load,
    probe,
    psnr,
    rgb,
    slow,
    song,
)

FLATS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (128, 128, 128)]
CHART = isf("""void main() {
    bvec2 high = greaterThan(isf_FragNormCoord, vec2(0.5));
    vec3 top = high.x ? vec3(0, 1, 0) : vec3(1, 0, 0), bottom = high.x ? vec3(128.0 / 255.0) : vec3(0, 0, 1);
    gl_FragColor = vec4(high.y ? top : bottom, 1.0);
    if (gl_FragCoord.y < 4.0) gl_FragColor.rgb = vec3(fract(3.0 * TIME));
}""")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "codec", "found", "pixels"),
    [
        ("a.mp4", None, "h264", "yuv420p"),
        ("a.MP4", "hevc", "hevc", "yuv420p"),
        ("a.webm", None, "vp9", "yuv420p"),
        ("a.mov", None, "prores", "yuv422p10le"),
    ],
)
def test_count_rate_size_orientation_colour_and_tags(ctx, write, name, codec, found, pixels):
    render(write("chart.fs", CHART), name, size=(128, 72), duration=1, fps="29.97", codec=codec, ctx=ctx)
    stream = probe(name)
    assert (stream["codec_name"], stream["pix_fmt"], stream["width"], stream["height"]) == (
        found,
        pixels,
        128,
        72,
    )
    assert (stream["nb_read_frames"], stream["r_frame_rate"]) == ("30", "30000/1001")
    assert [stream[f"color_{tag}"] for tag in ("space", "primaries", "transfer", "range")] == [
        "bt709"
    ] * 3 + ["tv"]
    assert np.abs(corners(decode(name)[7]) - FLATS).max() <= 3


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
def test_animated_images(ctx, write, name):
    render(write("chart.fs", CHART), name, size=(128, 72), duration=0.4, fps=25, ctx=ctx)
    frames = decode(name)
    assert frames.shape == (10, 72, 128, 4) and np.abs(corners(frames[7]) - FLATS).max() <= 3
    with Image.open(name) as image:
        assert image.info["loop"] == 0
        assert [frame.load() and frame.info["duration"] for frame in ImageSequence.Iterator(image)] == [
            40
        ] * 10


@pytest.mark.parametrize("effect", ["marble", slow("tunnel"), "trails"])
def test_an_mp4_starts_fast_and_is_close_to_the_stills(ctx, fx, tmp_path, effect):
    render(effect, "a.mp4", size=(320, 180), start=1, duration=0.5, ctx=ctx)
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    stills, luma = fx(effect, size=(320, 180)), [0.2126, 0.7152, 0.0722]
    stills.advance(1)
    frames = decode("a.mp4")
    assert len(frames) == 30
    for frame in frames:
        assert psnr(rgb(frame) @ luma, rgb(stills.read()) @ luma) >= 38
        stills.advance(1 / 60)


def test_a_range_matches_the_same_frames_of_the_whole(ctx, still, tmp_path):
    options = {"size": (32, 36), "fps": Fraction(24000, 1001), "ctx": ctx}
    render("smoke", "whole/%05d.png", duration=0.5, **options)
    render("smoke", "part/%05d.png", start="7007/24000", duration=0.125, **options)
    assert len(list(tmp_path.glob("whole/*"))) == 12
    assert sorted(path.name for path in tmp_path.glob("part/*")) == ["00007.png", "00008.png", "00009.png"]
    assert (tmp_path / "part/00009.png").read_bytes() == (tmp_path / "whole/00009.png").read_bytes()
    assert np.array_equal(load("part/00008.png"), still("smoke", Fraction(8008, 24000), size=(32, 36)))
    with pytest.raises(InputError, match=r"00007\.png exists"):
        render("smoke", "part/%05d.png", start="6006/24000", duration=0.08, **options)


def test_a_take_goes_to_stdout_at_its_own_size_and_length(still):
    result = demofx("render", FIXTURES / "version1.jsonl", "-o", "-", "--fps", 10, text=False)
    frames = np.frombuffer(result.stdout, np.uint8).reshape(5, 54, 96, 4)
    assert np.array_equal(frames[4], still(FIXTURES / "version1.jsonl", 0.4))
    assert not complaints(result.stderr.decode())


@pytest.mark.parametrize("effect", ["marble", slow("tunnel"), slow("smoke"), slow("trails")])
def test_a_loop_has_no_visible_join(ctx, effect):
    render(effect, "a.mp4", size=(96, 54), duration=2, fps=30, loop=True, ctx=ctx)
    frames = decode("a.mp4")
    steps = [difference(a, b) for a, b in pairwise(frames)]
    assert len(frames) == 60 and np.median(steps) > 0.2
    assert difference(frames[-1], frames[0]) <= 1.5 * np.median(steps)


@pytest.mark.parametrize(
    ("effect", "preset"), [("marble", None), ("tunnel", None), ("tunnel", "inferno"), ("tunnel", "vortex")]
)
def test_marble_and_tunnel_loop_with_no_cross_fade(fx, effect, preset):
    renderer = fx(effect, preset=preset, size=(96, 54), loop=20)
    first = renderer.read()
    renderer.advance_to(flicks(20) - 1)
    assert renderer.loops_exactly and difference(renderer.read(), first) < 0.1


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a.webp", "%d.png"])
def test_alpha_survives(ctx, still, name):
    render("trails", name, size=(160, 90), start=1, duration=0.1, fps=30, alpha=True, ctx=ctx)
    alpha = (load("32.png") if name == "%d.png" else decode(name)[2])[..., 3]
    expected = still("trails", 32 / 30, size=(160, 90), alpha=True)[..., 3]
    assert np.ptp(expected) > 200 and np.abs(alpha.astype(int) - expected).mean() < 1.5


def test_a_terminal_gets_a_progress_bar_for_the_run_up_too():
    ours, theirs = pytest.importorskip("pty").openpty()
    command = [
        *DEMOFX,
        "render",
        "trails",
        "--size",
        "64x36",
        "--start",
        "3",
        "--duration",
        "1",
        "-o",
        "a.mp4",
    ]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, env=NO_DISPLAY | {"TERM": "xterm"}), suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert b"Running up" in shown and b"Rendering" in shown and b"left" in shown


@pytest.mark.parametrize("fps", ["29.97", "23.976", "25", "0.35"])
def test_parts_cut_anywhere_fill_one_folder_with_the_frames_of_the_whole(ctx, write, tmp_path, fps):
    clock = write("clock.fs", isf("void main() { gl_FragColor = vec4(fract(TIME * vec3(1, 9, 97)), 1.0); }"))
    options = {"size": (2, 2), "fps": fps, "ctx": ctx}
    render(clock, "whole/%d.png", duration=6, **options)
    for start, end in pairwise([0, 0.1, 0.1 + 0.2, 0.5, 0.51, 2, 4.02, 6]):
        render(clock, "parts/%d.png", start=start, duration=end - start, **options)
    whole, parts = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in ("whole", "parts")
    )
    assert len(whole) == round(6 * float(fps)) and parts == whole


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_hevc(ctx, write, frames):
    for _ in range(6):  # x265's fault depends on what its memory held before
        options = {"size": (64, 64), "duration": frames / 60, "force": True, "ctx": ctx}
        render(write("chart.fs", CHART), "a.mp4", codec="hevc", **options)
    stream = probe("a.mp4")
    assert (stream["nb_read_frames"], stream["codec_tag_string"]) == (str(frames), "hvc1")


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov", "a.gif", "a.webp"])
def test_the_lowest_frame_rate(ctx, write, name):
    clock = write("clock.fs", isf("void main() { gl_FragColor = vec4(vec3(TIME / 200.0), 1.0); }"))
    render(clock, name, size=(16, 16), duration=300, fps=0.01, ctx=ctx)
    assert np.abs(decode(name)[:, 8, 8, 1] - np.array([0, 128, 255])).max() <= 3


@pytest.mark.parametrize("name", ["a.mp4", "a.mov"])
def test_a_finished_file_is_plain_and_starts_at_zero(ctx, write, name):
    render(write("chart.fs", CHART), name, size=(64, 64), duration=1, fps=30, ctx=ctx)
    stream = probe(name)
    assert (stream["nb_frames"], float(stream["start_time"]), float(stream["duration"])) == ("30", 0, 1)


@pytest.mark.parametrize(("effect", "is_opaque"), [("tunnel", True), ("trails", False)])
def test_alpha_on_an_opaque_picture_says_so(ctx, caplog, effect, is_opaque):
    render(effect, "a.png", size=(16, 16), time=0.1, alpha=True, ctx=ctx)
    assert ("opaque" in caplog.text) == is_opaque


@pytest.mark.parametrize(("effect", "start"), [("tunnel", 0), ("marble", 1)])
def test_a_loop_with_sound_ends_as_it_began_with_no_cross_fade(fx, tmp_path, effect, start):
    audio = song(tmp_path / "a.wav", (3, True))
    options = {"size": (48, 27), "audio": audio, "loop": 3.1, "loop_start": start * SECOND}
    renderer, speeds = fx(effect, **options), []
    renderer.advance(start)
    first = renderer.read()
    for _ in range(31):
        renderer.advance(0.1)
        speeds.append(renderer.live("speed"))
    assert renderer.loops_exactly and difference(renderer.read(), first) < 0.5
    assert max(speeds[15:25]) > 1.3 * min(speeds[15:25])  # it still moves to the sound, near the join
    assert not fx(effect, **options, params={"exposure": "1 + bar / 9"}).loops_exactly
