"""Follows saved files: those of every scene that has been opened, and the open show."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from demofx.core.errors import DemofxError, log
from demofx.core.gl.source import ShaderError
from demofx.core.paths import MANIFEST
from demofx.studio.live.messages import LASTING
from demofx.studio.live.performing.incoming import follow_file
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.watcher import Watcher
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import StudioRenderer

_MOST_IN_A_FOLDER = 500  # files of an effect that are watched while it is broken


class Reloader:
    def __init__(
        self, session: Session, wake: Callable[[], None], withdraw: Callable[[str], None] = lambda _: None
    ) -> None:
        """`withdraw` takes a failure off the screen, once it has been mended."""
        self._session, self._withdraw = session, withdraw
        self._watcher = Watcher(wake)
        self.error: str | None = None  # shown until the file is mended
        self._unloaded: frozenset[Path] = frozenset()  # saved, but not reloaded yet
        self._in_use: frozenset[Path] = frozenset()
        self._followed: object = None
        self._renderer: StudioRenderer | None = None
        self._presets: dict[Path, Show | None] = {}  # and the open show, each as it last read

    def _follow(self) -> None:
        session = self._session
        if session.renderer is not self._renderer:
            self._renderer, self.error, self._unloaded = session.renderer, None, frozenset()
        files = {slot.scene.file for slot in session.document.slots if slot.scene}
        files.add(session.opened.file if session.is_a_show else None)
        presets = {file for file in files if file and file.suffix.lower() == PRESET_SUFFIX}
        unread, self._presets = (
            presets - self._presets.keys(),
            {file: self._presets.get(file) for file in presets},
        )
        for file in unread:
            with suppress(DemofxError):
                self._presets[file] = LIBRARY.open_show(file)
        self._in_use = frozenset(presets).union(
            *(bus.renderer.files | bus.scene.documents for bus in session.buses)
        )
        watched = self._in_use | self._unloaded
        if self.error:  # what mends it may be a new file, such as an include that was missing
            folders = {file.parent for file in watched if file.name == MANIFEST}
            watched |= {file.parent for file in watched}
            watched |= {file for folder in folders for file in islice(folder.rglob("*"), _MOST_IN_A_FOLDER)}
        self._watcher.follow(watched)

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        session, changed = self._session, self._watcher.saved()
        shown = [(bus.scene.definition, bus.scene.file, bus.renderer.files_version) for bus in session.buses]
        if (
            followed := (shown, session.cueing, session.opened.file, len(session.show.scenes))
        ) != self._followed:
            self._followed, in_use = followed, self._in_use
            self._follow()
            if in_use - self._in_use:  # the scene may have let go of a broken file
                changed |= self._unloaded
        if not changed:
            return False
        wanted = self._unloaded | changed & self._in_use
        errors = {wanted: self._apply(wanted)}
        if errors[wanted] and len(wanted) > 1:  # a file that stays broken must not hold the others back
            errors = {frozenset([file]): self._apply(frozenset([file])) for file in wanted}
            # One that failed may since have gone out of use, as when it was renamed.
            errors = {files: error and self._apply(files) for files, error in errors.items()}
        failed = {files: error for files, error in errors.items() if error}
        self._unloaded = frozenset().union(
            *failed, [failure.file for failure in failed.values() if isinstance(failure, ShaderError)]
        )
        error = min(map(str, failed.values()), default=None)
        if error and error != self.error:
            log.error(error, extra=LASTING)
        self.error = error
        if session.recorder and wanted - self._unloaded - self._presets.keys():
            log.warning(
                "A take reads its shaders and images by name, so all of it will replay with this edit"
            )
        self._follow()
        return True

    def _apply(self, saved: frozenset[Path]) -> DemofxError | None:
        session = self._session
        try:
            session.reload(saved)
            for file in sorted(saved & self._presets.keys()):
                edited = LIBRARY.open_show(file)
                if not session.overwrites.was_just_saved(file):
                    follow_file(session, self._presets[file] or edited, edited)
                self._presets[file] = edited
        except DemofxError as error:
            return error
        for slot in session.document.slots:  # one that could not be made ready may work now
            if slot.scene and slot.scene.documents & saved and slot.id in session.opener.errors:
                self._withdraw(session.opener.errors.pop(slot.id))
        return None

    def close(self) -> None:
        self._watcher.close()
