import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Thread

import moderngl
import numpy as np
import pytest

from demofx import DemofxError, InputError, Renderer
from demofx.core.clock import SECOND
from demofx.core.gl import context
from demofx.core.gl.shaders import Shaders
from demofx.core.gl.source import ShaderError, load_source
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.studio_renderer import StudioRenderer
from helpers import ROOT, load


def test_thirty_thirtieths_are_exactly_a_second(fx):
    renderer = fx("tunnel", classic=True)
    for _ in range(30):
        renderer.advance(1 / 30)
    assert renderer.time == SECOND


def test_default_sizes(fx):
    assert fx("trails").size == (1920, 1080)
    assert [fx(name, classic=True).size for name in BUILT_IN_EFFECTS] == [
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


DEVICES = {
    "llvmpipe (LLVM 15.0.6, 128 bits)": "software",
    "Mesa Intel(R) UHD Graphics 630 (CFL GT2)": "integrated",
    "Mesa Intel(R) Arc(tm) Graphics (MTL)": "integrated",
    "AMD Radeon Graphics (radeonsi, renoir, LLVM 15.0.7)": "integrated",
    "AMD Radeon RX Vega 11 Graphics": "integrated",
    "NVIDIA GeForce RTX 3060 Laptop GPU/PCIe/SSE2": "discrete",
    "AMD Radeon RX 6700 XT (navi22, LLVM 15.0.6)": "discrete",
    "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)": "discrete",
}


@pytest.mark.parametrize(("count", "best"), [(1, 1), (5, 2), (8, 6)])
def test_a_discrete_card_is_preferred_and_software_comes_last(monkeypatch, count, best):
    devices = [context.Device(number, name) for number, name in enumerate(DEVICES, 1)]
    assert [device.kind for device in devices] == list(DEVICES.values())
    monkeypatch.setattr(context, "devices", lambda: devices[:count])
    assert context.default_device().number == best


def test_another_thread_is_refused_and_can_have_a_renderer_of_its_own(fx, still):
    def draw():
        with Renderer("trails", classic=True) as own:
            own.advance(0.2)
            return own.read()

    renderer = fx("trails", classic=True)
    with ThreadPoolExecutor(1) as thread:
        with pytest.raises(DemofxError, match="thread"):
            thread.submit(renderer.advance, 0.2).result()
        assert np.array_equal(thread.submit(draw).result(), still("trails", 0.2, classic=True))
    assert renderer.time == 0


FORKING = """
import multiprocessing
from demofx import DemofxError, Renderer

def work(_):
    with Renderer("tunnel", classic=True) as fx:
        return fx.read().shape

for _ in range(2):  # before the parent has drawn anything, and after
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.map(work, [0]))
        except DemofxError as error:
            print(error)
    work(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
def test_a_forked_pool_works_or_says_why_not():
    result = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, timeout=60, check=True)
    before, after = result.stdout.decode().splitlines()
    assert before == "[(480, 480, 4)]" and "spawn" in after


def test_a_renderer_that_is_dropped_is_freed(fx):
    def drop():
        contexts.append(StudioRenderer("tunnel", classic=True, params={"texture": "trails"}).ctx)

    contexts = []
    drop()
    (thread := Thread(target=drop)).start()
    thread.join()
    fx("tunnel", classic=True)
    assert [type(ctx.mglo) for ctx in contexts] == [moderngl.InvalidObject] * 2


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


def modules_after(code):
    command = [sys.executable, "-c", f"import sys, demofx; {code}; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_only_the_engine_and_the_leaves_in_use_are_loaded():
    def leaves(modules):
        return {name.split(".")[2] for name in modules if re.match(r"demofx\.studio\.\w+\.", name)} - engine

    engine = {"show", "engine", "opening", "importers", "files"}  # with what opens a folder
    assert not {"numpy", "moderngl"} & modules_after("pass")
    smoke = modules_after("demofx.Renderer('smoke', size=(8, 8)).read()")
    assert not leaves(smoke)
    assert not {"demofx.studio.importers.glsl", "demofx.core.drivers.tunnel", "tomlkit", "simpleeval"} & smoke
    assert not {"av", "glfw", "moderngl_window", "imgui_bundle", "pythonosc", "typer", "json5"} & smoke
    assert leaves(modules_after("demofx.Renderer('marble', classic=True).read()")) == {"sources"}


def test_an_error_in_a_nested_include_names_its_file_and_line(ctx, write):
    write("lib/inner.glsl", "// one\n/* two\nthree */ float f() { return missing; }\n")
    write("lib/outer.glsl", '#include "inner.glsl"\n#include "inner.glsl"\n')
    main = write(
        "main.frag", '#version 330 core\n// #include "no.glsl"\n#include "lib/outer.glsl"\nvoid main() {}\n'
    )
    with pytest.raises(ShaderError, match=r"inner\.glsl:3: .*missing"):
        Shaders(ctx)(str(main))


@pytest.mark.parametrize("log", ["0:2(5): error: oops", "0(2) : error C1008: oops", "ERROR: 0:2: oops"])
def test_each_vendors_log_is_understood(write, log):
    error = load_source(write("a.glsl", "one\ntwo\n")).explain(f"0:1(1): warning: meh\n{log}")
    assert re.search(r"a\.glsl:2: .*oops", str(error))


@pytest.mark.parametrize(("include", "reason"), [("gone.glsl", "cannot find"), ("a.glsl", "includes itself")])
def test_a_bad_include_is_named(write, include, reason):
    with pytest.raises(ShaderError, match=rf"a\.glsl:2: .*{reason}"):
        load_source(write("a.glsl", f'\n#include "{include}"'))


def test_a_misspelt_or_forgotten_uniform_is_an_error(fx):
    gpu = fx("tunnel", classic=True).gpu
    fade, (target, source) = (
        gpu.shader("picture/cross_fade.frag"),
        (gpu.target(name, (2, 2)) for name in "ab"),
    )
    with pytest.raises(ShaderError, match="unknown uniform 'progres'; did you mean 'progress'"):
        fade(target, leaving=source, arriving=source, progres=1)
    with pytest.raises(ShaderError, match="progress is given no value"):
        fade(target, leaving=source, arriving=source)


def test_a_notebook_gets_a_png(fx):
    renderer = fx("tunnel", classic=True)
    assert np.array_equal(load(io.BytesIO(renderer._repr_png_())), renderer.read())


def test_its_public_names_are_those_that_the_docs_describe():
    documented = re.findall(r"^\| `(\w+)\(", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    with Renderer("marble", size=(4, 4)) as fx:
        assert {name for name in dir(fx) if not name.startswith("_")} == set(documented)


def test_a_frame_of_marble_passes_through_at_most_60_functions(ctx):
    called = set()

    def note(frame, event, _):
        if event == "call" and "demofx" in Path(frame.f_code.co_filename).parts:
            called.add(frame.f_code)

    with Renderer("marble", size=(16, 9)) as fx:
        for profile in (None, None, note):  # the first frames compile
            sys.setprofile(profile)
            fx.advance(1 / 60)
            fx.read()
        sys.setprofile(None)
    assert 30 < len(called) <= 60
