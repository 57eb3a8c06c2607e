"""Parameters from a shader's uniforms: their comments, their initialisers and their array sizes."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from demofx.core.effect.params import Param
from demofx.core.errors import log
from demofx.core.gl.source import Uniform, read_shader, without_comments
from demofx.core.manifest.sliders import NOTE_LENGTH, SLIDER_TYPE, slider
from demofx.studio.importers.array_uniforms import array_uniform
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.constants import constant_value
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.tokens import Text, spelling

_DECLARATION = re.compile(r"^[^\S\n]*(?:(?:uniform|const)\b[^;{}]*;|#\s*define\b).*", re.MULTILINE)


def added_uniforms(code: Code, taken: Container[str]) -> Iterator[tuple[Param, str]]:
    """A parameter and a GLSL type for each uniform that is not `taken` by the host."""
    by_line = defaultdict(list)
    for variable in code.globals("uniform"):
        token = code.tokens[variable.at]
        by_line[token.file, token.line].append(variable)
    types: dict[str, str] = {}
    for (file, line), variables in by_line.items():
        comments = code.program.comments.get((file, line), [""])
        if len(comments) != len(variables):  # they share the last, unless each has its own
            comments = comments[-1:] * len(variables)
        for variable, note in zip(variables, comments, strict=True):
            name, glsl_type, initialiser = variable.name, variable.declaration.type, variable.initialiser
            if name not in taken and (array := array_uniform(code, variable, note[:NOTE_LENGTH].strip())):
                yield array
                continue
            if name in taken or variable.is_array or not SLIDER_TYPE.fullmatch(glsl_type):
                continue
            if types.setdefault(name, glsl_type) != glsl_type:
                raise code.tokens[variable.at].error(f"{name} is declared with two types")
            if initialiser and glsl_type == "bool":
                note = f"{spelling(code.tokens[initialiser.start : initialiser.stop])}; {note}"
            elif initialiser and (numbers := constant_value(code, initialiser)):
                note = f"{', '.join(map(repr, numbers))}; {note}"
            elif initialiser:
                log.warning(
                    f"{file}:{line}: cannot work out {name}; give its default in a comment, as // 0.5"
                )
            yield slider(name, glsl_type, note, f"{file}:{line}"), glsl_type


def sliders_of_folder(uniforms: Mapping[str, Uniform]) -> Iterator[Param]:
    """The same for these uniforms of a folder's shaders. One of a type that no slider has is passed over."""
    for file in dict.fromkeys(one.line.file for one in uniforms.values()):
        # Only the declarations are read, so that it does not matter which way the #ifs go.
        lines, bare, kept = (text := read_shader(file)).split("\n"), without_comments(text), set[int]()
        for found in _DECLARATION.finditer(bare):
            kept.update(range(bare.count("\n", 0, found.start()), bare.count("\n", 0, found.end()) + 1))
        declarations = "\n".join(line if at in kept else "" for at, line in enumerate(lines))
        code = Code(preprocessed([Text(file, declarations)], {}))
        yield from (param for param, _ in added_uniforms(code, code.names - uniforms.keys()))
