"""For tests: compares a picture with a reference image, and calls GLSL functions with NumPy arrays.

As a pytest plugin (`pytest -p demofx.testing`) it adds the option `--update-references`.
"""

import os
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from demofx.core.effect.images import read_errors
from demofx.core.paths import StrPath
from demofx.studio.export.stills import deep_png
from demofx.studio.glsl_calls.functions import GlslFunctions
from demofx.studio.renderer import Renderer
from demofx.studio.sources.arrays import as_texels

__all__ = ["assert_matches", "glsl"]

UPDATE = "DEMOFX_UPDATE_REFERENCES"  # the environment variable

_PNG_DEPTH_AT = 24  # the byte of a PNG's header that gives the bits of a channel
_ROUNDING = 0.6 / 257  # levels by which a float may differ from the nearest 16-bit value
_FAINTEST_SHIFT = 0.1  # levels on average; a picture with less detail than that cannot be seen to move
_NEIGHBOURS = {  # by the rows and columns that a picture has moved
    step: " and ".join(filter(None, (("up", "", "down")[step[0] + 1], ("left", "", "right")[step[1] + 1])))
    for step in product((-1, 0, 1), repeat=2)
}

Levels = NDArray[np.float32]


def _as_rgba(texels: NDArray[Any], white: float) -> Levels:
    """From grey or colour, with or without alpha, to RGBA in levels of 255. Nothing is rounded or clipped."""
    texels = np.atleast_3d(texels).astype("f4") * np.float32(255 / white)
    colour, has_alpha = texels[..., : 1 if texels.shape[2] < 3 else 3], texels.shape[2] in (2, 4)
    alpha = texels[..., -1:] if has_alpha else np.full_like(texels[..., :1], 255)
    return np.concatenate([np.broadcast_to(colour, (*texels.shape[:2], 3)), alpha], axis=2)


def _levels_of(picture: NDArray[Any] | PIL.Image.Image) -> Levels:
    if isinstance(picture, PIL.Image.Image):
        if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these at 255
            return _as_rgba(np.asarray(picture), 1 if picture.mode == "F" else 65535)
        return _as_rgba(np.asarray(picture.convert("RGBA")), 255)
    texels = as_texels(picture)
    if texels.dtype == bool:  # a mask is white, and transparent where it is false
        return _as_rgba(texels.repeat(2, axis=2), 1)
    return _as_rgba(texels, 1 if texels.dtype.kind == "f" else np.iinfo(texels.dtype).max)


def _read_reference(path: Path) -> Levels:
    with read_errors(path), PIL.Image.open(path) as opened:
        if opened.format == "PNG" and path.read_bytes()[_PNG_DEPTH_AT] == 16:  # Pillow keeps only 8 of colour
            import av

            with av.open(f"file:{path}") as file:
                return _as_rgba(next(file.decode(video=0)).to_ndarray(format="rgba64le"), 65535)
        return _levels_of(opened)


def _write(levels: Levels, path: Path) -> None:
    """As a PNG of 16 bits, if 8 would lose anything."""
    levels = np.nan_to_num(levels).clip(0, 255)
    if path.suffix.lower() == ".png" and np.abs(levels - np.rint(levels)).max() > 1 / 1024:
        path.write_bytes(deep_png(np.rint(257 * levels).astype(np.uint16)))
    else:
        PIL.Image.fromarray(np.rint(levels).astype(np.uint8)).save(path, lossless=True)


def _premultiplied(levels: Levels) -> Levels:
    """So that a colour which nobody can see does not count."""
    return np.concatenate([levels[..., :3] * (levels[..., 3:] / 255), levels[..., 3:]], axis=2)


def _beyond_any_image(levels: Levels, tolerance: float) -> str | None:
    """A reference holds only finite values from 0 to 1, so no other could be compared with it."""
    is_beyond = ~((-tolerance <= levels) & (levels <= 255 + tolerance))
    if not is_beyond.any():
        return None
    y, x, channel = np.argwhere(is_beyond)[0]
    return (
        f"{is_beyond.any(axis=2).sum():,} pixels are not from 0 to 1, which is all that an image holds; "
        f"the first is {levels[y, x, channel] / 255:g}, at x={x}, y={y}"
    )


def _moved(picture: Levels) -> dict[str, Levels]:
    """A pixel each way, and not at all."""
    (rows, columns), padded = picture.shape[:2], np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge")
    return {way: padded[1 - y :][:rows, 1 - x :][:, :columns] for (y, x), way in _NEIGHBOURS.items()}


def _fault(actual: Levels, expected: Levels, tolerance: float, edges: float) -> str | None:
    error = np.abs(actual - expected).max(axis=2)
    moved = _moved(expected)
    errors = {way: np.abs(actual - candidate).max(axis=2).mean() for way, candidate in moved.items()}
    way = min(errors, key=errors.__getitem__)
    size = f"by up to {error.max():.3g} levels, and {error.mean():.2f} on average"
    if error.mean() > max(2 * errors[way], _FAINTEST_SHIFT):
        return f"it has moved a pixel {way}, and is off {size}"
    # Drivers may put an edge on either side of a pixel. Such a pixel has a colour from close by.
    lowest, highest = np.minimum.reduce([*moved.values()]), np.maximum.reduce([*moved.values()])
    is_new = ((actual < lowest - tolerance) | (actual > highest + tolerance)).any(axis=2)
    is_off = error > tolerance
    is_a_patch = is_off[1:, 1:] & is_off[:-1, 1:] & is_off[1:, :-1] & is_off[:-1, :-1]
    if is_new.any() or is_off.mean() > edges or (is_a_patch & (error[1:, 1:] > 8 * tolerance)).any():
        y, x = np.unravel_index(error.argmax(), error.shape)
        return f"{is_off.sum():,} of {is_off.size:,} pixels are off {size}; the worst is at x={x}, y={y}"
    return None


def assert_matches(
    picture: Renderer | NDArray[Any] | PIL.Image.Image,
    reference: StrPath,
    *,
    tolerance: float = 3,
    edges: float = 0.01,
    update: bool | None = None,
) -> None:
    """A failure says how far off it is, and writes the picture and a difference beside `reference`.

    `tolerance` is in levels of 255. `edges` is the share of pixels that may be off by more, if they have a
    colour from next to them. With `update`, the reference is written if it is missing or does not match.
    """
    __tracebackhide__ = True
    levels = _levels_of(picture.read() if isinstance(picture, Renderer) else picture)
    path = Path(reference)
    actual_file, difference_file = (
        path.with_name(f"{path.stem}.{kind}.png") for kind in ("actual", "difference")
    )
    for stale in (actual_file, difference_file):
        stale.unlink(missing_ok=True)
    if beyond := _beyond_any_image(levels, tolerance):
        raise AssertionError(f"{path}: {beyond}")
    actual, expected = (
        _premultiplied(levels),
        _premultiplied(_read_reference(path)) if path.exists() else None,
    )
    if expected is None:
        fault = f"there is no such reference; set {UPDATE}=1 to write it"
    elif expected.shape != actual.shape:
        fault = "the picture is {}x{}, and not {}x{}".format(*actual.shape[1::-1], *expected.shape[1::-1])
        expected = None
    elif not (fault := _fault(actual, expected, tolerance + _ROUNDING, edges) or ""):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if os.environ.get(UPDATE, "").strip().lower() not in ("", "0", "false") if update is None else update:
        _write(levels, path)
        return
    _write(levels, actual_file)
    if expected is not None:
        error = np.abs(actual - expected)
        shown = 32 * np.sqrt(np.maximum(error[..., :3], error[..., 3:]))  # so that one level can be seen
        PIL.Image.fromarray(shown.clip(0, 255).astype(np.uint8)).save(difference_file)
    written = actual_file.name if expected is None else f"{actual_file.name} and {difference_file.name}"
    raise AssertionError(f"{path}: {fault}. See {written}")


def glsl(
    file: StrPath,
    /,
    *,
    defines: Mapping[str, float] = {},
    ctx: moderngl.Context | None = None,
    **uniforms: Any,
) -> GlslFunctions:
    """An object whose attributes are the file's functions. A call runs on the GPU, once for each row.

    The file may be one of demofx's own, as "lib/hash.glsl" is. A keyword, here or in a call, sets a uniform.
    """
    return GlslFunctions(file, ctx, defines, uniforms)


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--update-references", action="store_true", help="Write demofx's reference images.")


def pytest_configure(config: Any) -> None:
    if config.getoption("update_references"):
        os.environ[UPDATE] = "1"
