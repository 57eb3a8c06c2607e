"""The panel as a whole: a column beside the picture, and a deck under it."""

from collections.abc import Callable
from dataclasses import replace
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
from demofx.studio.live.panel.over_picture import Handles, Rect, mark_on_air, preview_bar
from demofx.studio.live.panel.parameters import row
from demofx.studio.live.panel.render_dialog import RenderDialog
from demofx.studio.live.panel.set_tab import SetTab
from demofx.studio.live.panel.sound_tab import SoundTab
from demofx.studio.live.panel.thumbnails import Thumbnails
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import ACCENT, DRIVEN, button, label, note, room, share_of_row
from demofx.studio.live.performing.booth import Booth
from demofx.studio.live.performing.incoming import drop
from demofx.studio.live.performing.recovery import Recovery
from demofx.studio.live.remote.remotes import Remotes
from demofx.studio.live.window.actions import Actions
from demofx.studio.live.window.mouse import Point
from demofx.studio.live.window.ndi import NOTICE
from demofx.studio.live.window.view import View
from demofx.studio.show.show_params import SHOW_SCHEMA

_WIDTH = 25  # in font sizes
_OF_A_SCENE = ("Look", "Layers")  # the tabs that follow the preview
_FIXED = (
    imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_scroll_with_mouse
)


class Panel:
    """The control panel. It changes nothing while it is drawn: every action waits in `actions.later`."""

    def __init__(
        self,
        booth: Booth,
        view: View,
        actions: Actions,
        remotes: Remotes,
        recovery: Recovery,
    ) -> None:
        self._session, self._view, self._actions, self._remotes = booth.session, view, actions, remotes
        self._context = context = Context(
            booth.session, booth, actions, remotes, Thumbnails(booth.session.renderer.ctx), FilePicker()
        )
        self._recovery = recovery
        self._inspector, self._handles, look = (
            Inspector(booth.session.renderer.ctx),
            Handles(),
            LookTab(context),
        )
        self._deck, self.render_dialog = deck.Deck(context), RenderDialog(context)
        self._layers: list[Listed] = []  # that have handles
        self._over_picture: list[Rect] = []
        self._tabs: dict[str, Callable[[], object]] = {
            "Look": lambda: look.draw(self._edited),
            "Layers": lambda: self._layers.extend(layers_tab(self._edited, context)),
            "Set": SetTab(context).draw,
            "Sound": SoundTab(context).draw,
            "Output": self._output_tab,
            "Keys": self._keys_tab,
        }

    @property
    def _edited(self) -> Context:
        """The context of the scene whose picture is shown."""
        return replace(self._context, session=preview) if (preview := self._view.previewed) else self._context

    @property
    def margins(self) -> tuple[float, float]:
        """Window units that it takes, on the left and at the bottom."""
        font_size = FONT_SIZE * imgui.get_style().font_scale_dpi
        return round(_WIDTH * font_size), round(self._deck.height * font_size)

    def covers(self, place: Point) -> bool:
        if any(control.holds(*place) for control in self._over_picture):
            return True
        return place[0] < self.margins[0] or place[1] > imgui.get_io().display_size.y - self.margins[1]

    @property
    def is_busy(self) -> bool:
        context, preview = self._context, self._context.booth.preview.session
        is_working = (
            context.thumbnails.is_busy or context.booth.shapes.is_busy or context.booth.saver.is_saving
        )
        return bool(is_working or self.render_dialog.export or (preview and preview.is_loading))

    def follow_background_work(self) -> None:
        """Collects the results of background work. Call it even while the panel is hidden."""
        self.render_dialog.follow_export()
        if then := self._context.files.answer():
            self._actions.later(then)

    def draw(self) -> None:
        size, (left, bottom) = imgui.get_io().display_size, self.margins
        self._context.thumbnails.collect()
        imgui.set_next_window_pos(ImVec2(left, size.y - bottom))
        imgui.set_next_window_size(ImVec2(size.x - left, bottom))
        imgui.begin("deck", flags=_FIXED)
        self._deck.draw()  # first, since thumbnails are made in the order that they are asked for
        imgui.end()
        imgui.set_next_window_pos(ImVec2(0, 0))
        imgui.set_next_window_size(ImVec2(left, size.y))
        imgui.begin("column", flags=_FIXED)
        self._toolbar()
        self._layers = []
        self._tab_bar()
        if then := self._context.files.draw():
            self._actions.later(then)
        collect_dialog(self._context)
        imgui.end()
        picture, inset = (
            Rect(*(ImVec2(*corner) for corner in self._view.corners(small))) for small in (False, True)
        )
        if self._view.previewed:
            mark_on_air(inset)
        bar = preview_bar(self._context, picture)
        layers = self._layers if self._context.booth.edited else []
        self._over_picture = [*self._handles.draw(layers, picture), *filter(None, [bar])]

    def _toolbar(self) -> None:
        context = self._context
        width = share_of_row(4 if context.midi else 3)
        if button("Open...", width, tooltip="A preset, a show, a take, a shader, music or an image"):
            context.files.ask("Open", partial(drop, context.booth))
        imgui.same_line()
        imgui.begin_disabled(bool(self.render_dialog.export))
        is_asked = button("Render...", width, tooltip="Export a video while the window runs on")
        imgui.end_disabled()
        if is_asked:
            self.render_dialog.open()
        self.render_dialog.draw()
        imgui.same_line()
        imgui.begin_disabled(not (context.booth.can_undo or context.is_learning))
        with context.learnable("/undo"):
            if button("Undo", width):
                self._actions.later(context.booth.undo)
        imgui.end_disabled()
        if context.midi:
            imgui.same_line()
            if button("Learn", width, DRIVEN if context.is_learning else None, "Bind controls to MIDI"):
                context.is_learning, context.midi.learning = not context.is_learning, None

    def _tab_bar(self) -> None:
        midi, refusal = self._context.midi, self._remotes.osc.refusal if self._remotes.osc else ""
        if midi and self._context.is_learning:
            wanted = f"Move a knob or hit a pad for {midi.learning}" if midi.learning else ""
            refusal = wanted or "Click a control to bind"
            refusal += "" if midi.port.connected else ". No controller is plugged in"
        footer = (
            imgui.calc_text_size(legible(refusal), wrap_width=room()).y + imgui.get_style().item_spacing.y
            if refusal
            else 0
        )
        offer = None if self._session.is_touched else self._recovery.offer  # until work has begun here
        footer += imgui.get_frame_height_with_spacing() * (bool(self.render_dialog.export) + bool(offer))
        if imgui.begin_tab_bar("tabs"):
            for name, draw in self._tabs.items():
                imgui.set_next_item_width(
                    (room() + 4) / len(self._tabs) - imgui.get_style().item_inner_spacing.x
                )
                if imgui.begin_tab_item(name)[0]:
                    imgui.begin_child(name, ImVec2(0, -footer))
                    imgui.begin_disabled(name in _OF_A_SCENE and not self._context.booth.edited)
                    draw()
                    imgui.end_disabled()
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        if refusal:  # at the foot, so that it never moves a control
            note(refusal, DRIVEN)
        if offer and button(f"Resume {offer.title}", room(), ACCENT):
            self._actions.later(self._recovery.resume_in, self._context.booth)
        self.render_dialog.draw_progress()

    def _output_tab(self) -> None:
        renderer, view = self._session.renderer, self._view
        scale = f" at {renderer.scale:.0%}" if renderer.scale != 1 else ""
        size = "{} × {}".format(*renderer.size)
        imgui.text(f"{size}{scale}, {renderer.quality}, {1000 * view.frame_seconds:.1f} ms a frame")
        for line in (
            renderer_name(renderer.ctx),
            *(server.status for server in (self._remotes.osc, view.ndi) if server),
        ):
            note(line)
        if view.ndi:
            note(NOTICE)
        if button("Close the projector" if view.projector else "Open a projector", room()):
            self._actions.later(self._actions.toggle_projector)
        imgui.separator_text("The show")
        for name in ("master", "fade", "transition"):
            row(self._context, f"show.{name}", self._session.show.parameters, SHOW_SCHEMA.params[name])
        if imgui.collapsing_header("Buffers and tables"):
            self._inspector.draw(renderer)

    def _keys_tab(self) -> None:
        label("1 to 9, 0", colour=ACCENT)
        imgui.text("the first ten scenes")
        for name, key in self._actions.keys.items():
            label(f"Shift+{name}" if key.is_risky and self._view.has_an_audience else name, colour=ACCENT)
            imgui.text(key.meaning)
        if self._actions.shader_has_keys:
            note("This shader reads the keyboard, so all but Tab and Esc need Shift.")

    def close(self) -> None:
        self._context.files.close()
        self._context.thumbnails.close()
        self._inspector.release()
