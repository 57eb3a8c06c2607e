"""TOML files that both people and demofx write. Saving over one keeps its comments."""

import re
import tomllib
from collections import Counter, defaultdict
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
_HEADING = re.compile(r"\s*(\[\[?)\s*([a-z][\w.\"' -]*)\]")
_KEY = re.compile(r"""([\w."' -]+)=""")

_Place = tuple[str | int, ...]  # the way to a line: ("layers", 1, "params", "speed")
_WITHIN = ""  # the last step to a line inside a list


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
    place: _Place  # empty if it has no code


def _words(key: str) -> list[str]:
    return re.findall(r"[\w-]+", key)


def _lines(text: str) -> Iterator[_Line]:
    members = Counter[_Place]()  # of each list of tables, so far
    table: _Place = ()
    key: _Place = ()
    for code, comment in _LINE.findall(text.rstrip() + "\n"):
        if heading := _HEADING.match(code):
            table, words = (), _words(heading[2])
            for number, word in enumerate(words, 1):
                table += (word,)
                members[table] += heading[1] == "[[" and number == len(words)
                table += (members[table],) if members[table] else ()
            place = table
        elif named := _KEY.match(code):
            place = key = (*table, *_words(named[1]))
        elif code.lstrip().startswith("{"):
            members[key] += 1
            place = (*key, members[key])
        else:
            place = (*key, _WITHIN) if code.strip() else ()
        yield _Line(code.rstrip(), comment.rstrip(), place)


def _with_comments(new: str, old: str) -> str:
    """Each stays with its line. A line that has gone is quoted above what held it, or else at the end."""
    lines, old_lines = list(_lines(new)), list(_lines(old))
    opening = [line.comment for line in takewhile(lambda line: not line.code, old_lines)]
    kept = {line.place for line in lines if line.code and line.place[-1:] != (_WITHIN,)}
    above: dict[_Place | None, list[str]] = defaultdict(list)  # None is the end
    beside: dict[_Place, str] = {}
    waiting: list[str] = []
    for code, comment, place in old_lines[len(opening) :]:
        if not code:
            waiting += [comment] if comment else []
            continue
        home = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in kept), None)
        if home == place and place not in beside:
            beside[place] = comment
        elif waiting or comment:
            waiting.append(f"# {' '.join(code.split())}  {comment}".rstrip())
        above[home] += waiting
        waiting = []
    texts = opening if any(opening) else []
    for code, _, place in lines:
        texts += [*above.pop(place, ()), f"{code}  {beside.pop(place, '')}".rstrip()]
    return "\n".join([*texts, *above[None], *waiting]) + "\n"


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
