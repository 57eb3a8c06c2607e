"""An effect inside an image parameter is reached by address, on every path that a value can take."""

import json

import numpy as np
import pytest

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.studio.opening.overrides import load
from helpers import isf, rgb, save_preset, slow

INPUT = [{"NAME": "inputImage", "TYPE": "image"}]
SIZE = (48, 48)


@pytest.fixture
def through(write):
    return write(
        "through.fs", isf("void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }", INPUTS=INPUT)
    )


@pytest.mark.parametrize("effect", [slow("smoke"), "trails"])
@pytest.mark.parametrize("alpha", [False, True])
def test_an_effect_through_a_filter_is_itself(still, through, effect, alpha):
    alone = still(effect, 1, size=SIZE, alpha=alpha)
    filtered = still(through, 1, size=SIZE, alpha=alpha, params={"inputImage": effect})
    assert (alone[..., 3].min() == 0) == alpha and np.abs(
        alone[..., 3].astype(int) - filtered[..., 3]
    ).max() <= 1
    assert np.abs((rgb(alone) - rgb(filtered)) * alone[..., 3:] / 255).max() <= 1


def test_an_inner_effect_keeps_its_precision(still, write):
    dim = write("dim.fs", isf("void main() { gl_FragColor = vec4(vec3(isf_FragNormCoord.x / 100.0), 1.0); }"))
    body = "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * 100.0; }"
    ramp = still(write("gain.fs", isf(body, INPUTS=INPUT)), size=(255, 1), params={"inputImage": dim})
    assert np.abs(ramp[0, :, 0] - (np.arange(255) + 0.5)).max() <= 1


def test_inner_values_are_live_and_their_order_is_free(fx, through):
    alone = fx("trails", size=SIZE, preset="gold", params={"waves": 2})
    given = {"inputImage.waves": 2, "inputImage.preset": "gold", "inputImage": "trails"}
    nested = fx(through, size=SIZE, params=given)
    for renderer, prefix in ((alone, ""), (nested, "inputImage.")):
        renderer.advance(0.5)
        renderer.set({f"{prefix}palette": "ocean"})
        renderer.advance(0.5)
    assert np.abs(rgb(alone.read()) - rgb(nested.read())).max() <= 1
    assert nested.values["inputImage.waves"] == 2


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"texture.wavs": 2}, "texture: unknown parameter 'wavs'; did you mean 'waves'"),
        ({"textur.waves": 2}, "did you mean 'texture.waves'"),
        ({"texture.waves": 99}, "texture: waves: 99 is out of range"),
        ({"texture.preset": "glod"}, "did you mean 'gold'"),
        ({"texture": "bricks", "texture.waves": 2}, "'bricks' has no parameters"),
        ({"speed.waves": 2}, "has no parameters"),
    ],
)
def test_a_wrong_address_names_the_cause_and_changes_nothing(fx, values, message):
    tunnel = fx("tunnel", classic=True, params={"texture": "trails"})
    before = tunnel.scene
    with pytest.raises(InputError, match=message):
        tunnel.set(values, spin=3)
    assert tunnel.scene is before


def test_a_preset_holds_only_what_differs_from_its_inner_preset(write, tmp_path):
    write("inner.toml", 'effect = "trails"\nparams = { waves = 2, fade = 3 }')
    given = {"texture": tmp_path / "inner.toml", "texture.waves": 5, "texture.blur": 1}
    save_preset(path := tmp_path / "outer.toml", load("tunnel", params=given))
    assert '"texture.waves" = 5' in path.read_text() and "fade" not in path.read_text()
    assert [load(path).scene[f"texture.{name}"] for name in ("waves", "fade", "blur")] == [5, 3, 1]


def test_an_address_without_quotes_gets_advice(write):
    with pytest.raises(InputError, match="in quotes"):
        load(write("a.toml", 'effect = "tunnel"\n[params]\ntexture = "trails"\ntexture.waves = 2'))


@pytest.mark.slow
def test_every_change_goes_down_the_one_path_that_a_take_replays(fx, still, write):
    def record(event):
        pointer = {"pointer": event.pointer[:2], "down": event.pointer.down} if event.pointer else {}
        lines.append({"t": event.time / SECOND, "set": event.values or {}} | pointer)

    tunnel, lines = fx("tunnel", classic=True), [{"effect": "tunnel", "classic": True}]
    tunnel.player.listeners.append(record)
    for values in (
        {"texture": "smoke"},
        {"texture.preset": "fire", "speed": 5},
        {"texture.autopilot": False},
    ):
        tunnel.set(values)
        tunnel.pointer(len(lines) / 10, 0.5, down=True)
        tunnel.advance(0.11)
    take = write("a.jsonl", "\n".join(map(json.dumps, lines)))
    assert len(lines) == 7 and np.array_equal(still(take, 0.33), tunnel.read())


def test_a_take_plays_inside_an_image(still, through, write):
    take = write("a.jsonl", '{"effect": "trails"}\n{"t": 0.2, "set": {"background": "red"}}')
    inside = still(through, 0.5, size=SIZE, params={"inputImage": take})
    assert np.abs(rgb(inside) - rgb(still(take, 0.5, size=SIZE))).max() <= 1


def test_moving_a_slider_makes_no_texture(fx):
    """What a change costs shows in the benchmark. This holds the cause."""
    for effect in ("marble", "tunnel", "smoke", "trails"):
        renderer = fx(effect, size=(16, 16))
        renderer.advance(0.05)
        renderer.read()
        before = {name: one for name, one in renderer.buffers.items() if "bloom" not in name}
        for param in renderer.scene.definition.declared:
            if param.kind == "float" and param.name != "veils":  # which picks the dye's size, at 1
                renderer.set({param.name: (param.low + param.high) / 2})
                renderer.read()
        assert before.items() <= renderer.buffers.items()
