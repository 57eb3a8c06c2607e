"""TOML files that both people and demofx write. An edit leaves the rest of a file as it is."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.container import Container, OutOfOrderTableProxy
from tomlkit.items import AoT, Array, Comment, InlineTable, Item, Null, Table, Whitespace

from demofx.core.errors import InputError
from demofx.core.paths import read_text
from demofx.core.toml import parse_toml
from demofx.studio import limits
from demofx.studio.files.saving import write_text


def _items(container: Container) -> Iterator[tuple[Container, int, Item]]:
    """Every line and heading, in the order of the text."""
    for index, (_, item) in enumerate(container.body):
        for table in item.body if isinstance(item, AoT) else [item]:
            if not (isinstance(table, Table) and table.is_super_table()):
                yield container, index, table
            if isinstance(table, Table):
                yield from _items(table.value)


def _lift_comments(root: Container) -> list[tuple[Table, str]]:
    """Takes out what stands above each heading, which tomlkit counts as the end of the table before."""
    lifted = []
    run: list[tuple[Container, int, Item]] = []
    for container, index, item in _items(root):
        if isinstance(item, Comment | Whitespace):
            run.append((container, index, item))
            continue
        if isinstance(item, Table):
            gap = next((n for n, line in enumerate(run) if isinstance(line[2], Whitespace)), 0)
            lifted.append((item, "".join(line[2].as_string() for line in run[gap:]) + item.trivia.indent))
            item.trivia.indent = ""
            for holder, place, _ in run[gap:]:
                holder.body[place] = (None, Null())
        run = []
    return lifted


class TomlFile:
    """`root` is tomlkit's, and is edited like a dict. A file that is not there or not TOML begins empty."""

    def __init__(self, path: Path) -> None:
        self._path, self._newline, text = path, None, ""
        with suppress(InputError):
            parse_toml(old := read_text(path, limits.PRESET_BYTES))
            self._newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
            text = re.sub(r"(?<=[^\n])\Z", "\n", old.replace("\r\n", "\n"))
        self.root: Any = tomlkit.parse(text)
        self._above = _lift_comments(self.root)

    @property
    def text(self) -> str:
        for table, above in self._above:
            table.trivia.indent = above
        text: str = self.root.as_string()
        for table, _ in self._above:  # or its new keys would be given them too
            table.trivia.indent = ""
        if re.search("[\ud800-\udfff]", text):
            raise InputError(
                f"cannot write {self._path.name}: it names a file whose name is not UTF-8; rename that"
            )
        return text

    @property
    def table(self) -> dict[str, Any]:
        """The document as plain data, just as a reader of the saved file would get it."""
        return parse_toml(self.text)

    def save(self) -> None:
        if len((text := self.text).encode()) > limits.PRESET_BYTES:
            raise InputError(f"{self._path.name} would be past the limit of {limits.PRESET_BYTES:,} bytes")
        parse_toml(text)
        write_text(self._path, text, force=True, newline=self._newline)


def parts_of(table: Any) -> list[Any]:
    """The pieces of a table that is written in several places, as dotted keys make it.

    tomlkit's view of them as one table loses count when a piece is emptied, so edits go to the pieces.
    """
    return list(table._tables) if isinstance(table, OutOfOrderTableProxy) else [table]


def put(table: Any, key: str, value: object) -> None:
    """An equal value keeps its spelling."""
    if key not in table or table[key] != value:
        table[key] = value


def remove(table: Any, key: str) -> None:
    """A line with a comment beside it becomes a comment."""
    item = table.item(key) if isinstance(table, Table | Container) else None
    del table[key]
    if isinstance(item, Item) and not isinstance(item, Table | AoT) and item.trivia.comment:
        table.add(tomlkit.comment(f"{key} = {' '.join(item.as_string().split())}  {item.trivia.comment}"))


def update(table: Any, values: dict[str, Any]) -> None:
    """Makes a table hold just these values, at every depth. Each line that stays keeps its comment."""
    for part in parts_of(table):
        for key in part.keys() - values.keys():
            remove(part, key)
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            update(table[key], value)
        else:
            put(table, key, value)


def inline(values: dict[str, Any]) -> InlineTable:
    (table := tomlkit.inline_table()).update(values)
    return table


def rearrange(table: Any, key: str, members: Sequence[int | dict[str, Any]]) -> None:
    """A list of tables becomes these, each a new one or the index of an old one, with its comments."""
    old = table.get(key)
    if isinstance(old, AoT) and members:
        tables = [old[member] if isinstance(member, int) else tomlkit.item(member) for member in members]
        for placed, member in zip(tables, members, strict=True):
            placed.trivia.indent = "" if isinstance(member, int) else "\n"
        old.body[:] = tables
        list.__setitem__(old, slice(None), tables)  # its own methods would add blank lines
    elif isinstance(old, Array):
        table[key] = _rearranged(old, members)
    else:
        table[key] = members


def _rearranged(old: Array, members: Sequence[int | dict[str, Any]]) -> Array:
    """tomlkit has no public way to the comments within an array."""
    above: list[list[str]] = [[]]
    beside: list[str | None] = []
    for group in old._value:
        comment = group.comment.trivia.comment.removeprefix("#").removeprefix(" ") if group.comment else None
        if group.value is None or isinstance(group.value, Null):
            above[-1] += [comment] if comment else []
        else:
            above.append([])
            beside.append(comment)
    new = tomlkit.array()
    for member in members:
        for comment in above[member] if isinstance(member, int) else ():
            new.add_line(comment=comment)
        if isinstance(member, int):
            new.add_line(old.item(member), comment=beside[member])
        else:
            new.add_line(inline(member))
    for comment in above[-1]:
        new.add_line(comment=comment)
    new.add_line(indent="")
    return tomlkit.array(new.as_string())  # add_line leaves an inline table unable to take a table
