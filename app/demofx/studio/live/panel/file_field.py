"""The name of a file to save to, and the button beside it."""

from pathlib import Path

from imgui_bundle import imgui

from demofx.studio.files.values import relative_reference
from demofx.studio.live.panel.typefaces import typeable
from demofx.studio.live.panel.widgets import button, em, gap, room
from demofx.studio.live.performing.edits import Edits
from demofx.studio.live.user_folders import working_folder

_BUTTON_WIDTH = 6.4  # ems


class FileField:
    def __init__(self, first_name: str, verb: str, tooltip: str = "") -> None:
        self.name = self._first_name = first_name
        self._verb, self._tooltip = verb, tooltip
        self._named_after: Path | None = None

    def draw(self, file: Path | None, edits: Edits, spare: float, progress: float | None = None) -> bool:
        """Whether to save. It takes the name of each new `file`, and leaves `spare` ems of its row."""
        if file != self._named_after:
            self._named_after = file
            self.name = relative_reference(str(file), working_folder()) if file else self._first_name
        imgui.set_next_item_width(room() - em(_BUTTON_WIDTH + spare) - 2 * gap())
        is_edited, typed = imgui.input_text(
            "##file", typeable(self.name), imgui.InputTextFlags_.auto_select_all
        )
        is_entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        if self._tooltip:
            imgui.set_item_tooltip(self._tooltip)
        if is_edited:
            self.name, edits.asked_to_replace = typed, None
        imgui.same_line()
        if progress is not None:
            imgui.progress_bar(progress, (em(_BUTTON_WIDTH), 0), "Saving")
            return False
        text = "Replace it?" if edits.asked_to_replace else self._verb
        return button(f"{text}###save", em(_BUTTON_WIDTH)) or is_entered
