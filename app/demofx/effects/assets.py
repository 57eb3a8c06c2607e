"""What goes into loading an effect, and what comes out. There is no GL here, so a thread may do it."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.layers import AS_A_LAYER
from demofx.core.look import Look
from demofx.core.params import Image, Values
from demofx.core.scene import Scene, ValueSet
from demofx.core.sizes import Size
from demofx.gl.passes import PassSource
from demofx.gl.targets import Table


class Request(NamedTuple):
    """All that loading one scene's own effect may depend on."""

    scene: Scene
    seed: int
    param: Image | None  # the image parameter that it stands in
    longest_side: int  # of a texture
    picture_size: Size = (1, 1)  # at the moment; only a hint, since the picture may be resized

    @property
    def look(self) -> Look:
        return self.scene.look

    @property
    def values(self) -> Values:
        return self.scene.values

    @property
    def key(self) -> Hashable:
        """Requests with the same key load the same assets."""
        return self.scene.identity, self.look, self.look.load_key(self.values), self.seed, self.param


@dataclass(frozen=True)
class Assets:
    effect: Any  # the subclass of Effect that draws with them
    tables: Mapping[str, Table] = field(default_factory=dict)  # to be uploaded
    passes: Mapping[Hashable, PassSource] = field(default_factory=dict)  # to be compiled
    host_passes: tuple[str, ...] = ()  # files of the host's that it may come to need
    data: Any = None  # whatever else the effect reads
    files: frozenset[Path] = frozenset()  # it is loaded again when one of these is saved
    close: Callable[[], None] = lambda: None


def param_for(holder: ValueSet, part: str) -> Image:
    param = holder.schema.params.get(part)
    return param if isinstance(param, Image) and not holder.parts[part].placement else AS_A_LAYER


def requests_for(
    holder: ValueSet, longest_side: int, seed: int = 0, param: Image | None = None, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Request]]:
    """For a scene and all that is in it, each after the names that lead to it."""
    if isinstance(holder, Scene):
        seed = seed if holder.seed is None else holder.seed
        yield path, Request(holder, seed, param, longest_side)
        for played in holder.look.plays:
            yield from requests_for(played, longest_side, path=path)
    for name, part in holder.parts.items():
        yield from requests_for(part, longest_side, seed, param_for(holder, name), (*path, name))
