"""OSC and MIDI, each of which listens only from when it is asked to."""

from collections.abc import Callable

from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.remote.midi import Midi, bindings_file, read_bindings
from demofx.studio.live.remote.midi_port import MidiPort
from demofx.studio.live.remote.osc import OscListener, parse_address


class Remotes:
    def __init__(self, performance: Performance, wake: Callable[[], None], follows_clock: bool) -> None:
        self._performance, self._wake, self._follows_clock = performance, wake, follows_clock
        self.osc: OscListener | None = None
        self.midi: Midi | None = None

    def listen_for_osc(self, address: str | None) -> None:
        """Listens for OSC at this address. None stops listening."""
        place = None if address is None else parse_address(address)  # a slip leaves the old one listening
        if osc := self.osc:
            self.osc = None
            osc.close()
        self.osc = OscListener(*place, self._wake) if place else None

    def listen_to_midi(self, ports: str | None) -> None:
        """Listens to the MIDI ports that have this in their names. None stops listening."""
        if midi := self.midi:
            self.midi = None
            midi.port.close()
        if ports is not None:
            read_bindings(file := bindings_file())  # a broken file must leave no port open
            self.midi = Midi(MidiPort(ports, self._wake), file, self._performance, self._follows_clock)

    def deliver(self) -> bool:
        """Carries out what has arrived, and tells whether anything had."""
        by_osc = bool(self.osc and self.osc.deliver(self._performance))
        return bool(self.midi and self.midi.deliver()) or by_osc

    def close(self) -> None:
        self.listen_for_osc(None)
        self.listen_to_midi(None)
