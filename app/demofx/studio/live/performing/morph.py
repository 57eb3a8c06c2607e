"""One fader from a scene's present look to a remembered one."""

from typing import NamedTuple

from demofx.core.errors import InputError
from demofx.studio.live.performing.editor import Editor
from demofx.studio.opening.library import LIBRARY
from demofx.studio.presets import morphed
from demofx.studio.show.edits import edits_between, is_as
from demofx.studio.show.scene import Scene, apply_each


class _Move(NamedTuple):
    start: Scene
    position: float
    result: Scene  # while the scene is still this, the move goes on; any other edit makes a new start


class Morph:
    def __init__(self) -> None:
        self._remembered: dict[tuple[str, str], Scene] = {}  # one for each effect, and each of its looks
        self._moves: dict[int, _Move] = {}  # by a slot's id

    def goal_for(self, scene: Scene) -> Scene | None:
        return self._remembered.get((scene.definition.effect, scene.definition.look))

    def remember(self, scene: Scene) -> None:
        self._remembered[scene.definition.effect, scene.definition.look] = scene
        self._moves.clear()

    def _move_of(self, editor: Editor) -> _Move:
        move, scene = self._moves.get(editor.slot_id), editor.scene
        return move if move and is_as(scene, move.result) else _Move(scene, 0, scene)

    def position(self, editor: Editor) -> float:
        return self._move_of(editor).position

    def move(self, editor: Editor, position: float) -> None:
        if not (goal := self.goal_for(editor.scene)):
            raise InputError(f"there is nothing to morph {editor.slot.name} to; press Remember first")
        start = self._move_of(editor).start
        # An image that changes over half way takes its own parameters with it.
        values = apply_each(editor.scene, morphed(start, goal, position), LIBRARY)
        if edits := edits_between(values.holder, editor.scene):
            editor.set(edits, "the morph", gesture="morph")
        self._moves[editor.slot_id] = _Move(start, position, editor.scene)
