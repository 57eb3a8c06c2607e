"""Run by .ci/coreaudio: miniaudio's code for macOS, over the devices of coreaudio.c."""

from contextlib import closing

import numpy as np
import pytest

from demofx.core.clock import SECOND
from demofx.studio.sound.capture import Capture, inputs
from demofx.studio.sound.playback import Playback
from helpers import assert_is_whole_sweep, eventually, hears, notices, play_until, sweep, tones

pytestmark = pytest.mark.coreaudio

MICROPHONE, SPEAKERS, INTERFACE, BLACKHOLE, HEADSET = "12345"


@pytest.fixture(autouse=True)
def mac(write, tmp_path, monkeypatch):
    monkeypatch.setenv("STAND_IN_MAC", str(tmp_path))
    for name in (MICROPHONE, SPEAKERS, INTERFACE, HEADSET):
        write(name, "")
    write("input", MICROPHONE)
    write("output", SPEAKERS)
    return tmp_path


def played(mac, device):
    file = mac / f"{device}.f32"
    return np.fromfile(file, "f4") if file.exists() else np.zeros(0)


@pytest.mark.parametrize(("device", "rate"), [(SPEAKERS, 48_000), (INTERFACE, 96_000), (HEADSET, 16_000)])
def test_a_sweep_plays_whole_through_blocks_of_512(mac, write, device, rate):
    write("output", device)
    with closing(Playback(sweep(mac / "a.wav", 3))) as playback:
        play_until(playback, 2.9 * SECOND)
        eventually(lambda: len(played(mac, device)) > 4 * rate)
    assert_is_whole_sweep(played(mac, device), 3, rate)


def test_playback_follows_the_default_output(mac, write, caplog):
    with closing(Playback(tones(mac / "a.wav", (440, 40)))) as playback:
        playback.follow(0, True)
        eventually(lambda: played(mac, SPEAKERS).any())
        write("next", INTERFACE).replace(mac / "output")
        eventually(lambda: np.count_nonzero(played(mac, INTERFACE)) > 96_000)
    assert np.abs(np.fft.rfft(played(mac, INTERFACE)[-48_000:])).argmax() == 220 and not notices(caplog)


@pytest.mark.parametrize(
    ("name", "device", "hertz"),
    [("mic", MICROPHONE, 440), ("usb", INTERFACE, 1000), ("Headset", HEADSET, 3000)],
)
def test_an_input_of_any_form_is_heard_and_may_be_unplugged(mac, write, caplog, name, device, hertz):
    assert list(inputs()) == ["Built-in Microphone", "USB Interface", "Headset"]
    with closing(Capture(name)) as capture:
        eventually(lambda: hears(capture, hertz), 10)
        (mac / device).unlink()
        eventually(lambda: notices(caplog))
        assert capture.features_at(0).level == 0
        write(device, "")
        eventually(lambda: hears(capture, hertz))
    assert len(notices(caplog)) == 1


def test_system_is_a_loopback_device_and_never_an_interfaces_microphones(write, caplog):
    write("output", INTERFACE)
    with closing(Capture("system")) as capture:
        assert "BlackHole" in eventually(lambda: notices(caplog))[0] and not capture.features_at(0).wave.any()
        write(BLACKHOLE, "")
        eventually(lambda: hears(capture, 2000))
