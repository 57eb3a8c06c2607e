"""Follows saved files: those of the scene that is on the air, and of the one in the preview."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from demofx.core.errors import DemofxError, log
from demofx.core.gl.source import ShaderError
from demofx.core.paths import MANIFEST
from demofx.studio.live.messages import LASTING
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.incoming import follow_file
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.watcher import Watcher
from demofx.studio.opening.library import LIBRARY, PRESET_SUFFIX
from demofx.studio.show.show import Show
from demofx.studio.studio_renderer import StudioRenderer

_MOST_IN_A_FOLDER = 500  # files of an effect that are watched while it is broken

Use = tuple[int, Path]  # the number of a scene, or 0 for the show, and the preset file that it came from


class Reloader:
    def __init__(self, session: Session, wake: Callable[[], None]) -> None:
        self._session = session
        self._watcher = Watcher(wake)
        self.error: str | None = None  # shown until the file is mended
        self._unloaded: frozenset[Path] = frozenset()  # saved, but not reloaded yet
        self._in_use: frozenset[Path] = frozenset()
        self._followed: object = None
        self._renderer: StudioRenderer | None = None
        self._presets: dict[Use, Show | None] = {}  # as each last read it
        self._saved_off_screen: set[Use] = set()  # reloaded when their scenes come on

    def _uses(self, *numbers: int) -> set[Use]:
        session = self._session
        files = {number: session.show.scenes[number].file for number in numbers}
        files[0] = session.opened.file if session.opened.cues else None  # not a lone preset
        return {(n, file) for n, file in files.items() if file and file.suffix.lower() == PRESET_SUFFIX}

    @property
    def _on_screen(self) -> set[Use]:
        return self._uses(self._session.show.current)

    def _follow(self) -> None:
        renderer = self._session.renderer
        if renderer is not self._renderer:
            self._renderer, self.error, self._unloaded = renderer, None, frozenset()
        uses = self._uses(*self._session.show.scenes)
        unread, self._presets = uses - self._presets.keys(), {use: self._presets.get(use) for use in uses}
        for use in unread:
            with suppress(DemofxError):
                self._presets[use] = LIBRARY.open_show(use[1])
        # What mends an error may be a new file, such as an include that was missing.
        self._in_use = self._files_in_use
        watched, presets = self._in_use | self._unloaded, {file for _, file in uses}
        if self.error:
            folders = {file.parent for file in watched if file.name == MANIFEST}
            watched |= {file.parent for file in watched}
            watched |= {file for folder in folders for file in islice(folder.rglob("*"), _MOST_IN_A_FOLDER)}
        self._watcher.follow(watched | presets)

    @property
    def _files_in_use(self) -> frozenset[Path]:
        session = self._session
        return session.renderer.files | session.cueing.files | {file for _, file in self._on_screen}

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        session, changed = self._session, self._watcher.saved()
        self._saved_off_screen |= {use for use in self._presets if use[1] in changed}
        scene = session.scene
        opened = session.cueing, session.opened.file, scene.definition, scene.file, len(session.show.scenes)
        followed = opened, session.renderer.files_version, session.cueing.chosen
        if followed != self._followed:
            self._followed, in_use = followed, self._in_use
            self._follow()
            if in_use - self._in_use:  # the scene may have let go of a broken file
                changed |= self._unloaded
            changed |= {file for _, file in self._saved_off_screen & self._on_screen}
        if not changed:
            return False
        self._saved_off_screen -= self._on_screen
        wanted = self._unloaded | changed & self._files_in_use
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
        if session.recorder and wanted - self._unloaded - {file for _, file in self._on_screen}:
            log.warning(
                "A take reads its shaders and images by name, so all of it will replay with this edit"
            )
        self._follow()
        return True

    def _apply(self, saved: frozenset[Path]) -> DemofxError | None:
        try:
            self._session.reload(saved)
            for use in sorted(use for use in self._on_screen if use[1] in saved):
                edited = LIBRARY.open_show(use[1])
                if not self._session.edits.was_just_saved(use[1]):
                    follow_file(self._session, self._presets.get(use) or edited, edited)
                self._presets[use] = edited
        except DemofxError as error:
            return error
        return None

    def close(self) -> None:
        self._watcher.close()


class Reloaders:
    def __init__(self, booth: Booth, wake: Callable[[], None], withdraw: Callable[[str], None]) -> None:
        """`withdraw` takes a failure off the screen, once it has been mended."""
        self._booth, self._wake, self._withdraw = booth, wake, withdraw
        self._on_air = Reloader(booth.session, wake)
        self._previewed: Session | None = None
        self._in_preview: Reloader | None = None

    @property
    def errors(self) -> list[str]:
        return [
            reloader.error for reloader in (self._on_air, self._in_preview) if reloader and reloader.error
        ]

    def _follow(self, previewed: Session | None) -> None:
        if previewed is not self._previewed:
            if self._in_preview:
                self._in_preview.close()
            self._previewed = previewed
            self._in_preview = Reloader(previewed, self._wake) if previewed else None

    def _update_preview(self) -> bool:
        preview = self._booth.preview
        self._follow(preview.session if preview.is_ready else None)
        if not (self._in_preview and self._in_preview.update()):
            return False
        if not self._in_preview.error and (number := preview.number):
            slot = self._booth.session.bank.slots[number]  # it may have failed to be made ready for the air
            self._withdraw(slot.error)
            slot.error = ""
        return True

    def update(self) -> bool:
        """Tells whether anything was reloaded, or tried."""
        in_preview = self._update_preview()
        return (not self._booth.saver.is_saving and self._on_air.update()) or in_preview

    def close(self) -> None:
        self._follow(None)
        self._on_air.close()
