"""With one document, history and table of commands, an edit lands where it was meant, and can be undone."""

import random
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio.live.performing.commands import COMMANDS, KEYS, Sender
from demofx.studio.live.performing.document import SET
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.request import Request
from demofx.studio.live.performing.session import Session
from demofx.studio.live.remote.osc_addresses import carry_out
from demofx.studio.live.user_folders import presets_folder
from demofx.studio.opening.library import presets_of
from demofx.studio.opening.overrides import load
from demofx.studio.presets import preset_of
from demofx.studio.show.edits import edits_between, is_as
from demofx.studio.show.layers import FILTERS, LAYERS
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.show_params import SHOW_LAYERS
from helpers import flat, kick_track
from sessions import names, on_scene, performed, settle

KNOBS = [
    {"NAME": "red", "TYPE": "float", "MAX": 1},
    {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 0, 1]},
]


@pytest.fixture
def session(start):
    session = start("marble", "marble")
    session.paused = True
    return session


def scene(session, number):
    return session.slot(session.document.numbered(number).id).scene


def layers(holder):
    return [entry.name for stack in (LAYERS, FILTERS) for entry in holder.stacks[stack]]


def test_no_two_commands_share_a_key_and_each_that_users_meet_has_help():
    assert len(KEYS) == sum(bool(command.key) for command in COMMANDS.values())
    assert all(command.help for command in COMMANDS.values() if command.key or command.takes)


def test_an_edit_that_began_on_one_scene_stays_there_through_a_cut(session):
    held = session.on_air.id
    session.run("set", {"zoom": 2}, slot_id=held)
    session.run("next")
    session.run("set", {"zoom": 3}, slot_id=held)
    assert (scene(session, 1)["zoom"], session.scene.tweaks) == (3, {})


def test_the_shows_layers_are_in_the_preview_and_go_on_the_air_with_its_scene(session):
    session.run("add_layer", SHOW_LAYERS, "text:ON")
    session.run("prepare", 2)
    assert layers(session.preview.player.show.parameters) == ["text"]
    on_air, unedited = session.renderer.read(), session.preview.renderer.read()
    session.run("set", {"text.words": "NEXT"})
    session.run("add_layer", SHOW_LAYERS, "tiles")
    settle(session)
    assert session.show.parameters["text.words"] == "ON" and layers(session.show.parameters) == ["text"]
    assert not np.array_equal(session.preview.renderer.read(), unedited)
    carry_out(session.performance, "/param/text.layer.opacity", [0.5])
    assert (
        session.show.parameters["text.layer.opacity"]
        == session.preview.parameters["text.layer.opacity"]
        == 0.5
    )
    session.run("go")
    settle(session)
    assert session.show.parameters["text.words"] == "NEXT" and layers(session.show.parameters) == [
        "text",
        "tiles",
    ]
    assert not np.array_equal(session.renderer.read(), on_air)


def test_the_shows_layers_from_a_preview_that_is_closed_stay_off_the_air_until_they_are_asked_for(session):
    session.run("prepare", 2)
    session.run("add_layer", SHOW_LAYERS, "text:HI")
    session.run("close_preview")
    assert not session.show.parameters.parts and not session.document.parameters.parts
    session.run("undo")
    assert layers(session.show.parameters) == ["text"]


@pytest.mark.parametrize("sender", [Sender.MIDI, Sender.OSC, Sender.KEY])
def test_undo_from_anywhere_works_on_the_preview_and_leaves_the_air_alone(session, sender):
    session.run("set", {"zoom": 2})
    session.run("prepare", 2)
    session.run("set", {"zoom": 3})
    session.run("undo", sender=sender)
    with pytest.raises(InputError, match="nothing to undo"):
        session.run("undo", sender=sender)
    assert (session.scene["zoom"], scene(session, 2)["zoom"]) == (2, 1)


def test_go_keeps_the_previews_history_and_redo_goes_forwards(session):
    session.run("prepare", 2)
    session.run("set", {"zoom": 3})
    session.run("set", {"polish": 0.1})
    session.run("go")
    settle(session)
    seen = []
    for command in ("undo", "undo", "redo", "redo"):
        session.run(command)
        seen.append(sorted(session.scene.tweaks))
    assert session.show.current == 2 and seen == [["zoom"], [], ["zoom"], ["polish", "zoom"]]


def test_two_knobs_that_move_together_are_two_steps_and_a_new_edit_ends_redo(session):
    for value in (0.1, 0.2, 0.3):
        for name in ("polish", "veins"):
            session.run("set", {name: value})
    session.run("undo")
    session.run("undo")
    assert not session.scene.tweaks and not session.history.unsaved
    session.run("set", {"zoom": 2})
    with pytest.raises(InputError, match="nothing to redo"):
        session.run("redo")


def test_the_shows_layers_are_undone_from_any_scene(session):
    session.run("add_layer", SHOW_LAYERS, "text:HI")
    session.run("set", {"show.master": 0.5})
    session.run("next")
    session.run("undo")
    assert not session.show.parameters.parts and session.show.parameters["master"] == 0.5


def test_a_dropped_scene_can_be_undone_and_is_not_lost_without_a_question(session, write):
    session.run("open", write("a.fs", flat("1")))
    with pytest.raises(InputError, match="not saved"):
        session.run("open", write("set/b.fs", flat("1")).parent)
    session.run("prepare", 2)
    with pytest.raises(InputError, match="off the air"):
        session.run("undo")
    session.run("close_preview")
    session.run("undo")
    assert (names(session), session.show.current) == (["marble", "marble"], 1)
    session.run("redo")
    assert names(session)[2] == "a"


def test_a_preset_replaces_what_the_last_brought_and_keeps_what_the_user_added(session):
    session.run("add_layer", LAYERS, "trails", {"waves": 2})
    session.run("add_layer", FILTERS, "vignette")
    seen = []
    for preset in (BUILT_IN_SCENES["stained"], "lava", BUILT_IN_SCENES["halo"], "glacier"):
        session.run("preset", preset)
        seen.append(layers(session.scene))
        assert session.scene["trails.waves"] == 2
    users = ["trails", "vignette"]
    assert seen == [["trails", "kaleidoscope", "vignette"], users, ["trails2", *users], users]


def test_a_logo_that_was_saved_with_a_preset_is_still_the_users(session, tmp_path):
    session.run("add_layer", LAYERS, "text:HI")
    session.run("save_preset", saved := tmp_path / "mine.toml")
    for preset in ("lava", saved, "sky"):
        session.run("preset", preset)
        assert layers(session.scene) == ["text"]


@pytest.mark.slow
def test_a_scene_can_go_on_every_preset_in_turn_and_is_then_just_that(session):
    presets = [
        path for effect in ("marble", "tunnel", "smoke", "trails") for path in presets_of(effect).values()
    ]
    session.run("next")
    for path in sorted(
        [*presets, *BUILT_IN_SCENES.values()], key=lambda path: load(path).scene.definition.effect
    ):
        on_scene(session, 2, "preset", path)
        assert is_as(session.scene, load(path).scene) and is_as(session.scene, preset_of(session.scene)), path


def test_a_scenes_name_and_its_reset_follow_its_preset(session):
    seen = []
    for command in (
        ("preset", "lava"),
        ("set", {"zoom": 3}),
        ("reset",),
        ("preset", "sky"),
        ("undo",),
        ("preset", "default"),
    ):
        session.run(*command)
        seen.append((session.on_air.name, is_as(session.scene, preset_of(session.scene))))
    assert [name for name, _ in seen] == ["lava", "lava", "lava", "sky", "lava", "marble"]
    assert [is_unchanged for _, is_unchanged in seen] == [True, False, True, True, True, True]
    session.run("rename", "opener")
    session.run("preset", "ink")
    assert session.on_air.name == "opener"


@pytest.mark.parametrize("name", ["logo.png", "logo.jpg"])
@pytest.mark.parametrize("stack", [LAYERS, SHOW_LAYERS])
def test_a_logo_arrives_at_a_modest_size(session, tmp_path, stack, name):
    Image.new("RGB", (8, 8), "red").save(logo := tmp_path / name)
    session.run("add_layer", stack, logo)
    assert session.renderer.live("logo.layer.size") < 0.5


def test_a_scenes_logo_leaves_the_shows_logo_of_that_name_alone(session, tmp_path):
    Image.new("RGB", (8, 8), "red").save(logo := tmp_path / "logo.png")
    session.run("add_layer", SHOW_LAYERS, logo, {"layer.size": 0.1})
    session.run("add_layer", LAYERS, logo, {"layer.size": 0.2})
    assert (session.show.parameters["logo.layer.size"], session.scene["logo.layer.size"]) == (0.1, 0.2)


def test_the_morph_blends_numbers_and_colours_and_a_take_has_it(start, fx, tmp_path):
    session = start("marble", preset="lava")
    goal = session.scene
    session.run("remember")
    session.run("preset", "gilded")
    before, pictures = session.scene, {}
    session.start_take(take := tmp_path / "a.jsonl")
    for position in (0.25, 0.75, 1, 0):
        carry_out(session.performance, "/morph", [position])
        session.advance(0.05)
        pictures[session.renderer.time - 1] = session.scene
        assert session.scene["zoom"] == pytest.approx(
            before["zoom"] + position * (goal["zoom"] - before["zoom"])
        )
    quarter, _, whole, back = pictures.values()
    assert (
        is_as(whole, goal)
        and is_as(back, before)
        and quarter["palette"] not in (before["palette"], goal["palette"])
    )
    session.end_take()
    replay = fx(take)
    for time, played in pictures.items():
        replay.advance_to(time)
        assert is_as(replay.scene, played)
    session.run("effect", "trails")
    settle(session)
    with pytest.raises(InputError, match="Remember"):
        session.run("morph", 0.5)


def test_a_plain_start_invites_and_a_song_then_starts_auto_with_every_scene(ctx, tmp_path, monkeypatch):
    monkeypatch.setattr("demofx.studio.live.performing.pace.Pace.expect", lambda *_: None)
    request = Request([], {})
    with performed(Session(ctx, request.openings(), (8, 8), 1, False)) as session:
        request.hand_to(performance := session.performance)
        assert performance.is_inviting and not session.renderer.sound
        session.run("open", kick_track(tmp_path / "a.wav", [0], 3))
        assert performance.director.is_on and not performance.is_inviting
        assert {*BUILT_IN_SCENES} < {*names(session)} and not session.history.unsaved
        session.run("set", {"swirl": 2})
        assert performance.director.waits_for == 30
        session.run("auto", True)
        assert performance.director.is_on and not performance.director.waits_for


def is_same_document(first, second):
    def outline(document):
        return [(slot.id, slot.name, slot.at, slot.fade, slot.transition) for slot in document.slots]

    return (
        outline(first) == outline(second)
        and all(is_as(one.scene, other.scene) for one, other in zip(first.slots, second.slots, strict=True))
        and not edits_between(first.parameters, second.parameters)
    )


def exhaust(session, direction):
    """Undo never touches what is out of sight, so this brings each scene on in turn."""
    session.run("close_preview")
    while slot := next(
        (slot for slot in session.document.slots if session.history.next_step(direction, [slot.id])), None
    ) or (session.performance.edited.next_step(direction) and session.on_air):
        session.run("scene", session.document.numbers[slot.id])
        settle(session, 0.05)
        session.run(direction)
        settle(session, 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_commands_are_all_undone_and_redone_and_none_off_the_air_reaches_it(
    ctx, write, tmp_path, seed
):
    dice = random.Random(seed)
    shaders = [
        write(f"{name}.fs", flat(f"red, {green}, tint.b, 1", INPUTS=KNOBS))
        for name, green in (("a", 0), ("b", 1))
    ]
    presets = [
        write("plain.toml", 'effect = "a.fs"\nparams.red = 0.5'),
        write("other.toml", 'effect = "b.fs"\nfilters = ["mirror"]\nlayers = ["logo.png"]'),
    ]
    Image.new("RGBA", (4, 4), (9, 9, 200, 100)).save(logo := tmp_path / "logo.png")
    show = write("show.toml", "fade = 0\n" + '[[scenes]]\neffect = "a.fs"\n' * 3)

    def a_number():
        return dice.randint(1, len(session.document.slots))

    def an_edit():
        stack = dice.choice([LAYERS, SHOW_LAYERS])
        return dice.choice(
            [
                ("set", {"red": dice.random()}),
                ("set", {"tint": [0, 0, dice.random()]}),
                ("set", {"show.logo.layer.opacity": dice.random()}),
                ("preset", dice.choice(presets)),
                ("add_layer", stack, logo),
                ("move_layer", stack, "logo", dice.choice([None, 1])),
                ("seed", dice.randrange(3)),
                ("open", logo),
                ("morph", dice.random()),
                ("rename", dice.choice(["", "mine"])),
                ("entrance", "fade", dice.choice(["", 0])),
                ("move", dice.choice([-1, 1])),
                ("add_scene", dice.choice(shaders)),
                *((name,) for name in ("reset", "remember", "duplicate", "remove", "undo", "undo", "redo")),
            ]
        )

    # Odd seeds run as a window does, where an image or a layer comes some frames later.
    warm_cache = (lambda *_: None) if seed % 2 else None
    with performed(Session(ctx, openings([str(show)], {}), (16, 9), 1, False, warm_cache)) as session:
        first, unseen_edits = session.document, 0
        for _ in range(120):
            cuts = [("scene", a_number()), ("next",), ("go",), ("close_preview",), ("open", shaders[1])]
            is_an_edit = dice.random() < 0.7
            name, *arguments = (
                an_edit() if is_an_edit else dice.choice([*cuts, *[("prepare", a_number())] * 5])
            )
            sender = dice.choice(list(Sender)[:5])
            is_for_the_preview = sender not in (Sender.OSC, Sender.MIDI) or name in ("undo", "redo", "open")
            if is_off_air := is_an_edit and is_for_the_preview and session.preview:
                settle(session, 0.05)
                session.performance.update()  # the preview may just have come on
                is_off_air, picture = bool(session.preview), session.renderer.read()
            with suppress(InputError):
                session.run(name, *arguments, sender=sender)
            if is_off_air or dice.random() < 0.5:
                settle(session, 0.05)
            else:
                session.performance.update()
            if is_off_air:
                unseen_edits += 1
                assert np.array_equal(session.renderer.read(), picture), (name, arguments)
        settle(session)
        exhaust(session, "redo")
        last = session.document
        exhaust(session, "undo")
        assert unseen_edits and not is_same_document(last, first)
        assert is_same_document(session.document, first) and SET not in session.history.unsaved
        exhaust(session, "redo")
        assert is_same_document(session.document, last)
        assert is_as(session.scene, session.on_air.scene) and session.renderer.time > SECOND


def test_a_reopened_show_knows_the_users_own_preset(session, start, tmp_path):
    presets_folder().mkdir(parents=True)
    session.run("set", {"zoom": 2})
    session.run("save_preset", own := presets_folder() / "violet wave.toml")
    session.run("save_show", tmp_path / "show.toml", False)
    session.performance.saver.update(waits=True)
    again = start(str(tmp_path / "show.toml"))
    assert again.scene.file == own and names(again)[0] == "violet wave"
    assert is_as(again.scene, preset_of(again.scene))
