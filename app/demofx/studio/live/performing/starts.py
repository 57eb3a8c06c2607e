"""The show that a session starts on, when it restarts, records, resumes or opens another.

A file that has gone since a scene last ran must not lock the user out of it, so it starts without that file.
"""

from dataclasses import replace
from typing import cast

from demofx.core.effect.params import File, Image
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show import show_params
from demofx.studio.show.names import is_missing
from demofx.studio.show.scene import AnyValueSet, Scene, ValueSet
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.studio_renderer import StudioRenderer


def _values_in(given: object) -> list[object]:
    return (
        [given.base, *(keyframe.value for keyframe in given.keyframes or ())]
        if isinstance(given, Setting)
        else [given]
    )


def _takes_files(scene: ValueSet, address: str) -> bool:
    return isinstance(scene.find(address)[1], Image | File)


def files_gone_from(scene: ValueSet) -> list[object]:
    sources = [entry.source for entries in scene.stacks.values() for entry in entries]
    sources += [
        value for at, given in scene.tweaks.items() if _takes_files(scene, at) for value in _values_in(given)
    ]
    return list(filter(is_missing, sources))


def _what_is_left(value: object) -> object:
    if not isinstance(value, Setting):
        return Setting() if is_missing(value) else value
    keyframes = tuple(keyframe for keyframe in value.keyframes or () if not is_missing(keyframe.value))
    return value._replace(base=None if is_missing(value.base) else value.base, keyframes=keyframes or None)


def without_what_has_gone(scene: AnyValueSet) -> AnyValueSet:
    blank = ValueSet.at_defaults(scene.schema)
    if isinstance(scene, Scene):
        blank = replace(
            LIBRARY.open_effect(scene.definition.effect, scene.definition.look),
            seed=scene.seed,
            file=scene.file,
        )
    tweaks = {
        at: _what_is_left(value) if _takes_files(scene, at) else value for at, value in scene.tweaks.items()
    }
    stacks = {
        name: [entry for entry in listed if not is_missing(entry.source)]
        for name, listed in scene.stacks.items()
    }
    return cast(AnyValueSet, blank.changed_where_it_fits(tweaks | stacks, LIBRARY))


FADERS = {"master", "blackout", "crossfader"}  # they outlast whatever is opened


def _with_values_of(now: Show, opened: Show, beat: float) -> Show:
    scenes = {
        number: replace(scene, fired=frozenset()) if scene.fired else scene
        for number, scene in now.scenes.items()
    }
    return replace(
        opened, scenes=scenes, current=now.current, parameters=now.parameters.changed({"beat": beat}, LIBRARY)
    )


def from_the_top(opened: Show, now: Show) -> Show:
    """A take as it was, and anything else with the values that it has now."""
    if opened.is_take:
        return opened
    show = _with_values_of(now, opened, 0 if opened.position else opened.parameters.values["beat"])
    show = replace(show, parameters=show.parameters.changed({"endless": False}, LIBRARY))
    first = opened.first or opened.current
    current = first if opened.events else now.current
    return replace(
        show, current=current, first=first, position=0, scene_position=0, audio_start=opened.track_lead
    )


def from_here(opened: Show, renderer: StudioRenderer) -> Show:
    """The show, made to open at the place that the renderer has got to."""
    player, now = renderer.player, renderer.player.show
    return replace(
        _with_values_of(now, opened, player.beat),
        audio=now.audio,
        first=opened.first or opened.current,
        position=player.position,
        scene_position=player.scene_position,
        audio_start=player.track_time if is_track(now.audio) else 0,
    )


def following(show: Show, now: Show, audio: str | None) -> Show:
    """The faders stay down, and the sound plays on unless it has its own. A take has its own of both."""
    if show.is_take:
        return show
    moving = {*now.parameters.motions, *show.parameters.motions}
    faders = {
        show_params.PREFIX + name: now.parameters[name]
        for name in FADERS & now.parameters.tweaks.keys() - moving
    }
    return replace(show.changed(faders, LIBRARY), audio=show.audio or audio)


def without_gone_files(show: Show) -> Show:
    scenes = {
        number: without_what_has_gone(scene) if files_gone_from(scene) or scene is show.scene else scene
        for number, scene in show.scenes.items()
    }
    events = () if show.is_take else show.events
    return replace(show, scenes=scenes, events=events, parameters=without_what_has_gone(show.parameters))
