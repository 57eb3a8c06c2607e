"""A take that is being recorded, with the live sound in a file beside it."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from demofx.core.clock import SECOND
from demofx.core.errors import DemofxError, log
from demofx.core.references import is_camera
from demofx.studio.files.saving import unused
from demofx.studio.files.take_writer import TakeWriter
from demofx.studio.show.events import Event
from demofx.studio.sound.capture import Capture
from demofx.studio.studio_renderer import StudioRenderer


class Recorder:
    def __init__(self, renderer: StudioRenderer, path: Path, force: bool) -> None:
        """The renderer is at time 0."""
        self.is_on, self._has_a_camera = True, False
        self._renderer, self._player = renderer, renderer.player
        self._capture = renderer.sound if isinstance(renderer.sound, Capture) else None
        self.sound_file = unused(path.with_suffix(".flac")) if self._capture else None
        show = replace(self._player.show, size=renderer.size)
        self._writer = TakeWriter(
            path, replace(show, audio=str(self.sound_file)) if self._capture else show, force
        )
        if self._capture and self.sound_file:
            with ExitStack() as undo:
                undo.callback(self._writer.close)
                self._capture.record(self.sound_file)
                undo.pop_all()
            log.warning(f"The take keeps the live sound in {self.sound_file}")
        self._player.listeners.append(self._write)

    def _write(self, event: Event) -> None:
        if not (self._has_a_camera or event.pointer):
            self._has_a_camera = any(
                is_camera(node.scene.definition.effect) for _, node in self._renderer.mixer.walk()
            )
        try:
            self._writer.write(event, self._player.show)
        except DemofxError as error:  # a full disk ends the take, not the show
            self._close()
            log.error(f"Recording stopped: {error}")

    def keep_up(self) -> None:
        """Marks how far the take has got, in case it is cut off."""
        if self._writer.is_quiet(self._player.time):
            self._write(Event(self._player.time))

    def _close(self) -> str:
        self.is_on = False
        self._player.listeners.remove(self._write)
        if self._capture:
            self._capture.stop_recording()
        return self._writer.close()

    def stop(self) -> None:
        self._write(Event(self._player.time))
        if not self.is_on:
            return
        file = self._close()
        if dropped := self._player.dropped_ticks:
            log.warning(
                f"Its replay will differ: it will run the {dropped} ticks that were skipped to keep time"
            )
        if self._capture:
            log.warning("Its replay will differ a little: the sound is analysed again, from the file")
        if self._has_a_camera:
            log.warning("It does not hold the camera's picture, so its replay will be without that")
        if self._renderer.quality == "draft":
            log.info("It was drawn in draft; a render is in full quality unless you give --quality draft")
        log.info(f"Recorded {self._player.time / SECOND:.1f} s in {file}")  # last, so that it stays on screen
