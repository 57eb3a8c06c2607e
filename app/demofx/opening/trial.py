"""Tries all that a show will need as it opens, so that nothing fails in the middle of it."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TypeGuard

from demofx.core.errors import InputError, located, warn_once
from demofx.core.keyframes import keyframe_place, value_at
from demofx.core.layers import CROSS_FADE
from demofx.core.params import File, Image
from demofx.core.paths import is_name
from demofx.core.scene import Library, Scene, ValueSet
from demofx.core.show import Show
from demofx.effects.effect import Effect
from demofx.effects.frames import empty_frame
from demofx.engine.engine import Engine
from demofx.engine.node import Node


def _place_of(show: Show) -> str:
    """Of the scene that is on, for an error's message."""
    return f"scene {show.current}" if show.changes_scene else ""


def scenes_to_come(show: Show, library: Library) -> Iterator[tuple[str, ValueSet]]:
    """The show's parameters and the scene that is on, as each event will leave them, after where that is."""
    yield from (("show", show.parameters), (_place_of(show), show.scene))
    for event in show.events:
        if event.cue or event.values:
            before = show
            show = (show.cued(event.cue)[0] if event.cue else show).changed(event.values or {}, library)
            if show.parameters is not before.parameters:
                yield "show", show.parameters
            if show.scene is not before.scene:
                yield _place_of(show), show.scene


def _recipe(scene: ValueSet) -> object:
    """What decides whether it can be built."""
    return (scene.look.effect, scene.look.load_key(scene.values)) if isinstance(scene, Scene) else None


def _may_fail(scene: ValueSet) -> TypeGuard[Scene]:
    """A built-in effect is known to run."""
    return isinstance(scene, Scene) and not is_name(scene.look.effect)


class Trial:
    def __init__(self, engine: Engine, library: Library) -> None:
        self._engine, self._library = engine, library
        self._running: dict[ValueSet, Effect] = {node.scene: node.effect for _, node in engine.mixer.walk()}
        self._built = set(map(_recipe, self._running))
        self._checked_keyframes: dict[object, object] = {}  # by each scene's identity

    def run(self, show: Show) -> None:
        if (transition := show.parameters.values["transition"]) != CROSS_FADE:
            self._engine.mixer.transitions.build(transition)
        for place, scene in scenes_to_come(show, self._library):
            with located(place):
                self._try(scene, "", keyframes_may_fail=show.is_take)
        for number in show.cues.keys() & show.scenes.keys():  # also those that come on only when chosen
            with located(f"scene {number}"):
                self._try(show.scenes[number], "", keyframes_may_fail=show.is_take, only_keyframes=True)
        for track in {event.music.track for event in show.events if event.music and event.music.track}:
            from demofx.sound.decoding import length_of

            length_of(Path(track))

    def _node(self, scene: Scene) -> Node:
        fed = dict.fromkeys(scene.look.fed, partial(empty_frame, self._engine.mixer.overlay.gpu))
        return Node(scene, self._engine.around, fed=fed)

    def _try(
        self, scene: ValueSet, prefix: str, keyframes_may_fail: bool, only_keyframes: bool = False
    ) -> None:
        for name, part in scene.parts.items():
            self._try(part, f"{prefix}{name}.", keyframes_may_fail, only_keyframes)
        if not only_keyframes and _may_fail(scene) and _recipe(scene) not in self._built:
            with located(prefix.removesuffix(".")):
                self._node(scene).release()
            self._built.add(_recipe(scene))
        keyframed = {name: motion.keyframes for name, motion in scene.motions.items() if motion.keyframes}
        identity = scene.identity if isinstance(scene, Scene) else None
        if keyframed and self._checked_keyframes.get(identity) != (_recipe(scene), keyframed):
            self._checked_keyframes[identity] = _recipe(scene), keyframed
            try:
                self._try_keyframes(scene, prefix)
            except InputError as error:
                if not keyframes_may_fail:
                    raise
                warn_once(f"{error}; the take passes over it, as the window would")

    def _try_keyframes(self, scene: ValueSet, prefix: str) -> None:
        if scene in self._running or not _may_fail(scene):
            self._check_keyframes(scene, prefix, self._running.get(scene))
        else:
            with ExitStack() as cleanup:
                cleanup.callback((node := self._node(scene)).release)
                self._check_keyframes(scene, prefix, node.effect)

    def _check_keyframes(self, scene: ValueSet, prefix: str, effect: Effect | None) -> None:
        params = scene.schema.params
        keyframed = {name: motion.keyframes for name, motion in scene.motions.items() if motion.keyframes}
        for name, keyframes in keyframed.items():
            for keyframe in keyframes:
                with located(keyframe_place(prefix + name, keyframe)):
                    if effect:
                        effect.check(
                            scene.values
                            | {one: value_at(params[one], keyframed[one], keyframe.time) for one in keyframed}
                        )
                    if (
                        isinstance(params[name], Image)
                        and name in (changed := scene.changed({name: keyframe.value}, self._library)).parts
                    ):
                        self._try(changed.parts[name], "", keyframes_may_fail=False)
                    elif (
                        name == "transition"
                        and isinstance(params[name], File)
                        and keyframe.value != CROSS_FADE
                    ):
                        self._engine.mixer.transitions.build(keyframe.value)
