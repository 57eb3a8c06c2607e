"""Plays a playlist in the window, round and round. The next track is opened ahead, so that no frame waits."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from random import Random

from demofx.core.errors import DemofxError, InputError, log
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.music import skip_track
from demofx.studio.sound.track import Track


def _opened(path: Path) -> Track:
    (track := Track(path)).features_at(0)
    return track


class Jukebox:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tracks: list[Path] = []
        self._order: list[int] = []  # indices, with that of the one that is playing first
        self._is_shuffled = False
        self._step, self._is_wanted = 1, False  # which way the next lies, and whether not to wait for the end
        self._playing: str | None = None
        self._loading: tuple[int, Future[Track]] | None = None
        self._loader = ThreadPoolExecutor(1, "jukebox")

    def __bool__(self) -> bool:
        return bool(self._order)

    @property
    def tracks(self) -> list[Path]:
        """The one that is playing, and then the others in the order that they will."""
        return [self._tracks[index] for index in self._order]

    @property
    def coming(self) -> Path | None:
        """The next track, once it is known to open."""
        loading = self._loading
        return (
            self._tracks[loading[0]] if loading and loading[1].done() and not loading[1].exception() else None
        )

    @property
    def is_shuffled(self) -> bool:
        return self._is_shuffled

    @is_shuffled.setter
    def is_shuffled(self, is_shuffled: bool) -> None:
        self._is_shuffled, (playing, *rest) = is_shuffled, self._order or [0]
        if self._order:
            in_turn = sorted(rest, key=lambda index: (index < playing, index))
            self._order = [playing, *(Random().sample(rest, len(rest)) if is_shuffled else in_turn)]

    def load(self, tracks: list[Path]) -> None:
        """Takes a new list of tracks. If the music is one of them already, it plays on."""
        self._tracks, self._playing, self._loading = tracks, self._session.show.audio, None
        names = list(map(str, tracks))
        self._step, self._is_wanted = 1, self._playing not in names
        first = len(tracks) - 1 if self._is_wanted else names.index(str(self._playing))
        self._order = [first, *(index for index in range(len(tracks)) if index != first)]
        self.is_shuffled = self._is_shuffled

    def skip(self, step: int) -> None:
        if not self:
            raise InputError("there is no playlist; open a folder of music, or an M3U")
        self._step, self._is_wanted = step, True

    def update(self) -> None:
        session = self._session
        if session.show.audio != self._playing or session.replaying:  # other music has been chosen
            self._order, self._loading = [], None
        if not self:
            return
        place = self._step % len(self._order)
        index = self._order[place]
        if not self._loading or self._loading[0] != index:
            self._loading = index, self._loader.submit(_opened, self._tracks[index])
        if not (task := self._loading[1]).done():
            return
        try:
            track = task.result()
            sound, player = session.renderer.sound, session.renderer.player
            if self._is_wanted or not isinstance(sound, Track) or player.track_time >= sound.length:
                session.play_track(track.path, track)
                self._order, self._playing = self._order[place:] + self._order[:place], session.show.audio
                self._step, self._is_wanted, self._loading = 1, False, None
                log.info(f"Playing {track.path.stem}", extra={"topic": "track"})
            else:
                session.expect_track(track.path)
        except DemofxError as error:
            skip_track(self._tracks[self._order.pop(place)], error)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)
