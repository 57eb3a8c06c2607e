import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from demofx.core.clock import SECOND
from demofx.core.errors import DemofxError, InputError
from demofx.studio.sound.capture import Capture, inputs
from demofx.studio.sound.playback import Playback
from demofx.studio.sound.recording import Recording
from demofx.studio.sound.track import Track
from helpers import (
    assert_is_whole_sweep,
    decode_sound,
    demofx,
    eventually,
    hears,
    kick_samples,
    kick_times,
    kick_track,
    notices,
    play_until,
    sweep,
    tones,
)


def test_inputs_are_listed_and_a_wrong_name_gets_the_nearest(pulse, stopped_jack):
    listed = json.loads(demofx("devices", "--json").stdout)
    assert "Test microphone" in listed["audio"] and len(listed["audio"]) == 3
    with pytest.raises(InputError, match="did you mean 'Test microphone'"):
        Capture("Test micropone")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mic", "test micro"])
def test_an_unplugged_input_is_silent_until_it_returns(pulse, tmp_path, caplog, name):
    pulse.play(tones(tmp_path / "room.wav", (440, 40)), "room")
    pulse.play(tones(tmp_path / "out.wav", (2000, 40)))
    with closing(Capture(name)) as capture:
        eventually(lambda: hears(capture, 440) and capture.features_at(0).mid > 0.5)
        pulse.unplug_microphone()
        eventually(lambda: notices(caplog))
        assert capture.features_at(0).level == 0
        pulse.plug_microphone()
        eventually(lambda: hears(capture, 440))
    assert len(notices(caplog)) == 1


def test_a_recording_goes_on_through_the_servers_death(pulse, tmp_path, caplog):
    pulse.play(first := tones(tmp_path / "a.wav", (440, 40)))
    with closing(Capture("system")) as capture:
        with pytest.raises(DemofxError, match="cannot write"):
            capture.record(tmp_path / "nowhere/take.flac")
        moments = [time.perf_counter()]
        capture.record(path := tmp_path / "take.flac")
        moments.append(time.perf_counter())
        eventually(lambda: hears(capture, 440) and path.stat().st_size > 30_000)
        assert Track(Path(shutil.copy(path, tmp_path / "killed.flac"))).length > 0
        pulse.stop()
        eventually(lambda: notices(caplog))
        assert capture.features_at(0).level == 0
        with pytest.raises(DemofxError, match="no sound server answers"):
            inputs()
        pulse.start()
        pulse.play(first)
        eventually(lambda: hears(capture, 440))
        moments.append(time.perf_counter())
        capture.stop_recording()
        moments.append(time.perf_counter())
    samples = decode_sound(path)
    assert moments[2] - moments[1] - 0.01 < len(samples) / 48_000 < moments[3] - moments[0] + 0.25
    assert len(kick_times(samples)) >= 2 and len(notices(caplog)) == 1


def test_a_recording_keeps_step_through_a_gap_and_with_a_fast_input(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "demofx.studio.sound.recording.time", type("Still", (), {"perf_counter": lambda: 100})
    )
    recording = Recording(path := tmp_path / "a.flac")
    for tick, block in enumerate(kick_samples([1, 3, 5, 39], 40).astype("f4").reshape(-1, 735), 1):
        if not 120 < tick < 240:
            recording.add(np.stack([block, block], axis=1), 100 + tick / 60 * 0.999)
    recording.close()
    assert kick_times(decode_sound(path)) == pytest.approx(np.array([1, 5, 39]) * 0.999, abs=0.015)


def test_playback_follows_pause_restart_and_a_jump(pulse, tmp_path, caplog):
    track = tones(tmp_path / "a.wav", (440, 20), (2000, 20))
    with closing(Capture("system")) as capture, closing(Playback(track)) as playback:
        playback.follow(20 * SECOND, True)
        eventually(lambda: hears(capture, 2000) and playback.position() > 20 * SECOND)
        positions = [playback.position() for _ in range(100)]
        assert positions == sorted(positions) and len(set(positions)) > 50
        playback.follow(positions[-1], False)
        assert playback.position() is None
        eventually(lambda: not capture.features_at(0).wave.any())
        playback.follow(positions[-1], True)
        eventually(lambda: hears(capture, 2000))
        playback.follow(0, True)
        assert playback.position() < SECOND
        eventually(lambda: hears(capture, 440))
        playback.follow(40 * SECOND - SECOND // 10, True)
        eventually(lambda: playback.position() is None)
    assert not notices(caplog)


@pytest.mark.slow
def test_playback_runs_on_with_no_output_and_joins_in_when_one_comes(stopped_pulse, tmp_path, caplog):
    with closing(Playback(tones(tmp_path / "a.wav", (440, 40)))) as playback:
        playback.follow(0, True)
        eventually(lambda: notices(caplog))
        assert "no sound server answers" in caplog.text
        playback.follow(5 * SECOND, True)
        assert playback.position() is None
        stopped_pulse.start()
        assert eventually(playback.position) >= 5 * SECOND and len(notices(caplog)) == 1
        stopped_pulse.stop()
        eventually(lambda: len(notices(caplog)) == 2)
        assert playback.position() is None


@pytest.mark.slow
def test_a_sweep_is_played_whole_and_at_its_pitch(pulse, tmp_path):
    listener = pulse.listen()
    with closing(Playback(sweep(tmp_path / "a.wav", 2))) as playback:
        play_until(playback, 1.9 * SECOND)
        eventually(lambda: not listener.is_loud())
    assert_is_whole_sweep(listener.samples, 2)


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0, 0.3, -0.3])
def test_the_picture_shows_a_kick_as_it_is_heard_or_by_the_delay_later(pulse, tmp_path, delay):
    listener = pulse.listen()
    with closing(Playback(kick_track(tmp_path / "a.wav", [0.1, 1], 3))) as playback:
        playback.delay = round(delay * SECOND)
        play_until(playback, 1.5 * SECOND)
        shown_at = time.perf_counter() - (playback.position() / SECOND - 1)
    _, heard = kick_times(listener.samples)
    assert shown_at - (listener.began_at + heard) == pytest.approx(delay, abs=0.04)


@pytest.mark.slow
def test_the_volume_changes_with_no_break(pulse, tmp_path):
    listener = pulse.listen()
    with closing(Playback(tones(tmp_path / "a.wav", (440, 2)))) as playback:
        play_until(playback, 0.7 * SECOND)
        playback.volume = 0.25
        eventually(lambda: playback.position() is None)
        eventually(lambda: not listener.is_loud())
    heard = np.abs(listener.samples[slice(*np.flatnonzero(np.abs(listener.samples) > 0.05)[[0, -1]])])
    peaks = heard[: len(heard) // 480 * 480].reshape(-1, 480).max(axis=1)
    assert peaks[-10] / peaks[10] == pytest.approx(0.25, abs=0.02) and len(peaks) == pytest.approx(200, abs=4)


@pytest.mark.slow
@pytest.mark.parametrize("delay", [-400, 400])
def test_the_volumes_keyframes_keep_to_the_track(pulse, start, write, tmp_path, delay):
    tones(tmp_path / "a.wav", (440, 4))
    listener = pulse.listen()
    keys = 'keys."show.volume" = [[0, 1], [2, 0, "step"]]'
    session = start(write("a.toml", f'audio = "a.wav"\n{keys}\n[[scenes]]\neffect = "none"'))
    session.delay = delay
    while session.position < 3 * SECOND:
        session.advance(1 / 60)
        time.sleep(1 / 60)
    first, last = np.flatnonzero(np.abs(listener.samples) > 0.05)[[0, -1]]
    assert (last - first) / 48_000 == pytest.approx(2, abs=0.15)


def test_a_delay_holds_live_sound_back(pulse, tmp_path):
    with closing(Capture("system")) as capture:
        pulse.play(tones(tmp_path / "a.wav", (440, 40)))
        eventually(lambda: hears(capture, 440))
        capture.delay, first_heard = 1, time.perf_counter()
        assert not hears(capture, 440)
        eventually(lambda: hears(capture, 440))
        assert time.perf_counter() - first_heard > 0.8


def test_playback_and_system_follow_the_default_output(pulse, tmp_path, caplog):
    out, room = pulse.listen("out"), pulse.listen("room")
    with (
        closing(Capture("system")) as capture,
        closing(Playback(tones(tmp_path / "a.wav", (440, 40)))) as playback,
    ):
        playback.follow(0, True)
        eventually(lambda: out.is_loud() and hears(capture, 440))
        pulse.choose_output("room")
        eventually(lambda: room.is_loud() and not out.is_loud())
        time.sleep(0.5)
        eventually(lambda: hears(capture, 440))
    assert not notices(caplog)


def test_the_players_own_error_reaches_the_user(pulse, tmp_path, caplog):
    with closing(Playback(track := tones(tmp_path / "a.wav", (440, 1)))) as playback:
        track.unlink()
        playback.follow(0, True)
        assert f"cannot read {track}" in eventually(lambda: notices(caplog))[0]
