"""A session with all that plays it: the director, the playlist, the preview and the morph."""

from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from demofx.core.errors import DemofxError, log
from demofx.studio.files.playlist import is_playlist, read_playlist
from demofx.studio.live.background.shapes import Shapes
from demofx.studio.live.performing.directing import Director
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.jukebox import Jukebox
from demofx.studio.live.performing.morph import Morph
from demofx.studio.live.performing.preview import Preview
from demofx.studio.live.performing.saving import ShowSaver
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.setlist import add_built_in_scenes
from demofx.studio.live.performing.tempo import Tapper
from demofx.studio.sound.shape import Shape
from demofx.studio.sound.track import Track


class Window(Protocol):
    """What commands ask of the window."""

    panel_shown: bool

    def fit_renderer(self) -> None: ...

    def toggle_fullscreen(self) -> None: ...

    def toggle_projector(self) -> None: ...

    def screenshot(self) -> None: ...

    def escape(self) -> None: ...


class Performance:
    """It starts no thread or process until one is needed."""

    window: Window

    def __init__(self, session: Session, seed: int = 0) -> None:
        self.session, self.shapes = session, Shapes()
        self.director, self.jukebox = Director(session, self.shapes, seed), Jukebox(session)
        self.preview, self.morph, self.tapper = Preview(session), Morph(), Tapper()
        self.saver = ShowSaver(session)
        self.is_inviting = False  # whether a plain start is still asking for music

    @property
    def shows_preview(self) -> bool:
        """A window can show the preview only while its panel is open."""
        return bool(self.session.preview) and self.window.panel_shown

    @property
    def on_air(self) -> Editor:
        return Editor(self.session, self.session.on_air.id)

    @property
    def edited(self) -> Editor:
        """The editor of the scene whose picture is shown."""
        previewed = self.session.previewed
        return Editor(self.session, previewed) if previewed and self.shows_preview else self.on_air

    @property
    def shape(self) -> Shape | None:
        """The shape of the track that is playing, once it has been analysed."""
        sound = self.session.renderer.sound
        return self.shapes.of(sound.path) if isinstance(sound, Track) else None

    def play(self, music: Path | str | None) -> None:
        """Plays a track or a playlist, or listens to an input. If invited to, it starts Auto too."""
        if isinstance(music, Path) and is_playlist(music):
            self.jukebox.load(read_playlist(music))
        else:
            self.session.play_track(music)
        if self.is_inviting:
            self.is_inviting = False
            self.turn_director(True)

    def save_show(self, path: Path, collects: bool) -> None:
        self.saver.save(path, collects, with_its_track=not self.jukebox)

    def turn_director(self, on: bool) -> None:
        if on and not self.session.replaying:
            add_built_in_scenes(self.session)
        self.director.is_on = on
        self.director.take_back()

    def update(self) -> None:
        """Call this before each frame."""
        try:
            self.preview.update()
        except DemofxError as error:
            self.session.close_preview()
            log.error(error)
        self.saver.update()
        self.jukebox.update()
        self.session.has_a_playlist = bool(self.jukebox)
        self.director.update()
        if self.director.is_on and self.shape and (coming := self.jukebox.coming):
            self.shapes.of(coming)
        self.session.cueing.standby = self.preview.standby + self.director.standby

    def close(self) -> None:
        with ExitStack() as cleanup:
            for part in (self.shapes, self.jukebox, self.saver):
                cleanup.callback(part.close)
