"""Every built-in shader, with the macros that the host gives it, is valid GLSL 3.30 core."""

import subprocess

import numpy as np
import pytest

from demofx.core.clock import SECOND
from demofx.core.effect.bindings import HOST_VALUES, Bindings
from demofx.core.gl.source import Source
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_FILTERS, SHADERS
from demofx.studio.engine.compositor import cross_faded
from demofx.studio.export.planes import Layout, plane_maker
from demofx.studio.export.timeline import exposed
from demofx.studio.opening.library import presets_of
from demofx.studio.show.names import TRANSITIONS
from helpers import difference, isf, validate
from shader_texts import channel, project, tab, toy

FILTER = isf(
    "void main() { if (TIME > 1.0) discard; gl_FragColor = IMG_THIS_PIXEL(inputImage); }",
    INPUTS=[{"NAME": "inputImage", "TYPE": "image"}],
)
SHOWN = isf("void main() {}", PASSES=[{"TARGET": "a"}])
WIPE = "vec4 transition(vec2 uv) { return uv.x < progress ? getToColor(uv) : getFromColor(uv); }"
REVEALED = {"text.layer.reveal": 0.5, "text.outline": 0.05, "text.shadow": 0.5}
STAND_INS = project(
    tab(
        "Image",
        toy("texture(iChannel0, U) + texture(iChannel1, U.xyy)"),
        channel(0, "video"),
        channel(1, "cubemap"),
    )
)


# GLSL leaves these undefined. Mesa gives what was meant, and a card may give anything.
UNDEFINED_IS_WRONG = """
#define smoothstep(low, high, x) (smoothstep(low, high, x) + 1e3 * step(high, low))
#define pow(x, y) (pow(x, y) + 1e3 * (1.0 - step(0.0, x)))
"""


@pytest.fixture(autouse=True)
def cautious_drivers(monkeypatch):
    """Notes all that a driver's pass could be given, as the library passes do."""

    def noted(self, program, target, given, plain=Bindings.uniforms):
        definition, tables = self._env.definition, self._env.resources.tables
        program._checked.add((*given, *definition.params, *definition.phases, *HOST_VALUES, *tables))
        return plain(self, program, target, given)

    monkeypatch.setattr(Bindings, "uniforms", noted)


def assert_every_declared_uniform_is_given(program):
    """A cautious compiler keeps even one that only uncalled code reads."""
    declared = set()
    for stage, source in (("vert", program.vertex), ("frag", program.fragment)):
        command = ["glslangValidator", "-E", "--stdin", "-S", stage]
        text = subprocess.run(command, input=source.text, capture_output=True, text=True, check=True).stdout
        declared.update(Source.written_for(SHADERS, text.splitlines()).uniforms)
    for given in program._checked:
        assert declared <= set(given), program.fragment.file


@pytest.mark.slow
@pytest.mark.parametrize(
    ("effect", "preset"), [(one, name) for one in BUILT_IN_EFFECTS for name in presets_of(one)]
)
def test_no_preset_leans_on_what_glsl_leaves_open(ctx, fx, monkeypatch, effect, preset):
    def strictly(vertex_shader, fragment_shader, compile_program=ctx.program):
        texts = (text.replace("\n", UNDEFINED_IS_WRONG, 1) for text in (vertex_shader, fragment_shader))
        return compile_program(*texts)

    pictures = []
    for compile_program in (ctx.program, strictly):
        monkeypatch.setattr(ctx, "program", compile_program)
        renderer = fx(effect, preset=preset, size=(96, 54))
        renderer.advance(0.3)
        pictures.append(renderer.read())
    assert difference(*pictures) < 0.05
    for program in renderer.gpu.shader.programs:
        assert_every_declared_uniform_is_given(program)


@pytest.mark.slow
def test_glslang_accepts_every_shader(ctx, fx, write, tmp_path):
    renderers = [
        fx(name, classic=classic, size=(48, 48)) for name in BUILT_IN_EFFECTS for classic in (False, True)
    ]
    renderers += [
        fx("smoke", size=(48, 48), scale=2, alpha=True, params={"bloom": 1}),
        fx("marble", size=(8, 8), params={"texture": write("a.fs", FILTER)}),
        fx("smoke", size=(8, 8), preset="fire", params={"emitter": "text:A", "veils": 0.5}),
        fx("smoke", size=(8, 8), params={"emitter": "text:A"}),
        fx("tunnel", size=(8, 8), preset="catacomb", quality="draft"),
        fx("tunnel", size=(8, 8), params={"texture": "tiles"}),
        fx("marble", size=(8, 8), preset="sky", params={"veins": 1}),
        fx("marble", size=(8, 8), layers=["text:A"], filters=list(BUILT_IN_FILTERS)),
        fx("smoke", size=(8, 8), params={"wind": "clouds", "stir": "marble"}),
        fx("marble", size=(8, 8), params={"xmap": np.ones((2, 2), "f4")}),
        fx("trails", size=(8, 8), preset="ring"),
        fx("marble", size=(8, 8), layers=["text:A"], params={"show.palette": "red", "text.layer.shadow": 1}),
        fx(
            "none",
            size=(8, 8),
            layers=["text:A"],
            params=REVEALED | {"text.layer.transition": write("d.glsl", WIPE)},
        ),
        *(fx(TRANSITIONS / name, size=(8, 8)) for name in BUILT_IN_EFFECTS),
        fx(SHADERS / "starter", size=(8, 8)),
        fx(SHADERS / "particles", size=(8, 8), params={"count": 1024}),
        fx(write("b.fs", SHOWN), size=(8, 8)),
        fx(write("c.json", STAND_INS), size=(8, 8)),
    ]
    screen, programs = renderers[0].gpu.target("screen", (200, 200), dtype="f1").framebuffer, {}
    for renderer in renderers:
        renderer.advance(0.1)
        renderer.read()
        renderer.show(screen)
        renderer.resize((40, 40))
        renderer.advance(0.1)
    gpu = renderers[0].gpu
    cross_faded(gpu, renderers[0].draw(), renderers[1].draw(), 0.5)
    exposed(renderers[0], [SECOND, SECOND + 1])
    for layout in (Layout(10, (1, 1)), Layout(8, (2, 2), is_semi_planar=True)):
        with plane_maker(gpu, renderers[0].size, layout, alpha=True) as planes_of:
            planes_of(renderers[0].draw())
    for is_integer in (False, True):
        gpu.shader("picture/inspect.frag", INTEGER=is_integer)
        gpu.shader("picture/survey.frag", INTEGER=is_integer, SIDE=64)
    gpu.shader("picture/average.frag")
    for renderer in renderers:
        programs |= {
            (program.vertex.text, program.fragment.text): program for program in renderer.gpu.shader.programs
        }
    for program in programs.values():
        assert program.fragment.text.startswith("#version 330 core\n")
        validate(tmp_path, program.vertex, program.fragment)
        assert_every_declared_uniform_is_given(program)
    compiled = {file for program in programs.values() for file in program.files}
    assert set(SHADERS.rglob("*.frag")) - compiled == set()
