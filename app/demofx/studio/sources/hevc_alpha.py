"""HEVC with alpha, whose second layer is a grey video of its own (ITU-T H.265, annex F).

FFmpeg 8 refuses what Apple's encoder writes about the layers, and drops the alpha of x265's. So each layer
goes to a decoder of its own, as a plain stream.
"""

import re
from typing import Any, cast

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from numpy.typing import NDArray

_START = b"\0\0\1"
_VPS = 32  # the type of NAL unit that describes the layers
_ALPHA_INFO = re.compile(rb"\x4e\x01\xa5.(.)", re.DOTALL)  # a prefix SEI of type 165, its size and first byte
# An SPS of layer 1 that stands alone, after its length. That of a stereo video refers to the other eye's.
_PLAIN_SECOND_LAYER = re.compile(rb"\x00.\x42\x09[\x00-\x0d]", re.DOTALL)


def alpha_use(stream: av.VideoStream, first_packet: bytes) -> str | None:
    """How the colours are stored, `straight` or `premultiplied`, if this is HEVC with alpha."""
    codec = stream.codec_context
    header = (codec.extradata or b"") + first_packet[:1024]
    info = _ALPHA_INFO.search(header)
    if codec.name != "hevc" or not (info or _PLAIN_SECOND_LAYER.search(header)):
        return None
    return "premultiplied" if info and info[1][0] >> 4 == 1 else "straight"


def _split(data: bytes) -> tuple[bytes, bytes]:
    """Takes NAL units with start codes, and gives those of the colour and of the alpha."""
    colour, alpha = bytearray(), bytearray()
    for unit in map(bytearray, data.split(_START)):
        if len(unit) < 4:
            continue
        layer, unit[1] = unit[1] >> 3, unit[1] & 0b111
        is_vps = unit[0] >> 1 == _VPS
        if is_vps:
            unit[2], unit[3] = unit[2] & 0b1111_1100, unit[3] & 0b1111  # vps_max_layers_minus1 = 0
        if layer == 0:
            colour += _START + unit
        if layer == 1 or is_vps:
            alpha += _START + unit
    return bytes(colour), bytes(alpha)


def _like(packet: "av.Packet[av.VideoStream]", data: bytes) -> "av.Packet[av.VideoStream]":
    part = cast("av.Packet[av.VideoStream]", av.Packet(data))
    part.pts, part.dts = packet.pts, packet.dts
    return part


def _samples(frame: av.VideoFrame, plane: int) -> NDArray[Any]:
    """A view of a full-size plane, without its padding."""
    kind = np.uint16 if frame.format.components[0].bits > 8 else np.uint8
    return np.frombuffer(cast(Any, frame.planes[plane]), kind).reshape(frame.height, -1)[:, : frame.width]


class LayeredCodec:
    """Stands in for the stream's codec, and gives frames with alpha wherever some was decoded."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._with_start_codes = BitStreamFilterContext("hevc_mp4toannexb", stream)
        self._colour, self._alpha = stream.codec_context, av.CodecContext.create("hevc", "r")
        self._colour.extradata = None  # the filter puts it before each key frame
        self._alpha.thread_type = "SLICE"  # so that a mask is never later than its colours
        self._masks: dict[int | None, av.VideoFrame] = {}
        self._cut: set[int | None] = set()  # frames that an edit list hides, which others still refer to

    def decode(self, packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
        colour = alpha = None
        if packet is not None:
            self._cut |= {packet.pts} if packet.is_discard else set()
            whole = self._with_start_codes.filter(packet)[0]
            colour, alpha = (_like(whole, data) if data else None for data in _split(bytes(whole)))
        if alpha is not None or packet is None:
            self._masks |= {mask.pts: mask for mask in self._alpha.decode(alpha)}
        frames = self._colour.decode(colour) if colour is not None or packet is None else []
        return [frame for frame in map(self._with_mask, frames) if frame.pts not in self._cut]

    def _with_mask(self, frame: av.VideoFrame) -> av.VideoFrame:
        mask = self._masks.pop(frame.pts, None)
        if mask is None or (mask.width, mask.height) != (frame.width, frame.height):
            return frame
        merged = frame.reformat(format="yuva420p")
        # The mask's samples are the alpha, whatever range its tag names.
        _samples(merged, 3)[:] = _samples(mask, 0) >> (mask.format.components[0].bits - 8)
        return merged

    def flush_buffers(self) -> None:
        self._colour.flush_buffers()
        self._alpha.flush_buffers()
        self._masks.clear()
