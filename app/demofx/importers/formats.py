"""Chooses the importer for a user's shader."""

import re
from pathlib import Path

from demofx.core.errors import InputError
from demofx.core.look import Look
from demofx.gl.source import load_source, read_shader
from demofx.importers import isf, shadertoy
from demofx.importers.effect import look_of
from demofx.importers.sniffing import ISF_HEADER


def read_look(path: Path) -> Look:
    """The format is told from the content."""
    text = read_shader(path)
    if "\0" in text:
        raise InputError(f"{path} is not a shader in UTF-8 text; an image goes in --set texture=FILE")
    source = load_source(path)
    has_header, has_main = ISF_HEADER.search(text), re.search(r"\bmain\b", source.text)
    if re.search(r"\bmainImage\b", source.text) and not (has_header and has_main):
        return look_of(shadertoy.read(path, source))
    if has_header and not has_main:
        raise InputError(f"{path} has an ISF header, but no main function")
    if has_header:
        return look_of(isf.read(path, text, source))
    raise InputError(
        f"{path} is neither ISF (a JSON header in a comment) nor Shadertoy (a mainImage function)"
    )
