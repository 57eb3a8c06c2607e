"""A track played on the default output, in step with a clock that may pause and restart."""

import threading
import time
from pathlib import Path

from demofx.core.clock import SECOND
from demofx.core.errors import log
from demofx.studio.relay import Relay
from demofx.studio.sound.audio_output import CUE, REPORT, play
from demofx.studio.sound.decoding import length_of

_JUMP_BACK, _JUMP_AHEAD = SECOND // 10, SECOND // 4  # a clock that moves so far from the sound has jumped
_DROPOUT = 0.05  # seconds; a report that is further off is no jitter
_STARTING_SECONDS = 10  # that the clock waits for the output at first, so that no sound is skipped


class Playback:
    def __init__(self, path: Path) -> None:
        self.delay = 0  # flicks by which the clock is to follow the sound; below 0 it leads
        self.volume = 1.0  # the gain of the samples, from 0 to 1
        self.latency = 0  # flicks from a change of the volume until it is heard
        self._length = length_of(path)
        self._lock = threading.Lock()
        self._time = 0  # the follower's
        self._start: int | None = None  # of what is playing; None in a pause
        self._first_sample = 0  # its time in the track
        self._cue = 0  # the number of the latest start or pause
        self._sent = self._cue, self.volume  # as the device has them
        self._started_at: float | None = None  # when that sample was heard
        self._position = 0
        self._has_output = False
        self._waits_until = time.perf_counter() + _STARTING_SECONDS
        self._is_missed = False
        self._relay = Relay(play, str(path), REPORT, self._receive, self._miss)

    def follow(self, time_flicks: int, playing: bool) -> None:
        """A clock that merely lags is left to catch up."""
        with self._lock:
            heard = self._heard()
            went_back = time_flicks < min(self._time, heard) - _JUMP_BACK
            has_jumped = went_back or time_flicks > heard + _JUMP_AHEAD
            if playing != (self._start is not None) or (playing and has_jumped):
                self._give_cue(time_flicks if playing else None)
            self._time = time_flicks

    def position(self) -> int | None:
        """The flicks now being heard. After a start or a jump it waits there for the sound to come out."""
        with self._lock:
            is_live = self._has_output or time.perf_counter() < self._waits_until
            heard = self._heard()
            return heard if is_live and self._start is not None and heard < self._length else None

    def close(self) -> None:
        self._relay.close()
        self._has_output, self._waits_until = False, 0

    def _give_cue(self, start: int | None) -> None:
        self._cue += 1
        self._start, self._started_at, self._position = start, None, start or 0
        self._first_sample = self._position + min(self.delay, 0)

    def _heard(self) -> int:
        if self._start is not None and self._started_at is not None:
            elapsed = round((time.perf_counter() - self._started_at) * SECOND)
            self._position = max(self._position, self._first_sample + elapsed - self.delay)
        return self._position

    def _receive(self, cue: int, started_at: float, latency: float) -> bytes | None:
        with self._lock:
            self.latency = round(latency * SECOND)
            if not self._has_output:  # it has just come, and the clock may have gone on without it
                self._give_cue(None if self._start is None else self._time)
            self._has_output, self._is_missed = True, False
            if cue == self._cue:
                if self._started_at is None or abs(started_at - self._started_at) > _DROPOUT:
                    self._started_at = started_at
                self._started_at += 0.05 * (started_at - self._started_at)
            if self._sent == (self._cue, self.volume):
                return None
            self._sent = self._cue, self.volume
            return CUE.pack(self._cue, self._start is not None, self._first_sample, self.volume)

    def _miss(self, cause: str) -> None:
        self._has_output, self._waits_until = False, 0
        if cause and not self._is_missed:
            self._is_missed = True
            log.warning("the track cannot be played (%s); running on in silence", cause)
