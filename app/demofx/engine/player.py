"""The only clock. It applies every event, tells of each, and runs the ticks between them."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path

from demofx.core.clock import TICK
from demofx.core.desk import PREFIX
from demofx.core.drive import Drive
from demofx.core.errors import DemofxError, InputError
from demofx.core.events import Cue, Event, Key, Pointer
from demofx.core.keyframes import value_at
from demofx.core.params import Trigger, Values
from demofx.core.paths import is_missing
from demofx.core.scene import Library, Scene, is_same
from demofx.core.setting import Setting
from demofx.core.show import Show
from demofx.core.sound import Sound
from demofx.effects.effect import Conditions
from demofx.engine.mixer import Mixer
from demofx.engine.warm_up import WARM_UP


class Player:
    def __init__(
        self, show: Show, library: Library, mixer: Mixer, conditions: Conditions, sound: Sound | None
    ) -> None:
        self.show = show
        self.time = 0  # flicks
        self.dropped_ticks = 0
        self.listeners: list[Callable[[Event], None]] = []  # told of each event once it has been applied
        # If this is set, a key whose file fails is passed over, until that file comes or goes.
        self.on_failed_key: Callable[[DemofxError], None] | None = None
        self._passed_over: set[tuple[str, bool]] = set()  # each file, and whether it was missing
        self.waiting: deque[Event] = deque(show.events)
        self._library, self._mixer, self._conditions, self._sound = library, mixer, conditions, sound
        self.signals = conditions.signals
        self.desk_drive = Drive(show.desk, self.signals, 0, 0, 0, 0)
        self.signals.follow(self.desk_drive.values, 0, sets_beat=True)
        self._settle(0)

    def send(
        self,
        values: Values | None = None,
        pointer: Pointer | None = None,
        key: Key | None = None,
        cue: Cue | None = None,
    ) -> None:
        """An event for this very moment. If its values are wrong, none of them changes."""
        self._apply(Event(self.time, values, pointer, key, cue))

    def schedule(self, events: Iterable[Event]) -> None:
        for event in events:
            insort(self.waiting, event, key=attrgetter("time"))

    def take_up(self, show: Show, saved: frozenset[Path] = frozenset()) -> None:
        self._mixer.follow(show, self.time, saved)
        self.show = show

    def _apply(self, event: Event, is_skipped: bool = False) -> None:
        if event.cue:
            show, cue = self.show.cued(event.cue, self.desk_drive.values)
            self._mixer.cut(cue, show.scene, self.time, is_skipped)
            self.show, event = show, event._replace(cue=cue)
        if event.values:
            desk = self.show.desk
            self.take_up(self.show.changed(event.values, self._library))
            if self.show.desk is not desk:
                self._follow_desk(sets_beat=f"{PREFIX}beat" in event.values)
        if pointer := event.pointer:
            self._mixer.point(
                Pointer(min(max(pointer.x, 0), 1), min(max(pointer.y, 0), 1), pointer.down), self.time
            )
        if event.key:
            self._mixer.press(event.key, self.time)
        for listener in list(self.listeners):
            listener(event)
        if event.cue and self._mixer.node.drive.entered == self.time:
            self._reach_keys(self.show.scene, "", 0)

    def _follow_desk(self, sets_beat: bool) -> None:
        self.signals.follow(self.show.desk.values, self.time)  # its own formulas read its MIDI controls
        self.desk_drive.follow(self.show.desk, self.time)
        self.signals.follow(self.desk_drive.values, self.time, sets_beat)
        self._mixer.settle(self.time)

    @property
    def needs_ticks(self) -> bool:
        """Whether reaching a time means running every tick before it."""
        return bool(self._sound) or self.desk_drive.needs_ticks or self._mixer.needs_ticks

    def advance_to(self, time: int, most_ticks: int | None = None) -> None:
        """Runs every tick and event up to a time in flicks.

        To keep up with a real clock, effects may be given only the last `most_ticks`. Values still get all.
        """
        if time < self.time:
            raise InputError("time cannot go back")
        elapsed = time - self.time or self._conditions.elapsed
        self._conditions.elapsed = TICK
        drop_until = -1 if most_ticks is None else time - most_ticks * TICK
        skip_until = min(drop_until, time - WARM_UP)  # a scene cued before then need not be warmed up
        while self.waiting and self.waiting[0].time <= time:
            self._tick_until(self.waiting[0].time, drop_until)
            self._apply(self.waiting.popleft(), is_skipped=self.time < skip_until)
        self._tick_until(time, drop_until)
        self._conditions.elapsed = elapsed

    def _tick_until(self, time: int, drop_until: int) -> None:
        while (tick := (self.time // TICK + 1) * TICK) <= time and self.needs_ticks:
            self.time = tick
            self._settle(tick)
            if tick > drop_until:
                self._mixer.tick(tick)
            else:
                self.dropped_ticks += self._mixer.node.has_feedback
        self.time = max(self.time, time)

    def _settle(self, time: int) -> None:
        if self._sound:
            self.signals.hear(self._sound.hear(time // TICK), time)
        if self.desk_drive.needs_ticks:
            self.desk_drive.settle(time)
            self.signals.follow(self.desk_drive.values, time)
        self._reach_keys(self.show.scene, "", time - self._mixer.node.drive.entered)
        self._reach_keys(self.show.desk, PREFIX, time)
        self._mixer.settle(time)

    def _reach_keys(self, scene: Scene, prefix: str, since: int) -> None:
        """An image, a file or a trigger cannot just be given a value, so its keys change the scene itself."""
        for address, (keys, _) in scene.event_keys.items():
            if isinstance(param := scene.find(address)[1], Trigger):
                # A key at 0 has fired as the scene came on, which may have been less than a tick ago.
                after = max(since - TICK, 0) if since else -1
                value = any(key.value and after < key.time <= since for key in keys)
            else:
                value = value_at(param, keys, since)
            if is_same(value, scene[address]):
                continue
            if (state := (str(value), is_missing(value))) in self._passed_over:
                continue
            try:
                self.take_up(self.show.changed({prefix + address: Setting(value, keys)}, self._library))
            except DemofxError as error:
                if not self.on_failed_key:
                    raise
                self._passed_over.add(state)
                self.on_failed_key(error)
