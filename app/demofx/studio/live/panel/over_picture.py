"""What the panel lays over the picture: the invitation, the preview's controls, and handles on layers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.params import Vector
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.controls import show_fader
from demofx.studio.live.panel.layers_tab import Listed
from demofx.studio.live.panel.parameters import places_itself
from demofx.studio.live.panel.widgets import (
    ACCENT,
    ALARM,
    DRIVEN,
    button,
    dragged_by,
    em,
    fill,
    outline,
    room,
)
from demofx.studio.live.performing.recovery import Recovery
from demofx.studio.show.layers import PLACEMENT
from demofx.studio.show.scene import Scene
from demofx.studio.sound.audio_input import SYSTEM
from demofx.studio.sources.captions import position_of
from demofx.studio.sources.lettering.layout import LEADING, laid_out
from demofx.studio.sources.text import as_typed, font_for

_FLAGS = (
    imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_focus_on_appearing
)
_CAPTIONS_WIDTH = 12  # ems


class Rect(NamedTuple):
    """A rectangle in window units."""

    low: ImVec2
    high: ImVec2

    def holds(self, x: float, y: float) -> bool:
        return self.low.x <= x < self.high.x and self.low.y <= y < self.high.y


@contextmanager
def _card(name: str, place: ImVec2, pivot: ImVec2) -> Iterator[Rect]:
    """A small window over the picture. It gives its place."""
    imgui.set_next_window_pos(place, pivot=pivot)
    imgui.push_style_var(imgui.StyleVar_.window_rounding, em(0.4))
    imgui.begin(name, flags=_FLAGS | imgui.WindowFlags_.always_auto_resize)
    imgui.pop_style_var()
    yield Rect(imgui.get_window_pos(), imgui.get_window_pos() + imgui.get_window_size())
    imgui.end()


def preview_bar(context: Context, picture: Rect) -> Rect | None:
    """Gives the place that it takes."""
    if not (context.session.preview or context.performance.preview.is_mixing):
        return None
    with _card("preview", picture.low + ImVec2(em(0.6), em(0.6)), ImVec2(0, 0)) as place:
        show_fader(context, "crossfader", "Crossfader", em(9))
        if context.performance.preview.is_mixing and not context.is_learning:
            imgui.text_disabled("Take it to the end, or all the way back")
        else:
            context.button("go", em(3), lit=ACCENT)
            imgui.same_line()
            context.button("close_preview")
    return place


def invitation(context: Context, picture: Rect, recovery: Recovery) -> Rect | None:
    """What a plain start shows, until music is chosen or work begins. Gives the place that it takes."""
    if not context.performance.is_inviting:
        return None
    with _card(
        "invitation", ImVec2((picture.low.x + picture.high.x) / 2, picture.low.y + em(2)), ImVec2(0.5, 0)
    ) as place:
        imgui.push_font(None, 1.5 * imgui.get_style().font_size_base)
        imgui.text("Drop a song here, and demofx plays along")
        imgui.pop_font()
        if button("Choose a song...", lit=ACCENT):
            context.files.ask("Choose the music", partial(context.run, "music"))
        imgui.same_line()
        if button("Listen to what is playing", tooltip="The sound of this computer's other programs"):
            context.run("music", SYSTEM)
        imgui.same_line()
        if button("Not now"):
            context.performance.is_inviting = False
        if recovery.offer and button(f"Resume {recovery.offer.title}###resume", room()):
            context.actions.later(recovery.resume_in, context.performance)
        imgui.text_disabled("Move the mouse to stir the smoke. Tab shows the panel.")
    return place


def mark_on_air(inset: Rect) -> None:
    draw, red, words = imgui.get_background_draw_list(), imgui.get_color_u32(ALARM), " ON AIR "
    draw.add_rect(inset.low, inset.high, red, thickness=em(0.14))
    draw.add_rect_filled(inset.low, inset.low + imgui.calc_text_size(words), red)
    draw.add_text(inset.low, imgui.get_color_u32(imgui.Col_.window_bg), words)


@contextmanager
def floating(name: str, place: Rect) -> Iterator[None]:
    imgui.set_next_window_pos(place.low)
    imgui.set_next_window_size(place.high - place.low)
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(0, 0))
    imgui.push_style_var(imgui.StyleVar_.window_min_size, ImVec2(1, 1))
    flags = imgui.WindowFlags_
    imgui.begin(
        name,
        flags=_FLAGS | flags.no_background | flags.no_bring_to_front_on_focus | flags.no_scroll_with_mouse,
    )
    imgui.pop_style_var(2)
    yield
    imgui.end()


class Handles:
    """Dragging a layer moves it, and dragging its corner sizes it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # Its position and size as the drag began.
        self._from: tuple[tuple[float, float], float] = ((0.5, 0.5), 1)

    def _live(self, address: str) -> Any:
        return self._context.editor.value_of(address)[1]

    def _extent(self, prefix: str, part: Scene, aspect: float) -> tuple[float, float, float] | None:
        """A layer's width and height in picture heights, and the size that gives those."""
        bus = self._context.session.bus_of(self._context.editor.slot_id)
        if not bus or bus.is_loading or not self._live(f"{prefix}{PLACEMENT}.on"):
            return None
        if places_itself(part):
            size = self._live(f"{prefix}size")
            if "words" not in part.values:
                return _CAPTIONS_WIDTH * size, LEADING * size, size
            words = self._live(f"{prefix}words")
            block = laid_out(as_typed(words), font_for("", part.values["font"]), size, aspect)
            return (
                max(line.width for line in block.lines) * block.size,
                LEADING * len(block.lines) * block.size,
                block.size,
            )
        if not (shape := bus.renderer.shape_of_layer(prefix.removesuffix("."))):
            return None
        size = self._live(f"{prefix}{PLACEMENT}.size")
        return size * min(shape, aspect), size * min(1, aspect / shape), size

    def draw(self, layers: list[Listed], picture: Rect) -> list[Rect]:
        """Gives the places that take the mouse. A layer that fills the picture has one only while open."""
        span, boxes = picture.high - picture.low, []
        for prefix, part, is_open in layers:
            extent = self._extent(prefix, part, aspect := span.x / max(span.y, 1))
            if extent and (is_open or extent[0] * extent[1] < 0.9 * aspect):
                boxes.append((prefix if places_itself(part) else f"{prefix}{PLACEMENT}.", extent))
        if not boxes:
            return []
        with floating("handles", picture):
            # ImGui gives the mouse to the first that is under it, so the smallest go first.
            return [self._box(*box, picture) for box in sorted(boxes, key=lambda box: box[1][0] * box[1][1])]

    def _box(self, prefix: str, extent: tuple[float, float, float], picture: Rect) -> Rect:
        context = self._context
        span, show, grip = picture.high - picture.low, context.editor.show, ImVec2(em(0.45), em(0.45))
        position = self._live(f"{prefix}position")
        if "unsung" in show.find(f"{prefix}position")[0].values:  # captions
            position = position_of({"position": position}, span.x / max(span.y, 1))
        centre = picture.low + ImVec2(position[0] * span.x, position[1] * span.y)
        half = ImVec2(*(max(side * span.y / 2, em(0.8)) for side in extent[:2]))
        corner = ImVec2(
            min(centre.x + half.x, picture.high.x - grip.x), min(centre.y + half.y, picture.high.y - grip.y)
        )
        is_touched = False
        for name, low, high in (
            ("size", corner - grip, corner + grip),
            ("position", centre - half, centre + half),
        ):
            imgui.set_cursor_screen_pos(low)
            imgui.invisible_button(prefix + name, high - low)
            is_touched |= imgui.is_item_hovered() or imgui.is_item_active()
            if imgui.is_item_activated():
                self._from = position, extent[2]
            moved, mouse = dragged_by(), imgui.get_mouse_pos()
            if not (imgui.is_item_active() or imgui.is_item_deactivated()) or moved is None:
                continue
            param, ((x, y), size) = show.find(prefix + name)[1], self._from
            if isinstance(param, Vector):
                context.set(
                    prefix + name,
                    param.clamp([round(x + moved.x / span.x, 3), round(y + moved.y / span.y, 3)]),
                )
            else:
                now, before = (
                    math.hypot(place.x - centre.x, place.y - centre.y) for place in (mouse, mouse - moved)
                )
                context.set(prefix + name, param.clamp(round(size * now / max(before, 1), 3)))
        outline(DRIVEN if is_touched else ACCENT, centre - half, centre + half)
        fill(corner - grip, corner + grip, DRIVEN if is_touched else ACCENT, em(0.15))
        return Rect(centre - half, centre + half + grip)
