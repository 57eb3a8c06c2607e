"""Seeing inside an effect: watch(x), NaN in feedback, and every buffer by name."""

import numpy as np
import pytest

from demofx import InputError
from demofx.core.gl.buffer_pool import BufferPool
from demofx.studio.cli.new import write_new
from demofx.studio.inspection import LOGARITHMIC, SIGNED, UNIT, Framing, pictured, scale_for, surveyed
from helpers import EFFECTS

COUNT = """%s
uniform sampler2D count;
uniform float unseen; // 7 [0, 9]
out vec4 next;
void main() {
    next = texture(count, vec2(0.5)) + 1.0;
    %s
}"""
PERSISTENT = '[[passes]]\nshader = "%s.frag"\ntarget = "%s"\npersistent = true\n'


@pytest.fixture
def counter(write, fx):
    def open_folder(statement, head=""):
        write("fx/count.frag", COUNT % (head, statement))
        return fx(write("fx/effect.toml", PERSISTENT % ("count", "count")), size=(4, 2))

    return open_folder


@pytest.mark.parametrize("head", ["", '#include "lib/watch.glsl"'])
def test_watch_shows_the_last_ticks_value_and_changes_no_feedback(counter, head):
    renderer = counter("watch(vec3(next.r, -gl_FragCoord.y, unseen));", head)
    for ticks in (3, 5):  # the first look draws the pass again, and later ones see it as it runs
        renderer.advance_to(ticks * 11_760_000)
        assert renderer.map("watch")[:, 0].tolist() == [[ticks + 1, -1.5, 7], [ticks + 1, -0.5, 7]]
        assert (renderer.map("count") == ticks + 1).all()


@pytest.mark.parametrize(
    ("value", "expected"),
    [("2.5", 2.5), ("-3", -3), ("true", 1), ("uvec2(1, 2)", [1, 2]), ("vec4(1e30)", [1e30] * 4)],
)
def test_watch_takes_any_number_or_vector(counter, value, expected):
    assert counter(f"watch({value});").map("watch")[0, 0] == pytest.approx(expected)


def test_watch_draws_nothing_until_somebody_looks(counter):
    renderer = counter("watch(1.0);")
    watcher = next(iter(renderer.mixer.scenes.current.resources.passes.values())).watcher
    watcher.draw = lambda *_, **__: pytest.fail("it was drawn")
    renderer.advance(0.1)
    assert renderer.read().any()


def test_a_shader_may_have_a_watch_of_its_own(counter):
    renderer = counter("next += watch(next.r);", "float watch(float x) { return 1.0; }")
    assert (renderer.map("count") == 2).all()
    with pytest.raises(InputError, match=r"calls watch\(x\)"):
        renderer.map("watch")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.glsl", "void mainImage(out vec4 c, in vec2 p) { %s c = vec4(0.2); }"),
        (
            "a.fs",
            '/*{"INPUTS": []}*/\nvoid main() { vec2 p = gl_FragCoord.xy; %s gl_FragColor = vec4(0.2); }',
        ),
        (
            "a.fs",
            '/*{}*/\n#include "lib/watch.glsl"\n'
            "void main() { vec2 p = gl_FragCoord.xy; %s gl_FragColor = vec4(0.2); }",
        ),
    ],
)
def test_watch_works_in_isf_and_shadertoy_files(write, fx, name, text):
    watched, plain = (
        fx(write(f"{folder}/{name}", text % call), size=(4, 2))
        for folder, call in (("with", "if (p.x > 1.0) watch(-p.x);"), ("without", ""))
    )
    assert watched.map("watch")[0].tolist() == [0, -1.5, -2.5, -3.5]
    assert (watched.read() == plain.read()).all()


def test_watch_in_a_copy_of_the_tunnel_leaves_its_picture_alone(tmp_path, fx):
    write_new(folder := tmp_path / "mine", "tunnel", force=False)
    text = (shader := folder / "draw.frag").read_text()
    shader.write_text(text.replace("    light = REFINED", "    watch(seen);\n    light = REFINED"))
    mine, original = (fx(effect, size=(32, 18), quality="draft") for effect in (folder, "tunnel"))
    assert mine.map("watch") == pytest.approx(mine.map("light")[..., :3], rel=0.01, abs=1e-4)
    assert (mine.read() == original.read()).all()


def test_nan_is_blamed_on_the_pass_that_made_it_and_not_on_one_that_it_spread_to(write, fx, caplog):
    head = "uniform sampler2D a, b;\nuniform float frame;\nout vec4 o;\n"
    write("fx/first.frag", head + "void main() { o = texture(b, vec2(0.5)); }")
    write(
        "fx/second.frag",
        head + "void main() { o = texture(a, vec2(0.5)) + 0.0 / (frame - 20.0) + sqrt(19.5 - frame); }",
    )
    renderer = fx(
        write("fx/effect.toml", PERSISTENT % ("first", "a") + PERSISTENT % ("second", "b")), size=(4, 4)
    )
    renderer.advance(2.1)
    assert (
        "second.frag has put NaN or infinity into its buffer b" in caplog.text and "first" not in caplog.text
    )


def test_one_nan_in_a_short_render_of_an_isf_file_is_named(write, still, caplog):
    header = '/*{"PASSES": [{"TARGET": "kept", "PERSISTENT": true, "FLOAT": true}, {}]}*/\n'
    body = "void main() { gl_FragColor = IMG_THIS_PIXEL(kept);\n"
    body += "gl_FragColor += 1.0 / distance(gl_FragCoord.xy, vec2(77.5, 31.5)); }"
    still(write("a.fs", header + body), 0.1, size=(200, 100))
    assert "a.fs has put NaN or infinity into its buffer kept" in caplog.text


def test_nan_in_a_copy_of_smoke_is_named_and_cleared_by_a_save(tmp_path, fx, caplog):
    write_new(folder := tmp_path / "mine", "smoke", force=False)
    text = (shader := folder / "advect_dye.frag").read_text()
    output = text.split("\nout vec4 ")[1].split(";")[0]
    shader.write_text(text.rstrip().removesuffix("}") + f"{output} += sqrt(-gl_FragCoord.x);\n}}")
    renderer = fx(folder, size=(32, 18))
    renderer.advance(0.05)
    shader.write_text(text)
    renderer.reload(frozenset([shader]))
    renderer.advance(0.05)
    assert "advect_dye.frag has put NaN" in caplog.text and np.isfinite(renderer.map("dye")).all()


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("name", EFFECTS)
def test_the_inspector_and_map_agree_on_every_buffer(fx, name, classic):
    renderer = fx(name, classic=classic, size=(48, 27))
    renderer.advance(0.1)
    renderer.read()
    gpu, names = BufferPool(renderer.gpu.shader), renderer.mixer.scenes.current.instance.maps
    for each in names:
        if (found := renderer.map_as_drawn(each)).read().size < 1 << 20:
            values, survey = np.atleast_3d(renderer.map(each)), surveyed(gpu, found, (0, 0))
            for got, wanted in zip(
                survey, (values.min((0, 1)), values.max((0, 1)), 0, values[0, 0]), strict=True
            ):
                assert got == pytest.approx(wanted, abs=1e-5), each
    gpu.release()
    assert len(names) > 1


def test_nan_infinity_and_signs_have_colours_of_their_own(counter):
    renderer = counter(
        "watch(vec4(uintBitsToFloat(uvec2(0x7fc00000u, 0xff800000u)), -2, 2)[int(gl_FragCoord.x)]);"
    )
    gpu, found = BufferPool(renderer.gpu.shader), renderer.map_as_drawn("watch")
    survey = surveyed(gpu, found, (2, 1))
    assert [each.tolist() for each in survey] == [[-2], [2], [4], [-2]]
    view = pictured(gpu, found, (4, 2), Framing((0, 0), (1, 1)), [0], SIGNED, (-2, 2))
    nan, infinity, below, above = np.frombuffer(view.texture.read(), "u1").reshape(2, 4, 4)[0, :, :3].tolist()
    assert (nan, infinity) == ([255, 0, 255], [0, 255, 255]) and below[2] == above[0] == 255 > below[0]
    gpu.release()
    assert [scale_for(*ends) for ends in ((-2, 2), (0, 0.9), (0, 500))] == [SIGNED, UNIT, LOGARITHMIC]
