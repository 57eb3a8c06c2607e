"""The one history of edits, for undo and redo. It also knows what has not been saved."""

import time
from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from itertools import count
from typing import NamedTuple

from demofx.core.errors import InputError
from demofx.studio.live.performing.document import Document, Target

UNDO, REDO = "undo", "redo"
_MOST_STEPS = 1000
_ONE_GESTURE = 1.0  # seconds; moves of one control with shorter gaps are undone together


class UndoStep(NamedTuple):
    label: str  # such as "moving gilded"
    target: Target
    document: Document  # has the target as this step would leave it
    version: int  # and the target's version then


class History:
    """Each step has a target, and is undone apart from all others. So undo can pass over what is unseen."""

    def __init__(self, unsaved: Iterable[Target] = ()) -> None:
        self._steps = {UNDO: deque[UndoStep](maxlen=_MOST_STEPS), REDO: deque[UndoStep]()}
        self._new_versions = count(1)
        # Each edit gives its target a new version, and undo gives the old one back. Each starts at 0.
        self.versions = {target: next(self._new_versions) for target in unsaved}
        self._saved: dict[Target, int] = {}
        self._gestures: dict[tuple[Target, Hashable], float] = {}  # when each ends

    @property
    def unsaved(self) -> set[Target]:
        return {target for target, version in self.versions.items() if version != self._saved.get(target, 0)}

    def mark_saved(self, versions: Mapping[Target, int]) -> None:
        self._saved |= versions

    def record(self, label: str, target: Target, before: Document, gesture: Hashable, is_work: bool) -> None:
        """Notes an edit. One that `is_work` needs saving. Those of one `gesture` are one step."""
        now = time.perf_counter()
        if now > self._gestures.get((target, gesture), 0):
            self._steps[UNDO].append(UndoStep(label, target, before, self.versions.get(target, 0)))
        self._gestures = self._gestures | {(target, gesture): now + _ONE_GESTURE} if gesture else {}
        self._steps[REDO] = deque(step for step in self._steps[REDO] if step.target != target)
        if is_work:
            self.versions[target] = next(self._new_versions)

    def next_step(self, direction: str, in_sight: Container[Target]) -> UndoStep | None:
        return next((step for step in reversed(self._steps[direction]) if step.target in in_sight), None)

    def go(
        self, direction: str, in_sight: Container[Target], now: Document, become: Callable[[UndoStep], None]
    ) -> None:
        """Undoes or redoes the latest step that is in sight. If `become` raises, the step stays."""
        if not (step := self.next_step(direction, in_sight)):
            raise InputError(f"there is nothing to {direction} here")
        become(step)
        others = (other for other in self._steps[direction] if other is not step)
        self._steps[direction] = deque(others, _MOST_STEPS)
        way_back = step._replace(document=now, version=self.versions.get(step.target, 0))
        self._steps[REDO if direction == UNDO else UNDO].append(way_back)
        self.versions[step.target], self._gestures = step.version, {}
