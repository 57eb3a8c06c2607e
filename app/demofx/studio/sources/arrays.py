"""What a user's array holds, as far as its shape and its type tell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from demofx.core.effect.images import check_pixel_count
from demofx.core.errors import InputError, located

_UPLOADED = ("bool", "uint8", "uint16", "float16", "float32")


def _as_bytes(integers: NDArray[Any]) -> NDArray[np.uint8]:
    low, high = integers.min(), integers.max()
    if low < 0 or high > 255 or high == 1:
        raise InputError(
            f"whole numbers from {low} to {high} could be colours, a mask or data; "
            "give it the type uint8 or uint16, bool, or float32"
        )
    return integers.astype(np.uint8)


def as_texels(array: NDArray[Any]) -> NDArray[Any]:
    """A new view of it, (height, width, channels), in a type that GL takes."""
    with located(f"an array of {array.dtype} shaped {array.shape}"):
        texels = np.asarray(array)[..., None] if array.ndim == 2 else np.asarray(array).view()
        if texels.ndim != 3 or not 1 <= texels.shape[2] <= 4:
            is_planar = texels.ndim == 3 and len(texels) <= 4
            hint = "; for channels that come first, give array.transpose(1, 2, 0)" if is_planar else ""
            raise InputError(f"it must be (height, width), or (height, width, 1 to 4 channels){hint}")
        check_pixel_count((texels.shape[1], texels.shape[0]))
        if texels.dtype == bool and texels.shape[2] > 1:
            raise InputError("a mask has one channel; give array.any(axis=2) or array.all(axis=2)")
        if texels.dtype.name in _UPLOADED:
            return texels.astype(texels.dtype.name, copy=False)  # in this machine's byte order
        if texels.dtype.kind not in "fiu":
            raise InputError("it must hold real numbers")
        return texels.astype(np.float32) if texels.dtype.kind == "f" else _as_bytes(texels)


def as_colours(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Rounded to bytes, in a shape that Pillow takes. A mask is white, and transparent where it is false."""
    texels = as_texels(array)
    if texels.dtype == bool:
        texels = texels.repeat(2, axis=2) * np.uint8(255)
    elif texels.dtype.kind == "f":
        texels = np.rint(np.nan_to_num(texels.astype("f4")).clip(0, 1) * 255)
    elif texels.dtype == np.uint16:
        texels = np.rint(texels / 257)
    return (texels[..., 0] if texels.shape[2] == 1 else texels).astype(np.uint8)
