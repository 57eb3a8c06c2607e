"""GLSL files with nested #include, and a map from each compiled line back to its file."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .. import limits
from ..errors import InputError
from ..paths import SHADERS, absolute, read_text

SAMPLER_2D = "sampler2D"  # the GLSL type that takes an image, a palette, a table or a buffer
VERSION = re.compile(r"\s*#\s*version\b")
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]\s*')
_UNIFORM = re.compile(r"\buniform\s+(?:(?:low|medium|high)p\s+)?(\w+)(\s*\[[^\]]*\]|\s)([^;{}]+);")
_OUTPUT = re.compile(r"(?:\blayout\s*\([^()]*\)\s*)?\bout(?=\s[\w\s,\[\]]+;)")  # a parameter ends in , or )
_CONSTANT = re.compile(r"(?:#\s*define|\bconst\s+\w+)\s+(\w+)")
_BRACKETED = re.compile(r"\([^()]*(?:\([^()]*\)[^()]*)*\)")  # an initialiser's arguments
# Mesa writes "0:12(5): error", NVIDIA "0(12) : error", Apple and AMD "ERROR: 0:12:".
_LOG_LINE = re.compile(r"^(ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(.*)$", re.MULTILINE)


class ShaderError(InputError):
    """A shader does not compile. `file` is the one to mend."""

    def __init__(self, file: Path, line: int | None, message: str) -> None:
        super().__init__(f"{file}:{line}: {message}" if line else f"{file}: {message}")
        self.file = file


class Line(NamedTuple):
    text: str
    file: Path
    number: int | None  # None for a line that was added to the file's own, such as a #define

    def error(self, message: str) -> ShaderError:
        return ShaderError(self.file, self.number, message)


class Uniform(NamedTuple):
    """A declaration in a shader."""

    type: str  # as in GLSL; that of an array ends in []
    line: Line


@dataclass(frozen=True)
class Source:
    """The whole text of one shader stage, with its includes expanded and its comments removed."""

    lines: tuple[Line, ...]

    @classmethod
    def written_for(cls, file: Path, lines: list[str]) -> "Source":
        """Lines that are in no file. An error in one is reported against `file`."""
        return cls(tuple(Line(text, file, None) for text in lines))

    def __hash__(self) -> int:
        return hash(self.text)  # sources are looked up often, and hashing every line's path is slow

    def __add__(self, other: "Source") -> "Source":
        return Source(self.lines + other.lines)

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines) + "\n"

    @property
    def file(self) -> Path:
        """The outermost file, by which a pass is known."""
        return self.lines[-1].file

    @cached_property
    def files(self) -> frozenset[Path]:
        return frozenset(line.file for line in self.lines)

    def defining(self, defines: Iterable[tuple[str, float]]) -> "Source":
        """A copy with these macros defined just after its #version. Adding 0 writes a bool as 0 or 1."""
        macros = [f"#define {name} {value + 0!r}" for name, value in defines]
        return self._after_version(macros) if macros else self

    def _after_version(self, lines: list[str]) -> "Source":
        at = next((at + 1 for at, line in enumerate(self.lines) if VERSION.match(line.text)), 0)
        return Source(self.lines[:at] + Source.written_for(self.lines[0].file, lines).lines + self.lines[at:])

    def with_main(self, *lines: str) -> "Source":
        """A copy that ends with these lines. They hold a new main, which calls the old as `fx_inner_main`."""
        ending = Source.written_for(self.file, ["#undef main", *lines])
        return self._after_version(["#define main fx_inner_main"]) + ending

    @property
    def outputs(self) -> list[str]:
        """What stands before the type of each output: `out`, with its layout if it has one."""
        return _OUTPUT.findall(self.text)

    def with_outputs(self, qualifiers: Iterable[str]) -> "Source":
        """A copy with these in the place of `outputs`, in order."""
        coming = iter(qualifiers)
        text = _OUTPUT.sub(lambda old: next(coming) + "\n" * old[0].count("\n"), self.text)
        pairs = zip(self.lines, text.split("\n"), strict=False)
        return Source(tuple(line._replace(text=new) for line, new in pairs))

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word in the text, except the names of constants and macros that it defines itself."""
        return frozenset(re.findall(r"\w+", self.text)).difference(_CONSTANT.findall(self.text))

    @cached_property
    def uniforms(self) -> dict[str, Uniform]:
        """Every uniform that the text declares, by name, whichever way its #ifs go."""
        found = {}
        for declaration in _UNIFORM.finditer(self.text):
            line = self.lines[self.text.count("\n", 0, declaration.start())]
            for declarator in _BRACKETED.sub("", declaration[3]).split(","):
                if name := re.match(r"\s*(\w+)\s*(\[?)", declarator):
                    found[name[1]] = Uniform(
                        declaration[1] + ("[]" if name[2] or declaration[2].strip() else ""), line
                    )
        return found

    def explain(self, log: str) -> ShaderError:
        """The first error in the GL compiler's log, at its real file and line."""
        for flagged, number, message in _LOG_LINE.findall(log):
            if flagged or "error" in message:
                line = self.lines[min(max(int(number), 1), len(self.lines)) - 1]
                return line.error(message.removesuffix("; candidates are:"))
        details = " ".join(log.split("==")[-1].strip("=").split())
        return ShaderError(self.file, None, details)


def read_shader(path: Path) -> str:
    # Only comments may hold more than ASCII, so their encoding does not matter.
    return read_text(path, limits.SHADER_BYTES, errors="replace")


def without_comments(text: str) -> str:
    """Removes comments and keeps their line breaks. moderngl would expand an #include even in a comment."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)


def find_include(name: str, chain: tuple[Path, ...], line: int) -> Path:
    """The file that an #include names. `chain` runs from the outermost file to the one that includes it."""
    file = chain[-1]
    places = (absolute(name, folder) for folder in (file.parent, SHADERS))
    found = next((place for place in places if os.path.lexists(place)), None)
    if found is None:
        hint = f"; did you mean 'lib/{name}'?" if os.path.lexists(SHADERS / "lib" / name) else ""
        raise ShaderError(file, line, f"cannot find the include {name!r}{hint}")
    if found in chain:
        raise ShaderError(file, line, f"{found.name} includes itself")
    if len(chain) > limits.INCLUDE_DEPTH:
        raise ShaderError(file, line, f"includes nest past the limit of {limits.INCLUDE_DEPTH}")
    return found


def load_source(path: Path | str) -> Source:
    """Reads a file of shaders/, or any absolute path.

    An include is looked for beside the file, then in shaders/. Each is read once.
    """
    lines: list[Line] = []
    seen: set[Path] = set()
    length = 0

    def expand(file: Path, parents: tuple[Path, ...]) -> None:
        nonlocal length
        seen.add(file)
        text = read_shader(file)
        length += len(text)
        if length > limits.SHADER_BYTES:
            raise ShaderError(file, None, f"the includes are past the limit of {limits.SHADER_BYTES:,} bytes")
        for number, line in enumerate(without_comments(text).split("\n"), 1):
            include = _INCLUDE.fullmatch(line)
            lines.append(Line("" if include else line, file, number))
            if not include:
                continue
            found = find_include(include[1], (*parents, file), number)
            if found not in seen:
                expand(found, (*parents, file))

    expand(absolute(path, SHADERS), ())
    return Source(tuple(lines))


def load_stage(file: Path) -> Source:
    """A user's shader file, with a #version line added if it has none."""
    source = load_source(file)
    has_version = any(VERSION.match(line.text) for line in source.lines)
    return source if has_version else Source.written_for(file, ["#version 330 core"]) + source
