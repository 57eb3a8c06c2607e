"""Follows the files of what is on the air, and of what is in the preview."""

from collections.abc import Callable

from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.reloader import Reloader
from demofx.studio.live.performing.session import Session


class Reloaders:
    def __init__(self, booth: Booth, wake: Callable[[], None], withdraw: Callable[[str], None]) -> None:
        """`withdraw` takes a failure off the screen, once it has been mended."""
        self._booth, self._wake, self._withdraw = booth, wake, withdraw
        self._on_air = Reloader(booth.session, wake)
        self._previewed: Session | None = None
        self._in_preview: Reloader | None = None

    @property
    def errors(self) -> list[str]:
        return [one.error for one in (self._on_air, self._in_preview) if one and one.error]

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
