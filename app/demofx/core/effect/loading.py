"""An effect starts in two stages.

1. Load: `Definition.load` turns a Request into Assets, which are arrays and shader texts. It reads files and
   may be slow, but makes no GL call, so a thread may do it.
2. Create: `Resources.create` uploads and compiles the assets, in steps that can be spread over frames.
"""

from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import moderngl

from ..gl.buffers import Steps, Table, run_to_end
from ..gl.passes import Pass, PassSource
from ..gl.shaders import LibraryPass, Shaders
from .definition import Definition
from .params import Values
from .strokes import Strokes, trace_shape


@dataclass(frozen=True)
class Request:
    """All that loading may depend on."""

    definition: Definition
    values: Values
    seed: int
    longest_side: int  # texels; the most that the GL driver allows a texture
    # Gives the lines that a path parameter names, from its value and a font.
    trace: Callable[[Any, str], Strokes] = trace_shape


@dataclass(frozen=True)
class Assets:
    """What loading gives."""

    effect_class: Any  # the subclass of Effect that draws with these assets
    tables: Mapping[str, Table] = field(default_factory=dict)  # to be uploaded
    passes: Mapping[Hashable, PassSource] = field(default_factory=dict)  # to be compiled
    library_passes: tuple[str, ...] = ()  # files of shaders/ that it may need later; these are compiled too
    data: Any = None  # anything else that the effect needs
    files: frozenset[Path] = frozenset()  # the effect is loaded again when one of these is saved
    close: Callable[[], None] = lambda: None  # lets go of an open file or device


class Resources:
    """One effect's assets on the GPU. `tables` and `passes` are empty until `create` has run."""

    def __init__(self, request: Request, shaders: Shaders) -> None:
        """Does the first stage, loading."""
        assets: Assets = request.definition.load(request)
        self.request, self._shaders = request, shaders
        self.effect_class, self.data, self.files = assets.effect_class, assets.data, assets.files
        self.tables: dict[str, moderngl.Texture] = {}
        self.passes: dict[Hashable, Pass] = {}
        self.buffer_names: set[str] = set()  # those that a uniform has found in a pool, even in a trial frame
        self.compiles = not all(map(shaders.has, assets.passes.values()))  # whether any pass is new
        self._assets: Assets | None = assets
        self._cleanup = ExitStack()
        self._cleanup.callback(assets.close)

    @classmethod
    def made_now(cls, request: Request, shaders: Shaders) -> Self:
        """Does both stages at once. The caller closes the result."""
        with ExitStack() as undo:
            resources = undo.enter_context(closing(cls(request, shaders)))
            run_to_end(resources.create())
            undo.pop_all()
        return resources

    def create(self) -> Steps:
        """Does the second stage, and yields after each piece of it."""
        assets, self._assets = self._assets, None  # so that the arrays are freed once they are uploaded
        assert assets, "it has been created already"
        for name, table in assets.tables.items():
            yield from self._upload(name, table)
        for key, source in assets.passes.items():
            self.compile(key, source)
            yield
        yield from self._shaders.compile_ahead(map(LibraryPass, assets.library_passes))

    def _upload(self, name: str, table: Table) -> Steps:
        shaders = self._shaders
        if not (texture := shaders.tables.get(table.key)):
            texture = table.allocate(shaders.ctx)
            with ExitStack() as undo:  # the steps may be given up part of the way
                undo.callback(texture.release)
                yield from table.upload(texture)
                undo.pop_all()
        if table.key is None:
            self._cleanup.callback(texture.release)
        else:
            texture = shaders.share_table(table.key, texture)
            self._cleanup.callback(shaders.let_go_of_table, table.key)
        self.tables[name] = texture

    def compile(self, key: Hashable, source: PassSource) -> None:
        self.passes[key] = self._shaders.acquire(source)
        self._cleanup.callback(self._shaders.let_go, source)

    def close(self) -> None:
        self._cleanup.close()
        self.data = None
