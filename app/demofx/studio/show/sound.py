"""What the engine knows of sound: the kinds of file, and a source that gives AudioFeatures for each tick."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from demofx.core.effect.inputs import AudioFeatures

SAMPLE_RATE = 44_100  # of `AudioFeatures.wave`
SAMPLE_BYTES = 2 * 4  # stereo floats, as devices give and take them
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


class Sound(Protocol):
    def features_at(self, tick: int) -> AudioFeatures:
        """Ticks count from 0, and are asked for in order."""

    def close(self) -> None: ...


# From a track's path or an input's name. It gives the same one again, for as long as that is in use.
OpenSound = Callable[[str | None], Sound | None]
