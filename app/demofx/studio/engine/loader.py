"""Gives each node its effect's resources: those that a Preparation made ahead, or else new ones at once."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demofx.core.effect.effect import Conditions
from demofx.core.effect.loading import Request, Resources
from demofx.core.effect.params import Image
from demofx.core.effect.strokes import Strokes
from demofx.core.gl.context import longest_side
from demofx.core.gl.shaders import Shaders
from demofx.core.sizes import Size
from demofx.studio.show.layers import AS_A_LAYER
from demofx.studio.show.scene import Scene, ValueSet


@dataclass(frozen=True, kw_only=True)
class SceneRequest(Request):
    """The core's request, and where in a show the effect stands."""

    scene: Scene
    param: Image | None  # the image parameter that the scene stands in, if it does
    picture_size: Size  # at this moment; only a hint, since the picture may be resized

    @cached_property
    def key(self) -> Hashable:
        """Requests with the same key load the same assets."""
        load_key = self.definition.load_key(self.values)
        return self.scene.identity, self.definition, load_key, self.seed, self.param


def param_for(holder: ValueSet, part: str) -> Image:
    """The image parameter that a part stands in. A layer or a filter has none of its own."""
    param = holder.schema.params.get(part)
    return param if isinstance(param, Image) and not holder.parts[part].placement else AS_A_LAYER


class Loader:
    def __init__(
        self, shaders: Shaders, conditions: Conditions, trace: Callable[[Any, str], Strokes]
    ) -> None:
        self.shaders, self._conditions, self._trace = shaders, conditions, trace
        self._longest_side = longest_side(shaders.ctx)
        self.stock: dict[Hashable, Resources] = {}  # created ahead and not yet taken, by their requests' keys
        self.taken = 0  # counts up whenever any effect starts, or is loaded again

    def request(self, scene: Scene, seed: int, param: Image | None) -> SceneRequest:
        return SceneRequest(
            scene.definition,
            scene.values,
            seed,
            self._longest_side,
            self._trace,
            scene=scene,
            param=param,
            picture_size=self._conditions.sharp_size,
        )

    def requests_for(
        self, holder: ValueSet, seed: int = 0, param: Image | None = None, path: tuple[str, ...] = ()
    ) -> Iterator[tuple[tuple[str, ...], SceneRequest]]:
        """The request of a scene and of every part in it, each with the names that lead to that part."""
        if isinstance(holder, Scene):
            seed = seed if holder.seed is None else holder.seed
            yield path, self.request(holder, seed, param)
            for played in holder.definition.plays:
                yield from self.requests_for(played, path=path)
        for name, part in holder.parts.items():
            yield from self.requests_for(part, seed, param_for(holder, name), (*path, name))

    def take(self, request: SceneRequest) -> Resources:
        """The caller closes what this returns."""
        self.taken += 1
        return self.stock.pop(request.key, None) or Resources.made_now(request, self.shaders)
