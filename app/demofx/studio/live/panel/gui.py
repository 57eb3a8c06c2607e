"""Dear ImGui in the window: its set-up, its look, and messages over the picture."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.studio.live.panel.typefaces import Typefaces, legible
from demofx.studio.live.panel.widgets import ACCENT, ALARM
from demofx.studio.live.window.main_window import Display

FONT_SIZE = 15
_ROWS_A_STEP = 210  # of the window, for each quarter of the panel's scale: 1.25 at 1080p, and 2.5 at 4K


def _style() -> None:
    style = imgui.get_style()
    style.window_padding, style.frame_padding, style.item_spacing = ImVec2(12, 10), ImVec2(7, 3), ImVec2(6, 5)
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4
    style.window_rounding = style.window_border_size = 0
    style.scrollbar_size, style.grab_min_size = 10, 9
    style.font_size_base = FONT_SIZE
    col = imgui.Col_
    shades = {
        (0.065, 0.07, 0.09, 1): (col.window_bg, col.scrollbar_bg, col.tab),
        (0.10, 0.11, 0.14, 1): (col.popup_bg, col.title_bg, col.title_bg_active),
        (0, 0, 0, 0.4): (col.modal_window_dim_bg,),
        (0.15, 0.16, 0.20, 1): (col.frame_bg, col.button, col.header),
        (0.21, 0.23, 0.29, 1): (
            col.frame_bg_hovered,
            col.button_hovered,
            col.header_hovered,
            col.tab_hovered,
        ),
        (0.18, 0.36, 0.48, 1): (col.frame_bg_active, col.button_active, col.header_active, col.tab_selected),
        (0.90, 0.91, 0.94, 1): (col.text,),
        (0.58, 0.61, 0.68, 1): (col.text_disabled,),
        (ACCENT.x, ACCENT.y, ACCENT.z, 1): (
            col.slider_grab,
            col.slider_grab_active,
            col.check_mark,
            col.plot_histogram,
        ),
    }
    for shade, parts in shades.items():
        for part in parts:
            style.set_color_(part, ImVec4(*shade))


class Gui:
    def __init__(self, display: Display) -> None:
        self._display = display
        self._scale = 1.0
        self._context = imgui.create_context()
        self._io = imgui.get_io()
        self._io.set_ini_filename("")
        self._io.config_flags |= imgui.ConfigFlags_.no_mouse_cursor_change
        self._typefaces = Typefaces(FONT_SIZE)
        _style()
        imgui.backends.glfw_init_for_opengl(ctypes.cast(display.handle, ctypes.c_void_p).value or 0, True)
        imgui.backends.opengl3_init("#version 330 core")
        self.has_keys = self.has_popup = False
        self._last_input = 0.0

    @property
    def _wanted_scale(self) -> float:
        """The desktop's, or more in a window so large that text at that scale would be lost in it."""
        width, height = self._display.pixels
        rows = min(height, width * 9 / 16) / (self._display.pixels_per_unit or 1)  # a tall window has no room
        return max(self._display.text_scale, rows // _ROWS_A_STEP / 4, 1)

    @contextmanager
    def frame(self) -> Iterator[None]:
        if (scale := self._wanted_scale) != self._scale:
            imgui.get_style().scale_all_sizes(scale / self._scale)
            imgui.get_style().font_scale_dpi = self._scale = scale
        self._typefaces.update()
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()
        if self.has_popup and not self._io.want_text_input and imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popup_to_level(len(self._context.open_popup_stack) - 1, True)
        yield
        self.has_popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        self.has_keys = self._io.want_text_input or self.has_popup
        imgui.render()
        self._display.ctx.screen.use()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    @property
    def is_typed_in(self) -> bool:
        return self.has_keys and self._io.want_text_input

    @property
    def has_input(self) -> bool:
        """ImGui takes quick input a little on each frame."""
        return bool(len(self._context.input_events_queue))

    @property
    def is_busy(self) -> bool:
        """Whether it has input to react to, or had so lately that a tooltip may still be due."""
        if self.has_input:
            self._last_input = time.perf_counter()
        return time.perf_counter() - self._last_input < 1 or self._typefaces.is_busy

    def forget_input(self) -> None:
        """Drops the input so far. While nothing is drawn, it would pile up for the next frame that is."""
        self._io.clear_events_queue()
        self._io.clear_input_keys()
        self._io.clear_input_mouse()
        self.has_keys = self.has_popup = False

    def close(self) -> None:
        self._typefaces.close()
        imgui.backends.opengl3_shutdown()
        imgui.backends.glfw_shutdown()
        imgui.destroy_context()


def banner(failures: list[str], notices: list[str], left: float, bottom: float) -> None:
    """Messages along the foot of the picture, clear of the margins that the panel takes."""
    size, margin = imgui.get_io().display_size, imgui.get_font_size()
    imgui.set_next_window_pos(ImVec2(left + margin, size.y - bottom - margin), pivot=ImVec2(0, 1))
    flags = imgui.WindowFlags_
    imgui.begin(
        "messages",
        flags=flags.no_decoration | flags.no_inputs | flags.always_auto_resize | flags.no_focus_on_appearing,
    )
    imgui.push_text_wrap_pos(max(size.x - left - 3 * margin, 10 * margin))
    for failure in failures:
        imgui.text_colored(ALARM, legible(failure))
    for notice in notices:
        imgui.text(legible(notice))
    imgui.pop_text_wrap_pos()
    imgui.end()
