"""Small pieces that the whole panel is made of."""

from collections.abc import Sequence

from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.studio.live.panel.typefaces import legible, typeable

ACCENT = ImVec4(0.30, 0.72, 0.92, 1)
ALARM = ImVec4(1.0, 0.45, 0.42, 1)
DRIVEN = ImVec4(1.0, 0.76, 0.30, 1)  # whatever moves by itself

_LABEL_WIDTH = 6.4  # in font sizes
_typed: dict[int, str] = {}  # what is in the text field that has the focus


def em(count: float = 1) -> float:
    return count * imgui.get_font_size()


def room() -> float:
    return imgui.get_content_region_avail().x


def gap() -> float:
    return imgui.get_style().item_spacing.x


def shortened(text: str, width: float) -> str:
    shown = text[:80]
    while len(shown) > 4 and imgui.calc_text_size(legible(shown)).x > width:
        shown = shown.removesuffix("...")[:-1] + "..."
    return legible(shown)


def label(text: str, tooltip: str = "", colour: ImVec4 | None = None) -> float:
    """Starts a row, and gives the width that is left for its control."""
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    imgui.text_colored(
        colour or imgui.get_style_color_vec4(imgui.Col_.text), shortened(text, em(_LABEL_WIDTH - 0.4))
    )
    if tooltip:
        imgui.set_item_tooltip(legible(tooltip))
    imgui.same_line()
    imgui.set_cursor_pos_x(left + em(_LABEL_WIDTH))
    imgui.set_next_item_width(-1)
    return room()


def note(text: str, colour: ImVec4 | None = None) -> None:
    imgui.push_text_wrap_pos(0)
    imgui.text_colored(colour or imgui.get_style_color_vec4(imgui.Col_.text_disabled), legible(text))
    imgui.pop_text_wrap_pos()


def button(text: str, width: float = 0, lit: ImVec4 | None = None, tooltip: str = "") -> bool:
    if lit:
        imgui.push_style_color(imgui.Col_.text, ImVec4(0.04, 0.05, 0.07, 1))
        for part in (imgui.Col_.button, imgui.Col_.button_hovered):
            imgui.push_style_color(part, lit)
    pressed = imgui.button(legible(text), ImVec2(width, 0))
    imgui.pop_style_color(3 if lit else 0)
    if tooltip:
        imgui.set_item_tooltip(legible(tooltip))
    return pressed


def share_of_row(count: int) -> float:
    return (room() + gap()) / count - gap()


def dragged_by() -> ImVec2 | None:
    """How far the mouse was dragged, or None for a click.

    ImGui's own test misses a move in the release's frame.
    """
    moved, least = imgui.get_mouse_drag_delta(0, 0), em(0.2) ** 2
    furthest = max(moved.x**2 + moved.y**2, imgui.get_io().mouse_drag_max_distance_sqr[0])
    return moved if furthest > least else None


def text_field(name: str, text: str, hint: str = "") -> str | None:
    """The text, once it is entered or the field is left."""
    key, flags = imgui.get_id(name), imgui.InputTextFlags_.auto_select_all
    # ImGui edits right-to-left text letter by letter, so at rest it is drawn again, joined and in order.
    is_redrawn = legible(text) != typeable(text) and imgui.internal.get_active_id() != key
    colour = imgui.get_color_u32(imgui.Col_.text)
    if is_redrawn:
        imgui.push_style_color(imgui.Col_.text, 0)
    edited, now = imgui.input_text_with_hint(name, hint, typeable(_typed.get(key, text)), flags)
    if is_redrawn:
        imgui.pop_style_color()
        padding = imgui.get_style().frame_padding
        shown = shortened(text, imgui.get_item_rect_size().x - 2 * padding.x)
        imgui.get_window_draw_list().add_text(imgui.get_item_rect_min() + padding, colour, shown)
    if edited:
        _typed[key] = now
    return None if imgui.is_item_active() else _typed.pop(key, None)


def picker(name: str, shown: str, options: Sequence[str], flags: int = 0) -> int | None:
    """The index of the option that was chosen."""
    chosen = None
    if imgui.begin_combo(name, legible(shown), flags | imgui.ComboFlags_.height_large):
        for index, option in enumerate(options):
            if imgui.selectable(f"{legible(option)}##{index}", option == shown)[0]:
                chosen = index
        imgui.end_combo()
    return chosen


def fill(low: ImVec2, high: ImVec2, colour: ImVec4, rounding: float = 0) -> None:
    imgui.get_window_draw_list().add_rect_filled(low, high, imgui.get_color_u32(colour), rounding)


def outline(colour: ImVec4, low: ImVec2 | None = None, high: ImVec2 | None = None) -> None:
    """Draws an outline round the last item, or between two corners."""
    low, high = low or imgui.get_item_rect_min(), high or imgui.get_item_rect_max()
    imgui.get_window_draw_list().add_rect(
        low, high, imgui.get_color_u32(colour), em(0.25), thickness=em(0.14)
    )


def tile(name: str, texture: int | None, width: float, border: ImVec4 | None, tooltip: str = "") -> bool:
    """A thumbnail with its name under it."""
    low, draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    high = ImVec2(low.x + width, low.y + width * 9 / 16)
    pressed = imgui.invisible_button("tile", ImVec2(width, high.y - low.y + em(1.2)))
    if not imgui.is_item_visible():
        return False
    fill(low, high, imgui.get_style_color_vec4(imgui.Col_.frame_bg), em(0.25))
    if texture:
        draw.add_image_rounded(
            imgui.ImTextureRef(texture), low, high, ImVec2(0, 0), ImVec2(1, 1), 2**32 - 1, em(0.25)
        )
    plain = imgui.get_style_color_vec4(imgui.Col_.text)
    if border or imgui.is_item_hovered():
        outline(border or plain, low, high)
    draw.add_text(
        ImVec2(low.x, high.y + em(0.15)), imgui.get_color_u32(border or plain), shortened(name, width)
    )
    imgui.set_item_tooltip(legible(tooltip or name))
    return pressed
