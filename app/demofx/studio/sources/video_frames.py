"""A decoded video frame as a player shows it: its colours, its shape and its way up."""

from fractions import Fraction

import av
import numpy as np
from av.filter.context import FilterContext
from PIL import Image

from demofx.core.effect.images import Pixels, check_pixel_count
from demofx.core.sizes import shrunk_to
from demofx.studio.sources.colour import BT709, BT2020, LUT_SIDE, UNSPECIFIED, needs_lut, srgb_lut

_BT601 = 6  # as a matrix of ITU-T H.273, where BT709 and BT2020 have the numbers of their primaries
_HALD_SIDE = round(LUT_SIDE**1.5)  # a Hald image is a 3D LUT laid out as a square


def has_alpha(layout: av.VideoFormat | None) -> bool:
    return layout is not None and any(component.is_alpha for component in layout.components)


def unpremultiplied(pixels: Pixels) -> Pixels:
    image = Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes())
    return np.asarray(image.convert("RGBA"))


def _matrix(frame: av.VideoFrame) -> int:
    """The frame's colour matrix. With no tag, players take anything larger than PAL for HD."""
    if frame.colorspace != UNSPECIFIED:
        return frame.colorspace
    short, long = sorted((frame.width, frame.height))
    return BT709 if long >= 1280 or short > 576 else _BT601


def _display_matrix(frame: av.VideoFrame) -> tuple[int, int, int, int]:
    """(a, b, c, d), which put the pixel at (x, y) at (ax + cy, bx + dy), with y down."""
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return 1, 0, 0, 1
    a, b, _, c, d = np.frombuffer(bytes(data), np.int32)[:5].tolist()
    return a, b, c, d


def _upright(pixels: Pixels, matrix: tuple[int, int, int, int]) -> Pixels:
    a, b, c, d = matrix
    if abs(b) > abs(a):
        pixels, a, d = pixels.swapaxes(0, 1), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]


def frame_source(graph: av.filter.Graph, frame: av.VideoFrame) -> FilterContext:
    return graph.add(
        "buffer",
        video_size=f"{frame.width}x{frame.height}",
        pix_fmt=frame.format.name,
        colorspace=str(frame.colorspace),
        range=str(frame.color_range),
        time_base="1",
    )


class FrameConverter:
    """Holds a filter graph, which is made again if the frames change their form."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, longest_side: int) -> None:
        self._longest_side = longest_side
        self._pixel_aspect = stream.sample_aspect_ratio or Fraction(1)
        self._orientation = _display_matrix(first)
        primaries, transfer = stream.codec_context.color_primaries, stream.codec_context.color_trc
        if primaries == UNSPECIFIED and first.colorspace == BT2020:
            primaries = BT2020
        self._lut = srgb_lut(primaries, transfer) if needs_lut(primaries, transfer) else None
        self._form: object = None
        self._count = 0

    def _build(self, frame: av.VideoFrame) -> None:
        check_pixel_count((frame.width, frame.height))
        size = shrunk_to((max(round(frame.width * self._pixel_aspect), 1), frame.height), self._longest_side)
        check_pixel_count(size)
        self._graph = graph = av.filter.Graph()
        self._input = frame_source(graph, frame)
        # GL wants the bottom row first. Flipping here saves a copy, where chroma's rows line up.
        # It must be followed by a conversion, since older PyAV misreads rows that run backwards.
        self._is_flipped = frame.height % 4 == 0 and frame.format.name != "rgba"
        flip = graph.add("vflip" if self._is_flipped else "null")
        nodes = [self._input, flip, graph.add("scale", w=str(size[0]), h=str(size[1]), flags="bilinear")]
        if self._lut is None:
            graph.link_nodes(*nodes, graph.add("format", "rgba"), graph.add("buffersink")).configure()
            return
        hald = np.rint(self._lut * 65535).astype(np.uint16).reshape(_HALD_SIDE, _HALD_SIDE, 3)
        table = av.VideoFrame.from_ndarray(hald, "rgb48le")
        table.pts = 0
        table_input, lookup = frame_source(graph, table), graph.add("haldclut", clut="first")
        # Going straight from YUV to packed 16 bits, FFmpeg can spoil strong colours. With planar
        # formats, haldclut mixes the channels up.
        deep = [graph.add("format", layout) for layout in ("gbrap16le", "rgba64le")]
        graph.link_nodes(*nodes, *deep, lookup, graph.add("format", "rgba"), graph.add("buffersink"))
        table_input.link_to(lookup, 0, 1)
        graph.configure()
        table_input.push(table)
        table_input.push(None)

    def convert(self, frame: av.VideoFrame) -> Pixels:
        frame.colorspace = _matrix(frame)
        form = frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range
        if form != self._form:
            self._build(frame)
            self._form = form
        frame.pts = self._count  # the graph needs time to run forwards, through loops and seeks too
        self._count += 1
        self._input.push(frame)
        pixels = self._graph.vpull().to_ndarray().astype(np.uint8, copy=False)
        return _upright(pixels[::-1] if self._is_flipped else pixels, self._orientation)
