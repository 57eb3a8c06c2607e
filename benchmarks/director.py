"""Runs the director on a playlist as fast as it will go: benchmarks/director.py MUSIC [SCENE]... --hours 3

It prints the mean memory as it goes, counts black frames, and checks that the take renders the same frames.
"""

import argparse
import hashlib
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np
from memory import allocated, resident

from demofx.core.clock import SECOND
from demofx.core.gl.context import create_headless
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.session import Session
from demofx.studio.studio_renderer import StudioRenderer

SIZE = (8, 32)  # narrow, since smoke's wind has as many rows at any size
STEP = 1 / 15  # seconds; the most that a session takes with no tick dropped
STEPS_A_LOOK = 15
BLACK = 8  # of 255, in the brightest pixel


def catch_up(performance: Performance) -> None:
    """In real time, all this would have been done between frames."""
    session = performance.session
    performance.update()
    while not performance.shape or (performance.jukebox and not performance.jukebox.coming):
        time.sleep(0.01)
        performance.update()
    while not all(map(session.cueing.is_ready, session.cueing.standby)):
        session.work_ahead(has_time_to_spare=True)


def perform(effects: list[str], hours: float, take: Path) -> dict[int, bytes]:
    """Gives a digest of a frame each second, by its time."""
    request, frames, cuts, black = Request(effects, {"quality": "draft"}), {}, [], 0
    memory: list[tuple[float, float]] = []  # since the last line; it swings with the scenes that are paused
    with (
        closing(Session(create_headless(), request.openings(), SIZE, 1, False)) as session,
        closing(Performance(session)) as performance,
    ):
        session.renderer.quality = "draft"
        request.hand_to(performance)
        session.start_take(take)
        session.renderer.player.listeners.append(lambda event: cuts.append(event) if event.cue else None)
        steps = round(hours * 3600 / STEP / 12) * 12
        for step in range(1, steps + 1):
            session.advance(STEP)
            catch_up(performance)
            if not step % STEPS_A_LOOK:
                session.renderer.advance_to(session.renderer.time)
                pixels = session.renderer.read()
                frames[session.renderer.time] = hashlib.sha256(pixels.tobytes()).digest()
                black += bool(session.signals.features.level and pixels[..., :3].max() < BLACK)
                memory.append((allocated(), resident()))
            if not step % (steps // 12) and memory:
                minutes, means = session.renderer.time / SECOND / 60, np.mean(memory, axis=0)
                used = f"{means[0]:.0f} MiB allocated, {means[1]:.0f} resident"
                print(f"{minutes:4.0f} min: {used}, {len(cuts)} cuts, {black} black frames", flush=True)
                memory.clear()
    return frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("effects", nargs="+")
    parser.add_argument("--hours", type=float, default=3)
    given = parser.parse_args()
    # With no sound output, the picture need not keep to real time. A Mock would keep each call, and so leak.
    unheard = patch("demofx.studio.live.performing.pace.Pace.expect", lambda *_: None)
    with tempfile.TemporaryDirectory() as folder, unheard:
        frames, same = perform(given.effects, given.hours, take := Path(folder, "take.jsonl")), 0
        with StudioRenderer(take, quality="draft") as renderer:
            for moment, digest in frames.items():
                renderer.advance_to(moment)
                same += hashlib.sha256(renderer.read().tobytes()).digest() == digest
    print(f"{same} of {len(frames)} frames of the take are the same")


if __name__ == "__main__":
    main()
