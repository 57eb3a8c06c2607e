"""Draws variations of a scene in another process, until it has a grid of them that are worth showing."""

from random import Random
from typing import NamedTuple

import numpy as np

from demofx.core.effect.params import Values
from demofx.studio.files.preset import scene_to_table, show_from_table
from demofx.studio.files.values import Table
from demofx.studio.live.background.workers import (
    THUMBNAIL_PATIENCE,
    THUMBNAIL_SIZE,
    PolledWorker,
    thumbnail,
)
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.scene import Scene
from demofx.studio.variations import Rgba, donors_for, is_worth_showing, vary

GRID = 9
_MOST_TRIES = 60


class Variation(NamedTuple):
    values: Values
    picture: Rgba


def _drawn(table: Table, distance: float | None, locked: frozenset[str], seed: float) -> Variation:
    """Runs in the worker. With no distance, it draws the scene as it is."""
    scene, values = show_from_table(table, working_folder() / "scene", LIBRARY).scene, {}
    if distance is not None:
        values = vary(scene, donors_for(scene.definition), distance, locked, Random(seed))
    pixels = thumbnail(scene_to_table(scene.changed(values, LIBRARY), working_folder()))
    return Variation(values, np.frombuffer(pixels, np.uint8).reshape(*THUMBNAIL_SIZE[::-1], 4))


class VariationSearch:
    def __init__(self, seed: int | None = None) -> None:
        self.distance = 0.5  # from 0 to 1
        self.locked: set[str] = set()  # the names of the parameters that stay as they are
        self.scene: Scene | None = None  # that the variations are of
        self._drawn: list[Variation] = []  # the scene as it is, and then those that were worth showing
        self._tries_left, self._dice = 0, Random(seed)
        self._worker = PolledWorker("drawing variations", THUMBNAIL_PATIENCE, low_priority=True)

    @property
    def found(self) -> list[Variation]:
        return self._drawn[1:]

    @property
    def is_busy(self) -> bool:
        return self._tries_left > 0 and len(self.found) < GRID

    def begin(self, scene: Scene) -> None:
        self.scene, self._drawn, self._tries_left = scene, [], _MOST_TRIES

    def update(self) -> None:
        """Takes in a finished picture, and asks for the next. It never waits."""
        for drawn, variation in self._worker.finished():  # `drawn` is the list of the search that asked
            self._tries_left -= 1
            pictures = [earlier.picture for earlier in drawn]
            if variation and (not pictures or is_worth_showing(variation.picture, pictures, self.distance)):
                drawn.append(variation)
        if self.scene and self.is_busy and not self._worker.is_busy:
            table, distance = (
                scene_to_table(self.scene, working_folder()),
                self.distance if self._drawn else None,
            )
            self._worker.ask(
                self._drawn, _drawn, table, distance, frozenset(self.locked), self._dice.random()
            )

    def close(self) -> None:
        self._worker.close()
