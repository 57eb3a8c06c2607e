"""A player and a mixer, joined: a show goes in, and pictures come out."""

from demofx.core.clock import SECOND
from demofx.core.keyframes import value_at
from demofx.core.scene import Library
from demofx.core.show import Show
from demofx.core.signals import Signals
from demofx.core.sound import OpenSound
from demofx.effects.effect import Conditions
from demofx.effects.frames import DisplayFrame, Frame
from demofx.effects.loader import Loader
from demofx.engine.mixer import Mixer
from demofx.engine.node import Surroundings
from demofx.engine.output import dimmed
from demofx.engine.player import Player

LEAD_IN = 6 * SECOND  # by then feedback has filled the picture


class Engine:
    def __init__(
        self,
        show: Show,
        library: Library,
        loader: Loader,
        conditions: Conditions,
        transparent: bool,
        open_sound: OpenSound,
        loop: range | None = None,
    ) -> None:
        """With a `loop`, it starts before time 0, so that there are frames to lead up to that."""
        sound, time = open_sound(show.audio), -LEAD_IN if loop and loop.start < LEAD_IN else 0
        signals = Signals(show.parameters.values, has_sound=bool(sound))
        signals.loop, signals.elapsed = loop, 1
        self.around = Surroundings(loader, conditions, signals, transparent)
        self.mixer = Mixer(show, library, self.around, time)
        self.player = Player(show, library, self.mixer, signals, open_sound, time)

    def _level(self) -> float:
        modulation, show = self.player.show_modulation, self.player.show
        modulation.preview(self.player.time)
        values = modulation.values
        if values["endless"] and (end := show.goes_dark_at) is not None and self.player.position > end:
            values = values | {
                name: value_at(show.parameters.schema.params[name], motion.keyframes, end)
                for name, motion in show.parameters.motions.items()
                if motion.keyframes
            }
        return 0.0 if values["blackout"] else float(values["master"])

    def draw(self) -> Frame:
        return dimmed(self.mixer.overlay.gpu, self.mixer.draw(self.player.time), self._level())

    def draw_srgb(self) -> DisplayFrame | None:
        """The picture as straight sRGB, if it comes so and nothing is done to it."""
        is_untouched = self._level() == 1 and not self.mixer.is_fading and not self.mixer.overlay.parts
        return self.mixer.node.draw_srgb(self.player.time) if is_untouched else None

    @property
    def stages(self) -> list[Frame]:
        """What the scene's last frame was made of. With a fader moved, any of them could be the picture."""
        return self.mixer.node.compositor.stages

    def release(self) -> None:
        self.mixer.release()
