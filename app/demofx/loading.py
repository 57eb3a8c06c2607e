"""What is opened, with the options that were given laid over it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from demofx.core import limits
from demofx.core.errors import InputError, located, unknown
from demofx.core.events import Event
from demofx.core.look import CLASSIC, HD
from demofx.core.params import Choice, Number
from demofx.core.paths import StrPath
from demofx.core.scene import Scene, in_order, parse_seed
from demofx.core.show import Show
from demofx.core.sizes import parse_size
from demofx.library import LIBRARY, find_look
from demofx.options import Options

SCALE = Number("scale", 1.0, "", *limits.SCALE_RANGE)
QUALITY = Choice("quality", "full", "", ("draft", "full"))


def _events_that_fit(show: Show, scene: Scene, given: Mapping[str, object]) -> Iterator[Event]:
    """A take's events, less the changes that an option overrides or that the scene has no place for."""
    for event in show.events:
        values = {}
        for address, value in in_order(event.values or {}):
            if address not in given:
                with suppress(InputError):
                    scene, values[address] = scene.changed({address: value}, LIBRARY), value
        yield event._replace(values=values) if event.values else event


def load(effect: StrPath | Show, **options: Unpack[Options]) -> Show:
    """An option overrides the preset or take, which overrides the defaults."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(str(unknown("keyword", name, Options.__annotations__)))
    with located("quality"):
        QUALITY.parse(options.get("quality") or QUALITY.default)
    with located("scale"):
        SCALE.parse(options.get("scale", SCALE.default))
    show = effect if isinstance(effect, Show) else LIBRARY.open_show(effect)
    scene, given = show.scene, options.get("params") or {}
    if (preset := options.get("preset")) is not None:
        named = LIBRARY.find_preset(scene.look.effect, preset)
        if show.file:
            scene = scene.changed_where_it_fits(named.scene.tweaks, LIBRARY)
        else:
            show, scene = named, named.scene
    if (classic := options.get("classic")) is not None and (
        name := CLASSIC if classic else HD
    ) != scene.look.name:
        scene = LIBRARY.in_look(scene, find_look(scene.look.effect, name))
    if given:
        scene = scene.changed(given, LIBRARY)
    if scene is not show.scene:
        show = replace(show, events=tuple(_events_that_fit(show, scene, given)))
    if (seed := options.get("seed")) is not None:
        scene = replace(scene, seed=parse_seed(seed))
    size = options.get("size")
    return replace(show, scene=scene, size=show.size if size is None else parse_size(size))
