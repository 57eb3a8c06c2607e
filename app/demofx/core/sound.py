"""What the host knows of sound: a few numbers and two arrays for each tick."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 44_100  # of `AudioFeatures.wave`
SAMPLE_BYTES = 2 * 4  # stereo floats, as devices give and take them
BEATS_A_BAR = 4  # unless the music is found to have another number
BANDS = 32  # in `AudioFeatures.bands`
TRACK_SUFFIXES = (
    *(".mp3", ".wav", ".flac", ".m4a", ".aac", ".ogg", ".opus", ".aif", ".aiff", ".wma", ".oga", ".mka"),
    *(".weba", ".m4b", ".m4r", ".aifc", ".caf", ".w64", ".au", ".ape", ".wv", ".tta", ".tak", ".dsf", ".dff"),
    *(".mpc", ".mp2", ".mpga", ".spx", ".ac3", ".eac3", ".dts", ".amr", ".oma", ".ra", ".voc"),
)
VIDEO_SUFFIXES = (  # these may hold a track too
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv", ".3gp", ".mxf"),
    *(".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts"),
)
PLAYLIST_SUFFIXES = (".m3u", ".m3u8", ".xspf", ".pls")


def is_track(audio: str | None) -> bool:
    """Anything else is the name of an input."""
    return audio is not None and Path(audio).is_absolute()


class AudioFeatures(NamedTuple):
    """The sound up to one tick. The defaults are silence. Levels run from 0 to 1."""

    level: float = 0.0  # loudness, with automatic gain
    bass: float = 0.0
    mid: float = 0.0
    high: float = 0.0
    bass_hit: float = 0.0  # jumps towards 1 on an onset, and dies away
    mid_hit: float = 0.0
    high_hit: float = 0.0
    bands: NDArray[np.float32] = np.zeros(BANDS, "f4")  # evenly spaced in pitch, with automatic gain
    beat: float | None = None  # since the start, with a fraction; never goes back; None before the first
    bpm: float | None = None
    wave: NDArray[np.float32] = np.zeros(2048, "f4")  # the latest mono samples, -1 to 1
    spectrum: NDArray[np.float32] = np.zeros(512, "f4")  # magnitudes, smoothed as a browser's analyser does
    bar: float | None = None  # as `beat`; it is whole on each downbeat
    energy: float = 0.0  # how hard the section goes


SILENCE = AudioFeatures()


class Sound(Protocol):
    def features_at(self, tick: int) -> AudioFeatures:
        """Ticks count from 0, and are asked for in order."""

    def close(self) -> None: ...


# From a track's path or an input's name. It gives the same one again, for as long as that is in use.
OpenSound = Callable[[str | None], Sound | None]
