"""What reaches an effect from outside, beside its parameters: pointers, keys, triggers and sound."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..clock import SECOND

DEFAULT_BPM = 120.0  # the beat runs at this tempo in silence
BEATS_A_BAR = 4  # unless the music is found to have another number
BANDS = 32  # in `AudioFeatures.bands`
# The members of AudioFeatures that are also uniforms and names in formulas.
HEARD_NAMES = ("level", "bass", "mid", "high", "bass_hit", "mid_hit", "high_hit", "energy")

_PULSE_DECAY = 5.0  # `pulse` falls to exp(-5) in one beat


class Pointer(NamedTuple):
    """A mouse, a finger or a tracked hand."""

    x: float  # fractions of the picture, from its top left
    y: float
    down: bool
    id: int = 0  # each hand has its own; the mouse is 0


class Key(NamedTuple):
    """A key of the computer's keyboard, for shaders that read it."""

    code: int  # as a browser's keyCode, 0 to 255
    down: bool


class Triggers:
    """Remembers when each event parameter was set off, so that its uniform is true for just one frame."""

    def __init__(self) -> None:
        self._times: dict[str, list[int]] = {}  # the last two, since the older may still be on screen

    def fire(self, name: str, time: int) -> None:
        self._times[name] = sorted({*self._times.get(name, ()), time})[-2:]

    def is_on(self, name: str, span: range) -> bool:
        """Whether it was set off in `span`, the flicks from the previous frame to this one."""
        return any(time in span for time in self._times.get(name, ()))


class AudioFeatures(NamedTuple):
    """The sound up to one tick. Levels run from 0 to 1, and the defaults are silence."""

    level: float = 0.0  # loudness, with automatic gain
    bass: float = 0.0
    mid: float = 0.0
    high: float = 0.0
    bass_hit: float = 0.0  # jumps towards 1 on an onset, and dies away
    mid_hit: float = 0.0
    high_hit: float = 0.0
    bands: NDArray[np.float32] = np.zeros(BANDS, "f4")  # evenly spaced in pitch, with automatic gain
    beat: float | None = None  # beats since the start, with a fraction; None before the first
    bpm: float | None = None
    wave: NDArray[np.float32] = np.zeros(2048, "f4")  # the latest mono samples, -1 to 1
    spectrum: NDArray[np.float32] = np.zeros(512, "f4")  # magnitudes, smoothed as a browser's analyser does
    bar: float | None = None  # bars since the start; a whole number on each downbeat
    energy: float = 0.0  # how hard this section of the music goes


SILENCE = AudioFeatures()


def pulse_at(beat: float) -> float:
    """1 on each beat, and dying away until the next."""
    return math.exp(-_PULSE_DECAY * ((beat + 1e-6) % 1))  # rounding must not put a beat just before itself


def silent_signals(time: int) -> Mapping[str, float]:
    """The sound uniforms when there is no sound: every level is 0, and the beat counts on steadily."""
    beat = time / SECOND * DEFAULT_BPM / 60
    counts = {"beat": beat, "bar": beat / BEATS_A_BAR, "pulse": pulse_at(beat)}
    return dict.fromkeys((*HEARD_NAMES, "kick"), 0.0) | counts
