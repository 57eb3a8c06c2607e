"""What a manifest's [[passes]] can say: shapes, blending, kinds of buffer, steps, and a driver first."""

import numpy as np
import pytest

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.host import Host
from demofx.core.paths import SHADERS
from demofx.studio.cli.new import write_new
from helpers import EFFECTS, difference

ONE = "out vec4 o;\nvoid main() { o = vec4(1.0); }"
ROW = """void main() { // along the bottom row of four texels
    gl_Position = vec4((float(gl_VertexID % 4) + 0.5) / 2.0 - 1.0, -0.75, 0.0, 1.0);
}"""
POINTS = 'vertex = "row.vert"\nshader = "one.frag"\ntarget = "sum"\nsize = [4, 4]\n'


@pytest.fixture
def effect(write, fx):
    """Opens a folder with these passes. A shader's keyword is its file's name, with _ for the dot."""

    def open_folder(*passes, head="", size=(8, 8), **shaders):
        for name, text in ({"one_frag": ONE, "row_vert": ROW} | shaders).items():
            if f'"{name.replace("_", ".")}"' in "".join(passes):
                write(f"fx/{name.replace('_', '.')}", text)
        manifest = head + "".join(f"\n[[passes]]\n{entry}" for entry in passes)
        return fx(write("fx/effect.toml", manifest), size=size)

    return open_folder


def test_points_add_up_and_a_parameter_can_count_them(effect):
    head = '[params.Main]\nmany = { type = "int", default = 6, range = [0, 100] }'
    renderer = effect(POINTS + 'points = "many"\nblend = "add"', head=head)
    for _ in range(2):  # a buffer that is not persistent starts empty each time
        assert renderer.map("sum")[..., 0].tolist() == [[0] * 4] * 3 + [[2, 2, 1, 1]]
        renderer.advance(0.1)
    renderer.set({"many": 0})
    assert not renderer.map("sum").any()


def test_points_pile_up_in_a_persistent_buffer_whatever_is_drawn(effect):
    renderer = effect(POINTS + 'points = 1\nblend = "add"\npersistent = true')
    for _ in range(3):
        renderer.advance(2 / 60)
        renderer.read()
    assert renderer.map("sum")[3, 0, 0] == 7  # the tick at time 0 too


def test_lines_triangles_point_sizes_and_normal_blending(effect):
    corners = "void main() { gl_Position = vec4(vec2[](%s)[gl_VertexID], 0.0, 1.0); }"
    renderer = effect(
        'shader = "one.frag"\ntarget = "a"\nsize = [4, 4]',
        'vertex = "half.vert"\nshader = "red.frag"\ntriangles = 1\nblend = "over"\ntarget = "a"',
        'vertex = "line.vert"\nshader = "one.frag"\nlines = 1\ntarget = "b"\nsize = [4, 4]',
        'vertex = "big.vert"\nshader = "one.frag"\npoints = 1\ntarget = "c"\nsize = [4, 4]',
        half_vert=corners % "vec2(0.0, -9.0), vec2(0.0, 9.0), vec2(-9.0, 0.0)",
        line_vert=corners % "vec2(-1.5, 0.75), vec2(1.5, 0.75)",
        big_vert="void main() { gl_PointSize = 2.0; gl_Position = vec4(0.0, 0.0, 0.0, 1.0); }",
        red_frag="out vec4 o;\nvoid main() { o = vec4(0.5, 0.0, 0.0, 0.5); }",
    )
    assert renderer.map("a")[0].tolist() == [[1, 0.5, 0.5, 1]] * 2 + [[1, 1, 1, 1]] * 2
    assert renderer.map("b")[..., 0].tolist() == [[1] * 4] + [[0] * 4] * 3
    assert renderer.map("c")[1:3, 1:3].all() and renderer.map("c")[..., 0].sum() == 4


def test_shapes_may_read_the_buffer_that_they_draw_on(effect):
    double = "uniform sampler2D sum;\nout vec4 o;\nvoid main() { o = texelFetch(sum, ivec2(3), 0); }"
    renderer = effect(
        'shader = "one.frag"\ntarget = "sum"',
        POINTS.replace("one", "double") + 'points = 1\nblend = "add"\nsteps = 2',
        double_frag=double,
    )
    assert renderer.map("sum")[3, :, 0].tolist() == [3, 1, 1, 1]


def test_shapes_can_be_laid_on_the_picture(effect):
    dark = "out vec4 o;\nvoid main() { o = vec4(0.0, 0.0, 1.0, 1.0); }"
    passes = 'shader = "dark.frag"', 'vertex = "row.vert"\nshader = "one.frag"\npoints = 1'
    pixels = effect(*passes, head="tone_map = false", size=(4, 4), dark_frag=dark).read()
    assert pixels[3, :2, :3].tolist() == [[255, 255, 255], [0, 0, 255]]


@pytest.mark.parametrize("layouts", [("", ""), ("layout(location = 0)", "layout (location=1)")])
def test_one_pass_draws_several_buffers_and_reads_them_as_they_were(effect, layouts):
    fibonacci = """uniform sampler2D a, b;
        %s out vec4 next_a;
        %s out vec4 next_b;
        void main() {
            next_a = max(texture(b, vec2(0.5)), 1.0);
            next_b = texture(a, vec2(0.5)) + next_a;
        }"""
    entry = 'shader = "f.frag"\ntarget = ["a", "b"]\npersistent = true\nformat = "float"'
    renderer = effect(entry, f_frag=fibonacci % layouts)
    renderer.advance(4 / 60)
    renderer.resize((6, 6))
    renderer.advance(5 / 60)
    assert renderer.map("a") == pytest.approx(55) and renderer.map("b") == pytest.approx(89)


@pytest.mark.parametrize(
    ("setting", "place", "expected"),
    [
        ("nearest", "vec2(0.3, 0.5), 0.0", 1),
        ("linear", "vec2(0.25, 0.5), 0.0", 0.5),
        ("mipmaps", "vec2(0.1), 2.0", 1.5),
    ],
)
def test_filters(effect, setting, place, expected):
    renderer = effect(
        f'shader = "ramp.frag"\ntarget = "ramp"\nsize = [4, 4]\nfilter = "{setting}"',
        'shader = "read.frag"\ntarget = "seen"',
        ramp_frag="out vec4 o;\nvoid main() { o = vec4(floor(gl_FragCoord.x)); }",
        read_frag=f"uniform sampler2D ramp;\nout vec4 o;\nvoid main() {{ o = textureLod(ramp, {place}); }}",
    )
    assert renderer.map("seen") == pytest.approx(expected, abs=0.01)


def test_a_pass_knows_its_step_and_an_event_fires_in_one(effect):
    step = """uniform sampler2D sum; uniform int step_index; uniform bool go;
        out vec4 o;
        void main() { o = texture(sum, vec2(0.5)) + vec4(step_index, go, 0, 0); }"""
    entry = 'shader = "step.frag"\ntarget = "sum"\npersistent = true\nsteps = 4'
    renderer = effect(entry, head='[params.Main]\ngo = { type = "event" }', step_frag=step)
    renderer.set({"go": True})
    renderer.advance(2 / 60)
    assert renderer.map("sum")[0, 0, :2].tolist() == [3 * 6, 1]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (POINTS, "pass 1: vertex: it needs a number of points"),
        ('shader = "one.frag"\npoints = 3', "pass 1: points: they need a vertex shader"),
        (POINTS + "points = 1\nlines = 1", "pass 1: lines: .* one kind"),
        (POINTS + "points = 99999999999", "pass 1: points: .*16"),
        (POINTS + "lines = -1", "pass 1: lines: "),
        (POINTS + "points = 1.5", "pass 1: points: "),
        (POINTS + 'points = "bloom"', "pass 1: points: .*int parameter"),
        (POINTS + 'points = 1\nblend = "screen"', "pass 1: blend: "),
        (POINTS + "points = 1\nrows = 9", "pass 1: size: .*rows"),
        (POINTS.replace("row.vert", "gone.vert") + "points = 1", "pass 1: vertex: .*gone.vert"),
        ('shader = "one.frag"\ntarget = "a"\nsize = 512', "pass 1: size: .*width and a height"),
        ('shader = "one.frag"\ntarget = "a"\nsize = [0, 4]', "pass 1: size: "),
        ('shader = "one.frag"\ntarget = "a"\nsize = [99999, 4]', "pass 1: size: .*16"),
        ('shader = "one.frag"\ntarget = "a"\nfilter = "cubic"', "pass 1: filter: "),
        ('shader = "one.frag"\nfilter = "nearest"', "pass 1: filter: .*needs a buffer"),
        ('shader = "one.frag"\ntarget = ["a", "a"]', "pass 1: target: .*twice"),
        ('shader = "one.frag"\ntarget = ["a", "b"]', "pass 1: target: .*outputs for 1"),
        (f'shader = "one.frag"\ntarget = {list("abcdefghi")}', "pass 1: target: .*limit of 8"),
    ],
)
def test_each_mistake_names_the_pass_and_the_key(effect, entry, message):
    with pytest.raises(InputError, match=message):
        effect(entry)


def test_a_vertex_shader_that_nothing_uses_gets_a_notice(effect, write, caplog):
    write("fx/spare.vert", ROW)
    effect(POINTS + "points = 1")
    assert "spare.vert is not used" in caplog.text and "row.vert" not in caplog.text


def with_passes(folder, original, passes, **shaders):
    write_new(folder, original, force=False)
    for name, text in shaders.items():
        (folder / f"{name}.frag").write_text(f"in vec2 uv;\nout vec4 o;\n{text}")
    with (folder / "effect.toml").open("a") as manifest:
        manifest.write(passes)
    return folder


SAME = "uniform sampler2D picture;\nvoid main() { o = texture(picture, uv); }"


@pytest.mark.parametrize("name", EFFECTS)
def test_a_pass_after_a_driver_gets_its_picture(tmp_path, still, name, caplog):
    folder = with_passes(tmp_path / "mine", name, '\n[[passes]]\nshader = "same.frag"', same=SAME)
    pictures = (still(effect, 0.2, size=(48, 27), params={"bloom": 0}) for effect in (name, folder))
    assert difference(*pictures) < 0.3 and "is not used" not in caplog.text


@pytest.mark.slow
def test_feedback_after_a_driver_reads_its_buffers_and_runs_in_the_core_alone(tmp_path, fx, ctx):
    passes = '\n[[passes]]\nshader = "echo.frag"\ntarget = "echo"\npersistent = true'
    echo = """uniform sampler2D echo, picture, dye;
        void main() { o = 0.5 * texture(echo, uv) + texture(picture, uv).bgra + 0.1 * texture(dye, uv); }"""
    renderer = fx(folder := with_passes(tmp_path / "mine", "smoke", passes, echo=echo), size=(48, 27))
    plain, host = fx("smoke", size=(48, 27)), Host(ctx, folder, (48, 27))
    for each in (renderer, plain, host):
        each.advance_to(SECOND // 4)
    assert (renderer.map("density") == plain.map("density")).all() and renderer.map("echo").max() > 0.1
    assert difference(renderer.read(), host.read()) < 0.1 < difference(renderer.read(), plain.read())
    host.release()


@pytest.mark.parametrize(
    ("entry", "message"),
    [('target = "picture"', "picture is the driver's"), ('target = "light"', "light is the driver's")],
)
def test_a_pass_cannot_take_the_name_of_a_drivers_buffer(tmp_path, fx, entry, message):
    folder = with_passes(
        tmp_path / "mine", "marble", f'\n[[passes]]\nshader = "same.frag"\n{entry}', same=SAME
    )
    with pytest.raises(InputError, match=f"pass 1: target: {message}"):
        fx(folder, size=(8, 8))


def test_the_particles_move_and_leave_a_scent(tmp_path, fx):
    write_new(tmp_path / "mould", "particles", force=False)
    renderer = fx(tmp_path / "mould", size=(64, 36))
    before = renderer.map("agents")
    renderer.advance(3 / 60)
    steps = ((renderer.map("agents") - before)[..., :2] + 0.5) % 1 - 0.5
    assert before.shape == (512, 512, 4) and (SHADERS / "particles/agent.vert").exists()
    assert np.median(np.hypot(steps[..., 0] * 64 / 36, steps[..., 1])) == pytest.approx(
        3 * 0.11 / 60, rel=0.05
    )
    assert renderer.map("scent")[..., 0].mean() == pytest.approx(4 * 5 / 60, rel=0.15)
