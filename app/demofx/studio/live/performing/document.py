"""The document: all that the user edits in the window, and that can be undone. It never changes in place.

The master, the blackout, the tempo and the transport are no part of it.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from demofx.core.errors import InputError
from demofx.studio.live.user_folders import own_preset
from demofx.studio.opening.library import presets_of
from demofx.studio.presets import name_of, preset_of, stacked_names
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.names import scene_name
from demofx.studio.show.scene import Scene, ValueSet
from demofx.studio.show.show import Show

# An edit changes one target: a slot, given by its id; the list of slots; or the show's layers and values.
Target = int | str
SET, SHOW = "set", "show"


@dataclass(frozen=True)
class Slot:
    """One scene of the set. Its number is its place in the document, and its id never changes."""

    source: str | None = None  # the effect or file to open it from; None if it is written in a show
    scene: Scene | None = None  # None until it is first needed
    own_name: str | None = None  # without one, its name follows its preset
    at: int | None = None  # flicks at which it comes on by itself; the set opens on the one at 0
    fade: float | None = None  # these two are the show's unless they are given
    transition: str | None = None
    # The layers and filters that the next preset will replace. None stands for all that its preset has.
    from_preset: frozenset[str] | None = None
    other_look: Scene | None = None  # its classic or HD twin, as that was left
    id: int = field(default_factory=count(1).__next__)

    @property
    def name(self) -> str:
        return self.own_name or (name_of(self.scene) if self.scene else scene_name(self.source or ""))

    @property
    def is_known(self) -> bool:
        """False for a scene that a take describes only as it comes on."""
        return bool(self.scene or self.source)

    @property
    def presets_parts(self) -> frozenset[str]:
        if self.from_preset is None and self.scene:
            return stacked_names(preset_of(self.scene))
        return self.from_preset or frozenset()

    def named(self, name: str | None) -> "Slot":
        """A name that the slot would have anyway goes on following its preset."""
        unnamed = replace(self, own_name=None)
        return unnamed if name == unnamed.name else replace(self, own_name=name)

    def with_scene_of(self, other: "Slot") -> "Slot":
        return replace(self, scene=other.scene, from_preset=other.from_preset, other_look=other.other_look)


@dataclass(frozen=True)
class Document:
    slots: tuple[Slot, ...]
    parameters: ValueSet  # the show's own layers and values

    @classmethod
    def of_show(cls, show: Show) -> "Document":
        """A take may skip a number, or describe a scene only later. Each of those gets an empty slot."""
        to_come = {
            event.cue.number: event.cue.scene for event in show.events if event.cue and event.cue.scene
        }
        times, slots = {} if show.is_take else show.times, []
        for number in range(1, max(*show.scenes, *to_come, 1) + 1):
            cue, scene, name = (
                show.cues.get(number, Cue(number)),
                show.scenes.get(number),
                show.names.get(number),
            )
            if not scene and number in to_come:
                name = name_of(to_come[number])
            if scene and number in show.presets:
                scene = replace(scene, file=presets_of(scene.definition.effect).get(show.presets[number]))
            elif (
                scene and name and not scene.file
            ):  # a show holds the values of the user's preset, not its file
                scene = replace(scene, file=own_preset(name, scene.definition.effect))
            slots.append(Slot(None, scene, None, times.get(number), cue.fade, cue.transition).named(name))
        return cls(tuple(slots), show.parameters)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """Each slot's number, from 1, by its id."""
        return {slot.id: number for number, slot in enumerate(self.slots, 1)}

    def __getitem__(self, slot_id: int) -> Slot:
        if slot_id not in self.numbers:
            raise InputError("that scene is no longer in the set")
        return self.slots[self.numbers[slot_id] - 1]

    def numbered(self, number: int) -> Slot:
        if not 1 <= number <= len(self.slots):
            raise InputError(f"there is no scene {number}; there are {len(self.slots)}")
        return self.slots[number - 1]

    def neighbour(self, number: int, step: int, broken: Container[int]) -> int:
        """The number of the next or the previous scene that can come on. `broken` holds ids."""
        places = ((number - 1 + step * away) % len(self.slots) for away in range(1, len(self.slots)))
        usable = (at + 1 for at in places if self.slots[at].is_known and self.slots[at].id not in broken)
        return next(usable, number)

    def with_slot(self, changed: Slot) -> "Document":
        return replace(self, slots=tuple(changed if slot.id == changed.id else slot for slot in self.slots))

    def with_scenes(self, scenes: Mapping[int, Scene]) -> "Document":
        """`scenes` are by number. A slot that they leave out has not been opened."""
        slots = (
            slot if slot.scene is scenes.get(number) else replace(slot, scene=scenes.get(number))
            for number, slot in enumerate(self.slots, 1)
        )
        return replace(self, slots=tuple(slots))

    def restored(self, earlier: "Document", target: Target) -> "Document":
        """This document with one target as it was in another. All else stays as it is now."""
        if isinstance(target, int):
            return self.with_slot(self[target].with_scene_of(earlier[target]))
        if target == SHOW:
            return replace(self, parameters=earlier.parameters)
        slots = (old.with_scene_of(self[old.id]) if old.id in self.numbers else old for old in earlier.slots)
        return replace(self, slots=tuple(slots))

    def as_show(self, opened: Show) -> Show:
        """The show of the slots that have been opened. Its track, length and size are those of `opened`."""
        numbered = list(enumerate(self.slots, 1))
        scenes = {number: slot.scene for number, slot in numbered if slot.scene}
        times = sorted((slot.at, number) for number, slot in numbered if slot.scene and slot.at is not None)
        return replace(
            opened,
            scenes=scenes,
            current=next((number for at, number in times if not at), min(scenes)),
            first=None,
            presets={},
            cues={number: Cue(number, None, slot.fade, slot.transition) for number, slot in numbered},
            names={number: slot.name for number, slot in numbered},
            events=tuple(Event(at, cue=Cue(number)) for at, number in times if at),
            parameters=self.parameters,
        )
