"""Trails along a path, and after the pointer."""

import numpy as np
import pytest

from demofx import InputError
from demofx.studio.opening.overrides import load
from helpers import rgb, save_preset, tones

STILL = {"flow": 0, "glow": 0, "height": 0.02, "background": "black"}
STROKES = [[[0.1, 0.25], [0.4, 0.25]], [[0.6, 0.75], [0.9, 0.75]]]


def lit(renderer):
    renderer.advance(0.1)
    return np.argwhere(rgb(renderer.read()).max(axis=2) > 60)[:, ::-1] / renderer.size


def test_it_is_written_stroke_by_stroke_with_nothing_between(fx):
    def written(share):
        return lit(fx("trails", size=(160, 90), params=STILL | {"path": STROKES, "drawn": share}))

    assert not len(written(0))
    assert [*written(0.25).min(axis=0), *written(0.25).max(axis=0)] == pytest.approx(
        [0.1, 0.24, 0.26, 0.25], abs=0.03
    )
    whole = written(1)
    assert whole[:, 0].max() == pytest.approx(0.9, abs=0.02) and (np.abs(whole - 0.5) > 0.08).all()


def test_words_and_a_circle_are_whole_and_where_they_are_put(fx):
    options = STILL | {"path_position": (0.25, 0.5)}
    ring = lit(fx("trails", size=(160, 90), params=options | {"path": "circle"}))
    assert np.hypot(*((ring - (0.25, 0.5)) * (16 / 9, 1)).T) == pytest.approx(0.25, abs=0.03)
    word = lit(fx("trails", size=(160, 90), params=options | {"path": "text:L", "path_size": 0.5}))
    top, foot = (word[np.abs(word[:, 1] - y) < 0.03, 0] for y in (0.325, 0.675))
    assert np.ptp(foot) > 2 * np.ptp(top) > 0


def test_the_ring_swells_at_its_foot_for_bass_and_higher_up_for_treble(fx, tmp_path):
    def furthest(hertz):
        audio = tones(tmp_path / f"{hertz}.wav", (hertz, 1))
        renderer = fx("trails", preset="ring", size=(90, 90), audio=audio, params={"spread": 0, "waves": 1})
        renderer.advance(0.4)
        places = (
            np.argwhere(renderer.map("canvas")[..., 3] > 0.3 * renderer.map("canvas")[..., 3].max()) / 90
            - 0.5
        )
        return places[np.hypot(*places.T).argmax()][0]

    assert furthest(50) > 0.2 and furthest(7000) < -0.15


def test_the_ring_has_no_crack_where_its_ends_meet(fx):
    values = {"path_size": 1, "spread": 0, "speed": 3, "points": 12, "height": 0.6}
    renderer = fx("trails", preset="ring", size=(361, 361), params=values)
    renderer.advance(0.4)
    top = renderer.map("canvas")[:240, 172:189, :3].sum(axis=2, dtype=float)
    roughness = np.abs(np.diff(top, 2, axis=1)).sum(axis=0)  # of each column
    assert roughness.max() < 1.7 * np.median(roughness)  # a crack makes it 2.5


def test_a_path_is_saved_and_a_wrong_one_changes_nothing(fx, tmp_path):
    for path in STROKES, np.array(STROKES[0]), "0.1,0.2,0.3,0.4", "text:a/b":
        save_preset(tmp_path / "a.toml", show := load("trails", params={"path": path}))
        assert load(tmp_path / "a.toml").scene["path"] == show.scene["path"]
    renderer = fx("trails", size=(8, 8))
    for wrong in [[100, 200], [300, 400]], [[0.5, 0.5]], [[0.5, 0.5]] * 2, "square", "text: ", "gone.svg":
        with pytest.raises(InputError, match="path: "):
            renderer.set(path=wrong)
    assert renderer.live("path") == "none"


def test_a_wave_follows_each_pointer_while_it_is_pressed(fx):
    renderer = fx("trails", size=(160, 90), params=STILL | {"path": "circle", "drawn": 0, "fade": 5})
    for down in False, True:
        for step in range(20):
            renderer.pointer(0.1 + step / 60, 0.2, down)
            renderer.pointer(0.9 - step / 60, 0.8, down, id=1)
            renderer.advance(1 / 60)
        places = lit(renderer)
        assert bool(len(places)) == down
    upper = places[:, 1] < 0.5
    assert places[upper].mean(axis=0) == pytest.approx((0.3, 0.2), abs=0.1)
    assert places[~upper].mean(axis=0) == pytest.approx((0.7, 0.8), abs=0.1)
    for number in 0, 1:
        renderer.pointer(0.5, 0.5, id=number)
    renderer.advance(1.5)
    assert not len(lit(renderer))
