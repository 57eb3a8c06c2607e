"""What stands round a session: the director, the playlist, the preview and the list of scenes."""

from contextlib import ExitStack
from pathlib import Path

from demofx.core.errors import DemofxError, InputError, log
from demofx.studio.files.playlist import is_playlist, read_playlist
from demofx.studio.live.background.shapes import Shapes
from demofx.studio.live.performing.directing import Director
from demofx.studio.live.performing.editing import undo
from demofx.studio.live.performing.jukebox import Jukebox
from demofx.studio.live.performing.preview import Preview
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.setlist import Setlist
from demofx.studio.live.performing.show_saver import ShowSaver
from demofx.studio.sound.shape import Shape
from demofx.studio.sound.track import Track


class Booth:
    """The helpers round a session, such as the director.

    It starts no thread or process until one is needed.
    """

    def __init__(self, session: Session, seed: int = 0) -> None:
        self.session, self.shapes = session, Shapes()
        self.director, self.jukebox = Director(session, self.shapes, seed), Jukebox(session)
        self.preview, self.setlist = Preview(session), Setlist(session)
        self.saver = ShowSaver(session, self.setlist)
        self.can_show_preview = True  # a window can only while its panel is open

    @property
    def edited(self) -> Session | None:
        """The one whose picture is shown, for the panel, the keys and the mouse. None while it loads."""
        if self.preview.session and self.can_show_preview:
            return self.preview.session if self.preview.is_ready else None
        return self.session

    def to_edit(self) -> Session:
        if not (edited := self.edited):
            raise InputError("the preview is still loading")
        return edited

    @property
    def can_undo(self) -> bool:
        edited = self.edited
        return self.setlist.was_changed_last or bool(edited and edited.edits.can_undo(edited.scene_key))

    def undo(self) -> None:
        if self.setlist.was_changed_last:
            self.setlist.undo()
        else:
            undo(self.to_edit())

    @property
    def shape(self) -> Shape | None:
        """The shape of the track that is playing, once it has been analysed."""
        sound = self.session.renderer.sound
        return self.shapes.of(sound.path) if isinstance(sound, Track) else None

    def play(self, music: Path) -> None:
        if is_playlist(music):
            self.jukebox.load(read_playlist(music))
        else:
            self.session.play_track(music)

    def update(self) -> None:
        """Call this before each frame."""
        try:
            self.preview.update()
        except DemofxError as error:
            self.preview.close()
            log.error(error)
        self.saver.update()
        self.jukebox.update()
        self.session.has_a_playlist = bool(self.jukebox)
        if self.preview.is_in_hand:
            self.director.give_way()
        self.director.spared = self.preview.number
        self.director.update()
        if self.director.is_on and self.shape and (coming := self.jukebox.coming):
            self.shapes.of(coming)
        self.session.cueing.standby = self.preview.standby + self.director.standby

    def close(self) -> None:
        with ExitStack() as cleanup:
            for part in (self.shapes, self.jukebox, self.preview, self.saver):
                cleanup.callback(part.close)
