"""`demofx new --standalone` writes a folder that runs with no demofx."""

import re
import subprocess
import sys
import time
import tomllib
from importlib.metadata import distribution

import numpy as np
import pytest
from PIL import Image, ImageGrab

from demofx import InputError
from demofx.studio.cli.new import write_new
from demofx.studio.cli.standalone import CORE, MAIN
from helpers import EFFECTS, NO_DISPLAY, ROOT

LIBRARIES = ("moderngl", "moderngl-window", "numpy", "pillow", "pyrr")
NEEDED_BY_THOSE = ("glcontext", "pyglet", "pyglm", "multipledispatch")


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """A command and its variables, for a Python that can import the five libraries and nothing else."""
    site = tmp_path_factory.mktemp("site")
    for package in map(distribution, (*LIBRARIES, *NEEDED_BY_THOSE)):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (site / name).symlink_to(package.locate_file(name))
    command, variables = [sys.executable, "-S"], NO_DISPLAY | {"PYTHONPATH": str(site)}
    for absent in ("demofx", "typer", "glfw"):
        assert subprocess.run(
            [*command, "-c", f"import {absent}"], env=variables, capture_output=True
        ).returncode
    return command, variables


@pytest.fixture
def main(bare_python, tmp_path):
    command, variables = bare_python

    def run(*arguments):
        line = [*command, tmp_path / "mine/main.py", "-o", "a.png", "--size", "96x54", *arguments]
        return subprocess.run(line, env=variables, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("effect", "preset"),
    [
        ("trails", "ring"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in [("marble", "lava"), ("tunnel", "glacier"), ("smoke", "fire")]
        ),
    ],
)
def test_each_effect_has_the_same_pixels_without_demofx(main, still, tmp_path, effect, preset):
    write_new(tmp_path / "mine", effect, force=False, standalone=True)
    for arguments, options in (
        ((), {}),
        (("--classic", "--seed", "5"), {"classic": True, "seed": 5}),
        (("--preset", preset, "--set", "exposure=2"), {"preset": preset, "params": {"exposure": 2}}),
    ):
        result = main("--time", "0.25", *arguments)
        assert (result.returncode, result.stderr) == (0, "")
        expected = still(effect, 0.25, size=(96, 54), **options)[..., :3]
        assert expected.any() and np.array_equal(Image.open(tmp_path / "a.png"), expected)
    assert [name for name in EFFECTS if (tmp_path / "mine/core/drivers" / name).exists()] == [effect]


def test_the_files_are_copies_and_the_folder_still_opens_in_demofx(main, still, tmp_path):
    write_new(mine := tmp_path / "mine", None, force=False, standalone=True)
    for file in (mine / "core").rglob("*.py"):
        if file.parent.name not in ("shaders", "textures"):
            assert file.read_bytes() == (CORE / file.relative_to(mine / "core")).read_bytes()
    assert (mine / "core/LICENSE").read_text() == (ROOT / "LICENSE").read_text()
    assert main("--time", "1").returncode == 0
    assert np.array_equal(Image.open(tmp_path / "a.png"), still(mine, 1, size=(96, 54))[..., :3])
    assert main("--set", "sped=1").stderr == "unknown parameter 'sped'; did you mean 'speed'?\n"


@pytest.mark.slow
def test_a_pass_is_added_as_the_architecture_page_says(main, tmp_path):
    write_new(mine := tmp_path / "mine", "smoke", force=False, standalone=True)
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8").partition("### Adding a pass")[2]
    shader, call = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    declaration, statement = re.search(r"declare `(.*?)` and end `main` with `(.*?)`", page).groups()
    (mine / "echo.frag").write_text(shader)
    driver, draw = mine / "core/drivers/smoke/hd.py", mine / "draw.frag"
    text = driver.read_text(encoding="utf-8").replace('"draw", "face",', '"draw", "face", "echo",')
    driver.write_text(text.replace("    def _move_wind", f"        {call.strip()}\n\n    def _move_wind"))
    text = draw.read_text(encoding="utf-8").replace("void main()", f"{declaration}\nvoid main()")
    draw.write_text(text.rstrip().removesuffix("}") + statement + "}")

    def brightness(*arguments):
        result = main(*arguments)
        assert (result.returncode, result.stderr) == (0, "")
        return np.mean(Image.open(tmp_path / "a.png"))

    echoing = brightness("--time", "1", "--set", "echo_kept=1")
    assert brightness("--time", "0") < brightness("--time", "1", "--set", "echo_kept=0") < echoing


def test_its_script_asks_for_the_versions_that_demofx_does():
    header = re.search(r"# /// script\n(.*?)# ///", MAIN.read_text(), re.DOTALL)[1]
    script = tomllib.loads(re.sub(r"(?m)^# ", "", header))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [line for line in project["dependencies"] if re.match(r"[\w-]+", line)[0] in LIBRARIES]
    assert (script["dependencies"], script["requires-python"]) == (wanted, project["requires-python"])


def test_an_effect_that_needs_the_studio_is_refused_before_anything_is_written(write, tmp_path):
    write(
        "words/effect.toml",
        '[params]\nink = { type = "image", default = "text:Hi" }\n[[passes]]\nshader = "a.frag"',
    )
    write("words/a.frag", "out vec4 colour; void main() { colour = vec4(1); }")
    with pytest.raises(
        InputError, match="cannot run without demofx: ink: only demofx itself shows 'text:Hi'"
    ):
        write_new(tmp_path / "mine", str(tmp_path / "words"), force=False, standalone=True)
    assert not (tmp_path / "mine").exists()


def test_with_no_display_it_says_how_to_draw_a_still(bare_python, tmp_path):
    write_new(tmp_path / "mine", None, force=False, standalone=True)
    command, variables = bare_python
    result = subprocess.run(
        [*command, tmp_path / "mine/main.py"], env=variables, capture_output=True, text=True
    )
    assert result.returncode == 1 and re.fullmatch(
        r"cannot open a window .*; -o draws without one\n", result.stderr
    )


@pytest.mark.slow
def test_its_window_follows_the_mouse_and_each_save(bare_python, x_display, tmp_path):
    write_new(mine := tmp_path / "mine", "smoke", force=False, standalone=True)
    command, variables = bare_python
    line = [*command, mine / "main.py", "--size", "160x120", "--set", "autopilot=false"]
    variables = variables | {"DISPLAY": x_display}

    def xdotool(*words):
        return subprocess.check_output(["xdotool", *map(str, words)], env=variables, text=True, timeout=30)

    def wait_for(is_seen, meanwhile=lambda: None):
        for _ in range(300):
            place = [
                int(number)
                for number in re.findall(r"[XY]=(\d+)", xdotool("getwindowgeometry", "--shell", window))
            ]
            box = (*place, place[0] + 160, place[1] + 120)
            if is_seen(np.asarray(ImageGrab.grab(box, xdisplay=x_display))[..., :3]):
                return
            meanwhile()
            time.sleep(0.1)
        pytest.fail("the window never showed it")

    def stroke():
        for x in (30, 50, 30):
            xdotool("mousemove", "--window", window, x, 90, "mousedown", 1, "sleep", 0.05)

    with subprocess.Popen(line, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^mine$").split()[0]
            wait_for(lambda seen: 0 < seen.max() < 30)  # only the background
            wait_for(lambda seen: seen[60:, :80].max() > 100 > seen[:30, 120:].max(), stroke)
            xdotool("mouseup", 1)

            (mine / "draw.frag").write_text("void main() { nonsense; }")
            assert "draw.frag:1" in process.stderr.readline()
            (mine / "draw.frag").write_text("out vec4 colour; void main() { colour = vec4(0, 0.3, 0, 1); }")
            assert process.stderr.readline() == "Reloaded\n"
            wait_for(lambda seen: seen[..., 1].min() > 100 > seen[..., 0].max())

            xdotool("windowfocus", window, "key", "Escape")
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()
