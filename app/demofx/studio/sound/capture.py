"""Live sound: a microphone, the system's output or a named input."""

import time
from collections import deque
from pathlib import Path

import numpy as np

from demofx.core.effect.inputs import SILENCE, AudioFeatures
from demofx.core.errors import log, quoted, unknown
from demofx.studio import limits
from demofx.studio.relay import Relay, listing
from demofx.studio.sound.analysis import Analyser
from demofx.studio.sound.audio_input import BLOCK, MIC, SYSTEM, list_inputs, record
from demofx.studio.sound.metronome import Metronome
from demofx.studio.sound.recording import Recording
from demofx.studio.sound.spectra import TICK_RATE, Downmix, Framer, magnitudes

_STALE_SECONDS = 0.5  # an input that has sent nothing for this long is silent


def inputs() -> dict[str, str]:
    """The ids of the inputs, by name."""
    return listing(list_inputs, "audio inputs")


def _full_name(wanted: str) -> str:
    """An input is known by its name, its id, or a part of its name that no other has."""
    if wanted.lower() in (MIC, SYSTEM):
        return wanted.lower()
    ids = inputs()
    whole = [name for name in ids if wanted.lower() in (name.lower(), ids[name].lower())]
    matches = whole or [name for name in ids if wanted and wanted.lower() in name.lower()]
    if len(matches) != 1:
        raise unknown("audio input", wanted, matches or [MIC, SYSTEM, *ids])
    return matches[0]


class Capture:
    def __init__(self, name: str) -> None:
        self.name = _full_name(name)
        self._framer, self._analyser, self._metronome = Framer(), Analyser(), Metronome()
        self._downmix = Downmix()
        self.delay = 0.0  # seconds by which what is heard is held back; below 0, the beat comes early
        # Each with the time that it came, the newest last.
        self._recent: deque[tuple[float, AudioFeatures]] = deque(
            maxlen=TICK_RATE * (limits.DELAY_MS // 1000 + 1)
        )
        self._beat = 0.0
        self._is_missed = False
        self._recording: Recording | None = None
        self._relay = Relay(record, self.name, BLOCK, self._receive, self._miss)

    def _receive(self, heard_at: float, data: bytes) -> None:
        if not heard_at:
            self._miss(data.rstrip(b"\0").decode())
            return
        if self._is_missed:
            self._is_missed = False
            log.info("hearing the audio input %s", quoted(self.name))
        stereo = np.frombuffer(data, "f4").reshape(-1, 2).clip(-1, 1)
        stereo[np.isnan(stereo)] = 0
        if recording := self._recording:
            recording.add(stereo, heard_at + self.delay)
        frames = self._framer.frames(mono := self._downmix.mono(stereo))
        spectra = magnitudes(frames)
        features = next(self._analyser.analyse(frames, spectra))._replace(
            energy=self._metronome.energy_meter.energy
        )
        self._recent.append((time.perf_counter(), features))
        self._metronome.listen(mono, spectra, heard_at + self.delay, time.perf_counter())

    def _miss(self, cause: str) -> None:
        self._recent.clear()
        if cause and not self._is_missed:
            self._is_missed = True
            log.warning("cannot hear the input %s (%s); waiting for it", quoted(self.name), cause)

    def features_at(self, tick: int) -> AudioFeatures:
        """The newest sound that is due, whatever the tick."""
        recent, course, now = self._recent.copy(), self._metronome.course, time.perf_counter()
        due = now - max(self.delay, 0)
        came, features = next((block for block in reversed(recent) if block[0] <= due), (0, SILENCE))
        if due - came > _STALE_SECONDS:
            features = SILENCE
        if not course:
            return features
        self._beat = max(self._beat, course.beat_at(now))
        return features._replace(beat=self._beat, bar=self._metronome.bar_of(self._beat), bpm=course.bpm)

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
