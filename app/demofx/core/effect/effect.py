"""The base class of a running effect, and the environment that it reads."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace

from ..clock import TICK
from ..gl.buffer_pool import BufferPool
from ..sizes import Size, scaled
from .definition import Definition
from .frames import DisplayFrame, Frame, empty_frame
from .inputs import SILENCE, AudioFeatures, Key, Pointer, silent_signals
from .loading import Resources
from .maps import BUFFER_PREFIX, Map
from .params import Values
from .phase import PhaseAccumulator
from .probes import Probes

QUALITIES = ("draft", "full")  # draft takes fewer samples, with the same motion and composition

_TRIAL_SIZE = (48, 27)
_MOST_FEEDBACK_ROWS = 2160  # a larger feedback buffer costs memory, and shows nothing more


@dataclass
class Conditions:
    """The size and quality of the picture. Every effect in one picture shares this object."""

    size: Size = (1, 1)  # the pixels that effects draw
    output_size: Size = (1, 1)  # the pixels that are shown; `size` differs from it only under --scale
    quality: str = "full"
    loop: int | None = None  # flicks after which the motion should repeat
    is_live: bool = False  # true in a window, where no later frame may wait for the shader compiler

    @property
    def aspect(self) -> float:
        """Width over height. It is the output's, so that scaling never changes the motion."""
        return self.output_size[0] / self.output_size[1]

    @property
    def sharp_size(self) -> Size:
        """The size for logos and text, which keep all their pixels however low the scale is."""
        return max(self.size, self.output_size)

    @property
    def feedback_size(self) -> Size:
        """The size for a feedback buffer that is as fine as the picture."""
        return scaled(self.size, min(1, _MOST_FEEDBACK_ROWS / self.size[1]))


@dataclass
class Environment:
    """All that one effect may read. Whoever runs the effect writes these fields before each call to it."""

    gpu: BufferPool
    conditions: Conditions
    resources: Resources
    values: Values  # by parameter name; a slider's value arrives here
    image: Callable[[str], DisplayFrame]  # gives the picture that an image parameter holds now
    accumulator: Callable[[str], PhaseAccumulator]  # gives the motion that a rate parameter drives
    transparent: bool = False  # whether to leave the background out
    time: int = 0  # flicks since the effect started, at the tick or the frame that is being drawn
    elapsed: int = TICK  # flicks since the previous tick or frame
    pointer: Pointer | None = None
    audio: AudioFeatures = SILENCE
    signals: Callable[[int], Mapping[str, float]] = silent_signals  # gives the sound uniforms at a time
    # A size that will do for this one picture, if it is smaller than usual. An effect may pass this over.
    smaller_size: Size | None = None
    step_index: int = 0  # of a listed pass that has `steps`, while it runs
    probes: Probes | None = None  # must be told of each pass that the effect draws

    @property
    def definition(self) -> Definition:
        return self.resources.request.definition

    @property
    def seed(self) -> int:
        return self.resources.request.seed

    @property
    def span(self) -> range:
        """The flicks from the previous tick or frame to this one."""
        return range(self.time - self.elapsed, self.time)


class Effect:
    """Something that draws a picture. A subclass must write `draw`; the other methods are optional hooks.

    It is made once its resources are on the GPU, so `__init__` must be quick. Every `time` is in flicks since
    the effect started; divide by SECOND for seconds.
    """

    feedback = False  # whether `tick` must run; otherwise the picture follows from the time alone
    takes_many_pointers = False  # otherwise `point` is told only of the one that has been held longest

    # Only the studio reads these five.
    keeps_colours = False  # whether it is the user's own material, which a show's palette leaves alone
    moves = True  # whether its picture changes with time
    is_fixed = False  # whether `draw` gives the same frame at every time and size, until it is loaded again
    is_footage = False  # whether it has a first frame from which it must start, as a video has
    reads_keys = False  # whether it takes the keyboard from the window

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.gpu = env.gpu  # its buffers, by name
        self.conditions = env.conditions
        self.accumulator = env.accumulator

    @property
    def values(self) -> Values:
        """The parameters' values by name. A change replaces this dict, so do not keep it between calls."""
        return self.env.values

    def draw(self, time: int) -> Frame:
        """Draws the picture. This must change nothing that a later tick or picture can see."""
        raise NotImplementedError

    def tick(self, time: int) -> None:
        """Moves the feedback on by one fixed step, which ends at `time`."""

    def start(self) -> None:
        """Called once, at time 0, before any tick or picture."""

    def change(self, time: int) -> None:
        """Called when values have been set."""

    def fire(self, trigger: str, time: int) -> None:
        """Called when an event parameter has been set off."""

    def point(self, pointer: Pointer, time: int) -> None:
        """Called when a pointer has moved, or its button has."""

    def reloaded(self) -> None:
        """Called when `env.resources` have been replaced, as after a save. Its buffers are kept."""

    def release(self) -> None:
        """Frees whatever it made other than through `gpu`."""

    @classmethod
    def try_out(cls, env: Environment) -> None:
        """Raises whatever a first frame would. It is called before new resources replace any that work."""

    @classmethod
    def draw_a_trial(cls, env: Environment) -> set[str]:
        """Draws one small frame, with a fresh effect and buffers. Gives their names, and throws them away."""
        conditions = Conditions(_TRIAL_SIZE, _TRIAL_SIZE, env.conditions.quality)
        with ExitStack() as cleanup:
            gpu = BufferPool(env.gpu.shader)
            cleanup.callback(gpu.release)
            apart = replace(
                env, gpu=gpu, conditions=conditions, image=lambda _: empty_frame(gpu), probes=None
            )
            effect = cls(apart)
            cleanup.callback(effect.release)
            effect.start()
            if effect.feedback:
                effect.tick(env.definition.tick)
            effect.draw(env.definition.tick)
            return set(gpu.buffers)

    # Only the studio calls the rest.

    def press(self, key: Key, time: int) -> None:
        """Called when a key has gone down or up."""

    def check(self, values: Values) -> None:
        """Raises InputError for values that are within their ranges, but that it could not draw."""

    def draw_srgb(self, time: int) -> DisplayFrame | None:
        """Gives the picture as sRGB with straight alpha, if it has it that way, which saves converting it."""
        return None

    def maps(self) -> dict[str, Map]:
        """Gives the inner buffers and tables that users may read, by name."""
        has_canvas, buffers = bool(self.env.definition.canvas), self.env.resources.tables | self.gpu.buffers
        return {
            name.removeprefix(BUFFER_PREFIX): Map(buffer, is_top_first=has_canvas and name != "fitted")
            for name, buffer in buffers.items()
            if name != "empty"
        }
