"""The passes made from the files in shaders/. Each is compiled once, on first use."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path

import moderngl

from demofx.core.patience import pause
from demofx.gl.passes import Pass
from demofx.gl.program import Program
from demofx.gl.source import load_source

_Key = tuple[str, str, tuple[tuple[str, float], ...]]


class Shaders:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self._passes: dict[_Key, Pass] = {}
        self._load = cache(load_source)  # so that a late variant is made from the last good files

    def __call__(
        self,
        fragment: str,
        vertex: str = "lib/fullscreen.vert",
        vertices: int = 3,
        attributes: str = "",
        **defines: float,
    ) -> Pass:
        """`defines` become macros in both files: constants that the host needs too, and switches for #if."""
        key = vertex, fragment, tuple(defines.items())
        if key not in self._passes:
            self._passes[key] = Pass(self.ctx, self._compile(key), vertices, attributes)
            pause()
        return self._passes[key]

    def _compile(self, key: _Key) -> Program:
        vertex, fragment, defines = key
        return Program(self.ctx, self._load(vertex).defining(defines), self._load(fragment).defining(defines))

    def recompile(self) -> None:
        """Reads every shader again. If one is broken, all stay as they were."""
        with ExitStack() as undo:
            undo.callback(setattr, self, "_load", self._load)
            self._load = cache(load_source)
            programs = {}
            for key in self._passes:
                programs[key] = self._compile(key)
                undo.callback(programs[key].gl.release)
            undo.pop_all()
        for key, program in programs.items():
            self._passes[key].replace(program)

    @property
    def programs(self) -> list[Program]:
        return [one.program for one in self._passes.values()]

    @property
    def files(self) -> set[Path]:
        return {file for program in self.programs for file in program.files}

    def release(self) -> None:
        while self._passes:
            self._passes.popitem()[1].release()
