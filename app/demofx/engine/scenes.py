"""The one owner of a show's running scenes.

    built → warm → on → fading out → paused → on again, or released

A scene's feedback has run for WARM_UP, in silence, when it first comes on, and all else in it has waited.
Doing that ahead only saves time: the picture is the same without it.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from demofx.core import limits
from demofx.core.clock import SECOND, TICK
from demofx.core.events import Cue
from demofx.core.layers import CROSS_FADE
from demofx.core.scene import Scene
from demofx.core.show_params import SHOW_SCHEMA
from demofx.core.signals import Signals
from demofx.engine import output
from demofx.engine.node import Commit, Node, Surroundings
from demofx.gl.targets import Steps, run_to_end

WARM_UP = 3 * SECOND
_MOST_BUILT_AHEAD = 14
_MOST_FADES = 3  # at once


@dataclass
class _OffScreen:
    node: Node
    time: int  # that it has got to


@dataclass
class Entrance:
    number: int | None  # None once another scene has taken its number
    node: Node
    began: int = 0
    length: int = 0
    transition: str = CROSS_FADE
    toward: int | None = None  # as its cue's
    crossfader: float = 0

    def progress(self, time: int) -> float:
        if self.toward is not None:
            return self.crossfader if self.toward else 1 - self.crossfader
        return min((time - self.began) / self.length, 1) if self.length else 1


class SceneManager:
    def __init__(self, around: Surroundings, number: int, scene: Scene, position: int, time: int) -> None:
        """It opens on that scene, which has been on for `position` flicks."""
        self._around = around
        # What is heard while a scene warms up must not matter, since that happens at no set time.
        self._silence = Signals(SHOW_SCHEMA.defaults, around.signals.has_sound)
        first = Node(scene, replace(around, entered=-position), time)
        first.start_clocks(-position, only_footage=True)
        self.entrances = [Entrance(number, first)]  # of those on screen, the oldest first
        self._ahead: dict[Scene, _OffScreen] = {}  # that have never been on, the longest untouched first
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
        yield from (one.node for one in (*self._paused.values(), *self._ahead.values()))

    def is_built(self, scene: Scene | None) -> bool:
        return scene in self._ahead

    def is_ready(self, cue: Cue, scene: Scene) -> bool:
        """Whether it can come on with no work."""
        if not cue.scene and cue.number in (*self._paused, *self.on_screen.values()):
            return True
        ahead = self._ahead.get(scene)
        return bool(ahead and (ahead.time >= WARM_UP or not ahead.node.needs_warming))

    def build(self, scene: Scene) -> Steps:
        """It draws each part once, since a driver may finish compiling only then."""
        node = Node(scene, replace(self._around, signals=self._silence, entered=WARM_UP))
        with ExitStack() as undo:
            undo.callback(node.release)
            node.start_clocks(WARM_UP)
            for part in node.parts.values():
                yield
                part.image(0)
            yield
            yield from output.compile_fade(node.gpu, node.draw(0))
            node.rest()
            if scene not in self._ahead:  # between two steps, a cue may have needed it at once
                self._ahead[scene] = _OffScreen(node, 0)
                undo.pop_all()
        if len(self._ahead) > _MOST_BUILT_AHEAD:
            self._ahead.pop(next(iter(self._ahead))).node.release()

    def warm_up(self, scene: Scene, ticks: int = WARM_UP // TICK) -> None:
        """Runs at most so many ticks of one that is built."""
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
        """All at once. A change that time only skips over needs its scene built, but not warm."""
        if not self.is_ready(cue, scene) and not self.is_built(scene):
            run_to_end(self.build(scene))
        if not self.is_ready(cue, scene) and not is_skipped:
            self.warm_up(scene)

    def cut(self, cue: Cue, scene: Scene, time: int) -> None:
        """To one that has been made ready."""
        node = next((one.node for one in self.entrances if one.number == cue.number), None)
        if cue.scene:  # a new scene takes that number, and whatever had it can only fade out
            self.forget(cue.number)
        elif node is self.current:
            return
        if cue.scene or not node:  # otherwise it is still fading out, and runs on
            has_run = cue.number in self._paused
            off_screen = self._paused.pop(cue.number) if has_run else self._ahead.pop(scene)
            node = off_screen.node
            node.resume(off_screen.time, time, self._around.signals)
            if not has_run or cue.number in self._to_rewind:
                node.start_clocks(time, only_footage=has_run)
            self._to_rewind.discard(cue.number)
        length = round((cue.fade or 0) * SECOND)
        way = cue.transition or CROSS_FADE
        self.entrances.append(Entrance(cue.number, node, time, length, way, cue.toward, self._crossfader))
        self.end_fades(time)

    def follow_crossfader(self, place: float) -> None:
        """A scene that another is coming on over stays as far on as it was."""
        self._crossfader = self.entrances[-1].crossfader = place

    def forget(self, number: int, scene: Scene | None = None) -> None:
        """Whatever has that number can only fade out. What was built ahead for `scene` goes too."""
        for entrance in self.entrances:
            entrance.number = None if entrance.number == number else entrance.number
        ahead = self._ahead.pop(scene, None) if scene else None
        for dropped in filter(None, (self._paused.pop(number, None), ahead)):
            dropped.node.release()

    def renumber(self, numbers: Mapping[int, int]) -> None:
        """From old to new. Those that are left out are forgotten."""
        for number in {*self._paused, *filter(None, self.on_screen.values())} - numbers.keys():
            self.forget(number)
        for entrance in self.entrances:
            entrance.number = entrance.number and numbers[entrance.number]
        self._paused = {numbers[number]: one for number, one in self._paused.items()}
        self._to_rewind = {numbers[number] for number in self._to_rewind & numbers.keys()}

    def end_fades(self, time: int) -> None:
        """Pauses the scenes that a later one now covers."""
        on = self.entrances
        covering = max(index for index, one in enumerate(on) if not index or one.progress(time) == 1)
        first = max(covering, len(on) - 1 - _MOST_FADES)
        gone, self.entrances = {one.node: one.number for one in on[:first]}, on[first:]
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

    def rewind(self, origin: int, first: int | None) -> None:
        """The show's clock was at 0 at `origin`. Scene `first` starts again if it is on already."""
        self._to_rewind = {*self._paused, *filter(None, self.on_screen.values())}
        for node in (node for node, number in self.on_screen.items() if number == first):
            node.resume(origin, origin, self._around.signals)
            node.start_clocks(origin, only_footage=True)

    def prepare(
        self, scenes: Mapping[int, Scene], time: int, saved: frozenset[Path], undo: ExitStack
    ) -> list[Commit]:
        """For scenes that have changed, or whose files were saved. Those built ahead are built again."""
        places = {number: (one.node, one.time) for number, one in self._paused.items()}
        places |= {one.number: (one.node, time) for one in self.entrances if one.number}
        commits = [node.prepare(scenes[number], at, saved, undo) for number, (node, at) in places.items()]
        return [*commits, self._drop_ahead] if saved else commits

    def _drop_ahead(self) -> None:
        while self._ahead:
            self._ahead.popitem()[1].node.release()

    def follow_sound(self) -> None:
        self._silence.has_sound = self._around.signals.has_sound
        for node in self:
            node.follow_sound()

    def release(self) -> None:
        for node in self:
            node.release()
