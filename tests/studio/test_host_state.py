"""demofx inside a program that has a context of its own."""

import ctypes
import subprocess
import sys

import moderngl
import numpy as np
import pytest

from demofx import InputError, render
from demofx.studio.gl_tools import gl_function
from demofx.studio.studio_renderer import StudioRenderer
from helpers import NO_DISPLAY, QUADRANTS, ROOT, encoded, flat, load, rgb

HALF_RED = flat("1, 0, 0, 0.5")
# Switches; then bindings, functions and masks; then how pixels lie in memory.
QUERIES = (
    *(0x0BE2, 0x0B71, 0x0B44, 0x0C11, 0x0B90, 0x8DB9, 0x8642),
    *(0x8CA6, 0x8CAA, 0x0BA2, 0x0C10, 0x8B8D, 0x85B5, 0x8894, 0x84E0, 0x0B74, 0x0B72, 0x0C23, 0x0B40),
    *(0x80C9, 0x80C8, 0x8009, 0x0C22, 0x0CF5, 0x0D05, 0x0CF2, 0x88ED),
)


def gl(ctx, name, *arguments):
    gl_function(ctx, name)(*arguments)


def state(ctx):
    def get(query):
        gl(ctx, "glGetFloatv", query, found := (ctypes.c_float * 4)())
        return list(found)

    seen = {query: get(query) for query in QUERIES}
    for unit in range(16):
        gl(ctx, "glActiveTexture", 0x84C0 + unit)
        seen[unit] = get(0x8069), get(0x8919)
    gl(ctx, "glActiveTexture", int(seen[0x84E0][0]))
    return seen, ctx.fbo


@pytest.fixture
def host():
    """A context of its own, since it is left in every state that could spoil a picture."""
    with StudioRenderer("marble", size=(1, 1)) as owner:
        ctx = owner.ctx
        screen = ctx.framebuffer(ctx.texture((64, 36), 4), ctx.depth_renderbuffer((64, 36)))
        screen.clear(0, 0, 1, 1, depth=0.5)
        screen.viewport, screen.scissor = (1, 2, 30, 20), (0, 0, 9, 9)
        screen.use()
        ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE | moderngl.BLEND)
        ctx.cull_face, ctx.depth_func, ctx.wireframe = "front", ">", True
        ctx.blend_func, ctx.blend_equation = (moderngl.DST_COLOR, moderngl.ZERO), moderngl.MIN
        for unit in range(3):
            ctx.sampler(filter=(moderngl.NEAREST,) * 2, texture=ctx.texture((1, 1), 3)).use(unit)
        gl(ctx, "glEnable", 0x8DB9)
        gl(ctx, "glPixelStorei", 0x0CF2, 7)
        gl(ctx, "glBindBuffer", 0x88EB, ctx.buffer(reserve=4).glo)
        yield ctx


@pytest.mark.parametrize("effect", ["trails", pytest.param("tunnel", marks=pytest.mark.slow)])
def test_every_call_leaves_the_hosts_state_and_is_not_spoilt_by_it(host, effect, tmp_path):
    options = {"size": (48, 27), "layers": [QUADRANTS], "params": {"image.layer.size": 0.3}}
    target = host.framebuffer(host.texture((48, 27), 4))
    before = state(host)
    fx = StudioRenderer(effect, ctx=host, **options)
    calls = (
        lambda: fx.advance(0.2),
        lambda: fx.set(image=QUADRANTS),
        lambda: fx.pointer(0.5, 0.5),
        lambda: fx.show(target),
        lambda: render(effect, tmp_path / "a.png", time=0.2, ctx=host, **options),
        fx.texture,
        fx.read,
        fx.close,
    )
    with pytest.raises(InputError):
        fx.set(nothing=1)
    assert state(host) == before
    for call in calls:
        picture = fx.read() if call == fx.close else None
        call()
        assert state(host) == before and host.error == "GL_NO_ERROR"
    with StudioRenderer(effect, **options) as alone:
        alone.advance(0.2)
        assert np.array_equal(picture, alone.read()) and np.array_equal(picture, load(tmp_path / "a.png"))


def test_a_transparent_picture_is_laid_over_what_is_there(ctx, fx):
    screen = ctx.simple_framebuffer((4, 4))
    screen.clear(0, 0, 1, 1)
    fx(HALF_RED, size=(4, 4), alpha=True).show(screen)
    assert list(screen.read(components=4)[:4]) == pytest.approx([128, 0, 127, 255], abs=1)
    fx(HALF_RED, size=(4, 4)).show(screen)
    assert list(screen.read(components=4)[:4]) == pytest.approx([128, 0, 0, 255], abs=1)


@pytest.mark.parametrize("effect", ["marble", flat("isf_FragNormCoord, 0.2, 1")], ids=["hdr", "isf"])
def test_the_texture_is_the_picture_in_linear_light_and_can_feed_another(fx, effect):
    first = fx(effect, size=(32, 18))
    texture = first.texture()
    light = np.frombuffer(texture.read(), "f2").reshape(18, 32, 4)[::-1]
    assert np.abs(encoded(light[..., :3]) - rgb(first.read())).max() < 1.1 and (light[..., 3] == 1).all()
    assert first.texture() is texture
    copy = "void mainImage(out vec4 c, vec2 p) { c = texelFetch(iChannel0, ivec2(p), 0); }"
    for second in (
        fx(copy, size=(32, 18), params={"iChannel0": texture}),
        fx("trails", size=(32, 18), layers=[texture]),
    ):
        assert np.abs(rgb(second.read()) - rgb(first.read())).max() <= 1


def test_a_texture_of_another_context_is_refused(ctx):
    texture = ctx.texture((2, 2), 4)
    with StudioRenderer("marble", size=(4, 4)) as fx, pytest.raises(InputError, match="another context"):
        fx.set(texture=texture)


def run_example(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command,
        cwd=ROOT / "examples",
        env=NO_DISPLAY | variables,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


CUBE = """
import sys, moderngl_window, cube
from PIL import Image

class Brief(cube.Cube):
    window_size = 320, 180
    def on_render(self, time, frame_time):
        super().on_render(0, 0.1)
        if self.wnd.frames >= 8:
            screen = self.wnd.fbo
            Image.frombytes("RGB", screen.viewport[2:], screen.read(screen.viewport)).save(sys.argv[1])
            self.wnd.close()

moderngl_window.run_window_config(Brief, args=["--window", "glfw"])
"""


@pytest.mark.slow
def test_the_cube_example_draws_smoke_on_the_outside_of_a_cube(x_display, tmp_path):
    run_example("-c", CUBE, tmp_path / "cube.png", DISPLAY=x_display)
    picture = rgb(load(tmp_path / "cube.png"))[::-1]
    assert picture[:, :60].max() == 0 and picture[60:120, 130:190].min() > 5 and picture.max() > 120
    # The top faces the light. Inside out, its place would show a far wall, which faces away.
    assert np.median(picture[40:50, 150:170, 2]) > 46
    assert picture[115:150, 120:200].max() > 2 * picture[75:92, 130:190].max()  # young smoke is at the foot


@pytest.mark.slow
def test_the_wind_example_whirls_smoke_up_the_right(tmp_path):
    assert "heights a second" in run_example("wind.py", tmp_path / "wind.png")
    top = rgb(load(tmp_path / "wind.png"))[60:180]
    assert top[:, 320:].mean() > top[:, :320].mean() > 0
