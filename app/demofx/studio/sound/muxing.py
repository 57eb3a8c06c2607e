"""A stretch of a show's music, encoded into a video file."""

from bisect import bisect
from collections.abc import Generator
from fractions import Fraction
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.studio.show.events import Music
from demofx.studio.sound.decoding import Samples, even_blocks, stereo_blocks

_RATE = 48_000  # what video uses, and all that Opus takes
_BLOCK = 4096  # samples
_SILENCE = np.zeros((_BLOCK, 2), "f4")
# By container: the encoder, and its bits a second.
ENCODERS = {"mp4": ("aac", 320_000), "webm": ("libopus", 192_000), "mov": ("pcm_s24le", 0)}


def _blocks(music: list[tuple[int, Music]], start: int, end: int) -> Generator[Samples, None, None]:
    """Each track from its time until the next one's, with silence after any that is too short."""
    for (begins, (track, offset, _)), (ends, _) in pairwise([*music, (end, Music(None))]):
        first, last = max(begins, start), min(ends, end)
        wanted = (last - start) * _RATE // SECOND - (first - start) * _RATE // SECOND
        if wanted <= 0:
            continue
        sound = stereo_blocks(Path(track), offset + first - begins, _RATE) if track else ()
        for block in chain(sound, repeat(_SILENCE)):
            yield block[:wanted]
            if (wanted := wanted - len(block)) <= 0:
                break


class Sounding(NamedTuple):
    """What a show's sound is made of."""

    music: list[tuple[int, Music]]  # each track, and when it begins
    volumes: list[tuple[int, float]]  # at each tick; the render adds to these as it goes, ahead of the sound

    def gains(self, times: NDArray[np.float64]) -> NDArray[np.float32]:
        first = max(bisect(self.volumes, (times[0],)) - 1, 0)
        known = self.volumes[first : bisect(self.volumes, (times[-1],)) + 1]
        ticks, volumes = np.transpose(known)
        return np.asarray(np.interp(times, ticks, volumes), "f4")


class Soundtrack:
    """Made before the container starts encoding."""

    def __init__(
        self,
        container: av.container.OutputContainer,
        sound: Sounding,
        start_flicks: int,
        length_flicks: int,
    ) -> None:
        self._container, self._sound, self._start, self._length = (
            container,
            sound,
            start_flicks,
            length_flicks,
        )
        self._source = _blocks(sound.music, start_flicks, start_flicks + length_flicks)
        self._blocks = chain(even_blocks(self._source, _BLOCK), repeat(_SILENCE))
        self._held = next(self._blocks)  # a file that cannot be read is refused here
        self._written = 0  # samples
        encoder, bit_rate = ENCODERS[container.format.name]
        stream = container.add_stream(encoder, _RATE, layout="stereo")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        self._stream = stream

    def write_until(self, flicks_from_start: int) -> None:
        end = min(flicks_from_start, self._length) * _RATE // SECOND
        while self._written < end:
            block = self._held if len(self._held) else next(self._blocks)
            samples, self._held = np.split(block, [end - self._written])
            times = self._start + (self._written + np.arange(len(samples))) * (SECOND / _RATE)
            samples = samples * self._sound.gains(times)[:, None]
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = _RATE, self._written, Fraction(1, _RATE)
            self._container.mux(self._stream.encode(frame))
            self._written += len(samples)

    def flush(self) -> None:
        """Ends the sound at what has been written."""
        self._source.close()
        if self._written:
            self._container.mux(self._stream.encode(None))
