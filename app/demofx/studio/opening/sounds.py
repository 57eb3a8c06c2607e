"""From what `audio` names, or the samples that it holds, to a sound. Each leaf loads only when needed."""

import os
import wave
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.params import Integer
from demofx.core.errors import InputError, located
from demofx.studio.opening.options import Options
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


_RATE = Integer("rate", 44_100, "", 1000, 768_000)
_MOST_CHANNELS = 8
_MOST_SAMPLES = 1 << 29  # of all channels: half of what a WAV file holds
# By type: the number that is silence, and how far from it the loudest lies.
_SCALES = {"uint8": (128, 1 << 7), "int16": (0, 1 << 15), "int32": (0, 1 << 31)}


def _as_frames(given: Any) -> NDArray[np.int32]:
    """(samples, channels). Channels may come first, as librosa and torchaudio have them."""
    samples = np.asarray(given)
    samples = samples[:, None] if samples.ndim == 1 else samples
    if samples.ndim != 2 or not 0 < min(samples.shape) <= _MOST_CHANNELS or samples.size > _MOST_SAMPLES:
        raise InputError(
            f"expected 1 to {_MOST_CHANNELS} channels of up to {_MOST_SAMPLES:,} samples in all, "
            f"not an array shaped {np.shape(given)}"
        )
    if samples.dtype.kind != "f" and samples.dtype.name not in _SCALES:
        raise InputError(f"how loud is {samples.dtype}? Give floats from -1 to 1, or {', '.join(_SCALES)}")
    silence, loudest = _SCALES.get(samples.dtype.name, (0, 1))
    levels = (np.nan_to_num(samples.astype(float)) - silence) / loudest
    if (peak := np.abs(levels).max()) > 16:
        raise InputError(f"samples in floats run from -1 to 1, and these reach {peak:g}")
    frames = levels.T if len(levels) < levels.shape[1] else levels
    return np.asarray(np.rint(frames * 2**31).clip(-(2**31), 2**31 - 1), "<i4")


def with_samples_in_a_file(options: Options) -> tuple[Options, AbstractContextManager[object]]:
    """Writes `audio=(samples, rate)` to a temporary file. Gives options that name it, and its deleter."""
    if isinstance(audio := options.get("audio"), str | os.PathLike | None):
        return options, nullcontext()
    with located("audio"):
        if not isinstance(audio, tuple | list) or len(audio) != 2:
            raise InputError("give samples with their rate, as audio=(samples, 44100)")
        samples, given_rate = audio if np.ndim(audio[0]) else audio[::-1]  # SciPy gives the rate first
        frames, rate = _as_frames(samples), _RATE.parse(given_rate)
    folder = TemporaryDirectory(prefix="demofx-", ignore_cleanup_errors=True)
    path = Path(folder.name, "samples.wav")
    with wave.open(str(path), "wb") as file:
        file.setparams((frames.shape[1], 4, rate, len(frames), "NONE", ""))
        file.writeframes(frames.tobytes())
    return options | {"audio": path}, folder
