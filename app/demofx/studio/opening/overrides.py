"""What is opened, with the options that were given laid over it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Unpack, cast

from demofx.core.effect.definition import CLASSIC, HD
from demofx.core.effect.effect import QUALITIES
from demofx.core.effect.params import Choice, Number, Values
from demofx.core.errors import InputError, located, unknown
from demofx.core.paths import StrPath, absolute
from demofx.core.sizes import parse_size
from demofx.studio import limits
from demofx.studio.files.playlist import is_playlist
from demofx.studio.opening.folders import is_music, plain_folder
from demofx.studio.opening.library import LIBRARY, Library, looks_of
from demofx.studio.opening.options import Options
from demofx.studio.progress import Progress, unreported
from demofx.studio.show import show_params
from demofx.studio.show.events import Event
from demofx.studio.show.layers import AS_A_LAYER, FILTERS, LAYERS, Entry, entry_for
from demofx.studio.show.scene import (
    PRESET,
    STACKS,
    Scene,
    ValueSet,
    apply_each,
    is_same,
    parse_seed,
)
from demofx.studio.show.show import Show
from demofx.studio.show.sound import is_track

SCALE = Number("scale", 1.0, "", *limits.SCALE_RANGE)
QUALITY = Choice("quality", "full", "", QUALITIES)
_BPM = Number("bpm", 120, "", 1, 400)
_LIKE_A_FILE = re.compile(r"^[~./]|\.\w{2,4}$")


def with_entry(scene: ValueSet, stack: str, source: object) -> tuple[Entry, ...]:
    """The scene's layers or filters, and this one after them."""
    return *scene.stacks[stack], entry_for(source, scene.schema.reserved_names | scene.parts.keys())


def audio_named(given: StrPath) -> str:
    """A track by its absolute path. Anything else is the name of an input."""
    is_a_file = not isinstance(given, str) or os.path.lexists(given) or _LIKE_A_FILE.search(given)
    return str(absolute(given)) if is_a_file else str(given)


def _added(options: Options) -> dict[str, Sequence[object]]:
    stacks = {LAYERS: options.get("layers"), FILTERS: options.get("filters")}
    return {
        stack: [sources] if isinstance(sources, str | os.PathLike) else sources
        for stack, sources in stacks.items()
        if sources
    }


def _scene_values(options: Options) -> Values:
    return {
        at: value
        for at, value in (options.get("params") or {}).items()
        if not at.startswith(show_params.PREFIX)
    }


def _with_lacking(
    scene: ValueSet, stack: str, sources: Sequence[object], own: Sequence[Entry], seed: int | None = None
) -> tuple[Entry, ...]:
    """A scene that was saved or recorded with these options has their layers already.

    The rest keep clear of the names of the show's `own` layers, so that each has one name throughout.
    """
    entries, taken = list(scene.stacks[stack]), scene.schema.reserved_names | scene.parts.keys()
    for source in map(AS_A_LAYER.parse, sources):
        if not any(is_same(source, entry.source) for entry in scene.stacks[stack]):
            rivals = {entry.name for entry in own if not is_same(source, entry.source)}
            entries.append(entry_for(source, taken | rivals)._replace(seed=seed))
            taken.add(entries[-1].name)
    return tuple(entries)


def _every_scene(show: Show) -> list[Scene]:
    """The scenes that a show lists, and those that its cues bring."""
    return [
        *show.scenes.values(),
        *(event.cue.scene for event in show.events if event.cue and event.cue.scene),
    ]


def _entries_in(show: Show) -> list[Entry]:
    """Every layer and filter that it has at any time."""
    stacks, changes = (
        (scene.stacks for scene in _every_scene(show)),
        (event.values or {} for event in show.events),
    )
    names = (*STACKS, show_params.SHOW_LAYERS)
    return [entry for holder in chain(stacks, changes) for stack in names for entry in holder.get(stack, ())]


def _with_options(library: Library, scene: Scene, options: Options, own: Sequence[Entry]) -> Scene:
    """The scene with the options' look, layers, filters and seed."""
    if (classic := options.get("classic")) is not None:
        scene = library.in_named_look(scene, CLASSIC if classic else HD)
    for stack, sources in _added(options).items():
        scene = scene.changed({stack: _with_lacking(scene, stack, sources, own)}, library)
    return scene if (seed := options.get("seed")) is None else replace(scene, seed=parse_seed(seed))


def where_they_fit(
    scene: Scene, options: Options, own: Sequence[Entry] = (), library: Library = LIBRARY
) -> Scene:
    """The scene with those of the options that mean something to it."""
    fitting = options if CLASSIC in looks_of(scene.definition.effect) else options | {"classic": None}
    return _with_options(library, scene, fitting, own).changed_where_it_fits(_scene_values(options), library)


def one_of_many(
    scene: Scene, options: Options, own: Sequence[Entry] = (), library: Library = LIBRARY
) -> Scene:
    """A scene of a show or a set. The options' layers are not its own, but the show's."""
    return where_they_fit(scene, options | {"layers": None}, own, library)


def _show_layers(show: Show, options: Options, is_a_set: bool) -> tuple[Entry, ...]:
    """The show's own, and then those of the options, but for any that each of its scenes has already."""

    def is_in_every_scene(source: object) -> bool:
        stacks = (scene.stacks[LAYERS] for scene in _every_scene(show))
        return all(
            any(is_same(AS_A_LAYER.parse(source), entry.source) for entry in stack) for stack in stacks
        )

    sources = [
        source for source in _added(options).get(LAYERS, ()) if is_a_set or not is_in_every_scene(source)
    ]
    seed = None if (given := options.get("seed")) is None else parse_seed(given)
    return _with_lacking(show.parameters, LAYERS, sources, _entries_in(show), seed)


def _check_values_fit(library: Library, scenes: Iterable[Scene], options: Options) -> None:
    """A value that suits none of many scenes is a mistake. No more are opened than it takes to tell."""
    unfit, errors = _scene_values(options), dict[str, InputError]()
    for scene in scenes:
        misfits = apply_each(scene, unfit, library).misfits
        unfit, errors = {address: unfit[address] for address in unfit if address in misfits}, misfits | errors
        if not unfit:
            return
    raise errors[next(iter(unfit))]


def _events_that_fit(library: Library, show: Show, options: Options) -> Iterator[Event]:
    """A take's events, less the changes that an option overrides or that the scene has no place for."""
    from demofx.studio.files.replay import Replay

    given, added, own = options.get("params") or {}, _added(options), _entries_in(show)
    if show.changes_scene and LAYERS in added:
        added[show_params.SHOW_LAYERS] = added.pop(LAYERS)
    replay = Replay(show, library, overridden=given)

    def with_added_entries(show: Show, address: str, value: object) -> object:
        """An event that sets a list of layers or filters keeps those that the options added."""
        if address not in added:
            return value
        owner, stack = show.changed({address: value}, library).find(address)
        return _with_lacking(owner, stack.name, added[address], own)

    for event in show.events:
        if event.moves:
            yield event._replace(moves=event.moves.without(replay.fitting.misfits(event.moves)))
            continue
        if event.cue:
            replay.cue(event.cue)
        wanted = {address: value for address, value in (event.values or {}).items() if address not in given}
        # A preset, or another effect in an image, would undo the options for all that lies within it.
        resets = tuple(
            at.removesuffix(PRESET.name) if at.endswith(PRESET.name) else f"{at}." for at in wanted
        )
        wanted |= {at: value for at, value in _scene_values(options).items() if at.startswith(resets)}
        values = replay.set(wanted, with_added_entries).taken
        yield event._replace(values=values) if event.values else event


def _with_preset(library: Library, show: Show, preset: StrPath) -> Show:
    """The show with a preset: over a file's opening scene, or else in the place of the bare effect."""
    scene = show.scene
    named = library.find_preset(scene.definition.effect, preset)
    show = show if show.file else replace(named, scenes=show.scenes, current=show.current)
    return show.with_scene(
        scene.changed_where_it_fits(named.scene.tweaks, library) if scene.file else named.scene
    )


def _for_each_scene(library: Library, show: Show, others: Iterable[Scene], options: Options) -> Show:
    with_options = partial(one_of_many, options=options, own=_entries_in(show), library=library)
    scenes = {number: with_options(scene) for number, scene in show.scenes.items()}
    events = tuple(
        event._replace(cue=event.cue._replace(scene=with_options(event.cue.scene)))
        if event.cue and event.cue.scene
        else event
        for event in show.events
    )
    show = replace(show, scenes=scenes, events=events)
    _check_values_fit(library, chain([show.scene], _every_scene(show), others), options)
    return show


def has_a_playlist(options: Options) -> bool:
    audio = options.get("audio") and audio_named(cast(StrPath, options["audio"]))
    return bool(audio and is_track(audio) and is_playlist(Path(audio)))


def with_music(music: StrPath, options: Options) -> Options:
    """The options for music that was named in the place of an effect."""
    if options.get("audio") not in (None, music):
        raise InputError(f"{music} is the music already, so it cannot go with --audio")
    return options | {"audio": absolute(music), "auto": True}


def _for_music(
    effect: StrPath | Show | None, options: Options, library: Library, progress: Progress, seen: range | None
) -> Show:
    """Cut by the director, or with a playlist, or both."""
    from demofx.studio.opening import music

    given = options.get("audio")
    if not given and effect and (isinstance(effect, Show) or not plain_folder(effect)):
        given = (effect if isinstance(effect, Show) else library.open_show(effect)).audio
    if not given or not is_track(audio := audio_named(cast(StrPath, given))):
        raise InputError(
            "outside the window, --auto needs --audio to be a track or a playlist, or a show with a track"
        )
    seed = parse_seed(options.get("seed") or 0)
    tracks = music.tracks_of(Path(audio), seed if options.get("shuffle") else None)
    if options.get("auto"):
        if (preset := options.get("preset")) is not None and effect:
            effect = load_among(effect, None, {"preset": preset}, library)
        elif preset is not None:
            raise InputError("--preset needs an effect, and the director's scenes have several")
        show = music.directed(effect, tracks, seed, library, progress, seen or music.EVERY_TIME)
        show = load_among(
            show, None, options | {"audio": None, "auto": False, "preset": None, "seed": None}, library
        )
        return music.without_music_before(show, seen.start) if seen else show
    assert effect
    return music.with_tracks(load_among(effect, None, options | {"audio": tracks[0]}, library), tracks)


def load(effect: StrPath | Show, **options: Unpack[Options]) -> Show:
    """An option overrides the preset or take, which overrides the defaults."""
    return load_among(effect, None, options)


def load_among(
    effect: StrPath | Show,
    others: Iterable[Scene] | None,
    options: Options,
    library: Library = LIBRARY,
    progress: Progress = unreported,
    seen: range | None = None,
) -> Show:
    """`others` are the rest of its set, which a value may be meant for.

    If only the flicks `seen` will be drawn, the director need not listen to every track.
    """
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(str(unknown("keyword", name, Options.__annotations__)))
    with located("quality"):
        QUALITY.parse(options.get("quality") or QUALITY.default)
    with located("scale"):
        SCALE.parse(options.get("scale", SCALE.default))
    if not isinstance(effect, Show) and is_music(effect):
        return _for_music(None, with_music(effect, options), library, progress, seen)
    if options.get("auto") or has_a_playlist(options):
        return _for_music(effect, options, library, progress, seen)
    show = opened = effect if isinstance(effect, Show) else library.open_show(effect)
    if (preset := options.get("preset")) is not None:
        show = _with_preset(library, show, preset)
    if not (isinstance(effect, Show) or show.is_take):  # only the window and a take go on without a value
        for orphan in show.orphans:
            raise InputError(f"{show.file}: {orphan.reason}")
    if (bpm := options.get("bpm")) is not None:
        with located("bpm"):
            params = {**(options.get("params") or {}), f"{show_params.PREFIX}bpm": _BPM.parse(bpm)}
            options = options | {"params": params}
    has_many = show.changes_scene or others is not None
    if has_many and LAYERS in _added(options):
        show = show.changed(
            {show_params.SHOW_LAYERS: _show_layers(show, options, others is not None)}, library
        )
    given = {show.full_address(address): value for address, value in (options.get("params") or {}).items()}
    options = options | {"params": given}
    if given or _added(options) or any(options.get(name) is not None for name in ("classic", "seed")):
        if has_many:
            show = _for_each_scene(library, show, others or (), options)
            given = {
                address: value for address, value in given.items() if address.startswith(show_params.PREFIX)
            }
        else:
            show = show.with_scene(_with_options(library, show.scene, options, _entries_in(show)))
        show = show.changed(given, library)
    if show is not opened and show.events:
        show = replace(show, events=tuple(_events_that_fit(library, show, options)))
    size, asked = options.get("size"), options.get("audio")
    show = replace(show, size=show.size if size is None else parse_size(size))
    if asked is None or (audio := audio_named(cast(StrPath, asked))) == show.audio:
        return show
    events = tuple(event._replace(music=None) if event.music else event for event in show.events)
    return replace(show, audio=audio, events=events)


def length_of_show(show: Show) -> int:
    """The show's own length; or else its track's, or that of its timed scenes."""
    if not show.length and is_track(show.audio):
        from demofx.studio.sound.decoding import length_of

        return max(length_of(Path(str(show.audio))) - show.audio_start + show.position, 0)
    return show.length_in_silence
