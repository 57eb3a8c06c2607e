"""A bus, as on a vision mixer, is a picture that follows the document: the one on the air, or the preview.

A plain value reaches the picture at once. An image, a layer or a preset is loaded while the picture runs on,
and until it is ready the bus holds the scene that is wanted.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from demofx.core.effect.definition import Definition
from demofx.core.effect.inputs import Pointer
from demofx.core.effect.params import Trigger, Values
from demofx.core.errors import DemofxError, InputError, log
from demofx.studio.live.background.jobs import Job
from demofx.studio.live.background.workers import WarmCache
from demofx.studio.live.performing.pace import Stride, spread_over
from demofx.studio.opening.library import LIBRARY, Library
from demofx.studio.show.edits import edits_between, runs_on_as, without_edits_of
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.layers import CROSS_FADE, Entry, Stack
from demofx.studio.show.scene import PresetName, Scene, ValueSet
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import Preparation, StudioRenderer

TICKS_A_FRAME = 2  # by which a scene that is waited for warms up; no more work than two of its own frames


class _Remembering(Library):
    """Gives the same scenes for the change itself as it gave while that change was being loaded."""

    def __init__(self) -> None:
        super().__init__()
        self._open: Callable[..., Scene] = cache(
            lambda method, nesting, *arguments: method(LIBRARY.inside(*nesting), *arguments)
        )

    def open_part(self, source: object, is_a_layer: bool = False) -> Scene:
        return self._open(Library.open_part, self._nesting, source, is_a_layer)

    def open_entry(self, stack: str, entry: Entry) -> Scene:
        return self._open(Library.open_entry, self._nesting, stack, entry)

    def open_preset(self, definition: Definition, name: str) -> Scene:
        return self._open(Library.open_preset, self._nesting, definition, name)


class Bus:
    def __init__(self, renderer: StudioRenderer, warm_cache: WarmCache | None, fades: bool = True) -> None:
        """With no `warm_cache`, or while it is paused, there is no picture to hold up, and nothing waits."""
        self.renderer, self.player, self.paused = renderer, renderer.player, False
        self._warm_cache, self._fades = warm_cache, fades
        self._scene: Scene | None = None  # wanted, while the player does not have it yet
        self._parameters: ValueSet | None = None  # likewise
        self._wanted_for: object = None  # the identity of the player's scene that `_scene` is to replace
        self._starting: Scene | None = None  # is being built, to take the place of another effect or seed
        self._job: Job[Any] | None = None
        self._pointers: deque[Pointer] = deque(maxlen=1000)  # they pile up while minimised
        self.player.listeners.append(self._follow_cut)

    @property
    def scene(self) -> Scene:
        return self._scene or self.player.show.scene

    @property
    def parameters(self) -> ValueSet:
        return self._parameters or self.player.show.parameters

    @property
    def show(self) -> Show:
        """The player's show, with whatever is still loading."""
        show = self.player.show
        return replace(show.with_scene(self.scene), parameters=self.parameters) if self.is_loading else show

    @property
    def is_loading(self) -> bool:
        return bool(self._scene or self._parameters)

    @property
    def _must_start_afresh(self) -> bool:
        return not runs_on_as(self.player.show.scene, self.scene)

    def _to_load(self, edits: Values) -> Values:
        """Those of the edits that the player cannot take without loading something first."""
        running, wanted = self.player.show, self.show

        def loads(address: str) -> bool:
            try:
                param = running.find(address)[1]
                is_plain = isinstance(param, Trigger) or not param.needs_event
                return (
                    not is_plain or isinstance(param, Stack | PresetName) or param != wanted.find(address)[1]
                )
            except InputError:
                return True

        return {address: value for address, value in edits.items() if loads(address)}

    def _edits_since(self, before: Show) -> Values:
        return edits_between(self.scene, before.scene) | edits_between(self.parameters, before.parameters)

    def follow(self, wanted: ValueSet, edits: Values | None = None, at_once: bool = False) -> None:
        """Goes over to another scene, or other parameters of the show. `edits` are what differs, if known.

        If this raises, nothing has changed. What has to wait logs its error instead.
        """
        before, waiting = self.show, (self._scene, self._parameters)
        at_once |= self.paused or not self._warm_cache
        with ExitStack() as undo:
            undo.callback(self._want, *waiting)
            self._want(*((wanted, waiting[1]) if isinstance(wanted, Scene) else (waiting[0], wanted)))
            if self._must_start_afresh and isinstance(wanted, Scene):
                is_plain = False
            else:
                edits = self._edits_since(before) if edits is None else edits
                is_plain = not self._to_load(edits)
            if is_plain and edits is not None:
                self._send(edits)
                self._want(waiting[0] and self._scene, waiting[1] and self._parameters)
            elif at_once:
                self._catch_up()
            undo.pop_all()

    def _want(self, scene: Scene | None, parameters: ValueSet | None) -> None:
        self._scene, self._parameters, self._wanted_for = scene, parameters, self.player.show.scene.identity

    def _send(self, edits: Values, library: Library | None = None) -> None:
        self.renderer.enter()
        number, running = self.player.show.current, self.player.show.scene
        with ExitStack() as undo:
            if not self._must_start_afresh:  # first, since only a preset may hold its own effect
                undo.callback(self.player.label_scene, number, running)
                self.player.label_scene(number, self.scene)
            if edits:
                self.player.send(edits, library=library)
            undo.pop_all()

    def _follow_cut(self, event: Event) -> None:
        """A scene that goes off takes what was still loading with it, and loads that when it comes back."""
        show = self.player.show
        if event.cue and (wanted := self._scene) and show.scene.identity is not self._wanted_for:
            self.cancel_work()
            is_started = self._starting and show.scene.identity is self._starting.identity
            for number, scene in show.scenes.items():
                if scene.identity is self._wanted_for:
                    self.player.replace_scene(number, wanted)
            self._starting = None
            self._want(wanted if is_started else None, self._parameters)

    def _fresh_start(self) -> Cue:
        if not (self._starting and runs_on_as(self._starting, self.scene)):
            self._starting = replace(self.scene, identity=object())
        if self.paused or not self._fades:
            return Cue(self.player.show.current, self._starting, 0, CROSS_FADE)
        return Cue(self.player.show.current, self._starting)

    def _catch_up(self) -> None:
        self.cancel_work()
        self.renderer.enter()
        if self._must_start_afresh:
            self.player.send(cue=self._fresh_start())
        self._send(self._edits_since(self.player.show))
        self._want(None, None)

    def _warm_compiler(self, preparation: Preparation, show: Show) -> Preparation:
        if preparation.compiles and self._warm_cache:
            self._warm_cache(show, self.renderer)
        return preparation

    def job_to_build(self, cue: Cue) -> Job[Preparation]:
        """The job that loads and builds a cue's scene, and its transition."""
        loader, show = self.player.loader_for(cue), Show.of(cue.scene or self.player.show.scenes[cue.number])
        return Job(lambda: self._warm_compiler(loader(), show), Preparation.create, Preparation.close)

    def _job_to_load(self, edits: Values) -> Job[Preparation]:
        before, library, to_load = self.player.show, _Remembering(), self._to_load(edits)
        labelled = before.with_scene(replace(before.scene, file=self.scene.file))

        def load() -> Preparation:
            after = labelled.changed(edits, library)
            preparation = self.player.load_change(before, after)
            return self._warm_compiler(preparation, Show.of(after.scene, parameters=after.parameters))

        def create(preparation: Preparation) -> Iterator[None]:
            yield from preparation.create()
            # Sliders may have moved meanwhile. If more than that has changed, the next job loads it.
            if (
                not self._must_start_afresh
                and self._to_load(now := self._edits_since(self.player.show)) == to_load
            ):
                self._send(now, library)
                self._want(None, None)

        return Job(load, create, Preparation.close)

    def _step(self) -> None:
        if job := self._job:
            self._job = None
            self._job = None if job.step() else job
        elif not self._must_start_afresh:
            if self._to_load(edits := self._edits_since(self.player.show)):
                self._job = self._job_to_load(edits)
            else:
                self._catch_up()
        elif not self.player.is_built(cue := self._fresh_start()):
            self._job = self.job_to_build(cue)
        elif not self.player.is_ready(cue):
            self.player.warm_up(cue, TICKS_A_FRAME)
        else:
            self.player.send(cue=cue)

    def _attempt(self, work: Callable[[], None]) -> None:
        """If a part fails to load, the edits of that part are dropped. If anything else does, all are."""
        try:
            work()
        except DemofxError as error:
            log.error(error)
            running, part = self.player.show, error.place.partition(": ")[0]
            scene = self._scene and without_edits_of(part, self._scene, running.scene, LIBRARY)
            parameters = self._parameters and without_edits_of(
                part, self._parameters, running.parameters, LIBRARY
            )
            if scene or parameters:
                self._want(scene or self._scene, parameters or self._parameters)
            else:
                self._want(None, None)

    def work_ahead(self) -> None:
        """Does one step of loading. Call it after each frame."""
        if self.is_loading:
            self._attempt(self._step)

    def finish(self) -> None:
        """Loads all that waits at once, before the show is started again."""
        while self.is_loading:
            self._attempt(self._catch_up)

    def cancel_work(self) -> None:
        """Drops the job but not what it was for, which the next step will load afresh."""
        if self._job:
            self._job.cancel()
        self._job = None

    def reload(self, saved: frozenset[Path]) -> None:
        self.cancel_work()
        scene = self._scene and LIBRARY.reloaded(self._scene, saved)
        parameters = self._parameters and LIBRARY.reloaded(self._parameters, saved)
        self.renderer.reload(saved)
        self._starting = None
        self._want(scene, parameters)

    def point(self, pointer: Pointer) -> None:
        if self.paused:  # only its last place counts
            others = [other for other in self._pointers if other.id != pointer.id]
            self._pointers = deque(others, self._pointers.maxlen)
        self._pointers.append(pointer)

    def run(self, step: Stride) -> None:
        time, tick = self.player.time, self.player.show.scene.definition.tick
        self.player.schedule(spread_over(self._pointers, time, step, tick))
        self._pointers.clear()
        self.renderer.advance_to(time + step.flicks, step.most_ticks)

    def close(self) -> None:
        self.cancel_work()
        self.renderer.close()
