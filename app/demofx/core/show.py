"""All that decides a picture but the time: what a preset, a take or a command line opens."""

from dataclasses import dataclass
from pathlib import Path

from demofx.core.events import Event
from demofx.core.scene import Scene
from demofx.core.sizes import Size


@dataclass(frozen=True)
class Show:
    scene: Scene
    size: Size | None = None
    events: tuple[Event, ...] = ()
    file: Path | None = None

    @property
    def length(self) -> int:
        return self.events[-1].time if self.events else 0
