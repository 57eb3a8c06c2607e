"""All that is known of an effect before there is a GL context: its parameters, and how to load it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..clock import TICK
from ..sizes import Size
from .params import Image, Param, Values

HD, CLASSIC = "hd", "classic"  # the two looks of a built-in effect
SHADER_SLIDERS = "From the shaders"  # the group of the sliders that comments in shaders describe


@dataclass(frozen=True, eq=False)
class Schema:
    """A list of parameter declarations. It holds no values but the defaults."""

    declared: tuple[Param, ...]
    _: KW_ONLY
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # parameter names, by heading
    # By parameter, the text of a formula that moves it while there is sound. Only the studio runs these.
    reactions: Mapping[str, str] = field(default_factory=dict)
    # Whether the studio keeps a value that was set, while an edit has taken its parameter out of the file.
    keeps_orphans: bool = False

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in self.declared}

    @cached_property
    def defaults(self) -> Values:
        return {param.name: param.parse(param.default) for param in self.declared}

    @property
    def reserved_names(self) -> set[str]:
        """The names that a layer or a filter cannot take, since other addresses begin with them."""
        images = (param for param in self.declared if isinstance(param, Image))
        return {"scene", "show", *(image.name for image in images if image.reserves_name)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition(Schema):
    """One look of one effect. manifest/reader.py makes it from a folder."""

    effect: str  # a built-in name, or the absolute path of a file or a folder
    summary: str
    load: Callable[[Any], Any]  # takes a Request and gives Assets; see loading.py
    load_key: Callable[[Values], Hashable] = lambda _: None  # the effect is loaded again when this changes
    look: str = HD
    tick: int = TICK  # flicks between two steps of its feedback; a multiple of TICK
    canvas: Callable[[Values], Size] | None = None  # set if it draws at a size of its own, top row first
    fits_loops: bool = False  # whether its motion can be made to repeat after a given time
    files: frozenset[Path] = frozenset()  # the manifest and shaders that it was read from
    folder: Path | None = None
    phases: Mapping[str, str] = field(default_factory=dict)  # by uniform, the rate whose phase it gets
    knee: float = 0.5  # the tone map leaves darker light as it is; 0 to 1
    # Only the studio sets the last two.
    engine_inputs: Mapping[str, Image] = field(default_factory=dict)  # such as the picture that a filter gets
    plays: tuple[Any, ...] = ()  # for a show that is used as an effect: the scenes that it opens on

    def with_engine_inputs(self, *names: str) -> "Definition":
        """A copy in which these images are no longer parameters, because the engine supplies them."""
        inputs = {name: param for name in names if isinstance(param := self.params.get(name), Image)}
        declared = tuple(param for param in self.declared if param.name not in inputs)
        return replace(self, declared=declared, engine_inputs=inputs) if inputs else self
