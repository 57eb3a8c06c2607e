"""All that decides a picture but the time: what a preset, a show, a take or a command line opens."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from demofx.core.effect.params import Param, Values
from demofx.core.errors import InputError, located
from demofx.core.sizes import Size
from demofx.studio.show import show_params
from demofx.studio.show.events import Cue, Event, Music
from demofx.studio.show.layers import FILTERS, Entry
from demofx.studio.show.names import scene_name
from demofx.studio.show.scene import PRESET, STACKS, Library, Orphan, Scene, ValueSet
from demofx.studio.show.setting import STILL


@dataclass(frozen=True)
class Show:
    scenes: Mapping[int, Scene]  # by number, from 1
    current: int = 1
    cues: Mapping[int, Cue] = field(default_factory=dict)  # how those come in that have a way of their own
    names: Mapping[int, str] = field(default_factory=dict)
    presets: Mapping[int, str] = field(default_factory=dict)  # of the scenes whose tables name one
    parameters: ValueSet = field(default_factory=lambda: ValueSet.at_defaults(show_params.SHOW_SCHEMA))
    audio: str | None = None  # the path of a track, or the name of an input
    size: Size | None = None
    events: tuple[Event, ...] = ()
    start: int = 0  # flicks on its own clock, from which it is played and rendered
    length: int = 0  # flicks on that clock at which it ends, if it has a length of its own
    loops: bool = False
    first: int | None = None  # the scene that it starts on, if that is not the one that is on
    # How far these have got when it opens, in flicks: its own clock, its scene's, and its track.
    position: int = 0
    scene_position: int = 0
    audio_start: int = 0
    is_take: bool = False
    file: Path | None = None

    @classmethod
    def of(cls, scene: Scene, **more: Any) -> "Show":
        return cls({1: scene}, **more)

    @property
    def scene(self) -> Scene:
        return self.scenes[self.current]

    def name_of(self, number: int) -> str:
        return self.names.get(number) or scene_name(self.scenes[number].title)

    @cached_property
    def times(self) -> dict[int, int]:
        """When each timed scene first comes on, in flicks. The opening one is at 0, if that needs saying."""
        times = {event.cue.number: event.time for event in reversed(self.events) if event.cue}
        opening = self.first or self.current
        return {opening: 0} | times if times or opening != 1 else {}

    @property
    def changes_scene(self) -> bool:
        return len(self.scenes) > 1 or any(event.cue for event in self.events)

    @property
    def is_one_scene(self) -> bool:
        """Whether its scene alone gives its picture."""
        return not (self.events or self.parameters.parts)

    @property
    def length_in_silence(self) -> int:
        """The show's length with no track.

        Unless it has its own, the last scene lasts as long as the average one.
        """
        count = len(self.events)
        return self.length or (self.events[-1].time * (count + 1) // count if count else 0)

    @property
    def track_lead(self) -> int:
        """How far into its track it is when its own clock is at 0, in flicks."""
        return max(self.audio_start - self.position, 0)

    @cached_property
    def goes_dark_at(self) -> int | None:
        """When keyframes begin to take its picture to black for good, in flicks on its own clock."""
        starts = []
        for name, dark in (("master", 0), ("blackout", True)):
            keyframes = self.parameters.motions.get(name, STILL).keyframes
            if keyframes and keyframes[-1].value == dark:
                starts += [keyframe.time for keyframe in keyframes if keyframe.value != dark][-1:]
        return min(starts, default=None)

    def music_until(self, end: int) -> list[tuple[int, Music]]:
        """Each track that it plays, and when that begins."""
        repeats = self.loops and self.length > self.start and self.audio
        laps = range(self.length, end, self.length - self.start) if repeats else ()
        changes = [(event.time, event.music) for event in self.events if event.music]
        return [
            (0, Music(self.audio, self.audio_start)),
            *((lap, Music(self.audio, self.track_lead + self.start)) for lap in laps),
            *changes,
        ]

    def size_or(self, default: Size) -> Size:
        """The show's own size, or else that of the canvas of the look that is on, or else the default."""
        canvas = self.scene.definition.canvas
        return self.size or (canvas(self.scene.values) if canvas else default)

    def with_scene(self, scene: Scene) -> "Show":
        return replace(self, scenes={**self.scenes, self.current: scene})

    def full_address(self, address: str) -> str:
        """A layer of the show's own can be named without `show.`, unless the scene has one of that name."""
        head = address.partition(".")[0]
        is_the_shows = head in self.parameters.parts and head not in self.scene.parts
        is_the_shows &= address not in self.scene.definition.params and address != PRESET.name
        return show_params.PREFIX + address if is_the_shows else address

    def with_full_addresses(self, given: Mapping[str, Any]) -> Values:
        """As `full_address` for each. A layer that these values add to the scene counts as its own."""
        stacks = (given[name] for name in STACKS if isinstance(given.get(name), list | tuple))
        added = {entry.name for entries in stacks for entry in entries if isinstance(entry, Entry)}
        return {
            at if at.partition(".")[0] in added else self.full_address(at): value
            for at, value in given.items()
        }

    def find(self, address: str) -> tuple[ValueSet, Param]:
        address = self.full_address(address)
        if address.startswith(show_params.PREFIX):
            return self.parameters.find(address.removeprefix(show_params.PREFIX))
        return self.scene.find(address)

    def changed(self, given: Mapping[str, object], library: Library) -> "Show":
        """Addresses are those of the scene that is on, or the show's own."""
        if show_params.SHOW_LAYERS in given and len(given) > 1:  # the others may name its layers
            rest = {address: value for address, value in given.items() if address != show_params.SHOW_LAYERS}
            return self.changed({show_params.SHOW_LAYERS: given[show_params.SHOW_LAYERS]}, library).changed(
                rest, library
            )
        given = self.with_full_addresses(given)
        own: Values = {
            at.removeprefix(show_params.PREFIX): value
            for at, value in given.items()
            if at.startswith(show_params.PREFIX)
        }
        rest = {
            address: value for address, value in given.items() if not address.startswith(show_params.PREFIX)
        }
        show = self.with_scene(self.scene.changed(rest, library)) if rest else self
        with located("show"):
            show = replace(show, parameters=self.parameters.changed(own, library)) if own else show
            if "palette" in own:  # an image that cannot be read is refused now, and not in the middle
                keyframes = show.parameters.motions.get("palette", STILL).keyframes
                with located("palette"):
                    for value in {show.parameters.values["palette"], *(each.value for each in keyframes)}:
                        library.colours_of(value)
            if "beat" in show.parameters.motions:
                raise InputError("beat counts by itself, and takes no keyframes or formula; move show.bpm")
            if show.parameters.stacks[FILTERS]:
                raise InputError("it has layers, but no filters; give those to its scenes")
        return show

    @property
    def fired(self) -> frozenset[str]:
        return self.scene.fired

    def with_fired(self, triggers: frozenset[str]) -> "Show":
        return self.with_scene(self.scene.with_fired(triggers))

    def with_orphan(self, address: str, orphan: Orphan) -> "Show | None":
        """As ValueSet.with_orphan, for an address of the scene that is on or of the show."""
        address = self.full_address(address)
        if address.startswith(show_params.PREFIX):
            changed = self.parameters.with_orphan(address.removeprefix(show_params.PREFIX), orphan)
            return replace(self, parameters=changed) if changed else None
        changed = self.scene.with_orphan(address, orphan)
        return self.with_scene(changed) if changed else None

    @property
    def orphans(self) -> list[Orphan]:
        parts = (part for scene in (*self.scenes.values(), self.parameters) for part in scene.nested())
        return [orphan for part in parts for orphan in part.orphans.values()]

    def parameter_changes_from(self, other: "Show") -> Values:
        return {
            show_params.PREFIX + name: value
            for name, value in self.parameters.changes_from(other.parameters).items()
        }

    def cued(self, cue: Cue, show_values: Values | None = None) -> tuple["Show", Cue]:
        """The show with that scene on, and the cue with its fade and transition filled in."""
        if not cue.scene and cue.number not in self.scenes:
            raise InputError(f"there is no scene {cue.number}; there are {len(self.scenes)}")
        own, usual = self.cues.get(cue.number, cue), show_values or self.parameters.values
        fade = next(seconds for seconds in (cue.fade, own.fade, usual["fade"]) if seconds is not None)
        cue = cue._replace(fade=fade, transition=cue.transition or own.transition or usual["transition"])
        show = replace(self, current=cue.number)
        return show.with_scene(cue.scene) if cue.scene else show, cue
