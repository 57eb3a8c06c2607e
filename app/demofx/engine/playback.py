"""A take as an image: it has a player of its own, and plays as it was recorded."""

from functools import partial

from demofx.core.events import Pointer
from demofx.core.look import Look
from demofx.core.scene import Library
from demofx.core.show import Show
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Light, Picture
from demofx.engine.node import Node
from demofx.engine.player import Player


class Playback(Effect):
    feedback = True

    def __init__(self, show: Show, library: Library, env: Environment) -> None:
        super().__init__(env)
        self._node = Node(show.scene, env.gpu.shader, env.conditions, 0, transparent=env.transparent)
        self._player = Player(show.scene, library, self._node, env.conditions)
        self._player.schedule(show.events)

    def _advance_to(self, time: int) -> None:
        elapsed = self.conditions.elapsed
        self._player.advance_to(time)
        self.conditions.elapsed = elapsed

    def point(self, pointer: Pointer, time: int) -> None:
        self._advance_to(time)
        self._player.send(pointer=pointer)

    def tick(self, time: int) -> None:
        self._advance_to(time)

    def draw(self, time: int) -> Picture | Light:
        self._advance_to(time)
        return self._node.draw(time)

    def release(self) -> None:
        self._node.release()


def playback_look(show: Show, library: Library) -> Look:
    return Look(str(show.file), "A take", (), partial(Playback, show, library))
