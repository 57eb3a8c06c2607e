"""Brings scenes on without a stall: each is built and warmed up ahead, a little on every frame."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, log
from demofx.core.events import Cue, Event
from demofx.core.patience import meanwhile
from demofx.core.scene import Scene
from demofx.gl.context import is_software, renderer_name
from demofx.library import LIBRARY
from demofx.live.bank import Bank
from demofx.live.jobs import Job
from demofx.renderer import Renderer

_TICKS_A_FRAME = 2  # of a scene that is waited for; no more work than two of its own frames
_TICKS_WITH_TIME_TO_SPARE = 8
_LOOK_AHEAD = 10 * SECOND  # for a timed scene
_ON_NUMBER_KEYS = range(1, 11)

Rehearse = Callable[[Scene, Renderer], None]
Otherwise = Callable[[DemofxError], None]


class _Work(NamedTuple):
    cue: Cue
    job: Job


class Cueing:
    def __init__(
        self,
        renderer: Renderer,
        bank: Bank,
        rehearse: Rehearse | None,
        is_paused: Callable[[], bool],
        take_over: Callable[[], None],
    ) -> None:
        """`take_over` is called just before a scene that was chosen comes on."""
        self._is_paused, self._take_over = is_paused, take_over
        self.chosen: Cue | None = None  # until it is ready
        self._on_the_beat: Event | None = None  # the last that was made to wait for one
        self._renderer, self._bank, self._rehearse = renderer, bank, rehearse
        self._player, self._mixer = renderer.player, renderer.mixer
        self._when_chosen = renderer.scene
        self._otherwise: Otherwise = log.error
        self._built: set[int] = set()  # each is built unasked only once
        self._prepared: set[int] = set()  # and warmed up
        self._work: _Work | None = None
        self._is_on_a_card = not is_software(renderer_name(renderer.ctx))  # or it has no core to spare

    @contextmanager
    def _marking(self, number: int) -> Iterator[None]:
        try:
            yield
        except DemofxError as error:
            self._prepared.add(number)
            if number != self._player.show.current:  # what failed was only to take its place
                self._bank.mark(number, error)
            raise

    def _filled_in(self, cue: Cue) -> tuple[Cue, Scene]:
        player = self._player
        if not self._is_open(cue):
            scene = meanwhile(partial(self._bank.open, cue.number))
            player.show = replace(player.show, scenes={cue.number: scene, **player.show.scenes})
        show, cue = player.show.cued(cue)
        return cue, show.scene

    @property
    def coming(self) -> Cue | None:
        """The scene that was chosen, while it waits to be ready or for the beat."""
        event = self._on_the_beat
        return self.chosen or (event.cue if event and event in self._player.waiting else None)

    def is_known(self, number: int) -> bool:
        """A take describes some scenes only as they come on."""
        return number in self._player.show.scenes or bool(self._bank.slots[number].source)

    def _is_open(self, cue: Cue) -> bool:
        return bool(cue.scene) or cue.number in self._player.show.scenes

    def is_ready(self, cue: Cue) -> bool:
        return self._is_open(cue) and self._mixer.is_ready(*self._filled_in(cue))

    def _warm_up(self, cue: Cue, ticks: int, rehearse: Rehearse | None = None) -> None:
        cue, scene = self._filled_in(cue)
        if self._mixer.is_ready(cue, scene):
            return
        if rehearse and self._mixer.builds_next(cue, scene):
            rehearse(scene, self._renderer)
        self._mixer.warm_up(cue, scene, ticks)

    def choose(self, cue: Cue, otherwise: Otherwise | None = None) -> None:
        """A scene that cannot be built is refused here and now, or later to `otherwise` if that is given."""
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
            self._filled_in(cue)
            if self._is_paused() or not otherwise:
                self._warm_up(cue, 0)
        slot.error, self.chosen, self._when_chosen = "", cue, show.scene
        self._otherwise = otherwise or log.error
        if self._is_paused() or self.is_ready(cue):
            self._bring_on(cue)

    def _bring_on(self, cue: Cue) -> None:
        player, self.chosen = self._player, None
        scene, before = player.show.scene, self._when_chosen
        # One that takes the place of the scene that is on gets the tweaks that were made while it warmed up.
        is_successor = (
            cue.scene and cue.number == player.show.current and cue.scene.look is scene.look is before.look
        )
        tweaks = scene.changes_from(before) if is_successor else None
        self._take_over()
        if self._on_the_beat and self._on_the_beat in player.waiting:
            player.waiting.remove(self._on_the_beat)
        if self._is_paused() or not player.desk_drive.values["on_beat"]:
            player.send(tweaks, cue=cue._replace(fade=0) if self._is_paused() else cue)
            return
        beat = player.signals.beat_at(player.time)
        wait = (math.ceil(beat) - beat) * 60 / player.signals.bpm
        self._on_the_beat = Event(player.time + flicks(wait), tweaks, cue=cue)
        player.schedule([self._on_the_beat])

    @property
    def timed(self) -> list[Cue]:
        """Those that will soon come on by themselves."""
        soon = self._player.time + _LOOK_AHEAD
        return [one.cue for one in takewhile(lambda one: one.time < soon, self._player.waiting) if one.cue]

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """One step of whatever is needed soonest."""
        if self._work and (self.chosen not in (None, self._work.cue) or self.is_ready(self._work.cue)):
            self.cancel_work()
        if not (work := self._work or self._next_work(has_time_to_spare)):
            return
        chosen, self._work = self.chosen, None
        try:
            # The job's own silence would outlast a pause, so each step is wrapped in another that ends it.
            with self._marking(work.cue.number), self._mixer.warm_ups.in_silence():
                self._work = None if work.job.step() else work
            if chosen and not self._work and self.is_ready(chosen):
                self._bring_on(chosen)
        except DemofxError as error:
            self.chosen = None
            (self._otherwise if chosen else log.error)(error)

    def _next_work(self, has_time_to_spare: bool) -> _Work | None:
        ticks = _TICKS_WITH_TIME_TO_SPARE if has_time_to_spare else _TICKS_A_FRAME
        cue = self.chosen or next(filter(self._is_awaited, self.timed[:3]), None)
        if not cue and (has_time_to_spare or self._is_on_a_card):
            cue, ticks = self._likely(has_time_to_spare), 1
        return cue and _Work(cue, Job(partial(self._warm_up, cue, ticks, self._rehearse)))

    def _is_awaited(self, cue: Cue) -> bool:
        return self._is_open(cue) and not self._bank.slots[cue.number].error and not self.is_ready(cue)

    def _likely(self, has_time_to_spare: bool) -> Cue | None:
        """The next scene and those on keys. All are built before any is warmed up."""
        bank, show = self._bank, self._player.show
        numbers = bank.neighbour(show.current, 1), *(one for one in _ON_NUMBER_KEYS if one in bank.slots)
        likely = []
        for number in (one for one in numbers if one not in self._prepared):
            is_dropped = number in self._built and not self._mixer.warm_ups.is_built(show.scenes.get(number))
            if (
                bank.slots[number].error
                or is_dropped
                or not self.is_known(number)
                or self.is_ready(Cue(number))
            ):
                self._prepared.add(number)
            else:
                likely.append(number)
        self._built |= {one for one in likely if self._mixer.warm_ups.is_built(show.scenes.get(one))}
        unbuilt = [one for one in likely if one not in self._built]
        return next(map(Cue, unbuilt or likely * has_time_to_spare), None)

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
        """Those behind the scene that is waited for."""
        return self.chosen.scene.documents if self.chosen and self.chosen.scene else frozenset()

    def cancel_work(self) -> None:
        if self._work:
            with self._mixer.warm_ups.in_silence():
                self._work.job.cancel()
        self._work = None
