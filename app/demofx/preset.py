"""Presets: a scene's settings as TOML. The first line of a take holds the same table."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from demofx import limits
from demofx.effects import find_look
from demofx.effects.base import Look
from demofx.errors import InputError, located, quoted, unknown
from demofx.files import PRESETS, is_name, locate, read_text, write_text
from demofx.params import Image, Switch, Values, parse_values
from demofx.scene import Scene, parse_seed
from demofx.sizes import parse_size

VERSION = 1
_KEYS = ("version", "effect", "classic", "seed", "size", "params")


def built_in_presets(effect: str) -> dict[str, Path]:
    """By name, the default first."""
    paths = (PRESETS / effect).glob("*.toml") if is_name(effect) else ()
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != "default", path.stem))}


def check_table(table: object, keys: Iterable[str], hint: str) -> Mapping[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"expected keys and values, not {quoted(table)}")
    for key in table:
        if key not in keys:
            raise InputError(f"{unknown('key', key, keys)} ({hint})")
    return table


def parse_switch(table: Mapping[str, Any], key: str, default: bool) -> bool:
    with located(key):
        return Switch(key, default, "").parse(table.get(key, default))


def stored_values(look: Look, table: object, folder: Path) -> Values:
    """Checks a file's parameters. Its paths are relative to the file."""
    if not isinstance(table, dict):
        raise InputError(f"expected parameters and their values, not {quoted(table)}")
    placed = {
        name: _place(value, folder) if isinstance(look.params.get(name), Image) else value
        for name, value in table.items()
    }
    return parse_values(look.params, placed)


def _place(reference: object, folder: Path) -> object:
    # A file written on Windows opens everywhere.
    return locate(reference.replace("\\", "/"), folder) if isinstance(reference, str) else reference


def plain_values(look: Look, values: Values, folder: Path) -> dict[str, Any]:
    """The inverse of `stored_values`."""
    return {
        name: _relative(value, folder)
        if isinstance(look.params[name], Image)
        else look.params[name].plain(value)
        for name, value in values.items()
    }


def _relative(reference: str, folder: Path) -> str:
    if is_name(reference):
        return reference
    with suppress(ValueError):  # on another drive
        reference = os.path.relpath(reference, folder)
    return f"./{reference}" if is_name(reference) else Path(reference).as_posix()


def scene_from_table(table: object, file: Path) -> Scene:
    # The version comes first: a newer file may well have keys that this release does not know.
    version = table.get("version", VERSION) if isinstance(table, dict) else VERSION
    if version not in (VERSION, str(VERSION)):
        raise InputError(
            f"version {quoted(version)} is not one this demofx can read; it reads version {VERSION}"
        )
    table = check_table(table, _KEYS, hint="parameters go under [params]")
    effect = _place(table.get("effect"), file.parent)
    if not isinstance(effect, str):
        raise InputError('it needs the name of an effect, such as effect = "smoke"')
    classic = parse_switch(table, "classic", False)
    return Scene(
        effect,
        classic,
        parse_seed(table.get("seed", 0)),
        parse_size(table["size"]) if "size" in table else None,
        stored_values(find_look(effect, classic), table.get("params", {}), file.parent),
        file=file,
    )


def scene_to_table(scene: Scene, look: Look, folder: Path) -> dict[str, Any]:
    return {
        "version": VERSION,
        "effect": _relative(scene.effect, folder),
        "classic": scene.classic,
        "seed": scene.seed,
        **({"size": "{}x{}".format(*scene.size)} if scene.size else {}),
        "params": plain_values(look, scene.params, folder),
    }


def read_preset(path: Path) -> Scene:
    text = read_text(path, limits.PRESET_BYTES)
    with located(path):
        try:
            table = tomllib.loads(text)
            repr(table)  # refuses a number with thousands of digits, which no message could quote
        except ValueError as error:
            raise InputError(f"not valid TOML: {error}") from None
        except RecursionError:
            raise InputError("not valid TOML: it nests too deep") from None
        return scene_from_table(table, path)


def write_preset(path: Path, scene: Scene, look: Look) -> None:
    write_text(path, tomli_w.dumps(scene_to_table(scene, look, path.parent)), force=True)
