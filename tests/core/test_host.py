"""The core's own host gives the pictures that the studio does, and survives bad edits."""

import ast
import shutil
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.clock import SECOND
from demofx.core.host import Host
from demofx.core.manifest.reader import read_plain_preset
from demofx.core.paths import SHADERS
from helpers import EFFECTS, ROOT

SIZE = (48, 27)
PRESETS = [(effect, file.stem) for effect in EFFECTS for file in sorted((SHADERS / effect).glob("presets/*"))]


@pytest.fixture
def host(ctx):
    with ExitStack() as stack:

        def open_host(folder, values=(), **options):
            opened = Host(ctx, SHADERS / folder, SIZE, dict(values), **options)
            stack.callback(opened.release)
            return opened

        yield open_host


def test_the_core_imports_only_itself_and_five_libraries():
    allowed = {"moderngl", "moderngl_window", "numpy", "pyrr", "PIL", *sys.stdlib_module_names}
    core = ROOT / "app/demofx/core"
    for file in core.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                assert node.level <= len(file.relative_to(core).parts), file
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = (
                    [node.module] if isinstance(node, ast.ImportFrom) else [one.name for one in node.names]
                )
                assert {name.partition(".")[0] for name in names} <= allowed, file


@pytest.mark.slow
@pytest.mark.parametrize(("effect", "preset"), PRESETS)
def test_every_preset_is_the_same_as_in_the_studio(host, still, effect, preset):
    alone = host(effect, read_plain_preset(SHADERS / effect, preset))
    alone.advance_to(SECOND // 2)
    assert np.array_equal(alone.read(), still(effect, 0.5, preset=preset, size=SIZE))


@pytest.mark.parametrize(
    ("effect", "look", "change"),
    [
        ("marble", "hd", {"speed": 4, "texture": "cells", "palette": "lava"}),
        ("trails", "hd", {"path": "circle", "cycle": 1}),
        ("smoke", "classic", {"view": "both"}),
        ("starter", "hd", {"speed": -0.3}),
    ],
)
def test_values_and_the_pointer_act_as_in_the_studio(host, fx, effect, look, change):
    alone, studio = (
        host(effect, look=look, seed=3),
        fx(SHADERS / effect, size=SIZE, seed=3, classic=look != "hd"),
    )
    for step in range(1, 7):
        alone.point(0.1 * step, 0.6, down=True)
        studio.pointer(0.1 * step, 0.6, down=True)
        if step == 3:
            alone.set(**change)
            studio.set(change)
        alone.advance_to(step * SECOND // 20)
        studio.advance(1 / 20)
    assert np.array_equal(alone.read(), studio.read())


def test_a_wrong_value_changes_nothing(host, tmp_path):
    marble = host("marble")
    before = marble.read()
    for wrong, message in (
        ({"zoom": 2, "sped": 1}, "did you mean 'speed'"),
        ({"zoom": 2, "texture": tmp_path / "gone.png"}, "texture: cannot read"),
        ({"texture": "text:Hello"}, "only demofx itself shows"),
    ):
        with pytest.raises(InputError, match=message):
            marble.set(**wrong)
    assert np.array_equal(marble.read(), before)


def test_a_reload_takes_edited_shaders_and_images_and_a_broken_one_changes_nothing(host, write, tmp_path):
    manifest = 'tone_map = false\n[params]\nink = { type = "image", default = "./ink.png" }\n'
    write("mine/effect.toml", manifest + '[[passes]]\nshader = "draw.frag"')
    shader = "uniform sampler2D ink;\n{}\nout vec4 colour;\nvoid main() {{ colour = {}; }}"
    file = write("mine/draw.frag", shader.format("", "texture(ink, vec2(0.5))"))
    Image.new("RGB", (2, 2), "red").save(image := tmp_path / "mine/ink.png")
    mine = host(tmp_path / "mine")
    assert {file, image} <= mine.files and tuple(mine.read()[0, 0]) == (255, 0, 0, 255)

    file.write_text(shader.format("", "nonsense"))
    with pytest.raises(InputError, match=r"draw\.frag:4"):
        mine.reload()
    assert tuple(mine.read()[0, 0]) == (255, 0, 0, 255)

    file.write_text(shader.format("uniform vec3 tint; // #0000ff", "texture(ink, vec2(0.5)) + vec4(tint, 0)"))
    Image.new("RGB", (2, 2), "lime").save(image)
    mine.reload()
    assert tuple(mine.read()[0, 0]) == (0, 255, 255, 255)


def test_a_reload_keeps_the_feedback(host, tmp_path):
    shutil.copytree(SHADERS / "starter", tmp_path / "mine")
    mine = host(tmp_path / "mine")
    mine.advance_to(SECOND)
    before = mine.read()
    mine.reload()
    assert np.array_equal(mine.read(), before)


def test_a_slider_of_a_pass_that_is_not_listed_names_that_pass(host, tmp_path):
    folder = shutil.copytree(SHADERS / "smoke", tmp_path / "mine")
    (folder / "echo.frag").write_text("uniform float echo_kept; // 0.9 [0, 1]\n")
    with pytest.raises(InputError, match=r"echo\.frag declares it, but is not listed"):
        host(folder, {"echo_kept": 0.5})
    with pytest.raises(InputError, match=r"unknown parameter 'to_light'[^(]*$"):
        host(folder, {"to_light": 0.5})
