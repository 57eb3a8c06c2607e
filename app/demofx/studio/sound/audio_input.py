"""The helper processes that list the audio inputs, and record one."""

import json
import struct
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, Full, Queue
from time import perf_counter
from typing import TYPE_CHECKING

from demofx.core.errors import DemofxError
from demofx.studio.processes import Pipes
from demofx.studio.show.sound import SAMPLE_BYTES, SAMPLE_RATE
from demofx.studio.sound.spectra import HOP

if TYPE_CHECKING:
    from demofx.studio.sound.audio_system import AudioSystem, Device

MIC, SYSTEM = "mic", "system"


_TICK_BYTES = HOP * SAMPLE_BYTES
# A perf_counter() and the tick of sound that ended then. While there is no input: 0, and the reason as text.
BLOCK = struct.Struct(f"d{_TICK_BYTES}s")

_LOOK_SECONDS = 0.25  # between two looks at which inputs there are
_STALL_SECONDS = 3
_MOST_WAITING = 1000  # callbacks, while the pipe is full


def list_inputs(pipes: Pipes) -> None:
    from demofx.studio.sound.audio_system import AudioSystem

    pipes.send(json.dumps({name: device.id for name, device in AudioSystem().inputs().items()}).encode())


def _send_ticks(pipes: Pipes, system: "AudioSystem", source: "Device", is_wanted: Callable[[], bool]) -> None:
    arrivals: Queue[tuple[bytes, float]] = Queue(_MOST_WAITING)

    def take(samples: bytes) -> None:
        with suppress(Full):
            arrivals.put_nowait((samples, perf_counter()))

    system.record(source, SAMPLE_RATE, take)
    held, quiet_looks = b"", 0  # counted, not timed, since a laptop may sleep between two
    while is_wanted():
        next_look, quiet_looks = perf_counter() + _LOOK_SECONDS, quiet_looks + 1
        with suppress(Empty):
            while perf_counter() < next_look:
                samples, came_at = arrivals.get(timeout=_LOOK_SECONDS)
                held, quiet_looks = held + samples, 0
                while len(held) >= _TICK_BYTES:
                    tick, held = held[:_TICK_BYTES], held[_TICK_BYTES:]
                    pipes.send(BLOCK.pack(came_at - len(held) / SAMPLE_BYTES / SAMPLE_RATE, tick))
        # Windows sends nothing from an output while nothing plays on it.
        if quiet_looks > _STALL_SECONDS / _LOOK_SECONDS and not source.is_output:
            raise DemofxError(f"{source.name} has stopped sending")


def record(pipes: Pipes, name: str) -> None:
    """Ends, to be started again, once the name means another device or none."""
    from demofx.studio.sound.audio_system import AudioSystem

    hung_up, system = pipes.hang_up_event(), AudioSystem()
    find = {MIC: system.microphone, SYSTEM: system.loopback}.get(name, lambda: system.inputs().get(name))
    reason = {MIC: "there is no microphone", SYSTEM: system.loopback_advice}.get(name, "it is not plugged in")
    while not (source := find()):
        pipes.send(BLOCK.pack(0, reason.encode()))
        if hung_up.wait(_LOOK_SECONDS):
            return

    def is_wanted() -> bool:
        found = find()
        return found is not None and found.id == source.id and not hung_up.is_set()

    _send_ticks(pipes, system, source, is_wanted)
