"""Pictures that follow sound, and videos that carry it."""

import time
from fractions import Fraction

import numpy as np
import pytest

from demofx import InputError, render
from demofx.core.clock import SECOND
from demofx.studio.opening.library import presets_of
from demofx.studio.opening.overrides import load
from helpers import (
    EFFECTS,
    decode,
    decode_sound,
    difference,
    eventually,
    flat,
    isf,
    kick_samples,
    kick_times,
    kick_track,
    write_wav,
)

KICKS = [0.35, 0.82, 1.31, 1.77]
PRESETS = [(effect, preset) for effect in EFFECTS for preset in presets_of(effect)]


@pytest.fixture
def track(tmp_path):
    return kick_track(tmp_path / "kicks.wav", KICKS, 2)


@pytest.fixture
def lamp(write):
    write("lamp.fs", flat("vec3(x), 1", INPUTS=[{"NAME": "x", "TYPE": "float", "MAX": 1}]))
    return write("lamp.toml", 'effect = "lamp.fs"\nformulas.x = "bass_hit"')


def flashes(frames, rate):
    return (np.flatnonzero(np.diff(frames[:, 0, 0, 0].astype(int)) > 60) + 1) / rate


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.webm"])
def test_a_kick_is_heard_within_15_ms_and_seen_within_40(ctx, lamp, track, tmp_path, name):
    render(lamp, tmp_path / name, audio=track, size=(16, 16), ctx=ctx)
    frames, original = decode(tmp_path / name), kick_times(kick_samples(KICKS, 2, rate=48_000))
    assert len(frames) == 120
    assert kick_times(decode_sound(tmp_path / name)) == pytest.approx(original, abs=0.015)
    assert flashes(frames, 60) == pytest.approx(KICKS, abs=0.04)


def test_a_part_has_its_own_stretch_of_the_sound_and_the_same_frames(ctx, lamp, track, tmp_path):
    render(lamp, tmp_path / "whole.mov", audio=track, size=(16, 16), ctx=ctx)
    render(lamp, tmp_path / "part.mov", audio=track, size=(16, 16), start=0.7, duration=0.8, ctx=ctx)
    sound = decode_sound(tmp_path / "part.mov")
    assert len(sound) == 0.8 * 48_000 and kick_times(sound) == pytest.approx([0.12, 0.61], abs=0.005)
    assert np.array_equal(decode(tmp_path / "part.mov"), decode(tmp_path / "whole.mov")[42:90])


def test_a_render_does_not_listen(tmp_path):
    with pytest.raises(InputError, match="needs --audio to be a file"):
        render("smoke", tmp_path / "a.mp4", audio="mic", duration=1)


@pytest.mark.slow
@pytest.mark.parametrize("effect", EFFECTS)
def test_silence_and_react_0_change_nothing(still, track, tmp_path, effect):
    plain, silence = still(effect, 0.5, size=(48, 27)), write_wav(tmp_path / "silence.wav", np.zeros(44_100))
    assert np.array_equal(still(effect, 0.5, size=(48, 27), audio=silence), plain)
    assert np.array_equal(still(effect, 0.5, size=(48, 27), audio=track, params={"react": 0}), plain)
    assert np.array_equal(still(effect, 0.5, size=(48, 27), params={"react": 3}), plain)


@pytest.mark.slow
@pytest.mark.parametrize(("effect", "preset"), PRESETS)
def test_every_preset_shows_a_kick_within_three_frames(fx, tmp_path, effect, preset):
    track = kick_track(tmp_path / "a.wav", [0.7], 1)
    before, after = [], []
    for react in (0, 1):
        renderer = fx(
            effect, preset=preset, size=(48, 27), quality="draft", audio=track, params={"react": react}
        )
        for pictures, seconds in ((before, 0.65), (after, 0.1)):
            renderer.advance(seconds)
            pictures.append(renderer.read())
    assert difference(*before) == 0 and difference(*after) > 0.5


def test_what_flashes_the_picture_does_so_three_times_a_second_at_most(fx, tmp_path):
    track = kick_track(tmp_path / "a.wav", np.arange(0.1, 4, 0.125), 4)
    for effect, preset in PRESETS:
        scene = load(effect, preset=preset).scene
        formulas = [
            *scene.definition.reactions.items(),
            *((at, one.formula.text) for at, one in scene.motions.items()),
        ]
        lights = ("exposure", "glow", "bloom", "lamps", "light", "shine", "haze", "fog", "fire")
        assert not any("_hit" in text or "pulse" in text for name, text in formulas if name in lights)
    renderer, brightness = fx("tunnel", size=(32, 18), quality="draft", audio=track), []
    for _ in range(240):
        renderer.advance(Fraction(1, 60))
        brightness.append(renderer.read()[..., :3].mean())
    rises = np.flatnonzero(np.diff(brightness) > 0.04 * np.mean(brightness))
    starts = rises[np.diff(rises, prepend=-9) > 3]  # one may take three frames to rise
    assert len(starts) > 5 and np.diff(starts).min() >= 20


def test_the_beat_is_the_musics_unless_a_tempo_is_given(fx, lamp, tmp_path):
    track = kick_track(tmp_path / "a.wav", np.arange(0.3, 10, 0.6), 10)
    heard, given = (fx(lamp, size=(2, 2), audio=track, bpm=bpm) for bpm in (None, 90))
    for renderer in (heard, given):
        renderer.advance(6.3)
    names = heard.player.signals.names(heard.time)
    assert names["bpm"] == pytest.approx(100, abs=1) and (names["beat"] + 0.5) % 1 == pytest.approx(
        0.5, abs=0.06
    )
    assert given.player.signals.beat_at(given.time) == pytest.approx(6.3 * 1.5)


def test_isf_and_shadertoy_hear_the_track(still, write, tmp_path):
    tone = write_wav(tmp_path / "a.wav", 0.5 * np.sin(2 * np.pi * 2756 * np.arange(44_100) / 44_100))
    body = "void main() { gl_FragColor = vec4(IMG_NORM_PIXEL(fft, isf_FragNormCoord).rrr, 1); }"
    spectrum = write("a.fs", isf(body, INPUTS=[{"NAME": "fft", "TYPE": "audioFFT"}]))
    toy = write(
        "b.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(p.x / 512., .25)); }"
    )
    for shader, params in ((spectrum, {}), (toy, {"iChannel0": "audio"})):
        row = still(shader, 0.5, size=(512, 1), audio=tone, params=params)[0, :, 0]
        assert abs(np.flatnonzero(row == row.max()).mean() - 128) <= 2 and row[300:].max() < row.max() / 2


def play_for(session, seconds):
    """In real time, as the window would."""
    began = last = time.perf_counter()
    while last < began + seconds:
        time.sleep(0.01)
        now = time.perf_counter()
        session.advance(now - last)
        last = now


@pytest.mark.slow
def test_the_time_follows_the_track_that_is_heard_through_pause_and_restart(pulse, start, lamp, tmp_path):
    session = start(lamp, audio=kick_track(tmp_path / "a.wav", [0.5], 60))

    def is_following():
        before = session.renderer.time
        session.advance(1000 if session._pace._playback.position() else 0)
        return 0 < session.renderer.time - before < 30 * SECOND

    eventually(lambda: is_following() and session.renderer.time > SECOND)
    session.paused = True
    assert session._pace._playback.position() is None
    session.paused = False
    session.restart()
    eventually(is_following)
    assert session.renderer.time < SECOND


@pytest.mark.slow
def test_a_take_keeps_its_live_sound_and_renders_with_it(pulse, start, lamp, ctx, tmp_path, caplog):
    session = start(lamp, audio="system")
    pulse.play(kick_track(tmp_path / "a.wav", np.arange(0.2, 40, 0.5), 40))
    eventually(lambda: [session.advance(0.02), session.renderer.live("x") > 0.5][1])
    session.start_take(take := tmp_path / "take.jsonl")
    with pytest.raises(InputError, match="cannot pause"):
        session.paused = True
    play_for(session, 2)
    session.end_take()
    assert "take.flac" in caplog.text and "will differ" in caplog.text
    render(take, tmp_path / "a.mp4", ctx=ctx)
    heard, seen = kick_times(decode_sound(tmp_path / "a.mp4")), flashes(decode(tmp_path / "a.mp4"), 60)
    assert len(heard) >= 3 and np.abs(seen - heard[1]).min() < 0.04


@pytest.mark.parametrize(("duration", "length"), [(1.2, 1.2), (None, 2)])
def test_a_loop_has_the_sound_of_its_pictures(ctx, lamp, track, tmp_path, duration, length):
    render(lamp, tmp_path / "a.mov", audio=track, size=(16, 16), loop=True, duration=duration, ctx=ctx)
    frames, heard = decode(tmp_path / "a.mov"), kick_times(decode_sound(tmp_path / "a.mov"))
    assert len(frames) == 60 * length and flashes(frames, 60)[0] == pytest.approx(
        heard[heard > 0.05][0], abs=0.04
    )


def test_a_formula_that_fails_is_not_fed_its_own_reaction(fx, tmp_path):
    hum = write_wav(tmp_path / "hum.wav", 0.3 * np.sin(np.arange(44_100) / 100))
    renderer = fx("trails", size=(4, 4), audio=hum, params={"speed": "0.2 + 0 * sqrt(0.5 - t)"})
    renderer.advance(0.9)
    assert 0.2 < renderer.live("speed") < 0.6
