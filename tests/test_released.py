"""What release 0.2.0 offered is still there. Its stored files are opened in test_preset_and_take.py."""

import inspect
import json

import numpy as np
import pytest
import typer

import demofx
from demofx.studio.cli.commands import app
from demofx.studio.opening.library import LIBRARY, presets_of
from helpers import FIXTURES

NAMES, *LOOKS = map(json.loads, (FIXTURES / "released_interface.jsonl").read_text().splitlines())


def test_every_command_option_and_preset():
    commands = typer.main.get_group(app).commands
    for name, options in NAMES["commands"].items():
        assert set(options) <= {
            one for each in commands[name].params for one in each.opts + each.secondary_opts
        }
    for effect, presets in NAMES["presets"].items():
        assert set(presets) <= presets_of(effect).keys()


@pytest.mark.parametrize("released", LOOKS, ids=lambda one: f"{one['effect']} {one['look']}")
def test_every_parameter_with_its_type_default_and_range(released):
    params = LIBRARY.find_definition(released["effect"], released["look"]).params
    for name, old in released["params"].items():
        new = params[name].describe()
        assert (new["type"], new["default"]) == (old["type"], old["default"]), name
        assert set(old.get("choices", ())) <= set(new.get("choices", ())), name
        if "range" in old:
            assert np.all(np.less_equal(new["range"][0], old["range"][0])), name
            assert np.all(np.greater_equal(new["range"][1], old["range"][1])), name


def test_every_python_name():
    assert issubclass(demofx.InputError, (ValueError, demofx.DemofxError))
    assert {"ctx", "progress", "time", "duration", "fps", "loop"} <= set(
        inspect.signature(demofx.render).parameters
    )
    methods = "advance set cue key live pointer read show resize close"
    assert all(callable(getattr(demofx.Renderer, name)) for name in methods.split())
