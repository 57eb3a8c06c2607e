"""Keeps a session in step with its files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from demofx.errors import DemofxError, log
from demofx.gl.source import ShaderError
from demofx.live.messages import LASTING
from demofx.live.session import Session
from demofx.live.watcher import Watcher
from demofx.preset import read_preset
from demofx.renderer import Renderer
from demofx.scene import Scene


class Reloader:
    def __init__(self, session: Session, wake: Callable[[], None]) -> None:
        self._session = session
        self._watcher = Watcher(wake)
        self.error: str | None = None  # shown until the file is mended
        self._unloaded: frozenset[Path] = frozenset()  # saved, but not taken up yet
        self._followed: object = None
        self._renderer: Renderer | None = None
        self._preset: Scene | None = None  # the open one, as last read

    def _follow(self) -> None:
        renderer, file = self._session.renderer, self._session.scene.file
        if renderer is not self._renderer:
            self._renderer, self.error, self._unloaded = renderer, None, frozenset()
        if file != (self._preset and self._preset.file):
            self._preset = None
            if file and file.suffix.lower() == ".toml":
                with suppress(DemofxError):
                    self._preset = read_preset(file)
        # What mends an error may be a new file, such as an include that was missing.
        files = self._files_in_use | self._unloaded
        self._watcher.follow(files | {file.parent for file in files if self.error})

    @property
    def _files_in_use(self) -> frozenset[Path]:
        preset = self._preset and self._preset.file
        return self._session.renderer.files | ({preset} if preset else set())

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        session, changed = self._session, self._watcher.saved()
        followed = session.renderer, session.scene, len(session.renderer.buffers)
        if followed != self._followed:
            self._followed = followed
            self._follow()
            changed |= self._unloaded - self._files_in_use  # the scene has let go of a broken file
        if not changed:
            return False
        self._unloaded |= changed & self._files_in_use
        try:
            session.reload(self._unloaded)
            if self._preset and self._preset.file and self._preset.file in self._unloaded:
                edited = read_preset(self._preset.file)
                session.follow_preset(self._preset, edited)
                self._preset = edited
        except DemofxError as error:
            if str(error) != self.error:
                log.error(error, extra=LASTING)
            self.error = str(error)
            self._unloaded |= {error.file} if isinstance(error, ShaderError) else set()
        else:
            self.error, self._unloaded = None, frozenset()
        self._follow()
        return True

    def close(self) -> None:
        self._watcher.close()
