"""What the studio's own effects, such as video and text, may read beyond the core's Environment."""

from dataclasses import dataclass
from typing import Protocol, cast

from demofx.core.effect.effect import Effect, Environment
from demofx.core.effect.frames import DisplayFrame
from demofx.studio.engine.loader import Loader, SceneRequest
from demofx.studio.show.modulation import Modulation


class Reveals(Protocol):
    """Brings layers and captions on and off; see transitions.py."""

    def build(self, path: str) -> object: ...

    def reveal(self, path: str, layer: DisplayFrame, come: float, gone: float) -> DisplayFrame: ...


@dataclass(kw_only=True)
class SceneEnvironment(Environment):
    loader: Loader
    modulation: Modulation
    reveals: Reveals | None

    @property
    def request(self) -> SceneRequest:
        return cast(SceneRequest, self.resources.request)

    @property
    def caption_time(self) -> int | None:
        """The track's time, or with no track the show's. A scene that is warming up has none."""
        origin = self.modulation.signals.caption_origin
        return None if origin is None else self.time + self.modulation.began - origin


class SceneEffect(Effect):
    """An effect that runs only in a scene."""

    env: SceneEnvironment
    keeps_colours = True

    def rest(self) -> None:
        """Frees what is quick to make again, since its scene has gone off screen."""
