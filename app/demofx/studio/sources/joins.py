"""Streams that were joined end to end, as .ts files are: each part's clock starts again."""

from collections.abc import Iterable, Iterator

import av

_LONGEST_OVERLAP, _LONGEST_GAP = 0.2, 60  # seconds by which a stamp may be off, and still be of the same part
_JOINABLE = ("mpegts", "mpeg", "ogg", "flv")


class Joins:
    def __init__(self) -> None:
        self.are_found = False

    def closed(
        self, packets: Iterable["av.Packet[av.VideoStream]"], container: str
    ) -> Iterator["av.Packet[av.VideoStream]"]:
        """Packets from the start of the file, with stamps that run on through every part."""
        shift, expected, shown_until = 0, None, 0
        for packet in packets:
            if (
                container in _JOINABLE
                and packet.dts is not None
                and packet.pts is not None
                and packet.time_base
            ):
                late = 0 if expected is None else (packet.dts + shift - expected) * packet.time_base
                if not -_LONGEST_OVERLAP < late < _LONGEST_GAP:
                    shift, self.are_found = shown_until - packet.pts, True
                packet.dts, packet.pts = packet.dts + shift, packet.pts + shift
                expected = packet.dts + (packet.duration or 0)
                shown_until = max(shown_until, packet.pts + (packet.duration or 1))
            elif shift:
                packet.dts = packet.pts = None
            yield packet
