"""Arrays, textures, samples and pointers in; maps out."""

import io
import json

import moderngl
import numpy as np
import pytest
from PIL import Image
from pyrr import Matrix44

from demofx import InputError, render
from demofx.core.effect.inputs import Pointer
from demofx.studio.files.take_writer import TakeWriter
from demofx.studio.live.remote.osc_addresses import carry_out
from helpers import (
    QUADRANTS,
    corners,
    decode_sound,
    ffmpeg,
    isf,
    kick_samples,
    kick_times,
    notices,
    write_wav,
)

CALM = {"autopilot": False, "turbulence": 0, "updraft": 0, "heat": 0, "swirl": 0, "veils": 0}
INTO_A_BUFFER = {
    "PASSES": [{"TARGET": "seen", "FLOAT": True}, {}],
    "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}],
}
SEER = isf("void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }", **INTO_A_BUFFER)
NUMBERS = np.array([[[-1, 2, 0.001]], [[1e-6, 12345.678, 0]]], "f4")


def centre_of(density):
    """As fractions from the top left."""
    rows, columns = np.indices(density.shape) + 0.5
    return np.average(columns, weights=density) / density.shape[1], np.average(rows, weights=density) / len(
        density
    )


@pytest.mark.parametrize("as_texture", [False, True])
def test_floats_keep_their_range_and_precision(ctx, fx, as_texture):
    given = ctx.texture((1, 2), 3, NUMBERS[::-1].copy(), dtype="f4") if as_texture else NUMBERS.astype(float)
    for size in (1, 2), (2, 4):  # the second is enlarged to fill the picture
        renderer = fx(SEER, size=size, params={"inputImage": given})
        renderer.read()
        assert renderer.map("seen")[[0, -1], :1, :3] == pytest.approx(NUMBERS, rel=1e-6, abs=1e-9)


def test_a_new_array_on_each_frame_builds_nothing_and_is_taken_as_it_was_when_set(fx):
    array = QUADRANTS.copy()
    renderer = fx(
        "marble", size=(64, 64), layers=[array], params={"texture": array, "image.layer.opacity": 1}
    )
    renderer.read()
    nodes, objects = dict(renderer.mixer.walk()), dict(renderer.buffers)
    for turns in range(1, 4):
        array[:] = np.rot90(QUADRANTS, turns)
        renderer.set(image=array, texture=array)
        array[:] = 0
        renderer.set({"image.layer.angle": 0})
        assert np.array_equal(renderer.read()[..., :3], np.rot90(QUADRANTS, turns))
    assert dict(renderer.mixer.walk()) == nodes and renderer.buffers == objects


def test_a_layer_takes_another_source_and_keeps_its_place(fx):
    renderer = fx("trails", size=(64, 64), layers=["text:A"], params={"text.layer.angle": 180})
    renderer.set(text=QUADRANTS)
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS)[::-1])
    with pytest.raises(InputError, match="text: unknown"):
        renderer.set(text="nothing")


def test_a_texture_is_read_anew_and_left_as_it_is(ctx, fx):
    texture = ctx.texture((64, 64), 3, QUADRANTS[::-1].copy())
    texture.filter, texture.repeat_x = (moderngl.NEAREST,) * 2, False
    renderer = fx("marble", size=(64, 64), layers=[texture], params={"texture": texture})
    assert np.array_equal(renderer.read()[..., :3], QUADRANTS)
    texture.write(QUADRANTS)
    renderer.advance(0.1)
    assert np.array_equal(renderer.read()[::-1, :, :3], QUADRANTS)
    assert (texture.filter, texture.repeat_x) == ((moderngl.NEAREST,) * 2, False)
    texture.release()
    renderer.advance(0.1)
    with pytest.raises(InputError, match="released"):
        renderer.read()


def test_a_bool_array_is_a_mask(fx):
    mask = np.zeros((36, 64), bool)
    mask[6:12, 44:52] = True
    renderer = fx("smoke", size=(64, 36), params=CALM | {"emitter": mask})
    renderer.advance(0.1)
    assert centre_of(renderer.map("density")) == pytest.approx((0.75, 0.25), abs=0.02)
    assert np.array_equal(fx("trails", size=(64, 36), layers=[mask], alpha=True).read()[..., 3] > 250, mask)


@pytest.mark.parametrize(
    ("array", "advice"),
    [
        (np.eye(8, dtype=int), "a mask or data"),
        (np.eye(8, dtype=int) * 1000, "a mask or data"),
        (np.zeros((3, 8, 8)), "transpose"),
        (np.zeros((8, 8), complex), "real numbers"),
        (np.zeros((8, 8, 3), bool), "one channel"),
    ],
)
def test_an_ambiguous_array_is_refused_and_changes_nothing(fx, array, advice):
    renderer = fx("marble", size=(16, 9))
    with pytest.raises(InputError, match=advice):
        renderer.set(zoom=2, texture=array)
    assert renderer.live("zoom") == 1


def test_floats_up_to_255_get_a_notice_as_colours(fx, caplog):
    fx("marble", size=(16, 9), params={"texture": QUADRANTS.astype(float)})
    assert "divide" in notices(caplog)[-1]


USES_ARRAYS = """
#define N 2
const int M = N + 1;
uniform vec2 points[M]; // Where they are
uniform int[2] counts;
uniform mat4 view;
uniform mat2 turn = mat2(2.0);
uniform float weights[] = float[](0.25, 1.0 / 2.0);
vec4 seen() {
    float red = points[2].y + float(counts[1]) / 255.0;
    return vec4(red, (view * vec4(0, 0, 0, 1)).x, turn[1].y * weights[0], 1);
}
"""


@pytest.mark.parametrize("kind", ["shadertoy", "isf", "folder"])
def test_a_shader_has_arrays_and_matrices(fx, write, kind):
    effect = {
        "shadertoy": USES_ARRAYS + "void mainImage(out vec4 c, vec2 p) { c = seen(); }",
        "isf": isf(USES_ARRAYS + "void main() { gl_FragColor = seen(); }"),
        "folder": write("mine/effect.toml", 'knee = 0.99\n[[passes]]\nshader = "a.frag"').parent,
    }[kind]
    main = "out vec4 c; void main() { c = vec4(decodeSrgb(seen().rgb), 1); }"
    write("mine/a.frag", f'#include "lib/srgb.glsl"\n{USES_ARRAYS}{main}')
    renderer = fx(effect, size=(2, 2))
    assert renderer.read()[0, 0, :3] == pytest.approx([0, 0, 127.5], abs=0.6)
    view = Matrix44.from_translation((0.8, 0, 0))
    renderer.set(points=np.array([[0, 0], [0, 0], [0, 0.2]]), counts="0, 9", view=view, weights=[0.1])
    assert renderer.read()[0, 0, :3] == pytest.approx([60, 204, 51], abs=0.6)
    for wrong in ({"points": np.zeros((2, 3))}, {"view": np.eye(3)}, {"counts": [1, 2, 3]}, {"turn": "a"}):
        with pytest.raises(InputError, match=f"{next(iter(wrong))}: expected"):
            renderer.set(wrong)


def test_a_string_has_errors_at_its_own_line_and_is_a_layer_too(fx):
    with pytest.raises(InputError, match="string:2: "):
        fx("void mainImage(out vec4 c, vec2 p) {\n c = nothing; }")
    green = "void mainImage(out vec4 c, vec2 p) { c = vec4(0, 1, 0, 1); }"
    renderer = fx("trails", size=(4, 4), layers=[green], params={"shader.layer.opacity": 1})
    assert (renderer.read() == (0, 255, 0, 255)).all()


def test_samples_are_heard_as_their_file_is_and_go_into_a_video(ctx, fx, tmp_path):
    samples = kick_samples([0.1, 0.6], 1, rate=22_050)

    def heard(audio):
        renderer = fx("marble", size=(8, 8), audio=audio, params={"polish": "bass"})
        return [renderer.advance(0.05) or renderer.live("polish") for _ in range(8)]

    expected = heard(write_wav(tmp_path / "a.wav", samples, 22_050))
    assert max(expected) > 0.5
    for audio in (
        (samples, 22_050),
        (np.stack([samples] * 2), 22_050),
        (22_050, (samples * 32767).astype("i2")),
    ):
        assert heard(audio) == pytest.approx(expected, abs=0.01)
    for wrong, cause in (
        (samples, "with their rate"),
        ((samples * 32767, 22_050), "-1 to 1"),
        ((samples, 0), "range"),
    ):
        with pytest.raises(InputError, match=cause):
            fx("marble", audio=wrong)
    render("marble", tmp_path / "a.mov", size=(16, 16), fps=5, audio=(samples, 22_050), ctx=ctx)
    assert kick_times(decode_sound(tmp_path / "a.mov")) == pytest.approx([0.1, 0.6], abs=0.01)


def test_the_maps_that_the_docs_name_can_be_read(fx):
    marble = fx("marble", size=(8, 8), params={"texture": "smoke"})
    assert marble.map("clouds").std(axis=(0, 1)) == pytest.approx(1, abs=0.1)
    assert marble.map("texture.wind").shape == (128, 128, 2)
    angle, depth = fx("tunnel", classic=True).map("angle_and_depth")[140, 340]
    assert (angle, depth) == (32, (204800 // 141 - 512) >> 3)
    assert fx("smoke", classic=True).map("density").shape == (512, 512)
    with pytest.raises(InputError, match="did you mean 'clouds'"):
        marble.map("cloud")


@pytest.mark.parametrize("wind", [np.full((2, 2, 2), (0.5, -0.25)), np.full((2, 2, 3), (191, 96, 0), "u1")])
def test_the_air_tends_to_the_wind_map(fx, wind):
    renderer = fx("smoke", size=(36, 36), params=CALM | {"wind": wind, "drag": 5, "updraft": 0.3})
    renderer.advance(1)
    assert renderer.map("wind").mean(axis=(0, 1)) == pytest.approx([0.5, -0.25], abs=0.01)


def test_marbles_maps_say_where_each_pixel_looks(still):
    ramp = np.dstack([*np.indices((256, 256))[::-1], np.zeros((256, 256))]).astype("u1")
    plain = {"texture": ramp, "speed": 0, "fold": 0, "wobble": 0, "polish": 0, "strength": 0.2}
    halves = np.array([[0.5], [-0.5]]).repeat(8, 0)

    def looked_at(xmap, ymap):
        return still("marble", size=(32, 32), params=plain | {"xmap": xmap, "ymap": ymap})[[8, 22], 16, :2]

    grey = np.full((2, 2), 128, "u1")
    moved = looked_at(halves, np.full((2, 2), 255, "u1")) - looked_at(grey, np.zeros((1, 1))).astype(int)
    assert moved == pytest.approx(np.array([[25.6, 51], [-25.6, 51]]), abs=3)


def stirred_by(fx, path, frames):
    """The centre of a puff of smoke, and the wind, after a 30 fps video of those frames."""
    data = np.clip(frames, 0, 255).astype("u1").tobytes()
    ffmpeg(
        "-y",
        *["-f", "rawvideo", "-pix_fmt", "gray", "-s", "160x90", "-r", "30", "-i", "-", "-c:v", "ffv1"],
        path,
        data=data,
    )
    renderer = fx(
        "smoke", size=(64, 36), params=CALM | {"stir": path, "drag": 0.5, "fade": 0.05, "amount": 4}
    )
    renderer.pointer(0.4, 0.5, down=True)
    renderer.pointer(0.4, 0.5)
    renderer.advance((len(frames) - 1) / 30)
    return centre_of(renderer.map("density")), renderer.map("wind")


def test_a_moving_square_carries_smoke_and_noise_and_exposure_do_not(fx, tmp_path):
    rng = np.random.default_rng(0)
    room = np.asarray(Image.fromarray(rng.integers(30, 150, (9, 16), "u1")).resize((160, 90)))
    frames = room + rng.normal(0, 6, (16, 90, 160))
    at_rest, wind = stirred_by(
        fx, tmp_path / "a.mkv", frames * np.repeat([0.7, 1.3, 1, 1.1], 4)[:, None, None]
    )
    assert not wind.any()
    for number, frame in enumerate(frames):
        frame[33:57, 30 + 3 * number :][:, :24] = 240
    (x, y), _ = stirred_by(fx, tmp_path / "b.mkv", frames)
    assert x > at_rest[0] + 0.07 and y == pytest.approx(at_rest[1], abs=0.05)


def draw_two_lines(point, advance):
    for step in range(10):
        point(0.2, 0.3 + step / 25, True, 0)
        point(0.8, 0.7 - step / 25, True, 7)
        advance(1 / 30)


@pytest.mark.parametrize("classic", [False, True])
def test_two_hands_make_two_strokes_with_nothing_between(fx, classic):
    params = {"autopilot": False, "view": "smoke"} if classic else CALM
    renderer = fx("smoke", size=(64, 64), classic=classic, params=params)
    draw_two_lines(renderer.pointer, renderer.advance)
    left, _, middle, _, right = (
        part.sum()
        for part in np.array_split(
            renderer.map("density"),
            [*(round(at * len(renderer.map("density"))) for at in (0.35, 0.42, 0.58, 0.65))],
            axis=1,
        )
    )
    assert left > 0 and right == pytest.approx(left, rel=0.5) and middle < 1e-4 * left


def test_a_take_and_osc_hold_several_pointers(start, fx, tmp_path):
    session = start("smoke", params=CALM)
    writer = TakeWriter(tmp_path / "a.jsonl", session.show, False)
    session.renderer.player.listeners.append(lambda event: writer.write(event, session.show))
    draw_two_lines(lambda *values: carry_out(session.performance, "/pointer", list(values)), session.advance)
    session.renderer.player.send()
    writer.close()
    replay = fx(tmp_path / "a.jsonl", size=session.renderer.size)
    replay.advance_to(session.renderer.time)
    assert "/pointer7/0" in (tmp_path / "a.jsonl").read_text()
    assert np.array_equal(replay.map("density"), session.renderer.map("density"))
    left, middle, right = (third.sum() for third in np.array_split(replay.map("density"), 3, axis=1))
    assert min(left, right) > 100 * middle


def test_a_typed_take_keeps_each_pointers_button(fx, write):
    lines = [
        {"effect": "smoke"},
        {"t": 0, "pointer": [0, 0], "down": True, "id": 2},
        {"t": 0, "pointer": [1, 1]},
        {"t": 1, "pointer": [0, 1], "id": 2},
    ]
    events = fx(write("a.jsonl", "\n".join(map(json.dumps, lines))), size=(4, 4)).opened.events
    assert [one.pointer for one in events] == [
        Pointer(0, 0, True, 2),
        Pointer(1, 1, False),
        Pointer(0, 1, True, 2),
    ]


def test_an_effect_with_one_pointer_follows_the_one_that_was_pressed_first(fx):
    renderer = fx("void mainImage(out vec4 c, vec2 p) { c = vec4(iMouse.x / 255.0); }", size=(100, 1))
    for x, down, number, seen in (0.2, 1, 5, 20), (0.9, 1, 1, 20), (0.3, 0, 5, 20), (0.8, 1, 1, 80):
        renderer.pointer(x, 0.5, down, id=number)
        assert renderer.read()[0, 0, 0] == seen


def test_a_notebook_can_play_a_clip(fx):
    renderer = fx("marble", size=(32, 18))
    clip = renderer.clip(0.5, fps=10)
    with Image.open(io.BytesIO(clip.webp)) as image:
        assert (image.n_frames, image.size) == (5, (32, 18))
    assert clip._repr_html_().startswith('<img src="data:image/webp;base64,UklG')


def test_a_layer_keeps_a_name_that_a_map_has_since_been_given(fx, write):
    text = 'effect = "smoke"\n[[layers]]\neffect = "text:A"\nname = "wind"\nopacity = 0.5'
    renderer = fx(write("a.toml", text), size=(8, 8), params={"wind": "none"})
    assert renderer.live("wind.layer.opacity") == 0.5
    with pytest.raises(InputError, match="has that name too"):
        renderer.set(wind="clouds")
