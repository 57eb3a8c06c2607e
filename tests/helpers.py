import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import wave
from multiprocessing.connection import Client
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from demofx.studio.files.editing import write_preset
from demofx.studio.opening.library import LIBRARY

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
EFFECTS = ["marble", "tunnel", "smoke", "trails"]
DEMOFX = [sys.executable, "-m", "demofx"]
# Only Linux has OpenGL with no display, and Wine needs the variable.
NO_DISPLAY = {name: value for name, value in os.environ.items() if "DISPLAY" not in name or os.name == "nt"}

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
QUADRANTS = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(32, 0).repeat(32, 1)


def require(*programs):
    """Skips where a program is missing, except in CI."""
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def output_of_ffmpeg(*command, data=None):
    """Or of ffprobe. Under Wine there is neither, so platforms/test_wine.py runs them outside."""
    if not (address := os.environ.get("FFMPEG_OUTSIDE")):
        require(command[0])
        return subprocess.run(list(map(str, command)), input=data, capture_output=True, check=True).stdout
    port, key = address.split()
    with Client(("127.0.0.1", int(port)), authkey=key.encode()) as outside:
        outside.send(
            [
                data,
                *[
                    re.sub(r"Z:\\.*", lambda path: path[0][2:].replace("\\", "/"), str(word))
                    for word in (Path.cwd(), *command)  # noqa: TID251
                ],
            ]
        )
        result = outside.recv()
    result.check_returncode()
    return result.stdout


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def demofx(*arguments, **options):
    options = {"capture_output": True, "text": True, "env": NO_DISPLAY, "timeout": 120} | options
    return subprocess.run([*DEMOFX, *map(str, arguments)], check=False, **options)


def capped(limit, most):
    """A preexec_fn that sets one of the resource module's limits. Windows has none."""
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(getattr(resource, limit), (most, most))


def complaints(errors):
    """The lines of stderr, but for the one that tells of software GL."""
    return [line for line in errors.splitlines() if "rendering on software GL" not in line]


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    return json.loads(output_of_ffmpeg(*command))["streams"][0]


def decode(path):
    """Every frame as RGBA, read by the system's ffmpeg and not by the library that wrote it."""
    if str(path).endswith(".webp"):  # ffmpeg cannot read an animated one
        with Image.open(path) as image:
            return np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(image)])
    stream = probe(path)
    decoder = ["-c:v", "libvpx-vp9"] if stream["codec_name"] == "vp9" else []  # the built-in one drops alpha
    output = "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -"
    return np.frombuffer(ffmpeg(*decoder, "-i", path, *output.split()), np.uint8).reshape(
        -1, stream["height"], stream["width"], 4
    )


def eventually(condition, seconds=30):
    deadline = time.perf_counter() + seconds
    while not (result := condition()):
        assert time.perf_counter() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def isf(body, **header):
    return f"/*{json.dumps(header)}*/\n{body}\n"


def flat(colour, **header):
    """A shader of one colour, given as GLSL."""
    return isf(f"void main() {{ gl_FragColor = vec4({colour}); }}", **header)


def encoded(light):
    """From linear light to 8-bit sRGB."""
    light = np.asarray(light, float)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def rgb(pixels):
    return np.asarray(pixels)[..., :3].astype(float)


def load(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def corners(pixels):
    """The middle of each quadrant, in reading order."""
    height, width = pixels.shape[:2]
    return np.array([pixels[y * height // 4, x * width // 4, :3] for y in (1, 3) for x in (1, 3)], int)


def reduced(pixels, size):
    return rgb(Image.fromarray(pixels).convert("RGB").resize(size, Image.Resampling.BOX))


def difference(a, b):
    return np.abs(rgb(a) - rgb(b)).mean()


def correlation(a, b):
    return np.corrcoef(rgb(a).ravel(), rgb(b).ravel())[0, 1]


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((np.asarray(a, float) - b) ** 2), 1e-9))


def validate(folder, vertex, fragment):
    """Compiles and links two sources with the reference compiler, which is stricter than Mesa."""
    require("glslangValidator")
    (folder / "check.vert").write_text(vertex.text)
    (folder / "check.frag").write_text(fragment.text)
    command = ["glslangValidator", "-l", "check.vert", "check.frag"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def kick_samples(times, seconds, gain=0.8, rate=44_100):
    """Mono, with a kick drum beginning at each of `times`."""
    t = np.arange(int(0.25 * rate)) / rate
    kick = np.sin(2 * np.pi * (50 * t + 3 * (1 - np.exp(-t / 0.03)))) * np.exp(-t / 0.06) * (1 - t / 0.25)
    samples = np.zeros(round(seconds * rate))
    for start in times:
        stretch = samples[round(start * rate) :][: len(kick)]
        stretch += gain * kick[: len(stretch)]
    return samples


def write_wav(path, samples, rate=44_100):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.size // len(samples), 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path


def kick_track(path, times, seconds, gain=0.8, rate=44_100):
    return write_wav(path, kick_samples(times, seconds, gain, rate), rate)


def ffmpeg(*arguments, data=None):
    return output_of_ffmpeg("ffmpeg", "-v", "error", *arguments, data=data)


def decode_sound(path):
    """The left channel at 48 kHz from the file's time 0, read by the system's ffmpeg."""
    filters = "pan=mono|c0=c0,aresample=48000:async=1:min_hard_comp=0.001:first_pts=0"
    return np.frombuffer(ffmpeg("-i", path, "-af", filters, "-f", "f32le", "-"), "f4")


def kick_times(samples, rate=48_000):
    loud = np.flatnonzero(np.abs(samples) > 0.25 * np.abs(samples).max())
    return loud[np.diff(loud, prepend=-rate) > 0.1 * rate] / rate


def tones(path, *parts):
    """Each part is hertz and seconds."""
    waves = [np.sin(2 * np.pi * hertz * np.arange(seconds * 44_100) / 44_100) for hertz, seconds in parts]
    return write_wav(path, 0.5 * np.concatenate(waves))


def sweep(path, seconds):
    """From 300 Hz, rising by 50 Hz a second."""
    t = np.arange(seconds * 44_100) / 44_100
    return write_wav(path, 0.5 * np.sin(2 * np.pi * (300 * t + 25 * t**2)))


def assert_is_whole_sweep(samples, seconds, rate=48_000):
    """Its phase is followed throughout, which one lost, added or repeated millisecond would break."""
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    assert (loud[-1] - loud[0]) / rate == pytest.approx(seconds, abs=0.1)
    spectrum = np.fft.fft(samples[loud[0] : loud[-1]].astype(float))  # singles lose the phase in seconds
    spectrum[len(spectrum) // 2 :] = 0
    analytic = 2 * np.fft.ifft(spectrum)[rate // 10 : -rate // 10]
    t, cycles = 0.1 + np.arange(len(analytic)) / rate, np.unwrap(np.angle(analytic)) / (2 * np.pi)
    fit = np.polyfit(t, cycles, 2)
    assert np.abs(analytic).min() > 0.4 and np.abs(np.polyval(fit, t) - cycles).max() < 0.1
    assert fit[0] == pytest.approx(25, rel=0.001) and fit[1] == pytest.approx(300, abs=5)


def hears(capture, hertz):
    wave = capture.features_at(0).wave
    return wave.std() > 0.1 and abs(np.abs(np.fft.rfft(wave)).argmax() * 44_100 / 2048 - hertz) < 25


def notices(caplog):
    return [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]


def play_until(playback, end):
    """As the window does: the time follows the sound."""
    now = 0

    def has_reached_the_end():
        nonlocal now
        playback.follow(now, True)
        now = playback.position() or now
        return now >= end

    playback.follow(0, False)
    eventually(has_reached_the_end)


def save_preset(path, show):
    write_preset(path, show.scene, LIBRARY)


def song(path, *sections, bpm=120, pickup=0):
    """A section is its bars, and whether it has drums. Chords change each bar, after `pickup` beats."""
    loud = np.repeat([is_loud for _, is_loud in sections], [bars for bars, _ in sections])
    seconds = (4 * len(loud) + pickup) * 60 / bpm
    time = np.arange(round(seconds * 44_100)) / 44_100
    beats = time * bpm / 60 - pickup
    bars, since = np.floor(beats / 4).astype(int), beats % 1 * 60 / bpm
    turns, is_loud = np.cumsum(np.array([55, 73.4, 65.4, 82.4])[bars % 4]) / 44_100, loud[bars.clip(0)]
    chord = sum(np.sin(2 * np.pi * ratio * turns) for ratio in (1, 4, 5, 6)) * (0.3 + np.exp(-since / 0.1))
    noise = np.random.default_rng(0).normal(0, 1, len(time))
    hits = 0.2 * (np.floor(beats) % 2) * np.exp(-since / 0.05) + 0.08 * np.exp(
        -(beats % 0.5) * 60 / bpm / 0.02
    )
    drums = kick_samples(np.arange(0, seconds, 60 / bpm), seconds, 0.5) + noise * hits
    return write_wav(path, np.where(is_loud, 0.06 * chord + drums, 0.025 * chord))
