"""The driver of a folder that has no Python: it runs the manifest's [[passes]] from top to bottom."""

from collections.abc import Container, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .. import limits
from ..errors import InputError, located
from ..gl.buffers import FLOATS, PingPong
from ..gl.passes import PassSource
from ..sizes import Size, check_size, scaled
from .driver import HDR_PASSES, Driver
from .effect import QUALITIES, Environment
from .frames import Alpha, DisplayFrame, Frame
from .loading import Assets, Request
from .maps import Map
from .nan_watch import NanWatch

_BUFFER_PREFIX = "buffer "  # keeps the user's buffer names apart from the pool's others, such as "picture"


def buffer_named(name: str) -> str:
    """The pool's name for a buffer that a user's shader names."""
    return _BUFFER_PREFIX + name


@dataclass(frozen=True)
class BufferSpec:
    """A buffer as the manifest describes it."""

    persistent: bool  # whether it keeps its contents from one tick to the next
    scale: float  # of the picture's size
    rows: int  # a fixed height, in the place of `scale`; or 0
    most_rows: int  # 0 for no limit
    dtype: str
    repeats: bool  # whether reading past an edge wraps round

    def size(self, picture: Size) -> Size:
        scale = self.rows / picture[1] if self.rows else self.scale
        return scaled(picture, min(scale, self.most_rows / picture[1]) if self.most_rows else scale)


class ListedPass(NamedTuple):
    shader: str  # its file, relative to the folder
    target: str | None  # the buffer that it draws; None for the picture


class PassList(NamedTuple):
    """A manifest's [[passes]]."""

    manifest: Path
    passes: tuple[ListedPass, ...]
    buffers: Mapping[str, BufferSpec]
    tone_map: bool  # false if the last pass draws finished colours, which get no bloom either


class BufferUse(NamedTuple):
    """What one pass does with buffers, as far as `ticking_buffers` needs to know."""

    target: str
    reads: Set[str]
    is_persistent: bool
    keeps_pixels: bool = False  # whether the pixels that it does not draw stay as they were


def ticking_buffers(uses: Sequence[BufferUse]) -> set[str]:
    """The buffers that must be drawn on every tick. The others are drawn only when a picture is wanted.

    A buffer ticks if it carries something over from the tick before. So does any buffer that a ticking one
    reads, and any that reads a ticking one before that is drawn again.
    """
    targets = {use.target for use in uses}
    persistent = {use.target for use in uses if use.is_persistent}
    ticking, written = set[str](), set[str]()
    reads: dict[str, set[str]] = {target: set() for target in targets}
    reads_early: dict[str, set[str]] = {target: set() for target in targets}
    for index, use in enumerate(uses):
        read = targets & set(use.reads)
        ticking |= read & (persistent - written)
        if use.keeps_pixels:
            ticking.add(use.target)
        reads[use.target] |= read
        reads_early[use.target] |= read & {later.target for later in uses[index:]}
        written.add(use.target)
    while True:
        needed = ticking.union(*(reads[target] for target in ticking))
        needed |= {target for target in targets if reads_early[target] & ticking}
        if needed == ticking:
            return ticking
        ticking = needed


def check_buffers(file: Path, layouts: Mapping[str, tuple[Size, str]], longest_side: int) -> None:
    """Refuses ping-pong buffers, each given as its size and dtype, that the GPU should not be asked for."""
    total_bytes = 0
    for name, (size, dtype) in layouts.items():
        with located(f"{file}: {name}"):
            width, height = check_size(size, longest_side)
        total_bytes += 2 * width * height * 4 * int(dtype[1])  # two textures, of four channels
    if total_bytes > limits.SHADER_BUFFER_BYTES:
        raise InputError(f"{file}: its buffers are past the limit of {limits.SHADER_BUFFER_BYTES:,} bytes")


class PassListDriver(Driver):
    """Every buffer is a ping-pong pair, so that any pass may read the buffer that it draws."""

    fits_loops = True  # unless a shader reads a clock, which the manifest's reader looks for

    @classmethod
    def load_list(cls, listed: PassList, sources: Mapping[str, PassSource], request: Request) -> Assets:
        passes: dict[Hashable, PassSource] = {
            (shader, quality, ()): source for shader, source in sources.items() for quality in QUALITIES
        }
        return Assets(cls, passes=passes, library_passes=HDR_PASSES, data=(listed, sources))

    @classmethod
    def try_out(cls, env: Environment) -> None:
        _check_sizes(env.resources.data[0], env)
        super().try_out(env)

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._plan()

    def _plan(self) -> None:
        """Works out which passes run on each tick, and which for each picture."""
        self._list: PassList = self.env.resources.data[0]
        sources: Mapping[str, PassSource] = self.env.resources.data[1]
        buffers = self._list.buffers
        self._ticking = ticking_buffers(
            [
                BufferUse(target, sources[shader].fragment.uniforms.keys(), buffers[target].persistent)
                for shader, target in self._list.passes
                if target
            ]
        )
        self.feedback = bool(self._ticking)
        self._discarding = {
            shader for shader, source in sources.items() if "discard" in source.fragment.words
        }
        self._checked_size: Size | None = None
        writers = {
            buffer_named(target): sources[shader].fragment.lines[-1].file
            for shader, target in self._list.passes
            if target in self._ticking and buffers[target].dtype in FLOATS
        }
        self._nan_watch = NanWatch(self.gpu, writers) if writers else None

    def reloaded(self) -> None:
        super().reloaded()
        self.release()
        self._plan()
        for name in list(self.gpu.buffers):  # an edit may have taken a buffer out of the manifest
            if (
                name.startswith(_BUFFER_PREFIX)
                and name.removeprefix(_BUFFER_PREFIX) not in self._list.buffers
            ):
                self.gpu.discard(name)

    def start(self) -> None:
        if self.feedback:
            self.tick(0)  # so that a shader can fill its buffers when `frame` is 0

    def tick(self, time: int) -> None:
        self._fill(self._ticking)
        if self._nan_watch:
            self._nan_watch.tick()

    def draw(self, time: int) -> Frame:
        buffers = self._fill(self._list.buffers.keys() - self._ticking)
        picture, last = self.gpu.scratch("picture", self.conditions.size), self._list.passes[-1]
        if last.target:
            self.gpu.shader("picture/copy.frag")(picture, source=buffers[last.target])
        else:
            if last.shader in self._discarding:
                picture.framebuffer.clear()
            self.run(last.shader, picture, **buffers)
        if self._list.tone_map:
            return self.hdr(picture)
        glows = any(self.env.image(name).alpha is Alpha.GLOW for name in self.env.definition.engine_inputs)
        return DisplayFrame(picture.texture, Alpha.GLOW if glows else Alpha.COVERAGE)

    def _fill(self, names: Container[str]) -> dict[str, PingPong]:
        """Runs the passes that draw these buffers, in the manifest's order. Returns every buffer."""
        buffers = self._buffers()
        for shader, target in self._list.passes:
            if target and target in names:
                if shader in self._discarding:  # the pixels that it leaves out become transparent
                    buffers[target].back.framebuffer.clear()
                self.run(shader, buffers[target], **buffers)
        return buffers

    def _buffers(self) -> dict[str, PingPong]:
        picture = self.conditions.size
        if picture != self._checked_size:
            _check_sizes(self._list, self.env)
            self._checked_size = picture
        buffers = {}
        for name, spec in self._list.buffers.items():
            buffers[name] = pair = self.gpu.ping_pong(
                buffer_named(name), spec.size(picture), dtype=spec.dtype
            )
            for texture in (pair.front.texture, pair.back.texture):
                if texture.repeat_x != spec.repeats:
                    texture.repeat_x = texture.repeat_y = spec.repeats
        return buffers

    def maps(self) -> dict[str, Map]:
        return {name: Map(buffer, is_state=name in self._ticking) for name, buffer in self._buffers().items()}

    def release(self) -> None:
        if self._nan_watch:
            self._nan_watch.close()


def _check_sizes(listed: PassList, env: Environment) -> None:
    picture = env.conditions.size
    layouts = {buffer_named(name): (spec.size(picture), spec.dtype) for name, spec in listed.buffers.items()}
    check_buffers(listed.manifest, layouts, env.resources.request.longest_side)
