"""A table is a smooth field worked out on a coarser grid than the picture (lib/table.glsl)."""

import moderngl

from demofx.effects.base import Stage
from demofx.sizes import scaled

_PIXELS_A_CELL = 6
_MOST_COLUMNS = 4096
_FEWEST_ROWS = 180  # a small picture has a cell for every pixel


class Table:
    def __init__(self, stage: Stage, name: str, spare_columns: int = 0) -> None:
        columns, rows = scaled(stage.size, min(1, max(1 / _PIXELS_A_CELL, _FEWEST_ROWS / stage.size[1])))
        self.columns, rows = min(max(columns, 2), _MOST_COLUMNS), max(rows, 2)
        self.target = stage.gpu.target(name, (self.columns + spare_columns, rows))
        self.uniforms = {
            "last_cell": (self.columns - 1, rows - 1),
            "cell_size": (1 / self.target.size[0], 1 / rows),
        }
        self._cells_a_pixel = rows / stage.size[1]

    def texels(self, texture: moderngl.Texture) -> tuple[float, float]:
        return texture.width * self._cells_a_pixel, texture.height * self._cells_a_pixel
