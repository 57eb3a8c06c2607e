"""The video formats, and the encoder settings that look clean on dark gradients."""

from dataclasses import dataclass, field, replace

from demofx.core.errors import InputError, quoted, unknown
from demofx.core.sizes import Size
from demofx.export.planes import Layout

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
    with_alpha: tuple[str, str, dict[str, str]] | None = None  # encoder, pixels, and more options

    @property
    def layout(self) -> Layout:
        subsamplings = {"420": (2, 2), "422": (2, 1), "444": (1, 1)}
        subsampling = next((pair for name, pair in subsamplings.items() if name in self.pixels), None)
        return Layout(10 if "p10" in self.pixels else 8, subsampling)


# MP4 and QuickTime files are written in fragments, so that one which a full disk cuts short still plays.
_FRAGMENTS = {"frag_duration": "250000"}  # microseconds
# Adaptive quantisation mode 3 spends bits on dark flat areas, where banding shows first.
# The macroblock tree would starve the last frames, and all fine detail that moves.
_H264 = VideoFormat(
    "H.264",
    "mp4",
    "libx264",
    "yuv420p",
    {"crf": "12", "preset": "medium", "aq-mode": "3", "mbtree": "0"},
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

# By extension, then by --codec; the first is the default.
VIDEO_FORMATS = {
    ".mp4": {"h264": _H264, "hevc": _HEVC},
    ".webm": {"vp9": _VP9},
    ".mov": {"prores": _PRORES},
    ".gif": {"gif": _GIF},
    ".webp": {"webp": _WEBP},
}


def no_alpha(name: str) -> InputError:
    return InputError(f"{name} has no alpha channel for --alpha; use .png, .webp, .webm or .mov")


def choose_format(
    extension: str, codec: str | None, crf: float | None, preset: str | None, alpha: bool
) -> VideoFormat:
    codecs = VIDEO_FORMATS[extension]
    codec = (codec or next(iter(codecs))).lower().replace("h265", "hevc")
    if codec not in codecs:
        raise InputError(f"a {extension} file takes the codec {' or '.join(codecs)}, not {quoted(codec)}")
    chosen = codecs[codec]
    encoder, pixels, options = chosen.encoder, chosen.pixels, dict(chosen.options)
    if alpha:
        if not chosen.with_alpha:
            raise no_alpha(chosen.name)
        encoder, pixels, more = chosen.with_alpha
        options |= more
    if chosen.worst_crf is None:
        if crf is not None or preset is not None:
            raise InputError(f"{chosen.name} has no --crf or --encoder-preset")
    elif crf is not None:
        if not 0 <= crf <= chosen.worst_crf:
            raise InputError(f"--crf for {chosen.name} is from 0 to {chosen.worst_crf}, not {crf:g}")
        options["crf"] = str(round(crf))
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
    """For a loop. H.264 carries its errors from frame to frame, and they would all change at the join."""
    if video.encoder != "libx264" or frames < 8:
        return video
    zones = f"zones=0,0,q=1/{frames - 4},{frames - 1},q=1"
    return replace(video, options=video.options | {"crf": "8", "x264-params": zones})


def check_even(video: VideoFormat, size: Size) -> None:
    """Subsampled colour is stored for pairs of pixels."""
    width, height = size
    if "420" in video.pixels and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        raise InputError(f"{video.name} (4:2:0) needs an even size, and {width}x{height} is odd; try {even}")
    if "422" in video.pixels and width % 2:
        raise InputError(f"{video.name} (4:2:2) needs an even width, and {width} is odd")
