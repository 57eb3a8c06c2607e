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
from demofx.studio.live.performing.document import Slot
from demofx.studio.live.performing.opener import Opening, among, openings
from demofx.studio.live.performing.performance import Performance
from demofx.studio.opening.folders import is_music
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.music import OPENING, opening_roles, playable
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import audio_named, has_a_playlist, with_music
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.show.scene import parse_seed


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
        return [names.pop(Casting(dice).opener(roles, OPENING.energy)), *names]

    def openings(self) -> Iterator[Opening]:
        """As the function of that name. For the director, a lone scene joins the built-in ones."""
        effects = self._effects or (self._collection() if self._is_auto else ["smoke"])
        for opening in openings(effects, self.options):
            opener, document, show = opening[:3]
            if self._is_auto and show.is_take:
                raise InputError("a take has its own cuts, so it cannot go with --auto")
            if self._is_auto and opener.is_default:
                yield among(
                    [replace(document.numbered(show.current), at=None), *map(Slot, BUILT_IN_SCENES)],
                    1,
                    show,
                    opener,
                )
            else:
                yield opening

    def hand_to(self, performance: Performance) -> None:
        performance.director.is_on |= self._is_auto  # it may have been resumed
        performance.is_inviting = not (
            self._effects or self._is_auto or performance.session.show.audio or performance.session.is_touched
        )
        performance.jukebox.is_shuffled = self._is_shuffled
        if self._tracks:
            performance.jukebox.load(self._tracks)
