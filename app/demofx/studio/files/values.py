"""Values as files hold them: parameters, keys and formulas by address, and layers and filters."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from demofx.core.clock import SECOND
from demofx.core.effect.definition import CLASSIC, HD
from demofx.core.effect.params import Image, Param, Values, parse_switch
from demofx.core.errors import InputError, located, quoted
from demofx.core.paths import absolute_reference, is_name
from demofx.core.references import is_literal
from demofx.core.toml import check_table
from demofx.studio import limits
from demofx.studio.show.layers import PLACEMENT, PLACEMENTS, Entry, Stack, entry_for
from demofx.studio.show.scene import (
    STACKS,
    Library,
    PresetName,
    Scene,
    ValueSet,
    apply_each,
    in_order,
    parse_seed,
)
from demofx.studio.show.setting import NO_FORMULA, Setting, as_setting, parse_keyframes
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import PREFIX

Table = dict[str, Any]

SECTIONS = ("params", "keys", "formulas")  # the tables in which a value can stand
VALUE_KEYS = ("preset", *SECTIONS, "layers", "filters")
_ENTRY_KEYS = ("effect", "name", "classic", "seed")


def relative_reference(reference: str, folder: Path) -> str:
    if is_name(reference) or is_literal(reference):
        return reference
    with suppress(ValueError):  # on another drive
        reference = os.path.relpath(reference, folder)
    return f"./{reference}" if is_name(reference) else Path(reference).as_posix()


def _by_address(table: object, prefix: str) -> Iterator[tuple[str, Any]]:
    """TOML reads an address without quotes as tables within tables."""
    if not isinstance(table, dict):
        raise InputError(f"expected parameters and their values, not {quoted(table)}")
    for key, value in table.items():
        if isinstance(value, dict) and value and prefix.count(".") <= 4 * limits.EFFECT_DEPTH:
            yield from _by_address(value, f"{prefix}{key}.")
        elif value is None:
            raise InputError(f"{key}: it has no value")
        else:
            yield prefix + key, value


def entries_in(
    stack: Stack, tables: object, folder: Path, taken: set[str]
) -> Iterator[tuple[Entry, Mapping[str, Any]]]:
    if not isinstance(tables, list):
        raise InputError(f"{stack.key} are a list, each under [[{stack.key}]]")
    stack.check_count(len(tables))
    keys = (*_ENTRY_KEYS, *VALUE_KEYS, *PLACEMENTS[stack.name].params)
    for number, given in enumerate(tables, 1):
        with located(f"{stack.key.removesuffix('s')} {number}"):
            table = {"effect": given} if isinstance(given, str) else given
            table = check_table(table, keys, hint="its own parameters go under params")
            if "effect" not in table:
                raise InputError('it needs an effect, such as effect = "trails"')
            entry = entry_for(absolute_reference(table["effect"], folder), taken, table.get("name"))
            look = CLASSIC if parse_switch(table, "classic", False) else HD
            entry = entry._replace(look=look, seed=parse_seed(table["seed"]) if "seed" in table else None)
        taken.add(entry.name)
        yield entry, table


def _overlaid(inner: Values, outer: Values) -> Values:
    """The outer values win. One that is only a formula works on the inner number or keyframes."""
    merged = inner | outer
    for address in inner.keys() & outer.keys():
        under, over = inner[address], outer[address]
        is_a_formula = isinstance(over, Setting) and over.base is over.keyframes is None
        if is_a_formula and not isinstance(under, str):
            under = under if isinstance(under, Setting) else Setting(under)
            merged[address] = under._replace(formula=over.formula)
    return merged


def _flattened(table: Mapping[str, Any], folder: Path, taken: set[str], prefix: str = "") -> Values:
    """All of a table's values by address. They have not been checked against any scene yet."""
    if prefix.count(".") > limits.EFFECT_DEPTH:
        raise InputError(f"layers nest past the limit of {limits.EFFECT_DEPTH}")
    values: Values = {f"{prefix}preset": table["preset"]} if "preset" in table else {}
    values |= dict(_by_address(table.get("params", {}), prefix))
    for key, field in (("keys", "keyframes"), ("formulas", "formula")):
        with located(key):
            for address, given in _by_address(table.get(key, {}), prefix):
                before = values.get(address)
                values[address] = (before if isinstance(before, Setting) else Setting(before))._replace(
                    **{field: given}
                )
    for stack in STACKS.values():
        if stack.key in table:
            entries = list(entries_in(stack, table[stack.key], folder, taken))
            values[prefix + stack.name] = tuple(entry for entry, _ in entries)
            for entry, own in entries:
                inside = f"{prefix}{entry.name}."
                placed = {
                    f"{inside}{PLACEMENT}.{key}": own[key]
                    for key in PLACEMENTS[stack.name].params
                    if key in own
                }
                values = _overlaid(_overlaid(placed, _flattened(own, folder, set(), inside)), values)
    return values


def _with_paths(param: Param, value: Any, folder: Path) -> Any:
    def placed(reference: Any) -> Any:
        may_be_a_folder = isinstance(param, Image) and param.has_picture(str(reference).strip().lower())
        return (
            absolute_reference(reference, folder)
            if may_be_a_folder or param.names_a_file(reference)
            else reference
        )

    if isinstance(param, Stack) and isinstance(value, list):
        return tuple(entry for entry, _ in entries_in(param, value, folder, set()))
    if not isinstance(value, Setting):
        return placed(value)
    if isinstance(param, PresetName | Stack):
        raise InputError(f"{param.name} takes no keyframes or formula; change it with a scene of a show")
    keys = value.keyframes
    if isinstance(keys, list):
        keys = [
            [row[0], placed(row[1]), *row[2:]] if isinstance(row, list) and row[1:] else row for row in keys
        ]
    return value._replace(base=placed(value.base), keyframes=keys)


def shared_values(table: Mapping[str, Any], show: Show, folder: Path) -> Values:
    """The values above a show's scenes that are meant for the scenes, not for the show or its layers."""
    values = _flattened({key: table[key] for key in SECTIONS if key in table}, folder, set())
    return {at: value for at, value in values.items() if not show.full_address(at).startswith(PREFIX)}


def paths_from(folder: Path) -> Callable[[Show | Scene, str, object], object]:
    """An `adapt` for `apply_each`, which makes the paths in a file's values absolute."""
    return lambda holder, address, value: _with_paths(holder.find(address)[1], value, folder)


def stored_values(
    show: Show, table: Mapping[str, Any], folder: Path, prefix: str = "", taken: Iterable[str] = ()
) -> Values:
    """A table's values by address. Its layers get names that the scene does not reserve, nor are `taken`."""
    return _flattened(table, folder, {*show.scene.definition.reserved_names, *taken}, prefix)


def with_stored(
    show: Show,
    table: Mapping[str, Any],
    folder: Path,
    library: Library,
    prefix: str = "",
    taken: Iterable[str] = (),
    passed_over: Container[str] = (),
) -> Show:
    """The show with a table's values. Paths among them are relative to `folder`."""
    values = stored_values(show, table, folder, prefix, taken)
    values = {address: value for address, value in values.items() if address not in passed_over}
    applied = apply_each(show, values, library, paths_from(folder), keeps_orphans=True)
    applied.raise_first_misfit()
    return applied.holder


def entry_table(entry: Entry, folder: Path) -> Table:
    table: Table = {"name": entry.name, "effect": relative_reference(entry.source, folder)}
    return (
        table
        | ({"classic": True} if entry.look == CLASSIC else {})
        | ({} if entry.seed is None else {"seed": entry.seed})
    )


def to_store(show: Show | ValueSet, values: Values, folder: Path, is_event: bool = False) -> Table:
    """The inverse of `with_stored`, for values that the show has."""
    stored: Table = {}
    homes = {"": stored}
    for address, value in in_order(values):
        param = show.find(address)[1]

        def plain(given: Any, param: Param = param) -> Any:
            given = param.parse(given)
            return relative_reference(given, folder) if param.names_a_file(given) else param.plain(given)

        prefix = max((prefix for prefix in homes if address.startswith(prefix)), key=len)
        table, name = homes[prefix], address.removeprefix(prefix)
        if isinstance(param, Stack):
            tables = [entry_table(entry, folder) for entry in param.parse(value)]
            if name not in STACKS or is_event:
                table.setdefault("params", {})[name] = tables
                continue
            table[param.key] = tables
            homes |= {f"{prefix}{own['name']}.": own for own in tables}
            continue
        base, keys, formula = as_setting(param, value)
        is_placement = bool(prefix) and name.startswith(f"{PLACEMENT}.")
        if is_placement:  # it is written with its layer, so there is nothing earlier to overrule
            formula = None if formula == NO_FORMULA else formula
            base = None if keys and base == parse_keyframes(param, keys)[0].value else base
        if base is not None and is_placement:
            table[param.name] = plain(base)
        elif base is not None:
            table.setdefault("params", {})[name] = plain(base)
        if keys is not None:
            rows = parse_keyframes(param, keys)
            table.setdefault("keys", {})[name] = [
                [key.time / SECOND, plain(key.value), *([] if key.easing == "linear" else [key.easing])]
                for key in rows
            ]
        if formula is not None and (is_event or prefix or "." in name or formula != NO_FORMULA):
            table.setdefault("formulas", {})[name] = formula
    return stored
