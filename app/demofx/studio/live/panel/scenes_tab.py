"""The scenes as a list: adding, ordering, naming and timing them, and saving them as a show."""

from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.clock import SECOND
from demofx.core.paths import NOTHING
from demofx.studio.files.values import relative_reference
from demofx.studio.live.panel.browser import adding_button
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_field import FileField
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.parameters import Rows
from demofx.studio.live.panel.widgets import (
    ALARM,
    DRIVEN,
    button,
    em,
    gap,
    picker,
    quiet_button,
    room,
    share_of_row,
    text_field,
    tile,
)
from demofx.studio.live.performing.commands import run
from demofx.studio.live.performing.document import Slot
from demofx.studio.live.user_folders import working_folder
from demofx.studio.opening.collecting import was_collected
from demofx.studio.opening.library import toml_named
from demofx.studio.show.layers import BUILT_IN_TRANSITIONS, CROSS_FADE
from demofx.studio.show.names import scene_name
from demofx.studio.show.show_params import SHOW_SCHEMA

_DEFAULT = "default"
_TRANSITIONS = [_DEFAULT, CROSS_FADE, *BUILT_IN_TRANSITIONS, BROWSE]


def _seconds_field(name: str, value: float | None, hint: str, tooltip: str) -> str | None:
    imgui.text_disabled(name)
    imgui.same_line()
    imgui.set_next_item_width(em(3.9))
    typed = text_field(f"##{name}", "" if value is None else f"{value:.6g}", hint)
    imgui.set_item_tooltip(tooltip)
    imgui.same_line()
    return typed


class ScenesTab:
    def __init__(self, context: Context) -> None:
        self._context, self._session = context, context.session
        self._file = FileField("Save show", "A folder in its name is made if need be")
        self._collects = False
        self._shown_file: Path | None = None
        self._unfolded: set[int] = set()  # the ids of the slots whose timing has been asked for

    def draw(self) -> None:
        context, document = self._context, self._session.document
        self._saving()
        adding_button(
            context, "Add a scene", share_of_row(2), partial(context.run, "add_scene"), {"Black": NOTHING}
        )
        imgui.same_line()
        if button("Use a folder...", room(), tooltip="Its presets and shaders replace these scenes"):
            context.files.ask("Open a folder", partial(context.run, "open"), wants_a_folder=True)
        for name in ("transition", "palette"):
            Rows(context).row(f"show.{name}", document.parameters, SHOW_SCHEMA.params[name])
        imgui.begin_child("scenes")
        for number, slot in enumerate(document.slots, 1):
            if slot.is_known:
                imgui.push_id(f"scene {number}##{slot.id}")
                self._row(number, slot)
                imgui.pop_id()
        imgui.end_child()

    def _saving(self) -> None:
        context, session = self._context, self._session
        file = session.opened.file if session.is_a_show else None
        if file != self._shown_file:
            self._shown_file = file
            self._collects |= bool(file) and was_collected(session.opened)
        name = relative_reference(str(file), working_folder()) if file else "show.toml"
        if self._file.draw(context, name, spare=5.2, progress=context.performance.saver.progress):
            context.actions.later(self._save)
        imgui.same_line()
        self._collects = imgui.checkbox("Collect", self._collects)[1]
        imgui.set_item_tooltip("Copy its track, images and shaders to a folder beside it")

    def _save(self) -> None:
        run(self._context.performance, "save_show", toml_named(self._file.name), self._collects)

    def _row(self, number: int, slot: Slot) -> None:
        context, side, line = self._context, imgui.get_frame_height(), imgui.get_frame_height_with_spacing()
        on_slot, is_on = partial(context.run, slot_id=slot.id), number == self._session.show.current
        is_timed = bool(slot.at or slot.fade is not None or slot.transition)
        is_unfolded = is_timed or slot.id in self._unfolded
        imgui.separator()
        if not imgui.is_rect_visible(size := ImVec2(room(), (1 + is_unfolded) * line + side)):
            imgui.dummy(size)
            return
        border = ALARM if is_on else DRIVEN if slot.id == self._session.previewed else None
        picture = ImVec2((line + side) * 16 / 9, line + side)
        if tile("##picture", context.thumbnails.of_slot(slot), picture, border, "Click to bring it on"):
            context.run("scene", number)
        imgui.same_line()
        imgui.begin_group()
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(str(number))
        imgui.same_line()
        imgui.set_next_item_width(room() - em(4.4) - gap())
        if (typed := text_field("##name", slot.name)) is not None:
            on_slot("rename", typed)
        imgui.same_line()
        imgui.begin_disabled(is_on and not context.is_learning)
        context.button("prepare", em(4.4), number, lit=DRIVEN if slot.id == self._session.previewed else None)
        imgui.end_disabled()
        imgui.begin_disabled(is_timed)
        if quiet_button("Timing", em(3.8), tooltip="When it comes on by itself, and how"):
            self._unfolded ^= {slot.id}
        imgui.end_disabled()
        imgui.same_line()
        if quiet_button("Duplicate", em(4.9)):
            on_slot("duplicate")
        imgui.same_line(spacing=max(room() - em(8.7) - 3 * side - 3 * gap(), gap()))
        for direction, step in ((imgui.Dir.up, -1), (imgui.Dir.down, 1)):
            if imgui.arrow_button(str(direction.name), direction):
                on_slot("move", step)
            imgui.same_line()
        if button("×", side, tooltip="Remove it"):
            on_slot("remove")
        imgui.end_group()
        if is_unfolded:
            self._timing(slot)

    def _timing(self, slot: Slot) -> None:
        on_slot, at = (
            partial(self._context.run, slot_id=slot.id),
            None if slot.at is None else slot.at / SECOND,
        )
        imgui.align_text_to_frame_padding()
        about = "When it comes on by itself: 83.5, or 1:23.5. Left empty, it waits to be chosen"
        if (typed := _seconds_field("Start", at, "none", about)) is not None:
            on_slot("start_time", typed)
        if (typed := _seconds_field("Fade", slot.fade, _DEFAULT, "Seconds; 0 is a cut")) is not None:
            on_slot("entrance", "fade", typed)
        imgui.set_next_item_width(-1)
        shown = scene_name(slot.transition) if slot.transition else "Transition"
        if (index := picker("##transition", shown, _TRANSITIONS)) is not None:
            if _TRANSITIONS[index] == BROWSE:
                self._context.files.ask("Choose a transition", partial(on_slot, "entrance", "transition"))
            else:
                on_slot("entrance", "transition", _TRANSITIONS[index] if index else "")
