"""Makes one picture of all that is on screen: the scenes, the fades between them, and the show's layers."""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from demofx.core.effect.frames import Frame
from demofx.core.effect.inputs import Key, Pointer
from demofx.studio.engine.compositor import cross_faded, dimmed
from demofx.studio.engine.node import Group, Inherited, Node
from demofx.studio.engine.pointers import HeldPointers
from demofx.studio.engine.scenes import SceneManager
from demofx.studio.engine.transitions import Transitions
from demofx.studio.show.events import Cue
from demofx.studio.show.layers import BUILT_IN_TRANSITIONS, CROSS_FADE, PLACEMENT
from demofx.studio.show.scene import Library, Scene
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import PREFIX

# In a built-in transition, the less of a scene shows, the fewer pixels it is drawn with.
_LEAST_AREA = 0.15  # of the picture's, for a scene that is all but gone
_SIDE_STEPS = 16  # so that its buffers are made again only a few times


def _side_for(presence: float) -> float:
    """The share of each side to draw. `presence` is 0 for a scene that is gone, and 1 for a whole one."""
    return round(math.sqrt(_LEAST_AREA + (1 - _LEAST_AREA) * presence) * _SIDE_STEPS) / _SIDE_STEPS


class Mixer:
    def __init__(self, show: Show, library: Library, inherited: Inherited, time: int) -> None:
        # Layers have transitions of their own, since one may be revealed over what the same shader just drew.
        self.transitions, self.reveals = Transitions(library, inherited), Transitions(library, inherited)
        inherited.reveals = self.reveals
        self._held = HeldPointers()
        self.is_waiting_for_a_cut = False  # nobody will see the scenes until then, so they need not run
        with ExitStack() as undo:
            undo.callback(self.reveals.release)
            self.scenes = SceneManager(
                replace(inherited, takes_palette=True), show.current, show.scene, show.scene_position, time
            )
            undo.callback(self.scenes.release)
            self.overlay = Group(replace(inherited, entered=-show.position), time)
            self.overlay.prepare_parts(show.parameters, time, frozenset(), undo)()
            undo.pop_all()
        self.overlay.start_clocks(-show.position, only_footage=True)

    @property
    def _on_screen(self) -> list[Group]:
        return [self.overlay] if self.is_waiting_for_a_cut else [*self.scenes.on_screen, self.overlay]

    def walk(self) -> Iterator[tuple[str, Node]]:
        """Every part of the scene that is on and of the show's layers, by the start of its addresses."""
        yield from self.scenes.current.walk()
        for name, layer in self.overlay.parts.items():
            yield from layer.walk(f"{PREFIX}{name}." if name in self.scenes.current.parts else f"{name}.")

    def node_at(self, address: str) -> Node:
        """The innermost node that a full address leads into. That of a placement is its layer's."""
        names = address.removeprefix(PREFIX).split(".")[:-1]
        node = self.overlay.parts[names.pop(0)] if address.startswith(PREFIX) else self.scenes.current
        for name in names:
            if not (name == PLACEMENT and node.placement):
                node = node.parts[name]
        return node

    @property
    def nodes(self) -> list[Node]:
        """Every outermost node, whether it is on screen or not."""
        return [*self.scenes, *self.overlay.parts.values(), *self._transition_nodes]

    @property
    def _transition_nodes(self) -> list[Node]:
        return [*self.transitions.nodes.values(), *self.reveals.nodes.values()]

    @property
    def is_fading(self) -> bool:
        return len(self.scenes.entrances) > 1

    @property
    def needs_ticks(self) -> bool:
        return self.is_fading or any(group.needs_ticks for group in self._on_screen)

    def follow(self, show: Show, time: int, saved: frozenset[Path] = frozenset()) -> None:
        """Applies changed scenes and saved files: all of it, or nothing if any of it fails."""
        for path in {show.parameters.values["transition"], *self.transitions.nodes} - {CROSS_FADE}:
            self.transitions.build(path, saved)
        for path in list(self.reveals.nodes):
            self.reveals.build(path, saved)
        with ExitStack() as undo:
            commits = self.scenes.prepare(show.scenes, time, saved, undo)
            shown = [(name, node.scene) for name, node in self.overlay.parts.items()]
            if saved or list(show.parameters.parts.items()) != shown:
                commits.append(self.overlay.prepare_parts(show.parameters, time, saved, undo))
            undo.pop_all()
        for commit in commits:
            commit()

    def cut(self, cue: Cue, scene: Scene, time: int, is_skipped: bool = False) -> None:
        """Brings a scene on. The one that leaves is told that every pointer has been let go."""
        if not self.transitions.is_built(cue.transition):
            self.transitions.build(str(cue.transition))
        self.scenes.make_ready(cue, scene, is_skipped)
        for pointer in self._held:
            self.scenes.current.point(pointer._replace(down=False), time)
        self.scenes.cut(cue, scene, time)
        self.is_waiting_for_a_cut = False

    def rewind(self, origin: int, first: int | None, time: int) -> None:
        """Call this when the show's clock is put back, so that its 0 is the player's `origin`."""
        self.scenes.rewind(origin, first)
        self.overlay.resume(origin, origin, self.overlay.inherited.signals)
        self.overlay.start_clocks(origin, only_footage=True)
        self.evaluate(time)

    def follow_sound(self) -> None:
        self.scenes.follow_sound()
        for group in (self.overlay, *self._transition_nodes):
            group.follow_sound()

    def point(self, pointer: Pointer, time: int) -> None:
        if oldest := self._held.crowded_out_by(pointer):
            self.point(oldest, time)
        self._held.follow(pointer)
        self.scenes.current.point(pointer, time)
        self.overlay.point(pointer, time)

    def press(self, key: Key, time: int) -> None:
        self.scenes.current.press(key, time)
        self.overlay.press(key, time)

    def evaluate(self, time: int) -> None:
        for group in self._on_screen:
            group.evaluate(time)

    def tick(self, time: int) -> None:
        for group in self._on_screen:
            group.tick(time)
        if self.is_fading:
            self.scenes.end_fades(time)

    def draw(self, time: int, level: float) -> Frame:
        """The scenes from the oldest to the newest, then the show's layers, then the master `level`."""
        oldest, *others = self.scenes.entrances
        is_torn = bool(others) and others[0].transition in BUILT_IN_TRANSITIONS
        frame = (
            oldest.node.draw_smaller(time, _side_for(1 - others[0].progress(time)))
            if is_torn
            else oldest.node.draw(time)
        )
        for index, entrance in enumerate(others):
            progress = entrance.progress(time)
            arriving = entrance.node.draw_smaller(time, _side_for(progress) if is_torn and not index else 1)
            if entrance.transition == CROSS_FADE or index:  # a change amid a transition is a plain fade
                frame = cross_faded(self.overlay.gpu, frame, arriving, progress, f"fade {index}")
            else:
                frame = self.transitions.draw(
                    entrance.transition, frame, arriving, progress, time - entrance.began
                )
        for on_top in (False, True) if self.overlay.layers else ():
            frame = self.overlay.with_layers(frame, time, on_top)
        return frame if level == 1 else dimmed(self.overlay.gpu, frame, level)

    def release(self) -> None:
        self.scenes.release()
        for owned in (self.overlay, self.transitions, self.reveals):
            owned.release()
