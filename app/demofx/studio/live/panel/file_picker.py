"""Chooses a file without stopping the picture: by the system's own dialog, or by ours where there is none."""

import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui
from imgui_bundle import portable_file_dialogs as dialogs

from demofx.core.errors import InputError, log
from demofx.core.paths import absolute
from demofx.studio.live.messages import printable
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import ACCENT, ALARM, button, em, note, text_field
from demofx.studio.live.user_folders import working_folder

BROWSE = "A file..."  # in a menu, the entry that opens the picker
_LINUX_DIALOGS = ("zenity", "kdialog", "matedialog", "qarma")


class FilePicker:
    def __init__(self) -> None:
        self._title, self._folder, self._error = "", working_folder(), ""
        self._entries: list[tuple[bool, str]] = []  # whether each is a file, and its name
        self._then: Callable[[Path], object] = lambda _: None
        self._wants_a_folder = self._is_asked = False
        self._dialog: dialogs.open_file | dialogs.select_folder | None = None

    def ask(self, title: str, then: Callable[[Path], object], wants_a_folder: bool = False) -> None:
        self.close()
        self._title, self._then, self._wants_a_folder = title, then, wants_a_folder
        if sys.platform != "linux" or any(map(shutil.which, _LINUX_DIALOGS)):
            start = printable(f"{self._folder}{os.sep}")
            self._dialog = (
                dialogs.select_folder(title, start) if wants_a_folder else dialogs.open_file(title, start)
            )
        else:
            self._is_asked = True
            self._enter(self._folder)

    def answer(self) -> Callable[[], object] | None:
        """What to do, once a file is chosen in the system's dialog. That may outlast the panel."""
        if not self._dialog or not self._dialog.ready(0):
            return None
        dialog, self._dialog = self._dialog, None
        try:
            result = dialog.result()
        except UnicodeDecodeError:
            log.error("that file's name is not UTF-8; rename it")
            return None
        if not result:
            return None
        self._folder = (chosen := Path(result if isinstance(result, str) else result[0]).resolve()).parent
        return partial(self._then, chosen)

    def close(self) -> None:
        if self._dialog:
            self._dialog.kill()
        self._dialog = None

    def _enter(self, folder: Path) -> None:
        try:
            with os.scandir(folder) as listing:
                entries = [
                    (not entry.is_dir(), entry.name) for entry in listing if not entry.name.startswith(".")
                ]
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
                shown = legible(name)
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
        imgui.same_line()
        if button("Home", em(6)):
            self._enter(Path.home())
        if self._wants_a_folder:
            imgui.same_line()
            chosen = self._folder if button("Choose this folder") else chosen
        if chosen or is_cancelled:
            imgui.close_current_popup()
        imgui.end_popup()
        return (lambda: self._then(chosen)) if chosen else None
