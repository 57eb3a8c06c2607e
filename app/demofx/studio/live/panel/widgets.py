"""Small pieces that the whole panel is made of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import pairwise
from typing import TypeVar

from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.studio.live.panel.typefaces import legible, typeable

ACCENT = ImVec4(0.30, 0.72, 0.92, 1)
ALARM = ImVec4(1.0, 0.45, 0.42, 1)
DRIVEN = ImVec4(1.0, 0.76, 0.30, 1)  # whatever moves by itself

_INK = ImVec4(0.04, 0.05, 0.07, 1)  # for words on a lit button

Item = TypeVar("Item")

_LABEL_WIDTH = 6.4  # in font sizes
_LARGE_TILE = 8.5  # in font sizes; a narrower thumbnail is shown larger while it is pointed at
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


@contextmanager
def coloured(**colours: ImVec4) -> Iterator[None]:
    """Draws with other colours, by the names that ImGui has for them."""
    for part, colour in colours.items():
        imgui.push_style_color(imgui.Col_[part], colour)
    yield
    imgui.pop_style_color(len(colours))


@contextmanager
def padded(across: float) -> Iterator[None]:
    """Draws with this much room on each side of a widget's words."""
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, across)
    yield
    imgui.pop_style_var()


def button(text: str, width: float = 0, lit: ImVec4 | None = None, tooltip: str = "") -> bool:
    with coloured(text=_INK, button=lit, button_hovered=lit) if lit else nullcontext():
        pressed = imgui.button(legible(text), ImVec2(width, 0))
    if tooltip:
        imgui.set_item_tooltip(legible(tooltip))
    return pressed


def quiet_button(text: str, width: float, lit: ImVec4 | None = None, tooltip: str = "") -> bool:
    """A button that stands on every row, and so is only words until it is pointed at or lit."""
    with (
        coloured(text=imgui.get_style_color_vec4(imgui.Col_.text_disabled), button=ImVec4(0, 0, 0, 0)),
        padded(0),
    ):
        pressed = button(text, width, lit)
    if tooltip:
        imgui.set_item_tooltip(legible(tooltip))
    return pressed


def badge(text: str, width: float, colour: ImVec4) -> None:
    """Words in a coloured frame, which say a state and cannot be pressed."""
    imgui.dummy(size := ImVec2(width, imgui.get_frame_height()))
    outline(colour)
    corner = imgui.get_item_rect_min() + (size - imgui.calc_text_size(text)) / 2
    imgui.get_window_draw_list().add_text(corner, imgui.get_color_u32(colour), text)


def grid(items: Sequence[Item], least_width: float) -> Iterator[tuple[Item, float]]:
    """Lays the items out in as many columns as fit, and gives each with its width."""
    columns = max(int((room() + gap()) / (least_width + gap()) + 0.01), 1)
    width = share_of_row(columns)
    for index, item in enumerate(items):
        if index % columns:
            imgui.same_line()
        yield item, width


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


def bars(heights: list[float], size: ImVec2, colour: ImVec4 = ACCENT) -> None:
    origin, step = imgui.get_cursor_screen_pos(), size.x / len(heights)
    imgui.dummy(size)
    for index, height in enumerate(heights):
        left, right, bottom = origin.x + index * step, origin.x + (index + 0.8) * step, origin.y + size.y
        fill(ImVec2(left, origin.y), ImVec2(right, bottom), imgui.get_style_color_vec4(imgui.Col_.frame_bg))
        fill(ImVec2(left, bottom - height * size.y), ImVec2(right, bottom), colour)


def strip(colours: Sequence[Sequence[float]], low: ImVec2, high: ImVec2) -> None:
    """A palette as one band of colour."""
    stops, step = (
        [imgui.get_color_u32(ImVec4(red, green, blue, 1)) for red, green, blue in colours],
        (high.x - low.x) / (len(colours) - 1),
    )
    for index, (left, right) in enumerate(pairwise(stops)):
        corners = ImVec2(low.x + index * step, low.y), ImVec2(low.x + (index + 1) * step, high.y)
        imgui.get_window_draw_list().add_rect_filled_multi_color(*corners, left, right, right, left)


def tile(
    name: str, texture: int | None, size: float | ImVec2, border: ImVec4 | None, tooltip: str = ""
) -> bool:
    """A thumbnail. Given only a width it has its name under it, and given a size it is cropped to that."""
    low, draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    size, caption = (size, 0.0) if isinstance(size, ImVec2) else (ImVec2(size, size * 9 / 16), em(1.2))
    pressed = imgui.invisible_button(legible(name), size + ImVec2(0, caption))
    if not imgui.is_item_visible():
        return False
    fill(low, high := low + size, imgui.get_style_color_vec4(imgui.Col_.frame_bg), em(0.25))
    if texture:
        crop = max(1 - size.y / size.x * 16 / 9, 0) / 2
        draw.add_image_rounded(
            imgui.ImTextureRef(texture), low, high, ImVec2(0, crop), ImVec2(1, 1 - crop), 2**32 - 1, em(0.25)
        )
    plain = imgui.get_style_color_vec4(imgui.Col_.text)
    if border or imgui.is_item_hovered():
        outline(border or plain, low, high)
    if caption:
        draw.add_text(
            ImVec2(low.x, high.y + em(0.15)),
            imgui.get_color_u32(border or plain),
            shown := shortened(name, size.x),
        )
        tooltip = tooltip if shown == legible(name) else f"{name}\n{tooltip}".strip()
    enlarged = texture if size.x < em(_LARGE_TILE) else None
    if (enlarged or tooltip) and imgui.begin_item_tooltip():
        if enlarged:
            imgui.image(imgui.ImTextureRef(enlarged), ImVec2(em(16), em(9)))
        if tooltip:
            imgui.text(legible(tooltip))
        imgui.end_tooltip()
    return pressed
