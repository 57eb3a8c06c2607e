"""A steady count of beats from MIDI clock."""

from collections import deque
from statistics import linear_regression

PULSE, START, CONTINUE, STOP, SONG_POSITION = 0xF8, 0xFA, 0xFB, 0xFC, 0xF2
_PULSES_A_BEAT = 24
_FITTED, _FEWEST = 96, 6  # pulses; a single gap may be several times too long or too short
_TIMEOUT = 0.5  # seconds


class MidiClock:
    """Follows one port until that falls silent. A clock that was joined after its start counts from then."""

    def __init__(self) -> None:
        self._port = ""
        self._heard_at = -_TIMEOUT
        self._times: deque[float] = deque(maxlen=_FITTED)
        self._next_pulse = 0  # its number in the song
        self._is_stopped = False
        self._beat = 0.0

    def take(self, port: str, message: bytes, at: float) -> None:
        if message[0] not in (PULSE, START, CONTINUE, STOP, SONG_POSITION):
            return
        if at - self._heard_at >= _TIMEOUT:
            self._is_stopped &= port == self._port
            self._port = port
            self._times.clear()
        if port != self._port:
            return
        self._heard_at = at
        if message[0] == PULSE:
            self._times.append(at)
            self._next_pulse += not self._is_stopped
        elif message[0] == SONG_POSITION:  # in sixteenth notes
            self._next_pulse, self._beat = (message[1] | message[2] << 7) * _PULSES_A_BEAT // 4, 0
        else:
            self._is_stopped = message[0] == STOP
            if message[0] == START:
                self._next_pulse, self._beat = 0, 0
            if self._times and at - self._times[-1] > 2 * (self._times[-1] - self._times[0]) / len(
                self._times
            ):
                self._times.clear()  # the pulses had paused

    def read(self, now: float) -> tuple[float, float] | None:
        """Beats and BPM. The beats go back only at a start or a song position."""
        if self._is_stopped or len(self._times) < _FEWEST or now - self._times[-1] >= _TIMEOUT:
            return None
        gap, latest = linear_regression(range(1 - len(self._times), 1), self._times)
        if gap <= 0:
            return None
        self._beat = max(self._beat, (self._next_pulse - 1 + (now - latest) / gap) / _PULSES_A_BEAT)
        return self._beat, 60 / (gap * _PULSES_A_BEAT)
