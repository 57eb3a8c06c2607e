"""The one way to change anything: an event, with a time, addresses and values."""

from typing import NamedTuple

from demofx.core.params import Integer, Values
from demofx.core.scene import Scene

KEY_CODE = Integer("key", 0, "", 0, 255)


class Pointer(NamedTuple):
    x: float  # fractions of the picture, from its top left
    y: float
    down: bool


class Key(NamedTuple):
    """A key of the computer's keyboard, for shaders that read it."""

    code: int  # as a browser's keyCode, 0 to 255
    down: bool


class Cue(NamedTuple):
    """A change of scene. What is None is as the show has it."""

    number: int  # from 1
    scene: Scene | None = None  # takes that place, and starts afresh
    fade: float | None = None  # seconds
    transition: str | None = None


class Event(NamedTuple):
    """Seen by the ticks after its time. With nothing else in it, it only marks how long a take is."""

    time: int
    values: Values | None = None  # by address; after the cue, if there is one
    pointer: Pointer | None = None
    key: Key | None = None
    cue: Cue | None = None
