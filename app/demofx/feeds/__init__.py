"""Image parameters, kept in step with the effect: stills, videos and other effects."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import moderngl
import numpy as np
import PIL.Image

from demofx import limits
from demofx.effects import BUILT_IN
from demofx.effects.user import is_shader
from demofx.errors import InputError, located, unknown
from demofx.feeds.feed import ClipFeed, Feed
from demofx.feeds.nested import NestedFeed
from demofx.files import is_name
from demofx.loading import SCENE_READERS
from demofx.params import BUILT_IN_TEXTURES, OWN_FRAME, Image, Param, Values
from demofx.scene import Event, Pointer
from demofx.sizes import Size

if TYPE_CHECKING:
    from demofx.renderer import Renderer


class Feeds:
    """`nest` makes an inner renderer, and `within` names the effects from the outermost to this one."""

    def __init__(
        self,
        ctx: moderngl.Context,
        nest: Callable[[str, tuple[str, ...]], "Renderer"],
        within: tuple[str, ...],
    ) -> None:
        self._ctx = ctx
        self._nest = nest
        self._within = within
        self._sources: Values = {}
        self.open: dict[str, Feed] = {}

    def _nested(self, param: Image, effect: str, time: int) -> Feed:
        chain = " -> ".join(Path(name).name for name in (*self._within, effect))
        if effect in self._within:
            raise InputError(f"an effect cannot feed itself, and this is a cycle: {chain}")
        if len(self._within) > limits.EFFECT_DEPTH:
            raise InputError(f"effects nest past the limit of {limits.EFFECT_DEPTH}: {chain}")
        return NestedFeed(param, self._nest(effect, self._within), time)

    def _open(self, param: Image, source: object, time: int) -> Feed:
        if isinstance(source, np.ndarray | PIL.Image.Image):
            return ClipFeed(self._ctx, param, source)
        name = str(source)
        if name == OWN_FRAME and param.may_be_own_frame:  # the effect puts its own buffer in its place
            return ClipFeed(self._ctx, param, PIL.Image.new("RGB", (1, 1)))
        if name in BUILT_IN or Path(name).suffix.lower() in SCENE_READERS:
            return self._nested(param, name, time)
        if is_name(name) and name not in BUILT_IN_TEXTURES:
            raise unknown("built-in image", name, [*BUILT_IN_TEXTURES, *BUILT_IN])
        file = BUILT_IN_TEXTURES.get(name, Path(name))
        if is_shader(file):
            return self._nested(param, name, time)
        return ClipFeed(self._ctx, param, file)

    def _started(self, param: Image, source: object, time: int) -> Feed:
        """With its first picture in place."""
        with ExitStack() as undo:
            feed = self._open(param, source, time)
            undo.callback(feed.release)
            feed.seek(time)
            undo.pop_all()
        return feed

    def check(self, params: Mapping[str, Param], events: Iterable[Event]) -> None:
        """Opens each image that a take will ask for, so that a missing one is refused at once."""
        changes = ((params[name], value) for event in events for name, value in (event.values or {}).items())
        for param, source in dict.fromkeys(
            (param, value) for param, value in changes if isinstance(param, Image)
        ):
            with located(param.name):
                self._started(param, source, 0).release()

    @contextmanager
    def loading(
        self, params: Mapping[str, Param], values: Values, time: int, whole: bool = False
    ) -> Iterator[None]:
        """Opens the images among `values`, and puts them in place only if they and the block all succeed.

        With `whole`, these are all the values there are, and other feeds are closed.
        """
        wanted = {name: param for name in values if isinstance(param := params[name], Image)}
        opened = {}
        with ExitStack() as undo:
            for name, param in wanted.items():
                source, old = values[name], self._sources.get(name)
                if isinstance(source, str) and isinstance(old, str) and source == old:
                    continue
                with located(name):
                    opened[name] = self._started(param, source, time)
                undo.callback(opened[name].release)
            yield
            undo.pop_all()
        for name in [name for name in self.open if name in opened or (whole and name not in wanted)]:
            self.open.pop(name).release()
            del self._sources[name]
        self.open |= opened
        self._sources |= {name: values[name] for name in opened}

    def load(self, params: Mapping[str, Param], values: Values, time: int) -> None:
        with self.loading(params, values, time):
            pass

    def reload(self, changed: frozenset[Path], time: int) -> None:
        for name, feed in self.open.items():
            if feed.file in changed or (isinstance(feed, ClipFeed) and feed.files & changed):
                self.open[name] = self._started(feed.param, self._sources[name], time)
                feed.release()
            elif isinstance(feed, NestedFeed):
                feed.reload(changed)

    def seek(self, time: int) -> None:
        for feed in self.open.values():
            feed.seek(time)

    def point(self, pointer: Pointer, time: int) -> None:
        for feed in self.open.values():
            feed.point(pointer, time)

    def resize(self, size: Size) -> None:
        for feed in self.open.values():
            feed.resize(size)

    @property
    def moving(self) -> bool:
        return any(feed.moving for feed in self.open.values())

    @property
    def feedback(self) -> bool:
        return any(feed.feedback for feed in self.open.values())

    @property
    def files(self) -> frozenset[Path]:
        return frozenset(file for feed in self.open.values() for file in feed.files)

    def release(self) -> None:
        while self.open:
            self.open.popitem()[1].release()
