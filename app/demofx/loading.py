"""What is opened, with the options that were given laid over it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from demofx.core import desk, limits
from demofx.core.errors import InputError, located, unknown
from demofx.core.events import Event
from demofx.core.layers import FILTERS, LAYERS, Entry, entry_for
from demofx.core.look import CLASSIC, HD
from demofx.core.params import Choice, Image, Number
from demofx.core.paths import StrPath, absolute
from demofx.core.scene import Scene, in_order, parse_seed
from demofx.core.show import Show
from demofx.core.sizes import parse_size
from demofx.library import LIBRARY, find_look
from demofx.options import Options

SCALE = Number("scale", 1.0, "", *limits.SCALE_RANGE)
QUALITY = Choice("quality", "full", "", ("draft", "full"))
_BPM = Number("bpm", 120, "", 1, 400)
_LIKE_A_FILE = re.compile(r"^[~./]|\.\w{2,4}$")


def _events_that_fit(events: Iterable[Event], show: Show, given: Mapping[str, object]) -> Iterator[Event]:
    """A take's events, less the changes that an option overrides or that the scene has no place for."""
    first = show.current
    for event in events:
        show, values = show.cued(event.cue)[0] if event.cue else show, {}
        for address, value in in_order(event.values or {}):
            if address not in given or (show.current != first and not address.startswith(desk.PREFIX)):
                with suppress(InputError):
                    show, values[address] = show.changed({address: value}, LIBRARY), value
        yield event._replace(values=values) if event.values else event


def with_entries(scene: Scene, stack: str, sources: Sequence[object]) -> tuple[Entry, ...]:
    """The scene's layers or filters, and these after them."""
    entries, taken = list(scene.stacks[stack]), {"scene", "show", *scene.parts}
    taken |= {param.name for param in scene.look.declared if isinstance(param, Image)}
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        entries.append(entry_for(source, taken))
        taken.add(entries[-1].name)
    return tuple(entries)


def _audio(given: StrPath) -> str:
    """A track by its absolute path. Anything else is the name of an input."""
    is_track = not isinstance(given, str) or os.path.lexists(given) or _LIKE_A_FILE.search(given)
    return str(absolute(given)) if is_track else str(given)


def with_options(scene: Scene, options: Options) -> Scene:
    """Those that are about one scene, but for its values."""
    if (preset := options.get("preset")) is not None:
        named = LIBRARY.find_preset(scene.look.effect, preset).scene
        scene = scene.changed_where_it_fits(named.tweaks, LIBRARY) if scene.file else named
    if (classic := options.get("classic")) is not None and (
        name := CLASSIC if classic else HD
    ) != scene.look.name:
        scene = LIBRARY.in_look(scene, find_look(scene.look.effect, name))
    for stack, sources in ((LAYERS, options.get("layers")), (FILTERS, options.get("filters"))):
        if sources:
            scene = scene.changed({stack: with_entries(scene, stack, sources)}, LIBRARY)
    return scene if (seed := options.get("seed")) is None else replace(scene, seed=parse_seed(seed))


def load(effect: StrPath | Show, **options: Unpack[Options]) -> Show:
    """An option overrides the preset or take, which overrides the defaults."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(str(unknown("keyword", name, Options.__annotations__)))
    with located("quality"):
        QUALITY.parse(options.get("quality") or QUALITY.default)
    with located("scale"):
        SCALE.parse(options.get("scale", SCALE.default))
    show = effect if isinstance(effect, Show) else LIBRARY.open_show(effect)
    opened, given = show, dict(options.get("params") or {})
    if not show.file and (preset := options.get("preset")) is not None:
        named = LIBRARY.find_preset(show.scene.look.effect, preset)
        show = replace(named, scenes=show.scenes, current=show.current)
    if (bpm := options.get("bpm")) is not None:
        with located("bpm"):
            given[f"{desk.PREFIX}bpm"] = _BPM.parse(bpm)
    if (scene := with_options(show.scene, options)) is not show.scene:
        show = show.with_scene(scene)
    show = show.changed(given, LIBRARY)
    if show is not opened:
        show = replace(show, events=tuple(_events_that_fit(show.events, show, given)))
    size, audio = options.get("size"), options.get("audio")
    return replace(
        show,
        size=show.size if size is None else parse_size(size),
        audio=show.audio if audio is None else _audio(audio),
    )
