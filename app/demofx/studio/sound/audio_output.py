"""The helper process that plays a track, where no slow frame can starve it."""

import struct
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, count, repeat
from pathlib import Path
from queue import SimpleQueue
from time import perf_counter, sleep

import numpy as np

from demofx.core.errors import DemofxError
from demofx.studio.processes import Pipes
from demofx.studio.show.sound import SAMPLE_BYTES
from demofx.studio.sound.decoding import stereo_blocks

CUE = struct.Struct("q?qd")  # read: a cue's number, whether to play, the flicks to play from, and the volume
# Sent: the cue in force, the perf_counter() at which its start is heard, and the seconds after which
# a new volume would be.
REPORT = struct.Struct("qdd")


_SILENCE = bytes(4096 * SAMPLE_BYTES)
_AHEAD_SECONDS = 0.5  # that are kept decoded
_POLL_SECONDS, _STALL_SECONDS = 0.01, 3
_POLLS_A_LOOK = 25  # at which output is the default
_MEASURING_SECONDS = 1


class Latency:
    """How long after a callback the end of its samples is heard.

    miniaudio does not tell, so it is measured: as a device starts, it takes all that its buffers hold.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self._handed_over = 0.0  # seconds of sound
        self._runs_dry_at = 0.0

    def note_callback(self, now: float, length: float) -> None:
        if self._handed_over < _MEASURING_SECONDS:
            self._handed_over += length
            self._runs_dry_at = max(self._runs_dry_at, now) + length
            # Core Audio takes nothing ahead, and asks for each block while the one before it plays.
            self.seconds = max(self.seconds, self._runs_dry_at - now, 2 * length)


@dataclass
class _Feed:
    """The sound of one cue."""

    number: int
    blocks: Iterator[bytes]  # endless
    ready: bytearray = field(default_factory=bytearray)
    given: int = 0  # samples

    def fill(self, rate: int) -> "_Feed":
        while len(self.ready) < _AHEAD_SECONDS * rate * SAMPLE_BYTES:
            self.ready += next(self.blocks)
        return self

    def take(self, wanted: int) -> bytes:
        samples = bytes(self.ready[: wanted * SAMPLE_BYTES])
        del self.ready[: len(samples)]
        self.given += len(samples) // SAMPLE_BYTES
        return samples


def _read_cues(pipes: Pipes, cues: SimpleQueue[bytes]) -> None:
    while cue := pipes.inbox.read(CUE.size):
        cues.put(cue)
    cues.put(b"")


def play(pipes: Pipes, path: str) -> None:
    """The helper that plays a track. It may end without a failure, to be started again on another output."""
    from demofx.studio.sound.audio_system import AudioSystem, Output

    cues: SimpleQueue[bytes] = SimpleQueue()
    reports: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_cues, args=[pipes, cues], daemon=True).start()
    output, latency = Output(AudioSystem()), Latency()
    feed, volume = _Feed(0, repeat(_SILENCE)).fill(output.rate), 0.0
    last_volume = volume

    def give(wanted: int) -> bytes:
        nonlocal last_volume
        now, playing = perf_counter(), feed
        latency.note_callback(now, wanted / output.rate)
        started_at = now + latency.seconds - (playing.given + wanted) / output.rate
        lag = (
            latency.seconds + wanted / output.rate
        )  # a volume that answers this report is for the next block
        reports.put(REPORT.pack(playing.number, started_at, lag))
        stereo = np.frombuffer(playing.take(wanted), "f4").reshape(-1, 2)
        gains = np.linspace(last_volume, last_volume := volume, len(stereo), dtype="f4")  # a step would click
        return bytes((stereo * gains[:, None]).tobytes())

    output.start(give)
    idle_polls = 0  # counted, not timed, since a laptop may sleep between two
    for poll in count():
        if idle_polls > _STALL_SECONDS / _POLL_SECONDS:
            raise DemofxError(f"{output.name} has stopped taking sound")
        if not poll % _POLLS_A_LOOK and output.needs_opening_again:
            return
        while not cues.empty():
            if not (cue := cues.get()):
                return
            number, is_playing, start, volume = CUE.unpack(cue)
            if number == feed.number:
                continue
            last_volume = volume
            sound = stereo_blocks(Path(path), start, output.rate, exact=False) if is_playing else ()
            blocks = (block.clip(-1, 1).tobytes() for block in sound)
            feed = _Feed(number, chain(blocks, repeat(_SILENCE))).fill(output.rate)
        feed.fill(output.rate)
        idle_polls += 1
        while not reports.empty():
            pipes.send(reports.get())
            idle_polls = 0
        sleep(_POLL_SECONDS)
