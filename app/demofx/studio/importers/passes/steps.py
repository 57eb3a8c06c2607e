"""The one description of passes that ISF, Shadertoy and gl-transitions are all read into."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from demofx.core.effect.params import Image, Param, Values
from demofx.core.effect.pass_list import BufferUse
from demofx.core.gl.source import Source
from demofx.core.sizes import Size
from demofx.studio.importers.passes.samplers import FLAT, Sampling

# Keywords that an image parameter may hold, beside the names of buffers and stand-ins.
OWN_FRAME = "self"  # the pass's own previous frame
AUDIO, KEYBOARD, NOTHING = "audio", "keyboard", "none"
KEYBOARD_AND_RELEASES = "keyboard and releases"  # with a fourth row, as in the VS Code extension
PREVIOUS_FRAME = "previous frame"  # the buffer that the last pass is given when something reads it


@dataclass(frozen=True)
class Parameter:
    """A feed of whatever an image parameter holds: a picture, or a keyword."""

    name: str


@dataclass(frozen=True)
class Files:
    """An image, the six faces of a cube map, or a volume."""

    paths: tuple[Path, ...]


@dataclass(frozen=True)
class IsfAudio:
    is_spectrum: bool
    width: int


Feed = str | Parameter | Files | IsfAudio  # a string is a keyword


@dataclass(frozen=True)
class Channel:
    """A sampler, and what it reads."""

    feed: Feed
    type: str = FLAT
    sampling: Sampling | None = None  # None takes what is usual for the feed
    upside_down: bool = False
    fills_picture: bool = False  # it is taken to be the size of the picture, as in a video mixer


class Stage(NamedTuple):
    """A vertex or a fragment shader."""

    source: Source
    uniforms: Mapping[str, str] = {}  # the GLSL types of those that the host sets, by the user's names


@dataclass(frozen=True, eq=False)
class Step:
    """One pass. With no target it draws the picture."""

    vertex: Stage
    fragment: Stage
    channels: Mapping[str, Channel]  # by the user's names
    target: str | None = None
    persistent: bool = False
    dtype: str = "f1"  # of its target, in moderngl's words
    size: Callable[[Size, Values], Size] = lambda picture, _: picture  # of its target
    covers_frame: bool = True  # false if it may leave pixels undrawn
    keeps_undrawn: bool = False  # whether those stay as they were, or become transparent

    @property
    def buffer_use(self) -> BufferUse:
        """What the step does with buffers. It must have a target."""
        reads = {channel.feed for channel in self.channels.values() if isinstance(channel.feed, str)}
        return BufferUse(
            str(self.target), reads, self.persistent, self.keeps_undrawn and not self.covers_frame
        )


class FrameInfo(NamedTuple):
    """What a pass is told about the frame that it draws."""

    size: Size
    seconds: float
    frame: int
    values: Values
    mouse: tuple[float, float, float, float]  # as Shadertoy's iMouse
    pointer: tuple[float, float]  # 0 to 1 from the bottom left, pressed or not
    sizes: Mapping[str, tuple[int, int, int]]  # of its channels


@dataclass(frozen=True)
class StepList:
    """A user's shader, ready to be loaded. It draws sRGB, and has its format's own dialect of GLSL."""

    path: Path
    steps: tuple[Step, ...]
    ignores_alpha: bool
    # Gives the whole vertex and fragment shader of a step. With True, they leave their colours as sRGB.
    sources: Callable[[Step, bool], tuple[Source, Source]]
    glsl_name: Callable[[str], str]  # what a user's name is called in those shaders
    host_uniforms: Mapping[str, Callable[[FrameInfo], Any]]
    pixel_points: frozenset[str]  # the point parameters that it takes in pixels
    # Gives the texels of a channel that reads files or a stand-in, top row first, within a longest side.
    read_still: Callable[[Channel, int], NDArray[Any] | None]
    videos: frozenset[str]  # the stand-ins that move over their still


def wired(steps: Sequence[Step], params: Mapping[str, Param], values: Values) -> list[Step]:
    """The steps, with each channel whose parameter holds a keyword reading what that keyword names.

    If any channel then reads the previous picture, the last step is given a buffer to keep it in.
    """

    def resolved(channel: Channel, step: Step) -> Channel:
        if isinstance(channel.feed, Parameter):
            param, value = params[channel.feed.name], values.get(channel.feed.name)
            if isinstance(param, Image) and not param.has_picture(value):
                return replace(
                    channel, feed=(step.target or PREVIOUS_FRAME) if value == OWN_FRAME else str(value)
                )
        return channel

    steps = [
        replace(step, channels={name: resolved(channel, step) for name, channel in step.channels.items()})
        for step in steps
    ]
    if any(channel.feed == PREVIOUS_FRAME for step in steps for channel in step.channels.values()):
        steps[-1] = replace(steps[-1], target=PREVIOUS_FRAME)
    return steps
