"""Keeps a session in step with its files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from demofx.core.errors import DemofxError, log
from demofx.core.show import Show
from demofx.gl.source import ShaderError
from demofx.library import LIBRARY
from demofx.live.messages import LASTING
from demofx.live.session import Session
from demofx.live.watcher import Watcher
from demofx.renderer import Renderer


class Reloader:
    def __init__(self, session: Session, wake: Callable[[], None]) -> None:
        self._session = session
        self._watcher = Watcher(wake)
        self.error: str | None = None  # shown until the file is mended
        self._unloaded: frozenset[Path] = frozenset()  # saved, but not taken up yet
        self._in_use: frozenset[Path] = frozenset()
        self._followed: object = None
        self._renderer: Renderer | None = None
        self._preset: Show | None = None  # the open one, as last read

    def _follow(self) -> None:
        renderer, file = self._session.renderer, self._session.opened.file
        if renderer is not self._renderer:
            self._renderer, self.error, self._unloaded = renderer, None, frozenset()
        if file != (self._preset and self._preset.file):
            self._preset = None
            if file and file.suffix.lower() == ".toml":
                with suppress(DemofxError):
                    self._preset = LIBRARY.open_show(file)
        # What mends an error may be a new file, such as an include that was missing.
        self._in_use = self._files_in_use
        files = self._in_use | self._unloaded
        self._watcher.follow(files | {file.parent for file in files if self.error})

    @property
    def _files_in_use(self) -> frozenset[Path]:
        preset = self._preset and self._preset.file
        return self._session.renderer.files | ({preset} if preset else set())

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        session, changed = self._session, self._watcher.saved()
        followed = session.renderer, session.scene, session.opened.file, len(session.renderer.buffers)
        if followed != self._followed:
            self._followed, in_use = followed, self._in_use
            self._follow()
            if in_use - self._files_in_use:  # the scene may have let go of a broken file
                changed |= self._unloaded
        if not changed:
            return False
        wanted = self._unloaded | changed & self._files_in_use
        errors = {wanted: self._take_up(wanted)}
        if errors[wanted] and len(wanted) > 1:  # a file that stays broken must not hold the others back
            errors = {frozenset([file]): self._take_up(frozenset([file])) for file in wanted}
        failed = {files: error for files, error in errors.items() if error}
        self._unloaded = frozenset().union(
            *failed, [one.file for one in failed.values() if isinstance(one, ShaderError)]
        )
        error = min(map(str, failed.values()), default=None)
        if error and error != self.error:
            log.error(error, extra=LASTING)
        self.error = error
        self._follow()
        return True

    def _take_up(self, saved: frozenset[Path]) -> DemofxError | None:
        try:
            self._session.renderer.reload(saved)
            if self._preset and self._preset.file and self._preset.file in saved:
                edited = LIBRARY.open_show(self._preset.file)
                self._session.follow_preset(self._preset, edited)
                self._preset = edited
        except DemofxError as error:
            return error
        return None

    def close(self) -> None:
        self._watcher.close()
