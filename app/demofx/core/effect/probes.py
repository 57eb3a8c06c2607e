"""Sees into a user's effect as it runs: what its passes give to `watch`, and whether they make NaN."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any, NamedTuple

import moderngl
import numpy as np

from ..gl.buffer_pool import BufferPool
from ..gl.buffers import Masked, PingPong, Target, release_framebuffer, texture_of
from ..gl.passes import Pass
from ..sizes import Size
from .maps import Map
from .nan_watch import NanWatch

WATCH = "watch"

_DRAWS_AFTER_A_LOOK = 256  # for which a pass that was looked at is watched as it runs


class _Watched(NamedTuple):
    """The last draw of a pass that calls `watch`, with all that it takes to do that draw again."""

    watcher: Pass
    size: Size
    uniforms: Mapping[str, Any]
    geometry: Mapping[str, Any]  # as Pass.draw takes it
    textures: Sequence[Any]  # that it reads
    bound: Callable[[], AbstractContextManager[object]]  # binds those that are not among the uniforms


class Probes:
    """A watched value is drawn only when somebody looks, by a second build of its pass."""

    def __init__(self, gpu: BufferPool) -> None:
        self.nan_watch = NanWatch(gpu)
        self._gpu = BufferPool(gpu.shader)
        self._watched: dict[str, _Watched] = {}  # by the pass's name, in the order that they first ran
        self._is_drawn: dict[str, bool] = {}  # whether its value is in the pool since its last draw
        self._looked_at, self._draws_left = "", 0

    def note(
        self,
        name: str,
        shader: Pass,
        written: Sequence[Target | PingPong | Masked],
        uniforms: Mapping[str, Any],
        textures: Sequence[Any] = (),
        bound: Callable[[], AbstractContextManager[object]] = nullcontext,
        **geometry: Any,
    ) -> None:
        """Call this just after a pass has drawn."""
        for buffer in written:
            self.nan_watch.note(shader.source.fragment.file, buffer)
        if not shader.watcher:
            return
        as_read = dict(uniforms)
        for key, value in uniforms.items():
            if isinstance(value, Target | PingPong | moderngl.Texture) and shader.program.uses(key):
                # A ping-pong buffer that was both read and written has swapped since.
                as_read[key] = texture_of(
                    value.back if isinstance(value, PingPong) and value in written else value
                )
                textures = [*textures, as_read[key]]
        self._watched[name] = _Watched(shader.watcher, written[0].size, as_read, geometry, textures, bound)
        self._is_drawn[name] = False
        if name == self._looked_at and self._draws_left:  # now, before later passes change what it read
            self._draws_left -= 1
            self._drawn(name)

    def _drawn(self, name: str) -> tuple[Target, Target]:
        """The value that a pass watched, and how many channels that has at each pixel."""
        watched = self._watched[name]
        value = self._gpu.target(name, watched.size, dtype="f4")
        channels = self._gpu.target(f"channels of {name}", watched.size, 1, "f1")
        is_freed = any(type(texture.mglo) is moderngl.InvalidObject for texture in watched.textures)
        if not (self._is_drawn[name] or is_freed):
            self._is_drawn[name], both = True, self._gpu.ctx.framebuffer([value.texture, channels.texture])
            both.clear()
            with watched.bound():
                watched.watcher.draw(both, watched.uniforms, **watched.geometry)
            release_framebuffer(both)
        return value, channels

    @property
    def watches(self) -> dict[str, str]:
        """The passes that call `watch`, by the names of their maps. Plain "watch" is the last of them."""
        names = list(self._watched)
        each = {f"{WATCH} in {name}": name for name in names if len(names) > 1}
        return {WATCH: names[-1]} | each if names else {}

    def map(self, name: str, is_top_first: bool) -> Map:
        self._looked_at, self._draws_left = self.watches[name], _DRAWS_AFTER_A_LOOK
        value, channels = self._drawn(self._looked_at)
        most = np.frombuffer(channels.texture.read(), np.uint8).max()
        return Map(value, is_top_first=is_top_first, channels=max(int(most), 1))

    def close(self) -> None:
        with closing(self.nan_watch):
            self._gpu.release()
