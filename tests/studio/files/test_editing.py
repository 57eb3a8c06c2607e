"""Saving into a preset changes only what differs."""

import os
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demofx.studio.files.editing import write_preset
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import load, with_entry
from demofx.studio.show.layers import LAYERS
from demofx.studio.show.setting import Setting

COMMENTED = """# For the finale

version = 1
effect = "tunnel"
duration = 12  # a whole phrase
bpm = 128
preset = "inferno"

[params]
# or it blurs
speed = 2 # tuned
fog_colour = "orange"

[keys]
fov = [[0, 70], [4, 90]]  # opens up

# the title
[[layers]]
effect = "text:A"
opacity = 0.5 # faint

# the sponsor
[[layers]]
effect = "text:B"
# agreed by contract
params.colour = "red"
"""
INLINE = """effect = "marble"
layers = [
    # the title
    { effect = "text:A", opacity = 0.5 }, # faint
    "trails", # behind
]
"""


def saved(path, changes):
    """`changes` gives the new values for the scene. The file must then open as that."""
    scene = load(path).scene
    scene = scene.changed(changes(scene) if callable(changes) else changes, LIBRARY)
    write_preset(path, scene, LIBRARY)
    assert not load(path).scene.changes_from(scene) and not scene.changes_from(load(path).scene)
    return path.read_bytes().decode()


def swapped(scene):
    return {LAYERS: scene.stacks[LAYERS][::-1]}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_changed_value_is_written(write, line_end):
    path = write("a.toml", text := COMMENTED.replace("\n", line_end))
    assert saved(path, {}) == text
    changes = {"speed": 3, "text.layer.opacity": 0.25}
    assert saved(path, changes) == text.replace("speed = 2", "speed = 3.0").replace("0.5", "0.25")


def test_comments_move_with_their_layer_and_names_stay(write):
    text = saved(write("a.toml", COMMENTED), swapped)
    sponsor, title = text.split("\n\n")[-2:]
    assert sponsor.startswith('# the sponsor\n[[layers]]\neffect = "text:B"\n# agreed by contract\n')
    assert title.startswith('# the title\n[[layers]]\neffect = "text:A"\nopacity = 0.5 # faint\n')
    assert [layer["name"] for layer in tomllib.loads(text)["layers"]] == ["text2", "text"]


def test_comments_move_with_a_layer_that_is_written_on_one_line(write):
    lines = [line.strip() for line in saved(write("a.toml", INLINE), swapped).splitlines()]
    assert lines[2:5] == [
        '"trails", # behind',
        "# the title",
        '{ effect = "text:A", opacity = 0.5 }, # faint',
    ]


def test_the_comment_of_a_line_that_goes_is_kept(write):
    assert "# fov = [[0, 70], [4, 90]]  # opens up" in saved(write("a.toml", COMMENTED), {"fov": 80})


def test_a_preset_that_builds_on_another_goes_on_doing_so(write):
    base = write("base.toml", 'effect = "tunnel"\nparams.fov = 100\nformulas.speed = "value + bass"')
    path = write("a.toml", 'file = "base.toml"\n')
    text = saved(path, {"spin": 0.5, "speed": Setting(formula="value")})
    assert tomllib.loads(text)["file"] == "base.toml" and "fov" not in text
    base.write_text('effect = "tunnel"\nparams.fov = 50')
    assert load(path).scene["fov"] == 50


def test_another_effect_keeps_the_rest_of_the_file(write):
    write_preset(path := write("a.toml", COMMENTED), load("marble", params={"zoom": 3}).scene, LIBRARY)
    show = load(path)
    assert (show.scene.definition.effect, show.scene.tweaks, show.parameters["bpm"]) == (
        "marble",
        {"zoom": 3},
        128,
    )
    assert path.read_text().startswith("# For the finale") and "duration = 12  # a whole" in path.read_text()


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
def test_a_link_stays_a_link_and_the_mode_is_kept(write, tmp_path):
    (real := write("store/a.toml", COMMENTED)).chmod(0o640)
    (link := tmp_path / "link.toml").symlink_to(real)
    saved(link, {"speed": 3})
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640 and load(real).scene["speed"] == 3


NESTED = """effect = "tunnel"
[params]
texture = "trails"
"trails.layer.size" = 2
[params.trails]
waves = 3
[[layers]]
effect = "trails"
[[layers.filters]]
effect = "mirror"
[[filters]]
effect = "vignette"
"""
DOTTED = """effect = "tunnel"
params.texture = "trails"
keys.fov = [[0, 70], [4, 90]]
params."texture.waves" = 3
params."texture.fade" = 2
params.speed = 2 # tuned
keys.speed = [[0, 1], [4, 2]]
formulas.spin = "bass"
formulas.sway = "mid"
params.glow = 1.5
[[layers]]
effect = "trails"
params.waves = 3 # few
params.fade = 2
keys.layer.opacity = [[0, 0], [1, 1]]
keys.layer.size = [[0, 1], [1, 2]]
"""


def test_several_dotted_keys_go_in_one_save(write):
    changes = {"texture": "bricks", "fov": 80, "speed": 1, "spin": 0, "sway": 0}
    text = saved(write("a.toml", DOTTED), changes | {"trails.layer.opacity": 1, "trails.layer.size": 1})
    assert not any(word in text for word in ("keys", "formulas", "texture.")) and "# tuned" in text


@pytest.mark.parametrize("text", [COMMENTED, INLINE, NESTED])
def test_a_layers_size_stays_under_its_formula(write, text):
    saved(write("a.toml", text), _of_the_last_layer("layer.size", Setting(0.3, None, "value + kick")))


def _of_the_last_layer(name, value):
    return lambda scene: {f"{entry.name}.{name}": value for entry in scene.stacks[LAYERS][-1:]}


EDITS = [
    swapped,
    lambda scene: {LAYERS: scene.stacks[LAYERS][1:]},
    lambda scene: {LAYERS: with_entry(scene, LAYERS, "trails")},
    lambda scene: {LAYERS: with_entry(scene, LAYERS, "text:#'\"")},
    lambda scene: {"texture": "trails", "texture.waves": 2},
    lambda scene: {"texture": "marble", "texture.zoom": Setting(keyframes=[[0, 1], [1, 2]])},
    lambda scene: {"texture": "bricks"},
    lambda scene: {"speed": "value + bass"},
    lambda scene: {"preset": "default"},
    lambda scene: {name: scene.definition.defaults[name] for name in scene.motions},
    _of_the_last_layer("layer.size", 0.5),
    _of_the_last_layer("layer.opacity", Setting(keyframes=[[0, 0], [1, 1]])),
    _of_the_last_layer("layer.size", "value + bass"),
    lambda scene: {f"{entry.name}.layer.opacity": "value / 2" for entry in scene.stacks[LAYERS]},
    lambda scene: {f"{entry.name}.size": 0.5 for entry in scene.stacks[LAYERS] if "text" in entry.name},
    _of_the_last_layer(LAYERS, ()),
]


@pytest.mark.slow
@settings(max_examples=80)
@given(
    st.sampled_from([COMMENTED, INLINE, NESTED, DOTTED]),
    st.lists(st.sampled_from(EDITS), max_size=5),
    st.booleans(),
)
def test_a_saved_preset_opens_as_the_scene_was(tmp_path_factory, text, edits, saves_each):
    (path := tmp_path_factory.mktemp("saving") / "a.toml").write_text(text)
    scene = load(path).scene
    for number, edit in enumerate(edits, 1):
        scene = scene.changed(edit(scene), LIBRARY)
        if saves_each or number == len(edits):
            write_preset(path, scene, LIBRARY)
    assert not load(path).scene.changes_from(scene) and not scene.changes_from(load(path).scene)
