"""What a running effect is, and what it is given."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Protocol

from demofx.core.events import Key, Pointer
from demofx.core.look import Look
from demofx.core.modulation import Modulation
from demofx.core.params import Values
from demofx.core.phase import PhaseAccumulator
from demofx.core.sizes import Size, scaled
from demofx.core.sound import AudioFeatures
from demofx.effects.frames import DisplayFrame, Frame, empty_frame
from demofx.effects.loader import Loader, Resources
from demofx.effects.maps import Map
from demofx.gl.gpu import Gpu

_TRIAL_SIZE = (48, 27)
_MOST_FEEDBACK_ROWS = 2160  # past this the picture gains nothing but memory

QUALITIES = ("draft", "full")  # draft takes fewer steps, with the same motion and composition


@dataclass
class Conditions:
    """What is the same for every effect in a picture."""

    size: Size = (1, 1)  # pixels to draw, after scaling
    output_size: Size = (1, 1)
    quality: str = "full"
    loop: int | None = None  # flicks after which the motion should repeat
    is_live: bool = False  # whether a later frame must never wait for a compiler

    @property
    def aspect(self) -> float:
        """Of the output, so that scaling never changes the motion."""
        return self.output_size[0] / self.output_size[1]

    @property
    def sharp_size(self) -> Size:
        """For logos and text, which keep all their pixels however low the scale is."""
        return max(self.size, self.output_size)

    @property
    def feedback_size(self) -> Size:
        return scaled(self.size, min(1, _MOST_FEEDBACK_ROWS / self.size[1]))


class Reveals(Protocol):
    """Brings layers and captions on and off (engine/transitions.py)."""

    def build(self, path: str) -> object: ...

    def reveal(self, path: str, layer: DisplayFrame, share: float) -> DisplayFrame: ...


@dataclass
class Environment:
    """Everything that an effect may read. Its node keeps this up to date."""

    gpu: Gpu
    conditions: Conditions
    loader: Loader
    resources: Resources
    modulation: Modulation
    # What stands in an image parameter now, in the form that it declares.
    image: Callable[[str], DisplayFrame]
    transparent: bool  # whether to leave the background out
    reveals: Reveals | None
    time: int = 0  # of the tick or the frame that is being drawn
    pointer: Pointer | None = None

    @property
    def look(self) -> Look:
        return self.resources.request.look

    @property
    def seed(self) -> int:
        return self.resources.request.seed

    @property
    def values(self) -> Values:
        return self.modulation.values

    @property
    def audio(self) -> AudioFeatures:
        """At the latest tick."""
        return self.modulation.signals.features

    @property
    def caption_time(self) -> int | None:
        """The track's time, or with no track the show's. A scene that is warming up has none."""
        origin = self.modulation.signals.caption_origin
        return None if origin is None else self.time + self.modulation.began - origin

    @property
    def span(self) -> range:
        """The time since the frame or the tick before."""
        return range(self.time - self.modulation.signals.elapsed, self.time)

    def accumulator(self, rate: str) -> PhaseAccumulator:
        self.modulation.rates.add(rate)
        return self.modulation.accumulator(rate, self.conditions.loop)


class Effect:
    """It is made once its resources are on the GPU, and quickly. Times are flicks since its start."""

    feedback = False  # whether `tick` must run; otherwise the picture follows from the time alone
    moves = True
    is_footage = False  # whether it has a first frame, from which it must start, as a video has
    reads_keys = False  # the window then leaves it the keyboard
    takes_many_pointers = False  # otherwise it is given the one that has been held longest

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.gpu = env.gpu
        self.conditions = env.conditions
        self.accumulator = env.accumulator

    @property
    def values(self) -> Values:
        return self.env.modulation.values

    @classmethod
    def try_out(cls, env: Environment) -> None:
        """Raises whatever a first frame would, before these resources take the place of any that work."""

    @classmethod
    def draw_a_trial(cls, env: Environment) -> None:
        """One small frame, by an effect and into buffers that are then thrown away."""
        conditions = Conditions(_TRIAL_SIZE, _TRIAL_SIZE, env.conditions.quality)
        with ExitStack() as cleanup:
            cleanup.callback((gpu := Gpu(env.gpu.shader)).release)
            effect = cls(replace(env, gpu=gpu, conditions=conditions, image=lambda _: empty_frame(gpu)))
            cleanup.callback(effect.release)
            effect.start()
            if effect.feedback:
                effect.tick(env.look.tick)
            effect.draw(env.look.tick)

    def start(self) -> None:
        """At time 0."""

    def reloaded(self) -> None:
        """`env.resources` have just been replaced. Its state and its buffers run on."""

    def check(self, values: Values) -> None:
        """Refuses values that are in range, but that it could not draw. For keyframes, before their time."""

    def change(self, time: int) -> None:
        """Values have just been set."""

    def fire(self, trigger: str, time: int) -> None:
        """A trigger has just been set off."""

    def point(self, pointer: Pointer, time: int) -> None:
        """The pointer has just moved."""

    def press(self, key: Key, time: int) -> None:
        """A key has just gone down or up."""

    def tick(self, time: int) -> None:
        """One fixed step, ending at `time`."""

    def draw(self, time: int) -> Frame:
        """Drawing must change nothing that a later tick or picture can see."""
        raise NotImplementedError

    def draw_srgb(self, time: int) -> DisplayFrame | None:
        """For one that has its picture as straight sRGB, colours under zero alpha and all."""
        return None

    def maps(self) -> dict[str, Map]:
        """Those that users may read, by the names that the docs give."""
        return {}

    def release(self) -> None:
        """Frees whatever it made other than through `gpu`."""
