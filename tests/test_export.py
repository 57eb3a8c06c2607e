"""Files are read back with the system's ffprobe and ffmpeg, not with the library that wrote them."""

import json
import os
import pty
import resource
import signal
import subprocess
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from demofx import InputError, render
from demofx.export import pipeline
from demofx.export.video import VideoSink
from helpers import (
    DEMOFX,
    EFFECTS,
    FIXTURES,
    NO_DISPLAY,
    corners,
    demofx,
    difference,
    eventually,
    isf,
    load,
    psnr,
    require,
    rgb,
)

FLATS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (128, 128, 128)]
CHART = isf("""void main() {
    bvec2 high = greaterThan(isf_FragNormCoord, vec2(0.5));
    vec3 top = high.x ? vec3(0, 1, 0) : vec3(1, 0, 0), bottom = high.x ? vec3(128.0 / 255.0) : vec3(0, 0, 1);
    gl_FragColor = vec4(high.y ? top : bottom, 1.0);
    if (gl_FragCoord.y < 4.0) gl_FragColor.rgb = vec3(fract(3.0 * TIME));
}""")


@pytest.fixture(autouse=True)
def _needs_ffmpeg(tmp_path, monkeypatch):
    require("ffmpeg", "ffprobe")
    monkeypatch.chdir(tmp_path)


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["streams"][0]


def decode(path):
    if str(path).endswith(".webp"):  # ffmpeg cannot read an animated one
        with Image.open(path) as image:
            return np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(image)])
    stream = probe(path)
    decoder = ["-c:v", "libvpx-vp9"] if stream["codec_name"] == "vp9" else []  # the built-in one drops alpha
    output = [
        "-vsync",
        "passthrough",
        "-sws_flags",
        "accurate_rnd+full_chroma_int",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgba",
        "-",
    ]
    raw = subprocess.run(
        ["ffmpeg", "-v", "error", *decoder, "-i", path, *output], capture_output=True, check=True
    )
    return np.frombuffer(raw.stdout, np.uint8).reshape(-1, stream["height"], stream["width"], 4)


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


@pytest.mark.parametrize("effect", ["marble", "tunnel", "trails"])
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
    assert np.array_equal(frames[4], still(FIXTURES / "version1.jsonl", 0.4)) and not result.stderr


@pytest.mark.parametrize("effect", EFFECTS)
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
    renderer.advance(20 - 1e-5)
    assert renderer.loops_exactly and difference(renderer.read(), first) < 0.1


@pytest.mark.parametrize("name", ["a.webm", "a.mov", "a.webp", "%d.png"])
def test_alpha_survives(ctx, still, name):
    render("trails", name, size=(160, 90), start=1, duration=0.1, fps=30, alpha=True, ctx=ctx)
    alpha = (load("32.png") if name == "%d.png" else decode(name)[2])[..., 3]
    expected = still("trails", 32 / 30, size=(160, 90), alpha=True)[..., 3]
    assert np.ptp(expected) > 200 and np.abs(alpha.astype(int) - expected).mean() < 1.5


@pytest.mark.parametrize("name", ["a.mp4", "a.gif"])
def test_ctrl_c_leaves_a_playable_partial_file(tmp_path, write, name):
    kept = write(name, "precious")
    command = [
        *DEMOFX,
        "render",
        "tunnel",
        "--classic",
        "--size",
        "128x128",
        "--duration",
        "9999",
        "-o",
        name,
        "--force",
    ]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        eventually(lambda: any(draft.stat().st_size > 50_000 for draft in tmp_path.glob(".demofx-*")))
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    partial = name.replace(".", ".partial.")
    assert (
        process.returncode == 130 and f"kept {len(decode(partial))} frames in {tmp_path / partial}" in message
    )
    assert kept.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("arguments", ["a.mp4 --duration 3", "a.webp --duration 0.2", "a.png"])
def test_a_full_disk_leaves_the_old_file_untouched(tmp_path, write, arguments):
    kept = write(arguments.split()[0], "precious")
    result = demofx(
        "render",
        "tunnel",
        "--classic",
        "--force",
        "-o",
        *arguments.split(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
        env=NO_DISPLAY | {"MESA_SHADER_CACHE_DISABLE": "true", "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (
        result.returncode == 1 and result.stderr.count("\n") == 1 and f"cannot write {kept}" in result.stderr
    )
    assert kept.read_text() == "precious" and list(tmp_path.iterdir()) == [kept]


def test_a_terminal_gets_a_progress_bar_for_the_run_up_too():
    ours, theirs = pty.openpty()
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


def test_ctrl_c_while_the_encoder_is_finishing_loses_nothing(ctx, monkeypatch):
    def interrupted_once(futures):
        monkeypatch.undo()
        raise KeyboardInterrupt

    def at_the_end(sink):
        monkeypatch.setattr(pipeline, "wait", interrupted_once)
        finish(sink)

    finish, path = VideoSink.finish, Path("a.mp4").resolve()
    monkeypatch.setattr(VideoSink, "finish", at_the_end)
    render("tunnel", path, classic=True, duration=0.25, encoder_preset="slow", ctx=ctx)
    assert pipeline.wait is not interrupted_once and len(decode(path)) == 15
