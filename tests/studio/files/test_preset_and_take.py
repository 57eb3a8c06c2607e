import json

import numpy as np
import pytest

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import load
from helpers import FIXTURES, save_preset

PRESET, TAKE = FIXTURES / "version1.toml", FIXTURES / "version1.jsonl"


def contents(path):
    show = load(path)
    scene = show.scene
    return scene.definition.effect, scene.definition.look, scene.seed, show.size, scene.tweaks, show.events


def test_a_version_1_preset_opens_whole():
    params = {
        "texture": "bricks",
        "palette": tuple(
            tuple(byte / 255 for byte in bytes.fromhex(code)) for code in ("120a07", "a56a38", "f7e6c2")
        ),
        "edges": "mirror",
        "speed": 2,
        "sides": 5,
        "fog_colour": (1, 136 / 255, 0),
        "light_colour": (1, 0.5, 0.25),
    }
    assert contents(PRESET) == ("tunnel", "hd", 7, (320, 180), params, ())


def test_a_version_1_take_is_the_same_as_performing_it(fx, still):
    smoke = fx("smoke", size=(96, 54), seed=3, params={"autopilot": False, "palette": "ember"})
    smoke.pointer(0.2, 0.8)
    smoke.advance(0.1)
    smoke.pointer(0.25, 0.75, down=True)
    smoke.advance(0.15)
    smoke.set(swirl=0.5, background="#001020")
    smoke.advance(0.05)
    smoke.pointer(0.5, 0.7, down=True)
    smoke.advance(0.1)
    smoke.pointer(0.7, 0.8)
    smoke.advance(0.1)
    assert load(TAKE).length == SECOND // 2
    assert np.array_equal(still(TAKE, 0.5), smoke.read())


@pytest.mark.parametrize("file", [PRESET, TAKE])
def test_a_bom_crlf_and_blank_lines_change_nothing(write, file):
    windows = write(file.name.upper(), "\ufeff" + file.read_text().replace("\n", "\r\n\r\n"))
    assert contents(windows) == contents(file)


@pytest.mark.parametrize(
    "colour", ['"#ff8800"', '"#F80"', '"ff8800"', "[255, 136, 0]", f"[1, {136 / 255}, 0]", '"255, 136, 0"']
)
def test_colours_as_people_write_them(write, colour):
    preset = write("a.toml", f'effect = "trails"\nparams.background = {colour}')
    assert load(preset).scene["background"] == (1, 136 / 255, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('effect = "smoke"\nsead = 1', "unknown key 'sead'; did you mean 'seed'"),
        ('effect = "smoke"\nswirl = 1', r"'swirl'.*\[params\]"),
        ('version = 4\nnew_key = 1\neffect = "smoke"', "version 4"),
        ("seed = 1", "effect"),
        ('effect = "smoke"\n[params]\nswril = 1', "did you mean 'swirl'"),
        ('effect = "smoke"\n[params]\nswirl = nan', "swirl: expected a finite number"),
        ('effect = "smoke"\n[params]\nbackground = #ff8800', "line 3"),
        ('effect = "smoke"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_preset_gets_a_message_that_names_the_cause(write, text, message):
    with pytest.raises(InputError, match=rf"a\.toml.*{message}"):
        load(write("a.toml", text))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('{"t": 2}\n{"t": 1}\n', ":3: .*earlier"),
        ('{"t": 1, "sett": {}}\n', ":2: .*'set'"),
        ('{"t": 1, "set": {"swirl": 9}}\n', ":2: swirl"),
        ('{"t": 1, "pointer": [1]}\n', ":2: a pointer"),
        ('{"t": 1, \n{"t": 2}\n', ":2: not valid JSON"),
        ('{"pointer": [0, 0]}\n', ":2: .*needs a time"),
    ],
)
def test_a_wrong_take_names_its_line(write, lines, message):
    with pytest.raises(InputError, match=message):
        load(write("a.jsonl", '{"effect": "smoke"}\n' + lines))


def test_a_take_cut_off_anywhere_in_its_events_opens(write):
    text, whole = TAKE.read_text(), load(TAKE).events
    for length in range(text.index("\n"), len(text)):
        events = load(write("cut.jsonl", text[:length])).events
        assert events == whole[: len(events)] and len(events) >= text[:length].count("\n") - 1


def test_options_override_the_file():
    show = load(TAKE, seed=9, size="4k", params={"swirl": "2"})
    assert (show.scene.seed, show.size, show.scene["swirl"], show.scene["autopilot"]) == (
        9,
        (3840, 2160),
        2,
        False,
    )
    assert not any("swirl" in (event.values or {}) for event in show.events)


def test_the_other_look_keeps_what_fits_it(write):
    assert load(PRESET, classic=True).scene.values == {"texture": "bricks", "speed": 2, "spin": 1}
    classic = write("a.toml", 'effect = "marble"\nclassic = true\nparams.row_mask = 255')
    assert [load(classic, classic=flag).scene.definition.look for flag in (None, False)] == ["classic", "hd"]


def test_a_layer_from_the_options_keeps_clear_of_those_that_a_take_adds_and_removes(fx, write):
    theirs = [{"name": "text", "effect": "text:TAKE"}]
    adding = [{"effect": "marble"}, {"t": 1, "set": {"scene.layers": theirs, "text.layer.opacity": 0.3}}]
    removing = [{"effect": "marble", "layers": theirs}, {"t": 1, "set": {"scene.layers": []}}]
    for lines, their_opacity in ((adding, 0.3), (removing, None)):
        take = write("a.jsonl", "\n".join(map(json.dumps, lines)))
        renderer = fx(take, size=(16, 9), layers=["text:MINE"], params={"text2.layer.opacity": 0.7})
        assert renderer.values["text2.layer.opacity"] == 0.7
        renderer.advance(2)
        assert renderer.values["text2.layer.opacity"] == 0.7
        assert renderer.values.get("text.layer.opacity") == their_opacity


def test_paths_are_relative_to_the_file(tmp_path, write):
    show = load("marble", params={"texture": str(tmp_path / "photos/é.jpg")})
    save_preset(preset := write("looks/a.toml", ""), show)
    assert '"../photos/é.jpg"' in preset.read_text(encoding="utf-8")
    assert load(preset).scene.tweaks == show.scene.tweaks
    assert contents(
        write("looks/b.toml", "effect = 'marble'\nparams.texture = '..\\photos\\é.jpg'")
    ) == contents(preset)


@pytest.mark.parametrize(
    "definition",
    [LIBRARY.find_definition(one, name) for one in BUILT_IN_EFFECTS for name in ("hd", "classic")],
)
def test_every_value_survives_being_typed_and_stored(definition):
    for name, value in definition.defaults.items():
        param = definition.params[name]
        assert (
            param.parse(param.text(value)) == param.parse(json.loads(json.dumps(param.plain(value)))) == value
        )


def test_names_in_any_case_and_numbers_in_quotes(write):
    typed = write("a.toml", 'effect = " Tunnel"\nseed = "7"\n[params]\ntexture = "Bricks"\nspeed = "2"')
    assert contents(typed) == ("tunnel", "hd", 7, None, {"texture": "bricks", "speed": 2}, ())


def test_every_value_that_a_release_took_is_still_taken():
    for line in (FIXTURES / "released_values.jsonl").read_text().splitlines():
        released = json.loads(line)
        for value in released["values"]:
            show = load(
                released["effect"], classic=released["look"] == "classic", params={released["name"]: value}
            )
            assert show.scene.find(released["name"])[1].kind == released["type"]


def test_a_version_2_preset_and_take_open_whole(fx):
    """Both were written by that release."""
    tweaks = load(FIXTURES / "version2.toml").scene.tweaks
    assert tweaks.keys() == {"zoom", "scene.layers", "text.layer.opacity"}
    assert (tweaks["zoom"].formula, tweaks["text.layer.opacity"]) == ("value + bass", 0.5)
    (renderer := fx(FIXTURES / "version2.jsonl")).advance(1)
    assert renderer.scene.definition.effect == "tunnel" and "text" in renderer.scene.parts
    assert [renderer.live(address) for address in ("fov", "show.master")] == [90, 0.5]
