"""Chooses the importer for a user's shader."""

from pathlib import Path

from demofx.core.effect.definition import Definition
from demofx.core.errors import InputError
from demofx.studio import limits
from demofx.studio.importers import isf, transition
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.shadertoy import archive, saved, tab_files
from demofx.studio.importers.shadertoy.project import VS_CODE_DIRECTIVES, code_of
from demofx.studio.importers.sniffing import (
    IMAGE,
    ISF_HEADER,
    JSON,
    WEB_PAGE,
    ZIP_SIGNATURE,
    head_of,
    project_file,
    tabs_among,
    tabs_in,
)
from demofx.studio.importers.translation import DESKTOP


def read_shader_definition(path: Path) -> Definition:
    """Reads a shader, a saved project, or the folder of one. The format is told from the content."""
    return _read(project_file(path) or path).definition(str(path))


def definition_of_code(code: str) -> Definition:
    """Reads a shader's own text. It can include the built-in library, and files in the working folder."""
    if len(code) > limits.SHADER_BYTES:
        raise InputError(f"the shader is past the limit of {limits.SHADER_BYTES:,} bytes")
    return _read_glsl(Text(Path("string"), code, may_include=True)).definition(code)


def _read(path: Path) -> UserShader:
    head = head_of(path)
    if head.startswith(ZIP_SIGNATURE):
        return archive.read(path)
    if "\0" in head:
        raise InputError(f"{path} is not a shader in UTF-8 text; an image goes in --set texture=FILE")
    if WEB_PAGE.match(head):
        raise InputError(f"{path} is a saved web page, not a shader; download the raw file instead")
    if JSON.match(head):
        return saved.read(path)
    return _read_glsl(Text.read(path))


def _read_glsl(text: Text) -> UserShader:
    path, has_header = text.file, ISF_HEADER.search(text.code)
    if has_header and "main" in (code := Code(preprocessed([text], DESKTOP, VS_CODE_DIRECTIVES))).defined:
        return isf.read(text, code)
    if IMAGE in tabs_among([path]):
        beside = {name: Text.read(file) for name, file in tabs_in(path.parent).items() if name != IMAGE}
        if beside:
            return tab_files.read(path, beside | {IMAGE: text})
    code = code_of([text])
    signatures = {(function.result.name, len(function.parameters)) for function in code.functions}
    if ("transition", 1) in signatures and "main" not in code.defined and ("mainImage", 2) not in signatures:
        return transition.read(path, code)
    if not code.defined.isdisjoint(["mainImage", "main"]):
        return tab_files.read(path, {IMAGE: text}, code)
    if has_header:
        raise InputError(f"{path} has an ISF header, but no main function")
    raise InputError(f"{path} is not a shader: it has no function called main, mainImage or transition")
