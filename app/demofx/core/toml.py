"""Reading TOML files that people write."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import limits
from .errors import InputError, located, quoted, unknown
from .paths import read_text


def parse_toml(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
        repr(table)  # refuses a number with thousands of digits, which no message could quote
    except ValueError as error:
        hint = (
            '; put an address with a dot in quotes, as "texture.waves"' if "overwrite" in str(error) else ""
        )
        raise InputError(f"not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise InputError("not valid TOML: it nests too deep") from None
    return table


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.PRESET_BYTES)
    with located(path):
        return parse_toml(text)


def check_version(version: object, newest: int) -> None:
    """Refuses a file of a later format. Call it first, since such a file may well have unknown keys too."""
    if str(version).removesuffix(".0") not in map(str, range(1, newest + 1)):
        known = f"1 to {newest}" if newest > 1 else "1"
        raise InputError(f"version {quoted(version)} is not one this demofx can read; it reads {known}")


def check_table(table: object, keys: Iterable[str], hint: str) -> Mapping[str, Any]:
    """Refuses any key that is not among `keys`. `hint` goes in the message."""
    if not isinstance(table, dict):
        raise InputError(f"expected keys and values, not {quoted(table)}")
    for key in table:
        if key not in keys:
            raise InputError(f"{unknown('key', key, keys)} ({hint})")
    return table
