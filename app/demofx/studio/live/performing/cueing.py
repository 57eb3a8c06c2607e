"""Decides which scene to get ready next, so that it comes on without a stall, and sends its cue."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, log
from demofx.core.gl.buffers import run_to_end
from demofx.core.gl.context import is_software, renderer_name
from demofx.studio.live.background.jobs import Job
from demofx.studio.live.background.workers import WarmCache
from demofx.studio.live.performing.bank import Bank
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import Preparation, StudioRenderer

_TICKS_A_FRAME = 2  # of a scene that is waited for; no more work than two of its own frames
_TICKS_WITH_TIME_TO_SPARE = 8
_LOOK_AHEAD = 10 * SECOND  # for a timed scene
_ON_NUMBER_KEYS = range(1, 11)

Otherwise = Callable[[DemofxError], None]


class _Work(NamedTuple):
    cue: Cue
    job: Job[Any]


class Cueing:
    def __init__(
        self,
        renderer: StudioRenderer,
        bank: Bank,
        warm_cache: WarmCache | None,
        is_paused: Callable[[], bool],
        take_over: Callable[[], None],
    ) -> None:
        """`take_over` is called just before a scene that was chosen comes on."""
        self._is_paused, self._take_over = is_paused, take_over
        self.chosen: Cue | None = None  # until it is ready
        self.standby: list[Cue] = []  # that may be wanted at any moment
        self._on_the_beat: Event | None = None  # the last that was made to wait for one
        self._renderer, self._bank, self._warm_cache = renderer, bank, warm_cache
        self._player = renderer.player
        self._when_chosen = renderer.scene
        self._otherwise: Otherwise = log.error
        self._built: set[int] = set()  # each is built unasked only once
        self._prepared: set[int] = set()  # and warmed up
        self._work: _Work | None = None
        self._is_on_a_card = not is_software(renderer_name(renderer.ctx))  # software GL has no core to spare

    @contextmanager
    def _marking(self, number: int) -> Iterator[None]:
        try:
            yield
        except DemofxError as error:
            self._prepared.add(number)
            if number != self._player.show.current:  # the one that is on still works
                self._bank.mark(number, error)
            raise

    @property
    def coming(self) -> Cue | None:
        """The scene that was chosen, while it waits to be ready or for the beat."""
        event = self._on_the_beat
        return self.chosen or (event.cue if event and self._player.is_scheduled(event) else None)

    def is_known(self, number: int) -> bool:
        """A take describes some scenes only as they come on."""
        return number in self._player.show.scenes or bool(self._bank.slots[number].source)

    def _is_open(self, cue: Cue) -> bool:
        return bool(cue.scene) or cue.number in self._player.show.scenes

    def is_ready(self, cue: Cue) -> bool:
        return self._is_open(cue) and self._player.is_ready(cue)

    def _is_built(self, cue: Cue) -> bool:
        return self._is_open(cue) and self._player.is_built(cue)

    def _build_now(self, cue: Cue) -> None:
        if not self._is_open(cue):
            self._player.add_scene(cue.number, self._bank.open(cue.number))
        with closing(self._player.loader_for(cue)()) as preparation:
            run_to_end(preparation.create())

    def _job_for(self, cue: Cue) -> Job[Any]:
        """The job that opens the scene's file, or else builds the scene."""

        def add(scene: Scene) -> Iterator[None]:
            self._player.add_scene(cue.number, scene)
            yield

        def load(loader: Callable[[], Preparation], scene: Scene) -> Preparation:
            if (preparation := loader()).compiles and self._warm_cache:
                self._warm_cache(Show.of(scene), self._renderer)
            return preparation

        if not self._is_open(cue):
            return Job(partial(self._bank.open, cue.number), add)
        scene = cue.scene or self._player.show.scenes[cue.number]
        return Job(partial(load, self._player.loader_for(cue), scene), Preparation.create, Preparation.close)

    def choose(self, cue: Cue, otherwise: Otherwise | None, must_wait: bool) -> None:
        """A scene that cannot be built is refused here and now, or later to `otherwise` if that is given.

        It `must_wait` while a change to the scene that is on is still being loaded.
        """
        if cue.number not in self._bank.slots:
            raise InputError(f"there is no scene {cue.number}; there are {len(self._bank.slots)}")
        if not cue.scene and not self.is_known(cue.number):
            raise InputError(f"scene {cue.number} is a part of the take, and has not come on yet")
        slot, show = self._bank.slots[cue.number], self._player.show
        with self._marking(cue.number):
            if (
                slot.error and slot.source and not cue.scene and cue.number != show.current
            ):  # it may be mended
                tweaks = show.scenes[cue.number].tweaks if cue.number in show.scenes else {}
                cue = cue._replace(scene=self._bank.open(cue.number).changed_where_it_fits(tweaks, LIBRARY))
            if self._is_paused() or not otherwise:
                self._build_now(cue)
        slot.error, self.chosen, self._when_chosen = "", cue, show.scene
        self._otherwise = otherwise or log.error
        if self._is_paused() or (self.is_ready(cue) and not must_wait):
            self._bring_on(cue)

    def _bring_on(self, cue: Cue) -> None:
        player, self.chosen = self._player, None
        scene, before = player.show.scene, self._when_chosen
        # One that takes the place of the scene that is on gets the tweaks that were made while it warmed up.
        is_successor = (
            cue.scene
            and cue.number == player.show.current
            and cue.scene.definition is scene.definition is before.definition
        )
        tweaks = scene.changes_from(before) if is_successor else None
        self._take_over()
        if self._on_the_beat:
            player.cancel(self._on_the_beat)
        if self._is_paused() or cue.toward is not None or not player.show_modulation.values["on_beat"]:
            player.send(tweaks, cue=cue._replace(fade=0) if self._is_paused() else cue)
            return
        wait = (math.ceil(player.beat) - player.beat) * 60 / player.signals.bpm
        self._on_the_beat = Event(player.time + flicks(wait), tweaks, cue=cue)
        player.schedule([self._on_the_beat])

    @property
    def timed(self) -> list[Cue]:
        """The cues that will soon come on by themselves."""
        return self._player.cues_within(_LOOK_AHEAD)

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """Does one step of whatever is needed soonest."""
        if self._work and (self.chosen not in (None, self._work.cue) or self.is_ready(self._work.cue)):
            self.cancel_work()
        cue, ticks = (self._work.cue, 0) if self._work else self._next(has_time_to_spare)
        if not cue:
            return
        try:
            with self._marking(cue.number):
                self._step(cue, ticks)
            if self.chosen and not self._work and self.is_ready(self.chosen):
                self._bring_on(self.chosen)
        except DemofxError as error:
            chosen, self.chosen = self.chosen, None
            (self._otherwise if chosen else log.error)(error)

    def _step(self, cue: Cue, ticks: int) -> None:
        work, self._work = self._work, None
        if work or not self._is_built(cue):
            work = work or _Work(cue, self._job_for(cue))
            self._work = None if work.job.step() else work
        elif not self.is_ready(cue):
            self._player.warm_up(cue, ticks)

    def _next(self, has_time_to_spare: bool) -> tuple[Cue | None, int]:
        """The cue to work on next, and the number of ticks by which to warm it up."""
        if cue := self.chosen or next(
            filter(self._is_awaited, [*filter(self._is_open, self.timed[:3]), *self.standby]), None
        ):
            return cue, _TICKS_WITH_TIME_TO_SPARE if has_time_to_spare else _TICKS_A_FRAME
        return self._likely(has_time_to_spare) if has_time_to_spare or self._is_on_a_card else None, 1

    def _is_awaited(self, cue: Cue) -> bool:
        return not self._bank.slots[cue.number].error and not self.is_ready(cue)

    def _likely(self, has_time_to_spare: bool) -> Cue | None:
        """The next scene and those on keys. All are built before any is warmed up."""
        bank, show = self._bank, self._player.show
        numbers = (
            bank.neighbour(show.current, 1),
            *(number for number in _ON_NUMBER_KEYS if number in bank.slots),
        )
        likely = []
        for number in (number for number in numbers if number not in self._prepared):
            is_dropped = number in self._built and not self._is_built(Cue(number))
            if (
                bank.slots[number].error
                or is_dropped
                or not self.is_known(number)
                or self.is_ready(Cue(number))
            ):
                self._prepared.add(number)
            else:
                likely.append(number)
        self._built |= {number for number in likely if self._is_built(Cue(number))}
        unbuilt = [cue for cue in likely if cue not in self._built]
        return next(map(Cue, unbuilt or (likely if has_time_to_spare else [])), None)

    def reload(self, saved: frozenset[Path]) -> None:
        """What was built ahead from the old files is thrown away, and is built again."""
        self.cancel_work()
        chosen = self.chosen
        if chosen and chosen.scene:
            chosen = chosen._replace(scene=LIBRARY.reloaded(chosen.scene, saved))
        self._renderer.reload(saved)
        self.chosen, self._built, self._prepared = chosen, set(), set()

    @property
    def files(self) -> frozenset[Path]:
        """The files behind the scene that is waited for."""
        return self.chosen.scene.documents if self.chosen and self.chosen.scene else frozenset()

    def cancel_work(self) -> None:
        if self._work:
            self._work.job.cancel()
        self._work = None
