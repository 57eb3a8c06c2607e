import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import InputError
from demofx.studio.export.formats import choose_format
from demofx.studio.export.timeline import Timeline
from demofx.studio.export.video import VideoSink, _index_first
from demofx.studio.show.events import Music
from demofx.studio.sound.decoding import stereo_blocks
from demofx.studio.sound.muxing import Sounding
from demofx.studio.sound.track import Track
from helpers import ROOT, decode_sound, ffmpeg, kick_samples, kick_times, kick_track, write_wav

RATE = 44_100
KICKS = [0.5, 1.004, 1.508, 2.013, 2.5]
VALUES = ("level", "bass", "mid", "high", "bass_hit", "mid_hit", "high_hit")


def noise(seconds):
    return np.random.default_rng(1).standard_normal(round(seconds * RATE))


def tone(hertz, seconds):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def hats(seconds):
    return (
        0.03
        * np.diff(noise(seconds), 2, prepend=[0, 0])
        * np.exp(-((np.arange(seconds * RATE) / RATE + 0.25) % 0.5) / 0.03)
    )


def whole(path, start=0, rate=48_000):
    return np.concatenate(list(stereo_blocks(path, flicks(start), rate)))


@pytest.fixture
def heard(tmp_path):
    def hear_all(samples):
        track = Track(write_wav(tmp_path / "heard.wav", samples))
        ticks = [track.features_at(tick) for tick in range(len(samples) // 735)]
        return {name: np.array([getattr(one, name) for one in ticks]) for name in ticks[0]._fields}

    return hear_all


@pytest.fixture
def kicks(tmp_path):
    return kick_track(tmp_path / "kicks.wav", KICKS, 3)


@pytest.mark.parametrize("backing", [0, 1])
def test_a_kick_shows_on_its_own_tick_and_dies_away(heard, backing):
    hits = heard(kick_samples(KICKS, 3, 0.6) + backing * (hats(3) + 0.15 * tone(55, 3)))["bass_hit"]
    for tick in np.ceil(np.array(KICKS) * 60).astype(int):
        assert hits[tick] > 0.8 and hits[tick - 1] < 0.05
        assert hits[tick + 6] > 0.2 and hits[tick + 15] < 0.1


@pytest.mark.parametrize("hertz", [33, 55, 110])
def test_a_held_bass_note_is_level_and_no_hit(heard, hertz):
    values = heard(0.4 * tone(hertz, 2) + hats(2))
    assert values["bass_hit"][45:].max() < 0.01 and values["bass"][45:].min() > 0.8


def test_hats_are_high_hits_alone(heard):
    values = heard(hats(3))
    assert values["high_hit"][45::30].min() > 0.5 and values["bass_hit"].max() < 0.05


def test_a_quiet_and_a_loud_master_look_alike(heard):
    music = whole(ROOT / "examples/show/track.opus", 16, RATE)[: 3 * RATE, 0]
    loud, quiet = heard(music), heard(music / 30)
    for name in (*VALUES, "bands"):
        assert np.abs(loud[name] - quiet[name]).mean() < 0.02
        assert loud[name].min() >= 0 and 0.8 < loud[name].max() <= 1


@pytest.mark.parametrize(("gain", "offset"), [(0, 0), (0, 0.1), (0.003, 0)])
def test_silence_and_hiss_are_nothing(heard, gain, offset):
    values = heard(gain * noise(2) + offset)
    assert not any(values[name][60:].any() for name in (*VALUES, "bands"))


def test_wave_and_spectrum_are_those_of_a_browsers_analyser(heard):
    samples = np.rint((0.5 * tone(440, 1) + 0.05 * noise(1)) * 32767) / 32767
    values, padded, smoothed = heard(samples), np.concatenate([np.zeros(2048), samples]), 0
    turn = 2 * np.pi * np.arange(2048) / 2048
    for tick in range(60):
        latest = padded[735 * tick :][:2048]
        window = 0.42 - 0.5 * np.cos(turn) + 0.08 * np.cos(2 * turn)
        smoothed = 0.8 * smoothed + 0.2 * np.abs(np.fft.rfft(latest * window))[:512] / 2048
        assert np.allclose(values["wave"][tick], latest, atol=1e-4)
        assert np.allclose(values["spectrum"][tick], smoothed, atol=1e-5)


def test_a_tick_is_the_same_however_it_is_reached(kicks):
    walked, jumped = Track(kicks), Track(kicks)
    ticks = [walked.features_at(tick) for tick in range(170)]
    for tick in (160, 160, 31, 0, 92):
        assert all(map(np.array_equal, jumped.features_at(tick), ticks[tick]))


@pytest.mark.slow
def test_memory_is_level(tmp_path):
    track = Track(kick_track(tmp_path / "long.wav", np.arange(0, 100, 0.5), 100, rate=8000))
    tracemalloc.start()
    used = [(track.features_at(60 * second), tracemalloc.get_traced_memory()[0])[1] for second in (20, 70)]
    tracemalloc.stop()
    assert used[1] - used[0] < 4e6  # the samples between would take 9e6


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp3", ""),
        ("a.m4a", "-ar 48000"),
        ("a.opus", ""),
        ("a.ogg", "-ac 2"),
        ("a.flac", "-ar 96000 -af pan=5.1|FL=c0"),
        ("a.webm", ""),
        ("a.aiff", "-ar 8000"),
    ],
)
def test_every_format_keeps_time_from_any_start(tmp_path, name, options):
    source = write_wav(tmp_path / "noise.wav", 0.05 * np.convolve(noise(3), np.hanning(12), "same"))
    ffmpeg("-i", source, *options.split(), path := tmp_path / name)
    for start in (0, 1.75):
        samples, original = whole(path, start), whole(source)[round(start * 48_000) :][:48_000, 0]
        assert samples.dtype == np.float32 and samples.shape[1] == 2
        assert np.argmax([np.roll(samples[:48_000, 0], by) @ original for by in range(-3, 4)]) == 3
        assert np.corrcoef(samples[:48_000, 0], original)[0, 1] > 0.8
    assert Track(path).length / SECOND == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize("channels", [1, 2, 3, 9, 24])
def test_any_number_of_channels_is_mixed_to_stereo(tmp_path, channels):
    samples = whole(write_wav(tmp_path / "a.wav", np.repeat(kick_samples(KICKS, 3)[:, None], channels, 1)))
    assert samples.shape == (144_000, 2) and kick_times(samples[:, 1]) == pytest.approx(KICKS, abs=0.001)


def test_a_videos_sound_keeps_its_offset_from_the_picture(kicks, tmp_path):
    picture = ["-f", "lavfi", "-i", "color=s=16x16:d=4"]
    ffmpeg(*picture, "-itsoffset", 0.5, "-i", kicks, "-c:a", "flac", path := tmp_path / "a.mkv")
    assert kick_times(whole(path)[:, 0]) == pytest.approx(np.add(KICKS, 0.5), abs=0.002)


def test_damage_is_played_through_in_time(kicks, tmp_path, caplog):
    ffmpeg("-i", kicks, path := tmp_path / "a.m4a")
    data = bytearray(path.read_bytes())
    middle = len(data) // 3
    data[middle : middle + 2000] = bytes(range(250)) * 8
    path.write_bytes(data)
    assert kick_times(whole(path)[:, 0])[[0, -1]] == pytest.approx([0.5, 2.5], abs=0.002)
    assert caplog.text.count("is damaged") == 1


def test_what_has_no_sound_is_refused_by_name(kicks, tmp_path, write):
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16:d=0.1", mute := tmp_path / "mute.mp4")
    playlist = write("list.ffconcat", f"ffconcat version 1.0\nfile {kicks.name}\n")
    for path in (mute, playlist, write("empty.mp3", b""), tmp_path / "missing.wav", tmp_path):
        with pytest.raises(InputError, match=path.name):
            Track(path)


def export(path, track, start, length, frames):
    video = choose_format(path.suffix, None, None, None, False, None)
    with av.open(str(path), "w", video.container, container_options=video.container_options) as container:
        timeline = Timeline(range(length * 30), Fraction(30), flicks(start))
        sink = VideoSink(container, video, (16, 16), timeline, Sounding([(0, Music(str(track)))], [(0, 1)]))
        across, down = video.layout.subsampling
        channels = [2] if video.layout.is_semi_planar else [1, 1]
        shapes = [(16, 16, 1), *((16 // down, 16 // across, count) for count in channels)]
        for _ in range(frames):
            sink.write([np.full(shape, 128, "u2" if "p10" in video.pixels else "u1") for shape in shapes])
        sink.flush()


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
@pytest.mark.parametrize("frames", [90, 36])
def test_an_export_has_each_kick_on_time(kicks, tmp_path, name, frames):
    export(path := tmp_path / name, kicks, 0.8, 3, frames)
    if name == "a.mp4":
        _index_first(path)
    samples = decode_sound(path)
    expected = [time - 0.8 for time in KICKS if 0 < time - 0.8 < frames / 30]
    with av.open(str(path)) as container:
        first_picture = next(container.decode(video=0)).time - container.start_time / av.time_base
    assert kick_times(samples) - first_picture == pytest.approx(expected, abs=0.008)
    assert len(samples) / 48_000 == pytest.approx(frames / 30, abs=0.03)
