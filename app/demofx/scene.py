"""A scene is all that decides a picture but time: an effect, its settings, and perhaps events."""

from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from demofx import limits
from demofx.errors import InputError, quoted
from demofx.params import Values
from demofx.sizes import Size


class Pointer(NamedTuple):
    x: float  # fractions of the output, from the top left
    y: float
    down: bool


class Event(NamedTuple):
    """Seen by the ticks after its time. With neither part, it only marks how long a take is."""

    time: int
    values: Values | None = None
    pointer: Pointer | None = None


@dataclass(frozen=True)
class Scene:
    effect: str  # a built-in name, or the absolute path of a shader
    classic: bool = False
    seed: int = 0
    size: Size | None = None
    params: Values = field(default_factory=dict)
    events: tuple[Event, ...] = ()
    file: Path | None = None  # the preset or take that it came from

    @property
    def length(self) -> int:
        return self.events[-1].time if self.events else 0


def parse_seed(value: object) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 30:
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) <= limits.SEED:
        raise InputError(f"a seed is a whole number from 0 to {limits.SEED}, not {quoted(value)}")
    return int(value)
