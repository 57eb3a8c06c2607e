"""GLSL text as tokens that remember their file and line."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from demofx.core.gl.source import ShaderError, read_shader

_LEXEME = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<newline> \n )
    | (?P<space> [^\S\n]+ )
    | 0[xX]\w+ | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\w* | \w+ | "[^"\n]*"
    | <<=? | >>=? | \+\+ | -- | && | \|\| | \^\^ | \#\# | [-+*/%<>=!&|^]= | .""",
    re.VERBOSE | re.DOTALL,
)
_CONTINUED_LINES = re.compile(r"^(?:.*\\\n)+.*", re.MULTILINE)

Comments = dict[tuple[Path, int], list[str]]  # by the file and line where they start


class Text(NamedTuple):
    """A file, or a tab of a project that is saved in one file."""

    file: Path
    code: str
    may_include: bool = False

    @classmethod
    def read(cls, file: Path) -> "Text":
        return cls(file, read_shader(file), may_include=True)


class Token(NamedTuple):
    text: str
    file: Path
    line: int
    after_space: bool = True
    hidden: frozenset[str] = frozenset()  # the macros that it came out of, which it cannot call again

    def error(self, message: str) -> ShaderError:
        return ShaderError(self.file, self.line, message)


def spelling(tokens: list[Token]) -> str:
    """The tokens as they were typed, but for comments and the width of spaces."""
    return "".join(f" {token.text}" if token.after_space else token.text for token in tokens).strip()


def _spliced(code: str) -> str:
    """Joins lines that end in a backslash. Those that follow keep their numbers."""
    code = re.sub(r"\r\n?", "\n", code)
    return _CONTINUED_LINES.sub(
        lambda lines: lines[0].replace("\\\n", "") + "\n" * lines[0].count("\n"), code
    )


def lines_of(text: Text, comments: Comments) -> Iterator[list[Token]]:
    """The lines that hold tokens. Comments are put in `comments`, and one of many lines ends no line."""
    tokens: list[Token] = []
    line, after_space = 1, True
    for lexeme in _LEXEME.finditer(_spliced(text.code) + "\n"):
        kind = lexeme.lastgroup
        if kind is None:
            tokens.append(Token(lexeme[0], text.file, line, after_space))
        elif kind == "comment":
            comments.setdefault((text.file, line), []).append(lexeme[0][2:].removesuffix("*/").strip())
            line += lexeme[0].count("\n")
        elif kind == "newline":
            line += 1
            if tokens:
                yield tokens
                tokens = []
        after_space = kind is not None
    if tokens:  # before a comment that is never closed
        yield tokens
