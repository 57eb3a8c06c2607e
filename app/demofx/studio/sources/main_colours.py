"""The main colours of an image or of a track's cover, for `show.palette`."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from demofx.core.effect.colours import Stops
from demofx.core.paths import BUILT_IN_TEXTURES, stamp
from demofx.core.references import COVER
from demofx.studio.show.artists_colours import most_prominent
from demofx.studio.sources.media import open_clip
from demofx.studio.sources.tags import tags_of

_SAMPLE_SIDE = 96  # pixels, of an image whose colours are counted
_LEVELS = 6  # of each channel, in that count


@lru_cache(maxsize=8)
def _colours_in(file: Path, version: object, is_a_track: bool) -> Stops:
    if not (source := tags_of(file).cover if is_a_track else file):
        return ()
    clip = open_clip(source, longest_side=4 * _SAMPLE_SIDE, svg_boxes=((4 * _SAMPLE_SIDE,) * 2,) * 2)
    pixels = clip.frame_at(0)
    clip.close()
    step = max(max(pixels.shape) // _SAMPLE_SIDE, 1)  # single pixels, since a blend of two colours is neither
    rgba = pixels[::step, ::step].reshape(-1, 4) / np.iinfo(pixels.dtype).max
    if not len(colours := rgba[rgba[:, 3] > 0.5, :3]):
        return ()
    cells = np.unique(np.rint(colours * (_LEVELS - 1)) @ (1, _LEVELS, _LEVELS**2), return_inverse=True)[1]
    counts = np.bincount(cells)
    medians = np.array([np.median(colours[cells == cell], axis=0) for cell in range(len(counts))])
    return most_prominent(medians, counts)


def main_colours(image: str, track: str | None) -> Stops:
    """There are none for the cover of a track that has none."""
    if image == COVER:
        return _colours_in(Path(track), None, True) if track else ()
    return _colours_in(file := BUILT_IN_TEXTURES.get(image, Path(image)), stamp(file), False)
