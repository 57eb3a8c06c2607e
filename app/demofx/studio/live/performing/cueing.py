"""Decides which scene to get ready next, so that it comes on without a stall, and sends its cue."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, log
from demofx.core.gl.buffers import run_to_end
from demofx.core.gl.context import is_software, renderer_name
from demofx.studio.live.background.jobs import Job
from demofx.studio.live.performing.bus import TICKS_A_FRAME, Bus
from demofx.studio.live.performing.document import Document, Slot
from demofx.studio.live.performing.opener import Opener
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.scene import Scene

_TICKS_WITH_TIME_TO_SPARE = 8
_LOOK_AHEAD = 10 * SECOND  # for a timed scene
_ON_NUMBER_KEYS = 10

Otherwise = Callable[[DemofxError], None]


class _Work(NamedTuple):
    cue: Cue
    job: Job[Any]


class Cueing:
    """It knows scenes by their numbers, so a set in another order needs a new one."""

    def __init__(self, bus: Bus, opener: Opener, document: Document, take_over: Callable[[], None]) -> None:
        """`take_over` is called just before a scene that was chosen comes on."""
        self._bus, self._player, self._opener, self._document = bus, bus.player, opener, document
        self._take_over = take_over
        self.chosen: Cue | None = None  # until it is ready
        self.standby: list[Cue] = []  # that may be wanted at any moment
        self._on_the_beat: Event | None = None  # the last that was made to wait for one
        self._otherwise: Otherwise = log.error
        self._built: set[int] = set()  # each is built unasked only once
        self._prepared: set[int] = set()  # and warmed up
        self._work: _Work | None = None
        self._is_on_a_card = not is_software(renderer_name(bus.renderer.ctx))  # software has no core to spare

    def _slot(self, cue: Cue) -> Slot:
        return self._document.numbered(cue.number)

    @contextmanager
    def _marking(self, cue: Cue) -> Iterator[None]:
        try:
            yield
        except DemofxError as error:
            self._prepared.add(cue.number)
            if cue.number != self._player.show.current:  # the one that is on still works
                self._opener.errors[self._slot(cue).id] = str(error)
            raise

    @property
    def coming(self) -> Cue | None:
        """The scene that was chosen, while it waits to be ready or for the beat."""
        event = self._on_the_beat
        return self.chosen or (event.cue if event and self._player.is_scheduled(event) else None)

    @property
    def timed(self) -> list[Cue]:
        """The cues that will soon come on by themselves."""
        return self._player.cues_within(_LOOK_AHEAD)

    def _is_open(self, cue: Cue) -> bool:
        return bool(cue.scene) or cue.number in self._player.show.scenes

    def is_ready(self, cue: Cue) -> bool:
        return self._is_open(cue) and self._player.is_ready(cue)

    def _is_built(self, cue: Cue) -> bool:
        return self._is_open(cue) and self._player.is_built(cue)

    def choose(self, cue: Cue, otherwise: Otherwise | None) -> None:
        """A scene that cannot be built is refused here and now, or later to `otherwise` if that is given."""
        if self._bus.paused or not otherwise:
            with self._marking(cue):
                if not self._is_open(cue):
                    self._player.add_scene(cue.number, self._opener.scene_of(self._slot(cue)))
                with closing(self._player.loader_for(cue)()) as preparation:
                    run_to_end(preparation.create())
        self._opener.errors.pop(self._slot(cue).id, None)
        self.chosen, self._otherwise = cue, otherwise or log.error
        if self._bus.paused or self.is_ready(cue):
            self._bring_on(cue)

    def _bring_on(self, cue: Cue) -> None:
        player, self.chosen = self._player, None
        self._take_over()
        if self._on_the_beat:
            player.cancel(self._on_the_beat)
        if self._bus.paused or cue.toward is not None or not player.show_modulation.values["on_beat"]:
            player.send(cue=cue._replace(fade=0) if self._bus.paused else cue)
            return
        wait = (math.ceil(player.beat) - player.beat) * 60 / player.signals.bpm
        self._on_the_beat = Event(player.time + flicks(wait), cue=cue)
        player.schedule([self._on_the_beat])

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """Does one step of whatever is needed soonest."""
        if self._work and (self.chosen not in (None, self._work.cue) or self.is_ready(self._work.cue)):
            self.cancel_work()
        cue, ticks = (self._work.cue, 0) if self._work else self._next(has_time_to_spare)
        if not cue:
            return
        try:
            with self._marking(cue):
                self._step(cue, ticks)
            if self.chosen and not self._work and self.is_ready(self.chosen):
                self._bring_on(self.chosen)
        except DemofxError as error:
            chosen, self.chosen = self.chosen, None
            (self._otherwise if chosen else log.error)(error)

    def _job_for(self, cue: Cue) -> Job[Any]:
        """The job that opens the scene's file, or else builds the scene."""

        def add(scene: Scene) -> Iterator[None]:
            self._player.add_scene(cue.number, scene)
            yield

        if self._is_open(cue):
            return self._bus.job_to_build(cue)
        return Job(partial(self._opener.scene_of, self._slot(cue)), add)

    def _step(self, cue: Cue, ticks: int) -> None:
        work, self._work = self._work, None
        if work or not self._is_built(cue):
            work = work or _Work(cue, self._job_for(cue))
            self._work = None if work.job.step() else work
        elif not self.is_ready(cue):
            self._player.warm_up(cue, ticks)

    def _next(self, has_time_to_spare: bool) -> tuple[Cue | None, int]:
        """The cue to work on next, and the number of ticks by which to warm it up."""
        awaited = filter(self._is_awaited, [*filter(self._is_open, self.timed[:3]), *self.standby])
        if cue := self.chosen or next(awaited, None):
            return cue, _TICKS_WITH_TIME_TO_SPARE if has_time_to_spare else TICKS_A_FRAME
        return self._likely(has_time_to_spare) if has_time_to_spare or self._is_on_a_card else None, 1

    def _is_awaited(self, cue: Cue) -> bool:
        return self._slot(cue).id not in self._opener.errors and not self.is_ready(cue)

    def _likely(self, has_time_to_spare: bool) -> Cue | None:
        """The next scene and those on keys. All are built before any is warmed up."""
        document, likely = self._document, []
        following = document.neighbour(self._player.show.current, 1, self._opener.errors)
        for cue in map(Cue, (following, *range(1, min(len(document.slots), _ON_NUMBER_KEYS) + 1))):
            if cue.number in self._prepared:
                continue
            is_dropped = cue.number in self._built and not self._is_built(cue)
            if is_dropped or not self._slot(cue).is_known or not self._is_awaited(cue):
                self._prepared.add(cue.number)
            else:
                likely.append(cue)
        self._built |= {cue.number for cue in likely if self._is_built(cue)}
        unbuilt = [cue for cue in likely if cue.number not in self._built]
        return next(iter(unbuilt or (likely if has_time_to_spare else [])), None)

    def forget_work(self) -> None:
        """Call this when files are saved. What was built ahead from the old ones is built again."""
        self.cancel_work()
        self._built, self._prepared = set(), set()

    def cancel_work(self) -> None:
        if self._work:
            self._work.job.cancel()
        self._work = None
