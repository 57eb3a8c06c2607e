"""Assets go to the GPU here: all at once when they are asked for, or ahead, a little on each frame."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from contextlib import ExitStack, closing

import moderngl

from demofx.core.errors import located
from demofx.core.scene import ValueSet
from demofx.core.sizes import Size
from demofx.effects.assets import Assets, Request, requests_for
from demofx.gl.context import longest_side
from demofx.gl.passes import Pass, PassSource
from demofx.gl.shaders import Shaders
from demofx.gl.targets import Steps, run_to_end


class Resources:
    """One effect's assets, with their tables uploaded and their passes compiled once `create` has run."""

    def __init__(self, request: Request, shaders: Shaders) -> None:
        """This is the loading step. It makes no GL call."""
        assets: Assets = request.look.load(request)
        self.request, self.key, self._shaders = request, request.key, shaders
        self.effect, self.data, self.files = assets.effect, assets.data, assets.files
        self.tables: dict[str, moderngl.Texture] = {}
        self.passes: dict[Hashable, Pass] = {}
        self.compiles = not all(map(shaders.has, assets.passes.values()))
        self._assets: Assets | None = assets
        self._cleanup = ExitStack()
        self._cleanup.callback(assets.close)

    def create(self) -> Steps:
        assets, self._assets = self._assets, None  # so that the arrays are freed
        assert assets, "it has been created already"
        for name, table in assets.tables.items():
            self.tables[name] = texture = table.allocate(self._shaders.ctx)
            self._cleanup.callback(texture.release)
            yield from table.upload(texture)
        for key, source in assets.passes.items():
            self.compile(key, source)
            yield
        for file in assets.host_passes:
            self._shaders(file)
            yield

    def compile(self, key: Hashable, source: PassSource) -> None:
        self.passes[key] = self._shaders.acquire(source)
        self._cleanup.callback(self._shaders.let_go, source)

    def close(self) -> None:
        self._cleanup.close()
        self.data = None


class Batch:
    """Resources that are made ahead of a change. Closing it frees any that no effect has taken."""

    def __init__(self, loaded: list[tuple[str, Resources]], stock: dict[Hashable, Resources]) -> None:
        self._loaded, self._stock = deque(loaded), stock
        self._created: list[Resources] = []
        self.compiles = any(resources.compiles for _, resources in loaded)

    def create(self) -> Steps:
        while self._loaded:
            place, resources = self._loaded[0]
            with located(place):
                yield from resources.create()
            self._created.append(self._loaded.popleft()[1])
            if self._stock.setdefault(resources.key, resources) is not resources:
                resources.close()

    def close(self) -> None:
        while self._loaded:
            self._loaded.pop()[1].close()
        for resources in self._created:
            if self._stock.get(resources.key) is resources:
                self._stock.pop(resources.key).close()


class Loader:
    def __init__(self, shaders: Shaders, picture_size: Callable[[], Size]) -> None:
        self.shaders, self.longest_side = shaders, longest_side(shaders.ctx)
        self._picture_size = picture_size
        self._stock: dict[Hashable, Resources] = {}  # created ahead, and not yet taken

    def _loaded(self, request: Request) -> Resources:
        return Resources(request._replace(picture_size=self._picture_size()), self.shaders)

    def load(self, wanted: Iterable[ValueSet], running: Iterable[ValueSet] = ()) -> Batch:
        """What the first scenes need and the second do not have. It makes no GL call, so a thread may."""
        have = {request.key for one in running for _, request in requests_for(one, self.longest_side)}
        loaded = []
        with ExitStack() as undo:
            for one in wanted:
                for path, request in requests_for(one, self.longest_side):
                    if request.key not in have:
                        with located(place := ": ".join(path)):
                            resources = undo.enter_context(closing(self._loaded(request)))
                        loaded.append((place, resources))
            undo.pop_all()
        return Batch(loaded, self._stock)

    def take(self, request: Request) -> Resources:
        """From a batch if one has them, or else made now. The caller closes them."""
        if resources := self._stock.pop(request.key, None):
            return resources
        with ExitStack() as undo:
            resources = undo.enter_context(closing(self._loaded(request)))
            run_to_end(resources.create())
            undo.pop_all()
        return resources
