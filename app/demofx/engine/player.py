"""The only clock. It applies every event, tells of each, and runs the ticks between them."""

from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from demofx.core.clock import TICK
from demofx.core.errors import InputError
from demofx.core.events import Event, Key, Pointer
from demofx.core.scene import Library, Scene
from demofx.effects.effect import Conditions


class Performer(Protocol):
    """Whatever draws."""

    @property
    def feedback(self) -> bool:
        """Whether it needs every tick."""

    def follow(self, scene: Scene, time: int, saved: frozenset[Path] = ...) -> None: ...

    def point(self, pointer: Pointer, time: int) -> None: ...

    def press(self, key: Key, time: int) -> None: ...

    def tick(self, time: int) -> None: ...


class Player:
    def __init__(self, scene: Scene, library: Library, performer: Performer, conditions: Conditions) -> None:
        self.scene = scene
        self.time = 0  # flicks
        self.listeners: list[Callable[[Event], None]] = []  # told of each event once it has been applied
        self._library, self._performer, self._conditions = library, performer, conditions
        self._queue: deque[Event] = deque()

    def send(
        self, values: dict[str, object] | None = None, pointer: Pointer | None = None, key: Key | None = None
    ) -> None:
        """An event for this very moment. If any of it is wrong, nothing changes."""
        self._apply(Event(self.time, values, pointer, key))

    def schedule(self, events: Iterable[Event]) -> None:
        """Events in time order, none before those that are waiting."""
        self._queue.extend(events)

    def take_up(self, scene: Scene, saved: frozenset[Path] = frozenset()) -> None:
        self._performer.follow(scene, self.time, saved)
        self.scene = scene

    def _apply(self, event: Event) -> None:
        if event.values:
            self.take_up(self.scene.changed(event.values, self._library))
        if pointer := event.pointer:
            inside = Pointer(min(max(pointer.x, 0), 1), min(max(pointer.y, 0), 1), pointer.down)
            self._performer.point(inside, self.time)
        if event.key:
            self._performer.press(event.key, self.time)
        for listener in list(self.listeners):
            listener(event)

    def advance_to(self, time: int) -> None:
        """Runs every tick and event up to a time in flicks."""
        if time < self.time:
            raise InputError("time cannot go back")
        elapsed = time - self.time or self._conditions.elapsed
        self._conditions.elapsed = TICK
        while self._queue and self._queue[0].time <= time:
            event = self._queue.popleft()
            self._tick_until(event.time)
            self._apply(event)
        self._tick_until(time)
        self._conditions.elapsed = elapsed

    def _tick_until(self, time: int) -> None:
        if self._performer.feedback:
            for tick in range((self.time // TICK + 1) * TICK, time + 1, TICK):
                self._performer.tick(tick)
                self.time = tick
        self.time = time
