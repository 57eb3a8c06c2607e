"""Tells a shader from an image or a video, without loading the importers."""

import os
import re
from pathlib import Path

from demofx.core import limits
from demofx.core.paths import file_size
from demofx.gl.source import read_shader

ISF_HEADER = re.compile(r"/\*\s*(?=\{)")
# Y4M, Netpbm and XPM may hold no zero byte, and their pixels can spell anything.
_MEDIA_WITHOUT_NULS = re.compile(r"YUV4MPEG2 |P[1-7fF]\s|/\* XPM \*/")


def is_shader(path: Path) -> bool:
    if not os.path.lexists(path) or file_size(path) > limits.SHADER_BYTES:
        return False
    text = read_shader(path)
    if "\0" in text or _MEDIA_WITHOUT_NULS.match(text):
        return False
    return bool(ISF_HEADER.search(text) or "mainImage" in text)
