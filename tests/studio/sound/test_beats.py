import json

import numpy as np
import pytest

from demofx.core.clock import SECOND
from demofx.studio.sound.decoding import even_blocks, stereo_blocks
from demofx.studio.sound.metronome import Metronome
from demofx.studio.sound.shape import shape_of
from demofx.studio.sound.spectra import Framer, magnitudes
from demofx.studio.sound.track import Track
from helpers import ROOT, demofx, ffmpeg, kick_samples, kick_track, song, write_wav


@pytest.mark.parametrize("bpm", [90, 128, 160])
def test_a_steady_kick_gives_its_beats_and_tempo(tmp_path, bpm):
    times = np.arange(0.35, 11.7, 60 / bpm)
    tempo, beats = shape_of(kick_track(tmp_path / "a.wav", times, 11.9, gain=0.05))[1:3]
    assert tempo == pytest.approx(bpm, abs=0.3) and beats == pytest.approx(times, abs=0.02)


@pytest.mark.parametrize("hats_a_beat", [2, 3])
@pytest.mark.parametrize("bpm", [72, 100, 175])
def test_changing_notes_tell_the_beat_among_even_hi_hats(tmp_path, bpm, hats_a_beat):
    beats = np.arange(16 * 44_100) / 44_100 * bpm / 60
    since_hat = beats % (1 / hats_a_beat) * 60 / bpm  # seconds
    hats = np.diff(np.random.default_rng(1).normal(0, 0.1, len(beats) + 1)) * np.exp(-since_hat / 0.02)
    turns = np.cumsum(np.array([110, 147, 131, 165])[beats.astype(int) % 4]) / 44_100
    notes = sum(0.15 / partial * np.sin(2 * np.pi * partial * turns) for partial in (1, 2, 3, 4))
    assert shape_of(write_wav(tmp_path / "a.wav", hats + notes)).bpm == pytest.approx(bpm, abs=1)


@pytest.mark.parametrize("bpm", [128, 145])
def test_the_beat_is_on_the_kick_and_not_on_the_bass_and_hi_hat_between(tmp_path, bpm):
    seconds, period = np.arange(16 * 44_100) / 44_100, 60 / bpm
    kicks, since = np.arange(0, 16, period), (seconds + period / 2) % period
    hats = np.diff(np.random.default_rng(1).normal(0, 0.03, len(seconds) + 1)) * np.exp(-since / 0.06)
    bass = 0.15 * (2 * (82 * seconds % 1) - 1) * (since < 0.35 * period)
    beats = shape_of(write_wav(tmp_path / "a.wav", kick_samples(kicks, 16) + hats + bass)).beats
    assert len(beats) > 30 and np.abs(np.subtract.outer(beats, kicks)).min(axis=1)[:-1].max() < 0.04


@pytest.mark.parametrize(("bpm", "between"), [(126, "riff"), (140, "riff"), (100, "hats"), (88, "hats")])
def test_a_steady_kick_settles_the_tempo(tmp_path, bpm, between):
    seconds, period = np.arange(16 * 44_100) / 44_100, 60 / bpm
    if between == "riff":  # in dotted eighths
        notes, since = np.divmod(seconds, 0.75 * period)
        turns = np.cumsum(np.array([220, 262, 330, 294, 392])[notes.astype(int) % 5]) / 44_100
        other = 0.25 * (2 * (turns % 1) - 1) * np.exp(-since / 0.1)
    else:
        hiss = np.diff(np.random.default_rng(1).normal(0, 0.12, len(seconds) + 1))
        other = hiss * np.exp(-((seconds + period / 2) % period) / 0.02)
    shape = shape_of(
        write_wav(tmp_path / "a.wav", kick_samples(kicks := np.arange(0, 16, period), 16, 0.5) + other)
    )
    assert shape.bpm == pytest.approx(bpm, abs=1)
    assert np.abs(np.subtract.outer(shape.beats, kicks)).min(axis=1)[1:-1].max() < 0.04


def test_an_intro_on_the_off_beat_does_not_spoil_the_rest(tmp_path):
    kicks, between = np.arange(30, 80, 0.5), np.arange(0.25, 80, 0.5)
    samples = kick_samples(kicks, 80, gain=0.6) + kick_samples(between, 80, gain=0.3)
    beats = [beat for beat in shape_of(write_wav(tmp_path / "a.wav", samples)).beats if 49.9 < beat < 79.6]
    assert beats == pytest.approx(kicks[40:], abs=0.03)


def test_the_command_finds_the_example_tracks_beats():
    found = json.loads(demofx("beats", ROOT / "examples/show/track.opus", "--json").stdout)
    assert [section["start"] for section in found.pop("sections")] == pytest.approx([0, 16], abs=0.02)
    beats, downbeats = (pytest.approx(np.arange(0, 24, step), abs=0.02) for step in (0.5, 2))
    assert found == {"bpm": pytest.approx(120, abs=0.1), "beats": beats, "downbeats": downbeats}


def test_silence_hiss_a_held_note_and_a_moment_have_no_beats(tmp_path):
    hiss = np.random.default_rng(1).normal(0, 0.002, 200_000)
    for samples in (np.zeros(200_000), hiss, np.zeros(10)):
        assert shape_of(write_wav(tmp_path / "a.wav", samples))[1:4] == (None, [], [])
    held = shape_of(write_wav(tmp_path / "a.wav", 0.5 * np.sin(np.arange(8 * 44_100) / 20))).beats
    assert not [beat for beat in held if 1.5 < beat < 6.5]


def test_a_gap_and_a_new_tempo_are_followed_and_the_count_runs_on(tmp_path):
    times = np.concatenate([np.arange(2, 16, 0.6), np.arange(24.1, 40, 60 / 140)])
    path = kick_track(tmp_path / "a.wav", times, 40.2)
    assert shape_of(path).beats == pytest.approx(times, abs=0.03)
    track = Track(path)
    ticks = [track.features_at(tick) for tick in range(50 * 60)]
    assert ticks[110].beat is None and ticks[110].bpm is None
    counts = np.array([one.beat for one in ticks[122:]])
    assert np.diff(counts).min() > 0 and np.diff(counts).max() < 0.06
    on_kicks = np.interp(times[1:] * 60 - 122, range(len(counts)), counts)
    assert on_kicks == pytest.approx(np.rint(on_kicks), abs=0.07)
    assert [ticks[tick].bpm for tick in (500, 2000, 2999)] == pytest.approx([100, 140, 140], abs=0.5)
    assert counts[-1] - counts[-61] == pytest.approx(140 / 60, abs=0.02) and ticks[-1].level == 0


def test_live_sound_is_counted_smoothly_on_the_beat_and_on_through_silence():
    times = np.arange(0.3, 10, 60 / 126)
    framer, metronome, counts = Framer(), Metronome(), {}
    for tick, block in enumerate(kick_samples(times, 22).astype("f4").reshape(-1, 735), 1):
        metronome.listen(block, magnitudes(framer.frames(block)), tick / 60, tick / 60)
        if metronome.course:
            counts[tick / 60] = metronome.course.beat_at(tick / 60)
    assert min(counts) < 4 and metronome.course.bpm == pytest.approx(126, abs=1)
    assert np.diff(list(counts.values())) == pytest.approx(126 / 3600, rel=0.5)
    on_kicks = np.interp(times[10:], list(counts), list(counts.values()))
    assert on_kicks == pytest.approx(np.rint(on_kicks), abs=0.06)


@pytest.mark.parametrize("pickup", [0, 1, 2, 3])
def test_bars_begin_where_the_chords_change_and_formulas_count_them(fx, tmp_path, pickup):
    path = song(tmp_path / "a.wav", (8, True), pickup=pickup)
    assert shape_of(path).downbeats[:8] == pytest.approx(pickup / 2 + 2 * np.arange(8), abs=0.04)
    renderer, counts = fx("none", size=(4, 4), audio=path), []
    for tick in range(1, 600):
        renderer.advance(1 / 60)
        counts.append((names := renderer.player.signals.names(renderer.time))["bar"])
        if tick > 60:
            share = (tick / 60 - pickup / 2) / 2
            assert [(one - share + 0.5) % 1 for one in (names["bar"], names["beat"] / 4)] == pytest.approx(
                [0.5] * 2, abs=0.02
            )
    assert np.diff(counts).min() > -0.02


@pytest.mark.slow
def test_sections_have_their_energy_whatever_the_gain(fx, tmp_path):
    path = song(tmp_path / "a.wav", (8, False), (8, True), (8, False))
    ffmpeg("-i", path, "-af", "volume=-15dB", quiet := tmp_path / "b.wav")
    found = json.loads(demofx("beats", path, "--json").stdout)
    starts, energies = ([one[key] for one in found["sections"]] for key in ("start", "energy"))
    assert starts == pytest.approx([0, 16, 32], abs=0.05) and set(starts[1:]) <= set(found["downbeats"])
    assert energies[1] > 0.8 and max(energies[::2]) < 0.35
    assert [one.energy for one in shape_of(quiet).sections] == pytest.approx(energies, abs=0.03)
    renderer = fx("trails", size=(4, 4), audio=path, params={"tangle": "energy"})
    renderer.skip_to(17 * SECOND)
    assert renderer.values["tangle"] == pytest.approx(energies[1], abs=0.01)


def test_live_sound_finds_its_bars_and_feels_a_drop(tmp_path):
    path = song(tmp_path / "a.wav", (10, True), (4, False), (1, True), pickup=2)
    framer, metronome, heard = Framer(), Metronome(), {}
    for tick, block in enumerate(even_blocks(stereo_blocks(path, 0, 44_100), 735), 1):
        metronome.listen(block[:, 0], magnitudes(framer.frames(block[:, 0])), tick / 60, tick / 60)
        bar = metronome.course and metronome.bar_of(metronome.course.beat_at(tick / 60))
        heard[tick / 60] = bar, metronome.energy_meter.energy
    assert [(heard[second][0] + 0.5) % 1 for second in (17, 19, 21)] == pytest.approx([0.5] * 3, abs=0.03)
    assert heard[20][1] > 0.7 and heard[29][1] < 0.35 and heard[29.5][1] > 0.7


def test_listening_to_a_track_tells_how_far_it_has_got(tmp_path):
    reports = []
    shape_of(write_wav(tmp_path / "a.wav", np.zeros(5 * 44_100)), lambda *report: reports.append(report))
    assert list(dict.fromkeys(reports)) == [("Listening", second, 5) for second in range(6)]
