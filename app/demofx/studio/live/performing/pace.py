"""How far a frame moves the time on, and the track that is heard meanwhile."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from demofx.core.clock import SECOND, TICK, flicks
from demofx.core.effect.inputs import Pointer
from demofx.studio.show.events import Event
from demofx.studio.sound.playback import Playback

# Each tick that a slow machine tries to catch up puts it further behind.
_MOST_TICKS, _MOST_TICKS_AFTER_A_HITCH = 4, 60
_LONGEST_STEP = SECOND // 4


class Stride(NamedTuple):
    """How far one frame moves the time on, and how many ticks effects may run on the way."""

    flicks: int
    most_ticks: int | None = None


def spread_over(pointers: Sequence[Pointer], time: int, step: Stride, tick: int) -> list[Event]:
    """Each pointer's moves at even times through a step, so that a slow frame still draws a smooth stroke."""
    events: list[Event] = []
    for number in dict.fromkeys(pointer.id for pointer in pointers):
        moves = [pointer for pointer in pointers if pointer.id == number]
        spread = (Event(time + step.flicks * n // len(moves), pointer=move) for n, move in enumerate(moves))
        # A mouse can report 1,000 times a second; a tick sees only the last place, and the button.
        runs = groupby(spread, lambda event: (event.time // tick, event.pointer and event.pointer.down))
        events += [[*run][-1] for _, run in runs]
    return events


class Pace:
    def __init__(self) -> None:
        self._track: Path | None = None
        self._playback: Playback | None = None
        self._next: tuple[Path, Playback] | None = None
        self._kept_up = True
        self.volume = 1.0
        self.delay = 0  # flicks by which the picture follows the track

    @property
    def sound_lead(self) -> int:
        """The flicks by which the samples that get the volume now are ahead of the picture."""
        return self.delay + (self._playback.latency if self._playback else 0)

    def play(self, track: Path | None) -> None:
        if track != self._track:
            if self._playback:
                self._playback.close()
            self._playback = self._track = None
            self.expect(track)
            self._playback, self._track, self._next = self._next[1] if self._next else None, track, None

    def expect(self, track: Path | None) -> None:
        """Opens an output for a track ahead of its time, since the picture waits for its first sound."""
        if self._next and self._next[0] != track:
            self._next[1].close()
            self._next = None
        if track and not self._next and track != self._track:
            self._next = track, Playback(track)

    def hold(self, time: int) -> None:
        """Stops the clock at that time, for a pause or before a start."""
        if self._playback:
            self._playback.follow(time, playing=False)

    def step(self, time: int, seconds: float, is_real: bool, has_ticks: bool) -> Stride:
        """Real time drops ticks to keep up. Otherwise a slow machine runs in slow motion."""
        if not is_real:
            return Stride(min(flicks(seconds), _MOST_TICKS * TICK if has_ticks else _LONGEST_STEP))
        step = flicks(seconds)
        if self._playback:
            self._playback.delay, self._playback.volume = self.delay, self.volume
            self._playback.follow(time, playing=True)
            step = step if (heard := self._playback.position()) is None else max(heard - time, 0)
        kept_up, self._kept_up = self._kept_up, step <= _MOST_TICKS * TICK
        return Stride(step, _MOST_TICKS_AFTER_A_HITCH if kept_up else _MOST_TICKS)

    def close(self) -> None:
        self.play(None)
        self.expect(None)
