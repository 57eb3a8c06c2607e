"""A look is one way to draw an effect, as far as that can be told without a GL context."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from demofx.core.clock import TICK
from demofx.core.params import Param, Values
from demofx.core.sizes import Size

HD, CLASSIC = "hd", "classic"


@dataclass(frozen=True)
class Look:
    effect: str  # a built-in name, or the absolute path of a file
    summary: str
    declared: tuple[Param, ...]
    build: Callable[[Any], Any]  # an Effect, from its Environment
    name: str = HD
    tick: int = TICK  # flicks; a whole number of the player's ticks
    canvas: Callable[[Values], Size] | None = None  # if it draws at a size of its own, top row first
    fits_loops: bool = False  # whether its motion can be fitted to a loop's length
    files: frozenset[Path] = frozenset()  # those that it was read from

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in self.declared}

    @cached_property
    def defaults(self) -> Values:
        return {param.name: param.parse(param.default) for param in self.declared}
