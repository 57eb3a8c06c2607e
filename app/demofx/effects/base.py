"""What an effect is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

import moderngl

from demofx.clock import SECOND
from demofx.effects.motion import Travel
from demofx.gl.gpu import Gpu
from demofx.gl.targets import Frame
from demofx.params import Param, Values
from demofx.sizes import Size, scaled

HD_TICK = SECOND // 60
HD_STEP = HD_TICK / SECOND  # seconds
CLASSIC_TICK = SECOND // 30
_MOST_FEEDBACK_ROWS = 2160  # past this the picture gains nothing but memory


class Picture(Protocol):
    """The present state of an image parameter. Like everything in GL, its origin is bottom left."""

    @property
    def texture(self) -> moderngl.Texture: ...

    @property
    def version(self) -> object:
        """Differs whenever the pixels may."""


@dataclass
class Stage:
    """Everything an effect may read. The renderer keeps it up to date."""

    gpu: Gpu
    values: Values
    pictures: Mapping[str, Picture]
    seed: int
    size: Size  # pixels to draw, after scaling
    aspect: float  # of the output, so that scaling never changes the motion
    alpha: bool
    loop: int | None = None  # flicks after which the motion should repeat
    last_frame: int = -1  # the time before the latest advance
    travels: dict[str, Travel] = field(default_factory=dict)  # of the numbers that have changed

    @property
    def feedback_size(self) -> Size:
        return scaled(self.size, min(1, _MOST_FEEDBACK_ROWS / self.size[1]))

    def travel(self, name: str) -> Travel:
        return self.travels.get(name) or Travel(self.values[name], self.loop)

    def set(self, values: Values, time: int) -> None:
        for name, value in values.items():
            if isinstance(value, float) and value != self.values[name]:
                self.travels[name] = self.travel(name).changed(value, time)
        self.values.update(values)


class Effect:
    """A running effect. Times are flicks since its start."""

    feedback = False  # whether `tick` must run; otherwise the picture follows from the time alone

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.gpu = stage.gpu
        self.values = stage.values
        self.travel = stage.travel

    def change(self, names: frozenset[str], time: int) -> None:
        """These parameters have just been set."""

    def point(self, x: float, y: float, down: bool, time: int) -> None:
        """The pointer, in fractions of the picture from its top left."""

    def tick(self, time: int) -> None:
        """One fixed step, ending at `time`."""

    def draw(self, time: int) -> Frame:
        """The picture. Drawing must change nothing that a later tick or picture can see."""
        raise NotImplementedError

    def reload(self, look: "Look", values: Values) -> None:
        """Takes up edited shader files and keeps its state, or raises and keeps everything."""
        self.gpu.recompile()

    @property
    def files(self) -> set[Path]:
        return self.gpu.files

    def release(self) -> None:
        """Frees whatever it made other than through `gpu`."""


@dataclass(frozen=True)
class Look:
    """One look of an effect, as it can be described without a GL context."""

    build: Callable[[Stage], Effect]
    summary: str
    declared: tuple[Param, ...]
    tick: int = HD_TICK
    canvas: Callable[[Values], Size] | None = None  # classic looks draw at this size, top row first
    fits_loops: bool = False  # whether it honours `Stage.loop`

    @cached_property
    def params(self) -> dict[str, Param]:
        return {param.name: param for param in self.declared}

    def defaults(self) -> Values:
        return {param.name: param.parse(param.default) for param in self.declared}

    def tweaks(self, values: Values) -> Values:
        """Those values that are not the default."""
        defaults = self.defaults()
        return {
            name: value
            for name, value in values.items()
            if type(value) is not type(defaults[name]) or value != defaults[name]
        }
