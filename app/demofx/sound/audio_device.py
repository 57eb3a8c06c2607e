"""The program that talks to the sound system: `list`, `record NAME` or `play FILE`.

It has a process of its own because soundcard connects once, as it is imported, and aborts the process if it
is used after its server has died. Nor can a slow frame starve it here. It ends when its stdin closes.
"""

import json
import os
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Full, Queue
from typing import Any

import numpy as np

from demofx.core.sound import SAMPLE_RATE
from demofx.sound.spectra import HOP, TICK_RATE, Floats

PROGRAM = "demofx.sound.audio_device"
MIC, SYSTEM = "mic", "system"

# `record` writes a time.monotonic() and the tick of stereo that ended then, or 0 while there is no input.
BLOCK = struct.Struct(f"d{HOP * 2 * 4}s")
# `play` reads a cue's number and the flicks to play from, or -1 to pause.
CUE = struct.Struct("qq")
# It writes the cue in force, and the time.monotonic() at which that cue's first sample is or was heard.
REPORT = struct.Struct("qd")

_CHECK_TICKS = 15  # between two looks at which inputs there are
_PLAY_RATE, _PLAY_BLOCK, _PLAY_BUFFER = 48_000, 1024, 4096  # Hz, samples, samples


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def _inputs(soundcard: Any) -> dict[str, Any]:
    """By name, or by id where two have one name."""
    named = [(one.name, one) for one in soundcard.all_microphones(include_loopback=True)]
    uses = Counter(name for name, _ in named)
    return {name if uses[name] == 1 else f"{name} ({one.id})": one for name, one in named}


def _find(soundcard: Any, name: str) -> Any:
    with suppress(IndexError, RuntimeError):  # how soundcard says that there is no such device
        if name == SYSTEM:
            output = soundcard.default_speaker().id
            sources = soundcard.all_microphones(include_loopback=True)
            return next((one for one in sources if one.id in (output, f"{output}.monitor")), None)
        if name == MIC:  # with no microphone, PulseAudio's default is what the speakers play
            return None if (default := soundcard.default_microphone()).isloopback else default
        return _inputs(soundcard).get(name)
    return None


def _blocks(soundcard: Any, name: str) -> Iterator[bytes]:
    while True:
        if not (source := _find(soundcard, name)):
            yield BLOCK.pack(0, b"")
            time.sleep(_CHECK_TICKS / TICK_RATE)
            continue
        with source.recorder(SAMPLE_RATE, min(source.channels, 2), blocksize=HOP) as recorder:
            # A server moves the stream of an input that vanishes to another, and does not say so.
            while (found := _find(soundcard, name)) and found.id == source.id:
                for _ in range(_CHECK_TICKS):
                    samples = np.broadcast_to(recorder.record(HOP), (HOP, 2)).astype("f4")
                    yield BLOCK.pack(time.monotonic(), samples.tobytes())


def _record(soundcard: Any, name: str) -> None:
    waiting: Queue[bytes] = Queue(10 * TICK_RATE)  # so that a full pipe does not make the times late

    def send() -> None:
        while True:
            _write(waiting.get())

    threading.Thread(target=send, daemon=True).start()
    for block in _blocks(soundcard, name):
        with suppress(Full):
            waiting.put_nowait(block)


def _play(soundcard: Any, path: Path, cues: Queue[bytes]) -> None:
    from demofx.sound.decoding import even_blocks, stereo_blocks

    silence = np.zeros((_PLAY_BLOCK, 2), "f4")
    number = 0
    blocks: Iterator[Floats] = iter(())
    with soundcard.default_speaker().player(_PLAY_RATE, 2, blocksize=_PLAY_BUFFER) as player:
        while True:
            for played in count(1):
                player.play(next(blocks, silence).clip(-1, 1))
                latency = getattr(player, "latency", _PLAY_BUFFER / _PLAY_RATE)  # only PulseAudio tells it
                _write(REPORT.pack(number, time.monotonic() + latency - played * _PLAY_BLOCK / _PLAY_RATE))
                if not cues.empty():
                    break
            number, start = CUE.unpack(cues.get())
            sound = stereo_blocks(path, start, _PLAY_RATE, exact=False) if start >= 0 else ()
            blocks = even_blocks(sound, _PLAY_BLOCK)


def _read_cues(cues: Queue[bytes]) -> None:
    while cue := os.read(0, CUE.size):
        cues.put(cue)
    os._exit(0)


def main(command: str, subject: str = "") -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a server's death is no cause for a core dump
    import soundcard

    if command == "list":
        print(json.dumps({name: str(one.id) for name, one in _inputs(soundcard).items()}))
        return
    cues: Queue[bytes] = Queue()
    threading.Thread(target=_read_cues, args=[cues], daemon=True).start()
    if command == "record":
        _record(soundcard, subject)
    else:
        _play(soundcard, Path(subject), cues)


if __name__ == "__main__":
    main(*sys.argv[1:])
