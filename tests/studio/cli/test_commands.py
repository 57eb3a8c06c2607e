import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from demofx.studio.cli.main import main
from helpers import EFFECTS, NO_DISPLAY, QUADRANTS, ROOT, complaints, demofx, difference, load, require


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["demofx", *line.split()])
        try:
            main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.mark.parametrize(("name", "tolerance"), [("a.png", 0), ("a.WebP", 0), ("a.jpg", 3)])
def test_a_still_is_the_renderers_picture_at_four_seconds(cli, still, name, tolerance):
    status, output, errors = cli(f"render marble --classic -o {name}")
    assert (status, output, complaints(errors)) == (0, "", [])
    assert difference(load(name), still("marble", 4, classic=True)) <= tolerance


def test_list_and_info(cli):
    listed = json.loads(cli("list --json")[1])
    assert [effect["name"] for effect in listed] == EFFECTS and "fire" in listed[2]["presets"]
    speed = json.loads(cli("info tunnel --classic --json")[1])["params"][1]
    assert speed == {
        "name": "speed",
        "type": "int",
        "default": 2,
        "range": [-32, 32],
        "help": "Texture rows flown a tick",
    }
    assert cli("--version")[1].startswith("demofx 0.")
    assert "carrara" in cli("list")[1] and "0 to 2" in cli("info smoke")[1]


@pytest.mark.slow
def test_bench_reports_each_look(cli):
    report = json.loads(cli("bench trails --size 64x36 --frames 3 --json")[1])
    assert report["renderer"] and [row["look"] for row in report["results"]] == ["hd", "classic"]
    assert all(row["p99_ms"] >= row["median_ms"] and row["texture_mib"] for row in report["results"])
    passes = {one["pass"]: one for one in report["results"][0]["passes"]}
    assert (
        passes["picture/output.frag"]["bytes_a_pixel"] >= 4 + 8
        and passes["picture/output.frag"]["draws"] == 1
    )
    assert sum(one["gpu_ms"] for one in passes.values()) > 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("smok", "did you mean 'smoke'"),
        ("rendr smoke", "did you mean 'render'"),
        ("render smoke -o a.png --set swril=1", "did you mean 'swirl'"),
        ("render smoke -o a.png --set swirl", "NAME=VALUE"),
        ("render smoke -o a.png --set swirl=much", "swirl"),
        ("render smoke -o a.png --set swirl=0,5", "swirl"),
        ("render smoke -o a.png --set swirl=nan", "finite"),
        ("render smoke -o a.png --set swirl=3", "0 to 2"),
        ("render smoke -o a.png --preset fir", "did you mean 'fire'"),
        ("render smoke -o a.png --size 99999x10", "limit"),
        ("render smoke -o a.png --size 8k --scale 4", "limit"),
        ("render smoke -o a.png --size big", "WIDTHxHEIGHT"),
        ("render smoke -o a.png --seed -1", "seed"),
        ("render smoke -o a.png --scale nan", "scale"),
        ("render smoke -o a.png --time -1", "--time"),
        ("render smoke -o a.png --colour", "--colour"),
        ("render smoke", "--output"),
        ("render marble -o a.png --set texture=gone.jpg", "gone.jpg"),
        ("render smoke -o nowhere/a.png", "nowhere"),
        ("render smoke -o a.avi", ".mp4"),
        ("render smoke -o a.jpg --alpha", "alpha"),
        ("render smoke -o a.png --duration 1", "%05d"),
        ("render smoke -o a.mp4", "--duration"),
        ("render smoke -o a.mp4 --duration 1 --time 1", "--start"),
        ("render smoke -o a.mp4 --duration 1 --alpha", "alpha"),
        ("render smoke -o a.gif --duration 1 --alpha", "alpha"),
        ("render smoke -o a.gif --duration 1 --fps 60", "50"),
        ("render smoke -o a.mp4 --duration 1 --size 65x36", "even"),
        ("render smoke -o a.mp4 --duration 1 --fps 1/0", "--fps"),
        ("render smoke -o a.mp4 --duration 0.001", "no frames"),
        ("render smoke -o a.mp4 --duration 1 --crf 99", "--crf"),
        ("render smoke -o a.webm --duration 1 --codec hevc", "vp9"),
        ("render smoke -o a.png --device 99", "no device 99"),
        ("new look.toml", ".fs"),
        ("smoke --start -1", "--start"),
        ("smoke --start 1 --record a.jsonl", "begins at 0"),
        ("smoke --osc 99999", "--osc"),
        ("smoke --record a.txt", ".jsonl"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, tmp_path, line, cause):
    status, output, errors = cli(line)
    assert (status, output, errors.count("\n")) == (2, "", 1) and cause in errors
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ["render tunnel --classic -o kept.png", "new kept.png"])
def test_a_file_is_replaced_only_with_force(cli, write, line):
    kept = write("kept.png", "precious")
    status, _, errors = cli(line)
    assert status == 2 and "--force" in errors and kept.read_text() == "precious"
    assert cli(f"{line} --force")[0] == 0 and kept.stat().st_size > 100


@pytest.mark.slow
def test_with_no_display_it_points_to_render():
    if sys.platform != "linux":
        pytest.skip("there is always a display")
    result = demofx()
    assert result.returncode == 1 and "demofx render" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.slow
def test_under_wayland_alone_it_asks_for_xwayland():
    if sys.platform != "linux":
        pytest.skip("there is no Wayland")
    result = demofx(env=NO_DISPLAY | {"WAYLAND_DISPLAY": "wayland-0"})
    assert result.returncode == 1 and "XWayland" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.slow
def test_devices_are_listed_and_a_render_on_software_says_so(cli, x_display):
    listed = json.loads(demofx("devices", "--json", env=NO_DISPLAY | {"DISPLAY": x_display}).stdout)
    assert [monitor["size"] for monitor in listed["monitors"]] == [[1280, 900]]
    assert sum(device["default"] for device in listed["graphics"]) == 1
    for device in listed["graphics"]:
        status, _, errors = cli(f"render tunnel --classic -o a.png --force --device {device['number']}")
        assert status == 0 and errors.count("software GL") == (device["kind"] == "software")


def test_with_no_driver_it_says_what_to_install(tmp_path):
    if sys.platform != "linux":
        pytest.skip("drivers are hidden through glvnd")
    hidden = NO_DISPLAY | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    result = demofx("render", "smoke", "-o", tmp_path / "a.png", env=hidden)
    assert (
        result.returncode == 1 and "apt install libegl1" in result.stderr and result.stderr.count("\n") == 1
    )


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_it_works_installed_outside_the_checkout(tmp_path, still, source):
    require("uv", "git")

    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, env=NO_DISPLAY, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "docs", "tests"))
    if source == "wheel":
        run("uv", "build", "--wheel", "--out-dir", tmp_path, copy)
        package = str(next(tmp_path.glob("*.whl")))
    else:
        run("git", "init", cwd=copy)
        run("git", "add", ".", cwd=copy)
        run(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "commit",
            "-m",
            "Copy",
            cwd=copy,
        )
        package = f"git+{copy.as_uri()}"
    run("uv", "venv", "--python", sys.executable, "env")
    run("uv", "pip", "install", "--python", "env", package)
    shutil.rmtree(copy)
    Image.fromarray(QUADRANTS).save(photo := tmp_path / "PHOTO.jpg")
    installed = tmp_path / "env/bin/demofx"
    run(installed, "render", "tunnel", "--classic", "--set", "texture=PHOTO.jpg", "-o", "out.png")
    assert np.array_equal(
        load(tmp_path / "out.png"), still("tunnel", 4, classic=True, params={"texture": photo})
    )
    assert "carrara" in run(installed, "list")
    for effect in [*EFFECTS, None] if source == "wheel" else []:
        run(installed, "new", name := f"my-{effect}", *(["--from", effect] if effect else []))
        drawing = [installed, "render", name, "--size", "48x27", "--time", "0.2", "--force", "-o", "out.png"]
        run(*drawing)
        assert np.array_equal(
            load(tmp_path / "out.png"), still(effect or tmp_path / name, 0.2, size=(48, 27))
        )
        text = (file := tmp_path / name / "draw.frag").read_text().replace("void main()", "void plain()")
        red = "summand(vec3(red, 0, 0), KNEE)" if effect == "tunnel" else "vec4(red, 0, 0, 1)"
        file.write_text(f"{text}uniform float red; // 0 [0, 1]\nvoid main() {{ light = {red}; }}")
        run(*drawing, "--set", "red=0.05", "--set", "bloom=0")
        assert np.abs(load(tmp_path / "out.png")[..., :3] - (63.0, 0, 0)).max() <= 1
    assert str(tmp_path / "env") in run(installed, "info", "smoke")
