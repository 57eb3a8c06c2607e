"""The scenes that are on keys. One from a folder or a list of files is opened only when it is needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from demofx.core.errors import DemofxError, InputError, log
from demofx.core.paths import BUILT_IN_EFFECTS, is_name, locate
from demofx.studio import limits
from demofx.studio.importers.host_uniforms import START_DATE
from demofx.studio.opening.folders import plain_folder, scenes_in
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import load, load_among, one_of_many
from demofx.studio.show.names import scene_name
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.sound.track import Track


@dataclass(eq=False)  # each is itself, whatever its name and number become
class Slot:
    name: str
    source: str | None = None  # None for a scene that is written in a show
    error: str = ""  # why it could not come on


def _sources(effects: Sequence[str]) -> Iterator[str]:
    for effect in effects:
        if folder := plain_folder(effect):
            yield from scenes_in(folder)
            continue
        if is_name(source := locate(effect)) or not Path(source).exists():
            LIBRARY.open_show(source)  # says what is wrong with a name that was typed
        yield source


def dated(scene: Scene) -> Scene:
    """A shader that reads the date starts now, unless it was told when."""
    if START_DATE.name not in scene.values.keys() - scene.tweaks.keys():
        return scene
    now = datetime.now()
    date = now.year, now.month, now.day, now.hour * 3600 + now.minute * 60 + now.second
    return scene.changed({START_DATE.name: date}, LIBRARY)


@dataclass
class Bank:
    slots: dict[int, Slot]  # by number, from 1
    is_default: bool = False  # the four effects, which follow each other's look
    options: Options = field(default_factory=Options)  # that it was opened with
    seed: int | None = None  # of the four effects

    @classmethod
    def for_show(cls, show: Show, options: Options) -> tuple["Bank", Show]:
        """A show is its own bank. A lone scene joins the four effects, in its own effect's place."""
        if show.changes_scene or show.cues:
            scenes = dict(show.scenes) | {
                e.cue.number: e.cue.scene for e in show.events if e.cue and e.cue.scene
            }
            names = {number: show.names.get(number) or scene_name(scenes[number].title) for number in scenes}
            return cls({number: Slot(names[number]) for number in sorted(scenes)}, options=options), show
        slots = {number: Slot(name, name) for number, name in enumerate(BUILT_IN_EFFECTS, 1)}
        effect = show.scene.definition.effect
        number = next((number for number, slot in slots.items() if slot.name == effect), len(slots) + 1)
        slots[number] = Slot(scene_name(show.scene.title), effect)
        return cls(slots, True, options, show.scene.seed), replace(
            show, scenes={number: show.scene}, current=number
        )

    def add(self, source: str) -> int:
        """Adds a scene, and returns its number.

        A file that is in the bank already keeps the one that it has.
        """
        known = next((number for number, slot in self.slots.items() if slot.source == source), None)
        if not known and len(self.slots) >= limits.SCENES:
            raise InputError(f"the bank is past the limit of {limits.SCENES:,} scenes")
        number = known or max(self.slots, default=0) + 1
        self.slots[number] = Slot(scene_name(source), source)
        return number

    def with_options(self, scene: Scene) -> Scene:
        """The scene with this bank's options.

        Beside the four effects, those were only for the opening one.
        """
        return dated(scene if self.is_default else one_of_many(scene, self.options))

    def with_filters(self, scene: Scene) -> Scene:
        """The scene with only the filters that the options add, and the values that they give those."""
        if self.is_default:
            return scene
        return scene.with_stacks_of(one_of_many(scene, self.options | {"classic": None, "seed": None}))

    def open(self, number: int) -> Scene:
        return self.open_slot(self.slots[number])

    def open_slot(self, slot: Slot) -> Scene:
        assert slot.source, "a scene that is written in a show is open already"
        scene = self.with_options(LIBRARY.open_scene(slot.source))
        return scene if self.seed is None else replace(scene, seed=self.seed)

    def each_that_opens(self) -> Iterator[Scene]:
        for number in self.slots:
            with suppress(InputError):
                yield self.open(number)

    def mark(self, number: int, error: DemofxError) -> None:
        self.slots[number].error = str(error)

    def neighbour(self, number: int, step: int) -> int:
        """The next or the previous one that is not known to be broken."""
        numbers = sorted(self.slots)[::step]
        at = numbers.index(number) + 1
        return next((other for other in numbers[at:] + numbers[:at] if not self.slots[other].error), number)


def openings(effects: Sequence[str], options: Options) -> Iterator[tuple[Bank, Show]]:
    """The bank, with a show to start on, which has the first preset's sound and tempo.

    If that proves broken, ask for the next.
    """
    if len(effects) == 1 and not plain_folder(effects[0]):
        # Given a show, `load` goes on without a value that its shader has lost.
        yield Bank.for_show(load(LIBRARY.open_show(effects[0]), **options), options)
        return
    sources = list(_sources(effects))
    if len(sources) > limits.SCENES:
        raise InputError(f"{len(sources):,} scenes are past the limit of {limits.SCENES:,}")
    bank = Bank(
        {number: Slot(scene_name(source), source) for number, source in enumerate(sources, 1)},
        options=options,
    )
    for number, source in enumerate(sources, 1):
        try:
            own = LIBRARY.open_show(source)
        except InputError as error:
            bank.mark(number, error)
            log.error(error)
        else:
            scenes = {number: LIBRARY.as_one_scene(own)}
            first = (
                Show(scenes, number, parameters=own.parameters, audio=own.audio)
                if own.is_one_scene
                else Show(scenes, number)
            )
            first = load_among(first, bank.each_that_opens(), options)
            if options.get("audio") and is_track(first.audio):
                Track(Path(str(first.audio))).close()  # or every scene would be blamed for it
            yield bank, first
