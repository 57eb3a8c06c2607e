"""The window, the sound output, MIDI and the video encoders. No input of sound is opened."""

import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from demofx.core.errors import DemofxError, InputError
from demofx.studio.check.finding import Finding
from demofx.studio.check.pictures import context, error_between
from demofx.studio.export.formats import MAKERS
from demofx.studio.export.render import render
from demofx.studio.live.remote.midi_port import MidiPort, ports
from demofx.studio.studio_renderer import StudioRenderer

_WINDOW_FRAMES = 45
_TONE_SECONDS, _TONE_HERTZ, _TONE_GAIN = 2, 440, 0.05
_IN_SILENCE = "Tracks will move the picture in silence."
_MOST_VIDEO_ERROR = 0.2  # of the picture's contrast


def window() -> Finding:
    from demofx.studio.live.window.main_window import Display
    from demofx.studio.live.window.monitors import monitors

    try:
        monitors()
    except DemofxError as error:
        return Finding("note", str(error))
    display = Display((480, 270), None, transparent=False)
    display.wait(0.1)
    screen, rate = display.ctx.screen, display.rate_at(display.handle)
    with StudioRenderer("tunnel", classic=True, size=display.pixels, ctx=display.ctx) as renderer:
        swaps = []
        for _ in range(_WINDOW_FRAMES):
            display.swap()
            swaps.append(time.perf_counter())
            display.poll()
            renderer.advance(1 / 60)
            screen.viewport = (0, 0, *renderer.size)
            renderer.show(screen)
        expected = renderer.read()[..., :3]
        shown = np.frombuffer(screen.read(screen.viewport), np.uint8).reshape(expected.shape)[::-1]
    display.window.destroy()
    seen = f"{1 / np.median(np.diff(swaps)):.0f} frames a second, on a monitor of {rate} Hz"
    if error_between(shown, expected) > 0.1:
        return Finding("FAIL", "it shows the wrong picture", "Update the graphics driver.")
    if np.median(np.diff(swaps)) < 0.8 / rate:
        return Finding("note", seen, "Vsync is off, so the picture may tear. Look in the driver's settings.")
    return Finding("ok", seen)


def sound_output() -> Finding:
    from demofx.studio.sound.audio_output import Latency
    from demofx.studio.sound.audio_system import AudioSystem, Output

    try:
        system = AudioSystem()
    except DemofxError as error:
        return Finding("note", str(error), _IN_SILENCE)
    if not system.default_output():
        return Finding("note", "there is no output", _IN_SILENCE)
    output = Output(system)
    latency, calls = Latency(), list[tuple[float, int]]()  # each call's time, and the samples asked for

    def give(count: int) -> bytes:
        seconds = (sum(given for _, given in calls) + np.arange(count)) / output.rate
        calls.append((time.perf_counter(), count))
        latency.note_callback(calls[-1][0], count / output.rate)
        swell = _TONE_GAIN * np.sin(np.pi * np.minimum(seconds / _TONE_SECONDS, 1)) ** 2
        return bytes((swell * np.sin(2 * np.pi * _TONE_HERTZ * seconds)).repeat(2).astype("f4"))

    output.start(give)
    time.sleep(_TONE_SECONDS + 0.5)
    steady = calls[len(calls) // 3 :]  # once its buffers are full
    pace = sum(count for _, count in steady[1:]) / (steady[-1][0] - steady[0][0]) if steady[1:] else 0
    if abs(pace / output.rate - 1) > 0.1:
        seen = f"{output.name} took {pace:.0f} samples a second, and should take {output.rate}"
        return Finding("FAIL", seen, "Choose another output, or close programs that hold this one.")
    return Finding(
        "ok",
        f"a soft tone on {output.name}, at {output.rate} Hz with {1000 * latency.seconds:.0f} ms of buffer",
    )


def midi() -> Finding:
    try:
        names = ports()
    except DemofxError as error:
        return Finding("note", str(error), "All else works without MIDI.")
    if not names:
        return Finding("note", "there is no port")
    with closing(MidiPort(None, lambda: None)) as port:
        deadline = time.perf_counter() + 10
        while not (port.connected | port.in_use) >= set(names) and time.perf_counter() < deadline:
            time.sleep(0.02)
        if closed := sorted(set(names) - port.connected):
            return Finding("FAIL", f"cannot open {', '.join(closed)}", "Close the program that is using it.")
    return Finding("ok", ", ".join(names))


def _video_error(device: int | None, codec: str) -> float:
    import av

    with TemporaryDirectory() as folder:
        file = Path(folder, "a.mp4")
        render("marble", file, duration=0.1, codec=codec, classic=True, ctx=context(device))
        with av.open(f"file:{file}") as video:
            decoded = next(video.decode(video=0)).to_ndarray(format="rgb24")
    with StudioRenderer("marble", classic=True, ctx=context(device)) as renderer:
        return error_between(decoded, renderer.read()[..., :3])


def encoders(device: int | None) -> Finding:
    errors = {"h264": _video_error(device, "h264")}
    for codec in (f"{standard}_{maker}" for maker in MAKERS for standard in ("h264", "hevc")):
        with suppress(InputError):  # this machine has no such encoder
            errors[codec] = _video_error(device, codec)
    if spoilt := [codec for codec, error in errors.items() if error > _MOST_VIDEO_ERROR]:
        return Finding(
            "FAIL", f"{', '.join(spoilt)} spoilt the picture", "Update the driver, or use another --codec."
        )
    return Finding("ok", ", ".join(errors) + ("" if len(errors) > 1 else "; no hardware encoder"))
