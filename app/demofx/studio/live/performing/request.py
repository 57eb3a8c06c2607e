"""What the window is asked to open, with the playlist and the director taken apart from the scenes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import cast

from demofx.core.errors import InputError
from demofx.core.paths import StrPath
from demofx.studio.director.casting import Casting
from demofx.studio.files.playlist import read_playlist
from demofx.studio.live.performing.bank import Bank, Slot, openings
from demofx.studio.live.performing.booth import Booth
from demofx.studio.opening.folders import is_music
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.music import OPENING, opening_roles, playable
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import audio_named, has_a_playlist, with_music
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import parse_seed
from demofx.studio.show.show import Show


class Request:
    def __init__(self, effects: Sequence[str], options: Options) -> None:
        music = [effect for effect in effects if is_music(effect)]
        if music[1:]:
            raise InputError("name one track, or put several in a folder or an M3U")
        options = with_music(music[0], options) if music else options.copy()
        self._effects = [effect for effect in effects if effect not in music]
        self._is_auto, self._is_shuffled = options.pop("auto", False), options.pop("shuffle", False)
        self.seed = parse_seed(options.get("seed") or 0)
        self._tracks: list[Path] = []
        if has_a_playlist(options):
            self._tracks = read_playlist(Path(audio_named(cast(StrPath, options["audio"]))))
            order = Random().sample(self._tracks, len(self._tracks)) if self._is_shuffled else self._tracks
            options["audio"] = first = next(playable(order))
            unplayable = order[: order.index(first)]
            self._tracks = [track for track in self._tracks if track not in unplayable]
        self.options = options

    def _collection(self) -> list[str]:
        """The built-in scenes, with one to open on first."""
        names = list(BUILT_IN_SCENES)
        roles = opening_roles(list(map(LIBRARY.open_scene, names)))
        dice = Random(f"{self.seed} {Path(str(self.options.get('audio'))).name}")
        return [names.pop(Casting(dice).choose(roles, OPENING) or 0), *names]

    def starts(self) -> Iterator[tuple[Bank, Show]]:
        """As `openings`. For the director, a lone scene joins the collection."""
        effects = self._effects or (self._collection() if self._is_auto else ["smoke"])
        for bank, show in openings(effects, self.options):
            if self._is_auto and show.is_take:
                raise InputError("a take has its own cuts, so it cannot go with --auto")
            if self._is_auto and bank.is_default:
                slots = bank.slots[show.current], *(Slot(name, name) for name in BUILT_IN_SCENES)
                bank, show = (
                    replace(bank, slots=dict(enumerate(slots, 1))),
                    replace(show, scenes={1: show.scene}, current=1),
                )
            yield bank, show

    def hand_to(self, booth: Booth) -> None:
        booth.director.is_on |= self._is_auto  # it may have been resumed
        booth.jukebox.is_shuffled = self._is_shuffled
        if self._tracks:
            booth.jukebox.load(self._tracks)
