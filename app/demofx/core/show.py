"""All that decides a picture but the time: what a preset, a show, a take or a command line opens."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from demofx.core import desk
from demofx.core.errors import InputError, located
from demofx.core.events import Cue, Event
from demofx.core.params import Param, Values
from demofx.core.scene import Library, Scene
from demofx.core.sizes import Size


@dataclass(frozen=True)
class Show:
    scenes: Mapping[int, Scene]  # by number, from 1
    current: int = 1
    cues: Mapping[int, Cue] = field(default_factory=dict)  # how those come in that have a way of their own
    names: Mapping[int, str] = field(default_factory=dict)
    desk: Scene = field(default_factory=lambda: Scene(desk.DESK, desk.DESK.defaults))
    audio: str | None = None  # the path of a track, or the name of an input
    size: Size | None = None
    events: tuple[Event, ...] = ()
    length: int = 0  # flicks, if it has a length of its own
    is_take: bool = False
    file: Path | None = None

    @classmethod
    def of(cls, scene: Scene, **more: Any) -> "Show":
        return cls({1: scene}, **more)

    @property
    def scene(self) -> Scene:
        return self.scenes[self.current]

    @property
    def changes_scene(self) -> bool:
        return len(self.scenes) > 1 or any(event.cue for event in self.events)

    def size_or(self, default: Size) -> Size:
        """Its own, or else that of the canvas of the look that is on."""
        canvas = self.scene.look.canvas
        return self.size or (canvas(self.scene.values) if canvas else default)

    def with_scene(self, scene: Scene) -> "Show":
        return replace(self, scenes={**self.scenes, self.current: scene})

    def find(self, address: str) -> tuple[Scene, Param]:
        if address.startswith(desk.PREFIX):
            return self.desk.find(address.removeprefix(desk.PREFIX))
        return self.scene.find(address)

    def changed(self, given: Mapping[str, object], library: Library, within: tuple[str, ...] = ()) -> "Show":
        """Addresses are those of the scene that is on, or of the desk."""
        own: Values = {
            at.removeprefix(desk.PREFIX): one for at, one in given.items() if at.startswith(desk.PREFIX)
        }
        rest = {address: value for address, value in given.items() if not address.startswith(desk.PREFIX)}
        show = self.with_scene(self.scene.changed(rest, library, within)) if rest else self
        with located("show"):
            show = replace(show, desk=self.desk.changed(own, library)) if own else show
            if "beat" in show.desk.motions:
                raise InputError("beat counts by itself, and takes no keys or formula; move show.bpm")
        return show

    def desk_changes_from(self, other: "Show") -> Values:
        return {desk.PREFIX + name: value for name, value in self.desk.changes_from(other.desk).items()}

    def cued(self, cue: Cue, show_values: Values | None = None) -> tuple["Show", Cue]:
        """With that scene on, and the cue's fade and transition filled in, from the bases unless given."""
        if not cue.scene and cue.number not in self.scenes:
            raise InputError(f"there is no scene {cue.number}; there are {len(self.scenes)}")
        own, usual = self.cues.get(cue.number, cue), show_values or self.desk.values
        fade = next(one for one in (cue.fade, own.fade, usual["fade"]) if one is not None)
        cue = cue._replace(fade=fade, transition=cue.transition or own.transition or usual["transition"])
        show = replace(self, current=cue.number)
        return show.with_scene(cue.scene) if cue.scene else show, cue
