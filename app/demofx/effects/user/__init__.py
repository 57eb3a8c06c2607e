"""Users' ISF and Shadertoy files, as effects like any other."""

import os
import re
from pathlib import Path

from demofx import limits
from demofx.effects.base import Look
from demofx.effects.user import isf, shadertoy
from demofx.effects.user.effect import ShaderLook
from demofx.effects.user.isf_header import HEADER
from demofx.errors import InputError
from demofx.files import file_size
from demofx.gl.source import load_source, read_shader

# Y4M, Netpbm and XPM may hold no zero byte, and their pixels can spell anything.
_MEDIA_WITHOUT_NULS = re.compile(r"YUV4MPEG2 |P[1-7fF]\s|/\* XPM \*/")


def is_shader(path: Path) -> bool:
    if not os.path.lexists(path) or file_size(path) > limits.SHADER_BYTES:
        return False
    text = read_shader(path)
    if "\0" in text or _MEDIA_WITHOUT_NULS.match(text):
        return False
    return bool(HEADER.search(text) or "mainImage" in text)


def read_look(path: Path) -> Look:
    """The format is told from the content."""
    text = read_shader(path)
    if "\0" in text:
        raise InputError(f"{path} is not a shader in UTF-8 text; an image goes in --set texture=FILE")
    source = load_source(path)
    has_header, has_main = HEADER.search(text), re.search(r"\bmain\b", source.text)
    if re.search(r"\bmainImage\b", source.text) and not (has_header and has_main):
        return ShaderLook.of(shadertoy.read(path, source))
    if has_header and not has_main:
        raise InputError(f"{path} has an ISF header, but no main function")
    if has_header:
        return ShaderLook.of(isf.read(path, text, source))
    raise InputError(
        f"{path} is neither ISF (a JSON header in a comment) nor Shadertoy (a mainImage function)"
    )
