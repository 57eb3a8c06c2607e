"""Listens for Open Sound Control."""

import logging
import re
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import numpy as np
from pythonosc.osc_message import OscMessage, ParseError

from demofx.core.effect.params import Switch
from demofx.core.errors import DemofxError, InputError, located, log, quoted
from demofx.studio.live.performing.commands import REMOTE, Takes
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.remote.osc_addresses import SCENE_BUTTON, carry_out, param_at

_BUNDLE_HEADER = 16  # "#bundle", a zero and a time tag
_MOST_WAITING = 1024  # addresses between two frames
_OF_THE_EFFECT = re.compile(r"/preset$|/param/(?!show\.)")
_BUTTONS = {f"/{name}" for name, command in REMOTE.items() if command.takes in (Takes.PRESS, Takes.SCENE)}
_MOST_POINTERS = 256  # moves between two frames
_REFUSAL_SECONDS = 10
_MOST_LOGGED = 100  # refused addresses


def parse_address(text: str) -> tuple[str, int]:
    parts = re.fullmatch(r"(?:([\w.-]{1,253}):)?([0-9]{1,5})", text.strip())
    if not parts or not 1 <= int(parts[2]) <= 65535:
        raise InputError(f"--osc takes PORT or HOST:PORT, with a port from 1 to 65535, not {quoted(text)}")
    return parts[1] or "127.0.0.1", int(parts[2])


def messages_in(datagram: bytes) -> Iterator[OscMessage]:
    """Bundles are opened here, since python-osc never returns from one with a negative length."""
    parts = [datagram]
    while parts:
        part = parts.pop()
        if part.startswith(b"#bundle\0"):
            inside, at = [], _BUNDLE_HEADER
            while at < len(part):
                end = at + 4 + int.from_bytes(part[at : at + 4])
                inside.append(part[at + 4 : end])
                at = end
            parts += reversed(inside)
        elif OscMessage.dgram_is_message(part):
            with suppress(ParseError, ValueError, OverflowError):
                yield OscMessage(part)


def _as_typed(value: object) -> object:
    """OSC's floats have 32 bits, so 0.15 arrives as 0.15000000596, and would be saved so."""
    if isinstance(value, float) and abs(value) < 1e38 and float(single := np.float32(value)) == value:
        return float(str(single))
    return value


def _values_in(message: OscMessage) -> list[Any]:
    """python-osc gives a colour as a plain number, so its type is read from the tags after the address."""
    tags = re.match(rb"[^\0]*\0+,([ifdhsbtmrTFN]*)\0", message.dgram)
    kinds = tags[1].decode() if tags else ""
    return [
        f"#{value:08x}" if kind == "r" else _as_typed(value)
        for value, kind in zip(message.params, chain(kinds, repeat("")), strict=False)
    ]


class OscListener:
    """A thread keeps only the newest message for each address, so a flood costs no more than a trickle."""

    def __init__(self, host: str, port: int, wake: Callable[[], None]) -> None:
        self.status = f"OSC on {host}:{port}"
        self._refusal = "", "", 0.0  # the latest, its address, and when it is no longer shown
        self._logged: set[str] = set()
        self._wake = wake
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind((host, port))
        except (OSError, TypeError) as error:
            self._socket.close()
            raise DemofxError(f"cannot listen for OSC on {host}:{port}: {error}") from None
        with suppress(OSError):  # room for what arrives during a slow frame, where the system allows it
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self._socket.settimeout(0.2)
        logging.getLogger().addHandler(logging.NullHandler())  # python-osc logs junk to the root logger
        self._lock = threading.Lock()
        self._waiting: dict[str, list[Any]] = {}
        self._releases: set[str] = set()  # addresses whose waiting message was followed by a 0
        self._pointers: deque[list[Any]] = deque(maxlen=_MOST_POINTERS)
        self._for_next_effect: dict[str, list[Any]] | None = None  # sent since /effect, while that is built
        self._open = True
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    @property
    def refusal(self) -> str:
        text, _, ends = self._refusal
        return text if time.perf_counter() < ends else ""

    def _listen(self) -> None:
        while self._open:
            try:
                datagram = self._socket.recv(65536)
            except OSError:
                continue
            messages = list(messages_in(datagram))
            with self._lock:  # a bundle is seen whole
                for message in messages:
                    self._hold(message.address, _values_in(message))

    def _hold(self, address: str, values: list[Any]) -> None:
        if not self._waiting and not self._pointers:
            self._wake()
        if address == "/pointer":
            self._pointers.append(values)
        elif values == [0] and address in self._waiting:
            self._releases.add(address)
        else:
            self._releases.discard(address)
            self._waiting.pop(address, None)
            self._waiting[address] = values
            if len(self._waiting) > _MOST_WAITING:
                del self._waiting[oldest := next(iter(self._waiting))]
                self._releases.discard(oldest)

    def deliver(self, performance: Performance) -> bool:
        """Carries out what has arrived, and tells whether anything had.

        A button's release waits for the next frame, or its press would never be seen.
        """
        with self._lock:
            arrived = [*self._waiting.items(), *(("/pointer", values) for values in self._pointers)]
            released, self._releases = self._releases, set()
            self._waiting.clear()
            self._pointers.clear()
        session = performance.session
        if self._for_next_effect is not None and not session.cueing.coming:
            arrived, self._for_next_effect = [*self._for_next_effect.items(), *arrived], None
        for address, values in arrived:
            if self._for_next_effect is not None and _OF_THE_EFFECT.match(address):
                self._for_next_effect.pop(address, None)
                if len(self._for_next_effect) < _MOST_WAITING:
                    self._for_next_effect[address] = [0] if address in released else values
                continue
            if address in released and isinstance(param_at(session, address), Switch):
                with self._lock:
                    self._waiting.setdefault(address, [0])
            elif address in released and address not in _BUTTONS and not SCENE_BUTTON.fullmatch(address):
                values = [0]
            try:
                with located(f"OSC {quoted(address)}"):
                    carry_out(performance, address, values)
                if address == self._refusal[1]:
                    self._refusal = "", "", 0.0
                if address == "/effect" and session.cueing.coming:
                    self._for_next_effect = {}
            except InputError as error:
                self._refuse(address, error)
            except DemofxError as error:
                log.error(error)
        return bool(arrived)

    def _refuse(self, address: str, error: InputError) -> None:
        """A controller may send an address that means nothing here on every frame, so each is logged once."""
        brief = str(error).partition("; choose from")[0]
        self._refusal = brief, address, time.perf_counter() + _REFUSAL_SECONDS
        if address not in self._logged and len(self._logged) < _MOST_LOGGED:
            self._logged.add(address)
            log.warning(brief)

    def close(self) -> None:
        self._open = False
        self._thread.join()
        self._socket.close()
