"""A preprocessed shader: its brackets and declarations, and the edits that are made to it.

There is no full grammar here. In GLSL a type followed by a name is always a declaration, and the bracket
round it says of what kind. Whatever else is wrong with the code is left for the driver to report.
"""

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby

from demofx.core.gl.source import Line, Source
from demofx.studio import limits
from demofx.studio.importers.glsl.preprocessor import Preprocessed
from demofx.studio.importers.glsl.tokens import Token

NUMERIC_TYPE = re.compile(r"float|u?int|bool|[biu]?vec[234]|mat[234](?:x[234])?")
_TYPE = re.compile(rf"void|[iu]?sampler(?:[123]D|Cube)\w*|{NUMERIC_TYPE.pattern}")
_QUALIFIERS = {
    *("const", "uniform", "attribute", "varying", "in", "out", "inout"),
    *("centroid", "flat", "smooth", "noperspective", "invariant"),
}
_PRECISIONS = ("lowp", "mediump", "highp")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


class Place(Enum):
    GLOBAL = auto()
    LOCAL = auto()
    LOOP = auto()  # the first part of a for
    PARAMETER = auto()
    FIELD = auto()


@dataclass(eq=False)
class Declaration:
    """A statement such as `const float a, b = 1.0;`. Positions, here and below, are indices of tokens."""

    place: Place
    qualifiers: set[str]
    type: str
    fields: "list[Variable] | None"  # if the type is a struct
    start: int
    type_span: range  # with its array size, as in float[3]
    variables: "list[Variable]" = field(default_factory=list)


@dataclass(eq=False)
class Variable:
    declaration: Declaration
    name: str
    at: int
    is_array: bool
    initialiser: range
    end: int  # the comma, semicolon or bracket after it


@dataclass(eq=False)
class Function:
    result: Variable  # its name and the type that it returns
    parameters: list[Variable]
    body: int | None  # its opening brace; None for a prototype


@dataclass
class _Scope:
    """The inside of a bracket, while it is being read."""

    place: Place
    variables: list[Variable] = field(default_factory=list)
    read_up_to: int = 0


class Code:
    """`words` stay as they were read. An edit changes a token's entry in `written`, or adds `after` it."""

    def __init__(self, program: Preprocessed) -> None:
        self.program = program
        self.tokens = list(_without_precisions(program.tokens))
        self.words = [*(token.text for token in self.tokens), "", ""]  # so that looking ahead is safe
        self.names = set(self.words)
        self.written = self.words.copy()
        self.after: dict[int, str] = defaultdict(str)
        self.partner = _matched_brackets(self.tokens)
        self.variables: list[Variable] = []
        self.functions: list[Function] = []
        self.structs: set[str] = set()
        self._find_declarations()
        self.defined = {function.result.name for function in self.functions if function.body}

    def globals(self, *qualifiers: str) -> list[Variable]:
        """The global variables that have any of these qualifiers, or all of them."""
        return [
            variable
            for variable in self.variables
            if variable.declaration.place is Place.GLOBAL
            and (not qualifiers or not variable.declaration.qualifiers.isdisjoint(qualifiers))
        ]

    def calls(self) -> Iterator[tuple[int, list[range]]]:
        """Every name with brackets after it, and the arguments in them."""
        for opening in self.partner:
            if self.words[opening] == "(" and self.words[opening - 1].isidentifier():
                yield opening - 1, self.arguments(opening)

    def arguments(self, opening: int) -> list[range]:
        """What stands between the commas, in the brackets that open there."""
        spans, start = [], opening + 1
        while start < self.partner[opening]:
            spans.append(range(start, self.next_of(start, ",")))
            start = spans[-1].stop + 1
        return spans

    def next_of(self, at: int, *marks: str) -> int:
        """The first of these marks outside brackets, or else the end of the bracket or the code."""
        while self.words[at] not in (*marks, ")", "]", "}", ""):
            at = self.partner[at] + 1 if self.words[at] in _CLOSING else at + 1
        return at

    def erase(self, span: range) -> None:
        for at in span:
            self.written[at] = ""
            self.after.pop(at, None)

    def source(self) -> Source:
        """The code with the edits, and each line still known by the user's file and number."""
        lines = groupby(enumerate(self.tokens), lambda item: (item[1].file, item[1].line))
        return Source(
            tuple(
                Line(" ".join(self.written[at] + self.after.get(at, "") for at, _ in tokens), file, number)
                for (file, number), tokens in lines
            )
        )

    def _find_declarations(self) -> None:
        words = self.words
        structs: ChainMap[str, list[Variable]] = ChainMap()
        scopes = [_Scope(Place.GLOBAL)]
        for at, word in enumerate(words):
            if word in _CLOSING:
                scopes.append(_Scope(self._place_inside(at)))
                structs = structs.new_child()
            elif word in (")", "]", "}"):
                closed, structs, opening = scopes.pop(), structs.parents, self.partner[at]
                if closed.place is Place.PARAMETER:
                    self.functions[-1].parameters = closed.variables
                elif closed.place is Place.FIELD and "struct" in (words[opening - 1], words[opening - 2]):
                    name = words[opening - 1]
                    start = opening - 1 if name == "struct" else opening - 2
                    if name != "struct":
                        structs[name] = closed.variables
                        self.structs.add(name)
                    self._declare(start, range(opening - 1, opening), at + 1, closed.variables, scopes[-1])
            elif _TYPE.fullmatch(word) or (word in self.structs and word in structs):
                end = self._past_size(at + 1)
                self._declare(at, range(at, end), end, structs.get(word), scopes[-1])

    def _place_inside(self, opening: int) -> Place:
        word, before = self.words[opening], (self.words[opening - 2], self.words[opening - 1])
        if word == "{":
            return Place.FIELD if "struct" in before or before[0] in ("uniform", "in", "out") else Place.LOCAL
        if self.functions and self.functions[-1].result.at == opening - 1:
            return Place.PARAMETER
        return Place.LOOP if before[1] == "for" else Place.LOCAL

    def _past_size(self, at: int) -> int:
        return self.partner[at] + 1 if self.words[at] == "[" else at

    def _declare(
        self, start: int, type_span: range, at: int, fields: list[Variable] | None, scope: _Scope
    ) -> None:
        """Reads the names from `at` on. A constructor has none."""
        if start < scope.read_up_to:
            return
        words, qualifiers = self.words, set()
        while words[start - 1] in _QUALIFIERS:
            start -= 1
            qualifiers.add(words[start])
        if words[start - 1] == ")" and words[self.partner[start - 1] - 1] == "layout":
            start = self.partner[start - 1] - 1
        declaration = Declaration(scope.place, qualifiers, words[type_span.start], fields, start, type_span)
        while words[at].isidentifier():
            name_end = self._past_size(at + 1)
            is_array = len(type_span) > 1 or name_end > at + 1
            end = self.next_of(name_end, ",", ";") if words[name_end] == "=" else name_end
            scope.read_up_to = end
            variable = Variable(declaration, words[at], at, is_array, range(name_end + 1, end), end)
            if words[end] == "(":
                brace = self.partner[end] + 1
                self.functions.append(Function(variable, [], brace if words[brace] == "{" else None))
                return
            if words[end] not in (",", ";", ")"):
                return
            for variables in (declaration.variables, scope.variables, self.variables):
                variables.append(variable)
            if words[end] != "," or scope.place is Place.PARAMETER:
                return
            at = end + 1


def _without_precisions(tokens: list[Token]) -> Iterator[Token]:
    """Drops precision qualifiers, which mean nothing on a desktop."""
    in_statement = False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.text == "precision" and following and following.text in _PRECISIONS:
            in_statement = True
        elif in_statement:
            in_statement = token.text != ";"
        elif token.text not in _PRECISIONS:
            yield token


def _matched_brackets(tokens: list[Token]) -> dict[int, int]:
    partner: dict[int, int] = {}
    unclosed: list[int] = []
    for at, token in enumerate(tokens):
        if token.text in _CLOSING:
            unclosed.append(at)
            if len(unclosed) > limits.SHADER_NESTING:
                raise token.error(f"brackets nest past the limit of {limits.SHADER_NESTING}")
        elif token.text in (")", "]", "}"):
            if not unclosed:
                raise token.error(f"this {token.text} closes nothing")
            opening = unclosed.pop()
            if _CLOSING[tokens[opening].text] != token.text:
                raise tokens[opening].error(f"this {tokens[opening].text} is not closed")
            partner[opening], partner[at] = at, opening
    if unclosed:
        raise tokens[unclosed[-1]].error(f"this {tokens[unclosed[-1]].text} is not closed")
    return partner
