import shutil

import pytest

from demofx.core.gl import context
from demofx.studio.check import pictures
from demofx.studio.gl_tools import discrete_card_advice
from helpers import NO_DISPLAY, ROOT, demofx, slow


@pytest.mark.parametrize("effect", ["marble", "tunnel", slow("smoke")])
def test_the_classic_hashes_pass(ctx, monkeypatch, effect):
    monkeypatch.setattr(pictures, "context", lambda _: ctx)
    assert pictures.classic_hash(None, effect).verdict == "ok"


def test_a_spoilt_shader_is_a_failure_with_advice(ctx, monkeypatch):
    def spoilt(vertex_shader, fragment_shader, compile_program=ctx.program):
        return compile_program(vertex_shader, fragment_shader.replace("1.0 / 2.4", "1.0 / 2.0"))

    monkeypatch.setattr(pictures, "context", lambda _: ctx)
    assert pictures.likeness(None, "marble", classic=False).verdict == "ok"
    monkeypatch.setattr(ctx, "program", spoilt)
    for found in (pictures.likeness(None, "marble", classic=False), pictures.classic_hash(None, "tunnel")):
        assert found.verdict == "FAIL" and "driver" in found.advice


@pytest.mark.slow
def test_the_command_fails_for_spoilt_shaders_and_passes_all_else(pulse, jack, x_display, tmp_path):
    package = shutil.copytree(ROOT / "app/demofx", tmp_path / "demofx")
    for data in ("shaders", "textures"):
        shutil.copytree(ROOT / data, package / data)
    for file, good, bad in (
        ("trails/draw.frag", "sheet * exposure", "0.6 * sheet * exposure"),
        ("smoke/light.frag", "main", "oops"),
    ):
        text = (package / "shaders" / file).read_text()
        assert good in text
        (package / "shaders" / file).write_text(text.replace(good, bad))
    jack.plug("desk")
    speakers = pulse.listen()
    result = demofx(
        "check", env=NO_DISPLAY | {"PYTHONPATH": str(tmp_path), "DISPLAY": x_display}, timeout=400
    )
    verdicts = {
        line[6:21].strip(): line[:5].strip() for line in result.stdout.splitlines()[2:-2] if line[0] != " "
    }
    assert {name for name, verdict in verdicts.items() if verdict == "FAIL"} == {"smoke", "trails", "a frame"}
    assert (
        verdicts["sound"] == verdicts["MIDI"] == verdicts["encoders"] == "ok"
        and "frames a second" in result.stdout
    )
    assert result.returncode == 1 and "light.frag" in result.stdout and 0.01 < speakers.samples.max() < 0.1


@pytest.mark.parametrize(
    ("system", "name", "is_advised"),
    [
        ("win32", "Intel(R) Iris(R) Xe Graphics", True),
        ("win32", "AMD Radeon(TM) Graphics", True),
        ("win32", "NVIDIA GeForce RTX 3060 Laptop GPU/PCIe/SSE2", False),
        ("darwin", "Apple M1", False),
    ],
)
def test_windows_is_told_how_to_use_its_discrete_card(monkeypatch, system, name, is_advised):
    monkeypatch.setattr(context.sys, "platform", system)
    advice = discrete_card_advice(context.Device(1, name))
    assert ("High performance" in advice and "python" in advice.lower()) == is_advised


def test_classic_trails_looks_like_its_reference_image(ctx, monkeypatch, pytestconfig):
    if pytestconfig.getoption("update_references"):
        pictures.reduced_picture(ctx, "trails", classic=True).save(pictures.REFERENCES / "trails-classic.png")
    monkeypatch.setattr(pictures, "context", lambda _: ctx)
    assert pictures.likeness(None, "trails", classic=True).verdict == "ok"
