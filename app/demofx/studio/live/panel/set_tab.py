"""The scenes as a list: adding, ordering, naming and timing them, and saving them as a show."""

from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from demofx.core.clock import SECOND
from demofx.core.paths import BUILT_IN_EFFECTS, NOTHING
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_field import FileField
from demofx.studio.live.panel.file_picker import BROWSE
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, em, gap, note, picker, room, text_field
from demofx.studio.live.performing.choosing import choose
from demofx.studio.live.performing.incoming import drop
from demofx.studio.live.performing.setlist import Place
from demofx.studio.opening.collecting import was_collected
from demofx.studio.opening.library import toml_named
from demofx.studio.show.layers import CROSS_FADE
from demofx.studio.show.names import BUILT_IN_SCENES, scene_name

_ON_OFFER = [*BUILT_IN_EFFECTS, NOTHING, BROWSE, *BUILT_IN_SCENES]
_USUAL = "the show's"
_WAYS = [_USUAL, CROSS_FADE, *BUILT_IN_EFFECTS, BROWSE]


def _typed(name: str, value: float | None, hint: str, tooltip: str) -> str | None:
    imgui.text_disabled(name)
    imgui.same_line()
    imgui.set_next_item_width(em(3.8))
    typed = text_field(f"##{name}", "" if value is None else f"{value:.6g}", hint)
    imgui.set_item_tooltip(tooltip)
    return typed


class SetTab:
    def __init__(self, context: Context) -> None:
        self._context, self._later, self._booth = context, context.actions.later, context.booth
        self._setlist = context.booth.setlist
        self._file = FileField("show.toml", "Save show", "A folder in its name is made if need be")
        self._collects = False
        self._shown_file: Path | None = None

    def draw(self) -> None:
        self._saving()
        imgui.set_next_item_width(room() - em(8) - gap())
        if (index := picker("##add", "Add a scene", _ON_OFFER)) is not None:
            if _ON_OFFER[index] == BROWSE:
                self._context.files.ask("Choose a scene", self._setlist.add)
            else:
                self._later(self._setlist.add, _ON_OFFER[index])
        imgui.same_line()
        if button("Open a folder...", room(), tooltip="Its presets and shaders take the place of these"):
            self._context.files.ask("Open a folder", partial(drop, self._booth), wants_a_folder=True)
        places, clipper = self._setlist.places, imgui.ListClipper()
        clipper.begin(len(places))
        while clipper.step():
            for place in places[clipper.display_start : clipper.display_end]:
                imgui.push_id(str(id(place.slot)))
                imgui.separator()
                self._name_row(place, place.number or 0)
                self._entrance_row(place, place.number or 0)
                imgui.pop_id()
        if (what := self._setlist.to_undo) and button(f"Undo {what}###undo", room()):
            self._later(self._setlist.undo)
        note("Preview opens a scene off the air; so does a right click on its picture.")

    def _saving(self) -> None:
        session = self._context.session
        file = session.opened.file if session.opened.cues else None
        if file != self._shown_file:
            self._shown_file = file
            self._collects |= bool(file) and was_collected(session.opened)
        if self._file.draw(file, session.edits, spare=5.2, progress=self._booth.saver.progress):
            self._later(self._save)
        imgui.same_line()
        self._collects = imgui.checkbox("collect", self._collects)[1]
        imgui.set_item_tooltip("Copy its track, images and shaders to a folder beside it")

    def _save(self) -> None:
        self._booth.saver.save(
            toml_named(self._file.name), self._collects, with_its_track=not self._booth.jukebox
        )

    def _name_row(self, place: Place, number: int) -> None:
        side, setlist, is_on = (
            imgui.get_frame_height(),
            self._setlist,
            number == self._context.session.show.current,
        )
        if button(f"{number}###on", em(2.2), ACCENT if is_on else None, "Bring it on"):
            self._later(choose, self._context.session, number)
        imgui.same_line()
        imgui.set_next_item_width(room() - em(4.4) - 4 * side - 5 * gap())
        if (typed := text_field("##name", place.slot.name)) is not None:
            self._later(setlist.rename, number, typed)
        imgui.same_line()
        with self._context.learnable(f"/prepare/{number}"):
            imgui.begin_disabled(is_on and not self._context.is_learning)
            if button("Preview", em(4.4), DRIVEN if number == self._booth.preview.number else None):
                self._later(self._booth.preview.prepare, number)
            imgui.end_disabled()
        for direction, step in ((imgui.Dir.up, -1), (imgui.Dir.down, 1)):
            imgui.same_line()
            if imgui.arrow_button(str(direction), direction):
                self._later(setlist.move, number, step)
        for sign, tooltip, action in (
            ("+", "Duplicate it", setlist.duplicate),
            ("×", "Remove it", setlist.remove),
        ):
            imgui.same_line()
            if button(sign, side, tooltip=tooltip):
                self._later(action, number)

    def _entrance_row(self, place: Place, number: int) -> None:
        entrance = partial(self._setlist.set_entrance, number)
        imgui.align_text_to_frame_padding()
        at = None if place.at is None else place.at / SECOND
        if (typed := _typed("at", at, "by hand", "When it comes on by itself: 83.5, or 1:23.5")) is not None:
            self._later(self._setlist.set_time, number, typed)
        imgui.same_line()
        if (typed := _typed("fade", place.fade, "usual", "Seconds; 0 is a cut")) is not None:
            self._later(entrance, "fade", typed)
        imgui.same_line()
        imgui.text_disabled("by")
        imgui.same_line()
        imgui.set_next_item_width(-1)
        if (index := picker("##way", scene_name(place.transition or "") or _USUAL, _WAYS)) is not None:
            if _WAYS[index] == BROWSE:
                self._context.files.ask("Choose a transition", partial(entrance, "transition"))
            else:
                self._later(entrance, "transition", _WAYS[index] if index else "")
