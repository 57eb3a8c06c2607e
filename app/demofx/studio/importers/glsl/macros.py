"""#define, expanded by Dave Prosser's algorithm for C: each token hides the macros that made it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from demofx.studio import limits
from demofx.studio.importers.glsl.tokens import Token

Take = Callable[[], Token | None]


class Macro(NamedTuple):
    parameters: list[str] | None  # None if it is used without brackets
    body: list[Token]


class Macros:
    def __init__(self) -> None:
        self.defined: dict[str, Macro] = {}
        self._length = 0  # characters read and written by macros so far

    def define(self, name: Token, rest: list[Token]) -> None:
        words = [token.text for token in rest]
        if words[:1] != ["("] or rest[0].after_space:
            self.defined[name.text] = Macro(None, rest)
        elif ")" in words:
            end = words.index(")")
            self.defined[name.text] = Macro([word for word in words[1:end] if word != ","], rest[end + 1 :])
        else:
            raise name.error(f"the parameters of the macro {name.text} have no closing bracket")

    def expanded(self, tokens: Iterable[Token], depth: int = 0) -> Iterator[Token]:
        """Takes a token only when it needs one, so macros may be defined on the way."""
        upcoming = iter(tokens)
        rescanned: list[Token] = []  # the next one last

        def take() -> Token | None:
            return rescanned.pop() if rescanned else next(upcoming, None)

        while token := take():
            macro = self.defined.get(token.text)
            if not macro or token.text in token.hidden:
                yield token._replace(text=str(token.line)) if token.text == "__LINE__" else token
                continue
            arguments: dict[str, list[Token]] = {}
            hidden = token.hidden
            if macro.parameters is not None:
                following = take()
                if not following or following.text != "(":
                    rescanned += [following] if following else []
                    yield token
                    continue
                arguments, closing = self._arguments(token, macro.parameters, take)
                hidden &= closing.hidden
            if max(depth, len(hidden)) > limits.SHADER_NESTING:
                raise token.error(f"macros nest past the limit of {limits.SHADER_NESTING}")
            hidden |= {token.text}
            rescanned += [
                Token(
                    inner.text,
                    token.file,
                    token.line,
                    inner.after_space,
                    hidden | inner.hidden if inner.hidden else hidden,
                )
                for inner in reversed(self._substituted(token, macro.body, arguments, depth))
            ]

    def _arguments(self, call: Token, names: list[str], take: Take) -> tuple[dict[str, list[Token]], Token]:
        """A macro call's arguments by parameter, and the bracket that ends them."""
        arguments: list[list[Token]] = [[]]
        depth = 0
        while (token := take()) and (depth or token.text != ")"):
            self._count(call, [token])
            depth += (token.text == "(") - (token.text == ")")
            if token.text == "," and not depth:
                arguments.append([])
            else:
                arguments[-1].append(token)
        if not token:
            raise call.error(f"the call of the macro {call.text} has no closing bracket")
        if len(arguments) != len(names) and (names or arguments != [[]]):
            raise call.error(f"the macro {call.text} takes {len(names)} arguments, not {len(arguments)}")
        return dict(zip(names, arguments, strict=False)), token

    def _substituted(
        self, call: Token, body: list[Token], arguments: dict[str, list[Token]], depth: int
    ) -> list[Token]:
        words = ["", *(token.text for token in body), ""]
        expansions: dict[str, list[Token]] = {}
        result: list[Token] = []
        for before, token, after in zip(words, body, words[2:], strict=False):
            name = token.text
            if name not in arguments:
                tokens = [] if name == "##" else [token]
            elif "##" in (before, after):
                tokens = arguments[name] or [token._replace(text="")]
            else:
                if name not in expansions:
                    expansions[name] = list(self.expanded(arguments[name], depth + 1))
                tokens = expansions[name]
            if before == "##" and result and tokens:
                tokens = [token._replace(text=result.pop().text + tokens[0].text), *tokens[1:]]
            self._count(call, tokens or [token])
            result += tokens
        return [token for token in result if token.text]

    def _count(self, call: Token, tokens: list[Token]) -> None:
        for token in tokens:
            self._length += len(token.text) + 1
        if self._length > limits.EXPANSION_LENGTH:
            raise call.error(f"macros expand past the limit of {limits.EXPANSION_LENGTH:,} characters")
