"""The order, names, times and transitions of the scenes in the window, and undoing a change of them."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from demofx.core.clock import flicks
from demofx.core.effect.params import finite
from demofx.core.errors import InputError, located, log
from demofx.core.paths import StrPath, locate
from demofx.studio import limits
from demofx.studio.files.preset import parse_cue
from demofx.studio.live.performing.bank import Bank, Slot, dated
from demofx.studio.live.performing.edits import MOST_UNDONE, renumbered
from demofx.studio.live.performing.session import Session
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import length_of_show
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.names import scene_name
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show


class Place(NamedTuple):
    slot: Slot
    number: int | None  # that it has now, unless it is new
    scene: Scene | None  # once it has been opened
    fade: float | None = None
    transition: str | None = None
    at: int | None = None  # flicks


class _Step(NamedTuple):
    """A change of the list, with what it takes to undo it."""

    what: str  # such as "moving gilded"
    bank: Bank
    before: list[Place]
    after: set[Slot]
    old_names: dict[Slot, str]
    edit_count: int  # the session's, at the time


def _seconds(typed: str) -> float:
    """Reads a time that is typed as 83.5 or 1:23.5."""
    minutes, _, seconds = typed.strip().rpartition(":")
    return 60 * finite(minutes or 0) + finite(seconds)


def _arrange(session: Session, show: Show, slots: list[Slot], numbers: dict[int, int]) -> None:
    """The same show, with other scenes, order or times. `numbers` are from old to new."""
    player = session.renderer.player
    if session.recorder and any(numbers.get(number) != number for number in session.bank.slots):
        raise InputError("a take knows scenes by their numbers; stop it before you change their order")
    if (on := session.show.current) not in numbers:
        heir = min(numbers, key=lambda number: (number < on, abs(number - on)))
        player.add_scene(heir, scene := session.show.scenes.get(heir) or session.bank.open(heir))
        player.send(cue=Cue(heir, fade=0 if session.paused else None))
        show = replace(show, scenes={**show.scenes, numbers[heir]: scene})
    coming = session.cueing.coming
    session.cueing.cancel_work()
    show = replace(show, file=show.file if session.opened.cues else None)
    player.arrange(replace(show, length=length_of_show(show)), numbers)
    session.bank.slots, session.opened = dict(enumerate(slots, 1)), show
    session.edits.renumber(numbers)
    session.other_looks = renumbered(session.other_looks, numbers)
    session.cue_afresh()
    session.is_touched = session.is_rearranged = True
    if coming and coming.number in numbers:
        session.cue(numbers[coming.number], coming.scene, log.error, coming.toward)


class Setlist:
    """Edits the list of scenes without stopping the picture. A method that raises has changed nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._steps: deque[_Step] = deque(maxlen=MOST_UNDONE)

    @property
    def places(self) -> list[Place]:
        session = self._session
        scenes, times, cues = session.show.scenes, session.opened.times, session.opened.cues
        return [
            Place(slot, number, scenes.get(number), *cues.get(number, Cue(number))[2:4], times.get(number))
            for number, slot in session.bank.slots.items()
            if number in scenes or slot.source
        ]

    def _scene_of(self, place: Place) -> Scene:
        return place.scene or self._session.bank.open_slot(place.slot)

    def _show_of(self, places: list[Place], opens_all: bool = False) -> Show:
        numbered = dict(enumerate(places, 1))
        opening = next((number for number, place in numbered.items() if not place.slot.error), 1)
        scenes = {}
        for number, place in numbered.items():
            if opens_all or place.scene or place.at is not None or number == opening:
                with located(f"scene {number}"):
                    scenes[number] = self._scene_of(place)
        events = sorted((place.at, number) for number, place in numbered.items() if place.at)
        return replace(
            self._session.opened,
            scenes=scenes,
            current=next((number for number, place in numbered.items() if place.at == 0), opening),
            first=None,
            cues={
                number: Cue(number, None, place.fade, place.transition) for number, place in numbered.items()
            },
            names={number: place.slot.name for number, place in numbered.items()},
            events=tuple(Event(at, cue=Cue(number)) for at, number in events),
            parameters=self._session.show.parameters,
            audio=self._session.show.audio,
        )

    def whole_show(self) -> Show:
        """The show, with every scene opened."""
        return self._show_of(self.places, opens_all=True)

    def _become(self, places: list[Place], names: dict[Slot, str]) -> None:
        if len(places) > limits.SCENES:
            raise InputError(f"the bank is past the limit of {limits.SCENES:,} scenes")
        numbers = {place.number: new for new, place in enumerate(places, 1) if place.number}
        named = {new: names.get(place.slot, place.slot.name) for new, place in enumerate(places, 1)}
        show = replace(self._show_of(places), names=named)
        _arrange(self._session, show, [place.slot for place in places], numbers)
        for slot, name in names.items():
            slot.name = name

    def _change(self, what: str, places: list[Place], names: dict[Slot, str] | None = None) -> None:
        session, before = self._session, self.places
        old_names = {slot: slot.name for slot in names or ()}
        self._become(places, names or {})
        after = {place.slot for place in places}
        self._steps.append(_Step(what, session.bank, before, after, old_names, session.edits.count))

    def _editing(self, number: int) -> tuple[list[Place], int]:
        self._session.changes.finish()
        self._session.take_over()
        places = self.places
        if (index := next((at for at, place in enumerate(places) if place.number == number), None)) is None:
            raise InputError(f"there is no scene {number}")
        return places, index

    def add(self, source: StrPath) -> None:
        scene = dated(LIBRARY.open_scene(reference := locate(source)))
        self._session.take_over()
        slot = Slot(scene_name(reference))
        self._change(f"adding {slot.name}", [*self.places, Place(slot, None, scene)])

    def duplicate(self, number: int) -> None:
        places, index = self._editing(number)
        scene = replace(self._scene_of(place := places[index]), identity=object(), fired=frozenset())
        places.insert(
            index + 1, place._replace(slot=Slot(place.slot.name), number=None, scene=scene, at=None)
        )
        self._change(f"duplicating {place.slot.name}", places)

    def rename(self, number: int, name: str) -> None:
        if not (name := " ".join(name.split())[:80]):
            raise InputError("a scene needs a name")
        places, index = self._editing(number)
        slot = places[index].slot
        self._change(f"renaming {slot.name}", places, {slot: name})

    def move(self, number: int, step: int) -> None:
        """Two timed scenes swap their times too, so that they play in their new order."""
        places, index = self._editing(number)
        if 0 <= (other := index + step) < len(places):
            moved, neighbour = places[index], places[other]
            if None not in (moved.at, neighbour.at):
                moved, neighbour = moved._replace(at=neighbour.at), neighbour._replace(at=moved.at)
            places[index], places[other] = neighbour, moved
            self._change(f"moving {moved.slot.name}", places)

    def remove(self, number: int) -> None:
        places, index = self._editing(number)
        if len(places) == 1:
            raise InputError("a set needs a scene; add another before you remove this one")
        gone = places.pop(index)
        self._change(f"removing {gone.slot.name}", places)

    def set_entrance(self, number: int, key: str, typed: object) -> None:
        """Sets a scene's "fade" or "transition". With nothing typed, it takes the show's."""
        places, index = self._editing(number)
        cue = parse_cue({key: str(typed)} if str(typed).strip() else {}, number, working_folder(), LIBRARY)
        places[index] = places[index]._replace(**{key: getattr(cue, key)})
        self._change(f"the {key} of {places[index].slot.name}", places)

    def set_time(self, number: int, typed: str | float) -> None:
        """Sets when a scene comes on. With nothing typed, it comes on only when it is chosen."""
        places, index = self._editing(number)
        with located("at, in seconds"):
            at = flicks(_seconds(str(typed))) if str(typed).strip() else None
        places = [place._replace(at=None) if at == place.at == 0 else place for place in places]
        places[index] = places[index]._replace(at=at)
        self._change(f"the time of {places[index].slot.name}", places)

    @property
    def _latest(self) -> _Step | None:
        return self._steps[-1] if self._steps and self._steps[-1].bank is self._session.bank else None

    @property
    def to_undo(self) -> str | None:
        """What the latest change was, in words."""
        return self._latest.what if self._latest else None

    @property
    def was_changed_last(self) -> bool:
        """Whether no scene has been edited since the list was."""
        return bool(self._latest and self._latest.edit_count == self._session.edits.count)

    def undo(self) -> None:
        """Scenes keep their values as they are now, and those that were dropped in since stay."""
        if not (step := self._latest):
            raise InputError("there is nothing to undo in the list of scenes")
        self._session.changes.finish()
        present, places = {place.slot: place for place in self.places}, []
        for old in step.before:
            if now := present.pop(old.slot, None):
                places.append(old._replace(number=now.number, scene=now.scene))
            elif old.slot not in step.after:
                scene = old.scene and replace(old.scene, identity=object())
                places.append(old._replace(number=None, scene=scene))
        self._become(
            [*places, *(place for slot, place in present.items() if slot not in step.after)], step.old_names
        )
        self._steps.pop()
