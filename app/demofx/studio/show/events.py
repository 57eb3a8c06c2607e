"""The one way to change anything: an event, with a time, addresses and values."""

from typing import NamedTuple

from demofx.core.effect.inputs import Key, Pointer
from demofx.core.effect.params import Integer, Values
from demofx.studio.show.moves import Moves, pointer_id
from demofx.studio.show.scene import Scene

POINTER_ID = Integer("id", 0, "", 0, 2**31 - 1)
KEY_CODE = Integer("key", 0, "", 0, 255)


class Cue(NamedTuple):
    """A change of scene. What is None is as the show has it."""

    number: int  # from 1
    scene: Scene | None = None  # takes that place, and starts afresh
    fade: float | None = None  # seconds
    transition: str | None = None
    toward: int | None = None  # the end of the crossfader, 0 or 1, at which it is on; the fade is then unused


class Music(NamedTuple):
    """A change of track."""

    track: str | None  # None is silence
    start: int = 0  # flicks into it
    is_fresh: bool = False  # whether beats count from 0 again, so that nothing depends on the tracks before


class Event(NamedTuple):
    """Seen by the ticks after its time. With nothing else in it, it only marks how long a take is."""

    time: int
    values: Values | None = None  # by address; after the cue, if there is one
    pointer: Pointer | None = None
    key: Key | None = None
    cue: Cue | None = None
    music: Music | None = None
    position: int | None = None  # where the show's clock goes to, as when a show loops
    moves: Moves | None = None  # stands for many events, from this time on

    def unpacked(self) -> list["Event"]:
        if not self.moves:
            return [self]
        events = []
        for time, values in self.moves.rows():
            ids = {at: number for at in values if (number := pointer_id(at)) is not None}
            places = {number: values.pop(at) for at, number in ids.items()}
            pointers = [Pointer(x, y, bool(down), number) for number, (x, y, down) in places.items()]
            events.append(Event(time, values or None, pointers[0] if pointers else None))
            events += [Event(time, pointer=pointer) for pointer in pointers[1:]]
        return events
