"""Shows that are made from music: a playlist's, and one that the director has cut."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, log
from demofx.core.paths import StrPath
from demofx.studio import limits
from demofx.studio.director.casting import Casting, Role
from demofx.studio.director.cuts import QUIET, Cut, cuts_of, cuts_within, dice_for
from demofx.studio.director.movement import movement_of
from demofx.studio.director.roles import role_of
from demofx.studio.files.playlist import is_playlist, read_playlist
from demofx.studio.opening.folders import plain_folder, scenes_in
from demofx.studio.opening.library import Library
from demofx.studio.progress import Progress, unreported
from demofx.studio.show.events import Cue, Event, Music
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import Scene
from demofx.studio.show.setting import Setting
from demofx.studio.show.show import Show
from demofx.studio.sound.decoding import length_of
from demofx.studio.sound.shape import shape_of

EVERY_TIME = range(2**62)  # flicks
OPENING = Cut(0, 0.35)  # for a track that has not been heard yet

_STARTS_EMPTY = ("smoke", "trails")
_FADE_IN, _FADE_OUT = 1.0, 2.5  # seconds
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
    shown: dict[float, int] = {}  # by the time of each cut, in order
    for index, cut in enumerate(cuts):
        scene: int | None = first
        if index:
            cast = {
                other: role for other, role in roles.items() if cut is not cuts[-1] or other != next_opener
            }
            # A section that comes back brings its scene back, and so does a quiet ending after a quiet start.
            closes_the_circle = cut is cuts[-1] and index > 2 and max(cut.energy, cuts[0].energy) < QUIET
            earlier = shown.get(0 if closes_the_circle else -1 if cut.repeats is None else cut.repeats, -1)
            last = roles[list(shown.values())[-1]]
            comes_back = earlier in cast and not cast[earlier].likeness(last)
            scene = earlier if comes_back else casting.choose(cast, cut)
        if scene is not None:
            casting.came_on(scene)
            shown[cut.time] = scene
            yield _Shot(start + round(cut.time * SECOND), scene, cut if index else cut._replace(fade=0))


def _moving(
    shots: list[_Shot], cast: Sequence[Scene], bars: list[float], end: int, library: Library
) -> Iterator[Scene]:
    """Each shot's scene, with keyframes for its time. `bars` are in seconds on the show's clock."""
    for shot, following in pairwise([*shots, None]):
        assert shot
        begins, ends = max(shot.time, 0) / SECOND, (following.time if following else end) / SECOND
        own = [bar - begins for bar in bars[bisect(bars, begins - 0.05) : bisect(bars, ends)]]
        values = movement_of(cast[shot.scene], own, ends - begins, bool(following and following.cut.is_drop))
        yield replace(cast[shot.scene].changed(values, library), identity=object())


def with_fades(show: Show, end: int, fades_the_sound: bool, library: Library) -> Show:
    """The show, coming out of black at its start and going back into it at `end`."""
    first, last = show.start / SECOND, end // (SECOND // 100) / 100
    fade_in, fade_out = (min(fade, (last - first) / 4) for fade in (_FADE_IN, _FADE_OUT))
    keyframes = [
        [round(time, 3), level]
        for time, level in ((first, 0), (first + fade_in, 1), (last - fade_out, 1), (last, 0))
    ]
    names = ("master", "volume") if fades_the_sound else ("master",)
    return (
        show.changed({f"show.{name}": Setting(keyframes=keyframes) for name in names}, library)
        if fade_in > 0.01
        else show
    )


def directed(
    effect: StrPath | Show | None,
    tracks: Sequence[Path],
    seed: int,
    library: Library,
    progress: Progress = unreported,
    seen: range = EVERY_TIME,
    part: range | None = None,
) -> Show:
    """A show with a scene for each cut. Only the tracks that play within the flicks `seen` are analysed.

    That gives the same pictures, since each track is cut by itself and begins with a hard cut.
    With a `part` of one track, in flicks, the show is only that, and its sound fades in and out too.
    """
    own, cast = _cast(effect, library)
    roles, starts = dict(enumerate(map(role_of, cast))), starts_of(tracks)
    hands = _hands_of(roles, len(tracks))
    openers = [0, *_openers(roles, hands, len(tracks), seed), None]
    is_own_track = bool(own and [own.audio] == list(map(str, tracks)))
    lead = own.track_lead if own and is_own_track else 0
    shots, bars = list[_Shot](), list[float]()
    seen = EVERY_TIME if own and own.start else seen
    for number, track in enumerate(tracks):
        start, first = starts[number] - lead, openers[number] or 0
        if start >= seen.stop or (starts[number + 1] <= seen.start and track is not tracks[-1]):
            shots.append(_Shot(start, first, OPENING))
            continue
        shape = shape_of(track, progress)
        cuts, casting = cuts_of(shape, dice := dice_for(shape, seed)), Casting(dice)
        cuts[1:] = [cut for cut in cuts[1:] if cut.time * SECOND > lead]
        cuts = cuts_within(cuts, shape, part.start / SECOND, part.stop / SECOND) if part else cuts
        bars += [bar + start / SECOND for bar in shape.bars]
        for later in range(1, len(hands)):  # the other hands count as played
            for index in hands[(number - later) % len(hands)]:
                casting.came_on(index)
        if not (number or own):
            first = casting.opener(opening_roles(cast) or roles, cuts[0].energy)
        shots += _shots_of(cuts, start, casting, roles, first, openers[number + 1])
        if len(shots) > limits.SCENES:
            raise InputError(f"so much music is past the limit of {limits.SCENES:,} scenes")
    shots = [shot for shot in shots if not (own and 0 < own.length <= shot.time)]
    end = part.stop if part else own.length if own and own.length else starts[-1] - lead
    later_shots = list(enumerate(shots[1:], 2))
    show = Show(
        dict(enumerate(_moving(shots, cast, bars, end, library), 1)),
        cues={1: Cue(1)}
        | {n: Cue(n, None, cut.fade, cut.transition if cut.fade else None) for n, (_, _, cut) in later_shots},
        events=tuple(Event(shot.time, cue=Cue(number)) for number, shot in later_shots),
    )
    if own:
        show = replace(
            show,
            parameters=own.parameters,
            size=own.size,
            start=own.start,
            length=own.length,
            audio_start=lead,
        )
        if own.goes_dark_at is not None and not (own.length or is_own_track):  # it was timed to other music
            show = show.changed({"show.endless": True}, library)
    if part:
        show = replace(show, start=part.start, length=part.stop)
    if not (own and own.parameters.motions.keys() & {"master", "blackout"}):
        show = with_fades(show, end, bool(part), library)
    return with_tracks(show, tracks, are_fresh=True)
