"""Video and other effects as images."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from demofx import InputError, render
from helpers import difference, isf, load
from media_files import counting, encode, frame_number

PASS_THROUGH = isf(
    "void main() { gl_FragColor = IMG_THIS_PIXEL(picture); }", INPUTS=[{"NAME": "picture", "TYPE": "image"}]
)


@pytest.fixture
def through(write):
    return write("through.fs", PASS_THROUGH)


@pytest.mark.parametrize(
    ("name", "rate"), [("a.mp4", 24), ("a.webm", Fraction(30000, 1001)), ("a.ts", 25), ("a.gif", 10)]
)
def test_a_videos_frames_appear_at_their_own_times_and_loop(ctx, tmp_path, through, name, rate):
    colours = ["-pix_fmt", "gray"] if name == "a.gif" else ["-pix_fmt", "yuv420p", "-crf", "4", "-q:v", "1"]
    video = encode(tmp_path / name, counting(12), rate, *colours)
    render(
        through, tmp_path / "%d.png", size=(8, 8), duration=1.3, fps=60, params={"picture": video}, ctx=ctx
    )
    shown = [frame_number(load(tmp_path / f"{k}.png")) for k in range(78)]
    assert shown == [int(Fraction(k, 60) * rate) % 12 for k in range(78)]


def test_an_inner_effect_gets_the_clock_and_the_pointer(fx, write, through):
    preset = write("inner.toml", 'effect = "smoke"\nparams.autopilot = false')
    both = fx(preset, size=(48, 48)), fx(through, size=(48, 48), params={"picture": preset})
    for renderer in both:
        renderer.advance(0.1)
        renderer.pointer(0.3, 0.6, down=True)
        renderer.advance(0.3)
    assert both[0].read()[..., :3].max() > 100
    assert np.abs(both[0].read().astype(int) - both[1].read()).max() <= 1  # dithered once, at the very end


@pytest.mark.parametrize("classic", [False, True])
def test_the_tunnel_flies_through_living_trails(fx, classic):
    tunnel = fx("tunnel", classic=classic, size=(96, 54), params={"texture": "trails"})
    empty = tunnel.read()
    tunnel.set(speed=0, spin=0, **{} if classic else {"sway_rate": 0})
    tunnel.advance(1)
    assert difference(tunnel.read(), empty) > 5


def test_a_shader_can_feed_an_effect_and_is_reloaded(fx, write):
    inner = write("inner.fs", isf("void main() { gl_FragColor = vec4(1.0, 0.0, 0.0, 1.0); }"))
    marble = fx("marble", classic=True, params={"texture": inner})
    assert marble.read()[0, 0].tolist() == [255, 0, 0, 255] and inner in marble.files
    write("inner.fs", isf("void main() { gl_FragColor = vec4(1.0); }"))
    marble.reload(frozenset([inner]))
    assert marble.read().min() == 255


def test_a_cycle_is_refused_by_name(fx, write):
    write("b.toml", 'effect = "marble"\nparams.texture = "a.toml"')
    with pytest.raises(InputError, match=r"cycle: a\.toml -> b\.toml -> a\.toml"):
        fx(write("a.toml", 'effect = "tunnel"\nparams.texture = "b.toml"'), size=(8, 8))


def test_an_effect_that_would_feed_itself_is_told_of_its_scenes(fx):
    with pytest.raises(InputError, match="tunnel -> tunnel; give one of its presets or scenes"):
        fx("tunnel", params={"texture": "tunnel"}, size=(8, 8))
    assert fx("tunnel", params={"texture": "corridor"}, size=(8, 8)).read()[..., :3].any()


def test_a_moving_image_has_its_picture_as_soon_as_it_is_set(fx, tmp_path):
    tunnel = fx("tunnel", classic=True)
    for source, green in (("trails", 4), (encode(tmp_path / "a.mp4", counting(2), 1), 10)):
        tunnel.set(texture=source)
        assert np.abs(tunnel.read()[..., 1].astype(int) - green).max() <= 1


def test_a_takes_missing_image_is_refused_before_the_first_frame(fx, write):
    with pytest.raises(InputError, match=r"gone\.png"):
        fx(
            write(
                "a.jsonl", '{"effect": "tunnel", "classic": true}\n{"t": 9, "set": {"texture": "gone.png"}}'
            )
        )


@pytest.mark.parametrize("name", ["a.webm", "a.mov"])
def test_a_transparent_export_keeps_its_alpha_as_a_texture(ctx, still, tmp_path, through, name):
    options = {"size": (96, 54), "params": {"background": "black"}}
    render("trails", tmp_path / name, duration=1, fps=10, alpha=True, ctx=ctx, **options)
    shown = still(through, 1.9, size=(96, 54), params={"picture": tmp_path / name})
    assert difference(shown, still("trails", 0.9, **options)) < 3


def test_exported_frames_play_as_a_texture_and_are_reloaded(ctx, fx, tmp_path, through):
    pattern = tmp_path / "frames/%05d.png"
    render("marble", pattern, size=(16, 16), duration=0.1, ctx=ctx)
    player = fx(through, size=(16, 16), params={"picture": pattern})
    player.advance(0.05)
    frame = tmp_path / "frames/00003.png"
    assert np.array_equal(player.read(), load(frame))
    Image.new("RGB", (16, 16), "white").save(frame)
    player.reload(player.files & {frame})
    assert player.read().min() == 255


def test_a_video_whose_pixels_spell_a_shader_is_a_video(still, write, through):
    video = write("a.y4m", "YUV4MPEG2 W16 H1 F1:1 Cmono\nFRAME\n/*{ mainImage }*")
    assert still(through, size=(16, 1), params={"picture": video}).shape == (1, 16, 4)
