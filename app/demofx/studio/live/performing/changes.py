"""A preset, an image or a layer comes when it is ready, and the picture runs on until then."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from demofx.core.effect.definition import Definition
from demofx.core.effect.params import Trigger, Values
from demofx.core.errors import DemofxError, InputError, log
from demofx.studio.live.background.jobs import Job
from demofx.studio.live.background.workers import WarmCache
from demofx.studio.opening.library import LIBRARY, Library
from demofx.studio.show.layers import Entry, Stack
from demofx.studio.show.scene import PRESET, PresetName, Scene
from demofx.studio.show.show import Show
from demofx.studio.show.show_params import PREFIX
from demofx.studio.studio_renderer import Preparation, StudioRenderer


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


@dataclass
class Change:
    # Asked again when its turn comes, since the changes before it may matter: a preset resets what they set.
    values_for: Callable[[Show], Values]
    applied: Callable[[Show, Values], None]  # is given the show as it was before
    is_relative: bool = False  # whether its values depend on the show
    addresses: tuple[str, ...] = ()
    scene: object = None  # the identity of the one that it was meant for
    overridden: set[str] = field(default_factory=set)  # addresses that have been set since it was asked for

    def values(self, show: Show) -> Values:
        return {at: value for at, value in self.values_for(show).items() if at not in self.overridden}

    def leads_to(self, address: str) -> bool:
        """Whether that address may mean something else once this has been applied."""
        heads = (
            at.removesuffix(PRESET.name) if at.endswith(PRESET.name) else f"{at}." for at in self.addresses
        )
        return any(address.startswith(head) and (head or not address.startswith(PREFIX)) for head in heads)


def _loads(show: Show, address: str) -> bool | None:
    """Whether setting this address must load something, or None if there is no such address."""
    try:
        param = show.find(address)[1]
    except InputError:
        return None
    return isinstance(param, Stack | PresetName) or (param.needs_event and not isinstance(param, Trigger))


class Changes:
    def __init__(
        self, renderer: StudioRenderer, warm_cache: WarmCache | None, is_paused: Callable[[], bool]
    ) -> None:
        """With no `warm_cache`, or while it is paused, there is no picture to hold up, and nothing waits."""
        self._is_paused = is_paused
        self._renderer, self._player, self._warm_cache = renderer, renderer.player, warm_cache
        self._waiting: deque[Change] = deque()
        self._job: Job[Preparation] | None = None  # loads the first change that waits

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def ask(self, change: Change) -> None:
        """Applies a change that loads nothing at once, and raises if it is wrong.

        Others wait, and log their errors.
        """
        if at_once := self._is_paused() or not self._warm_cache:
            self.finish()
        show = self._player.show
        change.addresses, change.scene = tuple(change.values(show)), show.scene.identity
        loads = [_loads(show, address) for address in change.addresses]
        depends_on_others = change.is_relative or None in loads
        depends_on_others |= any(waiting.leads_to(at) for waiting in self._waiting for at in change.addresses)
        if not at_once and (any(loads) or (self._waiting and depends_on_others)):
            self._wait(change)
            return
        self._apply(change)
        for earlier in self._waiting:
            earlier.overridden.update(change.addresses)

    def _wait(self, change: Change) -> None:
        """Queues a change. Of a fader's sweep through the textures, only the last need be loaded."""
        last = self._waiting[-1] if self._waiting else None
        is_repeated = (
            last and not (last.is_relative or change.is_relative) and last.addresses == change.addresses
        )
        if is_repeated and not (self._job and len(self._waiting) == 1):
            self._waiting.pop()
        self._waiting.append(change)

    def _apply(self, change: Change, library: Library | None = None) -> None:
        before = self._player.show
        values = change.values(before)
        if before.scene.identity is not change.scene:
            kept = {at: value for at, value in values.items() if before.full_address(at).startswith(PREFIX)}
            if len(kept) < len(values):
                log.warning("The scene changed before its new preset, image or layer was ready")
                if not (values := kept):
                    return
        self._renderer.enter()
        self._player.send(values, library=library)
        change.applied(before, values)

    def _load(self, before: Show, values: Values, library: Library) -> Preparation:
        after = before.changed(values, library)
        preparation = self._player.load_change(before, after)
        if preparation.compiles and self._warm_cache:
            self._warm_cache(Show.of(after.scene, parameters=after.parameters), self._renderer)
        return preparation

    def _create(self, change: Change, library: Library, preparation: Preparation) -> Iterator[None]:
        yield from preparation.create()
        self._apply(change, library)

    def work_ahead(self) -> None:
        """Does one step of loading for the first change that waits."""
        change, show, library = self._waiting[0], self._player.show, _Remembering()
        try:
            if not self._job:
                values = change.values(show) if show.scene.identity is change.scene else {}
                load, create = (
                    partial(self._load, show, values, library),
                    partial(self._create, change, library),
                )
                self._job = Job(load, create, Preparation.close)
            if not self._job.step():
                return
        except DemofxError as error:
            log.error(error)
        self._job = None
        self._waiting.popleft()

    def finish(self) -> None:
        """Applies every waiting change at once, before the show is saved or restarted."""
        self.cancel_work()
        while self._waiting:
            try:
                self._apply(self._waiting.popleft())
            except DemofxError as error:
                log.error(error)

    def cancel_work(self) -> None:
        """Drops the job but not its change, which the next step will load afresh."""
        if self._job:
            self._job.cancel()
        self._job = None
