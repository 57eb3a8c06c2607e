"""Keeps a session in step with its files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from demofx.core.errors import DemofxError, log
from demofx.core.show import Show
from demofx.gl.source import ShaderError
from demofx.library import LIBRARY, PRESET_SUFFIX
from demofx.live.incoming import follow_file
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
        self._presets: dict[Path, Show | None] = {}  # of the show and all its scenes, as last read
        self._saved_off_screen: set[Path] = set()  # taken up when their scenes come on

    def _presets_among(self, *files: Path | None) -> set[Path]:
        show = self._session.opened
        files += (show.file,) if show.cues else ()  # a show of scenes, and not a lone preset
        return {file for file in files if file and file.suffix.lower() == PRESET_SUFFIX}

    def _follow(self) -> None:
        renderer = self._session.renderer
        if renderer is not self._renderer:
            self._renderer, self.error, self._unloaded = renderer, None, frozenset()
        files = self._presets_among(*(scene.file for scene in self._session.show.scenes.values()))
        unread, self._presets = (
            files - self._presets.keys(),
            {file: self._presets.get(file) for file in files},
        )
        for file in unread:
            with suppress(DemofxError):
                self._presets[file] = LIBRARY.open_show(file)
        # What mends an error may be a new file, such as an include that was missing.
        self._in_use = self._files_in_use
        watched = self._in_use | self._unloaded
        self._watcher.follow(watched | {file.parent for file in watched if self.error} | files)

    @property
    def _files_in_use(self) -> frozenset[Path]:
        session = self._session
        return session.renderer.files | session.cueing.files | self._presets_among(session.scene.file)

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        session, changed = self._session, self._watcher.saved()
        scene = session.scene
        followed = session.renderer, scene.look, scene.file, len(session.show.scenes), _identities(session)
        if followed != self._followed:
            self._followed, in_use = followed, self._in_use
            self._follow()
            if in_use - self._in_use:  # the scene may have let go of a broken file
                changed |= self._unloaded
            changed |= self._saved_off_screen & self._in_use
        if not changed:
            return False
        self._saved_off_screen = (
            self._saved_off_screen | changed & self._presets.keys()
        ) - self._files_in_use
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
            self._session.cueing.reload(saved)
            for file in saved & self._presets_among(self._session.scene.file):
                edited = LIBRARY.open_show(file)
                follow_file(self._session, self._presets.get(file) or edited, edited)
                self._presets[file] = edited
        except DemofxError as error:
            return error
        return None

    def close(self) -> None:
        self._watcher.close()


def _identities(session: Session) -> list[object]:
    """These change when a file may have come into use, and not when a slider moves."""
    mixer = session.renderer.mixer
    shown = ((node.effect, len(node.gpu.buffers)) for _, node in mixer.node.walk())
    return [*shown, *mixer.nodes, session.cueing.chosen]
