"""A manifest's [[passes]] as data, and which of their buffers must be drawn on every tick."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import moderngl

from .. import limits
from ..errors import InputError, located
from ..gl.passes import Blend
from ..sizes import Size, check_size, scaled
from .maps import BUFFER_PREFIX

PICTURE = "picture"  # the sampler in which passes that follow a driver's get what it drew
CORNERS = {moderngl.POINTS: 1, moderngl.LINES: 2, moderngl.TRIANGLES: 3}  # the vertices of one shape


def buffer_named(name: str) -> str:
    """The pool's name for a buffer that a user's shader names."""
    return BUFFER_PREFIX + name


@dataclass(frozen=True)
class BufferSpec:
    """A buffer as the manifest describes it."""

    persistent: bool  # whether it keeps its contents from one tick to the next
    scale: float  # of the picture's size
    rows: int  # a fixed height, in the place of `scale`; or 0
    most_rows: int  # 0 for no limit
    dtype: str
    repeats: bool  # whether reading past an edge wraps round
    fixed_size: Size | None  # in the place of all that follows the picture's
    filter: str  # "linear", "nearest" or "mipmaps"

    def size(self, picture: Size) -> Size:
        if self.fixed_size:
            return self.fixed_size
        scale = self.rows / picture[1] if self.rows else self.scale
        return scaled(picture, min(scale, self.most_rows / picture[1]) if self.most_rows else scale)


class ShapesOfPass(NamedTuple):
    """What a pass draws, if that is not the whole of its target."""

    vertex: str  # the vertex shader's file
    primitive: int
    how_many: int | str  # a string names an int parameter


class ListedPass(NamedTuple):
    number: int  # its place in the manifest, from 1
    shader: str  # its file, relative to the folder
    targets: tuple[str, ...]  # the buffers that it draws; none for the picture
    steps: int
    shapes: ShapesOfPass | None
    blend: Blend | None

    @property
    def keeps_pixels(self) -> bool:
        """Whether it draws on top of what is there."""
        return bool(self.shapes or self.blend)


class PassList(NamedTuple):
    """A manifest's [[passes]]."""

    manifest: Path
    passes: tuple[ListedPass, ...]
    buffers: Mapping[str, BufferSpec]
    tone_map: bool  # false if the last pass draws finished colours, which get no bloom either
    follows_a_driver: bool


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
