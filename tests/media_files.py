"""Makes small videos and HEIF files, and looks at them through `open_clip`."""

import struct
from contextlib import closing
from fractions import Fraction

import av
import numpy as np

import helpers
from demofx.core.clock import SECOND
from demofx.studio.sources.media import open_clip


def opened(path, longest_side=4096):
    return closing(open_clip(path, longest_side=longest_side))


def picture(path, **options):
    with opened(path, **options) as clip:
        return clip.frame_at(0).astype(int)


def counting(count):
    """Frame k is grey 10 + 4k."""
    greys = np.arange(10, 10 + 4 * count, 4, dtype=np.uint8)
    return np.broadcast_to(greys[:, None, None, None], (count, 32, 32, 3))


def frame_number(pixels):
    return round((int(pixels[4, 4, 1]) - 10) / 4)


def numbers_shown(path, frames, rate):
    with opened(path) as clip:
        return [frame_number(clip.frame_at(round(Fraction(k) / rate * SECOND))) for k in frames]


def ffmpeg(*arguments, data=b""):
    helpers.ffmpeg("-y", *arguments, data=data)
    return arguments[-1]


def encode(path, frames, rate, *options):
    """Frames are RGB or RGBA bytes."""
    height, width, channels = frames.shape[1:]
    layout = "rgba" if channels == 4 else "rgb24"
    source = ["-f", "rawvideo", "-pix_fmt", layout, "-s", f"{width}x{height}", "-r", rate, "-i", "-"]
    return ffmpeg(*source, *options, path, data=frames.tobytes())


def box(kind, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), kind) + body


def full_box(kind, *parts, version=0):
    return box(kind, bytes([version, 0, 0, 0]), *parts)


def nclx(primaries=1, transfer=13):
    return box(b"colr", struct.pack(">4s3HB", b"nclx", primaries, transfer, 6, 0x80))


def _size(width, height):
    return full_box(b"ispe", struct.pack(">II", width, height))


def _hevc_items(scratch, frames, layout):
    options = ["-c:v", "libx265", "-x265-params", "keyint=1:qp=4:log-level=error", "-pix_fmt", layout]
    encode(scratch, frames, 1, "-vf", "scale=out_range=pc", "-color_range", "pc", *options)
    with av.open(scratch) as video:
        properties = [box(b"hvcC", video.streams[0].codec_context.extradata), _size(*frames.shape[2:0:-1])]
        return [(b"hvc1", bytes(packet), properties) for packet in video.demux() if packet.size]


def heif(path, pixels, *properties, tiled=False, layout="yuv444p"):
    """A HEIC file as ISO/IEC 23008-12 lays it out, with `properties` on its picture."""
    scratch, (height, width) = path.with_suffix(".mp4"), pixels.shape[:2]
    colour, references = pixels[..., :3], []
    if tiled:
        tiles = np.array([tile for row in np.vsplit(colour, 2) for tile in np.hsplit(row, 2)])
        grid = b"grid", struct.pack(">4B2H", 0, 0, 1, 1, width, height), [_size(width, height)]
        items = [grid, *_hevc_items(scratch, tiles, layout)]
        references.append(box(b"dimg", struct.pack(">6H", 1, 4, 2, 3, 4, 5)))
    else:
        items = _hevc_items(scratch, colour[None], layout)
    items[0] = *items[0][:2], [*items[0][2], *properties]
    if pixels.shape[2] == 4:
        kind, data, own = _hevc_items(scratch, pixels[None, ..., [3, 3, 3]], "gray")[0]
        items.append((kind, data, [*own, full_box(b"auxC", b"urn:mpeg:hevc:2015:auxid:1\0")]))
        references.append(box(b"auxl", struct.pack(">3H", len(items), 1, 1)))
    start = box(b"ftyp", b"heic\0\0\0\0mif1heic")
    offset, entries, places, links, boxes = len(start) + 8, [], [], [], []
    for number, (kind, data, own) in enumerate(items, 1):
        entries.append(full_box(b"infe", struct.pack(">HH4sx", number, 0, kind), version=2))
        places.append(struct.pack(">3H2I", number, 0, 1, offset, len(data)))
        indices = bytes(0x80 | len(boxes) + k + 1 for k in range(len(own)))
        links.append(struct.pack(">HB", number, len(own)) + indices)
        offset, boxes = offset + len(data), boxes + own
    meta = full_box(
        b"meta",
        full_box(b"hdlr", struct.pack(">4x4s13x", b"pict")),
        full_box(b"pitm", struct.pack(">H", 1)),
        full_box(b"iloc", struct.pack(">BxH", 0x44, len(items)), *places),
        full_box(b"iinf", struct.pack(">H", len(items)), *entries),
        full_box(b"iref", *references),
        box(b"iprp", box(b"ipco", *boxes), full_box(b"ipma", struct.pack(">I", len(items)), *links)),
    )
    path.write_bytes(start + box(b"mdat", *(data for _, data, _ in items)) + meta)
    return path
