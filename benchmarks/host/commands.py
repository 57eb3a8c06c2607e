"""Jobs that are waited for from start to end."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from demofx import render
from demofx.core.clock import SECOND, TICK
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.analysis import Analyser
from demofx.studio.sound.decoding import even_blocks, stereo_blocks
from demofx.studio.sound.metronome import Metronome
from demofx.studio.sound.shape import shape_of
from demofx.studio.sound.spectra import HOP, TICK_RATE, Downmix, Framer, magnitudes
from demofx.studio.sound.track import Track
from host.material import HD, show_of
from host.timing import command_seconds, python, timed

OUTPUT = "-o", "a.png", "--force"
FORMATS = ["a.mp4", "a.mp4 hevc", "a.webm", "a.mov", "a.mov dxv", "a.gif", "a.webp", "%03d.png", "%03d.jpg"]


def start() -> None:
    """From the command to its help, and to each effect's first 1080p still."""
    print(f"--help: {command_seconds('--help'):.2f} s")
    for effect in BUILT_IN_EFFECTS:
        print(f"{effect}: {command_seconds('render', effect, '--time', 0, *OUTPUT):.2f} s")


def long_show() -> None:
    """From the command to a 1080p still of a show of 10 and of 300 scenes, at its start and an hour in."""
    for count in (10, 300):
        for moment in (0, 3605):
            took = command_seconds("render", show_of(count), "--time", moment, *OUTPUT)
            print(f"{count} scenes, at {moment} s: {took:.2f} s")


def standalone() -> None:
    """`demofx new --standalone`, and that folder's first 720p still against demofx's own of the folder."""
    still, demofx = ("--size", "720p", "--time", 0), partial(python, "-m", "demofx")
    for effect in BUILT_IN_EFFECTS:
        new, own, ours = timed(
            partial(demofx, "new", folder := f"my_{effect}", "--from", effect, "--standalone"),
            partial(python, f"{folder}/main.py", *still, "-o", "a.png"),
            partial(demofx, "render", folder, *still, *OUTPUT),
        )
        print(f"{effect}: written in {new:.0f} ms; {own:.0f} ms against {ours:.0f}, {own / ours:.2f} times")


def export() -> None:
    """50 frames of 1080p to each format. Under .ci/drivers they are blank, an encoder's easiest work."""
    for file, *codec in map(str.split, FORMATS):
        options: dict[str, Any] = {"size": HD, "fps": 50, "duration": 1, "codec": next(iter(codec), None)}
        (took,) = timed(partial(render, "marble", file, force=True, **options))
        print(f"{Path(file).suffix} {''.join(codec)}: {50_000 / took:.0f} fps")


def sound(music: Path) -> None:
    """CPU time to analyse --music: as a track, for beats, and tick by tick as if it were a live input."""
    (opening,) = timed(lambda: Track(music).features_at(0), clock=time.process_time)
    blocks, length = list(even_blocks(stereo_blocks(music, 0, SAMPLE_RATE), HOP)), Track(music).length

    def listen() -> None:
        downmix, framer, analyser, metronome = Downmix(), Framer(), Analyser(), Metronome()
        for tick, block in enumerate(blocks):
            frames = framer.frames(mono := downmix.mono(block))
            next(analyser.analyse(frames, spectra := magnitudes(frames)))
            metronome.listen(mono, spectra, tick / TICK_RATE, tick / TICK_RATE)

    works = (lambda: Track(music).features_at(length // TICK)), partial(shape_of, music), listen
    track, beats, live = (took / 1000 * SECOND / length for took in timed(*works, clock=time.process_time))
    print(f"a track's first tick: {opening / 1000:.2f} s\nall of it: {60 * track:.2f} s a minute")
    print(f"beats, bars and sections: {60 * beats:.2f} s a minute\nlive: {live:.1%} of a core")
