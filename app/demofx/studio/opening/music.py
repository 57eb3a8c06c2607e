"""Shows that are made from music: a playlist's, and one that the director has cut."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, log
from demofx.core.paths import StrPath
from demofx.studio import limits
from demofx.studio.director.casting import Casting, Role
from demofx.studio.director.cuts import Cut, cuts_of, dice_for
from demofx.studio.files.playlist import is_playlist, read_playlist
from demofx.studio.opening.folders import plain_folder, scenes_in
from demofx.studio.opening.library import Library
from demofx.studio.progress import Progress, unreported
from demofx.studio.show.events import Cue, Event, Music
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import Scene
from demofx.studio.show.show import Show
from demofx.studio.sound.decoding import length_of
from demofx.studio.sound.shape import shape_of

EVERY_TIME = range(2**62)  # flicks
OPENING = Cut(0, 0.35)  # for a track that has not been heard yet

_STARTS_EMPTY = ("smoke", "trails")
_SCENES_A_TRACK = 12  # about as many as a song of three or four minutes takes


def skip_track(track: Path, error: Exception) -> None:
    log.warning(f"skipping {track.name}: {error}")


def playable(tracks: Iterable[Path]) -> Iterator[Path]:
    has_any = False
    for track in tracks:
        try:
            length_of(track)
        except InputError as error:
            skip_track(track, error)
        else:
            has_any = True
            yield track
    if not has_any:
        raise InputError("none of those tracks can be played")


def tracks_of(audio: Path, shuffle_seed: int | None) -> list[Path]:
    if not is_playlist(audio):
        return [audio]
    tracks = read_playlist(audio)
    return list(
        playable(tracks if shuffle_seed is None else Random(shuffle_seed).sample(tracks, len(tracks)))
    )


def starts_of(tracks: Sequence[Path]) -> list[int]:
    """The time at which each track begins, and then the time at which the last ends, in flicks."""
    return list(accumulate(map(length_of, tracks), initial=0))


def with_tracks(show: Show, tracks: Sequence[Path], are_fresh: bool = False) -> Show:
    """The show with these tracks one after another.

    One with no length of its own lasts as long as they do.
    """
    starts = starts_of(tracks)
    changes = [
        Event(start, music=Music(str(track), is_fresh=are_fresh))
        for start, track in zip(starts[1:], tracks[1:], strict=False)
    ]
    events = tuple(sorted([*changes, *show.events], key=lambda event: event.time))
    return replace(
        show, audio=str(tracks[0]), events=events, length=show.length or (starts[-1] if changes else 0)
    )


def without_music_before(show: Show, time: int) -> Show:
    """Leaves out the tracks that have ended by then, where the picture at that time owes nothing to them."""
    own = list(show.parameters.nested())
    may_remember = any(
        part.definition.files or part.definition.plays for part in own if isinstance(part, Scene)
    )
    if may_remember or any(motion.formula for part in own for motion in part.motions.values()):
        return show  # the show's own layers and values run on through every track
    fresh = [event.time for event in show.events if event.music and event.music.is_fresh]
    if not (start := max((candidate for candidate in fresh if candidate <= time), default=0)):
        return show
    return replace(show, audio=None, events=tuple(e for e in show.events if e.cue or e.time >= start))


def role_of(scene: Scene) -> Role:
    return Role(scene.energy, scene.definition.effect)


def opening_roles(scenes: Sequence[Scene]) -> dict[int, Role]:
    """The roles of the scenes whose first frame is a picture already, by index. Feedback starts empty."""

    def is_full(scene: Scene) -> bool:
        return not any(
            part.definition.effect in _STARTS_EMPTY for part in scene.nested() if isinstance(part, Scene)
        )

    return {index: role_of(scene) for index, scene in enumerate(scenes) if is_full(scene)}


def _cast(effect: StrPath | Show | None, library: Library) -> tuple[Show | None, list[Scene]]:
    """The show that it builds on, and the scenes to choose from. A lone scene joins the collection."""
    if not isinstance(effect, Show | None) and (folder := plain_folder(effect)):
        return None, list(map(library.open_scene, scenes_in(folder)))
    own = effect if isinstance(effect, Show | None) else library.open_show(effect)
    if own and own.is_take:
        raise InputError("a take has its own cuts, so it cannot go with --auto")
    scenes = list(own.scenes.values()) if own else []
    return own, scenes if len(scenes) > 1 else [*scenes, *map(library.open_scene, BUILT_IN_SCENES)]


class _Shot(NamedTuple):
    time: int  # flicks, on the show's clock
    scene: int  # its index in the cast
    cut: Cut


def _hands_of(roles: dict[int, Role], tracks: int) -> list[list[int]]:
    """Deals the cast into hands that each have every energy. The tracks of a playlist take them in turn."""
    by_energy = sorted(roles, key=lambda index: roles[index].energy or 0)
    count = min(tracks, max(len(roles) // _SCENES_A_TRACK, 1))
    return [by_energy[first::count] for first in range(count)]


def _openers(roles: dict[int, Role], hands: list[list[int]], tracks: int, seed: int) -> Iterator[int]:
    """The first scene of each track after the first. They are chosen unheard."""
    casting = Casting(Random(seed))
    for number in range(1, tracks):
        hand = {index: roles[index] for index in hands[number % len(hands)]}
        casting.came_on(opener := casting.choose(hand, OPENING) or 0)
        yield opener


def _shots_of(
    cuts: list[Cut], start: int, casting: Casting, roles: dict[int, Role], first: int, next_opener: int | None
) -> Iterator[_Shot]:
    """A track's. It begins at `start` with the scene `first`, and does not end on the next track's first."""
    scene: int | None = first
    for index, cut in enumerate(cuts):
        if index:
            barred = next_opener if cut is cuts[-1] else None
            scene = casting.choose(
                {candidate: role for candidate, role in roles.items() if candidate != barred}, cut
            )
        if scene is not None:
            casting.came_on(scene)
            yield _Shot(start + round(cut.time * SECOND), scene, cut if index else cut._replace(fade=0))


def directed(
    effect: StrPath | Show | None,
    tracks: Sequence[Path],
    seed: int,
    library: Library,
    progress: Progress = unreported,
    seen: range = EVERY_TIME,
) -> Show:
    """A show with a scene for each cut. Only the tracks that play within the flicks `seen` are analysed.

    That gives the same pictures, since each track is cut by itself and begins with a hard cut.
    """
    own, cast = _cast(effect, library)
    roles, starts = dict(enumerate(map(role_of, cast))), starts_of(tracks)
    hands = _hands_of(roles, len(tracks))
    openers = [0, *_openers(roles, hands, len(tracks), seed), None]
    is_own_track = bool(own and [own.audio] == list(map(str, tracks)))
    lead = own.track_lead if own and is_own_track else 0
    shots: list[_Shot] = []
    for number, track in enumerate(tracks):
        start, first = starts[number] - lead, openers[number] or 0
        if start >= seen.stop or (starts[number + 1] <= seen.start and track is not tracks[-1]):
            shots.append(_Shot(start, first, OPENING))
            continue
        shape = shape_of(track, progress)
        cuts, casting = cuts_of(shape, dice := dice_for(shape, seed)), Casting(dice)
        cuts[1:] = [cut for cut in cuts[1:] if cut.time * SECOND > lead]
        for later in range(1, len(hands)):  # the other hands count as played
            for index in hands[(number - later) % len(hands)]:
                casting.came_on(index)
        if not (number or own):
            first = casting.choose(opening_roles(cast) or roles, cuts[0]) or 0
        shots += _shots_of(cuts, start, casting, roles, first, openers[number + 1])
        if len(shots) > limits.SCENES:
            raise InputError(f"so much music is past the limit of {limits.SCENES:,} scenes")
    shots = [shot for shot in shots if not (own and 0 < own.length <= shot.time)]
    later_shots = list(enumerate(shots[1:], 2))
    show = Show(
        {number: replace(cast[shot.scene], identity=object()) for number, shot in enumerate(shots, 1)},
        cues={1: Cue(1)}
        | {n: Cue(n, None, cut.fade, cut.transition if cut.fade else None) for n, (_, _, cut) in later_shots},
        events=tuple(Event(shot.time, cue=Cue(number)) for number, shot in later_shots),
    )
    if own:
        show = replace(show, parameters=own.parameters, size=own.size, length=own.length, audio_start=lead)
        if own.goes_dark_at is not None and not (own.length or is_own_track):  # it was timed to other music
            show = show.changed({"show.endless": True}, library)
    return with_tracks(show, tracks, are_fresh=True)
