import re
import subprocess
import sys

import numpy as np
import pytest

from demofx import DemofxError, InputError, Renderer
from demofx.clock import SECOND
from demofx.effects import BUILT_IN
from demofx.files import SHADERS
from demofx.gl import context
from demofx.gl.gpu import Gpu
from demofx.gl.relay import with_relays
from demofx.gl.source import ShaderError, load_source
from helpers import validate


def test_thirty_thirtieths_are_exactly_a_second(fx):
    renderer = fx("tunnel", classic=True)
    for _ in range(30):
        renderer.advance(1 / 30)
    assert renderer.time == SECOND


def test_default_sizes(fx):
    assert fx("trails").size == (1920, 1080)
    assert [fx(name, classic=True).size for name in BUILT_IN] == [
        (640, 480),
        (480, 480),
        (1024, 512),
        (900, 450),
    ]


def test_renderers_with_their_own_contexts_do_not_disturb_each_other(still):
    expected = [still(name, 0.2, classic=True) for name in ("trails", "marble")]
    with Renderer("trails", classic=True) as first, Renderer("marble", classic=True) as second:
        for _ in range(2):
            first.advance(0.1)
            second.advance(0.1)
        assert np.array_equal(first.read(), expected[0]) and np.array_equal(second.read(), expected[1])
    with pytest.raises(DemofxError, match="closed"):
        first.read()


def test_hardware_is_preferred_to_an_earlier_software_device(monkeypatch):
    class Device:
        def __init__(self, name):
            self.info, self.released = {"GL_RENDERER": name}, False

        def __enter__(self):
            return self

        def release(self):
            self.released = True

    devices = [Device("llvmpipe"), Device("A graphics card")]
    monkeypatch.setattr(context.sys, "platform", "linux")
    monkeypatch.setattr(context.moderngl, "create_context", lambda device_index, **_: devices[device_index])
    assert context.create_headless() is devices[1] and devices[0].released


def test_a_refused_change_changes_nothing(fx):
    renderer = fx("tunnel", classic=True)
    before = dict(renderer.values)
    for wrong in ({"spin": 999}, {"texture": "gone.png"}):
        with pytest.raises(InputError):
            renderer.set(speed=5, **wrong)
    assert renderer.values == before


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf"), "1", None])
def test_a_wrong_time_is_refused(fx, seconds):
    with pytest.raises(InputError, match="time"):
        fx("tunnel", classic=True).advance(seconds)


def test_importing_the_renderer_loads_no_window_gui_or_video_library():
    code = "import sys; from demofx import Renderer, render; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "moderngl" in loaded
    assert not {"av", "glfw", "moderngl_window", "imgui_bundle", "watchfiles", "pythonosc", "typer"} & set(
        loaded
    )


def test_an_error_in_a_nested_include_names_its_file_and_line(ctx, write):
    write("lib/inner.glsl", "// one\n/* two\nthree */ float f() { return missing; }\n")
    write("lib/outer.glsl", '#include "inner.glsl"\n#include "inner.glsl"\n')
    main = write(
        "main.frag", '#version 330 core\n// #include "no.glsl"\n#include "lib/outer.glsl"\nvoid main() {}\n'
    )
    with pytest.raises(ShaderError, match=r"inner\.glsl:3: .*missing"):
        Gpu(ctx).shader(str(main))


@pytest.mark.parametrize("log", ["0:2(5): error: oops", "0(2) : error C1008: oops", "ERROR: 0:2: oops"])
def test_each_vendors_log_is_understood(write, log):
    error = load_source(write("a.glsl", "one\ntwo\n")).explain(f"0:1(1): warning: meh\n{log}")
    assert re.search(r"a\.glsl:2: .*oops", str(error))


@pytest.mark.parametrize(("include", "reason"), [("gone.glsl", "cannot find"), ("a.glsl", "includes itself")])
def test_a_bad_include_is_named(write, include, reason):
    with pytest.raises(ShaderError, match=rf"a\.glsl:2: .*{reason}"):
        load_source(write("a.glsl", f'\n#include "{include}"'))


@pytest.mark.parametrize(
    "fragment", sorted(str(path.relative_to(SHADERS)) for path in SHADERS.glob("*/*.frag"))
)
def test_glslang_accepts_every_shader_as_330_core(tmp_path, fragment):
    own_vertex = (SHADERS / fragment).with_suffix(".vert")
    vertex, source = (
        load_source(own_vertex if own_vertex.exists() else "lib/fullscreen.vert"),
        load_source(fragment),
    )
    assert source.text.startswith("#version 330 core\n")
    for switches in [(), *((name,) for name in re.findall(r"(?:#ifdef |defined\()(\w+)", source.text))]:
        validate(tmp_path, with_relays(vertex, source), source.defining(switches))
