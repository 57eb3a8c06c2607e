"""A long unattended show, as fast as it will go."""

import hashlib
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np

from demofx.studio.files.playlist import is_playlist
from demofx.studio.live.performing.pace import Pace
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.session import Session
from demofx.studio.studio_renderer import StudioRenderer
from host.material import written
from host.memory import allocated, resident
from host.timing import context

SIZE = (8, 32)  # narrow, since smoke's wind has as many rows at any size
STEPS = 15  # a second; the fewest with which a session drops no tick
BLACK = 8  # of 255, in the brightest pixel
LINE_EVERY, LONGEST = 900, 3 * 3600  # seconds


def step(performance: Performance) -> None:
    """It also waits for all that would, in real time, have been done between frames."""
    session = performance.session
    session.advance(1 / STEPS)
    performance.update()
    while not performance.shape or (performance.jukebox and not performance.jukebox.coming):
        time.sleep(0.01)
        performance.update()
    while not all(map(session.cueing.is_ready, session.cueing.standby)):
        session.work_ahead(has_time_to_spare=True)


def perform(performance: Performance, hours: float | None) -> dict[int, bytes]:
    """Gives a digest of a frame each second, by its time."""
    session, frames, black, memory = performance.session, {}, 0, []
    fx, played, scenes = session.renderer, [session.show.current], len(session.document.slots)
    fx.player.listeners.append(lambda event: played.append(event.cue.number) if event.cue else None)
    for second in count(1):
        for _ in range(STEPS):
            step(performance)
        fx.advance_to(fx.time)
        frames[fx.time] = hashlib.sha256((pixels := fx.read()).tobytes()).digest()
        black += bool(session.signals.features.level and pixels[..., :3].max() < BLACK)
        memory.append((allocated(), resident()))
        is_over = second >= 3600 * hours if hours else len(set(played)) == scenes or second == LONGEST
        if is_over or not second % LINE_EVERY:
            means = "{:.0f} MiB allocated, {:.0f} resident".format(*np.mean(memory[-LINE_EVERY:], axis=0))
            cuts = f"{len(played) - 1} cuts, {len(set(played))} of {scenes} scenes"
            print(f"{second / 60:5.1f} min: {means}, {cuts}, {black} black frames", flush=True)
        if is_over:
            break
    print(f"resident at the end: {memory[-1][1]:.0f} MiB; at most: {max(used for _, used in memory):.0f}")
    return frames


def director(music: Path, hours: float | None) -> None:
    """Repeats --music at 8×32 until every scene has played (three hours at most), or else for --hours.
    It checks a frame each second: that it is not black, and that the take gives it again exactly.
    Memory swings with the scenes that are paused, so it prints the mean of each quarter of an hour.
    """
    playlist = str(music) if is_playlist(music) else written("music.m3u", f"{music}\n")
    request, take = Request([playlist], {"quality": "draft", "auto": True}), Path("take.jsonl").resolve()
    with (
        # With no sound output, the picture need not keep to real time. A Mock would keep each call, and leak.
        patch.object(Pace, "expect", lambda *_: None),
        closing(Session(context(), request.openings(), SIZE, 1, False)) as session,
        closing(Performance(session)) as performance,
    ):
        session.renderer.quality = "draft"
        request.hand_to(performance)
        session.start_take(take)
        frames, same = perform(performance, hours), 0
    with StudioRenderer(take, quality="draft") as fx:
        for moment, digest in frames.items():
            fx.advance_to(moment)
            same += hashlib.sha256(fx.read().tobytes()).digest() == digest
    print(f"{same} of {len(frames)} frames of the take are the same")
