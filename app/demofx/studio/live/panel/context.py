"""What every part of the panel works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from imgui_bundle import imgui

from demofx.studio.live.panel.file_picker import FilePicker
from demofx.studio.live.panel.thumbnails import Thumbnails
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, outline
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.session import Session
from demofx.studio.live.remote.midi import Midi
from demofx.studio.live.remote.remotes import Remotes
from demofx.studio.live.window.actions import Actions


@dataclass
class Context:
    session: Session  # that its controls work: the one on the air, or the preview's
    booth: Booth
    actions: Actions
    remotes: Remotes
    thumbnails: Thumbnails
    files: FilePicker
    is_learning: bool = False  # a click then picks a control for MIDI, and does not work it

    @property
    def midi(self) -> Midi | None:
        return self.remotes.midi

    def set(self, address: str, value: object) -> None:
        self.actions.later(self.session.set, {address: value})

    @contextmanager
    def learnable(self, target: str) -> Iterator[None]:
        if not (self.midi and self.is_learning):
            yield
            return
        imgui.begin_group()
        imgui.begin_disabled()
        yield
        imgui.end_disabled()
        imgui.end_group()
        if imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_disabled) and imgui.is_mouse_clicked(0):
            self.midi.learning = target
        if self.midi.learning == target or target in self.midi.bindings.values():
            outline(DRIVEN if self.midi.learning == target else ACCENT)

    def transport_button(
        self, text: str, name: str, width: float = 0, lit: imgui.ImVec4 | None = None
    ) -> None:
        with self.learnable(f"/{name}"):
            if button(f"{text}###{name}", width, lit):
                self.actions.later(self.actions.transport.press, name)
