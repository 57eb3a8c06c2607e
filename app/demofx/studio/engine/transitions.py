"""Transition shaders, built in or a user's. Each is built once, and serves all that name it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from demofx.core.effect.frames import Alpha, DisplayFrame, Frame, empty_frame
from demofx.core.effect.output import converted
from demofx.core.effect.params import ColourSpace, Values
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio.engine.compositor import cross_faded
from demofx.studio.engine.node import Inherited, Node
from demofx.studio.show.layers import BUILT_IN_TRANSITIONS, CROSS_FADE, DIRECTIONS, split_transition
from demofx.studio.show.scene import Library, Scene


class Transitions:
    def __init__(self, library: Library, inherited: Inherited) -> None:
        self._library, self._inherited = library, replace(inherited, transparent=False, reveals=None)
        self._gpu = BufferPool(inherited.loader.shaders)
        self.nodes: dict[str, Node] = {}  # by name or path

    def is_built(self, path: str | None) -> bool:
        return path is None or split_transition(path)[0] in (CROSS_FADE, *self.nodes)

    def build(self, path: str, saved: frozenset[Path] = frozenset(), opened: Scene | None = None) -> Node:
        """The node of a transition. It is built the first time, and again if one of its files was saved."""
        path = split_transition(path)[0]
        old = self.nodes.get(path)
        if old and not old.scene.documents & saved:
            return old
        with ExitStack() as undo:
            node = Node(opened or self._library.open_transition(path), self._inherited)
            undo.callback(node.release)
            node.draw(0)  # some GL drivers finish compiling only at a first draw
            node.rest()
            undo.pop_all()
        if old:
            old.release()
        self.nodes[path] = node
        return node

    def draw(
        self,
        path: str,
        leaving: Frame,
        arriving: Frame,
        progress: float,
        time: int,
        is_reversed: bool = False,
    ) -> Frame:
        """One frame of a change of scene. `time` counts from the start of that change."""
        node, (x, y) = self.build(path), DIRECTIONS[split_transition(path)[1] or "right"]
        values: Values = {"progress": progress}
        if split_transition(path)[0] in BUILT_IN_EFFECTS:
            values |= {"heading": (-x, -y) if is_reversed else (x, y), "is_reversed": is_reversed}
        node.apply(replace(node.scene, values=node.scene.values | values), 0)
        return node.draw_with({"startImage": leaving, "endImage": arriving}, time)

    def reveal(self, path: str, layer: DisplayFrame, come: float, gone: float) -> DisplayFrame:
        """A layer of the picture's size, as far as it has come and gone. The next call overwrites it."""
        if come < 1 and gone:
            both = self._gpu.scratch("coming and going", layer.size)
            self._gpu.shader("picture/copy.frag")(both, source=self.reveal(path, layer, come, 0).texture)
            layer = DisplayFrame(both.texture, layer.alpha)
        gpu, nothing = self._gpu, empty_frame(self._gpu)
        if path == CROSS_FADE:
            return cross_faded(gpu, nothing, layer, 1 - gone if gone else come)
        if (
            path in BUILT_IN_TRANSITIONS
        ):  # these show how a picture leaves, so it comes by running them backwards
            return converted(gpu, "revealed", self.draw(path, layer, nothing, gone or 1 - come, 0, not gone))
        # Many files drop alpha, or mix it wrongly. So a layer goes through as a matte, and again over black.
        black = gpu.target("black", (1, 1))
        matte, revealed = gpu.scratch("matte", layer.size), gpu.scratch("unmatted", layer.size)
        black.framebuffer.clear(alpha=1)
        gpu.shader("picture/matte.frag")(matte, source=layer.texture)

        def through(picture: DisplayFrame) -> DisplayFrame:
            ends = (picture, DisplayFrame(black.texture)) if gone else (DisplayFrame(black.texture), picture)
            return converted(gpu, "revealed", self.draw(path, *ends, gone or come, 0))

        gpu.shader("picture/copy.frag")(matte, source=through(DisplayFrame(matte.texture)).texture)
        colours = through(converted(gpu, "over black", layer, ColourSpace.OVER_BLACK))
        gpu.shader("picture/unmatte.frag")(revealed, over_black=colours.texture, matte=matte)
        return DisplayFrame(revealed.texture, Alpha.COVERAGE)

    def release(self) -> None:
        for node in self.nodes.values():
            node.release()
        self._gpu.release()
