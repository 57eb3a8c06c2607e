"""Follows a show through its events, with no clock and no picture, to see what each will meet.

Reading a take, laying options over it, and trying its scenes all go through this.
"""

from collections.abc import Callable, Container

from demofx.core.effect.params import Number, Values
from demofx.studio.files.packing import Fitting, can_move
from demofx.studio.show.events import Cue
from demofx.studio.show.scene import Applied, Library, apply_each
from demofx.studio.show.show import Show


class Replay:
    def __init__(self, show: Show, library: Library, overridden: Container[str] = ()) -> None:
        """`overridden` are the addresses that a table of moves must leave alone."""
        self._library, self._overridden = library, overridden
        self._restructure(show)

    def _restructure(self, show: Show) -> None:
        """Forgets what is known of the show's addresses, since a scene, a layer or an image has changed."""
        self.show = show  # as the events so far have left it
        self.fitting = Fitting(show, self._overridden)
        self.numbers: dict[str, Number] = {}  # by address, the plain numbers that have been set since

    def cue(self, cue: Cue) -> None:
        self._restructure(self.show.cued(cue)[0])

    def set(
        self,
        values: Values,
        adapt: Callable[[Show, str, object], object] = lambda show, address, value: value,
        keeps_orphans: bool = False,
    ) -> Applied[Show]:
        """Applies an event's values, as `apply_each` does."""
        applied = apply_each(self.show, values, self._library, adapt, keeps_orphans)
        show = applied.holder
        params = {show.full_address(address): show.find(address)[1] for address in applied.taken}
        if all(can_move(address, param) for address, param in params.items()):
            self.show = show
            self.numbers |= {address: param for address, param in params.items() if isinstance(param, Number)}
        else:
            self._restructure(show)
        return applied
