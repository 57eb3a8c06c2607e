"""Tries all that a show will need as it opens, so that nothing fails in the middle of it."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TypeGuard

from demofx.core.effect.effect import Effect
from demofx.core.effect.params import File, Image
from demofx.core.errors import InputError, located, warn_once
from demofx.core.paths import is_name
from demofx.studio.engine.mixer import Mixer
from demofx.studio.engine.node import Node
from demofx.studio.show.layers import CROSS_FADE
from demofx.studio.show.scene import Library, Scene, ValueSet
from demofx.studio.show.setting import keyframe_place, value_at
from demofx.studio.show.show import Show


def _place_of(show: Show) -> str:
    """Names the scene that is on, for an error's message."""
    return f"scene {show.current}" if show.changes_scene else ""


def scenes_to_come(show: Show, library: Library) -> Iterator[tuple[str, ValueSet]]:
    """The show's parameters and the scene that is on, as each event leaves them, each with its place."""
    yield from (("show", show.parameters), (_place_of(show), show.scene))
    if not show.events:
        return
    from demofx.studio.files.replay import Replay

    replay = Replay(show, library)
    for event in show.events:
        before = replay.show
        if event.cue:
            replay.cue(event.cue)
        if event.values:
            replay.set(event.values).raise_first_misfit()
        if replay.show.parameters is not before.parameters:
            yield "show", replay.show.parameters
        if replay.show.scene is not before.scene:
            yield _place_of(replay.show), replay.show.scene


def _recipe(scene: ValueSet) -> object:
    """All that decides whether a scene's effect can be built. Each recipe is tried once."""
    return (
        (scene.definition.effect, scene.definition.load_key(scene.values))
        if isinstance(scene, Scene)
        else None
    )


def _may_fail(scene: ValueSet) -> TypeGuard[Scene]:
    """A built-in effect is known to run."""
    return isinstance(scene, Scene) and not is_name(scene.definition.effect)


class Trial:
    def __init__(self, mixer: Mixer, library: Library) -> None:
        self._mixer, self._library = mixer, library
        self._running: dict[ValueSet, Effect] = {node.scene: node.effect for _, node in mixer.walk()}
        self._built = set(map(_recipe, self._running))
        self._checked_keyframes: dict[object, object] = {}  # by each scene's identity

    def run(self, show: Show) -> None:
        if (transition := show.parameters.values["transition"]) != CROSS_FADE:
            self._mixer.transitions.build(transition)
        for place, scene in scenes_to_come(show, self._library):
            with located(place):
                self._try(scene, "", keyframes_may_fail=show.is_take)
        for number in show.cues.keys() & show.scenes.keys():  # also those that come on only when chosen
            with located(f"scene {number}"):
                self._try(show.scenes[number], "", keyframes_may_fail=show.is_take, only_keyframes=True)
        for track in {event.music.track for event in show.events if event.music and event.music.track}:
            from demofx.studio.sound.decoding import length_of

            length_of(Path(track))

    def _node(self, scene: Scene) -> Node:
        return Node(scene, replace(self._mixer.overlay.inherited, entered=0))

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
                            | {
                                other: value_at(params[other], keyframed[other], keyframe.time)
                                for other in keyframed
                            }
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
                        self._mixer.transitions.build(keyframe.value)
