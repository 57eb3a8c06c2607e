"""A stretch of a track, encoded into a video file."""

from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path

import av
import numpy as np

from demofx.core.clock import SECOND
from demofx.sound.decoding import even_blocks, stereo_blocks

_RATE = 48_000  # what video uses, and all that Opus takes
_BLOCK = 4096  # samples
# By container: the encoder, and its bits a second.
ENCODERS = {"mp4": ("aac", 320_000), "webm": ("libopus", 192_000), "mov": ("pcm_s24le", 0)}


class Soundtrack:
    """Made before the container starts encoding."""

    def __init__(
        self, container: av.container.OutputContainer, path: Path, start_flicks: int, length_flicks: int
    ) -> None:
        self._container, self._length = container, length_flicks
        self._source = stereo_blocks(path, start_flicks, _RATE)
        silence = np.zeros((_BLOCK, 2), "f4")
        self._blocks = chain(even_blocks(self._source, _BLOCK), repeat(silence))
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
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", "stereo")
            frame.sample_rate, frame.pts, frame.time_base = _RATE, self._written, Fraction(1, _RATE)
            self._container.mux(self._stream.encode(frame))
            self._written += len(samples)

    def flush(self) -> None:
        """Ends the sound at what has been written."""
        self._source.close()
        if self._written:
            self._container.mux(self._stream.encode(None))
