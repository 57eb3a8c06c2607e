"""The show that a session starts on, when it restarts, records, resumes or opens another."""

from dataclasses import replace

from demofx.studio.live.performing.gone_files import files_gone_from, without_what_has_gone
from demofx.studio.opening.library import LIBRARY
from demofx.studio.show import show_params
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track
from demofx.studio.studio_renderer import StudioRenderer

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
