"""Chooses a file without stopping the picture, as the system's own dialog would."""

import os
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.errors import InputError
from demofx.core.paths import absolute
from demofx.live.messages import printable
from demofx.live.panel.widgets import ACCENT, ALARM, button, em, note, text_field

BROWSE = "a file..."  # in a menu, the entry that opens the picker


class FilePicker:
    def __init__(self) -> None:
        self._title, self._folder, self._error = "", Path.cwd(), ""
        self._entries: list[tuple[bool, str]] = []  # whether each is a file, and its name
        self._then: Callable[[Path], object] = lambda _: None
        self._takes_folders = self._is_asked = False

    def ask(self, title: str, then: Callable[[Path], object], takes_folders: bool = False) -> None:
        self._title, self._then, self._takes_folders, self._is_asked = title, then, takes_folders, True
        self._enter(self._folder)

    def _enter(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = [(not one.is_dir(), one.name) for one in listing if not one.name.startswith(".")]
        except OSError as error:
            self._error = f"cannot read {folder}: {error.strerror}"
        else:
            self._folder, self._error = folder, ""
            self._entries = sorted(entries, key=lambda entry: (entry[0], entry[1].lower()))

    def _listing(self) -> Path | None:
        chosen, entries, clipper = None, [(False, ".."), *self._entries], imgui.ListClipper()
        imgui.begin_child("files", ImVec2(0, -imgui.get_frame_height_with_spacing()))
        clipper.begin(len(entries))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                is_file, name = entries[index]
                if imgui.selectable(f"##{index}", False, imgui.SelectableFlags_.no_auto_close_popups)[0]:
                    chosen = (self._folder / name).resolve()
                imgui.same_line()
                shown = printable(name)
                imgui.text(shown) if is_file else imgui.text_colored(ACCENT, f"{shown}/")
        imgui.end_child()
        return chosen

    def draw(self) -> Callable[[], object] | None:
        """What to do, once a file is chosen."""
        name, window = f"{self._title}###picker", imgui.get_io().display_size
        if self._is_asked:
            self._is_asked = False
            imgui.open_popup(name)
        imgui.set_next_window_size(ImVec2(min(em(36), window.x), min(em(30), window.y)))
        imgui.set_next_window_pos(ImVec2(window.x / 2, window.y / 2), pivot=ImVec2(0.5, 0.5))
        if not imgui.begin_popup_modal(name, flags=imgui.WindowFlags_.no_resize)[0]:
            return None
        imgui.set_next_item_width(-1)
        typed = text_field("##path", str(self._folder))
        if self._error:
            note(self._error, ALARM)
        chosen = self._listing()
        try:
            chosen = absolute(typed, self._folder) if typed else chosen
        except InputError as error:
            self._error = str(error)
        if chosen and os.access(chosen, os.R_OK) and chosen.is_dir():
            self._enter(chosen)
            chosen = None
        is_cancelled = button("Cancel", em(6))
        if self._takes_folders:
            imgui.same_line()
            chosen = self._folder if button("Open this whole folder as a bank") else chosen
        if chosen or is_cancelled:
            imgui.close_current_popup()
        imgui.end_popup()
        return (lambda: self._then(chosen)) if chosen else None
