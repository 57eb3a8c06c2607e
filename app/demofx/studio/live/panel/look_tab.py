"""The scene's look: presets and variations above, and under them saving, the morph and every parameter."""

from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.definition import HD
from demofx.core.paths import SHADERS
from demofx.studio.live.background.variation_search import GRID, VariationSearch
from demofx.studio.live.panel.browser import browser
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_field import FileField
from demofx.studio.live.panel.parameters import Rows
from demofx.studio.live.panel.widgets import (
    ACCENT,
    button,
    em,
    gap,
    grid,
    label,
    note,
    room,
    text_field,
    tile,
)
from demofx.studio.live.performing.commands import run
from demofx.studio.live.user_folders import presets_folder
from demofx.studio.opening.library import looks_of, toml_named
from demofx.studio.presets import preset_file

_PICTURES_SHARE = 0.36  # of the tab's height; the rest is always the sliders'


class LookTab:
    def __init__(self, context: Context) -> None:
        self._context, self.search = context, VariationSearch()
        self._file = FileField("Save preset", "It is kept in your own folder, unless you type a path")
        self._shows_variations, self._typed = False, ""
        self._scrolled_for: int | None = None  # a slot's id
        self._searched_for: object = None

    @property
    def is_searching(self) -> bool:
        return self._shows_variations and self.search.is_busy

    def draw(self) -> None:
        context, height = self._context, _PICTURES_SHARE * imgui.get_content_region_avail().y
        for name, shows_variations in (("Presets", False), ("Variations", True)):
            if button(name, em(5.4), ACCENT if shows_variations == self._shows_variations else None):
                self._shows_variations, self._scrolled_for, self._searched_for = shows_variations, None, None
            imgui.same_line()
        imgui.begin_disabled(context.is_learning)  # a click that is meant for MIDI must not load a preset
        if self._shows_variations:
            self._variations(height)
        else:
            self._presets(height)
        imgui.end_disabled()
        self._saving()
        self._morph()
        imgui.begin_child("parameters")
        locks = frozenset(self.search.locked)
        Rows(context, self.search.locked if self._shows_variations else None).of_scene()
        if locks != self.search.locked:
            self._searched_for = None
        if imgui.collapsing_header("Seed and classic look"):
            self._seed_and_look()
        imgui.end_child()

    def _presets(self, height: float) -> None:
        context = self._context
        imgui.set_next_item_width(-1)
        self._typed = imgui.input_text_with_hint("##search", "Search", self._typed)[1]
        imgui.begin_child("presets", ImVec2(0, height))
        scrolls, self._scrolled_for = self._scrolled_for != context.editor.slot_id, context.editor.slot_id
        browser(context, lambda path: context.run("preset", path), self._typed.strip(), scrolls)
        imgui.end_child()

    def _variations(self, height: float) -> None:
        context, search, scene = self._context, self.search, self._context.editor.scene
        imgui.text_disabled("How far")
        imgui.same_line()
        imgui.set_next_item_width(room() - em(3.4) - gap())
        flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
        search.distance = imgui.slider_float("##distance", search.distance, 0, 1, "##%.4f", flags)[1]
        is_asked = imgui.is_item_deactivated_after_edit()
        imgui.same_line()
        is_asked |= button("More", room())
        if (
            subject := (context.editor.slot_id, scene.definition, scene.origin)
        ) != self._searched_for or is_asked:
            self._searched_for = subject
            search.begin(scene)
        search.update()
        imgui.begin_child("variations", ImVec2(0, height), window_flags=imgui.WindowFlags_.no_scrollbar)
        found = search.found
        for index, width in grid(range(GRID if search.is_busy else len(found)), room() / 3 - gap()):
            texture = context.thumbnails.of_pixels(found[index].picture) if index < len(found) else None
            size = ImVec2(
                width,
                min(
                    width * 9 / 16,
                    (height + imgui.get_style().item_spacing.y) / 3 - imgui.get_style().item_spacing.y,
                ),
            )
            if tile(f"##variation {index + 1}", texture, size, None) and texture:
                context.run("set", found[index].values, "the variation", object())
                self._searched_for = None
            if index == len(found):
                corner, dim = (
                    imgui.get_item_rect_min() + ImVec2(em(0.5), em(0.4)),
                    imgui.get_color_u32(imgui.Col_.text_disabled),
                )
                imgui.get_window_draw_list().add_text(corner, dim, "Drawing...")
        if not (search.is_busy or found):
            note("Nothing here makes the picture different enough. Unlock a parameter, or go further.")
        imgui.end_child()

    def _saving(self) -> None:
        context, editor = self._context, self._context.editor
        file = preset_file(editor.scene)
        own = file if file and not file.is_relative_to(SHADERS) else None
        if self._file.draw(context, own.stem if own else f"my {editor.slot.name}", spare=3.8):
            context.actions.later(self._save, editor.slot_id, self._file.name.strip(), own)
        imgui.same_line()
        context.button("reset", room())

    def _save(self, slot_id: int, name: str, own: Path | None) -> None:
        if own and name in (own.stem, own.name):
            path = own
        elif Path(name).name != name:
            path = toml_named(name)
        else:
            presets_folder().mkdir(parents=True, exist_ok=True)
            path = toml_named(str(presets_folder() / (name or "untitled")))
        run(self._context.performance, "save_preset", path, slot_id=slot_id)
        self._scrolled_for = None

    def _morph(self) -> None:
        context, goal = self._context, self._context.performance.morph.goal_for(self._context.editor.scene)
        picture = imgui.get_frame_height() * 16 / 9
        imgui.set_next_item_width(
            label("Morph", "Remember a look, change to another, and fade back")
            - em(5.6)
            - picture
            - 2 * gap()
        )
        imgui.begin_disabled(not context.is_enabled("morph"))
        words = "##%.4f" if goal else "    not remembered yet##%.4f"
        with context.learnable("/morph"):
            moved, position = imgui.slider_float(
                "##morph", context.state("morph"), 0, 1, words, imgui.SliderFlags_.no_input
            )
        imgui.end_disabled()
        if moved:
            context.run("morph", position)
        imgui.same_line()
        tile(
            "##remembered",
            context.thumbnails.of_scene(goal) if goal else None,
            ImVec2(picture, imgui.get_frame_height()),
            None,
        )
        imgui.same_line()
        context.button("remember", room())

    def _seed_and_look(self) -> None:
        context, scene = self._context, self._context.editor.scene
        imgui.set_next_item_width(0.6 * label("seed", "Another number gives the same look another pattern"))
        if (typed := text_field("##seed", str(scene.seed or 0))) is not None:
            context.run("seed", typed)
        imgui.same_line()
        if button("Another", room()):
            context.run("seed", (scene.seed or 0) + 1)
        if len(looks_of(scene.definition.effect)) > 1:
            label("classic", "The published 8-bit look")
            if imgui.checkbox("##classic", scene.definition.look != HD)[0]:
                context.run("classic")
