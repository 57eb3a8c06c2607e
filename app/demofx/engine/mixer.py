"""Runs a show's scenes: the one that is on, those that are fading out, and those that wait off screen.

A scene with feedback has run for WARM_UP when it first comes on. One that goes off is paused, and goes on
from there if it comes back. Warming up ahead only saves time: the picture is the same without it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from demofx.core import limits
from demofx.core.clock import SECOND, TICK
from demofx.core.desk import CROSS_FADE
from demofx.core.events import Cue, Key, Pointer
from demofx.core.scene import Library, Scene
from demofx.core.show import Show
from demofx.effects.effect import Conditions
from demofx.effects.picture import Drawn
from demofx.engine import compositing, output
from demofx.engine.node import Node
from demofx.gl.gpu import Gpu

WARM_UP = 3 * SECOND
_MOST_FADES = 3  # at once
_MOST_WARM = 14  # scenes that are warmed up ahead


@dataclass
class _Paused:
    node: Node
    time: int  # that it has got to

    @property
    def is_warm(self) -> bool:
        return self.time >= WARM_UP or not self.node.has_feedback


@dataclass
class _Entrance:
    number: int | None  # None once another scene has taken its number
    node: Node
    began: int = 0
    length: int = 0
    transition: str = CROSS_FADE

    def progress(self, time: int) -> float:
        return min((time - self.began) / self.length, 1) if self.length else 1


class Mixer:
    def __init__(
        self, show: Show, library: Library, gpu: Gpu, conditions: Conditions, transparent: bool
    ) -> None:
        self._library, self._gpu, self._conditions, self._transparent = library, gpu, conditions, transparent
        self._on = [_Entrance(show.current, self._start(show.scene))]  # the oldest first
        self._paused: dict[int, _Paused] = {}  # by number, the longest unused first
        self._warm: dict[Scene, _Paused] = {}
        self._transitions: dict[str, Node] = {}
        self._ends: list[Drawn] = []  # of the transition that is being drawn
        self._pointer: Pointer | None = None

    def _start(self, scene: Scene, entered: int = 0) -> Node:
        return Node(scene, self._gpu.shader, self._conditions, entered=entered, transparent=self._transparent)

    @property
    def node(self) -> Node:
        """That of the scene which is on."""
        return self._on[-1].node

    @property
    def _running(self) -> list[Node]:
        return list(dict.fromkeys(entrance.node for entrance in self._on))

    @property
    def nodes(self) -> list[Node]:
        return [
            *self._running,
            *(paused.node for paused in (*self._paused.values(), *self._warm.values())),
            *self._transitions.values(),
        ]

    @property
    def is_fading(self) -> bool:
        return len(self._on) > 1

    @property
    def needs_ticks(self) -> bool:
        return self.is_fading or self.node.needs_ticks

    def follow(self, show: Show, time: int, saved: frozenset[Path] = frozenset()) -> None:
        """Takes up changed scenes and saved files: all of it, or nothing if any of it fails."""
        for path in {show.desk.values["transition"], *self._transitions} - {CROSS_FADE}:
            self._transition(path, saved)
        places: dict[int | None, tuple[Node, int]] = {
            number: (paused.node, paused.time) for number, paused in self._paused.items()
        }
        places |= {entrance.number: (entrance.node, time) for entrance in self._on}
        with ExitStack() as undo:
            commits = [
                node.prepare(show.scenes[number], at, saved, undo)
                for number, (node, at) in places.items()
                if number
            ]
            undo.pop_all()
        for commit in commits:
            commit()
        if saved:
            while self._warm:
                self._warm.popitem()[1].node.release()

    def _transition(self, path: str, saved: frozenset[Path] = frozenset()) -> Node:
        old = self._transitions.get(path)
        if old and not old.scene.documents & saved:
            return old
        fed = {"startImage": lambda: self._ends[0], "endImage": lambda: self._ends[1]}
        self._ends = [compositing.nothing(self._gpu)] * 2
        with ExitStack() as undo:
            node = Node(self._library.open_transition(path), self._gpu.shader, self._conditions, fed=fed)
            undo.callback(node.release)
            node.draw(0)  # a driver finishes compiling only now
            undo.pop_all()
        if old := self._transitions.get(path):
            old.release()
        self._transitions[path] = node
        return node

    @contextmanager
    def in_silence(self) -> Iterator[None]:
        """What is heard while a scene warms up must not matter, since that happens at no set time."""
        conditions = self._conditions
        elapsed = conditions.elapsed
        with conditions.signals.muted():
            conditions.elapsed = TICK
            try:
                yield
            finally:
                conditions.elapsed = elapsed

    def is_ready(self, cue: Cue, scene: Scene) -> bool:
        """Whether that scene can come on with no work."""
        has_run = not cue.scene and cue.number in (*self._paused, *(one.number for one in self._on))
        return self._has_transition(cue) and (has_run or (scene in self._warm and self._warm[scene].is_warm))

    def builds_next(self, cue: Cue, scene: Scene) -> bool:
        """Whether the next `warm_up` of a scene that is not ready builds it."""
        return self._has_transition(cue) and not self.is_built(scene)

    def _has_transition(self, cue: Cue) -> bool:
        return cue.transition in (None, CROSS_FADE, *self._transitions)

    def is_built(self, scene: Scene | None) -> bool:
        return scene in self._warm

    def warm_up(self, cue: Cue, scene: Scene, ticks: int = WARM_UP // TICK) -> None:
        """One step towards `is_ready`: it builds the scene, or else runs so many of its ticks."""
        if not self._has_transition(cue):
            self._transition(str(cue.transition))
            return
        # This may pause for whole frames (core/patience.py), so it keeps the node to itself meanwhile.
        warm = self._warm.pop(scene, None)
        with self.in_silence(), ExitStack() as undo:
            node = warm.node if warm else self._start(scene, entered=WARM_UP)
            undo.callback(node.release)
            if warm:
                for time in range(warm.time + TICK, WARM_UP + 1, TICK)[:ticks]:
                    node.settle(time)
                    node.tick(time)
                    warm.time = time
            else:
                self._compile_for(node)
            if scene not in self._warm:
                self._warm[scene] = warm or _Paused(node, 0)
                undo.pop_all()
        if len(self._warm) > _MOST_WARM:
            self._warm.pop(next(iter(self._warm))).node.release()

    def _compile_for(self, node: Node) -> None:
        """A driver finishes compiling only when a shader first draws."""
        with ExitStack() as cleanup:
            cleanup.callback((scratch := Gpu(self._gpu.shader)).release)
            drawn = node.draw(0)
            output.cross_faded(scratch, drawn, drawn, 0)
        node.rest()

    def cut(self, cue: Cue, scene: Scene, time: int, is_skipped: bool = False) -> None:
        """A change that time only skips over needs its scene built, but not warm."""
        while not self.is_ready(cue, scene) and not (is_skipped and self.is_built(scene)):
            self.warm_up(cue, scene)
        if self._pointer and self._pointer.down:
            self.point(self._pointer._replace(down=False), time)
        node = next((entrance.node for entrance in self._on if entrance.number == cue.number), None)
        if cue.scene:  # whatever had that number can only fade out
            for entrance in self._on:
                entrance.number = None if entrance.number == cue.number else entrance.number
            if cue.number in self._paused:
                self._paused.pop(cue.number).node.release()
        elif node is self.node:
            return
        if cue.scene or not node:
            paused = self._paused.pop(cue.number, None) or self._warm.pop(scene)
            node = paused.node
            node.resume(paused.time, time)
        length = round((cue.fade or 0) * SECOND)
        self._on.append(_Entrance(cue.number, node, time, length, cue.transition or CROSS_FADE))
        self._end_fades(time)

    def _end_fades(self, time: int) -> None:
        covering = max(
            index for index, entrance in enumerate(self._on) if not index or entrance.progress(time) == 1
        )
        first = max(covering, len(self._on) - 1 - _MOST_FADES)
        gone, self._on = {entrance.node: entrance.number for entrance in self._on[:first]}, self._on[first:]
        for node, number in gone.items():
            if node in self._running:
                continue
            if number:
                node.rest()
                self._paused[number] = _Paused(node, time)
            else:
                node.release()
        while len(self._paused) > limits.PAUSED_SCENES:
            self._paused.pop(next(iter(self._paused))).node.release()

    def point(self, pointer: Pointer, time: int) -> None:
        self._pointer = pointer
        self.node.point(pointer, time)

    def press(self, key: Key, time: int) -> None:
        self.node.press(key, time)

    def settle(self, time: int) -> None:
        for node in self._running:
            node.settle(time)

    def tick(self, time: int) -> None:
        for node in self._running:
            node.tick(time)
        if self.is_fading:
            self._end_fades(time)

    def draw(self, time: int) -> Drawn:
        drawn = self._on[0].node.draw(time)
        for index, entrance in enumerate(self._on[1:]):
            arriving, progress = entrance.node.draw(time), entrance.progress(time)
            if entrance.transition == CROSS_FADE or index:  # a change amid a transition is a plain fade
                drawn = output.cross_faded(self._gpu, drawn, arriving, progress, f"fade {index}")
                continue
            node, self._ends = self._transition(entrance.transition), [drawn, arriving]
            with ExitStack() as undo:
                values = node.scene.values | {"progress": progress}
                node.prepare(replace(node.scene, values=values), 0, frozenset(), undo)()
            drawn = node.draw(time - entrance.began)
        return drawn

    def release(self) -> None:
        for node in self.nodes:
            node.release()
