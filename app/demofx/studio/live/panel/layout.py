"""The panel as a whole: a column beside the picture, and a deck under it."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import ImVec2, imgui

from demofx.core.gl.context import renderer_name
from demofx.studio.live.panel import deck
from demofx.studio.live.panel.collect_dialog import collect_dialog
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.file_picker import FilePicker
from demofx.studio.live.panel.gui import FONT_SIZE
from demofx.studio.live.panel.inspector import Inspector
from demofx.studio.live.panel.layers_tab import Listed, layers_tab
from demofx.studio.live.panel.look_tab import LookTab
from demofx.studio.live.panel.over_picture import Handles, Rect, invitation, mark_on_air, preview_bar
from demofx.studio.live.panel.render_dialog import RenderDialog
from demofx.studio.live.panel.scenes_tab import ScenesTab
from demofx.studio.live.panel.sound_tab import SoundTab
from demofx.studio.live.panel.thumbnails import Thumbnails
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import (
    ACCENT,
    ALARM,
    DRIVEN,
    badge,
    button,
    em,
    fill,
    label,
    note,
    padded,
    room,
    share_of_row,
    shortened,
)
from demofx.studio.live.performing.commands import KEYS
from demofx.studio.live.performing.document import SET
from demofx.studio.live.performing.history import REDO, UNDO
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.recovery import Recovery
from demofx.studio.live.remote.remotes import Remotes
from demofx.studio.live.window.actions import Actions
from demofx.studio.live.window.mouse import Point
from demofx.studio.live.window.ndi import NOTICE
from demofx.studio.live.window.view import View

_LEAST_WIDTH = 26  # of the column, in font sizes
_USUAL_SHARE, _MOST_SHARE = 0.28, 0.6  # of the window's width
_GRIP = 0.5  # the width of the column's edge, by which it is dragged wider, in font sizes
_FIXED = (
    imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_scroll_with_mouse
)


class Panel:
    """The control panel. It changes nothing while it is drawn: every command waits in `actions.later`."""

    def __init__(
        self, performance: Performance, view: View, actions: Actions, remotes: Remotes, recovery: Recovery
    ) -> None:
        self._session = session = performance.session
        self._view, self._actions, self._remotes, self._recovery = view, actions, remotes, recovery
        self._context = context = Context(
            performance,
            session,
            performance.edited,
            actions,
            remotes,
            Thumbnails(session.renderer.ctx),
            FilePicker(),
        )
        self.inspector, self._handles, self._look = Inspector(context), Handles(context), LookTab(context)
        self._deck, self.render_dialog = deck.Deck(context), RenderDialog(context)
        self._layers: list[Listed] = []  # that have handles
        self._over_picture: list[Rect] = []
        self._share, self._is_in_use = _USUAL_SHARE, False
        self._tabs: dict[str, Callable[[], object]] = {
            "Look": self._look.draw,
            "Layers": lambda: self._layers.extend(layers_tab(context)),
            "Scenes": ScenesTab(context).draw,
            "Sound": SoundTab(context).draw,
            "Output": self._output_tab,
            "Inspect": self.inspector.draw_tab,
            "Keys": self._keys_tab,
        }

    @property
    def margins(self) -> tuple[float, float]:
        """Window units that it takes, on the left and at the bottom."""
        if not self._actions.panel_shown:
            return 0, 0
        font_size = FONT_SIZE * imgui.get_style().font_scale_dpi
        width = max(_LEAST_WIDTH * font_size, self._share * imgui.get_io().display_size.x)
        return round(width), round(self._deck.height * font_size)

    def covers(self, place: Point) -> bool:
        left, bottom = self.margins
        is_on_a_margin = place[0] < left or (bottom > 0 and place[1] > imgui.get_io().display_size.y - bottom)
        return is_on_a_margin or any(control.holds(*place) for control in self._over_picture)

    @property
    def is_busy(self) -> bool:
        context, performance = self._context, self._context.performance
        is_working = context.thumbnails.is_busy or performance.shapes.is_busy or performance.saver.is_saving
        return bool(is_working or self.render_dialog.export or self._look.is_searching)

    def follow_background_work(self) -> None:
        """Collects the results of background work. Call it even while the panel is hidden."""
        self.render_dialog.follow_export()
        if then := self._context.files.answer():
            self._actions.later(then)

    def forget(self) -> None:
        """Call this for a frame in which it is not drawn."""
        self._over_picture, self._is_in_use, self.inspector.is_open = [], False, False

    def draw(self) -> None:
        """Draws the panel if it is shown, and the invitation if there is one."""
        context, (left, bottom), size = self._context, self.margins, imgui.get_io().display_size
        if not (self._is_in_use and context.editor.slot_id in self._session.document.numbers):
            context.editor = context.performance.edited
        context.thumbnails.collect()
        self._layers, self.inspector.is_open = [], False
        if self._actions.panel_shown:
            imgui.set_next_window_pos(ImVec2(left, size.y - bottom))
            imgui.set_next_window_size(ImVec2(size.x - left, bottom))
            imgui.begin("deck", flags=_FIXED)
            self._deck.draw()  # first, since thumbnails are made in the order that they are asked for
            imgui.end()
            imgui.set_next_window_pos(ImVec2(0, 0))
            imgui.set_next_window_size(ImVec2(left, size.y))
            imgui.begin("column", flags=_FIXED)
            self._column()
            imgui.end()
        picture, inset = (
            Rect(*(ImVec2(*corner) for corner in self._view.corners(small))) for small in (False, True)
        )
        if self._view.previewed:
            mark_on_air(inset)
        cards = filter(
            None,
            [preview_bar(context, picture) if left else None, invitation(context, picture, self._recovery)],
        )
        inspected = self.inspector.draw_over(Rect(ImVec2(left, 0), ImVec2(size.x, size.y - bottom)))
        self._over_picture = [*self._handles.draw(self._layers, picture), *cards, *filter(None, [inspected])]
        if then := context.files.draw():
            self._actions.later(then)
        collect_dialog(context)
        self._is_in_use = imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        if imgui.get_io().want_text_input:
            context.performance.director.give_way()

    def _column(self) -> None:
        self._toolbar()
        self._heading()
        self._tab_bar()
        window = imgui.get_io().display_size
        imgui.set_cursor_screen_pos(ImVec2(self.margins[0] - em(_GRIP), 0))
        imgui.invisible_button("edge", ImVec2(em(_GRIP), window.y))
        imgui.set_item_tooltip("Drag to make the panel wider")
        if imgui.is_item_active():
            self._share = min((imgui.get_mouse_pos().x + em(_GRIP / 2)) / window.x, _MOST_SHARE)
        middle = ImVec2(self.margins[0] - em(_GRIP / 2), window.y / 2)
        colour = ACCENT if imgui.is_item_hovered() else imgui.get_style_color_vec4(imgui.Col_.text_disabled)
        fill(middle - ImVec2(em(0.09), em(1.5)), middle + ImVec2(em(0.09), em(1.5)), colour, em(0.09))

    def _toolbar(self) -> None:
        context = self._context
        width = share_of_row(5 if context.midi else 4)
        if button("Open...", width, tooltip="A preset, a show, a take, a shader, music or an image"):
            context.files.ask("Open", partial(context.run, "open"))
        imgui.same_line()
        imgui.begin_disabled(bool(self.render_dialog.export))
        is_asked = button("Render...", width, tooltip="Export a video while the window runs on")
        imgui.end_disabled()
        if is_asked:
            self.render_dialog.open()
        self.render_dialog.draw()
        for direction in (UNDO, REDO):
            imgui.same_line()
            step = context.editor.next_step(direction)
            where = "" if context.editor.is_on_air else ", off the air"
            context.button(direction, width, about=f"{direction.title()} {step.label}{where}" if step else "")
        if context.midi:
            imgui.same_line()
            if button("Learn", width, DRIVEN if context.is_learning else None, "Bind controls to MIDI"):
                context.is_learning, context.midi.learning = not context.is_learning, None

    def _heading(self) -> None:
        """Names the scene that is being edited, and says whether it is on the air."""
        editor, right = self._context.editor, imgui.get_cursor_pos_x() + room()
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(f"Scene {editor.number}")
        imgui.same_line()
        imgui.text(shortened(editor.slot.name, room() - em(6)))
        imgui.same_line(right - em(5.4))
        state = (
            "ON AIR"
            if editor.is_on_air
            else "PREVIEW"
            if editor.slot_id == self._session.previewed
            else "OFF AIR"
        )
        badge(state, em(5.4), ALARM if editor.is_on_air else DRIVEN)

    def _tab_bar(self) -> None:
        midi, refusal = self._context.midi, self._remotes.osc.refusal if self._remotes.osc else ""
        if midi and self._context.is_learning:
            wanted = f"Move a knob or hit a pad for {midi.learning}" if midi.learning else ""
            refusal = wanted or "Click a control to bind"
            refusal += "" if midi.port.connected else ". No controller is plugged in"
        spacing = imgui.get_style().item_spacing.y
        footer = imgui.calc_text_size(legible(refusal), wrap_width=room()).y + spacing if refusal else 0
        offer = (
            None if self._session.history.unsaved & {SET} else self._recovery.offer
        )  # until a new set is begun
        footer += imgui.get_frame_height_with_spacing() * (bool(self.render_dialog.export) + bool(offer))
        spare = (room() - imgui.calc_text_size("".join(self._tabs)).x) / len(self._tabs)
        padding = (spare - imgui.get_style().item_inner_spacing.x) // 2  # so that the tabs fill the row
        with padded(padding):
            is_shown = imgui.begin_tab_bar("tabs", imgui.TabBarFlags_.no_tab_list_scrolling_buttons)
        if is_shown:
            for name, draw in self._tabs.items():
                with padded(padding):
                    is_open = imgui.begin_tab_item(name)[0]
                if is_open:
                    imgui.begin_child(name, ImVec2(0, -footer))
                    draw()
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        if refusal:  # at the foot, so that it never moves a control
            note(refusal, DRIVEN)
        lit = None if self._session.is_touched else ACCENT
        if offer and button(f"Resume {offer.title}###resume", room(), lit):
            self._actions.later(self._recovery.resume_in, self._context.performance)
        self.render_dialog.draw_progress()

    def _output_tab(self) -> None:
        renderer, view = self._session.renderer, self._view
        scale = f" at {renderer.scale:.0%}" if renderer.scale != 1 else ""
        size = "{} × {}".format(*renderer.size)
        imgui.text(f"{size}{scale}, {renderer.quality}, {1000 * view.frame_seconds:.1f} ms a frame")
        note(renderer_name(renderer.ctx))
        if view.ndi:
            note(f"{view.ndi.status}\n{NOTICE}")
        if button("Close the projector" if view.projector else "Open a projector", room()):
            self._context.run("projector")

    def _keys_tab(self) -> None:
        label("1 to 9, 0", colour=ACCENT)
        imgui.text("bring on the first ten scenes")
        for key, command in KEYS.items():
            label(f"Shift+{key}" if command.is_risky and self._view.has_an_audience else key, colour=ACCENT)
            note(command.help, imgui.get_style_color_vec4(imgui.Col_.text))
        note("Ctrl+Z and Ctrl+Shift+Z undo and redo too.")
        if self._actions.shader_has_keys:
            note("This shader reads the keyboard, so all but Tab and Esc need Shift.")

    def close(self) -> None:
        for part in (self._context.files, self._context.thumbnails, self._look.search):
            part.close()
        self.inspector.release()
