"""GLSL's preprocessor, with #include. It runs here so that the rewrites see what the compiler will."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from demofx.core.errors import InputError
from demofx.core.gl.source import ShaderError, find_include
from demofx.studio import limits
from demofx.studio.importers.glsl.conditions import is_true
from demofx.studio.importers.glsl.macros import Macros
from demofx.studio.importers.glsl.tokens import Comments, Text, Token, lines_of, spelling

_IGNORED = ("version", "extension", "pragma", "line")
_INCLUDED_NAME = re.compile(r'["<]([^">]+)[">]')


class Preprocessed(NamedTuple):
    tokens: list[Token]
    comments: Comments
    directives: list[list[Token]]  # those that belong to another host, without their #
    includes: frozenset[Path]
    macros: frozenset[str]  # those that are defined at the end


@dataclass
class _Conditional:
    opening: Token
    is_active: bool
    is_settled: bool  # no later branch can be taken


def preprocessed(
    texts: Sequence[Text], defines: Mapping[str, int], host_directives: re.Pattern[str] | None = None
) -> Preprocessed:
    """The texts as one program. Directives whose names match `host_directives` are set aside."""
    reader = _Reader(host_directives)
    for name, value in defines.items():
        token = Token(name, texts[0].file, 1)
        reader.macros.define(token, [token._replace(text=str(value))])
    tokens = list(reader.macros.expanded(token for text in texts for token in reader.read(text, ())))
    includes, macros = frozenset(reader.includes), frozenset(reader.macros.defined)
    return Preprocessed(tokens, reader.comments, reader.directives, includes, macros)


class _Reader:
    def __init__(self, host_directives: re.Pattern[str] | None) -> None:
        self.macros = Macros()
        self.comments: Comments = {}
        self.directives: list[list[Token]] = []
        self.includes: set[Path] = set()
        self._host_directives = host_directives
        self._length = 0

    def read(self, text: Text, parents: tuple[Path, ...]) -> Iterator[Token]:
        """The tokens outside directives, in the branches that are taken."""
        self._length += len(text.code)
        if self._length > limits.SHADER_BYTES:
            raise ShaderError(text.file, None, f"the code is past the limit of {limits.SHADER_BYTES:,} bytes")
        conditionals: list[_Conditional] = []
        for line in lines_of(text, self.comments):
            is_active = not conditionals or conditionals[-1].is_active
            if line[0].text != "#":
                yield from line if is_active else ()
                continue
            if len(line) == 1:
                continue
            _, name, *rest = line
            if name.text in ("if", "ifdef", "ifndef"):
                holds = is_active and self._holds(name, rest)
                conditionals.append(_Conditional(name, holds, holds or not is_active))
            elif name.text in ("elif", "else", "endif"):
                self._next_branch(conditionals, name, rest)
            elif is_active and name.text == "include" and text.may_include:
                yield from self._include(name, rest, (*parents, text.file))
            elif is_active:
                self._obey(name, rest)
        if conditionals:
            raise conditionals[-1].opening.error("this #if has no #endif")

    def _next_branch(self, conditionals: list[_Conditional], name: Token, rest: list[Token]) -> None:
        if not conditionals:
            raise name.error(f"#{name.text} has no #if")
        if name.text == "endif":
            conditionals.pop()
            return
        innermost = conditionals[-1]
        innermost.is_active = not innermost.is_settled and (name.text == "else" or self._holds(name, rest))
        innermost.is_settled |= innermost.is_active

    def _holds(self, name: Token, condition: list[Token]) -> bool:
        if name.text in ("ifdef", "ifndef"):
            return (_macro_name(name, condition).text in self.macros.defined) == (name.text == "ifdef")
        tokens, is_asked = [], False
        for token in condition:
            if token.text == "defined":
                is_asked = True
            elif is_asked and token.text != "(":
                tokens.append(token._replace(text=str(int(token.text in self.macros.defined))))
                is_asked = False
            else:
                tokens.append(token)
        words = [token.text for token in self.macros.expanded(tokens)]
        try:
            return is_true(words)
        except InputError as error:
            raise name.error(str(error)) from None

    def _include(self, name: Token, rest: list[Token], chain: tuple[Path, ...]) -> Iterator[Token]:
        if not (included := _INCLUDED_NAME.fullmatch(spelling(rest))):
            raise name.error("#include needs a file name in quotes")
        file = find_include(included[1], chain, name.line)
        if file not in self.includes:
            self.includes.add(file)
            yield from self.read(Text.read(file), chain)

    def _obey(self, name: Token, rest: list[Token]) -> None:
        if name.text == "define":
            self.macros.define(_macro_name(name, rest), rest[1:])
        elif name.text == "undef":
            self.macros.defined.pop(_macro_name(name, rest).text, None)
        elif name.text == "error":
            raise name.error(f"#error {spelling(rest)[:200]}")
        elif self._host_directives and self._host_directives.fullmatch(name.text):
            self.directives.append([name, *rest])
        elif name.text not in _IGNORED:
            raise name.error(f"#{name.text[:80]} cannot be used here")


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or not rest[0].text.isidentifier():
        raise directive.error(f"#{directive.text} needs the name of a macro")
    return rest[0]
