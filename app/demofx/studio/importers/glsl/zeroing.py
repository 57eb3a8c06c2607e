"""Gives every variable the zero that WebGL promises and shaders count on. A desktop driver need not.

A plain variable gets an initialiser. An array or a struct is zeroed by statements, member by member, since
only the compiler knows how long an array is.
"""

from demofx.studio import limits
from demofx.studio.importers.glsl.code import NUMERIC_TYPE, Code, Declaration, Function, Place, Variable


def zero_variables(code: Code) -> str:
    """Edits the code. Gives the statements for global arrays and structs, to be run before its main."""
    zeroing = _Zeroing(code)
    before_main: list[str] = []
    for declaration in dict.fromkeys(variable.declaration for variable in code.variables):
        if declaration.qualifiers or declaration.place in (Place.PARAMETER, Place.FIELD):
            continue
        compounds = []
        for variable in declaration.variables:
            if variable.initialiser:
                continue
            if variable.is_array or declaration.fields is not None:
                compounds.append(variable)
            elif NUMERIC_TYPE.fullmatch(declaration.type):
                code.after[variable.at] += f" = {declaration.type}(0)"
        if declaration.place is Place.GLOBAL:
            before_main += map(zeroing.statements, compounds)
        elif compounds:
            zeroing.follow(declaration, compounds)
    for function in code.functions:
        zeroing.function(function)
    return " ".join(before_main)


class _Zeroing:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._length = 0

    def statements(self, variable: Variable, target: str = "", depth: int = 0) -> str:
        """The statements that zero a variable, or something of its type that is called `target`."""
        code, declaration = self._code, variable.declaration
        target = target or code.written[variable.at]
        self._length += len(target) + len(declaration.type)
        if self._length > limits.EXPANSION_LENGTH or depth > limits.SHADER_NESTING:
            raise code.tokens[variable.at].error("this struct is past the limit of what can be zeroed")
        index = f"fx_index{depth}"
        element = f"{target}[{index}]" if variable.is_array else target
        if declaration.fields is not None:
            members = ((field, f"{element}.{code.written[field.at]}") for field in declaration.fields)
            body = " ".join(self.statements(field, name, depth + 1) for field, name in members)
        else:
            body = f"{element} = {declaration.type}(0);" if NUMERIC_TYPE.fullmatch(declaration.type) else ""
        if variable.is_array:
            return f"for (int {index} = 0; {index} < {target}.length(); {index}++) {{ {body} }}"
        return body

    def follow(self, declaration: Declaration, compounds: list[Variable]) -> None:
        """Puts statements after a local declaration, which is cut in two where an initialiser comes later."""
        code, end = self._code, declaration.variables[-1].end
        if code.words[end] != ";":
            return
        last_initialised = max(
            (variable.at for variable in declaration.variables if variable.initialiser), default=0
        )
        for variable in compounds:
            if variable.at < last_initialised:
                code.written[variable.end] = f"; {self.statements(variable)} {self._type_of(declaration)}"
            else:
                code.after[end] += " " + self.statements(variable)
        if declaration.place is Place.LOOP and code.words[(keyword := declaration.start - 2)] == "for":
            # for (declaration; ...) body  becomes  { declaration; statements for (; ...) body }
            code.written[keyword], code.written[keyword + 1] = "{", ""
            code.after[end] += " for (;"
            code.after[self._statement_end(keyword)] += " }"

    def function(self, function: Function) -> None:
        """Zeroes a function's `out` parameters, and what it returns if it runs off its end."""
        code, result = self._code, function.result
        if function.body is None:
            return
        for parameter in function.parameters:
            if "out" in parameter.declaration.qualifiers and "in" not in parameter.declaration.qualifiers:
                code.after[function.body] += " " + self.statements(parameter)
        closing = code.partner[function.body]
        if result.declaration.type != "void" and not self._ends_with_return(function.body):
            zeroed = f"{self._type_of(result.declaration)} fx_result; {self.statements(result, 'fx_result')}"
            code.written[closing] = f"{zeroed} return fx_result; }}"

    def _ends_with_return(self, body: int) -> bool:
        """Whether the body ends with a return.

        One with no return at all counts too: the compiler names that mistake.
        """
        code = self._code
        closing = code.partner[body]
        last = max((at for at in range(body, closing) if code.words[at] == "return"), default=None)
        return last is None or (
            code.words[last - 1] in ("{", "}", ";") and code.next_of(last, ";") == closing - 1
        )

    def _type_of(self, declaration: Declaration) -> str:
        return " ".join(self._code.written[at] for at in declaration.type_span)

    def _statement_end(self, at: int) -> int:
        code, words = self._code, self._code.words
        unfinished = []  # each if and do that has begun, the innermost last
        while True:
            while words[at] == "do" or (
                words[at] in ("for", "while", "switch", "if") and words[at + 1] == "("
            ):
                unfinished += [words[at]] if words[at] in ("if", "do") else []
                at = at + 1 if words[at] == "do" else code.partner[at + 1] + 1
            end = code.partner[at] if words[at] == "{" else code.next_of(at, ";")
            while unfinished and words[end] and (unfinished[-1], words[end + 1]) != ("if", "else"):
                if unfinished.pop() == "do":
                    end = code.next_of(end + 1, ";")
            if not unfinished or not words[end]:
                return end
            unfinished.pop()
            at = end + 2
