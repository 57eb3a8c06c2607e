"""What listening costs, in CPU time: benchmarks/sound.py [TRACK]"""

import sys
import time
from pathlib import Path

from demofx.core.clock import SECOND, TICK
from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound.analysis import Analyser
from demofx.studio.sound.decoding import even_blocks, stereo_blocks
from demofx.studio.sound.metronome import Metronome
from demofx.studio.sound.shape import shape_of
from demofx.studio.sound.spectra import HOP, TICK_RATE, Downmix, Framer, magnitudes
from demofx.studio.sound.track import Track

EXAMPLE = Path(__file__).parent.parent / "examples/show/track.opus"


def live_share(path: Path) -> float:
    """The work that `Capture` does on each tick's samples."""
    blocks = list(even_blocks(stereo_blocks(path, 0, SAMPLE_RATE), HOP))
    framer, analyser, metronome = Framer(), Analyser(), Metronome()
    began = time.process_time()
    for tick, block in enumerate(blocks):
        frames = framer.frames(mono := Downmix().mono(block))
        spectra = magnitudes(frames)
        next(analyser.analyse(frames, spectra))
        metronome.listen(mono, spectra, tick / TICK_RATE, tick / TICK_RATE)
    return (time.process_time() - began) * TICK_RATE / len(blocks)


def main(path: Path) -> None:
    began = time.process_time()
    track = Track(path)
    track.features_at(0)
    opened = time.process_time()
    track.features_at(track.length // TICK)
    heard = time.process_time()
    shape_of(path)
    tracked = time.process_time()
    minutes = track.length / SECOND / 60
    print(f"opening a track, to its first tick: {opened - began:.2f} s")
    print(f"hearing it all: {(heard - began) / minutes:.2f} s a minute")
    print(f"beats: {(tracked - heard) / minutes:.2f} s a minute")
    print(f"live analysis: {live_share(path):.1%} of a core")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else EXAMPLE)
