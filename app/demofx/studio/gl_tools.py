"""What the studio asks of GL beyond the core's needs."""

import ctypes
import os
import sys
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import moderngl

from demofx.core.effect.frames import Alpha
from demofx.core.errors import DemofxError
from demofx.core.gl.buffers import Buffer, PingPong, texture_of
from demofx.core.gl.context import FORKED, Device, is_forked

# The textures that programs have been given as a picture, so that one is known if it comes back as an image.
HANDED_OUT: WeakKeyDictionary[moderngl.Texture, Alpha] = WeakKeyDictionary()


def gl_function(ctx: moderngl.Context, name: str, result: Any = None) -> Callable[..., Any]:
    """A GL function that moderngl does not wrap. It takes whole numbers, and ctypes' own types."""
    return ctypes.CFUNCTYPE(result)(ctx.mglo._context.load_opengl_function(name))


def make_current(ctx: moderngl.Context) -> None:
    """Makes it the thread's current context. GL calls go there, whichever object they are made on."""
    if is_forked():
        raise DemofxError(FORKED)
    ctx.__enter__()  # type: ignore[no-untyped-call]


def discrete_card_advice(device: Device) -> str:
    """How to get the faster card on Windows, where only an EXE can ask for it, and python.exe does not."""
    if sys.platform != "win32" or device.kind != "integrated":
        return ""
    python = getattr(sys, "_base_executable", sys.executable)  # a virtual environment's only starts this one
    return (
        "This is an integrated chip. If the computer has a discrete card too, open Settings > System > "
        "Display > Graphics, add this desktop app, and choose High performance for it: "
        f"{os.path.realpath(python)}"
    )


def bytes_in(buffer: Buffer) -> int:
    """The GPU memory that a buffer takes."""
    texture = texture_of(buffer)
    count = texture.width * texture.height * texture.components * int(texture.dtype[-1])
    if texture.filter[0] not in (moderngl.NEAREST, moderngl.LINEAR):
        count += count // 3  # mipmaps
    return 2 * count if isinstance(buffer, PingPong) else count
