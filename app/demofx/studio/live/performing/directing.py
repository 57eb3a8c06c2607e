"""The director in the window. It sends the same events as a hand would, so a take records it."""

import math
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from threading import Thread

from demofx.core.clock import SECOND, flicks
from demofx.core.errors import InputError
from demofx.studio.director.casting import Casting, Role
from demofx.studio.director.cuts import LOUD, QUIET, SHORTEST_SCENE, Cut, Cutter, cuts_of, dice_for
from demofx.studio.director.roles import role_of
from demofx.studio.files.preset import ENERGY
from demofx.studio.live.background.shapes import Shapes
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX
from demofx.studio.show.events import Cue, Event
from demofx.studio.show.names import BUILT_IN_SCENES, head_of_toml
from demofx.studio.sound.shape import Shape
from demofx.studio.sound.track import Track

GIVES_WAY_FOR = 30 * SECOND  # after the last touch
_NOTICE = 12  # seconds before a cut at which its scene is chosen, and begins to be made ready
_LIVE_CHANGE = 0.25  # of energy, that is taken for a new section
_LIVE_DROP = 0.3  # of energy, gained within a second


@cache
def _role_of_built_in(name: str) -> Role:
    return role_of(LIBRARY.open_scene(name))


def _role_of_unopened(source: str) -> Role:
    """A scene's role from the head of its file, since a folder may have too many to open."""
    if source in BUILT_IN_SCENES:
        return _role_of_built_in(source)
    if (path := Path(source)).suffix.lower() == PRESET_SUFFIX:
        head = head_of_toml(path)
        with suppress(InputError):
            energy = ENERGY.parse(head["energy"]) if "energy" in head else None
            return Role(energy, str(head.get("effect", source)))
    return Role(None, source)


class Director:
    def __init__(self, session: Session, shapes: Shapes, seed: int = 0) -> None:
        self._session, self._shapes, self._seed = session, shapes, seed
        self.is_on = False
        self.cuts: deque[Cut] = deque()  # that are still to come in the track
        self._casting, self._cutter = Casting(dice := Random(seed)), Cutter(dice, Cut(0, 0))
        self._cueing: object = None  # a new one means a new start, or another order
        self._planned_for: tuple[object, int] | None = None  # the track's shape, and when it was at 0
        self._next: tuple[Cut, Cue] | None = None  # its time is the player's
        self._scheduled: Event | None = None
        self._for_a_drop: Cue | None = None
        self._hand_until = self._changed_at = self._bar = 0
        self._energies: deque[tuple[int, float]] = deque()  # the last second's, of live sound

    @property
    def standby(self) -> list[Cue]:
        return [*([self._next[1]] if self._next else []), *filter(None, [self._for_a_drop])]

    @property
    def coming(self) -> tuple[float, int] | None:
        """The player's time of the next cut, in seconds, and its scene's number, once that is chosen."""
        is_current = self._cueing is self._session.cueing
        return (self._next[0].time, self._next[1].number) if self._next and is_current else None

    @property
    def waits_for(self) -> float:
        """Seconds for which it still gives way to a hand."""
        return max(self._hand_until - self._session.renderer.time, 0) / SECOND

    def give_way(self) -> None:
        self._hand_until = self._session.renderer.time + GIVES_WAY_FOR

    def take_back(self) -> None:
        """Ends the wait for a hand."""
        self._hand_until = 0

    def _notice(self, event: Event) -> None:
        is_own = bool(
            event.cue and self._next and event.cue.number == self._next[1].number and self._scheduled
        )
        if event.cue:
            self._casting.came_on(event.cue.number)
            self._changed_at = event.time
        if is_own:
            self._next = self._scheduled = self._for_a_drop = None
        elif event.cue or event.key or (event.pointer and event.pointer.down):
            self.give_way()

    def _stand_down(self) -> None:
        if self._scheduled:
            self._session.renderer.player.cancel(self._scheduled)
        self._next = self._scheduled = self._for_a_drop = None

    def _cue_for(self, cut: Cut) -> Cue | None:
        session, taken = self._session, [cue.number for cue in self.standby if not cut.is_drop]
        roles = {
            number: role_of(slot.scene) if slot.scene else _role_of_unopened(str(slot.source))
            for number, slot in enumerate(session.document.slots, 1)
            if slot.is_known
            and slot.id not in (*session.opener.errors, session.previewed)
            and number not in taken
        }
        number = self._casting.choose(roles, cut)
        return None if number is None else Cue(number, None, cut.fade, cut.transition)

    def _plan(self, cut: Cut) -> None:
        self._next = (cut, cue) if (cue := self._cue_for(cut)) else None

    def _follow_track(self, shape: Shape) -> None:
        player = self._session.renderer.player
        now, began = player.track_time / SECOND, player.time - player.track_time
        if self._planned_for != (shape, began):
            self._stand_down()
            self._planned_for, self.cuts = (shape, began), deque(cuts_of(shape, dice_for(shape, self._seed)))
            if player.time - self._changed_at < 2 * SHORTEST_SCENE * SECOND:  # the opening scene stays
                self.cuts.popleft()
        while self.cuts and self.cuts[0].time < now - _NOTICE:
            self.cuts.popleft()
        is_late = self._next and not self._scheduled and self._next[0].time < player.time / SECOND
        if is_late and self.cuts and self.cuts[0].time < now + SHORTEST_SCENE:  # the next takes its place
            self._next = None
        if not self._next and self.cuts and self.cuts[0].time < now + _NOTICE and now < shape.length:
            cut = self.cuts.popleft()
            self._plan(cut._replace(time=cut.time + began / SECOND))

    def _follow_live_sound(self) -> None:
        player = self._session.renderer.player
        energy, now = player.signals.features.energy, player.time
        self._energies.append((now, energy))
        while self._energies[0][0] < now - SECOND:
            self._energies.popleft()
        drop = Cut(now / SECOND, max(energy, LOUD), is_drop=True)
        self._for_a_drop = self._for_a_drop or self._cue_for(drop)
        has_dropped = (
            energy >= (QUIET + LOUD) / 2 and energy > min(energy for _, energy in self._energies) + _LIVE_DROP
        )
        if has_dropped and self._for_a_drop and now > self._changed_at + SHORTEST_SCENE * SECOND:
            cue = self._for_a_drop
            self._stand_down()
            self._next, self._cutter = (drop, cue), Cutter(Random(now), drop)
        before, self._bar = self._bar, int(player.signals.bar_at(now))
        if self._bar != before and not self._next:
            length, is_new = (
                player.signals.bar_seconds,
                abs(energy - self._cutter.last.energy) > _LIVE_CHANGE,
            )
            if cut := self._cutter.cut_at(self._next_bar_line() / SECOND, length, energy, is_new):
                self._plan(cut._replace(is_drop=False))

    def _next_bar_line(self) -> int:
        player = self._session.renderer.player
        bar = player.signals.bar_at(player.time)
        return player.time + flicks((math.floor(bar) + 1 - bar) * player.signals.bar_seconds)

    def _send_when_ready(self, cut: Cut, cue: Cue, is_live: bool) -> None:
        """Sends a cut once its scene is ready.

        One that is late takes the next bar, but a live drop does not wait.
        """
        session, player = self._session, self._session.renderer.player
        if session.document.numbered(cue.number).id in session.opener.errors:
            self._for_a_drop = None
            self._plan(cut)
        elif session.cueing.is_ready(cue):
            time = flicks(cut.time)
            if time <= player.time:
                time = player.time if is_live and cut.is_drop else self._next_bar_line()
            if time >= self._changed_at + SHORTEST_SCENE * SECOND:
                self._scheduled = Event(time, cue=cue)
                player.schedule([self._scheduled])

    def _attach(self) -> None:
        session, player = self._session, self._session.renderer.player
        self._cueing, self._planned_for = session.cueing, None
        self._next = self._scheduled = self._for_a_drop = None
        self._casting.came_on(session.show.current)
        player.keep_times(False)
        if session.show.goes_dark_at is not None:
            player.send({"show.endless": True})
        if self._notice not in player.listeners:
            player.listeners.append(self._notice)
            # Opening them all at the first cut would hold up a frame.
            Thread(target=list, args=[map(_role_of_built_in, BUILT_IN_SCENES)], daemon=True).start()
            self._hand_until = self._changed_at = player.time
            self._cutter = Cutter(Random(self._seed), Cut(player.time / SECOND, 0))
            self._energies.clear()

    def update(self) -> None:
        """Call this before each frame."""
        session, sound = self._session, self._session.renderer.sound
        if not self.is_on or session.replaying:
            if self._cueing is session.cueing:
                session.renderer.player.keep_times(True)
                if session.position < (session.show.goes_dark_at or 0):  # later, it would go black at once
                    session.renderer.player.send({"show.endless": False})
            self._cueing = self._next = self._scheduled = self._for_a_drop = None
            return
        if session.cueing is not self._cueing:
            self._attach()
        if session.cueing.chosen or session.air.is_loading:
            self.give_way()

        is_track = isinstance(sound, Track)
        if self.waits_for or not (is_track or session.signals.features.energy):
            self._stand_down()
            return
        if not isinstance(sound, Track):
            self._follow_live_sound()
        elif shape := self._shapes.of(sound.path):
            self._follow_track(shape)
        if self._next and not self._scheduled:
            self._send_when_ready(*self._next, is_live=not is_track)
