"""Brings scenes on without a stall: each is built and warmed up ahead, a little on every frame."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import DemofxError, InputError, log
from demofx.core.events import Cue, Event
from demofx.core.scene import Scene
from demofx.library import LIBRARY
from demofx.live.bank import Bank
from demofx.renderer import Renderer

_TICKS_A_FRAME = 2  # of a scene that is waited for; no more work than two of its own frames
_TICKS_WITH_TIME_TO_SPARE = 8
_LOOK_AHEAD = 10 * SECOND  # for a timed scene
_ON_NUMBER_KEYS = range(1, 11)


class Cueing:
    def __init__(self, renderer: Renderer, bank: Bank) -> None:
        self.chosen: Cue | None = None  # until it is ready
        self._player, self._mixer, self._bank = renderer.player, renderer.mixer, bank
        self._when_chosen = renderer.scene
        self._prepared: set[int] = set()  # each is warmed up unasked only once

    @contextmanager
    def _marking(self, number: int) -> Iterator[None]:
        try:
            yield
        except DemofxError as error:
            self._bank.mark(number, error)
            raise

    def _filled_in(self, cue: Cue) -> tuple[Cue, Scene]:
        player = self._player
        if not cue.scene and cue.number not in player.show.scenes:
            scenes = {**player.show.scenes, cue.number: self._bank.open(cue.number)}
            player.show = replace(player.show, scenes=scenes)
        show, cue = player.show.cued(cue)
        return cue, show.scene

    def _is_ready_after_a_step(self, cue: Cue, ticks: int) -> bool:
        with self._marking(cue.number):
            cue, scene = self._filled_in(cue)
            if not self._mixer.is_ready(cue, scene):
                self._mixer.warm_up(cue, scene, ticks)
            return self._mixer.is_ready(cue, scene)

    def choose(self, cue: Cue, at_once: bool) -> None:
        """A scene that cannot be built is refused here and now."""
        if cue.number not in self._bank.slots:
            raise InputError(f"there is no scene {cue.number}; there are {len(self._bank.slots)}")
        slot, show = self._bank.slots[cue.number], self._player.show
        if slot.error and slot.source and not cue.scene and cue.number != show.current:  # it may be mended
            with self._marking(cue.number):
                tweaks = show.scenes[cue.number].tweaks if cue.number in show.scenes else {}
                cue = cue._replace(scene=self._bank.open(cue.number).changed_where_it_fits(tweaks, LIBRARY))
        is_ready = self._is_ready_after_a_step(cue, 0)
        slot.error, self.chosen, self._when_chosen = "", cue, show.scene
        if at_once:
            self.chosen = None
            self._player.send(cue=cue._replace(fade=0))
        elif is_ready:
            self._bring_on(cue)

    def _bring_on(self, cue: Cue) -> None:
        player, self.chosen = self._player, None
        scene, before = player.show.scene, self._when_chosen
        # One that takes the place of the scene that is on gets the tweaks that were made while it warmed up.
        is_successor = (
            cue.scene and cue.number == player.show.current and cue.scene.look is scene.look is before.look
        )
        tweaks = scene.changes_from(before) if is_successor else None
        if not player.desk.values["on_beat"]:
            player.send(tweaks, cue=cue)
            return
        beat = player.signals.beat_at(player.time)
        wait = (math.ceil(beat) - beat) * 60 / player.signals.bpm
        player.schedule([Event(player.time + flicks(wait), tweaks, cue=cue)])

    @property
    def timed(self) -> list[Cue]:
        """Those that will soon come on by themselves."""
        soon = self._player.time + _LOOK_AHEAD
        return [one.cue for one in takewhile(lambda one: one.time < soon, self._player.waiting) if one.cue]

    def work_ahead(self, has_time_to_spare: bool) -> None:
        """One step of whatever is needed soonest."""
        ticks = _TICKS_WITH_TIME_TO_SPARE if has_time_to_spare else _TICKS_A_FRAME
        try:
            if cue := self.chosen:
                self.chosen = None
                if self._is_ready_after_a_step(cue, ticks):
                    self._bring_on(cue)
                else:
                    self.chosen = cue
            elif cue := next((one for one in self.timed[:3] if self._is_awaited(one)), None):
                self._is_ready_after_a_step(cue, ticks)
            elif has_time_to_spare:
                self._prepare_the_likely()
        except DemofxError as error:
            log.error(error)

    def _is_awaited(self, cue: Cue) -> bool:
        scene = cue.scene or self._player.show.scenes.get(cue.number)
        return bool(
            scene
            and not self._bank.slots[cue.number].error
            and not self._mixer.is_ready(self._player.show.cued(cue)[1], scene)
        )

    def _prepare_the_likely(self) -> None:
        """All are built before any is warmed up, so that compiling is over in the first frames."""
        bank, show = self._bank, self._player.show
        numbers = bank.neighbour(show.current, 1), *(one for one in _ON_NUMBER_KEYS if one in bank.slots)
        likely = [one for one in numbers if one not in self._prepared]
        unbuilt = [one for one in likely if not self._mixer.is_built(show.scenes.get(one))]
        for number in (unbuilt or likely)[:1]:
            self._prepared.add(number)
            is_openable = number in show.scenes or bank.slots[number].source
            if (
                is_openable
                and not bank.slots[number].error
                and not self._is_ready_after_a_step(Cue(number), 1)
            ):
                self._prepared.remove(number)
