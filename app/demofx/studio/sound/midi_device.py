"""The helper processes that list the MIDI ports, and listen to them.

JACK's library cannot be trusted once its server has died, and writes to stderr at every try. And here
messages get their true times, however slow a frame is.
"""

import ctypes
import json
import struct
import time
from contextlib import closing, suppress
from enum import IntEnum
from itertools import count, takewhile
from typing import TYPE_CHECKING

from demofx.core.errors import DemofxError
from demofx.studio.processes import Pipes

if TYPE_CHECKING:
    from supriya_midi import MidiIn, RtMidiAPI

NEWS = struct.Struct("dB3s128p")  # a time.perf_counter(), what happened, a message's bytes, the port's name


class News(IntEnum):
    MESSAGE = 0
    PLUGGED = 1
    UNPLUGGED = 2
    READY = 3  # every port that was there at first has been told of
    IN_USE = 4  # it is there, and will not open: on Windows only one program can hold a port


_POLL_SECONDS = 0.002  # a callback could deadlock with the closing of its port
_SCAN_POLLS = 100
_QUEUE = 1 << 16  # messages
_BRIDGES = ("Midi-Bridge:", "a2j:", "system:midi_", "system_midi:")  # JACK's copies of ALSA's ports
_JACK_NO_START_SERVER = 1


def _tell(pipes: Pipes, news: News, port: str = "", message: bytes = b"", at: float = 0) -> None:
    pipes.send(NEWS.pack(at, news, message, port.encode()))


class _Systems:
    """ALSA and JACK on Linux, or the one that macOS or Windows has."""

    def __init__(self) -> None:
        self._jack = None
        self._watcher = ctypes.c_void_p()
        with suppress(OSError):  # loaded first, since the wheel's own copy speaks another protocol
            self._jack = ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        self._scanners: dict[RtMidiAPI, MidiIn] = {}

    def _reach_jack(self) -> bool:
        """Connects to a JACK server, if one is running.

        From then on, the server's death ends this program.
        """
        if not self._jack:
            return False
        self._jack.jack_client_open.restype = ctypes.c_void_p
        if client := self._jack.jack_client_open(b"demofx-watch", _JACK_NO_START_SERVER, None):
            self._watcher = ctypes.c_void_p(client)
            self._jack.jack_on_shutdown(self._watcher, ctypes.CDLL(None)._exit, None)
            self._jack.jack_activate(self._watcher)
        return bool(client)

    def close(self) -> None:
        """A client that just vanishes makes all of JACK's sound stumble."""
        for scanner in self._scanners.values():
            scanner.delete()
        if self._jack and self._watcher:
            self._jack.jack_client_close(self._watcher)

    def ports(self) -> dict[str, tuple["RtMidiAPI", int]]:
        try:
            from supriya_midi import MidiIn, RtMidiAPI, get_compiled_apis
        except ImportError as error:
            raise DemofxError(f"{error}; on Linux, install libasound2") from None

        for api in get_compiled_apis():
            if api not in self._scanners and (api != RtMidiAPI.UNIX_JACK or self._reach_jack()):
                with suppress(RuntimeError):
                    self._scanners[api] = MidiIn(api, "demofx-scan")
        bridges = _BRIDGES if RtMidiAPI.LINUX_ALSA in self._scanners else ()
        return {
            name: (api, number)
            for api, scanner in self._scanners.items()
            for number, name in enumerate(scanner.get_ports())
            if name and not name.startswith(bridges)
        }


class _Listener:
    def __init__(self, pipes: Pipes, name: str, api: "RtMidiAPI", number: int) -> None:
        from supriya_midi import MidiIn

        self._pipes, self._name, self._port = pipes, name, MidiIn(api, "demofx", _QUEUE)
        self._port.ignore_types(timing=False)
        self._port.open_port(number, "in")
        self._stamp = self._polled_at = time.perf_counter()
        _tell(pipes, News.PLUGGED, name)

    def poll(self) -> None:
        since, self._polled_at = self._polled_at, time.perf_counter()
        while got := self._port.get_message():
            message, gap = got
            self._stamp = min(max(self._stamp + gap, since), time.perf_counter())
            _tell(self._pipes, News.MESSAGE, self._name, bytes(message), self._stamp)

    def close(self) -> None:
        self._port.close_port()
        self._port.delete()


def list_ports(pipes: Pipes) -> None:
    with closing(_Systems()) as systems:
        pipes.send(json.dumps({name: name for name in systems.ports()}).encode())


def listen(pipes: Pipes, part: str) -> None:
    """The helper that listens to every port with `part` in its name."""
    systems, hung_up = _Systems(), pipes.hang_up_event()
    from supriya_midi import RtMidiError

    listeners: dict[str, _Listener] = {}
    for scan in takewhile(lambda _: not hung_up.is_set(), count()):
        with suppress(RtMidiError):  # a port went while they were being listed
            ports = {name: place for name, place in systems.ports().items() if part.lower() in name.lower()}
            for name in listeners.keys() - ports.keys():
                listeners.pop(name).close()
                _tell(pipes, News.UNPLUGGED, name)
            for name in ports.keys() - listeners.keys():
                try:
                    listeners[name] = _Listener(pipes, name, *ports[name])
                except (RtMidiError, RuntimeError):
                    if name in systems.ports():
                        _tell(pipes, News.IN_USE, name)
        if not scan:
            _tell(pipes, News.READY)
        for _ in range(_SCAN_POLLS):
            for listener in listeners.values():
                listener.poll()
            time.sleep(_POLL_SECONDS)
    for listener in listeners.values():
        listener.close()
    systems.close()
