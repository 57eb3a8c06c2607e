"""Under the picture: what a performance needs at hand."""

import math
from pathlib import Path

from imgui_bundle import ImVec2, ImVec4, imgui

from demofx.core.clock import SECOND
from demofx.core.effect.inputs import BEATS_A_BAR
from demofx.studio.live.panel import timeline
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.controls import show_fader
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import (
    ACCENT,
    ALARM,
    DRIVEN,
    bars,
    button,
    coloured,
    em,
    outline,
    shortened,
    tile,
)
from demofx.studio.sound.track import Track

_HEIGHT, _TRACK_HEIGHT = 12.4, 1.75  # in font sizes
_TILE_WIDTH = 8.6
_DARK_RED, _BLACK = ImVec4(0.30, 0.09, 0.10, 1), ImVec4(0, 0, 0, 1)


def _has_room(width: float) -> bool:
    """In a narrower deck the least needed controls make way, so that the master and the blackout stay."""
    return bool(imgui.get_window_width() > em(width))


def _clock(flicks: int) -> str:
    return "{}:{:02}".format(*divmod(max(flicks, 0) // SECOND, 60))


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
        has_a_track = isinstance(self._session.renderer.sound, Track)
        return _HEIGHT + timeline.HEIGHT * self._timeline.is_shown + _TRACK_HEIGHT * has_a_track

    def draw(self) -> None:
        if isinstance(track := self._session.renderer.sound, Track):
            self._track(track)
        if self._timeline.is_shown:
            self._timeline.draw()
        self._transport()
        self._scenes()
        self._mixing()

    def _track(self, track: Track) -> None:
        context, tracks, width = (
            self._context,
            self._context.performance.jukebox.tracks,
            imgui.get_window_width(),
        )
        imgui.align_text_to_frame_padding()
        imgui.text(shortened(track.path.stem, width - em(19)))
        imgui.same_line()
        imgui.text_disabled(
            f"{_clock(min(self._session.air.player.track_time, track.length))} / {_clock(track.length)}"
        )
        imgui.same_line(width - em(11.4))
        context.button("next_track", em(5.4))
        imgui.same_line()
        if button("Playlist", em(4.8)):
            imgui.open_popup("playlist")
        imgui.set_next_window_size_constraints(ImVec2(em(18), 0), ImVec2(em(30), em(24)))
        if imgui.begin_popup("playlist"):
            self._playlist(tracks or [track.path])
            imgui.end_popup()

    def _playlist(self, tracks: list[Path]) -> None:
        context = self._context
        if button("Open a folder..."):
            context.files.ask(
                "Choose the music", lambda folder: context.run("music", folder), wants_a_folder=True
            )
            imgui.close_current_popup()
        for name in ("previous_track", "shuffle") if context.performance.jukebox else ():
            imgui.same_line()
            context.button(name)
        (clipper := imgui.ListClipper()).begin(len(tracks))
        while clipper.step():
            for ahead in range(clipper.display_start, clipper.display_end):
                if imgui.selectable(f"{legible(tracks[ahead].stem)}##{ahead}", not ahead)[0] and ahead:
                    context.run("track", ahead)

    def _record_button(self) -> None:
        is_on = bool(self._session.recorder)
        with coloured(button=_DARK_RED):
            self._context.button(
                "record", em(5.4), text="   Stop" if is_on else "   Record", lit=ALARM if is_on else None
            )
        centre = imgui.get_item_rect_min() + ImVec2(em(0.8), imgui.get_frame_height() / 2)
        imgui.get_window_draw_list().add_circle_filled(
            centre, em(0.3), imgui.get_color_u32(_BLACK if is_on else ALARM)
        )

    def _transport(self) -> None:
        context, session, director = self._context, self._session, self._context.performance.director
        context.button("pause", em(4.2), text="Play" if session.paused else "")
        imgui.same_line()
        if _has_room(42):
            context.button("step", em(3.4))
            imgui.same_line()
        imgui.begin_disabled(bool(session.recorder))  # it would end the take
        context.button("restart", em(4.2), lit=DRIVEN if session.has_ended else None)
        imgui.end_disabled()
        imgui.same_line()
        self._record_button()
        imgui.same_line()
        if waits := director.is_on and math.ceil(director.waits_for):
            about = "Auto waits while you change things. Click to let it go on now"
            context.button("auto", em(6), True, text=f"Auto in {waits} s", lit=DRIVEN, about=about)
        else:
            context.button("auto", em(6))
        if session.opened.events or session.has_ended or not isinstance(session.renderer.sound, Track):
            imgui.same_line()  # otherwise the track's time is the only one that matters
            minutes, seconds = divmod(session.position / SECOND, 60)
            imgui.text(" Ended" if session.has_ended else f" {minutes:.0f}:{seconds:04.1f}")
        if _has_room(42):
            imgui.same_line(imgui.get_window_width() - em(14))
            place = int(session.signals.bar_at(session.renderer.time) % 1 * BEATS_A_BAR)
            bars(
                [float(beat == place) for beat in range(BEATS_A_BAR)],
                ImVec2(em(4), imgui.get_frame_height()),
                DRIVEN,
            )
            imgui.same_line()
            context.button("tap", em(3.4))
            imgui.same_line()
            imgui.text(f"{session.signals.bpm:.1f} BPM")

    def _scenes(self) -> None:
        context, session, width = self._context, self._session, em(_TILE_WIDTH)
        coming = {cue.number for cue in (session.cueing.chosen, *session.cueing.timed[:1]) if cue}
        height = width * 9 / 16 + em(1.3) + imgui.get_style().scrollbar_size
        imgui.begin_child("scenes", ImVec2(0, height), window_flags=imgui.WindowFlags_.horizontal_scrollbar)
        current, seen = session.show.current, context.performance.preview.on_air
        for number, slot in enumerate(session.document.slots, 1):
            is_on, error = number == current, session.opener.errors.get(slot.id, "")
            if not (slot.is_known or slot.own_name):
                continue
            if imgui.is_rect_visible(ImVec2(width, height)):
                is_coming = number in coming or slot.id == session.previewed
                border = ALARM if slot.id in seen else DRIVEN if is_coming else None
                texture = None if error else context.thumbnails.of_slot(slot)
                about = error or ("" if is_on else "Click to bring it on, or right-click to preview it")
                with context.learnable(f"/scene/{number}"):
                    if tile(
                        f"{number}  {'(broken) ' * bool(error)}{slot.name}", texture, width, border, about
                    ):
                        context.run("scene", number)
                    if imgui.is_item_clicked(1):
                        context.run("prepare", number)
            else:
                imgui.dummy(ImVec2(width, 1))
            if is_on and self._scrolled_to != number:
                self._scrolled_to = number
                imgui.set_scroll_here_x()
            imgui.same_line()
        imgui.new_line()
        imgui.end_child()

    def _mixing(self) -> None:
        context, in_force = self._context, self._session.renderer.in_force
        for name in ("previous", "next"):
            context.button(name, em(1.8))
            imgui.same_line()
        if _has_room(38):
            show_fader(context, "fade", " Fade", em(7 if _has_room(46) else 4))
            imgui.text(f"{in_force('show.fade'):.1f} s ")
            imgui.same_line()
            with context.learnable("show.on_beat"):
                is_on = in_force("show.on_beat")
                if button(
                    "On the beat",
                    lit=ACCENT if is_on else None,
                    tooltip="A chosen scene waits for the next beat",
                ):
                    context.set("show.on_beat", not is_on)
            imgui.same_line()
        master = em(10.6 if _has_room(46) else 4.5)
        imgui.set_cursor_pos_x(max(imgui.get_window_width() - master - em(10.8), imgui.get_cursor_pos_x()))
        show_fader(context, "master", "Master", master)
        with coloured(button=_BLACK):
            context.button("blackout", em(6), lit=ALARM if context.state("blackout") else None)
        outline(ALARM if context.state("blackout") else imgui.get_style_color_vec4(imgui.Col_.text_disabled))
        if _is_clicked_past_a_dialog():
            context.run("blackout")
