"""A look is one way to draw an effect, as far as that can be told without a GL context."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from demofx.core.clock import TICK
from demofx.core.params import Image, Param, Values
from demofx.core.sizes import Size

HD, CLASSIC = "hd", "classic"
PLAYBACK = "playback"  # of a take or a timed show, as one scene


@dataclass(frozen=True, eq=False)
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
    groups: Mapping[str, str] = field(default_factory=dict)  # the panel's headings, and the names under each
    reactions: Mapping[str, str] = field(default_factory=dict)  # formulas that apply while there is sound
    fed: Mapping[str, Image] = field(default_factory=dict)  # images that the engine gives, as to a filter

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in self.declared}

    @cached_property
    def defaults(self) -> Values:
        return {param.name: param.parse(param.default) for param in self.declared}

    @property
    def reserved_names(self) -> set[str]:
        """Those that begin an address already, and so cannot name a layer or a filter."""
        return {"scene", "show", *(param.name for param in self.declared if isinstance(param, Image))}

    def feeding(self, *names: str) -> "Look":
        """With those images given by the engine, and no longer parameters."""
        fed = {name: param for name in names if isinstance(param := self.params.get(name), Image)}
        return replace(self, declared=tuple(one for one in self.declared if one.name not in fed), fed=fed)
