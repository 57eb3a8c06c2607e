"""Saving a scene as a preset. In a file that exists, only what differs from the scene is written."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from demofx.core.effect.params import Image
from demofx.core.errors import InputError
from demofx.studio.files.preset import scene_to_table, show_from_table, show_to_table
from demofx.studio.files.toml_file import TomlFile, inline, parts_of, put, rearrange, remove
from demofx.studio.files.values import SECTIONS, entry_table, to_store
from demofx.studio.show import show_params
from demofx.studio.show.edits import edits_between
from demofx.studio.show.layers import PLACEMENT, Entry, Stack
from demofx.studio.show.scene import STACKS, Library, Scene, in_order, is_same
from demofx.studio.show.setting import NO_FORMULA
from demofx.studio.show.show import Show

_Home = tuple[Any, str]  # the table of the preset or of a layer, and what an address is called there


def leaves(table: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each address, with the table and the key that hold it, however its dots are written."""
    for part in parts_of(table) if isinstance(table, dict) else ():
        for key in list(part):
            if isinstance(part[key], dict):
                yield from leaves(part[key], f"{prefix}{key}.")
                if key in part and not part[key]:
                    del part[key]
            else:
                yield prefix + key, part, key


def _homes(table: Any, scene: Scene, address: str) -> Iterator[_Home]:
    """The tables in which an address may be written, from the outermost, which wins, to the innermost."""
    yield table, address
    head, _, rest = address.partition(".")
    for name, stack in STACKS.items():
        names = [entry.name for entry in scene.stacks[name]]
        if rest and head in names and stack.key in table:
            listed, index = table[stack.key], names.index(head)
            if isinstance(listed[index], str):
                listed[index] = inline({"effect": str(listed[index])})
            yield from _homes(listed[index], scene.parts[head], rest)


def _remove_within(homes: list[_Home]) -> None:
    """The values of a part that has gone."""
    for table, name in homes:
        for section in SECTIONS:
            for address, holder, key in leaves(table.get(section)):
                if address.startswith(f"{name}." if name else "") and not address.startswith(
                    show_params.PREFIX
                ):
                    remove(holder, key)


def _holds_its_address(home: _Home) -> bool:
    table, name = home
    return any(address == name for section in SECTIONS for address, _, _ in leaves(table.get(section)))


def _write(homes: list[_Home], section: str, value: object) -> None:
    """Where it stands already, or beside the rest of that value, or else in the innermost table.

    None takes it out.
    """
    is_written = value is None
    for depth, (table, name) in enumerate(homes):
        is_placement = bool(depth) and section == "params" and name.startswith(f"{PLACEMENT}.")
        short = name.removeprefix(f"{PLACEMENT}.")
        beside_effect = [(name, table, short)] if is_placement and short in table else []
        for places in (leaves(table.get(section)), beside_effect):
            for address, holder, key in places:
                if address == name:
                    remove(holder, key) if value is None else put(holder, key, value)
                    is_written = True
    if not is_written and (outer := next(filter(_holds_its_address, homes[:-1]), None)):
        _write([outer], section, value)
    elif not is_written and is_placement:
        table[short] = value
    elif not is_written:
        table.setdefault(section, {})
        table[section][name] = value


def _restack(table: Any, stack: Stack, old: tuple[Entry, ...], new: tuple[Entry, ...], folder: Path) -> None:
    places = {entry: index for index, entry in enumerate(old)} if stack.key in table else {}
    rearrange(
        table, stack.key, [places[entry] if entry in places else entry_table(entry, folder) for entry in new]
    )


def _keep_names(root: Any, saved: Scene, prefix: str) -> None:
    """A name that comes from the order of a list, as trails2 does, is written down before that changes."""
    owner = saved.find(f"{prefix}preset")[0]
    for entry in (entry for listed in owner.stacks.values() for entry in listed):
        if entry.name[-1].isdigit() or f"{entry.name}2" in owner.parts:
            *_, (table, name) = _homes(root, saved, f"{prefix}{entry.name}.name")
            if name == "name":
                put(table, name, entry.name)


def _edit(
    root: Any, saved: Scene, scene: Scene, address: str, value: Any, folder: Path, insists: bool
) -> None:
    """Writes one value.

    With `insists`, it also cancels a formula that comes from a file that this one builds on.
    """
    homes, (owner, param) = list(_homes(root, saved, address)), saved.find(address)
    table, name = homes[-1]
    if isinstance(param, Stack):
        prefix, old = address.removesuffix(param.name), owner.stacks[param.name]
        for entry in set(old) - set(value):
            _remove_within(list(_homes(root, saved, prefix + entry.name)))
        if name in STACKS:
            _keep_names(root, saved, prefix)
            _write(homes, "params", None)
            return _restack(table, param, old, value, folder)
    if isinstance(param, Image) and not is_same(saved[address], scene[address]):
        _remove_within(homes)
    stored = to_store(Show.of(scene), {address: value}, folder, is_event=True)
    for section in SECTIONS:
        new = stored.get(section, {}).get(address)
        _write(homes, section, None if section == "formulas" and new == NO_FORMULA and not insists else new)


def _begin_again(root: Any, scene: Scene, folder: Path) -> None:
    """Clears the table for another effect. The file's comments, sound and size stay."""
    head = {
        key: value
        for key, value in scene_to_table(scene, folder).items()
        if key in ("effect", "file", "classic")
    }
    _remove_within([(root, "")])
    for key in {"effect", "file", "classic", "preset", "layers", "filters"} & root.keys() - head.keys():
        remove(root, key)
    for key, value in head.items():
        put(root, key, value)


def bring_in_line(root: Any, read: Callable[[], Scene], scene: Scene, folder: Path) -> None:
    """Edits a scene's table until `read` gives that scene from it."""
    saved, tries = None, Counter[str]()
    with suppress(InputError):
        saved = read()
    if not saved or (saved.definition.effect, saved.definition.look) != (
        scene.definition.effect,
        scene.definition.look,
    ):
        _begin_again(root, scene, folder)
        saved = read()
    if (saved.seed or 0) != (scene.seed or 0):
        put(root, "seed", scene.seed or 0)
    if scene.energy not in (None, saved.energy):
        put(root, "energy", scene.energy)
    # A colour is rounded as it is written, and so may differ for ever.
    while changes := [change for change in in_order(edits_between(scene, saved)) if tries[change[0]] < 2]:
        for address, value in changes:
            _edit(root, saved, scene, address, value, folder, insists=bool(tries[address]))
            tries[address] += 1
            if isinstance(scene.find(address)[1], Stack | Image):  # what lies within it has changed too
                break
        saved = read()


def write_preset(path: Path, scene: Scene, library: Library) -> None:
    def read() -> Scene:
        return show_from_table(document.table, path, library).scene

    document = TomlFile(path)
    if document.table:
        try:
            bring_in_line(document.root, read, scene, path.parent)
        except InputError as error:
            raise InputError(f"cannot save into {path.name} ({error}); mend it, or change the name") from None
    else:
        document.root.update(show_to_table(Show.of(scene), path.parent))
    document.save()
