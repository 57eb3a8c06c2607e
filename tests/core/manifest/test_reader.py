"""An effect is a folder that anyone can copy, change or write."""

import json
import re
import shutil
import sys
from contextlib import closing, suppress

import numpy as np
import pytest
from PIL import Image

from demofx import Driver, InputError, render
from demofx.core.clock import SECOND
from demofx.core.effect.bindings import Bindings
from demofx.core.effect.params import Number
from demofx.core.manifest.drivers import INSTALLED
from demofx.core.paths import SHADERS
from demofx.studio.cli.new import write_new
from demofx.studio.live.performing.reloader import Reloader
from demofx.studio.opening.library import LIBRARY, presets_of
from demofx.studio.opening.overrides import load
from demofx.studio.studio_renderer import StudioRenderer
from helpers import EFFECTS, ROOT, difference, encoded, eventually, kick_track
from helpers import load as load_image

SMALL = {"size": (48, 27)}
PAGE = (ROOT / "docs/effects.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def copy_of(tmp_path):
    def copy(effect, name="mine"):
        write_new(tmp_path / name, effect, force=False)
        return tmp_path / name

    return copy


@pytest.fixture
def folder(write):
    """One with no driver, whose last pass gives `light`."""

    def make(light, declarations="", manifest="", passes=""):
        write("mine/draw.frag", f"{declarations}\nin vec2 uv;\nout vec4 o;\nvoid main() {{ o = {light}; }}\n")
        return write(
            "mine/effect.toml", f'knee = 0.9\n{manifest}\n{passes}\n[[passes]]\nshader = "draw.frag"'
        ).parent

    return make


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")
    return frozenset([file])


def with_gain(folder, declaration="uniform float gain; // 1 [0, 2] How bright"):
    """Adds a uniform that scales all that the last pass draws."""
    edit(file := folder / "draw.frag", "void main()", f"{declaration}\nvoid plain()")
    file.write_text(file.read_text() + "void main() { plain(); light.rgb *= gain; }\n")
    return frozenset([file])


@pytest.mark.slow
@pytest.mark.parametrize("effect", EFFECTS)
def test_an_untouched_copy_draws_the_same_pixels(copy_of, still, effect):
    copy_of(effect)
    preset = list(presets_of(effect))[1]
    assert list(presets_of(str(copy_of(effect, "other")))) == list(presets_of(effect))
    for options in ({}, {"preset": preset}, {"classic": True}):
        options |= {"seed": 3, **SMALL}
        assert np.array_equal(still("mine", 0.2, **options), still(effect, 0.2, **options))


@pytest.mark.slow
@pytest.mark.parametrize("effect", EFFECTS)
def test_a_uniform_that_is_added_becomes_a_slider_and_the_effect_runs_on(copy_of, fx, still, effect):
    mine, renderer = copy_of(effect), fx("mine", params={"exposure": 2}, **SMALL)
    renderer.advance(0.3)
    renderer.reload(with_gain(mine))
    renderer.advance(0.3)
    assert renderer.scene.definition.params["gain"] == Number("gain", 1, "How bright", 0, 2)
    assert difference(lit := renderer.read(), still(effect, 0.6, params={"exposure": 2}, **SMALL)) < 0.05
    renderer.set(gain=0)
    assert renderer.read()[..., :3].max() <= 16 < lit[..., :3].max()


def test_a_slider_may_be_in_an_include_or_a_branch_and_have_a_name_that_another_pass_has(copy_of, fx):
    mine = copy_of("smoke")
    edit(
        mine / "slabs.glsl",
        "uniform sampler2D airflow;",
        "uniform sampler2D airflow;\nuniform vec3 tint; // #ff8800",
    )
    edit(mine / "draw.frag", "#if EMITTER\n#include", "#if EMITTER\nuniform float rim = 0.5 * 3.0;\n#include")
    with_gain(mine, "uniform float gain;\nconst float STEP = 2.0;")
    edit(mine / "draw.frag", "#version 330 core", "// Mine.\n#version 330 core")
    renderer = fx("mine", **SMALL)
    renderer.advance(0.2)
    assert [renderer.scene[name] for name in ("tint", "rim", "gain")] == [(1, 136 / 255, 0), 1.5, 0]
    assert renderer.read()[..., :3].max() <= 9


def test_a_copys_includes_are_its_own(copy_of, fx):
    mine = copy_of("tunnel")
    assert {file.parent for file in fx("mine", **SMALL).scene.definition.files} == {mine, SHADERS / "lib"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("draw.frag", "light = vec4(sheet", "light = vec4(oops", r"draw.frag:\d+: .*oops"),
        ("draw.frag", "uniform float shine;", "uniform vec3 shine;", r"draw.frag:\d+: .*declare it as float"),
        (
            "draw.frag",
            "uniform vec2 later_shift;",
            "uniform float later_shift;",
            "later_shift cannot be a float",
        ),
        (
            "flow.frag",
            "uniform vec2 weights;",
            "uniform vec2 weights; uniform uint m;\n#define weights (float(m) * weights)",
            "m is given no",
        ),
        ("sweep.vert", '"lib/bezier.glsl"', '"gone.glsl"', "cannot find the include"),
        ("effect.toml", "[params.Main]", "[params.Main", "not valid TOML"),
        ("effect.toml", "[params.Main]", "[params.Main]\nsoftness = 1", "softness: the driver sets"),
        ("effect.toml", "\nflow = ", "\nflew = ", "needs a parameter called flow"),
        ("effect.toml", "default = 5, range = [1, 12]", "default = 5, range = [0, 12]", "waves: .*1 to 100"),
        ("effect.toml", 'waves = { type = "int", ', "waves = { ", "waves: .*stay a int"),
        (
            "effect.toml",
            "driver_version = 1",
            "driver_version = 0",
            "written for version 0 of the driver trails",
        ),
        ("effect.toml", "\nsummary", "\nversoin = 1\nsummary", "did you mean 'version'"),
        ("effect.toml", "version = 1\nsummary", "version = 2\nnews = 1\nsummary", "version 2 is not one"),
        ("effect.toml", 'driver = "trails"', 'driver = "os:system"', "unknown driver"),
    ],
)
def test_while_a_file_is_broken_the_last_good_picture_runs_on(copy_of, fx, still, file, old, new, message):
    mine, renderer = copy_of("trails"), fx("mine", **SMALL)
    renderer.advance(0.2)
    with pytest.raises(InputError, match=message):
        renderer.reload(edit(mine / file, old, new))
    renderer.set(bloom=1)
    renderer.set(bloom=0)
    renderer.advance(0.2)
    assert np.array_equal(renderer.read(), still("trails", 0.4, **SMALL))
    with pytest.raises(InputError, match=message):
        fx("mine", **SMALL)


def test_a_later_driver_says_why_it_cannot_run_an_old_copy(copy_of, monkeypatch):
    copy_of("marble")
    monkeypatch.setattr(INSTALLED["marble"].driver, "version", 2)
    with pytest.raises(
        InputError, match=r"effect.toml: .*version 1 of the driver marble.*version 2.*fresh copy"
    ):
        load("mine")


def test_the_manifest_of_this_release_opens(still):
    """A stored format: this folder is never changed."""
    assert still(ROOT / "tests/fixtures/manifest1", 2, **SMALL)[..., :3].max() > 100


@pytest.mark.slow
@pytest.mark.parametrize("name", INSTALLED)
def test_a_driver_reads_only_what_it_says_and_sets_no_uniform_of_a_parameters_name(fx, monkeypatch, name):
    effect, look = INSTALLED[name]
    read, given, driver = set(), set(), INSTALLED[name].driver

    class Noting(dict):
        def __getitem__(self, key):
            if "drivers" in sys._getframe(1).f_code.co_filename:
                read.add(key)
            return super().__getitem__(key)

    def noted(self, program, target, uniforms, plain=Bindings.uniforms):
        given.update(uniforms)
        return plain(self, program, target, uniforms)

    monkeypatch.setattr(Bindings, "uniforms", noted)
    images = {"emitter": "tiles", "obstacle": "tiles"} if name == "smoke" else {}
    for params in ({}, images | {"fire": 1} if images else {}, images):
        renderer = fx(effect, classic=look == "classic", params=params, **SMALL)
        modulation = renderer.mixer.scenes.current.modulation
        modulation.values = modulation._evaluated = Noting(modulation.values)
        renderer.advance(0.1)
        renderer.read()
    assert read | renderer.mixer.scenes.current.modulation.rates <= set(driver.needs)
    assert not given & renderer.scene.definition.params.keys()
    assert "From the shaders" not in renderer.scene.definition.groups


@pytest.mark.slow
@pytest.mark.parametrize("name", INSTALLED)
def test_a_range_that_is_widened_is_refused_or_runs(copy_of, ctx, name):
    effect, look = INSTALLED[name]
    file = copy_of(effect) / ("classic.toml" if look == "classic" else "effect.toml")
    limits, text = INSTALLED[name].driver.limits, file.read_text()
    numbers = [one for one in LIBRARY.find_definition(effect, look).declared if isinstance(one, Number)]
    ranges = {one.name: limits.get(one.name, (-100 * one.high, 100 * one.high)) for one in numbers}
    for one, (low, high) in ranges.items():
        text = re.sub(rf"(?m)^({one} = .*?range = )\[.*?\]", rf"\1[{low}, {high}]", text)
    file.write_text(text)
    with StudioRenderer(
        "mine", classic=look == "classic", size=(24, 16), quality="draft", ctx=ctx
    ) as renderer:
        for one, (low, high) in ranges.items():
            for value in (low, max(low, 0), high, renderer.scene.definition.defaults[one]):
                renderer.set({one: value})
                renderer.advance(0.04)
                assert renderer.read().shape == (16, 24, 4)


def test_a_folder_is_a_layer_a_texture_and_a_scene_by_its_name_or_its_path(
    copy_of, still, write, monkeypatch
):
    mine = copy_of("trails", "set/Mine")
    show = write("set/a.toml", '[[scenes]]\neffect = "marble"\nparams.texture = "Mine"\nlayers = ["Mine"]')
    expected = still("marble", 0.3, params={"texture": "trails"}, layers=["trails"], **SMALL)
    assert np.array_equal(still(show, 0.3, **SMALL), expected)
    monkeypatch.chdir(mine.parent)
    assert np.array_equal(
        still("marble", 0.3, params={"texture": "Mine"}, layers=["Mine"], **SMALL), expected
    )
    ways = ("Mine", "Mine/", "./Mine", "Mine/effect.toml", mine, "Mine/presets/gold.toml")
    assert {load(one).scene.definition.effect for one in ways} == {str(mine)}
    assert load(SHADERS / "smoke").scene.definition.effect == "smoke"


@pytest.mark.parametrize("name", ["lava", "none", "strata", "mirror", "fade", "default"])
def test_a_folder_takes_no_name_that_means_something_already(copy_of, name):
    mine = copy_of("trails", name)
    params = {"texture": "strata", "smoke.emitter": "none", "text.font": "default", "show.transition": "fade"}
    show = load("marble", preset="lava", filters=["mirror"], layers=["smoke", "text:A"], params=params)
    assert not any(file.is_relative_to(mine) for file in show.scene.documents)


def test_presets_takes_and_export_work_with_it_after_it_is_moved(copy_of, start, still, ctx, tmp_path):
    copy_of("trails", "set/mine")
    session = start(tmp_path / "set/mine")
    session.run("preset", "gold")
    session.start_take(tmp_path / "set/a.jsonl")
    session.advance(0.05)
    session.run("set", {"waves": 2})
    session.advance(0.05)
    picture = session.renderer.read()
    session.end_take()
    session.run("save_preset", tmp_path / "set/mine/presets/calm.toml")
    shutil.move(tmp_path / "set", tmp_path / "moved")
    assert np.array_equal(still("moved/a.jsonl", load("moved/a.jsonl").length / SECOND), picture)
    render("moved/mine", "a.png", preset="calm", time=0.1, ctx=ctx, **SMALL)
    assert np.array_equal(
        load_image("a.png"), still("trails", 0.1, preset="gold", params={"waves": 2}, **SMALL)
    )


def test_a_bank_lists_folders_and_one_can_be_dropped(copy_of, start, tmp_path):
    copy_of("trails", "set/2-b"), copy_of(None, "set/1-a")
    session = start(tmp_path / "set")
    session.paused = True
    session.run("open", copy_of("trails", "c") / "effect.toml")
    assert [slot.name for slot in session.document.slots] == [
        "a",
        "b",
        "c",
    ] and session.show.current == 3


def test_new_replaces_nothing_unless_it_is_forced(copy_of, write):
    mine = write("mine/draw.frag", "mine").parent
    for name, original, message in (
        (mine, "smoke", "exists"),
        ("b", "smok", "did you mean"),
        ("b.fs", "smoke", "folder"),
    ):
        with pytest.raises(InputError, match=message):
            write_new(mine.parent / name, original, force=False)
    assert [file.read_text() for file in mine.iterdir()] == ["mine"]
    write_new(mine, "smoke", force=True)
    assert load("mine").scene.definition.summary == load("smoke").scene.definition.summary


def test_the_starter_fills_the_picture_alike_at_any_size_and_in_each_preset(copy_of, still):
    copy_of(None)
    small, large = (still("mine", 2, size=size) for size in ((96, 54), (192, 108)))
    halved = np.asarray(Image.fromarray(large).reduce(2))
    assert small[..., :3].max() > 150 and (small[..., :3].max(axis=2) > 30).mean() > 0.15
    assert difference(small, halved) < 6 < difference(small, still("mine", 2, size=(96, 54), preset="embers"))


def test_the_effect_on_the_docs_page_runs(write, fx):
    for name, text in re.findall(r"`(spark/\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL):
        write(name, text)
    renderer = fx("spark", size=(96, 54))
    renderer.advance(1)
    assert renderer.read()[..., :3].max() > 200 and renderer.scene["rise"] == 0.1


def test_each_kind_of_parameter_reaches_its_uniform(folder, fx, write):
    Image.new("RGB", (4, 4), (0, 0, 128)).save(write("mine/photo.png", b""))
    manifest = """
        [params]
        level = 0.25
        [params.More]
        count = { type = "int", default = 3, range = [0, 9] }
        on = true
        ink = "#800000"
        place = [0.1, 0.2]
        mode = { choices = ["a", "b", "c"], default = "c" }
        colours = { type = "palette", default = ["#008000"] }
        photo = { type = "image", default = "photo.png" }
        which = { type = "int" }
    """
    declarations = """
        uniform float level; uniform int count, mode, which; uniform bool on; uniform vec3 ink;
        uniform vec2 place; uniform vec3 pointer;
        uniform sampler2D colours, photo; uniform vec2 resolution;
        uniform float aspect, seed;
        vec3[7] kinds() {
            return vec3[](vec3(level, 0.1 * count, 0.2 * mode), vec3(place, 0.5 * float(on)), ink,
            texture(colours, vec2(0.5)).rgb, texture(photo, vec2(0.5)).rgb,
            vec3(resolution.x / 100.0, aspect / 4.0, seed / 10.0), 0.5 * pointer); }
    """
    renderer = fx(folder("vec4(kinds()[which], 1)", declarations, manifest), size=(40, 20), seed=3)
    renderer.pointer(0.2, 0.4, down=True)
    linear = [(0.25, 0.3, 0.4), (0.1, 0.2, 0.5), *np.eye(3) * 0.2158, (0.4, 0.5, 0.3), (0.1, 0.3, 0.5)]
    for which, light in enumerate(linear):
        renderer.set(which=which)
        assert renderer.read()[5, 5, :3] == pytest.approx(encoded(np.array(light)), abs=1.5), which


def test_it_gets_hdr_bloom_a_background_and_alpha(folder, still):
    mine = folder("vec4(vec3(distance(uv, vec2(0.5)) < 0.1 ? 30.0 : 0.0), 0)")
    plain, bloomed = (still(mine, size=(64, 64), params={"bloom": one}) for one in (0, 2))
    assert plain[32, 32, 0] > 250 and plain[32, 45, 0] <= 1 and bloomed[32, 45, 0] > 40
    assert still(mine, size=(64, 64), params={"background": "#204060"})[0, 0, :3] == pytest.approx(
        (32, 64, 96), abs=1
    )
    assert list(still(mine, size=(64, 64), alpha=True)[[0, 32], [0, 32], 3]) == pytest.approx([0, 255], abs=3)


def test_a_pass_can_take_several_steps_a_tick(folder, write, fx):
    write("mine/count.frag", COUNT)
    renderer = fx(
        folder("texture(count, uv)", "uniform sampler2D count;", passes=f"{COUNTING}\nsteps = 3"), **SMALL
    )
    renderer.advance(0.25)
    assert renderer.read()[0, 0, 0] == pytest.approx(encoded(0.48), abs=1)


def test_a_shader_hears_the_sound_and_is_told_of_a_slider_with_no_default(folder, still, tmp_path, caplog):
    mine = folder("vec4(0.5 * kick, 0.25 * beat, mystery, 1)", "uniform float kick, beat, mystery;")
    red, green, blue, _ = still(mine, 0.15, audio=kick_track(tmp_path / "a.wav", [0.1], 1), bpm=120, **SMALL)[
        0, 0
    ]
    assert red > 100 and green == pytest.approx(encoded(0.075), abs=1) and blue <= 1
    assert "draw.frag:1: mystery is a slider that starts at 0" in caplog.text


@pytest.mark.parametrize(
    ("manifest", "declarations", "red"),
    [
        (
            'params.picture = { type = "palette", default = "#ff0000" }',
            "uniform sampler2D picture;",
            "texture(picture, uv).r",
        ),
        ('params.a = { default = 1, phase = "turn" }', "uniform int turn;", "1 + turn"),
        ("params.a = -1", "uniform uint a;", "1u + a"),
        ("params.fx_aspect = 1", "uniform float fx_aspect;", "fx_aspect"),
    ],
)
def test_an_odd_name_or_type_still_draws(folder, fx, manifest, declarations, red):
    renderer = fx(folder(f"vec4(0.5 * float({red}), 0, 0, 1)", declarations, manifest), **SMALL)
    renderer.read()
    renderer.advance(0.1)
    assert renderer.read()[0, 0, 0] == pytest.approx(encoded(0.5), abs=1)


def test_the_window_notices_a_mend_in_a_file_that_the_broken_edit_brought(folder, write, start):
    session = start(mine := folder("vec4(1, 0, 0, 1)"))
    with closing(Reloader(session, lambda: None)) as reloader:
        reloader.update()
        new = write("mine/parts/new.glsl", "float gren() { return 1.0; }")
        folder("vec4(0, green(), 0, 1)", '#include "parts/new.glsl"')
        eventually(lambda: reloader.update() and reloader.error)
        assert session.renderer.read()[0, 0, :3].argmax() == 0 and str(mine) in reloader.error
        new.write_text("float green() { return 1.0; }")
        eventually(lambda: reloader.update() and not reloader.error)
    assert session.renderer.read()[0, 0, :3].argmax() == 1


def test_one_with_an_input_image_is_a_filter(folder, still):
    folder(
        "0.5 * texture(inputImage, uv)", "uniform sampler2D inputImage;", 'params.inputImage.type = "image"'
    )
    white = np.full((9, 16, 3), 255, np.uint8)
    assert still("marble", layers=[white], filters=["mine"], **SMALL)[9, 9, 0] == pytest.approx(
        encoded(0.5), abs=1
    )


def test_a_rate_never_jumps_fits_a_loop_and_reacts(folder, fx, tmp_path):
    manifest = '[params.Main]\nspeed = { default = 0.1, phase = "turn", react = "value + react * kick" }'
    mine = folder("vec4(vec3(turn), 1)", "uniform float turn;", manifest)

    def turn(renderer, seconds):
        renderer.advance(seconds)
        return np.frombuffer(renderer.draw().texture.read(), "f2")[0]

    renderer = fx(mine, **SMALL)
    assert turn(renderer, 2) == pytest.approx(0.2, abs=1e-3)
    renderer.set(speed=0.3)
    assert [turn(renderer, 0), turn(renderer, 1)] == pytest.approx([0.2, 0.5], abs=1e-3)
    assert turn(fx(mine, loop=4, **SMALL), 3) == pytest.approx(0.75, abs=1e-3)
    track = kick_track(tmp_path / "a.wav", [0.1], 1)
    assert (
        turn(fx(mine, audio=track, **SMALL), 1)
        > turn(fx(mine, audio=track, params={"react": 0}, **SMALL), 1) + 0.05
    )


@pytest.mark.parametrize("clock", ["time", "beat", "bar", "pulse"])
def test_a_shader_that_reads_a_clock_is_cross_faded_into_a_loop(folder, fx, clock):
    assert not fx(folder(f"vec4({clock})", f"uniform float {clock};"), loop=3, **SMALL).loops_exactly


def test_a_shader_in_utf_16_is_refused_by_name(folder, fx):
    shader = next((mine := folder("vec4(1)")).glob("*.frag"))
    shader.write_text(shader.read_text(), encoding="utf-16")
    with pytest.raises(InputError, match=f"{shader.name} is not UTF-8"):
        fx(mine, **SMALL)


COUNTING = (
    '[[passes]]\nshader = "count.frag"\ntarget = "count"\npersistent = true\nrows = 9\nformat = "float"'
)
COUNT = "uniform sampler2D count; in vec2 uv; out vec4 o; void main() { o = texture(count, uv) + 0.01; }"


def test_a_persistent_buffer_ticks_sixty_times_a_second_and_outlasts_a_reload(folder, write, fx):
    write("mine/count.frag", COUNT)
    renderer = fx(mine := folder("texture(count, uv)", "uniform sampler2D count;", passes=COUNTING), **SMALL)
    renderer.advance(0.25)
    renderer.reload(edit(mine / "draw.frag", "texture(count, uv)", "2.0 * texture(count, uv)"))
    renderer.advance(0.25)
    assert renderer.read()[0, 0, 0] == pytest.approx(encoded(0.62), abs=1)
    assert renderer.buffers["buffer count"].size == (16, 9)


@pytest.mark.parametrize(
    ("declarations", "manifest", "passes", "message"),
    [
        ("uniform sampler2D cont;", "", COUNTING, r"draw.frag:1: .*did you mean 'count'"),
        ("", "", COUNTING.replace("persistent = true", ""), "count.frag:1: .*persistent = true"),
        ("", "", '[[passes]]\nshader = "count.frag"', "pass 1: target: it needs a buffer"),
        ("", "", COUNTING.replace("count.frag", "gone.frag"), "gone.frag"),
        ("", "", COUNTING.replace("rows = 9", "rows = 1e9"), "rows: .*out of range"),
        ("", "params.count = 1", COUNTING, "count names both"),
        ("uniform float dampng;", "params.damping = 1", "", "draw.frag:1: .*did you mean 'damping'"),
        ("in vec2 vUv;", "", "", "draw.frag:1: .*`in vec2 uv`"),
        ('#include "math.glsl"', "", "", "did you mean 'lib/math.glsl'"),
        ('#include "lib/palette.glsl"', "", "", "effect.toml: draw.frag reads a palette; declare"),
        ("", 'params.a = { default = 1, phase = "time" }', "", "time is one of the host's"),
        ("uniform uvec4 m;", "", "", "no slider is a uvec4"),
        ("uniform vec2 time;", "", "", "host's value.*declare it as float"),
        ("", "params.a = { default = 5, range = [0, 1] }", "", "a: default: 5 is out of range"),
        ("", "params.a = { default = 5, range = [9, 1] }", "", "a: range: "),
        ("", "params.a = { default = 5, rnage = [0, 9] }", "", "did you mean 'range'"),
        ("", 'params.a = { default = 1, react = "1 + kik" }', "", "did you mean 'kick'"),
        ("", 'params.a = "aurora"', "", 'type = "palette"'),
        ("", 'params."a b" = 1', "", "cannot name a uniform"),
        ("", "params.preset = 1", "", "cannot name a parameter"),
        ("", "params.A.a = 1\nparams.B.a = 2", "", "declared twice"),
        ("", 'params.bloom = "#ffffff"', "", "must be a float"),
        ("", 'params.a = { type = "image", default = "." }', "", "cycle"),
    ],
)
def test_a_wrong_folder_gets_a_message_that_names_the_cause(
    folder, write, fx, declarations, manifest, passes, message
):
    write("mine/count.frag", COUNT)
    with pytest.raises(InputError, match=message):
        fx(folder("vec4(1)", declarations, manifest, passes), **SMALL)


@pytest.mark.slow
@pytest.mark.parametrize("effect", [None, "tunnel"])
def test_any_value_anywhere_in_a_manifest_opens_or_is_refused(copy_of, effect):
    text = (file := copy_of(effect) / "effect.toml").read_text()
    places = list(re.finditer(r'(?<== )(?:"[^"]*"|\[[^\]]*\]|[\w.-]+)', text))[:45]
    refused = 0
    for index, place in enumerate(places):
        for junk in ("nan", "true", "[]", "[[1]]", "{}", '""', "1979-05-27", "-1e400")[index % 2 :: 2]:
            file.write_text(text[: place.start()] + junk + text[place.end() :] + " " * (refused % 97))
            refused += 1
            with suppress(InputError):
                json.dumps([param.describe() for param in load("mine").scene.definition.declared])
    assert refused > 100


def test_a_driver_of_ones_own(write, ctx, monkeypatch):
    write("ripples/effect.toml", 'driver = "ripples"\nknee = 0.9\nparams.Main.rain = 0.01')
    write("ripples/presets/storm.toml", "params.rain = 0.02")
    head = "in vec2 uv; out vec4 o; uniform sampler2D previous, drops, water; uniform float rain;"
    write(
        "ripples/step.frag", head + "void main() { o = texture(previous, uv) + rain * texture(drops, uv).r; }"
    )
    write(
        "ripples/draw.frag",
        head + "\nuniform float tone; // 1\nvoid main() { o = tone * texture(water, uv); }",
    )
    with pytest.raises(InputError, match=r"unknown driver 'ripples'.*from Python"):
        load("ripples")
    example = re.search(r"```python\n(.*?)with Renderer", PAGE, re.DOTALL)[1]
    exec(example, names := {})
    ripples = names["Ripples"]
    assert issubclass(ripples, Driver)
    with StudioRenderer("ripples", driver=ripples, preset="storm", ctx=ctx, **SMALL) as renderer:
        renderer.advance(0.5)
        renderer.reload(edit(renderer.scene.definition.folder / "draw.frag", "// 1", "// 0.5"))
        assert np.frombuffer(renderer.draw().texture.read(), "f2").mean() == pytest.approx(0.15, rel=0.1)
        render("ripples", "a.png", driver=ripples, preset="storm", time=0.5, ctx=ctx, **SMALL)
        assert np.array_equal(load_image("a.png"), renderer.read())


def test_a_subclass_can_run_a_built_in_folder(fx, still):
    class Frozen(INSTALLED["marble"].driver):
        def draw(self, time):
            return super().draw(0)

    renderer = fx("marble", driver=Frozen, preset="lava", **SMALL)
    renderer.advance(5)
    assert np.array_equal(renderer.read(), still("marble", preset="lava", **SMALL))


@pytest.mark.parametrize("effect", EFFECTS)
def test_an_effects_page_names_its_files(effect):
    page = (ROOT / f"docs/{effect}.md").read_text(encoding="utf-8")
    own = [file.name for file in LIBRARY.find_definition(effect).files if file.parent.name == effect]
    assert own and [name for name in own if name not in page] == []


def test_a_folder_with_a_built_in_name_is_told_how_to_be_opened(tmp_path, monkeypatch):
    write_new(tmp_path / "clouds", None, force=False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"write \./clouds"):
        LIBRARY.open_show("clouds")
    assert LIBRARY.open_show("./clouds").scene.definition.effect == str(tmp_path / "clouds")


@pytest.mark.parametrize(
    ("remark", "is_a_slider"),
    [
        *(
            (f"; // {comment}", False)
            for comment in ("0 to 1", "0 at the start", "[0, 1]", "0..1", "1.5", "0, 1")
        ),
        *(
            (f"; // {comment}", True)
            for comment in ("0.25 [0, 1]", "default 0.25, 0 to 1", "0.25 (0..1) Help")
        ),
        (" = 0.25; // [0, 1]", True),
    ],
)
def test_a_comment_on_a_hosts_value_makes_a_slider_only_with_a_default_and_a_range(
    write, fx, caplog, remark, is_a_slider
):
    write(
        "fx/draw.frag", f"uniform float time{remark}\nout vec4 light;\nvoid main() {{ light = vec4(time); }}"
    )
    renderer = fx(write("fx/effect.toml", '[[passes]]\nshader = "draw.frag"\ntarget = "seen"'), **SMALL)
    renderer.advance(2)
    assert renderer.map("seen")[0, 0, 0] == (0.25 if is_a_slider else 2)
    assert ("does not get the host's value" in caplog.text) == is_a_slider


def test_nan_in_feedback_is_named_and_goes_when_the_shader_is_saved(write, fx, caplog):
    head = "uniform sampler2D state;\nuniform int frame;\nout vec4 c;\n"
    head += "void main() { c = texture(state, vec2(0.5)) + "
    shader = write("fx/step.frag", head + "1.0 / float(frame - 9); }")
    manifest = '[[passes]]\nshader = "step.frag"\ntarget = "state"\npersistent = true'
    renderer = fx(write("fx/effect.toml", manifest), size=(4, 4))
    renderer.advance(2.1)
    assert not np.isfinite(renderer.map("state")).any() and f"{shader} has put NaN" in caplog.text
    shader.write_text(head + "1.0; }")
    renderer.reload(frozenset([shader]))
    renderer.advance(0.1)
    assert (renderer.map("state") == 6).all() and caplog.text.count("has put NaN") == 1
