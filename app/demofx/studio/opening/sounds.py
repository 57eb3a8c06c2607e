"""From what `--audio` names to its sound. The leaf that it needs loads only then."""

from pathlib import Path

from demofx.studio.show.sound import Sound, is_track


def _opened(audio: str) -> Sound:
    if is_track(audio):
        from demofx.studio.sound.track import Track

        return Track(Path(audio))
    from demofx.studio.sound.capture import Capture

    return Capture(audio)


class Sounds:
    """Keeps a sound open from one renderer to the next, so that an input or a track's analysis runs on."""

    def __init__(self) -> None:
        self._open: dict[str, Sound] = {}

    def open(self, audio: str | None) -> Sound | None:
        if audio and audio not in self._open:
            self._open[audio] = _opened(audio)
        return self._open[audio] if audio else None

    def offer(self, audio: str, sound: Sound) -> None:
        """Hands over a sound that has been opened already, so that it is not opened again."""
        if old := self._open.get(audio):
            old.close()
        self._open[audio] = sound

    def close(self, but: Sound | None = None) -> None:
        for audio in [audio for audio, sound in self._open.items() if sound is not but]:
            self._open.pop(audio).close()
