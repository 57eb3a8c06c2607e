"""TOML files that both people and demofx write. Saving over one keeps its comments."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from demofx.core import limits
from demofx.core.errors import InputError, located
from demofx.core.paths import read_text
from demofx.files.saving import write_text

# A line of valid TOML, as its code and its comment. A string may hold a # or run over several lines.
_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*+"|'[^']*+\''''
_LINE = re.compile(rf"""((?:{_STRING}|[^"'#\n])*+)([^\n]*)\n""", re.DOTALL)
_WORD = re.compile(r"""(?:[\w."' -]*[."' ])?([\w-]+)["' ]*=|\s*\[+([\w.]+)\]+\s*$""")

_Key = tuple[str, int]  # the last word of a key or a heading, and which use of that word it is


def _parse(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
        repr(table)  # refuses a number with thousands of digits, which no message could quote
    except ValueError as error:
        hint = '; put an address with a dot in quotes, as "texture.waves"' * ("overwrite" in str(error))
        raise InputError(f"not valid TOML: {error}{hint}") from None
    except RecursionError:
        raise InputError("not valid TOML: it nests too deep") from None
    return table


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.PRESET_BYTES)
    with located(path):
        return _parse(text)


class _Line(NamedTuple):
    code: str
    comment: str
    key: _Key | None


def _lines(text: str) -> Iterator[_Line]:
    uses = Counter[str]()
    for code, comment in _LINE.findall(text.rstrip() + "\n"):
        word = found[1] or found[2] if (found := _WORD.match(code)) else ""
        uses[word] += 1
        yield _Line(code.rstrip(), comment.rstrip(), (word, uses[word]) if word else None)


def _with_comments(new: str, old: str) -> str:
    """Each stays above or beside its key. One beside a key that has gone goes to the end, with its line."""
    lines, old_lines = list(_lines(new)), list(_lines(old))
    opening = [line.comment for line in takewhile(lambda line: not line.code, old_lines)]
    kept = {line.key for line in lines if line.key}
    above: dict[_Key | None, list[str]] = {}
    beside: dict[_Key | None, str] = {}
    waiting: list[str] = []  # for the next key that is kept
    at_the_end: list[str] = []
    for code, comment, key in old_lines[len(opening) :]:
        if key in kept:
            above[key], beside[key], waiting = waiting, comment, []
        elif comment and code:
            at_the_end.append(f"# {' '.join(code.split())}  {comment}")
        elif comment:
            waiting.append(comment)
    texts = opening if any(opening) else []
    for code, _, key in lines:
        texts += [*above.get(key, ()), f"{code}  {beside.get(key, '')}".rstrip()]
    return "\n".join([*texts, *waiting, *at_the_end]) + "\n"


def write_toml(path: Path, table: Mapping[str, Any]) -> None:
    text = tomli_w.dumps(table)
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"cannot write {path.name}: it names a file whose name is not UTF-8; rename that")
    with suppress(InputError):  # there is no old file, or none that could be understood
        _parse(old := read_text(path, limits.PRESET_BYTES))
        text = _with_comments(text, old)
    if len(text.encode()) > limits.PRESET_BYTES:
        raise InputError(f"{path.name} would be past the limit of {limits.PRESET_BYTES:,} bytes")
    write_text(path, text, force=True)
