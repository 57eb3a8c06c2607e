"""Presets: a scene as TOML. The first line of a take holds the same table."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from demofx.core import limits
from demofx.core.errors import InputError, located, quoted, unknown
from demofx.core.look import CLASSIC, HD
from demofx.core.params import Switch, Values
from demofx.core.paths import is_name, locate, read_text
from demofx.core.scene import Library, Scene, in_order, parse_seed
from demofx.core.show import Show
from demofx.core.sizes import parse_size
from demofx.files.saving import write_text

VERSION = 2  # each version only adds to the one before
_KEYS = ("version", "effect", "classic", "seed", "size", "params")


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


def _by_address(table: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an address without quotes as tables within tables."""
    if not isinstance(table, dict):
        raise InputError(f"expected parameters and their values, not {quoted(table)}")
    for key, value in table.items():
        if isinstance(value, dict) and value and prefix.count(".") <= 2 * limits.EFFECT_DEPTH:
            yield from _by_address(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _absolute(reference: object, folder: Path) -> object:
    # A file written on Windows opens everywhere.
    return locate(reference.replace("\\", "/"), folder) if isinstance(reference, str) else reference


def _relative(reference: str, folder: Path) -> str:
    if is_name(reference):
        return reference
    with suppress(ValueError):  # on another drive
        reference = os.path.relpath(reference, folder)
    return f"./{reference}" if is_name(reference) else Path(reference).as_posix()


def with_stored(
    scene: Scene, table: object, folder: Path, library: Library, within: tuple[str, ...]
) -> tuple[Scene, Values]:
    """The scene with a file's values, and those values. Paths among them are relative to the file."""
    values = {}
    for address, value in in_order(dict(_by_address(table))):
        values[address] = _absolute(value, folder) if scene.find(address)[1].names_a_file(value) else value
        fired, scene = scene.fired, scene.changed({address: values[address]}, library, within)
        scene = replace(scene, fired=scene.fired | fired)
    return scene, values


def to_store(scene: Scene, values: Values, folder: Path) -> dict[str, Any]:
    """The inverse of `with_stored`, for values that the scene has."""
    stored = {}
    for address, value in values.items():
        param = scene.find(address)[1]
        value = param.parse(value)
        stored[address] = _relative(value, folder) if param.names_a_file(value) else param.plain(value)
    return stored


def show_from_table(table: object, file: Path, library: Library, within: tuple[str, ...]) -> Show:
    # The version comes first: a newer file may well have keys that this release does not know.
    version = table.get("version", VERSION) if isinstance(table, dict) else VERSION
    if str(version).removesuffix(".0") not in map(str, range(1, VERSION + 1)):
        raise InputError(
            f"version {quoted(version)} is not one this demofx can read; it reads 1 to {VERSION}"
        )
    table = check_table(table, _KEYS, hint="parameters go under [params]")
    effect = _absolute(table.get("effect"), file.parent)
    if not isinstance(effect, str):
        raise InputError('it needs the name of an effect, such as effect = "smoke"')
    look = CLASSIC if parse_switch(table, "classic", False) else HD
    scene = replace(library.open_effect(effect, look, (*within, str(file))), file=file)
    scene, _ = with_stored(scene, table.get("params", {}), file.parent, library, within)
    size = parse_size(table["size"]) if "size" in table else None
    return Show(replace(scene, seed=parse_seed(table.get("seed", 0))), size, file=file)


def show_to_table(show: Show, folder: Path) -> dict[str, Any]:
    scene = show.scene
    return {
        "version": VERSION,
        "effect": _relative(scene.look.effect, folder),
        "classic": scene.look.name == CLASSIC,
        "seed": scene.seed or 0,
        **({"size": "{}x{}".format(*show.size)} if show.size else {}),
        "params": to_store(scene, scene.tweaks, folder),
    }


def read_preset(path: Path, library: Library, within: tuple[str, ...] = ()) -> Show:
    text = read_text(path, limits.PRESET_BYTES)
    with located(path):
        try:
            table = tomllib.loads(text)
            repr(table)  # refuses a number with thousands of digits, which no message could quote
        except ValueError as error:
            hint = '; put an address with a dot in quotes, as "texture.waves"' * ("overwrite" in str(error))
            raise InputError(f"not valid TOML: {error}{hint}") from None
        except RecursionError:
            raise InputError("not valid TOML: it nests too deep") from None
        return show_from_table(table, path, library, within)


def write_preset(path: Path, show: Show) -> None:
    write_text(path, tomli_w.dumps(show_to_table(show, path.parent)), force=True)
