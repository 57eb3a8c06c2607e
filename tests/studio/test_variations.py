"""Variations are near the look, respect locks, and leave out what is black, blown out or alike."""

from contextlib import closing
from random import Random

import numpy as np
import pytest

from demofx.studio.live.background.variation_search import GRID, VariationSearch
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import load
from demofx.studio.variations import donors_for, is_worth_showing, vary
from helpers import EFFECTS, eventually, flat


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("effect", EFFECTS)
def test_every_variation_is_valid_and_leaves_what_is_locked(effect, classic):
    scene = load(effect, classic=classic).scene
    donors, locked, changed = donors_for(scene.definition), set(list(scene.values)[::2]), set()
    for seed in range(40):
        values = vary(scene, donors, seed / 39, locked, Random(seed))
        changed |= scene.changed(values, LIBRARY).tweaks.keys()
    assert changed and not changed & locked


def test_a_greater_distance_strays_further_and_the_users_own_image_and_keys_stay(write):
    preset = 'effect = "marble"\nparams.texture = "text:HI"\nkeys.zoom = [[0, 1], [2, 3]]'
    scene = load(write("a.toml", preset)).scene
    near, far = (
        [vary(scene, donors_for(scene.definition), distance, (), Random(seed)) for seed in range(30)]
        for distance in (0, 1)
    )
    assert not any(values.keys() & {"texture", "zoom"} for values in far)
    assert np.std([values["strength"] for values in far]) > 2 * np.std(
        [values["strength"] for values in near]
    )


def test_black_blown_out_flat_and_alike_pictures_are_left_out():
    def stripes(colour, period=16, shift=0):
        wave = (np.arange(256) + shift) // period % 2
        return np.broadcast_to(wave[:, None] * np.array([*colour, 255]), (144, 256, 4)).astype(np.uint8)

    present = stripes((200, 90, 30))
    unwanted = (
        stripes((9, 9, 9)),
        stripes((255, 255, 255)),
        np.full_like(present, 128),
        stripes((200, 90, 30), shift=2),
    )
    assert not any(is_worth_showing(picture, [present], 0.5) for picture in unwanted)
    assert is_worth_showing(stripes((30, 90, 200)), [present], 0.5)


def test_a_users_own_shader_gets_a_grid_with_no_black_in_it(write):
    inputs = [
        {"NAME": "light", "TYPE": "float", "DEFAULT": 0.6, "MAX": 1},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.2, 0, 1]},
    ]
    shader = write(
        "a.fs", flat("light * tint.rgb * step(0.5, fract(4.0 * isf_FragNormCoord.x)), 1", INPUTS=inputs)
    )
    with closing(VariationSearch(seed=1)) as search:
        search.begin(load(shader).scene)
        eventually(lambda: search.update() or not search.is_busy)
    assert len(search.found) > GRID // 2 and all(found.picture[..., :3].max() > 80 for found in search.found)
