"""The folders of the user's that the window works in."""

import os
from pathlib import Path

import typer

from demofx.core.errors import log
from demofx.studio.show.names import head_of_toml


def config_folder() -> Path:
    """Where MIDI bindings and recovery files are kept. DEMOFX_CONFIG_DIR moves it, on every system."""
    return Path(os.environ.get("DEMOFX_CONFIG_DIR") or typer.get_app_dir("demofx")).absolute()  # noqa: TID251


def working_folder() -> Path:
    """The folder that typed names start from.

    If it was deleted during a show, the home folder takes its place: without one, no process can start.
    """
    try:
        return Path.cwd()  # noqa: TID251
    except FileNotFoundError:
        os.chdir(home := Path.home())
        log.error(f"the working folder has gone; files will be saved in {home}")
        return home


def presets_folder() -> Path:
    """Where the panel keeps the user's own presets, so that they are there wherever demofx starts."""
    return config_folder() / "presets"


def own_preset(name: str, effect: str) -> Path | None:
    """The user's preset of that name, if it is one of that effect."""
    file = presets_folder() / f"{name}.toml"
    return file if file.parent == presets_folder() and head_of_toml(file).get("effect") == effect else None
