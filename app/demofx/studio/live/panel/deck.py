"""Under the picture: what a performance needs at hand."""

from imgui_bundle import ImVec2, imgui

from demofx.core.clock import SECOND
from demofx.core.effect.params import Number
from demofx.studio.live.panel import timeline
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.controls import slider
from demofx.studio.live.panel.sound_tab import auto_button, bars, beat_lights
from demofx.studio.live.panel.widgets import ACCENT, ALARM, DRIVEN, button, em, tile
from demofx.studio.live.performing.choosing import choose
from demofx.studio.show.show_params import SHOW_SCHEMA

_HEIGHT = 12.4  # in font sizes
_TILE_WIDTH = 8.6


def _fader(context: Context, name: str, text: str, width: float) -> None:
    param, own = SHOW_SCHEMA.params[name], context.session.show.parameters
    assert isinstance(param, Number)
    imgui.text_disabled(text)
    imgui.same_line()
    imgui.push_id(name)
    with context.learnable(f"show.{name}"):
        imgui.set_next_item_width(width)
        renderer = context.session.renderer
        live = renderer.live(f"show.{name}") if name in own.motions else None
        if (moved := slider(param, renderer.in_force(f"show.{name}"), live)) is not None:
            context.set(f"show.{name}", moved)
    imgui.pop_id()
    imgui.same_line()


def _is_wide() -> bool:
    """Otherwise the least needed controls make way, so that the master and the blackout are in reach."""
    return bool(imgui.get_window_width() > em(45.4))


def _is_clicked_past_a_dialog() -> bool:
    """Whether the item just drawn was clicked. While a dialog or a menu is open, ImGui gives it no click."""
    flags = imgui.HoveredFlags_
    is_covered = imgui.is_window_hovered(flags.any_window) and not imgui.is_window_hovered(
        flags.allow_when_blocked_by_popup
    )
    is_under_mouse = imgui.is_mouse_hovering_rect(imgui.get_item_rect_min(), imgui.get_item_rect_max())
    is_blocked = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    return bool(is_blocked and is_under_mouse and not is_covered and imgui.is_mouse_clicked(0))


class Deck:
    def __init__(self, context: Context) -> None:
        self._context, self._session = context, context.session
        self._scrolled_to, self._timeline = 0, timeline.Timeline(context)

    @property
    def height(self) -> float:
        """The deck's height, in font sizes."""
        return _HEIGHT + timeline.HEIGHT * self._timeline.is_shown

    def draw(self) -> None:
        if self._timeline.is_shown:
            self._timeline.draw()
        self._transport()
        self._scenes()
        self._mixing()

    def _transport(self) -> None:
        context, session = self._context, self._session
        for text, name, lit in (
            ("Play" if session.paused else "Pause", "pause", ACCENT if session.paused else None),
            ("Step", "step", None),
            ("Restart", "restart", DRIVEN if session.has_ended else None),
            ("Stop" if session.recorder else "Record", "record", ALARM if session.recorder else None),
        ):
            imgui.begin_disabled(name == "restart" and bool(session.recorder))  # it would end the take
            context.transport_button(text, name, em(4.2), lit)
            imgui.end_disabled()
            imgui.same_line()
        if imgui.get_window_width() > em(50):
            auto_button(context, em(5.4))
            imgui.same_line()
        minutes, seconds = divmod(session.position / SECOND, 60)
        if session.has_ended:
            imgui.text_colored(DRIVEN, " Ended")
        else:
            imgui.text(f" {minutes:.0f}:{seconds:04.1f}")
        signals, height = session.signals, imgui.get_frame_height()
        imgui.same_line(max(imgui.get_window_width() - em(21.4 if _is_wide() else 15), em(23)))
        if _is_wide():
            bars([float(band) for band in signals.features.bands[1::2]], ImVec2(em(6), height))
            imgui.same_line()
        beat_lights(context, ImVec2(em(4), height))
        imgui.same_line()
        context.transport_button("Tap", "tap", em(4.2))
        imgui.same_line()
        imgui.text(f"{signals.bpm:.1f} bpm")

    def _scenes(self) -> None:
        context, session, width = self._context, self._session, em(_TILE_WIDTH)
        show, coming = session.show, [session.cueing.chosen, *session.cueing.timed[:1]]
        height = width * 9 / 16 + em(1.3) + imgui.get_style().scrollbar_size
        imgui.begin_child("scenes", ImVec2(0, height), window_flags=imgui.WindowFlags_.horizontal_scrollbar)
        for number, slot in list(session.bank.slots.items()):
            is_on, is_coming = number == show.current, any(cue and cue.number == number for cue in coming)
            is_coming |= number == context.booth.preview.number
            border = ALARM if slot.error else DRIVEN if is_coming else ACCENT if is_on else None
            texture = None
            if imgui.is_rect_visible(ImVec2(width, height)) and not slot.error:
                texture = context.thumbnails.of_slot(slot, show.scenes.get(number))
            imgui.push_id(number)
            with context.learnable(f"/scene/{number}"):
                if tile(f"{number}  {slot.name}", texture, width, border, slot.error):
                    context.actions.later(choose, session, number)
                if imgui.is_item_clicked(1):
                    context.actions.later(context.booth.preview.prepare, number)
            imgui.pop_id()
            if is_on and self._scrolled_to != number:
                self._scrolled_to = number
                imgui.set_scroll_here_x()
            imgui.same_line()
        imgui.new_line()
        imgui.end_child()

    def _mixing(self) -> None:
        context, in_force = self._context, self._session.renderer.in_force
        values = {name: in_force(f"show.{name}") for name in ("fade", "on_beat", "blackout")}
        context.transport_button("<", "previous", em(1.8))
        imgui.same_line()
        context.transport_button(">", "next", em(1.8))
        imgui.same_line()
        if imgui.get_window_width() > em(38):
            _fader(context, "fade", " Fade", em(7 if _is_wide() else 4))
            imgui.text(f"{values['fade']:.1f} s ")
            imgui.same_line()
            with context.learnable("show.on_beat"):
                if button("On the beat", lit=ACCENT if values["on_beat"] else None):
                    context.set("show.on_beat", not values["on_beat"])
            imgui.same_line()
        master = em(10.6 if _is_wide() else 4.5)
        imgui.set_cursor_pos_x(max(imgui.get_window_width() - master - em(10.8), imgui.get_cursor_pos_x()))
        _fader(context, "master", "Master", master)
        context.transport_button("Blackout", "blackout", em(6), ALARM if values["blackout"] else None)
        if _is_clicked_past_a_dialog():
            context.actions.later(context.actions.transport.press, "blackout")
