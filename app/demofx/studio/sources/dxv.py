"""DXV stores whole blocks of 16 pixels. FFmpeg 8 forgets the padding, and shears the picture."""

import av
import numpy as np

_BLOCK = 16


class PaddedCodec:
    """Stands in for the stream's codec: it decodes the padding too, and crops it."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._width, self._height = width, height = stream.width, stream.height
        self._codec = av.CodecContext.create("dxv", "r")
        self._codec.width, self._codec.height = width + -width % _BLOCK, height + -height % _BLOCK

    def decode(self, packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
        return [self._cropped(frame) for frame in self._codec.decode(packet)]

    def _cropped(self, padded: av.VideoFrame) -> av.VideoFrame:
        pixels = padded.to_ndarray(format="rgba")[: self._height, : self._width]
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgba")
        frame.pts = padded.pts
        return frame

    def flush_buffers(self) -> None:
        self._codec.flush_buffers()
