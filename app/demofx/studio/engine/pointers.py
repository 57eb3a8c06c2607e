"""Keeps track of several pointers at once."""

from collections.abc import Iterator

from demofx.core.effect.inputs import Pointer
from demofx.studio import limits


class HeldPointers:
    """The pointers whose buttons are down, the longest held first."""

    def __init__(self) -> None:
        self._held: dict[int, Pointer] = {}

    def __iter__(self) -> Iterator[Pointer]:
        return iter(list(self._held.values()))

    def is_led_by(self, pointer: Pointer) -> bool:
        """Whether no other has been held for longer. An effect that takes only one pointer gets that one."""
        return next(iter(self._held), pointer.id) == pointer.id

    def follow(self, pointer: Pointer) -> None:
        if pointer.down:
            self._held[pointer.id] = pointer
        else:
            self._held.pop(pointer.id, None)

    def crowded_out_by(self, pointer: Pointer) -> Pointer | None:
        """The pointer to let go if this one is past the limit. A sender may never say that it has let go."""
        is_one_more = pointer.down and pointer.id not in self._held and len(self._held) >= limits.POINTERS
        return next(iter(self))._replace(down=False) if is_one_more else None
