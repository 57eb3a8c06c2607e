"""Encoders on a graphics card. Their settings follow FFmpeg's documentation, and none has been run."""

from typing import NamedTuple


class Maker(NamedTuple):
    needs: str
    options: dict[str, str]
    quality_options: tuple[str, ...]  # those that --crf sets


# NVIDIA's driver is the one that PyAV 18 is built for. If a build needs another, FFmpeg's message says so.
MAKERS = {
    "nvenc": Maker(
        "an NVIDIA card with driver 570 or later",
        {"rc": "vbr", "b": "0", "preset": "p6", "cq": "16"},
        ("cq",),
    ),
    "qsv": Maker("Intel graphics and its driver", {"global_quality": "16"}, ("global_quality",)),
    "amf": Maker("an AMD card and its driver", {"rc": "cqp", "qp_i": "16", "qp_p": "16"}, ("qp_i", "qp_p")),
    "videotoolbox": Maker("a Mac", {"b": "100M"}, ()),  # constant quality is only on Apple silicon
}
