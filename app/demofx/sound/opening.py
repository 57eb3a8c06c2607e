"""From what `--audio` names to its sound."""

from pathlib import Path

from demofx.core.sound import Sound

TRACK_SUFFIXES = (".mp3", ".wav", ".flac", ".m4a", ".aac", ".ogg", ".opus", ".aif", ".aiff", ".wma")


def is_track(audio: str | None) -> bool:
    return audio is not None and Path(audio).is_absolute()


def open_sound(audio: str) -> Sound:
    if is_track(audio):
        from demofx.sound.track import Track

        return Track(Path(audio))
    from demofx.sound.capture import Capture

    return Capture(audio)
