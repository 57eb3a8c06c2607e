"""The preview shows what the air would, since it keeps to the air's track and clocks."""

import numpy as np
import pytest

from demofx.core.clock import SECOND
from helpers import kick_track
from sessions import settle

TWO_BLANK_SCENES = '[[scenes]]\neffect = "none"\n[[scenes]]\neffect = "none"\n'


def both_pictures(session):
    session.performance.update()
    return session.preview.renderer.read(), session.renderer.read()


def test_it_has_the_title_of_the_track_and_then_of_the_next(start, write, tmp_path):
    session = start(write("a.toml", f'layers = ["track:title"]\n{TWO_BLANK_SCENES}'))
    session.paused = True
    session.play_track(kick_track(tmp_path / "I.wav", [0], 1))
    session.run("prepare", 2)
    previewed, first = both_pictures(session)
    assert first[..., :3].any() and np.array_equal(previewed, first)
    session.play_track(kick_track(tmp_path / "WWW.wav", [0], 1))
    previewed, second = both_pictures(session)
    assert not np.array_equal(first, second) and np.array_equal(previewed, second)
    session.play_track(None)
    assert not both_pictures(session)[0][..., :3].any()


def test_keyframes_keep_to_the_show_and_captions_to_the_track(start, write, tmp_path):
    write("words.srt", "1\n00:00:00,000 --> 00:00:02,000\nI\n\n2\n00:00:02,000 --> 00:00:09,000\nWWW\n")
    fade = 'keys."show.words.layer.opacity" = [[0, 0], [4, 1]]\n'
    session = start(write("a.toml", f'layers = ["words.srt"]\n{fade}{TWO_BLANK_SCENES}'))
    settle(session, 3)
    session.paused = True
    session.play_track(kick_track(tmp_path / "song.wav", [0], 9))
    session.seek(SECOND, is_timed=False)
    session.run("prepare", 2)
    assert session.preview.renderer.live("words.layer.opacity") == pytest.approx(0.75, abs=0.01)
    previewed, early = both_pictures(session)
    assert early[..., :3].any() and np.array_equal(previewed, early)
    session.seek(5 * SECOND, is_timed=False)
    previewed, late = both_pictures(session)
    assert not np.array_equal(early, late) and np.array_equal(previewed, late)


def test_it_goes_back_with_a_show_that_loops(start, write):
    head = 'duration = 2\nloop = true\nlayers = ["text:A"]\nkeys."show.text.size" = [[0, 0.1], [2, 0.5]]\n'
    session = start(write("a.toml", head + TWO_BLANK_SCENES))
    session.run("prepare", 2)
    for _ in range(50):
        settle(session, 0.05)
        session.performance.preview.advance(0.05)
    assert session.preview.renderer.live("text.size") == pytest.approx(0.2, abs=0.01)


def test_it_opens_after_the_playing_tracks_file_has_gone(start, write, tmp_path):
    session = start(write("a.toml", f'layers = ["track:title"]\n{TWO_BLANK_SCENES}'))
    session.paused = True
    session.play_track(track := kick_track(tmp_path / "song.wav", [0], 1))
    try:
        track.unlink()
    except PermissionError:
        pytest.skip("Windows refuses to delete an open file")
    session.run("prepare", 2)
    previewed, on_air = both_pictures(session)
    assert on_air[..., :3].any() and np.array_equal(previewed, on_air)
