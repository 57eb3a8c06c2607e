"""A player and a mixer, joined: a show goes in, and pictures come out."""

from demofx.core.scene import Library
from demofx.core.show import Show
from demofx.core.signals import Signals
from demofx.core.sound import Sound
from demofx.effects.effect import Conditions
from demofx.effects.picture import Drawn
from demofx.engine.compositing import dimmed
from demofx.engine.mixer import Mixer
from demofx.engine.player import Player
from demofx.gl.gpu import Gpu


class Engine:
    def __init__(
        self,
        show: Show,
        library: Library,
        gpu: Gpu,
        conditions: Conditions,
        transparent: bool,
        sound: Sound | None,
    ) -> None:
        self._gpu = gpu
        conditions.signals = Signals(show.desk.values, has_sound=bool(sound))
        self.mixer = Mixer(show, library, gpu, conditions, transparent)
        self.player = Player(show, library, self.mixer, conditions, sound)

    def draw(self) -> Drawn:
        player = self.player
        player.desk.preview(player.time)
        level = player.desk.values["master"] * (not player.desk.values["blackout"])
        return dimmed(self._gpu, self.mixer.draw(player.time), level)

    def release(self) -> None:
        self.mixer.release()
