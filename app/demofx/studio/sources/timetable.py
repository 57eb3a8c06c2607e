"""When each frame of a video is due, found from its packets, since headers often give a wrong length."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import av

from demofx.core.clock import SECOND

_ROUNDING = 2 * SECOND // 1000  # Matroska rounds times to milliseconds


class _Entry(NamedTuple):
    pts: int | None
    dts: int | None
    duration: int
    is_key: bool
    size: int


class Timetable:
    """Frames are numbered in the order that they are shown. Stamps are in the stream's time base."""

    def __init__(self, stream: av.VideoStream, packets: Iterable["av.Packet[av.VideoStream]"]) -> None:
        self._unit = SECOND * (stream.time_base or Fraction(1))  # flicks
        self._period = SECOND / (stream.guessed_rate or Fraction(30))
        entries = [
            _Entry(packet.pts, packet.dts, packet.duration or 0, packet.is_keyframe, packet.size)
            for packet in packets
            if not packet.is_discard
        ]
        given = [entry.pts for entry in entries if entry.pts is not None]
        # In AVI they are only guessed.
        self._has_pts = len(given) == len(entries) and stream.container.format.name != "avi"
        # AVI, and files copied from it or from a raw stream, stamp frames in the order that they are stored.
        self.in_decoding_order = not self._has_pts or (
            stream.codec_context.has_b_frames and all(a <= b for a, b in pairwise(given))
        )
        usual = max(round(self._period / self._unit), 1)
        stored = [entry.pts if self._has_pts else entry.dts for entry in entries]
        stamps: list[int] = []
        following = 0
        for entry, (stamp, next_stamp) in zip(entries, pairwise([*stored, None]), strict=True):
            # An MPEG stream stamps only some packets, and may give the one before the same stamp.
            if stamp is None or (stamp == next_stamp and stamps and following < stamp):
                stamp = following
            stamps.append(stamp)
            following = stamps[-1] + (entry.duration or usual)
        if self.in_decoding_order and stream.codec_context.has_b_frames and len(stamps) > 1:
            stamps[0] = stamps[1] - usual  # Xvid and ASF leave the encoder's delay as a gap here
        self.stamps = sorted(stamps)
        self._key_sizes = {
            stamp: entry.size for stamp, entry in zip(stamps, entries, strict=True) if entry.is_key
        }
        self._keys = sorted(map(self.number_of, self._key_sizes))
        ends = (stamp + (entry.duration or usual) for stamp, entry in zip(stamps, entries, strict=True))
        self._length = max(self._flicks(max(ends)), 1) if entries else 0

    def _flicks(self, stamp: int) -> int:
        """A frame's time from the first frame, put back on the frame rate's grid if it is near."""
        since = (stamp - self.stamps[0]) * self._unit
        steady = round(since / self._period) * self._period
        return round(steady if abs(steady - since) < _ROUNDING else since)

    def _stamp_of(self, packet: "av.Packet[av.VideoStream]") -> int | None:
        return packet.pts if self._has_pts else packet.dts

    def restamped(
        self, packets: Iterable["av.Packet[av.VideoStream]"], from_start: bool
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """Packets in decoding order, from the start or a key frame, with this table's stamps as their DTS."""
        number = 0 if from_start else None
        for packet in packets:
            if number is None:
                number = self.number_of(self._stamp_of(packet) or 0)
            if number < len(self.stamps) and not packet.is_discard:
                packet.dts, number = self.stamps[number], number + 1
            yield packet

    def is_key(self, packet: "av.Packet[av.VideoStream]") -> bool:
        """Whether a packet is a key frame.

        After a seek in MPEG, the first may be cut short or have another's stamp.
        """
        stamp = self._stamp_of(packet)
        return stamp is not None and self._key_sizes.get(stamp) == packet.size

    def number_of(self, stamp: int) -> int:
        return bisect_left(self.stamps, stamp)

    def number_at(self, time: int) -> int:
        return bisect_right(self.stamps, time % self._length, key=self._flicks) - 1

    def keys_up_to(self, number: int) -> list[int]:
        """The last few key frames, latest first."""
        end = bisect_right(self._keys, number)
        return self._keys[max(end - 3, 0) : end][::-1]
