"""The track's wave and sections, and the timed scenes. A click seeks, and a cut can be dragged."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.core.clock import SECOND, flicks
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.widgets import ACCENT, ALARM, DRIVEN, dragged_by, em, fill, room, shortened
from demofx.studio.sound.shape import Shape
from demofx.studio.sound.track import Track

HEIGHT = 3.4  # in font sizes
_NAMES = 1.15  # of that, at the top
_ROOM_TO_GROW = 1.25  # of the last cut's time, in a show with no length
_WHITE, _SHADE = ImVec4(1, 1, 1, 1), ImVec4(0, 0, 0, 0.65)


@lru_cache(maxsize=1)
def _heights(wave: tuple[float, ...], count: int) -> list[float]:
    edges = np.arange(count) * len(wave) // count
    return list((np.maximum.reduceat(wave, edges) / (max(wave) or 1)).tolist())


def _colour_of(energy: float) -> ImVec4:
    heat = energy**2
    return ImVec4(0.2 + 0.75 * heat, 0.45 - 0.05 * heat, 0.7 - 0.25 * heat, 1)


class Timeline:
    def __init__(self, context: Context) -> None:
        self._context, self._session, self._director = context, context.session, context.performance.director
        self._low, self._size, self._length = ImVec2(), ImVec2(), 1.0
        self._wave: tuple[Shape | None, tuple[float, ...]] = None, ()

    @property
    def is_shown(self) -> bool:
        return isinstance(self._session.renderer.sound, Track) or bool(self._session.opened.events)

    def _x(self, seconds: float) -> float:
        return self._low.x + min(max(seconds / self._length, 0), 1) * self._size.x

    @property
    def _under_mouse(self) -> float:
        return min(max((imgui.get_mouse_pos().x - self._low.x) / self._size.x, 0), 1) * self._length

    def _line(self, seconds: float, colour: ImVec4, top: float = 0) -> None:
        x, y = self._x(seconds), self._low.y
        fill(ImVec2(x - em(0.06), y + top), ImVec2(x + em(0.06), y + self._size.y), colour)

    def _text(self, seconds: float, text: str, colour: ImVec4, top: float = 0) -> None:
        furthest = self._low.x + self._size.x - imgui.calc_text_size(text).x
        place = ImVec2(min(self._x(seconds) + em(0.3), furthest), self._low.y + top + em(0.05))
        imgui.get_window_draw_list().add_text(place, imgui.get_color_u32(colour), text)

    def _draw_wave(self, shape: Shape, lag: float) -> None:
        """`lag` is the seconds by which the track began after the timeline."""
        if shape is not self._wave[0]:
            self._wave = shape, tuple(shape.wave)
        count = max(min(int(self._size.x / em(0.27)), len(shape.wave)), 1)
        half, step = (self._size.y - em(_NAMES)) / 2, shape.length / count
        middle = self._low.y + self._size.y - half
        for index, height in enumerate(_heights(self._wave[1] or (0.0,), count)):
            left, right, reach = (
                self._x(lag + index * step),
                self._x(lag + (index + 0.75) * step),
                max(0.92 * half * height, 0.5),
            )
            fill(
                ImVec2(left, middle - reach),
                ImVec2(right, middle + reach),
                _colour_of(shape.section_at((index + 0.5) * step).energy),
            )
        for section in shape.sections[1:]:
            self._line(lag + section.start, ImVec4(1, 1, 1, 0.35), em(_NAMES))

    def _dim_outside_the_show(self, lead: float) -> None:
        """`lead` is the seconds by which the show's clock is ahead of the timeline."""
        show = self._session.opened
        start, end = show.start / SECOND - lead, show.length / SECOND - lead if show.length else self._length
        for left, right in ((0.0, start), (end, self._length)):
            fill(
                ImVec2(self._x(left), self._low.y), ImVec2(self._x(right), self._low.y + self._size.y), _SHADE
            )

    def _snapped(self, seconds: float, shape: Shape | None, lag: float) -> float:
        if imgui.get_io().key_shift:
            return round(seconds, 2)
        bar = self._session.signals.bar_seconds
        lines = [lag + bar for bar in shape.bars if lag + bar > 0.2] if shape else []
        return round(
            min(lines or [max(round(seconds / bar), 1) * bar], key=lambda line: abs(line - seconds)), 2
        )

    def _draw_scenes(self, shape: Shape | None, lag: float) -> None:
        session = self._session
        cuts = sorted((time / SECOND, number) for number, time in session.opened.times.items())
        document, current = session.document, session.show.current
        for (start, number), (end, _) in pairwise([*cuts, (self._length, 0)]):
            slot, left = document.numbered(number), self._x(start)
            width, is_on = self._x(end) - left, number == current
            if width > em(2.2):
                self._text(start, shortened(slot.name, width - em(0.5)), ACCENT if is_on else _WHITE)
            if not start or session.opened.is_take:
                continue
            imgui.set_cursor_screen_pos(ImVec2(left - em(0.35), self._low.y))
            imgui.invisible_button(f"cut {number}", ImVec2(em(0.7), self._size.y))
            if is_hovered := imgui.is_item_hovered():
                imgui.set_item_tooltip(
                    f"Scene {number} comes on at {start:.2f} s. Drag it to a bar, or with Shift, anywhere"
                )
            self._line(start, _WHITE if is_hovered else DRIVEN)
            has_moved = dragged_by() is not None
            if imgui.is_item_active() and has_moved:
                self._line(self._snapped(self._under_mouse, shape, lag), _WHITE)
            elif imgui.is_item_deactivated() and has_moved:
                self._context.run("start_time", self._snapped(self._under_mouse, shape, lag), slot_id=slot.id)

    def draw(self) -> None:
        session, player, sound = self._session, self._session.renderer.player, self._session.renderer.sound
        is_timed, shape = (
            bool(session.opened.events) and not self._director.is_on,
            self._context.performance.shape,
        )
        now = (player.position if is_timed else player.track_time) / SECOND
        lag, last = now - player.track_time / SECOND, max(session.opened.times.values(), default=0) / SECOND
        track = lag + sound.length / SECOND if isinstance(sound, Track) else 0
        self._length = max(
            session.show.length / SECOND * is_timed, track, last * (1.02 if track else _ROOM_TO_GROW), 1
        )
        self._low, self._size = imgui.get_cursor_screen_pos(), ImVec2(max(room(), 1), em(HEIGHT - 0.35))
        fill(self._low, self._low + self._size, imgui.get_style_color_vec4(imgui.Col_.popup_bg), em(0.25))
        imgui.set_next_item_allow_overlap()
        if imgui.invisible_button("seek", self._size):
            self._context.run("seek", flicks(round(self._under_mouse, 2)), is_timed)
        if shape:
            self._draw_wave(shape, lag)
        elif track:
            self._text(0, "Analysing the track" + "." * int(imgui.get_time() * 3 % 4), _WHITE, em(1.4))
        if session.is_a_show and not self._director.is_on:
            self._dim_outside_the_show(session.position / SECOND - now)
        if is_timed:
            self._draw_scenes(shape, lag)
        elif self._director.is_on:
            if coming := self._director.coming:
                time, name = (
                    coming[0] - (player.time / SECOND - now),
                    session.document.numbered(coming[1]).name,
                )
                self._line(max(time, now), DRIVEN)
                self._text(max(time, now), f"next: {shortened(name, em(10))}", DRIVEN)
            for cut in self._director.cuts:
                self._line(cut.time, ImVec4(DRIVEN.x, DRIVEN.y, DRIVEN.z, 0.5), em(_NAMES))
        self._line(now, ALARM)
        imgui.set_cursor_screen_pos(self._low)
        imgui.dummy(self._size)
