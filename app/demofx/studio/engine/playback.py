"""A take or a show as an image: it has a player of its own, and plays as it was made, without its sound."""

from dataclasses import replace
from functools import partial

from demofx.core.clock import TICK
from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import Frame
from demofx.core.effect.inputs import Pointer
from demofx.core.effect.loading import Assets
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.player import Player
from demofx.studio.engine.scenes import WARM_UP
from demofx.studio.show.scene import PLAYBACK, Library
from demofx.studio.show.show import Show


class Playback(SceneEffect):
    keeps_colours = False
    feedback = is_footage = takes_many_pointers = True

    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        show, library = env.resources.data
        show = replace(show, length=show.length_in_silence)
        self._open = partial(
            Player, show, library, env.loader, env.conditions, env.transparent, lambda _: None
        )
        self._player = self._open()

    def tick(self, time: int) -> None:
        time = max(time, 0)
        if time < self._player.time:  # the show round it has started again
            finished, self._player = self._player, self._open()
            finished.release()
        self._player.advance_to(time, WARM_UP // TICK)

    def point(self, pointer: Pointer, time: int) -> None:
        self.tick(time)
        self._player.send(pointer=pointer)

    def draw(self, time: int) -> Frame:
        self.tick(time)
        return self._player.draw()

    def release(self) -> None:
        self._player.release()


def playback_definition(show: Show, library: Library) -> Definition:
    return Definition(
        (),
        effect=str(show.file),
        summary="A take or a show",
        load=lambda _: Assets(Playback, data=(show, library)),
        look=PLAYBACK,
        plays=(show.scene, show.parameters),
    )
