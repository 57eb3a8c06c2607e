"""The slips that people make as they add a pass to a driver get a message that names the cause."""

import numpy as np
import pytest

from demofx import Driver, InputError, Table
from demofx.core.errors import warn_once

SHADER = "in vec2 uv;\nout vec4 colour;\n{}\nvoid main() {{ colour = {}; }}"


@pytest.fixture
def drawn(fx, write):
    """Draws a folder at time 0, with a driver whose `draw` and other members are given."""
    warn_once.cache_clear()

    def draw_folder(draw, uniforms="", colour="vec4(0.25)", second="", **members):
        write("mine/draw.frag", SHADER.format(uniforms, colour))
        write("mine/second.frag", SHADER.format(second, "vec4(0.25)"))
        manifest = write("mine/effect.toml", 'driver = "mine"\n[params]\nexposure = 1.0')

        def drawing(self, time):
            light = self.gpu.scratch("light", (2, 2))
            return draw(self, light) or self.hdr(light)

        driver = type("Mine", (Driver,), {"passes": ("draw", "second"), "draw": drawing, **members})
        return fx(manifest.parent, driver=driver, size=(2, 2)).read()

    return draw_folder


def plain(self, light):
    self.run("draw", light)


def replaced(self, light):
    self.run("draw", self.gpu.ping_pong("light", (3, 3)), source=light)


@pytest.mark.parametrize(
    ("draw", "uniforms", "colour", "message"),
    [
        (plain, "uniform float exposur;", "vec4(exposur)", "did you mean 'exposure'"),
        (plain, "uniform float gain; // Gain 0.3 [0, 2]", "vec4(gain)", "the default first"),
        (plain, "uniform sampler2D source;", "texture(source, uv)", "have the driver pass a buffer"),
        (replaced, "uniform sampler2D source;", "texture(source, uv)", "draw.frag:3: .* has been freed"),
        (lambda self, light: self.run("draw.frag", light), "", "vec4(1)", "did you mean 'draw'"),
        (
            lambda self, light: self.run("draw", light, source=0),
            "uniform sampler2D source;",
            "texture(source, uv)",
            "is given a number",
        ),
        (lambda self, light: light, "", "vec4(1)", r"Mine.draw must return a frame"),
    ],
)
def test_a_slip_that_cannot_draw_is_named(drawn, draw, uniforms, colour, message):
    with pytest.raises(InputError, match=message):
        drawn(draw, uniforms, colour)


@pytest.mark.parametrize(
    ("given", "uniforms", "colour", "second", "notice"),
    [
        (
            "echo_gian",
            "uniform float echo_gain; // 1 [0, 2]",
            "vec4(echo_gain)",
            "",
            "did you mean 'echo_gain'",
        ),
        ("gain", "uniform float gain; // 1 [0, 2]", "vec4(gain)", "", "its slider does nothing"),
        (
            None,
            "uniform float exposure; // 0.3 [0, 2]",
            "vec4(exposure)",
            "",
            "parameter already, with the default 1",
        ),
        (None, "uniform sampler2D light;", "texture(light, uv)", "", "the buffer that it draws into"),
        (
            None,
            "uniform float gain;",
            "vec4(1)",
            "uniform float gain; // 1 [0, 2]",
            "draw.frag gets a uniform of that",
        ),
    ],
)
def test_a_slip_that_gl_would_pass_over_gets_a_notice(drawn, caplog, given, uniforms, colour, second, notice):
    drawn(
        lambda self, light: self.run("draw", light, **({given: 1.0} if given else {})),
        uniforms,
        colour,
        second,
    )
    assert notice in caplog.text


def test_a_buffer_that_ticks_make_reads_as_zeros_before_the_first(drawn):
    def tick(self, time):
        self.run("second", self.gpu.ping_pong("echo", (2, 2)))

    picture = drawn(plain, "uniform sampler2D echo;", "texture(echo, uv)", tick=tick, feedback=True)
    assert not picture[..., :3].any()


def test_a_table_may_be_doubles_with_no_channel_axis(drawn):
    def with_table(texels):
        tables = staticmethod(lambda values, seed: {"ramp": Table(texels)})
        return drawn(plain, "uniform sampler2D ramp;", "texture(ramp, uv)", make_tables=tables)

    assert np.abs(with_table(np.full((2, 2), 0.2159))[..., 0] - 128.0).max() <= 1
    with pytest.raises(InputError, match=r"the table ramp must be .* it is \(4,\) of float32"):
        with_table(np.zeros(4))
    with pytest.raises(InputError, match=r"for one row of colours, give colours\[None\]"):
        with_table(np.zeros((256, 3)))


def test_a_table_that_hides_a_buffer_gets_a_notice(drawn, caplog):
    def draw(self, light):
        self.run("second", self.gpu.target("clouds", (2, 2)))
        self.run("draw", light)

    tables = staticmethod(lambda values, seed: {"clouds": np.zeros((2, 2))})
    drawn(draw, "uniform sampler2D clouds;", "texture(clouds, uv)", make_tables=tables)
    assert "clouds names both a buffer and a table, and the shader gets the table" in caplog.text
