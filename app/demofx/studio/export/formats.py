"""The video formats, and the encoder settings that look clean on dark gradients."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from demofx.core.errors import InputError, log, quoted, unknown
from demofx.core.sizes import Size
from demofx.studio.export.planes import Layout


class Maker(NamedTuple):
    """Of an encoder on a graphics card. The settings follow FFmpeg's documentation, and none has been run."""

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


ENCODER_PRESETS = (
    "ultrafast",
    "superfast",
    "veryfast",
    "faster",
    "fast",
    "medium",
    "slow",
    "slower",
    "veryslow",
)
# H.264 level 5.1, the highest that Windows lists for its own decoder, in macroblocks of 16 × 16 pixels.
_MOST_BLOCKS, _MOST_BLOCKS_A_SECOND, _LONGEST_SIDE = 36_864, 983_040, 4096
GIF_FPS = 50  # GIF counts in hundredths of a second, and browsers slow down anything under two


@dataclass(frozen=True)
class VideoFormat:
    name: str
    container: str
    encoder: str
    pixels: str
    options: dict[str, str] = field(default_factory=dict)
    container_options: dict[str, str] = field(default_factory=dict)
    tag: str | None = None
    worst_crf: int | None = None  # None if it has no such setting
    quality_options: tuple[str, ...] = ("crf",)  # those that --crf sets
    needs: str = ""  # the hardware, for an encoder that is on a graphics card
    with_alpha: tuple[str, str, dict[str, str]] | None = None  # encoder, pixels, and more options

    @property
    def layout(self) -> Layout:
        subsamplings = {"420": (2, 2), "422": (2, 1), "444": (1, 1)}
        subsampling = next((pair for name, pair in subsamplings.items() if name in self.pixels), None)
        return Layout(10 if "p10" in self.pixels else 8, subsampling, self.frame_pixels != self.pixels)

    @property
    def frame_pixels(self) -> str:
        """The form in which the encoder is handed them. x264 and every card work on paired chroma."""
        takes_pairs = self.needs or self.encoder == "libx264"
        return {"yuv420p": "nv12", "yuv420p10le": "p010le"}[self.pixels] if takes_pairs else self.pixels


# MP4 and QuickTime files are written in fragments, so that one which a full disk cuts short still plays.
_FRAGMENTS = {"frag_duration": "250000"}  # microseconds
# Adaptive quantisation mode 3 spends bits on dark flat areas, where banding shows first.
# The macroblock tree would starve the last frames, and all fine detail that moves. So would coarser B-frames.
_H264 = VideoFormat(
    "H.264",
    "mp4",
    "libx264",
    "yuv420p",
    {"crf": "10", "preset": "medium", "aq-mode": "3", "mbtree": "0", "b_qfactor": "1"},
    _FRAGMENTS | {"movflags": "+delay_moov+write_colr"},
    worst_crf=51,
)
_HEVC = replace(
    _H264,
    name="HEVC",
    encoder="libx265",
    options={"crf": "14", "preset": "medium", "x265-params": "aq-mode=3:log-level=none"},
    tag="hvc1",  # the only one that Apple's players open
)
_VP9 = VideoFormat(
    "VP9",
    "webm",
    "libvpx-vp9",
    "yuv420p",
    {"crf": "15", "b": "0", "row-mt": "1", "cpu-used": "3"},
    worst_crf=63,
    with_alpha=("libvpx-vp9", "yuva420p", {}),
)
_PRORES = VideoFormat(
    "ProRes",
    "mov",
    "prores_ks",
    "yuv422p10le",
    {"profile": "hq", "vendor": "apl0"},
    _FRAGMENTS | {"movflags": "+hybrid_fragmented+write_colr"},  # a plain file once it is closed
    with_alpha=("prores_ks", "yuva444p10le", {"profile": "4444"}),
)
_GIF = VideoFormat("GIF", "gif", "gif", "pal8", container_options={"loop": "0"})
# libwebp streams to the file, but its transparent frames would pile up on each other.
_WEBP = VideoFormat(
    "WebP",
    "webp",
    "libwebp",
    "bgra",
    {"quality": "90"},
    {"loop": "0"},
    with_alpha=("libwebp_anim", "bgra", {}),
)

_DXV = replace(_PRORES, name="DXV", encoder="dxv", pixels="rgba", options={}, with_alpha=None)
_ON_CARDS = {
    (encoder := f"{codec}_{name}"): replace(
        like,
        name=encoder,
        encoder=encoder,
        options=maker.options,
        quality_options=maker.quality_options,
        worst_crf=like.worst_crf if maker.quality_options else None,
        needs=maker.needs,
    )
    for name, maker in MAKERS.items()
    for codec, like in (("h264", _H264), ("hevc", _HEVC))
}

# By extension, then by --codec; the first is the default.
VIDEO_FORMATS = {
    ".mp4": {"h264": _H264, "hevc": _HEVC} | _ON_CARDS,
    ".webm": {"vp9": _VP9},
    ".mov": {"prores": _PRORES, "dxv": _DXV},
    ".gif": {"gif": _GIF},
    ".webp": {"webp": _WEBP},
}


def keeps_alpha(extension: str) -> bool:
    """Whether a file of this kind keeps alpha with its usual codec."""
    return any(video.with_alpha for video in VIDEO_FORMATS.get(extension.lower(), {}).values())


def no_alpha(name: str) -> InputError:
    return InputError(f"{name} has no alpha channel for --alpha; use .png, .webp, .webm, or .mov as ProRes")


def choose_format(
    extension: str, codec: str | None, crf: float | None, preset: str | None, alpha: bool, bits: int | None
) -> VideoFormat:
    codecs = VIDEO_FORMATS[extension]
    codec = (
        (codec or ("hevc" if bits == 10 and "hevc" in codecs else next(iter(codecs))))
        .lower()
        .replace("h265", "hevc")
    )
    if codec not in codecs:
        raise InputError(f"a {extension} file takes the codec {', '.join(codecs)}; not {quoted(codec)}")
    chosen = codecs[codec]
    encoder, pixels, options = chosen.encoder, chosen.pixels, dict(chosen.options)
    if alpha:
        if not chosen.with_alpha:
            raise no_alpha(chosen.name)
        encoder, pixels, more = chosen.with_alpha
        options |= more
    if bits == 10 and codec.startswith("hevc"):
        pixels = "yuv420p10le"
    elif bits not in (None, chosen.layout.bits):
        raise InputError(
            f"{chosen.name} has {chosen.layout.bits} bits; --bits 10 is for HEVC and ProRes, and 16 for .png"
        )
    if chosen.needs and preset is not None:
        raise InputError(f"{chosen.name} has no --encoder-preset")
    if chosen.worst_crf is None:
        if crf is not None or preset is not None:
            raise InputError(f"{chosen.name} has no --crf or --encoder-preset")
    elif crf is not None:
        best = 1 if chosen.needs else 0  # to a card's encoder, 0 may mean that it is to choose
        if not best <= crf <= chosen.worst_crf:
            raise InputError(f"--crf for {chosen.name} is from {best} to {chosen.worst_crf}, not {crf:g}")
        options |= dict.fromkeys(chosen.quality_options, str(round(crf)))
    if preset is not None:
        if preset not in ENCODER_PRESETS:
            raise unknown("encoder preset", preset, ENCODER_PRESETS)
        options |= (
            {"preset": preset}
            if "preset" in options
            else {"cpu-used": str(8 - ENCODER_PRESETS.index(preset))}
        )
    return replace(chosen, encoder=encoder, pixels=pixels, options=options)


def with_clean_ends(video: VideoFormat, frames: int) -> VideoFormat:
    """The format for a loop.

    H.264 carries errors from frame to frame, and they would all change at the join.
    """
    if video.encoder != "libx264" or frames < 8:
        return video
    zones = f"zones=0,0,q=1/{frames - 4},{frames - 1},q=1"
    return replace(video, options=video.options | {"crf": "8", "x264-params": zones})


def check_sides(video: VideoFormat, size: Size) -> None:
    """Subsampled colour is stored for pairs of pixels, and DXV for blocks."""
    width, height = size
    if "420" in video.pixels and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        raise InputError(f"{video.name} (4:2:0) needs an even size, and {width}x{height} is odd; try {even}")
    if video.encoder == "dxv" and (width % 4 or height % 4):
        raise InputError(f"DXV needs sides that 4 divides; try {width + -width % 4}x{height + -height % 4}")
    if "422" in video.pixels and width % 2:
        raise InputError(f"{video.name} (4:2:2) needs an even width, and {width} is odd")


def warn_of_players(video: VideoFormat, size: Size, rate: Fraction) -> None:
    if "264" not in video.encoder:
        return
    blocks, what = math.ceil(size[0] / 16) * math.ceil(size[1] / 16), "H.264 at {}x{}".format(*size)
    if video.options.get("crf") == "0":
        log.warning(
            "the systems' own players cannot open --crf 0; --crf 1 plays, and ProRes (.mov) suits editors"
        )
    if blocks > _MOST_BLOCKS or max(size) > _LONGEST_SIDE:
        log.warning(f"{what} is too large for the systems' own players; --codec hevc serves up to 8K")
    elif blocks * rate > _MOST_BLOCKS_A_SECOND:
        log.warning(
            f"{what} and {float(rate):g} fps is past what Windows' own player lists; --codec hevc serves"
        )
