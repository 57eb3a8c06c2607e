"""No slider compiles a shader, and whatever must be loaded comes while the picture runs on."""

import threading

import moderngl
import numpy as np
import pytest
from PIL import Image

from demofx.core.clock import SECOND
from demofx.core.effect.params import Choice, Colour, Number, Palette, Switch, Vector
from demofx.core.paths import BUILT_IN_EFFECTS, SHADERS
from demofx.studio.live.performing.opener import openings
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import presets_of
from demofx.studio.opening.overrides import load
from demofx.studio.show.layers import FILTERS, LAYERS
from demofx.studio.show.show import Show
from helpers import eventually, flat
from sessions import performed
from shader_texts import channel, project, tab, toy


@pytest.fixture
def compiled(monkeypatch):
    """The fragment shaders, as they are compiled."""
    texts = []

    def noted(ctx, vertex_shader, fragment_shader, plain=moderngl.Context.program):
        texts.append(fragment_shader)
        return plain(ctx, vertex_shader=vertex_shader, fragment_shader=fragment_shader)

    monkeypatch.setattr(moderngl.Context, "program", noted)
    return texts


def stops_of(param):
    if isinstance(param, Number):
        return [param.clamp(param.low + share * (param.high - param.low)) for share in (0, 0.25, 0.5, 1)]
    if isinstance(param, Vector):
        return [param.low, param.high]
    kinds = {Switch: [False, True], Colour: ["black", "white"], Palette: ["ice"]}
    return list(param.options) if isinstance(param, Choice) else kinds.get(type(param), [])


def sweep(renderer, compiled, monkeypatch):
    """The addresses that compiled. Nothing is drawn, which makes no difference to that and is quick."""
    monkeypatch.setattr(moderngl.VertexArray, "render", lambda *_, **__: None)
    screen, guilty = renderer.gpu.target("screen", renderer.size, dtype="f1").framebuffer, []
    renderer.advance(1 / 30)
    renderer.show(screen)
    addresses = {at: param for at, _, param in renderer.scene.walk()}
    for address, param in (addresses | {"show.master": Number("master", 1, "", 0, 1)}).items():
        before, count = renderer.in_force(address), len(compiled)
        for value in (*stops_of(param), before) if stops_of(param) else ():
            renderer.set({address: value})
            renderer.advance(1 / 30)
            renderer.show(screen)
        if len(compiled) > count:
            guilty.append(address)
    return guilty


LOOKS = {
    f"{effect} {name}": (effect, options)
    for effect in (*BUILT_IN_EFFECTS, str(SHADERS / "starter"))
    for name, options in {
        **{preset: {"preset": preset} for preset in presets_of(effect)},
        **({"classic": {"classic": True}} if effect in BUILT_IN_EFFECTS else {}),
        "transparent": {"alpha": True},
    }.items()
} | {
    "an emitter": ("smoke", {"params": {"emitter": "text:A", "obstacle": "text:B"}}),
    "a photo": ("tunnel", {"params": {"texture": "landscape"}}),
    "an inner effect": ("marble", {"params": {"texture": "trails"}}),
    "layers": ("marble", {"layers": ["trails", "text:A"], "filters": ["mirror", "vignette"]}),
    "text at a lower scale": ("tunnel", {"layers": ["text:A"], "scale": 0.5}),
    "hidden text at a lower scale": (
        "trails",
        {"layers": ["text:A"], "scale": 0.5, "params": {"text.layer.opacity": 0}},
    ),
    "hidden layers": (
        "marble",
        {
            "layers": ["trails"],
            "filters": ["mirror"],
            "params": {"trails.layer.opacity": 0, "mirror.layer.on": 0},
        },
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("effect", "options"), LOOKS.values(), ids=[name.split("/")[-1] for name in LOOKS])
def test_no_slider_compiles_a_shader(fx, compiled, monkeypatch, effect, options):
    assert sweep(fx(effect, size=(32, 18), **options), compiled, monkeypatch) == [] and compiled


@pytest.mark.slow
def test_nor_does_a_slider_of_the_scene_under_the_shows_own_layer(fx, write, compiled, monkeypatch):
    show = write("a.toml", 'layers = [{ effect = "text:A" }]\n[[scenes]]\neffect = "marble"')
    assert sweep(fx(show, size=(32, 18)), compiled, monkeypatch) == [] and compiled


@pytest.mark.parametrize("effect", ["tunnel", "smoke"])
def test_nor_does_the_governor_going_to_draft(fx, compiled, effect):
    renderer = fx(effect, size=(32, 18))
    renderer.read()
    count, renderer.quality = len(compiled), "draft"
    renderer.advance(0.05)
    renderer.read()
    assert len(compiled) == count


@pytest.mark.parametrize(
    ("effect", "values"),
    [
        ("marble", {"veins": 0.5, "depth": 0.5}),
        ("tunnel", {"water": 0.3}),
    ],
)
def test_a_window_that_primes_its_variants_draws_the_same_pixels(fx, still, effect, values):
    renderer = fx(effect, size=(32, 18), is_live=True)
    assert np.array_equal(renderer.read(), still(effect, size=(32, 18)))
    renderer.set(values)
    assert np.array_equal(renderer.read(), still(effect, size=(32, 18), params=values))


def test_loading_makes_no_gl_call(fx, write, monkeypatch):
    textured = project(
        tab(
            "Image",
            toy("texture(iChannel0, U) + texture(iChannel1, U.xyy)"),
            channel(0, "video"),
            channel(1, "cubemap"),
        )
    )
    layers = [*BUILT_IN_EFFECTS, "text:A", "landscape", SHADERS / "starter", write("a.json", textured)]
    layers.append(write("a.jsonl", '{"effect": "marble"}\n{"t": 1}'))
    renderer, wanted = (
        fx(write("a.fs", flat("1")), size=(8, 8)),
        load("trails", layers=layers, filters=["bloom"]),
    )
    with monkeypatch.context() as patch:
        patch.setattr(renderer.ctx, "mglo", None)
        preparation = renderer.player.load_change(renderer.player.show, Show.of(wanted.scene))
    assert preparation.compiles
    preparation.close()


@pytest.fixture
def window(ctx, caplog):
    """A session as the window has it. `gate` holds up the loading of whatever compiles."""
    caplog.set_level("INFO", "demofx")
    gate = threading.Event()
    starts = openings(["tunnel", "trails"], {})
    with performed(Session(ctx, starts, (48, 32), 1, False, lambda *_: gate.wait(30))) as session:
        session.gate, session.renderer.quality = gate, "draft"
        gate.set()
        yield session
        gate.set()


def frame(session):
    session.advance(1 / 60)
    session.renderer.read()
    session.work_ahead(has_time_to_spare=False)


def until_loaded(session):
    while session.is_loading:
        session.work_ahead(has_time_to_spare=False)


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.run("preset", "catacomb"),
        lambda session: session.run("set", {"texture": "landscape"}),
        lambda session: session.run("add_layer", LAYERS, "trails"),
        lambda session: session.run("add_layer", FILTERS, "mirror"),
    ],
    ids=["preset", "material", "layer", "filter"],
)
def test_it_comes_when_it_is_ready_and_a_take_replays_it(
    window, compiled, still, tmp_path, monkeypatch, change
):
    monkeypatch.setattr("demofx.studio.live.background.jobs._SLICE", 0)
    window.start_take(take := tmp_path / "a.jsonl")
    frame(window)
    window.gate.clear()
    before, count = window.scene, len(compiled)
    change(window)
    for _ in range(3):
        frame(window)
    assert window.scene is before and len(compiled) == count and window.renderer.time > SECOND // 20
    window.gate.set()
    while window.is_loading:
        count = len(compiled)
        window.work_ahead(has_time_to_spare=False)
        assert len(compiled) - count <= 1
    assert window.scene is not before and window.scene.identity is before.identity
    for _ in range(3):
        frame(window)
    picture = window.renderer.read()
    window.end_take()
    assert np.array_equal(still(take, load(take).length / SECOND, quality="draft"), picture)


def test_what_is_set_meanwhile_is_applied_as_if_nothing_had_waited(window, start):
    def perform(session):
        session.run("preset", "glacier")
        session.run("set", {"fov": 100, "show.master": 0.5})
        shown_at_once = session.scene["fov"], session.show.parameters["master"]
        session.run("preset", "vortex")
        session.run("set", {"glow": 3})
        session.run("set", {"texture": "marble"})
        session.run("set", {"texture.zoom": 2})
        for layer in ("trails", "trails", "text:A"):
            session.run("add_layer", LAYERS, layer)
        session.run("set", {"trails2.waves": 1})
        for words in "BCD":
            session.run("set", {"text.words": words})
        until_loaded(session)
        return shown_at_once, session.scene.tweaks

    assert perform(window) == perform(start("tunnel", "trails"))


def test_one_that_fails_says_why_and_holds_up_no_other(window, write, caplog):
    window.run("add_layer", LAYERS, write("bad.fs", flat("oops")))
    window.run("set", {"texture": "gone.png"})
    window.run("add_layer", LAYERS, "text:A")
    until_loaded(window)
    assert list(window.scene.parts) == ["text"] and "oops" in caplog.text and "gone.png" in caplog.text


def test_it_can_be_undone_saved_or_paused_on_while_it_waits(window, tmp_path):
    window.run("set", {"texture": "tiles"})
    window.run("save_preset", tmp_path / "a.toml")
    assert load(tmp_path / "a.toml").scene["texture"] == "tiles"
    window.run("preset", "glacier")
    window.run("undo")
    until_loaded(window)
    assert window.scene.tweaks == {"texture": "tiles"}
    window.paused = True
    window.run("set", {"texture": "cells"})
    assert window.scene["texture"] == "cells"


def test_it_never_lands_on_another_scene(window):
    window.run("set", {"palette": "lava", "texture": "tiles"})
    window.slot(window.document.numbered(2).id)
    window.renderer.cue(2)
    until_loaded(window)
    assert not window.scene.tweaks and window.show.scenes[1].tweaks.keys() == {"palette", "texture"}


def test_what_was_loaded_for_nothing_is_closed(window, write, monkeypatch):
    closed = []
    monkeypatch.setattr("demofx.studio.sources.clip.Clip.close", lambda clip: closed.append(clip))
    Image.new("RGB", (4, 4)).save(photo := write("a.png", b""))
    window.gate.clear()
    window.run("set", {"texture": photo})
    frame(window)
    window.open(openings(["trails"], {}), is_the_same_file=True)
    window.gate.set()
    eventually(lambda: closed)
    assert len(window.renderer.gpu.shader.programs) < 12


def test_layers_that_are_moved_or_removed_meanwhile_lose_no_other(window):
    for layer in ("text:A", "clouds", "landscape"):
        window.run("add_layer", LAYERS, layer)
    until_loaded(window)
    window.run("add_layer", LAYERS, "tiles")
    for name, places in (("text", None), ("landscape", None), ("tiles", -1)):
        window.run("move_layer", LAYERS, name, places)
    until_loaded(window)
    assert [entry.name for entry in window.scene.stacks[LAYERS]] == ["tiles", "clouds"]


def test_a_scene_that_goes_off_meanwhile_keeps_what_was_loading(window):
    window.run("scene", 2)
    until_loaded(window)
    window.run("add_layer", LAYERS, "tiles")
    window.run("scene", 1)
    until_loaded(window)
    assert window.show.current == 1 and list(window.show.scenes[2].parts) == ["tiles"]
