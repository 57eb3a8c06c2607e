"""The one owner of a show's running scenes.

    built → warm → on → fading out → paused → on again, or released

A scene's feedback has run for WARM_UP, in silence, when it first comes on, and all else in it has waited.
Doing that ahead only saves time: the picture is the same without it.
"""

import ctypes
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from demofx.core.clock import SECOND, TICK
from demofx.core.gl.buffers import Steps, run_to_end
from demofx.studio import limits
from demofx.studio.engine.compile_ahead import passes_within
from demofx.studio.engine.node import Commit, Inherited, Node
from demofx.studio.show.events import Cue
from demofx.studio.show.layers import CROSS_FADE
from demofx.studio.show.scene import Scene
from demofx.studio.show.show_params import SHOW_SCHEMA
from demofx.studio.show.signals import Signals

WARM_UP = 3 * SECOND
_MOST_BUILT_AHEAD = 14
_MOST_FADES = 3  # at once


def _give_back_freed_memory() -> None:
    """glibc would keep hundreds of megabytes that scenes have freed. Asking for them can take 7 ms."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        threading.Thread(target=trim, args=(0,), name="trim", daemon=True).start()


@dataclass
class _OffScreen:
    node: Node
    time: int  # how far the node has run


@dataclass
class Entrance:
    """A scene that is on screen, and how it comes on over those before it."""

    number: int | None  # None once another scene has taken its number
    node: Node
    began: int = 0
    length: int = 0
    transition: str = CROSS_FADE
    toward: int | None = None  # if the crossfader brings it on: the end, 0 or 1, at which it is wholly on
    crossfader: float = 0

    def progress(self, time: int) -> float:
        if self.toward is not None:
            return self.crossfader if self.toward else 1 - self.crossfader
        return min((time - self.began) / self.length, 1) if self.length else 1


class SceneManager:
    def __init__(self, inherited: Inherited, number: int, scene: Scene, position: int, time: int) -> None:
        """Opens on `scene`, as if that had been on for `position` flicks."""
        self._inherited = inherited
        # What is heard while a scene warms up must not matter, since that happens at no set time.
        self._silence = Signals(SHOW_SCHEMA.defaults, inherited.signals.has_sound)
        first = Node(scene, replace(inherited, entered=-position), time)
        first.start_clocks(-position, only_footage=True)
        self.entrances = [Entrance(number, first)]  # of those on screen, the oldest first
        self._ahead: dict[Scene, _OffScreen] = {}  # built but never yet on, the oldest first
        self._paused: dict[int, _OffScreen] = {}  # by number, the longest unused first
        self._crossfader = 0.0
        self._to_rewind: set[int] = set()  # the scenes whose footage starts again when they next come on

    @property
    def current(self) -> Node:
        return self.entrances[-1].node

    @property
    def on_screen(self) -> dict[Node, int | None]:
        """Each scene's node, with its number unless another has taken that."""
        return {entrance.node: entrance.number for entrance in self.entrances}

    def __iter__(self) -> Iterator[Node]:
        yield from self.on_screen
        yield from (off_screen.node for off_screen in (*self._paused.values(), *self._ahead.values()))

    def is_built(self, scene: Scene | None) -> bool:
        return scene in self._ahead

    def is_ready(self, cue: Cue, scene: Scene) -> bool:
        """Whether the cue's scene can come on with no building or warming up."""
        if not cue.scene and cue.number in (*self._paused, *self.on_screen.values()):
            return True
        ahead = self._ahead.get(scene)
        return bool(ahead and (ahead.time >= WARM_UP or not ahead.node.needs_warming))

    def build(self, scene: Scene) -> Steps:
        """Makes a scene's node ahead, and draws it once: some GL drivers finish compiling only then."""
        node = Node(scene, replace(self._inherited, signals=self._silence, entered=WARM_UP))
        with ExitStack() as undo:
            undo.callback(node.release)
            node.start_clocks(WARM_UP)
            for name in node.parts.keys() - node.filters.keys():  # a filter needs the whole picture
                yield
                node.parts[name].image(0)
            yield
            node.draw(0)
            yield from node.gpu.shader.compile_ahead(passes_within(node))
            node.rest()
            if scene not in self._ahead:  # between two steps, a cue may have needed it at once
                self._ahead[scene] = _OffScreen(node, 0)
                undo.pop_all()
        if len(self._ahead) > _MOST_BUILT_AHEAD:
            self._ahead.pop(next(iter(self._ahead))).node.release()

    def warm_up(self, scene: Scene, ticks: int = WARM_UP // TICK) -> None:
        """Runs at most `ticks` more of the warm-up of a scene that has been built."""
        ahead = self._ahead.pop(scene)
        with ExitStack() as undo:
            undo.callback(ahead.node.release)
            for time in range(ahead.time + TICK, WARM_UP + 1, TICK)[:ticks]:
                ahead.node.evaluate(time)
                ahead.node.tick(time)
                ahead.time = time
            undo.pop_all()
        self._ahead[scene] = ahead

    def make_ready(self, cue: Cue, scene: Scene, is_skipped: bool) -> None:
        """Builds and warms up a scene at once. One that time only skips over need not be warm."""
        if not self.is_ready(cue, scene) and not self.is_built(scene):
            run_to_end(self.build(scene))
        if not self.is_ready(cue, scene) and not is_skipped:
            self.warm_up(scene)

    def cut(self, cue: Cue, scene: Scene, time: int) -> None:
        """Brings on a scene that has been made ready."""
        node = next((entrance.node for entrance in self.entrances if entrance.number == cue.number), None)
        if cue.scene:  # a new scene takes that number, and whatever had it can only fade out
            self.forget(cue.number)
        elif node is self.current:
            return
        if cue.scene or not node:  # otherwise it is still fading out, and runs on
            has_run = cue.number in self._paused
            off_screen = self._paused.pop(cue.number) if has_run else self._ahead.pop(scene)
            node = off_screen.node
            node.resume(off_screen.time, time, self._inherited.signals)
            if not has_run or cue.number in self._to_rewind:
                node.start_clocks(time, only_footage=has_run)
            self._to_rewind.discard(cue.number)
        length = round((cue.fade or 0) * SECOND)
        way = cue.transition or CROSS_FADE
        self.entrances.append(Entrance(cue.number, node, time, length, way, cue.toward, self._crossfader))
        self.end_fades(time)

    def follow_crossfader(self, place: float) -> None:
        """Moves the newest scene's fade. Older fades stay where the crossfader left them."""
        self._crossfader = self.entrances[-1].crossfader = place

    def forget(self, number: int, scene: Scene | None = None) -> None:
        """Frees a number: its node fades out or is released, as is any that was built ahead for `scene`."""
        for entrance in self.entrances:
            entrance.number = None if entrance.number == number else entrance.number
        ahead = self._ahead.pop(scene, None) if scene else None
        for dropped in filter(None, (self._paused.pop(number, None), ahead)):
            dropped.node.release()

    def renumber(self, numbers: Mapping[int, int]) -> None:
        """`numbers` maps old scene numbers to new ones. A scene that it leaves out is forgotten."""
        for number in {*self._paused, *filter(None, self.on_screen.values())} - numbers.keys():
            self.forget(number)
        for entrance in self.entrances:
            entrance.number = entrance.number and numbers[entrance.number]
        self._paused = {numbers[number]: paused for number, paused in self._paused.items()}
        self._to_rewind = {numbers[number] for number in self._to_rewind & numbers.keys()}

    def end_fades(self, time: int) -> None:
        """Pauses the scenes that a later one now covers."""
        on = self.entrances
        covering = max(
            index for index, entrance in enumerate(on) if not index or entrance.progress(time) == 1
        )
        first = max(covering, len(on) - 1 - _MOST_FADES)
        gone, self.entrances = {entrance.node: entrance.number for entrance in on[:first]}, on[first:]
        for node, number in gone.items():
            if node in self.on_screen:
                continue
            if number:
                node.rest()
                self._paused[number] = _OffScreen(node, time)
            else:
                node.release()
        while len(self._paused) > limits.PAUSED_SCENES:
            self._paused.pop(next(iter(self._paused))).node.release()
        if gone:
            _give_back_freed_memory()

    def rewind(self, origin: int, first: int | None) -> None:
        """Restarts footage for a show whose clock is back at 0 at `origin`, and scene `first` if it is on."""
        self._to_rewind = {*self._paused, *filter(None, self.on_screen.values())}
        for node in (node for node, number in self.on_screen.items() if number == first):
            node.resume(origin, origin, self._inherited.signals)
            node.start_clocks(origin, only_footage=True)

    def prepare(
        self, scenes: Mapping[int, Scene], time: int, saved: frozenset[Path], undo: ExitStack
    ) -> list[Commit]:
        """Prepares every running scene for new values or saved files. A save drops those built ahead."""
        places = {number: (paused.node, paused.time) for number, paused in self._paused.items()}
        places |= {entrance.number: (entrance.node, time) for entrance in self.entrances if entrance.number}
        commits = [node.prepare(scenes[number], at, saved, undo) for number, (node, at) in places.items()]
        return [*commits, self._drop_ahead] if saved else commits

    def _drop_ahead(self) -> None:
        while self._ahead:
            self._ahead.popitem()[1].node.release()

    def follow_sound(self) -> None:
        self._silence.has_sound = self._inherited.signals.has_sound
        for node in self:
            node.follow_sound()

    def release(self) -> None:
        for node in self:
            node.release()
