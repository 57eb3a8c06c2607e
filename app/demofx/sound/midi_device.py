"""The program that talks to the MIDI system: `list`, or `listen PART_OF_A_NAME`.

It has a process of its own because JACK's library cannot be trusted once its server has died, and writes to
stderr at every try. Messages get their true times here, however slow a frame is. It ends when stdin closes.
"""

import ctypes
import json
import os
import struct
import sys
import threading
import time
from contextlib import suppress
from enum import IntEnum
from itertools import count, takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from supriya_midi import MidiIn, RtMidiAPI

PROGRAM = "demofx.sound.midi_device"
NEWS = struct.Struct("dB3s128p")  # a time.monotonic(), what happened, a message's bytes, the port's name


class News(IntEnum):
    MESSAGE = 0
    PLUGGED = 1
    UNPLUGGED = 2
    READY = 3  # every port that was there at first has been told of


_POLL_SECONDS = 0.002  # a callback could deadlock with the closing of its port
_SCAN_POLLS = 100
_QUEUE = 1 << 16  # messages
_BRIDGES = ("Midi-Bridge:", "a2j:", "system:midi_", "system_midi:")  # JACK's copies of ALSA's ports
_JACK_NO_START_SERVER = 1


def _tell(news: News, port: str = "", message: bytes = b"", at: float = 0) -> None:
    sys.stdout.buffer.write(NEWS.pack(at, news, message, port.encode()))


class _Systems:
    """ALSA and JACK on Linux, or the one that macOS or Windows has."""

    def __init__(self) -> None:
        self._jack = None
        self._watcher = ctypes.c_void_p()
        with suppress(OSError):  # loaded first, since the wheel's own copy speaks another protocol
            self._jack = ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
        self._scanners: dict[RtMidiAPI, MidiIn] = {}

    def _reach_jack(self) -> bool:
        """From then on, the server's death ends this program."""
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
        from supriya_midi import MidiIn, RtMidiAPI, get_compiled_apis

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
    def __init__(self, name: str, api: "RtMidiAPI", number: int) -> None:
        from supriya_midi import MidiIn

        self._name, self._port = name, MidiIn(api, "demofx", _QUEUE)
        self._port.ignore_types(timing=False)
        self._port.open_port(number, "in")
        self._stamp = self._polled_at = time.monotonic()
        _tell(News.PLUGGED, name)

    def poll(self) -> None:
        since, self._polled_at = self._polled_at, time.monotonic()
        while got := self._port.get_message():
            message, gap = got
            self._stamp = min(max(self._stamp + gap, since), time.monotonic())
            _tell(News.MESSAGE, self._name, bytes(message), self._stamp)

    def close(self) -> None:
        self._port.close_port()
        self._port.delete()
        _tell(News.UNPLUGGED, self._name)


def _listen(systems: _Systems, part: str) -> None:
    from supriya_midi import RtMidiError

    listeners: dict[str, _Listener] = {}
    orphaned = threading.Thread(target=os.read, args=(0, 1), daemon=True)  # ends when stdin closes
    orphaned.start()
    for scan in takewhile(lambda _: orphaned.is_alive(), count()):
        with suppress(RtMidiError):  # a port went while they were being listed
            ports = {name: place for name, place in systems.ports().items() if part.lower() in name.lower()}
            for name in listeners.keys() - ports.keys():
                listeners.pop(name).close()
            for name in ports.keys() - listeners.keys():
                with suppress(RtMidiError, RuntimeError):  # another program may have it to itself
                    listeners[name] = _Listener(name, *ports[name])
        if not scan:
            _tell(News.READY)
        for _ in range(_SCAN_POLLS):
            for listener in listeners.values():
                listener.poll()
            sys.stdout.buffer.flush()
            time.sleep(_POLL_SECONDS)
    for listener in listeners.values():
        listener.close()


def main(command: str, part: str = "") -> None:
    systems = _Systems()
    if command == "list":
        print(json.dumps({name: name for name in systems.ports()}), flush=True)
    else:
        _listen(systems, part)
    systems.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
