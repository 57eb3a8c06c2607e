"""How scenes and their files are named and ordered."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from demofx.core.errors import InputError
from demofx.core.paths import PRESETS, SHADERS, Stamp, is_effect_folder, is_name, stamp
from demofx.core.toml import read_toml

CAPTION_SUFFIXES = (".srt", ".vtt", ".lrc")
TRANSITIONS = SHADERS / "transitions"  # has a folder for each built-in effect
BUILT_IN_SCENES = {path.stem: path for path in sorted(SHADERS.glob("scenes/*.toml"))}  # to direct with


def folder_holding(preset: Path | None) -> Path | None:
    """The effect's folder, if this preset lies among those that come with an effect."""
    is_held = preset and preset.parent.name == PRESETS and is_effect_folder(preset.parent.parent)
    return preset.parent.parent if preset and is_held else None


def natural_order(name: str) -> list[str]:
    """A sort key by which 2 comes before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", name.lower())]


def scene_name(source: str) -> str:
    """The name to show for a scene: its file's, less an ordering number, as in 1-intro.toml."""
    return source if is_name(source) else re.sub(r"^\d+[-_](?=\D)", "", Path(source).stem)


def is_missing(reference: object) -> bool:
    """Whether it is the absolute path of a file that is not there. Numbered frames are not looked for."""
    path = Path(reference) if isinstance(reference, str) and "%" not in reference else Path()
    return path.is_absolute() and not os.path.lexists(path)


@lru_cache(maxsize=4096)
def _head(path: Path, version: Stamp) -> Mapping[str, Any]:
    try:
        return {key: value for key, value in read_toml(path).items() if not isinstance(value, dict | list)}
    except InputError:
        return {}


def head_of_toml(path: Path) -> Mapping[str, Any]:
    """A file's plain values outside any table, without opening it as a preset. A broken file has none."""
    return _head(path, stamp(path))
