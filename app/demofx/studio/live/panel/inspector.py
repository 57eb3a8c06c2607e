"""The Inspect tab lists an effect's maps and the times of its passes. A chosen map covers the picture."""

import math
import operator
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext

from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.core.effect.maps import Map
from demofx.core.effect.probes import WATCH
from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import PingPong, texture_of
from demofx.core.gl.shaders import Shaders
from demofx.studio.inspection import (
    SCALES,
    Framing,
    Survey,
    channels_of,
    pictured,
    range_of,
    scale_for,
    surveyed,
)
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.over_picture import Rect, floating
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import (
    ACCENT,
    button,
    coloured,
    em,
    label,
    note,
    room,
    share_of_row,
    shortened,
)
from demofx.studio.pass_timer import Cost, PassTimer
from demofx.studio.studio_renderer import StudioRenderer

_CHANNELS = "RGBA"
_FORMATS = {"f1": "bytes", "nu2": "16 bits", "f2": "half floats", "f4": "floats", "i4": "integers"}
_NAN_COLOUR, _INFINITY_COLOUR = ImVec4(1, 0, 1, 1), ImVec4(0, 1, 1, 1)  # as in picture/inspect.frag
_TIMED_EVERY = 1.0  # seconds; a timed frame is slow, since it waits for each pass
_ZOOM_A_NOTCH, _MOST_ZOOM = 1.25, 128
_CONTROLS_HEIGHT = 17.5  # in font sizes, kept free so that choosing a buffer never moves the list
_THINNEST = 40  # pixels; a table of one row is stretched to this


def _exactly(value: float) -> str:
    """The shortest text that reads back as the same 32-bit float."""
    return "NaN" if math.isnan(value) else str(value).removesuffix(".0")


class Inspector:
    """It does nothing, and costs nothing, unless its tab was drawn in the last frame."""

    def __init__(self, context: Context) -> None:
        self._context, ctx = context, context.session.renderer.ctx
        self._gpu, self._query = BufferPool(Shaders(ctx)), ctx.query(time=True)
        self.is_open = False  # the panel clears this before each frame
        self._name = ""  # of the map that is shown
        self._channel: int | None = None  # None shows them all
        self._scale: str | None = None  # None takes the one that suits the values
        self._framing: Framing | None = None  # None fits the whole map in the view
        self._pointed_at: tuple[int, int] | None = None
        self._shown: tuple[Map, Survey] | None = None
        self._costs: dict[object, dict[str, Cost]] = {}  # by texture, and then by shader
        self._timed_at, self._wants_texels = 0.0, False

    @property
    def _renderer(self) -> StudioRenderer:
        session = self._context.session
        return (session.bus_of(self._context.editor.slot_id) or session.air).renderer

    @contextmanager
    def timing(self) -> Iterator[bool]:
        """Wraps the drawing of a frame, and gives whether its passes are being timed."""
        if not self.is_open or time.perf_counter() < self._timed_at + _TIMED_EVERY:
            yield False
            return
        timer = PassTimer(self._query)
        with self._renderer.gpu.shader.hooked(timer.time_draw):
            yield True
        self._timed_at = time.perf_counter()
        buffers = self._renderer.buffers.values()  # one that no pass drew in this frame keeps its last time
        kept: dict[object, dict[str, Cost]] = {}
        for buffer in buffers:
            halves = [buffer.front, buffer.back] if isinstance(buffer, PingPong) else [buffer]
            textures, costs = list(map(texture_of, halves)), dict[str, Cost]()
            for texture in textures:
                for file, cost in timer.costs_by_target.get(texture, {}).items():
                    costs.setdefault(file, Cost()).seconds += cost.seconds
                    costs[file].draws += cost.draws
            kept |= dict.fromkeys(textures, costs or self._costs.get(textures[0], {}))
        self._costs = kept

    def draw_tab(self) -> None:
        self.is_open, renderer = True, self._renderer
        own = renderer.maps
        hosts = {
            name: Map(buffer) for name, buffer in renderer.gpu.buffers.items() if name not in (*own, "output")
        }
        found = renderer.map_as_drawn(self._name) if self._name in own else hosts.get(self._name)
        if (
            found
            and self._pointed_at
            and any(map(operator.ge, self._pointed_at, texture_of(found.buffer).size))
        ):
            self._pointed_at = None  # the buffer has shrunk
        self._shown = found and (found, surveyed(self._gpu, found, self._pointed_at or (0, 0)))
        imgui.separator_text("Buffers, and the passes that draw them")
        imgui.begin_child("maps", ImVec2(0, -em(_CONTROLS_HEIGHT)))
        has_several_watches = any(name.startswith(f"{WATCH} in ") for name in own)
        self._rows({name: each for name, each in own.items() if not (name == WATCH and has_several_watches)})
        if WATCH not in own:
            note("Call watch(x) anywhere in a fragment shader, and x appears in this list.")
        if imgui.collapsing_header("Bloom and output"):
            self._rows(hosts)
        imgui.end_child()
        imgui.separator()
        if self._shown:
            self._controls(*self._shown)
        else:
            note("Choose a buffer to see it in the place of the picture.")

    def _rows(self, maps: Mapping[str, Map | None]) -> None:
        for name, found in maps.items():
            self._row(name, self._costs.get(texture_of(found.buffer), {}) if found else {})

    def _row(self, name: str, costs: dict[str, Cost]) -> None:
        width = room()
        with coloured(text=ACCENT) if name == self._name else nullcontext():
            is_clicked = imgui.selectable(f"{shortened(name, 0.4 * width)}###{name}", name == self._name)[0]
        if is_clicked:
            self._name = "" if name == self._name else name
            self._channel = self._scale = self._framing = self._pointed_at = None
        for index, (file, cost) in enumerate(costs.items()):
            imgui.same_line(0.4 * width) if not index else imgui.set_cursor_pos_x(0.4 * width)
            times = f" ×{cost.draws:.0f}" if cost.draws > 1 else ""
            imgui.text_disabled(shortened(file.removesuffix(".frag") + times, 0.6 * width - em(4.6)))
            each = f"{1000 * cost.seconds / cost.draws:.2f} ms"
            imgui.same_line(width - imgui.calc_text_size(each).x)
            imgui.text(each)

    def _chosen(self, found: Map, survey: Survey) -> tuple[list[int], str, tuple[float, float]]:
        """The channels that are shown, the scale, and the values at its ends."""
        every = list(range(channels_of(found)))
        channels = [self._channel] if self._channel is not None and self._channel in every else every
        span = survey.span(channels[:3])  # alpha is in the picture only by itself
        scale = self._scale or scale_for(*span)
        return channels, scale, range_of(scale, *span)

    def _controls(self, found: Map, survey: Survey) -> None:
        texture, count = texture_of(found.buffer), channels_of(found)
        _, scale, ends = self._chosen(found, survey)
        label("channel")
        width = share_of_row(5)
        for channel in (None, *range(count)):
            is_on = channel == self._channel
            if button("All" if channel is None else _CHANNELS[channel], width, ACCENT if is_on else None):
                self._channel = channel
            imgui.same_line()
        imgui.new_line()
        label("range")
        width = share_of_row(len(SCALES))
        for name in SCALES:
            if button(name, width, ACCENT if name == scale else None):
                self._scale = name
            imgui.same_line()
        imgui.new_line()
        label("zoom", "The wheel zooms, and a drag moves the map")
        if button("Whole", width := share_of_row(2), None if self._framing else ACCENT):
            self._framing = None
        imgui.same_line()
        self._wants_texels = button("Full size", width, tooltip="One texel for each pixel")
        layout = f"{texture.width} × {texture.height} {_FORMATS[texture.dtype]}"
        note(f"{layout}, shown from {ends[0]:.4g} to {ends[1]:.4g}")
        self._numbers(found, survey)

    def _numbers(self, found: Map, survey: Survey) -> None:
        place = "pointer"
        if self._pointed_at:  # as texelFetch takes it
            (column, row), rows = self._pointed_at, texture_of(found.buffer).height
            place = f"at {column}, {row if found.is_top_first else rows - 1 - row}"
        if imgui.begin_table("numbers", 4, imgui.TableFlags_.row_bg):
            imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed, em(1))
            for heading in (place, "least", "greatest"):
                imgui.table_setup_column(heading)
            imgui.table_headers_row()
            for name, *values in zip(
                _CHANNELS, survey.pointed_at, survey.least, survey.greatest, strict=False
            ):
                here, *ends = map(_exactly, values)
                for cell in (name, here if self._pointed_at else "", *ends):
                    imgui.table_next_column()
                    imgui.text(cell)
            imgui.end_table()
        counts = (
            f"{count:,.0f} in {name}"
            for name, count in zip(_CHANNELS, survey.not_finite, strict=False)
            if count
        )
        note(f"Texels that are not finite: {', '.join(counts) or 'none'}")
        if survey.not_finite.any():
            imgui.text_colored(_NAN_COLOUR, "NaN has this colour,")
            imgui.same_line()
            imgui.text_colored(_INFINITY_COLOUR, "and infinity this.")

    def draw_over(self, area: Rect) -> Rect | None:
        """Draws the chosen map, if there is one. Gives the place that it takes."""
        if not (self.is_open and self._shown):
            return None
        (found, survey), density = self._shown, imgui.get_io().display_framebuffer_scale.x
        span = area.high - area.low
        size = max(round(span.x * density), 1), max(round(span.y * density), 1)
        with floating("inspected", area):
            imgui.invisible_button("map", ImVec2(max(span.x, 1), max(span.y, 1)))
            mouse = (imgui.get_mouse_pos() - area.low) * density
            framing = self._framed(texture_of(found.buffer).size, size, mouse, density)
            view = pictured(self._gpu, found, size, framing, *self._chosen(found, survey))
            imgui.get_window_draw_list().add_image(imgui.ImTextureRef(view.texture.glo), area.low, area.high)
            if self._pointed_at:
                imgui.set_tooltip(legible("\n".join(map(_exactly, survey.pointed_at))))
        return area

    def _framed(
        self, texels: tuple[int, int], size: tuple[int, int], mouse: ImVec2, density: float
    ) -> Framing:
        """Follows the wheel and a drag of the item just drawn. `size` and `mouse` are in pixels."""
        fitting = 1 if self._wants_texels else min(size[0] / texels[0], size[1] / texels[1])
        zoom = fitting, max(fitting, _THINNEST / texels[1])
        centred = Framing(((texels[0] - size[0] / zoom[0]) / 2, (texels[1] - size[1] / zoom[1]) / 2), zoom)
        self._framing = centred if self._wants_texels else self._framing
        (corner, zoom), io, is_hovered = self._framing or centred, imgui.get_io(), imgui.is_item_hovered()
        under = corner[0] + mouse.x / zoom[0], corner[1] + mouse.y / zoom[1]
        if (is_hovered and io.mouse_wheel) or imgui.is_item_active():
            growth = min(
                max(_ZOOM_A_NOTCH**io.mouse_wheel, fitting / 2 / zoom[0]), max(_MOST_ZOOM / zoom[0], 1)
            )
            zoom = zoom[0] * growth, zoom[1] * growth
            held = mouse + io.mouse_delta * density * float(imgui.is_mouse_dragging(0, 0))
            self._framing = Framing((under[0] - held.x / zoom[0], under[1] - held.y / zoom[1]), zoom)
        is_inside = is_hovered and 0 <= under[0] < texels[0] and 0 <= under[1] < texels[1]
        self._pointed_at = (int(under[0]), int(under[1])) if is_inside else None
        return self._framing or centred

    def release(self) -> None:
        self._gpu.release()
        self._gpu.shader.release()
