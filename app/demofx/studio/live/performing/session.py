"""What is open in the window: its document and history, and the picture on the air. There is no GUI here."""

import operator
from collections.abc import Hashable, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import moderngl

from demofx.core.effect.params import Values
from demofx.core.errors import InputError, located, log
from demofx.core.sizes import Size
from demofx.studio import limits
from demofx.studio.files.saving import check_output
from demofx.studio.live.background.workers import WarmCache
from demofx.studio.live.performing.bus import Bus
from demofx.studio.live.performing.cueing import Cueing, Otherwise
from demofx.studio.live.performing.document import SET, SHOW, Document, Slot, Target
from demofx.studio.live.performing.history import History, UndoStep
from demofx.studio.live.performing.opener import Opener, Opening, dated
from demofx.studio.live.performing.recorder import Recorder
from demofx.studio.live.performing.starts import (
    files_gone_from,
    following,
    from_here,
    from_the_top,
    without_gone_files,
    without_what_has_gone,
)
from demofx.studio.live.performing.transport import Transport
from demofx.studio.live.performing.unsaved import Overwrites, print_tweaks
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import length_of_show
from demofx.studio.show.edits import edits_between, is_as, runs_on_as
from demofx.studio.show.events import Cue
from demofx.studio.show.scene import Scene, apply_each
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.sound.track import Track
from demofx.studio.studio_renderer import StudioRenderer

_ANSWER_SECONDS = 15


class Session(Transport):
    """`commit` is the only way to edit the document. A method that raises has changed nothing."""

    cueing: Cueing
    opener: Opener
    history: History

    def __init__(
        self,
        ctx: moderngl.Context,
        openings: Iterable[Opening],
        size: Size,
        scale: float,
        alpha: bool,
        warm_cache: WarmCache | None = None,
    ) -> None:
        """With `warm_cache` it is a window's, whose frames nothing may hold up."""
        super().__init__()
        self._ctx, self._size, self._scale, self._alpha = ctx, size, scale, alpha
        self.warm_cache = warm_cache
        self.previewed: int | None = None  # the id of the slot that the preview shows
        self._read_from: tuple[object, ...] = ()  # all that `document` was last brought up to date with
        self.overwrites = Overwrites()
        self.is_touched = False  # whether anything has been changed since the window opened
        self._may_drop_until = 0.0
        self._last_on_air: int | None = None  # the id of the slot that the last chosen scene came after
        with ExitStack() as undo:
            undo.callback(self._close_sound)
            self._open_first(openings)
            undo.pop_all()

    @property
    def on_air(self) -> Slot:
        return self.document.numbered(self.show.current)

    @property
    def is_loading(self) -> bool:
        return bool(self.cueing.chosen) or any(bus.is_loading for bus in self.buses)

    @property
    def has_ended(self) -> bool:
        """Whether a show that does not loop has reached its end."""
        opened = self.opened
        has_an_end = bool(self.is_a_show or opened.events or opened.length)
        goes_on = opened.is_take or opened.loops or self.has_a_playlist
        return has_an_end and not goes_on and 0 < self.show.length <= self.position

    # The document.

    @property
    def document(self) -> Document:
        """The buses hold the present values, since a take, a keyframe or a saved file changes them too."""
        bus = self.preview or self.air
        sources = self._document, self.show.scenes, self.air.scene, bus.scene, bus.parameters
        if not (self._read_from and all(map(operator.is_, sources, self._read_from))):
            scenes = dict(self.air.show.scenes)
            if self.preview and (number := self._document.numbers.get(self.previewed or 0)):
                scenes[number] = self.preview.scene
            self._document: Document = replace(self._document.with_scenes(scenes), parameters=bus.parameters)
            self._read_from = self._document, *sources[1:]
        return self._document

    def slot(self, slot_id: int) -> Slot:
        """The slot, with its scene opened."""
        if not (slot := self.document[slot_id]).scene:
            self.air.player.add_scene(self.document.numbers[slot_id], self.opener.scene_of(slot))
        return self.document[slot_id]

    def bus_of(self, slot_id: int) -> Bus | None:
        return self.preview if slot_id == self.previewed else self.air if slot_id == self.on_air.id else None

    def commit(
        self,
        label: str,
        target: Target,
        document: Document,
        edits: Values | None = None,
        gesture: Hashable = None,
        is_work: bool = True,
        is_off_air: bool = False,
    ) -> None:
        """Takes one target from the document, as a step that can be undone.

        `edits` are the values that differ, if they are known. Edits of one `gesture` are one step. One that
        is not work needs no saving, and never waits. An edit of the show's layers that `is_off_air` stays in
        the preview.
        """
        before = self.document
        self._become(target, document, edits, is_off_air, at_once=not is_work)
        self.history.record(label, target, before, gesture, is_work)
        self.is_touched = True

    def go_back(self, direction: str, slot_id: int) -> None:
        """Undoes or redoes an edit of this slot, of the list, or of the show's layers."""
        is_off_air = slot_id != self.on_air.id

        def become(step: UndoStep) -> None:
            document = self.document.restored(step.document, step.target)
            if is_off_air and self.on_air.id not in document.numbers:
                raise InputError(f"that would take {self.on_air.name} off the air; close the preview first")
            if (
                step.target == slot_id
                and (old := document[slot_id].scene)
                and (now := self.slot(slot_id).scene)
            ):
                # Its shader may have been edited since.
                if (old.definition.effect, old.definition.look) == (
                    now.definition.effect,
                    now.definition.look,
                ):
                    old = LIBRARY.with_definition(old, now.definition)
                else:
                    old = LIBRARY.reloaded(old, old.documents)
                document = document.with_slot(replace(document[slot_id], scene=old))
            self._become(step.target, document, None, is_off_air)

        self.history.go(direction, (slot_id, SET, SHOW), self.document, become)

    def _become(
        self,
        target: Target,
        document: Document,
        edits: Values | None,
        is_off_air: bool,
        at_once: bool = False,
    ) -> None:
        if target == SET:
            self._arrange(document)
        elif isinstance(target, int):
            scene, bus = self.opener.scene_of(document[target]), self.bus_of(target)
            if bus is self.air and not runs_on_as(self.scene, scene):
                self.take_over()
            if bus:
                bus.follow(scene, edits, at_once)
            else:
                self.keep_scene(document.numbers[target], scene)
            self._document = self._document.with_slot(document[target])
        elif not self.preview:
            self.air.follow(document.parameters, edits, at_once)
        else:
            edits = edits or edits_between(document.parameters, self.preview.parameters)
            self.preview.follow(document.parameters, edits, at_once)
            if not is_off_air:
                self.air.follow(apply_each(self.air.show, edits, LIBRARY).holder.parameters)

    def amend(self, slot: Slot) -> None:
        """Changes what is noted of a slot, such as its preset. No value changes, so it makes no step."""
        self._become(slot.id, self.document.with_slot(slot), None, is_off_air=False)

    def keep_scene(self, number: int, scene: Scene) -> None:
        """Gives the player a scene that is off the air. If its values differ, it will start afresh."""
        if (
            (kept := self.show.scenes.get(number))
            and kept.definition is scene.definition
            and is_as(scene, kept)
        ):
            self.air.player.label_scene(number, scene)
        else:
            self.air.player.replace_scene(number, scene)

    def _arrange(self, document: Document) -> None:
        """Goes on with other scenes, order, names or times, while the picture runs on."""
        before, player = self.document, self.air.player
        if len(document.slots) > limits.SCENES:
            raise InputError(f"the set is past the limit of {limits.SCENES:,} scenes")
        numbers = {
            old: document.numbers[key] for key, old in before.numbers.items() if key in document.numbers
        }
        if self.recorder and any(numbers.get(number) != number for number in before.numbers.values()):
            raise InputError("a take knows scenes by their numbers; stop it before you change their order")
        for number, slot in enumerate(document.slots, 1):
            if slot.at is not None and not slot.scene:
                with located(f"scene {number}"):
                    document = document.with_slot(replace(slot, scene=self.opener.scene_of(slot)))
        if self.show.current not in numbers:
            self._give_way(numbers.keys())
        self.take_over()
        coming = self.cueing.coming
        self.cueing.cancel_work()
        # The player goes on with the scenes as it has them, and not with those that are still loading.
        running = {numbers[old]: scene for old, scene in self.show.scenes.items() if old in numbers}
        scenes = {number: slot.scene for number, slot in enumerate(document.slots, 1) if slot.scene} | running
        self.opened = document.with_scenes(scenes).as_show(replace(self.opened, audio=self.show.audio))
        player.arrange(replace(self.opened, length=length_of_show(self.opened)), numbers)
        self._document = document
        self.cueing = Cueing(self.air, self.opener, self.document, self.take_over)
        if coming and coming.number in numbers:
            self.cue(numbers[coming.number], log.error, coming.toward)

    def _give_way(self, numbers: Iterable[int]) -> None:
        """Brings on one of these at once: the scene that was on before, or else the nearest."""
        on, document = self.show.current, self.document

        def remoteness(number: int) -> tuple[bool, bool, bool, int]:
            slot = document.numbered(number)
            is_unusable = slot.id in self.opener.errors or not slot.is_known
            return is_unusable, slot.id != self._last_on_air, number < on, abs(number - on)

        self.slot(document.numbered(heir := min(numbers, key=remoteness)).id)
        self.air.player.send(cue=Cue(heir, fade=0 if self.paused else None))

    def cue(self, number: int, otherwise: Otherwise | None = None, toward: int | None = None) -> None:
        """Brings a scene on. With `otherwise` it is built over several frames, and failure goes there."""
        if not (slot := self.document.numbered(number)).is_known:
            raise InputError(f"scene {number} is a part of the take, and has not come on yet")
        if (scene := slot.scene) and number != self.show.current:
            if slot.id in self.opener.errors:  # it may have been mended
                scene = LIBRARY.reloaded(scene, scene.documents)
            if (
                scene.definition.folder
                and not self.cueing.is_ready(Cue(number))
                and (gone := files_gone_from(scene))
            ):
                log.error(f"there is no file {gone[0]}; going on without it")
                scene = without_what_has_gone(scene)
            self.keep_scene(number, scene)
        last = self.on_air.id
        self.cueing.choose(Cue(number, toward=toward), otherwise)
        self._last_on_air, self.is_touched = last, True

    # Opening, and starting again.

    def _open_first(self, openings: Iterable[Opening]) -> None:
        for opener, document, show, is_a_show, unsaved, paused in openings:
            if not is_track(show.audio):  # no scene is to blame if an input fails
                self._sounds.open(show.audio)
            left = (self.document, self.history.unsaved) if hasattr(self, "air") else None
            try:
                self._start(opener, document, show)
            except InputError as error:
                slot = document.numbered(show.current)
                if opener.is_default or len(show.scenes) > 1 or not slot.source:
                    raise
                opener.errors[slot.id] = str(error)
                log.error(error)
            else:
                if left:
                    print_tweaks(*left)
                self.history, self.is_a_show = History(unsaved), is_a_show
                self.paused |= paused
                self.close_preview()
                return
        raise InputError("none of those scenes can be opened")

    def _start(self, opener: Opener, document: Document, show: Show) -> None:
        old: StudioRenderer | None = getattr(self, "renderer", None)
        renderer = StudioRenderer(
            show.with_scene(dated(show.scene)),
            size=old.size if old else self._size,
            scale=old.scale if old else self._scale,
            quality=old.quality if old else None,
            alpha=self._alpha,
            ctx=self._ctx,
            sounds=self._sounds,
            is_live=bool(self.warm_cache),
        )
        renderer.player.on_failed_keyframe = log.error
        if old:
            self.end_take()
            self.cueing.cancel_work()
            self.air.close()
        self.renderer, self.air = renderer, Bus(renderer, self.warm_cache)
        self.opener, self._document, self.opened, self.air.paused = opener, document, show, self.paused
        self._hold()
        self.cueing = Cueing(self.air, opener, self.document, self.take_over)
        self.started_at = perf_counter()

    def _ask_before_losing(self, unsaved: set[Target]) -> None:
        if unsaved and perf_counter() > self._may_drop_until:
            self._may_drop_until = perf_counter() + _ANSWER_SECONDS
            raise InputError("the set has changes that are not saved; save it, or do that again to drop them")

    def open(self, openings: Iterable[Opening], is_the_same_file: bool = False) -> None:
        """Opens these in the place of all that is open. If work would be lost, it asks first, by raising."""
        self._ask_before_losing(self.history.unsaved & {SET} if is_the_same_file else self.history.unsaved)
        file = self.opened.file
        self._open_first(
            opening._replace(show=following(opening.show, self.show, self.opened.audio))
            for opening in openings
        )
        self.start_at(self._start_time if file and self.opened.file == file else 0)
        self.is_touched, self._may_drop_until = True, 0

    @property
    def snapshot(self) -> Opening:
        """What would open the session again as it is now."""
        show = from_here(self.opened, self.renderer)
        show = replace(show, file=None) if show.is_take else show
        return Opening(
            self.opener, self.document, show, self.is_a_show, frozenset(self.history.unsaved), self.paused
        )

    def resume(self, snapshot: Opening) -> None:
        """Opens a snapshot in the place of all that is open, unless the session opened with it already."""
        if self.opener is not snapshot.opener:
            self._ask_before_losing(self.history.unsaved)
            self._open_first([snapshot])
        self.is_touched = True

    def _start_again(self, at_the_top: bool) -> None:
        self.air.finish()
        show = from_the_top(self.opened, self.show) if at_the_top else from_here(self.opened, self.renderer)
        try:
            self._start(
                self.opener,
                self.document,
                show.with_scene(LIBRARY.reloaded(show.scene, show.scene.documents)),
            )
        except InputError as error:
            self._start(self.opener, self.document, without_gone_files(show))
            log.error(f"{error}; going on without it")

    def restart(self) -> None:
        left = self.document, self.history.unsaved
        self._start_again(at_the_top=True)
        if self.opened.is_take:  # it has put every scene back as it was
            print_tweaks(*left)
            self.history = History()
        self.start_at(self._start_time)

    def seek(self, time: int, is_timed: bool) -> None:
        """A show that `is_timed` goes there. In any other only the track does, and the scene plays on."""
        if not is_timed and isinstance(track := self.renderer.sound, Track):
            self._seek_in(track, time)
        elif self.recorder:
            raise InputError("seeking starts the show again, which would end the take; stop that first")
        else:
            self._start_again(at_the_top=True)
            self._skip_to(time)

    def take_over(self) -> None:
        """The user takes over, from the scene as the take has left it."""
        if self.opened.is_take:
            self.air.player.cancel_all()
            self.opened = replace(
                self.opened, events=(), length=0, is_take=False, file=None, audio=self.show.audio
            )

    def close_preview(self) -> None:
        if self.preview:
            self.preview.close()
        self.preview = self.previewed = None

    def reload(self, saved: frozenset[Path]) -> None:
        self.cueing.forget_work()
        for bus in self.buses:
            bus.reload(saved)

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """Call this after each frame. It does one step of what is waited for, or else of what may be."""
        if self.air.is_loading and not self.cueing.chosen:
            self.air.work_ahead()
        else:
            self.cueing.work_ahead(has_time_to_spare)

    def start_take(self, path: Path, force: bool = False) -> None:
        """Effects start afresh, for an exact replay. A track plays on, and the show keeps its place."""
        check_output(path, force)
        self.take_over()
        self._start_again(at_the_top=not is_track(self.show.audio))
        self._recorder, self.last_take = Recorder(self.renderer, path, force), path
        self.paused &= not self._recorder.sound_file
        self.started_at = perf_counter()

    def close(self) -> None:
        with closing(self.air):
            self.cueing.cancel_work()
            print_tweaks(self.document, self.history.unsaved)
            if self.history.unsaved & {SET, SHOW}:
                log.info("The set was not saved as a show; demofx --resume brings it back")
            self.history = History()
            self.close_preview()
            self.end_take()
            self._close_sound()
