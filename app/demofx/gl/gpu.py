"""The owner of a set of GL objects. moderngl frees nothing by itself."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import moderngl
from numpy.typing import NDArray

from demofx.gl.passes import Pass, Program
from demofx.gl.relay import with_relays
from demofx.gl.source import load_source
from demofx.gl.targets import Buffer, Frame, PingPong, Target, upload
from demofx.sizes import Size

AnyBuffer = TypeVar("AnyBuffer", bound=Buffer)


class Gpu:
    """Buffers are kept by name: asking again gives the same one, or its replacement at a new size."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.buffers: dict[str, Buffer] = {}
        self._passes: dict[tuple[str, ...], Pass] = {}
        self._load = cache(load_source)  # so that a late variant is made from the last good files

    def shader(
        self,
        fragment: str,
        vertex: str = "lib/fullscreen.vert",
        vertices: int = 3,
        attributes: str = "",
        **switches: bool,
    ) -> Pass:
        """The pass made of two files in shaders/, compiled on first use.

        Each switch that is on is defined in the fragment shader. Software GL runs both sides of an `if`.
        """
        key = vertex, fragment, *(name for name, on in switches.items() if on)
        if key not in self._passes:
            self._passes[key] = Pass(self.ctx, self._compile(*key), vertices, attributes)
        return self._passes[key]

    def _compile(self, vertex: str, fragment: str, *defined: str) -> Program:
        fragment_source = self._load(fragment).defining(defined)
        return Program(self.ctx, with_relays(self._load(vertex), fragment_source), fragment_source)

    def recompile(self) -> None:
        """Reads every shader again. If one is broken, all stay as they were."""
        with ExitStack() as undo:
            undo.callback(setattr, self, "_load", self._load)
            self._load = cache(load_source)
            programs = {}
            for key in self._passes:
                programs[key] = self._compile(*key)
                undo.callback(programs[key].gl.release)
            undo.pop_all()
        for key, program in programs.items():
            self._passes[key].replace(program)

    @property
    def files(self) -> set[Path]:
        return {file for one in self._passes.values() for file in one.program.files}

    def _keep(self, name: str, buffer: AnyBuffer) -> AnyBuffer:
        if name in self.buffers:
            self.buffers[name].release()
        self.buffers[name] = buffer
        return buffer

    def table(self, name: str, table: NDArray[Any], repeats: bool = False) -> moderngl.Texture:
        return self._keep(name, upload(self.ctx, table, repeats))

    def target(self, name: str, size: Size, channels: int = 4, dtype: str = "f4") -> Target:
        old = self.buffers.get(name)
        if isinstance(old, Target) and (old.size, old.texture.dtype) == (size, dtype):
            return old
        return self._keep(name, Target(self.ctx, size, channels, dtype))

    def frame(self, name: str, size: Size) -> Frame:
        old = self.buffers.get(name)
        if isinstance(old, Frame) and old.size == size:
            return old
        return self._keep(name, Frame(self.ctx, size))

    def ping_pong(self, name: str, size: Size, channels: int = 4, dtype: str = "f4") -> PingPong:
        """A replacement starts with the old contents, stretched."""
        old = self.buffers.get(name)
        if not isinstance(old, PingPong):
            return self._keep(name, PingPong(self.ctx, size, channels, dtype))
        if (old.size, old.texture.dtype) == (size, dtype):
            return old
        stretch = self.shader("frame/stretch.frag")
        new = PingPong(self.ctx, size, channels, dtype)
        stretch(new, source=old.back)
        stretch(new, source=old.front)
        return self._keep(name, new)

    def discard(self, name: str) -> None:
        self.buffers.pop(name).release()

    def release(self) -> None:
        for buffer in self.buffers.values():
            buffer.release()
        for one in self._passes.values():
            one.release()
        self.buffers.clear()
        self._passes.clear()
