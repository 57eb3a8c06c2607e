"""The value of `show.palette`: none, a few colours, or an image whose main colours are meant."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.colours import PALETTES, Stops
from demofx.core.effect.params import Palette
from demofx.core.errors import InputError
from demofx.core.paths import BUILT_IN_TEXTURES, NOTHING, is_name, locate
from demofx.core.references import COVER, tag_named

MOST_COLOURS = 5

_LEAST_SHARE = 0.03  # of the most prominent colour's weight
_LEAST_DIFFERENCE = 0.3  # between two colours that are both kept, when each is at its full brightness


def most_prominent(colours: NDArray[Any], counts: NDArray[Any]) -> Stops:
    """Up to five colours that are unlike each other. A vivid one counts for more than a dull one."""
    weights, kept = np.sqrt(counts) * (0.01 + np.ptp(colours, axis=1) ** 1.5), list[int]()
    hues = colours / (colours.max(axis=1, keepdims=True) + 0.05)
    for index in np.argsort(-weights, kind="stable"):
        is_new = all(np.linalg.norm(hues[index] - hues[other]) > _LEAST_DIFFERENCE for other in kept)
        if is_new and weights[index] > np.sqrt(_LEAST_SHARE) * weights.max():
            kept.append(index)
    return tuple(
        tuple(round(channel * 255) / 255 for channel in colours[index].tolist())
        for index in kept[:MOST_COLOURS]
    )


@dataclass(frozen=True)
class ArtistsColours(Palette):
    def between(self, start: Any, end: Any, share: float) -> Any:
        return start if isinstance(start, str) or isinstance(end, str) else super().between(start, end, share)

    def names_a_file(self, value: object) -> bool:
        is_a_path = isinstance(value, str) and not is_name(value) and not tag_named(value)
        return (is_a_path and Path(str(value)).suffix[1:2].isalpha()) or isinstance(value, os.PathLike)

    def parse(self, value: object) -> Any:
        word = value.strip().lower() if isinstance(value, str) else None
        if word in (NOTHING, "", *BUILT_IN_TEXTURES) or tag_named(value) == COVER:
            return tag_named(value) or word or NOTHING
        if self.names_a_file(value):
            return locate(str(value))
        stops = super().parse(value)
        if len(set(stops)) <= MOST_COLOURS:
            return stops
        if word not in PALETTES:
            raise InputError(f"{len(set(stops))} colours are past the limit of {MOST_COLOURS}")
        return super().parse(most_prominent(np.array(stops), np.ones(len(stops))))

    def plain(self, value: Any) -> Any:
        return value if isinstance(value, str) else super().plain(value)

    def allowed_text(self) -> str:
        return f"none, 1 to {MOST_COLOURS} colours, a palette's name, an image, or {COVER}"
