"""OSC on a real socket, and MIDI on a real JACK port."""

import socket
import time
from contextlib import closing

import pytest
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder, build_msg

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.effect.colours import PALETTES
from demofx.studio import limits
from demofx.studio.live.panel.modulation_menu import SOURCES, Recipe, recipe_of
from demofx.studio.live.performing.tempo import ClockFollower, Tapper
from demofx.studio.live.remote.midi import Midi, read_bindings
from demofx.studio.live.remote.midi_port import MidiPort
from demofx.studio.live.remote.osc import OscListener, parse_address
from demofx.studio.opening.overrides import load
from demofx.studio.show.faders import Span
from demofx.studio.show.setting import Setting
from helpers import eventually, flat, free_port, isf


@pytest.fixture
def send(session):
    """Sends messages in one bundle, so that they arrive between the same two frames."""
    port = free_port()
    with (
        closing(OscListener("127.0.0.1", port, lambda: None)) as osc,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):

        def send_and_deliver(*messages):
            bundle = OscBundleBuilder(IMMEDIATELY)
            for message in messages:
                bundle.add_content(build_msg(*message))
            sender.sendto(bundle.build().dgram, ("127.0.0.1", port))
            eventually(lambda: osc.deliver(session.performance))
            return osc

        yield send_and_deliver


@pytest.mark.parametrize("kind", ["event", "bool"])
def test_a_buttons_press_and_release_between_two_frames_is_seen(session, send, write, kind):
    body = "void main() { gl_FragColor = vec4(flash); }"
    session.run("open", write("a.fs", isf(body, INPUTS=[{"NAME": "flash", "TYPE": kind}])))
    osc, seen = send(("/param/flash", 1.0), ("/param/flash", 0.0)), []
    for _ in range(2):
        session.advance(1 / 60)
        seen.append(session.renderer.read()[0, 0, 0])
        osc.deliver(session.performance)
    assert seen == [255, 0]


def test_a_button_may_have_the_scene_in_its_address(session, send):
    session.paused = True
    send(("/scene/4", 1.0), ("/scene/4", 0.0))
    eventually(lambda: session.work_ahead(True) or session.show.current == 4)
    assert not send(("/scene/1", 0.0)).refusal and not session.cueing.coming and session.show.current == 4
    assert "no scene 9" in send(("/scene/9", 1.0)).refusal


def test_values_that_follow_an_effect_wait_for_it_and_the_master_does_not(session, send):
    session.paused = False
    osc = send(("/effect", "marble"), ("/preset", "sky"), ("/param/speed", 0.25), ("/master", 0.5))
    assert session.show.parameters["master"] == 0.5 and not session.scene.tweaks
    while session.cueing.chosen:
        session.cueing.work_ahead(has_time_to_spare=True)
    osc.deliver(session.performance)
    assert (
        session.scene.definition.effect == "marble"
        and session.scene["speed"] == 0.25
        and session.scene["depth"]
    )


@pytest.mark.parametrize("channels", [[255, 136, 0], [255.0, 136.0, 0.0], [300, 136.0001, -4]])
def test_osc_reads_a_colour_as_set_does(session, send, channels):
    send(("/param/background", channels))
    assert session.renderer.values["background"] == pytest.approx((1, 136 / 255, 0), abs=1e-5)


def test_failures_during_an_osc_change_are_logged(session, send, tmp_path, monkeypatch, caplog):
    session.start_take(tmp_path / "a.jsonl")
    monkeypatch.setattr(limits, "TAKE_BYTES", 0)
    for _ in range(2):
        osc = send(("/param/waves", 2), ("/param/palette", "embre"))
    session.renderer.advance(0.5)  # moves are written twice a second
    session.step()
    assert session.renderer.values["waves"] == 2 and not session.recorder and "'ember'" in osc.refusal
    assert [record.levelname for record in caplog.records] == ["WARNING", "ERROR"]


def test_a_refusal_goes_once_its_address_is_taken(send):
    assert "'ember'" in send(("/param/palette", "embre"), ("/param/waves", 2)).refusal
    assert not send(("/param/palette", "ember")).refusal
    assert send(("/fader/fov", 0.5)).refusal.endswith("unknown parameter 'fov'")


def test_a_float_is_kept_as_it_was_typed(session, send):
    send(("/param/speed", 0.15))
    assert session.scene["speed"] == 0.15


def test_osc(session, send, write):
    send(
        ("/param/waves", 99.0),
        ("/param/background", [2.0, 0.5, -1.0]),
        ("/param/fade", float("nan")),
        ("/param/flow", 1),
        ("/param/flow", 0),
    )
    assert session.scene.tweaks == {"waves": 12, "background": (1, 0.5, 0), "flow": 0}
    send(("/effect", "smoke"), ("/preset", "fire"), ("/param/view", 1))
    assert session.renderer.values["view"] == "wind" and session.renderer.values["cooling"] > 0

    session.run("effect", "marble")
    session.run("classic")
    file = str(write("a.toml", 'effect = "marble"'))
    send(("/effect", file), ("/preset", file), ("/param/texture", file), ("/param/row_mask", 300))
    assert (session.scene.definition.effect, session.scene.tweaks) == ("marble", {"row_mask": 255})


def test_osc_listens_on_loopback_unless_a_host_is_named():
    assert parse_address("9000") == ("127.0.0.1", 9000) and parse_address("localhost:9") == ("localhost", 9)


def test_an_ordinary_fader_moves_any_value(session, send):
    session.run("effect", "tunnel")
    session.run("set", {"texture": "text:HI"})
    send(
        ("/fader/fov", 0.5),
        ("/fader/sides", 1.0),
        ("/fader/torches", 1.0),
        ("/fader/fog_colour/1", 1.0),
        ("/fader/colours", 1.0),
        ("/fader/exposure", 0.5),
        ("/master", 0.25),
        ("/fader/texture.position", [0.25, 0.75]),
    )
    scene = session.scene
    assert [scene["fov"], scene["sides"], scene["torches"], scene["fog_colour"][1]] == [80, 16, True, 1]
    assert scene["colours"] == scene.definition.params["colours"].options[-1]
    assert scene["exposure"] == 0.63246  # the root of 0.1 x 4, as short as a preset has it
    assert session.show.parameters["master"] == 0.25 and scene["texture.position"] == (0.25, 0.75)


def test_a_fader_is_rounded_by_its_span_and_not_by_its_value():
    assert [Span(1000, 1001, False).value_at(at) for at in (0, 1 / 3, 1)] == [1000, 1000.3333, 1001]
    assert Span(0, 0.001, False).value_at(1 / 3) == 0.0003333


def test_osc_has_presets_by_number_scenes_and_the_transport(session, send, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    send(("/preset", 4), ("/param/palette", 0), ("/pause", 0), ("/blackout", []))
    gold = load("trails", preset="gold", params={"palette": next(iter(PALETTES))}).scene
    assert not session.scene.changes_from(gold)
    assert not session.paused and not session.renderer.read()[..., :3].any()
    session.advance(0.05)
    send(("/restart", 1.0), ("/restart", 0.0), ("/pause", 1), ("/scene", 1), ("/scene", 0), ("/record", 1))
    assert (session.renderer.time, session.show.current) == (0, 1) and session.recorder
    send(("/record", 0))
    assert not session.recorder and len(list(tmp_path.glob("*.jsonl"))) == 1


def test_no_osc_message_can_name_a_file(session, send, write):
    session.run("effect", "smoke")
    file = str(write("a.fs", flat("1")))
    send(("/param/emitter", "text:HI"))
    before = session.show
    for address in ("emitter", "emitter.font", "emitter.preset", "show.transition", "scene.layers", "preset"):
        assert address in send((f"/param/{address}", file)).refusal
    assert session.show is before and before.scene["emitter"] == "text:HI"


def test_taps_set_the_tempo_and_the_beat():
    tapper = Tapper()
    assert tapper.tap(3.0, 6.3) == {"show.beat": 6}
    values = [tapper.tap(10 + 0.4 * tap + 0.01 * (tap % 2), 7.8) for tap in range(6)][-1]
    assert values["show.bpm"] == pytest.approx(150, abs=0.5) and values["show.beat"] == 8


def test_doubling_and_resync_leave_no_jump_but_the_one_asked_for(start, write):
    session = start(write("a.fs", flat("1")), bpm=60)
    signals = session.renderer.player.signals
    session.renderer.advance(2.25)
    session.run("double")
    session.renderer.advance(0.5)
    assert (signals.bpm, signals.beat_at(session.renderer.time)) == (120, 3.25)
    session.run("resync")
    assert signals.beat_at(session.renderer.time) == 4


def test_the_beat_follows_a_midi_clock_with_few_events(fx, write):
    renderer, follower, events = fx(write("a.fs", flat("1")), size=(4, 4)), ClockFollower(), 0
    for _ in range(600):
        renderer.advance(1 / 60)
        beats = 17.3 + renderer.time / SECOND * 128 / 60
        if values := follower.follow(beats, 127.5, renderer.player.signals, renderer.time):
            renderer.set(values)
            events += 1
    assert renderer.player.signals.beat_at(renderer.time) == pytest.approx(beats, abs=0.02) and events < 25


@pytest.mark.parametrize("source", SOURCES.values())
def test_the_panels_menu_writes_formulas_that_it_can_read_back(session, source):
    for recipe in (Recipe(source, 0.25), Recipe(source, -1e-5, 0.3)):
        session.run("set", {"speed": recipe.formula})
        assert recipe_of(session.scene.motions["speed"].formula.text) == recipe


@pytest.fixture
def midi(jack, session, tmp_path):
    with closing(MidiPort(None, lambda: None)) as port:
        midi, controller = (
            Midi(port, tmp_path / "new/midi.toml", session.performance, True),
            jack.plug("desk"),
        )
        eventually(lambda: port.connected)

        def play(*messages):
            """A last message, on a control of its own, shows that all have come."""
            marker = 1 - session.show.parameters["cc127"]
            controller.send(*messages, [0xB0, 127, round(127 * marker)])
            eventually(lambda: [midi.deliver(), session.show.parameters["cc127"] == marker][1])
            midi.deliver()

        midi.play, midi.controller = play, controller
        yield midi


def test_a_knob_is_learnt_and_saved_and_takes_over_without_a_jump(midi, session):
    midi.learning = "tangle"
    midi.controller.send([0xB0, 7, 0])
    eventually(lambda: midi.deliver() and not midi.learning)
    seen = []
    for position in (10, 40, 70, 127, 0):
        midi.play([0xB0, 7, position])
        seen.append(session.scene["tangle"])
    assert seen == [0.5, 0.5, round(70 / 127, 4), 1, 0] and read_bindings(midi.file) == {"ch1_cc7": "tangle"}
    session.run("set", {"tangle": 0.9})
    midi.play([0xB0, 7, 20])
    assert session.scene["tangle"] == 0.9


@pytest.mark.slow
def test_a_pad_gives_a_number_back_when_it_is_let_go(midi, session):
    midi.bind("note60", "tangle")
    seen = []
    for message in ([0x90, 60, 127], [0x80, 60, 0]):
        midi.play(message)
        seen.append(session.scene["tangle"])
    assert seen == [1, 0.5]


@pytest.mark.slow
def test_pads_choose_scenes_and_press_buttons_and_formulas_read_any_control(midi, session):
    midi.bind("note36", "/scene/1")
    midi.bind("note37", "/blackout")
    midi.bind("cc1", "no_such_value_here")
    midi.play([0x90, 36, 100], [0x80, 36, 0], [0x90, 37, 1], [0x80, 37, 0], [0xB0, 1, 127], [0x90, 60, 127])
    assert session.scene.definition.effect == "marble" and session.show.parameters["blackout"]
    session.run("set", {"speed": "2 * cc(1) + note(60) + note(36)"})
    assert session.renderer.live("speed") == 3


@pytest.mark.parametrize("text", ["cc7 = 3", 'cc128 = "speed"', 'ch17_cc1 = "speed"', "oops"])
def test_a_wrong_bindings_file_is_named(write, text):
    with pytest.raises(InputError, match=r"midi\.toml"):
        read_bindings(write("midi.toml", text))


def test_values_that_follow_an_effect_wait_for_its_beat_too(session, send):
    session.paused = False
    session.run("set", {"show.on_beat": True})
    session.advance(0.05)
    osc = send(("/effect", "marble"), ("/param/speed", 0.25))
    while session.cueing.coming:
        session.cueing.work_ahead(has_time_to_spare=True)
        session.advance(0 if session.cueing.chosen else 0.05)
        osc.deliver(session.performance)
    assert (session.scene["speed"], session.show.scenes[4]["speed"]) == (0.25, 0.5)


@pytest.mark.slow
def test_a_pad_gives_back_keys_and_outlasts_a_change_of_scene(midi, session):
    session.run("set", {"tangle": Setting(keyframes=[[0, 0.1], [9, 0.2]])})
    before = session.scene
    midi.bind("note60", "tangle")
    midi.bind("note61", "show.master")
    midi.play([0x90, 60, 127], [0x90, 61, 10])
    session.run("scene", 1)
    midi.play([0x80, 60, 0], [0x80, 61, 0])
    assert session.show.parameters["master"] == 1
    session.run("scene", 4)
    midi.deliver()
    assert not session.scene.changes_from(before)


def learn(midi, target, *messages):
    midi.learning = target
    midi.controller.send(*messages)
    eventually(lambda: midi.deliver() and not midi.learning)
    midi.play()


@pytest.mark.slow
def test_pads_of_one_note_on_several_channels_are_apart_and_a_plain_binding_takes_the_rest(midi, session):
    midi.bind("note53", "/scene/4")
    for channel in (0, 1):
        learn(midi, f"/scene/{channel + 1}", [0x90 + channel, 53, 127], [0x80 + channel, 53, 0])
    assert read_bindings(midi.file) == {
        "note53": "/scene/4",
        "ch1_note53": "/scene/1",
        "ch2_note53": "/scene/2",
    }
    for channel, scene in ((1, 2), (0, 1), (7, 4)):
        midi.play([0x90 + channel, 53, 127], [0x80 + channel, 53, 0])
        assert session.show.current == scene


@pytest.mark.slow
def test_a_button_that_sends_127_and_0_toggles_a_switch_and_one_that_latches_sets_it(midi, session):
    learn(midi, "show.on_beat", [0xB0, 64, 127], [0xB0, 64, 0])
    learn(midi, "show.blackout", [0xB0, 65, 127])
    assert read_bindings(midi.file) == {"ch1_button64": "show.on_beat", "ch1_cc65": "show.blackout"}
    time.sleep(1)
    seen = []
    for latched in (127, 0, 127):
        midi.play([0xB0, 64, 127], [0xB0, 64, 0], [0xB0, 65, latched])
        seen.append((session.show.parameters["on_beat"], session.show.parameters["blackout"]))
    assert seen == [(True, True), (False, False), (True, True)]


@pytest.mark.parametrize("route", ["param", "fader"])
def test_osc_takes_its_own_colour_type(session, route):
    def sent(name, *colours):
        builder = OscMessageBuilder(f"/{route}/{name}")
        for colour in colours:
            builder.add_arg(colour, "r")
        sender.sendto(builder.build().dgram, ("127.0.0.1", port))
        eventually(lambda: osc.deliver(session.performance))
        return session.scene[name]

    with (
        closing(OscListener("127.0.0.1", port := free_port(), lambda: None)) as osc,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):
        assert sent("background", 0xFF8800FF) == (1, 136 / 255, 0)
        assert sent("palette", 0x000000FF, 0x0000FFFF) == ((0, 0, 0), (0, 0, 1))


def test_a_binding_to_nothing_is_told_once_with_the_mend(midi, caplog):
    for control, target in {"cc7": "tangel", "cc8": "zoom"}.items():
        midi.bind(control, target)
    for position in (10, 20):
        midi.play([0xB0, 7, position], [0xB0, 8, position])
    (told,) = (one for one in caplog.messages if "nothing" in one)
    assert all(word in told for word in ("cc7", "tangle", "midi.toml"))


@pytest.mark.slow
def test_a_knob_on_the_morph_takes_over_from_where_that_is(midi, session):
    session.run("set", {"tangle": 1})
    session.run("remember")
    session.run("set", {"tangle": 0})
    midi.bind("cc9", "/morph")
    seen = []
    for position in (100, 0, 127):
        midi.play([0xB0, 9, position])
        seen.append(session.scene["tangle"])
    assert seen == [0, 0, 1]
