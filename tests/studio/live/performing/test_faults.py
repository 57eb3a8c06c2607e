"""Ways in which an edit lands on the wrong scene, or cannot be undone."""

from contextlib import closing

import pytest

from demofx import InputError
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.editing import add_entry, choose_preset, reset
from demofx.studio.live.performing.incoming import drop
from demofx.studio.live.performing.transport import Transport
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.show_params import SHOW_LAYERS
from helpers import flat

pytestmark = pytest.mark.xfail(strict=True, raises=AssertionError)


@pytest.fixture
def booth(start):
    with closing(Booth(start("marble", "marble"))) as booth:
        booth.session.paused = True
        yield booth


def previewed(booth):
    booth.preview.prepare(2)
    booth.update()
    return booth.preview.session


def test_the_preview_shows_the_shows_own_layers(booth):
    add_entry(booth.session, SHOW_LAYERS, "text:HI")
    assert previewed(booth).show.parameters.parts


def test_a_pad_on_undo_leaves_the_air_alone(booth):
    booth.session.set({"zoom": 2})
    previewed(booth).set({"zoom": 3})
    Transport(booth).press("undo")
    assert booth.session.scene["zoom"] == 2


def test_go_keeps_the_previews_history(booth):
    previewed(booth).set({"zoom": 3})
    booth.preview.go()
    booth.update()
    assert booth.can_undo


def test_the_shows_layers_are_undone_from_any_scene(booth):
    add_entry(booth.session, SHOW_LAYERS, "text:HI")
    booth.session.cue(2)
    assert booth.can_undo


def test_a_dropped_scene_can_be_undone(booth, write):
    drop(booth, write("a.fs", flat("1")))
    assert booth.can_undo


def test_a_dropped_scene_is_not_lost_without_a_question(booth, write):
    drop(booth, write("a.fs", flat("1")))
    try:
        drop(booth, write("set/b.fs", flat("1")).parent)
    except InputError:
        return
    raise AssertionError


def test_a_look_keeps_what_the_user_added(booth):
    add_entry(booth.session, LAYERS, "text:HI")
    choose_preset(booth.session, BUILT_IN_SCENES["geode"])
    assert "text" in booth.session.scene.parts


def test_a_look_replaces_what_the_last_one_brought(booth):
    choose_preset(booth.session, BUILT_IN_SCENES["stained"])
    choose_preset(booth.session, "lava")
    assert not booth.session.scene.parts


def test_a_scenes_name_follows_its_preset(booth):
    choose_preset(booth.session, "lava")
    reset(booth.session)
    assert booth.session.scene.tweaks or booth.session.bank.slots[1].name != "lava"
