"""Encoders on a graphics card. Their settings follow FFmpeg's documentation, and none has been run."""

from typing import NamedTuple


class Maker(NamedTuple):
    needs: str
    options: dict[str, str]
    quality_options: tuple[str, ...]  # those that --crf sets


MAKERS = {
    "nvenc": Maker("an NVIDIA card", {"rc": "vbr", "b": "0", "preset": "p6", "cq": "16"}, ("cq",)),
    "qsv": Maker("Intel graphics", {"global_quality": "16"}, ("global_quality",)),
    "amf": Maker("an AMD card", {"rc": "cqp", "qp_i": "16", "qp_p": "16"}, ("qp_i", "qp_p")),
    "videotoolbox": Maker("a Mac", {"b": "100M"}, ()),  # constant quality is only on Apple silicon
}
