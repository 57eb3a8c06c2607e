"""The name of a file to save to, and the button beside it."""

from imgui_bundle import imgui

from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.typefaces import typeable
from demofx.studio.live.panel.widgets import button, em, gap, room

_BUTTON_WIDTH = 6.4  # ems


class FileField:
    def __init__(self, verb: str, tooltip: str) -> None:
        self.name = self._suggested = ""
        self._verb, self._tooltip = verb, tooltip

    def draw(self, context: Context, suggested: str, spare: float, progress: float | None = None) -> bool:
        """Whether to save. It takes each new name that is `suggested`, and leaves `spare` ems of its row."""
        overwrites = context.session.overwrites
        if suggested != self._suggested:
            self.name = self._suggested = suggested
            overwrites.asked = None
        imgui.set_next_item_width(room() - em(_BUTTON_WIDTH + spare) - 2 * gap())
        is_edited, typed = imgui.input_text(
            "##name", typeable(self.name), imgui.InputTextFlags_.auto_select_all
        )
        is_entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        imgui.set_item_tooltip(self._tooltip)
        if is_edited:
            self.name, overwrites.asked = typed, None
        imgui.same_line()
        if progress is not None:
            imgui.progress_bar(progress, (em(_BUTTON_WIDTH), 0), "Saving")
            return False
        return (
            button(f"{'Replace it?' if overwrites.asked else self._verb}###save", em(_BUTTON_WIDTH))
            or is_entered
        )
