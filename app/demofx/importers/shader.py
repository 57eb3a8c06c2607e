"""What every format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import moderngl

from demofx.core.params import Param, Vector
from demofx.gl.source import Source
from demofx.importers.glsl.samplers import FLAT

OWN_FRAME = "self"  # as an image: the shader's own previous frame

# Pictures never depend on a real clock, so the date is a parameter. The window sets it when it opens.
START_DATE = Vector(
    "start_date",
    (2000, 1, 1, 0),
    "Year, month, day and second of the day at time 0",
    (1, 1, 1, 0),
    (9000, 12, 31, 86400),
)

# Keywords that an image parameter may hold, beside `self` and the names of buffers and stand-ins.
AUDIO, KEYBOARD, NOTHING = "audio", "keyboard", "none"
KEYBOARD_AND_RELEASES = "keyboard and releases"  # with a fourth row, as in the VS Code extension
PREVIOUS_FRAME = "previous frame"  # the buffer that the last pass is given when something reads it


class Sampling(NamedTuple):
    minify: int
    magnify: int
    repeats: bool
    mirrors: bool = False  # every other copy is flipped

    @property
    def needs_mipmaps(self) -> bool:
        return self.minify not in (moderngl.NEAREST, moderngl.LINEAR)


NEAREST = Sampling(moderngl.NEAREST, moderngl.NEAREST, repeats=False)
LINEAR = Sampling(moderngl.LINEAR, moderngl.LINEAR, repeats=False)
MIPMAP = Sampling(moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR, repeats=False)
FILTERS = {"nearest": NEAREST, "linear": LINEAR, "mipmap": MIPMAP}  # by Shadertoy's names
TILED = MIPMAP._replace(repeats=True)  # the site's usual for a picture


@dataclass(frozen=True)
class Parameter:
    """Whatever an image parameter holds: a picture, or a keyword."""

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
    """A vertex or a fragment shader, with no #version."""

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
    floating: bool = False
    width: str = "$WIDTH"
    height: str = "$HEIGHT"
    covers_frame: bool = True  # false if it may leave pixels undrawn
    keeps_undrawn: bool = False  # whether those stay as they were, or become transparent


@dataclass(frozen=True)
class UserShader:
    path: Path
    summary: str
    params: tuple[Param, ...]
    steps: tuple[Step, ...]
    files: frozenset[Path]  # the code was read from these
    ignores_alpha: bool = False
    pixel_points: frozenset[str] = frozenset()  # points that it takes in pixels
    notices: tuple[str, ...] = ()
    unset: tuple[str, ...] = ()  # image parameters that the file says nothing of
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # what is missing, by the parameter it was for


def buffer_named(name: str) -> str:
    """A pass's target, and the keyword that reads it."""
    return f"buffer {name}"
