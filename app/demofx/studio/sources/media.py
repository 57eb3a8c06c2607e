"""Chooses the reader for a user's image or video."""

import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import PIL.Image

from demofx.core.effect.images import read_errors
from demofx.core.sizes import Size
from demofx.studio.sources.animation import Animation, is_animation
from demofx.studio.sources.clip import Clip
from demofx.studio.sources.images import open_image, to_pixels
from demofx.studio.sources.sequence import FRAME_NUMBER, Sequence
from demofx.studio.sources.svg import draw_svg, is_svg

SVG_TEXTURE_BOX = (3840, 2160)  # for an SVG that an effect may enlarge, as on a tunnel's wall


def open_clip(
    source: Path | PIL.Image.Image,
    *,
    longest_side: int,
    side: int | None = None,
    svg_boxes: tuple[Size, Size] = ((1920, 1080), SVG_TEXTURE_BOX),
) -> Clip:
    """Pictures are shrunk to `longest_side`. With `side`, all but a video's are resized to that square.

    An SVG is drawn to fit the first of `svg_boxes`, or the second if it has no filters.
    """
    convert = partial(to_pixels, longest_side=longest_side, side=side)
    if not isinstance(source, Path):
        with read_errors("the image"):
            return Clip(convert(source))
    if is_svg(source):
        image, files = draw_svg(source, *svg_boxes)
        return Clip(convert(image), files)
    if FRAME_NUMBER.search(source.name) and not os.path.lexists(source):
        return Sequence(source, convert)
    if (opened := open_image(source)) is None:
        from demofx.studio.sources.video import Video

        return Video(source, longest_side)
    with read_errors(source), ExitStack() as undo:
        undo.callback(opened.close)
        if not is_animation(opened):
            return Clip(convert(opened), frozenset([source]))
        animation = Animation(source, opened, convert)
        undo.pop_all()
    return animation
