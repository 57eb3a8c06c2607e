"""Controls, notes and clock from MIDI ports, which may come and go."""

import threading
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from demofx.core.errors import log, quoted
from demofx.studio.relay import Relay, listing
from demofx.studio.sound.midi_clock import MidiClock
from demofx.studio.sound.midi_device import NEWS, News, list_ports, listen

_NOTE_OFF, _NOTE_ON, _CONTROL = 0x80, 0x90, 0xB0
_MOST_WAITING = 1024  # messages between two frames


class MidiMessage(NamedTuple):
    kind: Literal["cc", "note"]
    number: int
    value: float  # 0 to 1; a note's release is 0
    channel: int  # 1 to 16


def ports() -> list[str]:
    return list(listing(list_ports, "MIDI ports"))


def _thinned(messages: list[MidiMessage]) -> list[MidiMessage]:
    """The last press and the last release of each note or control, in their order."""
    last = {
        (message.kind, message.number, message.channel, message.value > 0): at
        for at, message in enumerate(messages)
    }
    return [messages[at] for at in sorted(last.values())]


class MidiPort:
    """Listens to each port whose name contains `name`, in any case. `wake` is called from another thread."""

    def __init__(self, name: str | None, wake: Callable[[], None]) -> None:
        self.connected: frozenset[str] = frozenset()  # names of ports
        self.in_use: frozenset[str] = frozenset()  # those that another program holds
        self._name, self._wake = name, wake
        self._lock = threading.Lock()
        self._waiting: list[MidiMessage] = []
        self._held: set[tuple[str, int, int]] = set()  # ports, channels and notes
        self._clock = MidiClock()
        self._is_ready = False
        self._failure = ""  # the last that was told
        self._relay = Relay(listen, name or "", NEWS, self._take, self._lose_all)

    def receive(self) -> list[MidiMessage]:
        with self._lock:
            arrived, self._waiting = self._waiting, []
        return arrived

    def clock(self) -> tuple[float, float] | None:
        """Beats since the MIDI start, and BPM, while a clock is running."""
        with self._lock:
            return self._clock.read(time.perf_counter())

    def close(self) -> None:
        self._relay.close()

    def _take(self, at: float, news: int, message: bytes, port_name: bytes) -> None:
        port = port_name.decode(errors="replace")
        if news == News.MESSAGE:
            self._take_message(port, message, at)
        elif news == News.PLUGGED:
            (log.warning if self._is_ready else log.info)("listening to the MIDI port %s", quoted(port))
            self.connected, self.in_use, self._failure = self.connected | {port}, self.in_use - {port}, ""
        elif news == News.IN_USE:
            if port not in self.in_use:
                log.warning("the MIDI port %s is in use by another program; waiting for it", quoted(port))
            self.in_use |= {port}
        elif news == News.UNPLUGGED:
            self._lose(port)
        else:
            self._become_ready()

    def _take_message(self, port: str, message: bytes, at: float) -> None:
        status, number, value = message[0] & 0xF0, message[1] & 0x7F, (message[2] & 0x7F) / 127
        channel = (message[0] & 0x0F) + 1
        if status == _CONTROL:
            self._hold(MidiMessage("cc", number, value, channel))
        elif status == _NOTE_ON and value:
            self._held.add((port, channel, number))
            self._hold(MidiMessage("note", number, value, channel))
        elif status in (_NOTE_ON, _NOTE_OFF):
            self._held.discard((port, channel, number))
            self._hold(MidiMessage("note", number, 0.0, channel))
        else:
            with self._lock:
                self._clock.take(port, message, at)

    def _hold(self, message: MidiMessage) -> None:
        with self._lock:
            is_first = not self._waiting
            self._waiting.append(message)
            if len(self._waiting) > _MOST_WAITING:
                self._waiting = _thinned(self._waiting)[-_MOST_WAITING // 2 :]
        if is_first:
            self._wake()

    def _become_ready(self) -> None:
        if not (self._is_ready or self.connected or self.in_use):
            named = f" with {quoted(self._name)} in its name" if self._name else ""
            log.warning("there is no MIDI port%s; waiting for one", named)
        self._is_ready = True

    def _lose(self, port: str) -> None:
        for _, channel, number in sorted(message for message in self._held if message[0] == port):
            self._take_message(port, bytes([_NOTE_OFF + channel - 1, number, 0]), 0)
        log.warning("the MIDI port %s has gone; waiting for it", quoted(port))
        self.connected -= {port}

    def _lose_all(self, cause: str) -> None:
        if cause and cause != self._failure:
            self._failure, self._is_ready = cause, True
            log.warning("MIDI cannot be heard (%s); trying again", cause)
        for port in self.connected:
            self._lose(port)
