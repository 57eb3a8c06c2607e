"""What every part of the panel works with."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from imgui_bundle import imgui

from demofx.studio.live.panel.file_picker import FilePicker
from demofx.studio.live.panel.thumbnails import Thumbnails
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, outline
from demofx.studio.live.performing.commands import COMMANDS, Call, run
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.session import Session
from demofx.studio.live.remote.midi import Midi
from demofx.studio.live.remote.remotes import Remotes
from demofx.studio.live.window.actions import Actions


@dataclass
class Context:
    performance: Performance
    session: Session
    editor: Editor  # of the scene that the panel shows; a drag or a typed name keeps it through a cut
    actions: Actions
    remotes: Remotes
    thumbnails: Thumbnails
    files: FilePicker
    is_learning: bool = False  # a click then picks a control for MIDI, and does not work it

    @property
    def midi(self) -> Midi | None:
        return self.remotes.midi

    def run(self, name: str, *arguments: object, slot_id: int | None = None) -> None:
        """Has a command run after this frame, on the panel's scene unless another is given."""
        self.actions.later(run, self.performance, name, *arguments, slot_id=slot_id or self.editor.slot_id)

    def set(self, address: str, value: object) -> None:
        self.run("set", {address: value})

    def state(self, name: str) -> Any:
        read = COMMANDS[name].state
        return read and read(Call(self.performance, self.session, self.editor))

    def is_enabled(self, name: str) -> bool:
        return self.is_learning or bool(
            COMMANDS[name].is_enabled(Call(self.performance, self.session, self.editor))
        )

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

    def button(
        self,
        name: str,
        width: float = 0,
        *arguments: object,
        text: str = "",
        lit: imgui.ImVec4 | None = None,
        about: str = "",
    ) -> None:
        """A command's button, lit if it is a switch that is on. `text` and `about` replace its own words."""
        command = COMMANDS[name]
        about = about or command.help.capitalize()[:1] + command.help[1:]
        about += f" ({command.key})" if command.key and not arguments else ""
        target = "/".join(["", name, *(str(number) for number in arguments if type(number) is int)])
        with self.learnable(target) if command.takes else nullcontext():
            imgui.begin_disabled(not self.is_enabled(name))
            if button(
                f"{text or command.label}###{name}",
                width,
                lit or (ACCENT if self.state(name) else None),
                about,
            ):
                self.run(name, *arguments)
            imgui.end_disabled()
