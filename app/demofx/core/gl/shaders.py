"""The compiled passes of one GL context, and the large tables that effects share there.

Library passes are those in shaders/picture/ and the like, which any effect may need: blur, tone map, output.
They are kept for good. An effect's own passes are kept for as long as something uses them.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import moderngl

from .buffers import Steps
from .passes import Hook, Pass, PassSource, Program
from .source import load_source

FULLSCREEN = "lib/fullscreen.vert"  # the vertex shader of every pass that has none of its own


class LibraryPass(NamedTuple):
    """Names one build of a library pass."""

    file: str  # a fragment shader, relative to shaders/
    macros: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, file: str, **macros: float) -> Self:
        return cls(file, tuple(macros.items()))


class Shaders:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self._hooks: list[Hook] = []
        self._library: dict[tuple[str, tuple[tuple[str, float], ...]], Pass] = {}  # by LibraryPass
        # Files are read once, so that a build that is first needed later is made from the last good text.
        self._load = cache(load_source)
        self._of_effects: dict[PassSource, Pass] = {}
        self.tables: dict[Hashable, moderngl.Texture] = {}  # by Table.key
        self._users: Counter[Hashable] = Counter()  # by a pass's source, or a table's key

    def __call__(self, file: str, **macros: float) -> Pass:
        """A library pass, compiled when it is first asked for. Each keyword becomes a #define."""
        key = file, tuple(macros.items())
        if key not in self._library:
            self._library[key] = Pass(self.ctx, self._source(*key), strict=True, hooks=self._hooks)
        return self._library[key]

    def compile_ahead(self, passes: Iterable[LibraryPass]) -> Steps:
        """Compiles library passes before a frame needs them, one a step, so that no frame waits for them."""
        for file, macros in passes:
            if (file, macros) not in self._library:
                self(file, **dict(macros))
                yield

    def _source(self, file: str, macros: Iterable[tuple[str, float]]) -> PassSource:
        return PassSource(self._load(FULLSCREEN), self._load(file).defining(macros))

    @contextmanager
    def hooked(self, hook: Hook) -> Iterator[None]:
        """Hands every draw of these passes to `hook`, which must do it."""
        self._hooks.append(hook)
        try:
            yield
        finally:
            self._hooks.pop()

    def has(self, source: PassSource) -> bool:
        """Whether `acquire` would find this pass compiled already."""
        return source in self._of_effects

    def acquire(self, source: PassSource) -> Pass:
        """An effect's own pass. All who ask for the same text share it, until each has called `let_go`."""
        if source not in self._of_effects:
            self._of_effects[source] = Pass(self.ctx, source, hooks=self._hooks)
        self._users[source] += 1
        return self._of_effects[source]

    def let_go(self, source: PassSource) -> None:
        self._users[source] -= 1
        if not self._users[source]:
            del self._users[source]
            self._of_effects.pop(source).release()

    def share_table(self, key: Hashable, uploaded: moderngl.Texture) -> moderngl.Texture:
        """The one texture for this key, which is this one if there was none. Call `let_go_of_table` later."""
        self._users[key] += 1
        if self.tables.setdefault(key, uploaded) is not uploaded:  # two were being uploaded at once
            uploaded.release()
        return self.tables[key]

    def let_go_of_table(self, key: Hashable) -> None:
        self._users[key] -= 1
        if not self._users[key]:
            del self._users[key]
            self.tables.pop(key).release()

    def recompile(self) -> None:
        """Reads the library passes' files again. If one is broken, all stay as they were."""
        with ExitStack() as undo:
            undo.callback(setattr, self, "_load", self._load)
            self._load = cache(load_source)
            programs = {}
            for key in self._library:
                source = self._source(*key)
                programs[key] = Program(self.ctx, source.vertex, source.fragment)
                undo.callback(programs[key].gl.release)
            undo.pop_all()
        for key, program in programs.items():
            self._library[key].replace(program)

    @property
    def programs(self) -> list[Program]:
        return [shader.program for shader in (*self._library.values(), *self._of_effects.values())]

    @property
    def files(self) -> set[Path]:
        """The files that the library passes were read from, includes too."""
        return {file for shader in self._library.values() for file in shader.program.files}

    def release(self) -> None:
        while self._library:
            self._library.popitem()[1].release()
