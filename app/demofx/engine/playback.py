"""A take or a show as an image: it has an engine of its own, and plays as it was made, without its sound."""

from dataclasses import replace
from functools import partial

from demofx.core.events import Pointer
from demofx.core.look import PLAYBACK, Look
from demofx.core.scene import Library
from demofx.core.show import Show
from demofx.effects.effect import Effect, Environment
from demofx.effects.picture import Drawn
from demofx.engine.engine import Engine


class Playback(Effect):
    feedback = True

    def __init__(self, show: Show, library: Library, env: Environment) -> None:
        super().__init__(env)
        self._inner = replace(env.conditions)
        self._engine = Engine(show, library, env.gpu, self._inner, env.transparent, None)

    def tick(self, time: int) -> None:
        inner, outer, player = self._inner, self.conditions, self._engine.player
        inner.size, inner.output_size, inner.quality = outer.size, outer.output_size, outer.quality
        player.advance_to(max(time, player.time))

    def point(self, pointer: Pointer, time: int) -> None:
        self.tick(time)
        self._engine.player.send(pointer=pointer)

    def draw(self, time: int) -> Drawn:
        self.tick(time)
        return self._engine.draw()

    def release(self) -> None:
        self._engine.release()


def playback_look(show: Show, library: Library) -> Look:
    return Look(str(show.file), "A take or a show", (), partial(Playback, show, library), PLAYBACK)
