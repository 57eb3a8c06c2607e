"""Live sound: a microphone, the system's output or a named input."""

import sys
import time
from pathlib import Path

import numpy as np

from demofx.core.errors import log, quoted, unknown
from demofx.core.sound import SILENCE, Hearing
from demofx.sound.analysis import Analyser
from demofx.sound.audio_device import BLOCK, MIC, PROGRAM, SYSTEM
from demofx.sound.metronome import Metronome
from demofx.sound.recording import Recording
from demofx.sound.relay import Relay, listing
from demofx.sound.spectra import Framer, magnitudes, mono

_STALE_SECONDS = 0.5  # an input that has sent nothing for this long is silent
_MAC_HINT = ". On macOS, name a loopback device such as BlackHole"


def inputs() -> list[str]:
    return list(listing(PROGRAM))


def _full_name(wanted: str) -> str:
    """An input is known by its name, its id, or a part of its name that no other has."""
    if wanted.lower() in (MIC, SYSTEM):
        return wanted.lower()
    ids = listing(PROGRAM)
    whole = [name for name in ids if wanted.lower() in (name.lower(), ids[name].lower())]
    matches = whole or [name for name in ids if wanted and wanted.lower() in name.lower()]
    if len(matches) != 1:
        raise unknown("audio input", wanted, matches or [MIC, SYSTEM, *ids])
    return matches[0]


class Capture:
    def __init__(self, name: str) -> None:
        self.name = _full_name(name)
        self._framer, self._analyser, self._metronome = Framer(), Analyser(), Metronome()
        self._newest = (0.0, SILENCE)  # with the time that it came
        self._beat = 0.0
        self._is_missed = False
        self._recording: Recording | None = None
        self._relay = Relay([PROGRAM, "record", self.name], BLOCK, self._receive, self._miss)

    def _receive(self, heard_at: float, data: bytes) -> None:
        if not heard_at:
            self._miss()
            return
        if self._is_missed:
            self._is_missed = False
            log.info("hearing the audio input %s", quoted(self.name))
        stereo = np.frombuffer(data, "f4").reshape(-1, 2).clip(-1, 1)
        stereo[np.isnan(stereo)] = 0
        if recording := self._recording:
            recording.add(stereo, heard_at)
        frames = self._framer.frames(mono(stereo))
        spectra = magnitudes(frames)
        self._newest = (time.monotonic(), next(self._analyser.hearings(frames, spectra)))
        self._metronome.listen(spectra, heard_at, time.monotonic())

    def _miss(self) -> None:
        self._newest = (0.0, SILENCE)
        if not self._is_missed:
            self._is_missed = True
            hint = _MAC_HINT if (self.name, sys.platform) == (SYSTEM, "darwin") else ""
            log.warning("the audio input %s is not there; silence until it is%s", quoted(self.name), hint)

    def hear(self, tick: int) -> Hearing:
        """The newest sound, whatever the tick."""
        (came, hearing), course, now = self._newest, self._metronome.course, time.monotonic()
        if now - came > _STALE_SECONDS:
            hearing = SILENCE
        if not course:
            return hearing
        self._beat = max(self._beat, course.beat_at(now))
        return hearing._replace(beat=self._beat, bpm=course.bpm)

    def record(self, path: Path) -> None:
        """Writes what is heard from now on to a FLAC file, which replaces any that is there."""
        self.stop_recording()
        self._recording = Recording(path)

    def stop_recording(self) -> None:
        if recording := self._recording:
            recording.close()
            self._recording = None

    def close(self) -> None:
        self.stop_recording()
        self._relay.close()
