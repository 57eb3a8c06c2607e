"""Any value as a fader has it, from 0 to 1."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from demofx.core.effect.colours import PALETTES
from demofx.core.effect.params import Choice, Colour, Image, Integer, Number, Palette, Param, Switch, Vector
from demofx.core.errors import InputError
from demofx.core.paths import BUILT_IN_TEXTURES
from demofx.studio.show.setting import whole
from demofx.studio.show.show import Show

_DECIMALS = 4  # in a span of 1, which is about as fine as a 14-bit controller


class Span(NamedTuple):
    low: float
    high: float
    is_logarithmic: bool

    def value_at(self, position: float) -> float:
        """Rounded, to read well in a preset."""
        if self.is_logarithmic:
            value = scale = float(self.low * (self.high / self.low) ** position)
        else:
            value, scale = self.low + (self.high - self.low) * position, self.high - self.low
        return round(value, _DECIMALS - math.floor(math.log10(abs(scale) or 1)))

    def position_of(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.is_logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low or 1)


def has_ends(param: Number) -> bool:
    return bool(param.usual) or (param.low != Number.low and param.high != Number.high)


def span_of(param: Number) -> Span:
    """A number with no ends spans 0 to twice its default."""
    if not has_ends(param):
        ends = (param.clamp(end) for end in (0, 2 * param.default or 1))
        low, high = sorted(ends)
        return Span(low, high, False)
    low, high = param.usual or (param.low, param.high)
    return Span(low, high, low > 0 and high >= 10 * low and not isinstance(param, Integer))


def options_of(param: Param) -> list[Any]:
    if isinstance(param, Choice):
        return list(param.options)
    if isinstance(param, Image):
        return [*param.keywords, *BUILT_IN_TEXTURES]
    return list(PALETTES) if isinstance(param, Palette) else []


def axes_of(param: Param) -> list[Number]:
    if isinstance(param, Vector):
        axes = zip(param.parse(param.default), param.low, param.high, strict=True)
        return [Number(param.name, default, "", low, high, param.usual) for default, low, high in axes]
    return [Number(param.name, 0, "", 0, 1)] * param.channels if isinstance(param, Colour) else []


class Fader:
    """`ADDRESS`, or `ADDRESS/N` for one axis of a vector or one channel of a colour, counted from 0."""

    def __init__(self, show: Show, target: str, in_force: Callable[[str], Any] | None = None) -> None:
        self.address, slash, axis = target.partition("/")
        self.address = show.full_address(self.address)
        owner, self.param = show.find(self.address)
        base = owner.values.get(self.param.name)
        self.value = in_force(self.address) if in_force else base
        motion = owner.motions.get(self.param.name)
        # The value with its keys and its formula.
        self.setting = whole(self.param, base, motion) if motion else base
        axes = axes_of(self.param)
        if slash and axis not in map(str, range(len(axes))):
            raise InputError(f"{self.address} has no axis {axis}")
        self._axis = int(axis) if slash else 0
        self._number = axes[self._axis] if axes else self.param if isinstance(self.param, Number) else None
        self._is_axis = bool(axes)
        if not (self._number or options_of(self.param) or isinstance(self.param, Switch)):
            raise InputError(f"a fader cannot set a {self.param.kind}")

    @property
    def position(self) -> float | None:
        """Where the fader would be for the present value, or None if that is not along it, as a user's image
        is not.
        """
        value: Any = self.value
        if self._number:
            return span_of(self._number).position_of(value[self._axis] if self._is_axis else value)
        options, plain = options_of(self.param), self.param.plain(value)
        return (options.index(plain) + 0.5) / len(options) if plain in options else None

    def value_at(self, position: float) -> Any:
        value: Any = self.value
        position = min(max(position, 0), 1)
        if self._number:
            number = self._number.clamp(span_of(self._number).value_at(position))
            return (*value[: self._axis], number, *value[self._axis + 1 :]) if self._is_axis else number
        if options := options_of(self.param):
            return options[min(int(position * len(options)), len(options) - 1)]
        return position >= 0.5
