"""Images, cube maps and volumes that a shader names itself, read into arrays."""

import math
import struct
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.images import Pixels
from demofx.core.errors import InputError
from demofx.core.paths import check_file, reading
from demofx.studio import limits
from demofx.studio.sources.media import open_clip

_VOLUME_HEADER = struct.Struct("<4x3IBxH")  # after a signature: width, height, depth, channels, format
_VOLUME_FORMATS: dict[int, np.dtype[Any]] = {0: np.dtype("u1"), 10: np.dtype("<f4")}


def read_image(path: Path, longest_side: int) -> Pixels:
    with closing(open_clip(path, longest_side=longest_side)) as clip:
        return clip.frame_at(0)


def read_faces(paths: tuple[Path, ...], longest_side: int) -> Pixels:
    faces = [read_image(path, longest_side) for path in paths]
    for path, face in zip(paths, faces, strict=True):
        if face.shape[:2] != (len(faces[0]), len(faces[0])):
            raise InputError(f"{path}: a cube map's faces must be squares of one size")
    return np.array(faces)


def read_volume(path: Path) -> NDArray[Any]:
    """Shadertoy's .bin, as (depth, height, width, channels)."""
    check_file(path)
    with reading(path), path.open("rb") as file, suppress(struct.error, KeyError):
        *sides, channels, code = _VOLUME_HEADER.unpack(file.read(_VOLUME_HEADER.size))
        shape, dtype = (*reversed(sides), channels), _VOLUME_FORMATS[code]
        if max(sides) > limits.VOLUME_SIDE:
            raise InputError(f"{path} is past the limit of {limits.VOLUME_SIDE} texels a side")
        if (
            channels <= 4
            and 0 < math.prod(shape) * dtype.itemsize <= path.stat().st_size - _VOLUME_HEADER.size
        ):
            return np.fromfile(file, dtype, math.prod(shape)).reshape(shape)
    raise InputError(f"{path} is not a volume in Shadertoy's format")
