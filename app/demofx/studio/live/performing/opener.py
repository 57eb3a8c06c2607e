"""Opens what the window is asked for as a document. A scene of a folder is opened only when it is needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from demofx.core.errors import InputError, log
from demofx.core.paths import BUILT_IN_EFFECTS, is_name, locate
from demofx.studio import limits
from demofx.studio.importers.host_uniforms import START_DATE
from demofx.studio.live.performing.document import Document, Slot, Target
from demofx.studio.opening.folders import plain_folder, scenes_in
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import load, load_among, one_of_many
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.sound.track import Track


def dated(scene: Scene) -> Scene:
    """A shader that reads the date starts now, unless it was told when."""
    if START_DATE.name not in scene.values.keys() - scene.tweaks.keys():
        return scene
    now = datetime.now()
    date = now.year, now.month, now.day, now.hour * 3600 + now.minute * 60 + now.second
    return scene.changed({START_DATE.name: date}, LIBRARY)


@dataclass
class Opener:
    """Opens the scenes of one set, with the options that it was opened with."""

    options: Options = field(default_factory=Options)
    is_default: bool = False  # whether the set began as the four effects, which follow each other's look
    seed: int | None = None  # of the four effects
    errors: dict[int, str] = field(default_factory=dict)  # by a slot's id, why it could not come on

    def with_options(self, scene: Scene) -> Scene:
        """Beside the four effects, the options were only for the opening scene."""
        return dated(scene if self.is_default else one_of_many(scene, self.options))

    def scene_of(self, slot: Slot) -> Scene:
        if slot.scene:
            return slot.scene
        if not slot.source:
            raise InputError("that scene is a part of the take, and has not come on yet")
        scene = self.with_options(LIBRARY.open_scene(slot.source))
        return scene if self.seed is None else replace(scene, seed=self.seed)

    def each_that_opens(self, slots: Sequence[Slot]) -> Iterator[Scene]:
        for slot in slots:
            with suppress(InputError):
                yield self.scene_of(slot)


class Opening(NamedTuple):
    """All that a session starts from."""

    opener: Opener
    document: Document
    show: Show  # has the scenes that are open, by their numbers in the document
    is_a_show: bool = False  # whether `show.file` holds the whole set, and not just one scene
    unsaved: frozenset[Target] = frozenset()
    paused: bool = False


def among(slots: Sequence[Slot], number: int, show: Show, opener: Opener) -> Opening:
    """The opening of a set in which the show's one scene has this number."""
    show = replace(show, scenes={number: show.scene}, current=number)
    document = Document(tuple(slots), show.parameters).with_scenes(show.scenes)
    return Opening(
        opener, document.with_slot(replace(document.numbered(number), at=show.times.get(number))), show
    )


def opening_of(show: Show, options: Options) -> Opening:
    """A show is its own set. A lone scene joins the four effects, in its own effect's place."""
    if show.changes_scene or show.cues:
        document = Document.of_show(show)
        scenes = {number: slot.scene for number, slot in enumerate(document.slots, 1) if slot.scene}
        return Opening(Opener(options), document, replace(show, scenes=scenes), bool(show.cues))
    sources = list(dict.fromkeys([*BUILT_IN_EFFECTS, effect := show.scene.definition.effect]))
    return among(
        list(map(Slot, sources)), sources.index(effect) + 1, show, Opener(options, True, show.scene.seed)
    )


def _sources(effects: Sequence[str]) -> Iterator[str]:
    for effect in effects:
        if folder := plain_folder(effect):
            yield from scenes_in(folder)
            continue
        if is_name(source := locate(effect)) or not Path(source).exists():
            LIBRARY.open_show(source)  # says what is wrong with a name that was typed
        yield source


def openings(effects: Sequence[str], options: Options) -> Iterator[Opening]:
    """The set, opening on its first scene, with that preset's sound and tempo.

    If that scene proves broken, ask for the next opening.
    """
    if len(effects) == 1 and not plain_folder(effects[0]):
        # Given a show, `load` goes on without a value that its shader has lost.
        yield opening_of(load(LIBRARY.open_show(effects[0]), **options), options)
        return
    slots, opener = list(map(Slot, _sources(effects))), Opener(options)
    if len(slots) > limits.SCENES:
        raise InputError(f"{len(slots):,} scenes are past the limit of {limits.SCENES:,}")
    for number, slot in enumerate(slots, 1):
        try:
            own = LIBRARY.open_show(str(slot.source))
        except InputError as error:
            opener.errors[slot.id] = str(error)
            log.error(error)
        else:
            first = Show({number: LIBRARY.as_one_scene(own)}, number)
            if own.is_one_scene:
                first = replace(first, parameters=own.parameters, audio=own.audio)
            first = load_among(first, opener.each_that_opens(slots), options)
            if options.get("audio") and is_track(first.audio):
                Track(Path(str(first.audio))).close()  # or every scene would be blamed for it
            yield among(slots, number, first, opener)
