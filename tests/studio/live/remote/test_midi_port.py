import threading
from contextlib import closing

import numpy as np
import pytest

from demofx.studio.live.remote.midi_port import MidiMessage, MidiPort, ports
from demofx.studio.sound.midi_clock import CONTINUE, PULSE, SONG_POSITION, START, STOP, MidiClock
from helpers import eventually


def received(port, count):
    messages = []
    eventually(lambda: messages.extend(port.receive()) or len(messages) >= count)
    return messages


@pytest.mark.slow
def test_controls_notes_and_clock_come_from_the_named_port(jack):
    knobs, other, woken = jack.plug("knobs"), jack.plug("other"), threading.Event()
    assert {"knobs:out", "other:out"} <= set(ports())
    with closing(MidiPort("Knob", woken.set)) as port:
        eventually(lambda: port.connected)
        other.send([0xB0, 1, 1])
        knobs.send([0xB3, 7, 127], [0xE0, 0, 0], [0x90, 60, 127], [0x80, 60, 64], [0x9F, 61, 0])
        assert received(port, 4) == [
            ("cc", 7, 1, 4),
            ("note", 60, 1, 1),
            ("note", 60, 0, 1),
            ("note", 61, 0, 16),
        ]
        assert woken.wait(30) and port.clock() is None
        knobs.send([START])
        beats, bpm = eventually(lambda: knobs.send([PULSE]) or port.clock())
        assert beats > 0 and bpm > 0
        knobs.send([STOP])
        eventually(lambda: knobs.send([PULSE]) or port.clock() is None)


@pytest.mark.slow
def test_a_flood_is_bounded_and_loses_no_press(jack):
    knobs = jack.plug("knobs")
    with closing(MidiPort("knobs", lambda: None)) as port:
        eventually(lambda: port.connected)
        knobs.send([0x90, 60, 127], [0x80, 60, 0])
        for control in range(15):  # in bursts that fit JACK's buffer
            knobs.send(*([0xB0, control, value] for value in range(28, 128)))
            eventually(lambda last=("cc", control, 1, 1): last in port._waiting)
        messages = port.receive()
    assert len(messages) <= 1024 and messages[:2] == [("note", 60, 1, 1), ("note", 60, 0, 1)]


@pytest.mark.slow
def test_a_port_and_its_server_may_come_and_go(stopped_jack, caplog):
    jack = stopped_jack
    assert "knobs:out" not in ports()
    with closing(MidiPort("knobs", lambda: None)) as port:
        eventually(lambda: "no MIDI port" in caplog.text)
        for leave in ("unplug", "server dies", "unplug"):
            if not jack.is_running:
                jack.start()
            knobs = jack.plug("knobs")
            eventually(lambda: port.connected)
            knobs.send([0x92, 60, 127])
            assert received(port, 1) == [MidiMessage("note", 60, 1, 3)]
            (knobs.unplug if leave == "unplug" else jack.stop)()
            eventually(lambda: not port.connected)
            assert port.receive() == [MidiMessage("note", 60, 0, 3)]
    assert caplog.text.count("listening to") == caplog.text.count("has gone") == 3
    assert caplog.text.count("no MIDI port") == 1


def test_a_jittery_clock_reads_steadily_and_obeys_the_transport():
    clock, gap, readings = MidiClock(), 60 / 128 / 24, []
    clock.take("a", bytes([START]), 0)
    for pulse, jitter in enumerate(np.random.default_rng(1).uniform(-0.005, 0.005, 240)):
        clock.take("a", bytes([PULSE]), pulse * gap + jitter)
        clock.take("second clock", bytes([PULSE]), pulse * gap)
        readings.append(clock.read((pulse + 0.5) * gap))
    beats, tempos = np.transpose(readings[96:])
    assert tempos == pytest.approx(128, abs=0.3)
    assert beats == pytest.approx((np.arange(96, 240) + 0.5) / 24, abs=0.01)
    clock.take("a", bytes([STOP]), 240 * gap)
    assert clock.read(240 * gap) is None
    for message in ([SONG_POSITION, 16, 0], [CONTINUE], [PULSE]):
        clock.take("a", bytes(message), 240 * gap)
    assert clock.read(240 * gap)[0] == pytest.approx(4, abs=0.01)
    assert clock.read(240 * gap + 1) is None


HELD_ELSEWHERE = """
import ctypes, os
ctypes.CDLL("libjack.so.0", ctypes.RTLD_GLOBAL)
import supriya_midi

class MidiIn(supriya_midi.MidiIn):
    def open_port(self, *arguments):
        if os.path.exists(%r):
            raise supriya_midi.RtMidiError("MidiInWinMM::openPort: error creating the port.")
        return super().open_port(*arguments)

supriya_midi.MidiIn = MidiIn
"""


@pytest.mark.slow
def test_a_port_that_another_program_holds_is_said_to_be_in_use(jack, write, tmp_path, monkeypatch, caplog):
    """JACK shares its ports, so the refusal that Windows gives is put in by hand."""
    write("sitecustomize.py", HELD_ELSEWHERE % str(held := write("held", "")))
    jack.plug("knobs")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with closing(MidiPort("knobs", lambda: None)) as port:
        assert eventually(lambda: port.in_use) == {"knobs:out"}
        held.unlink()
        eventually(lambda: port.connected and not port.in_use)
    assert caplog.text.count("in use by another program") == 1 and "no MIDI port" not in caplog.text
