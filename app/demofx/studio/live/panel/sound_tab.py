"""What is heard, its meters and tempo, and MIDI and OSC."""

import math
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from demofx.core.effect.params import Integer
from demofx.core.errors import DemofxError, located
from demofx.studio import limits
from demofx.studio.live.panel.context import Context
from demofx.studio.live.panel.typefaces import legible
from demofx.studio.live.panel.widgets import (
    ACCENT,
    bars,
    button,
    em,
    gap,
    label,
    note,
    picker,
    room,
    share_of_row,
    text_field,
)
from demofx.studio.live.performing.session import Session
from demofx.studio.live.remote.midi import Midi
from demofx.studio.show.sound import is_track
from demofx.studio.sound.audio_input import MIC, SYSTEM
from demofx.studio.sound.capture import inputs

_METERS = {"loudness": "level", "bass": "bass", "middle": "mid", "treble": "high", "energy": "energy"}
_TRACK, _FOLDER = "A track or a playlist...", "A folder of music..."
_INPUTS = {"None": None, "What is playing": SYSTEM, "The microphone": MIC}
_LIST_AGAIN = 3  # seconds
_USUAL_PORT = "9000"
_USUAL_DELAYS = (-200, 500)  # milliseconds
_DELAY = Integer("delay", 0, "", -limits.DELAY_MS, limits.DELAY_MS)


def _set_delay(session: Session, milliseconds: object) -> None:
    with located("delay"):
        session.delay = _DELAY.parse(milliseconds)


class InputPicker:
    """A menu of sound inputs, which are listed on a thread when it is opened.

    Listing listens to none of them.
    """

    def __init__(self) -> None:
        self._named: list[str] = []
        self._listed_at = -math.inf

    def _list(self) -> None:
        with suppress(DemofxError):  # choosing one will say why
            self._named = list(inputs())

    def draw(self, context: Context) -> None:
        audio, options = context.session.show.audio, [_TRACK, _FOLDER, *_INPUTS, *self._named]
        label("source", "What the picture moves to")
        shown = next((name for name, source in _INPUTS.items() if source == audio), str(audio))
        index = picker("##source", Path(shown).name if is_track(audio) else shown, options)
        if imgui.is_item_clicked() and time.perf_counter() > self._listed_at + _LIST_AGAIN:
            self._listed_at = time.perf_counter()
            threading.Thread(target=self._list, daemon=True).start()
        if index is not None and options[index] in (_TRACK, _FOLDER):
            context.files.ask("Choose the music", partial(context.run, "music"), options[index] == _FOLDER)
        elif index is not None:
            context.run("music", _INPUTS.get(options[index], options[index]))


def _sound(context: Context, source: InputPicker) -> None:
    session = context.session
    features = session.signals.features
    imgui.separator_text("Sound")
    source.draw(context)
    if is_track(session.show.audio):
        label("speakers", "How loud the track is in the room. A saved show and a render are not changed")
        moved, percent = imgui.slider_int(
            "##volume", round(100 * session.volume), 0, 100, "%d%%", imgui.SliderFlags_.no_input
        )
        if moved:
            context.actions.later(setattr, session, "volume", percent / 100)
    bars(features.bands.tolist(), ImVec2(room(), em(3)))
    for text, name in _METERS.items():
        label(text)
        imgui.progress_bar(float(getattr(features, name)), ImVec2(-1, 0), "")
    width = label("delay, ms", "Holds the picture back for wireless speakers; below 0, the sound")
    imgui.set_next_item_width(width - em(3.4) - gap())
    moved, milliseconds = imgui.slider_int(
        "##delay", session.delay, *_USUAL_DELAYS, "##%d", imgui.SliderFlags_.no_input
    )
    imgui.same_line()
    imgui.set_next_item_width(em(3.4))
    if (typed := text_field("##typed delay", str(session.delay))) is not None or moved:
        context.actions.later(_set_delay, session, milliseconds if typed is None else typed)


def _tempo(context: Context) -> None:
    signals = context.session.signals
    imgui.separator_text("Beat")
    imgui.set_next_item_width(0.4 * label("BPM", "Type one to fix the tempo"))
    if (typed := text_field("##bpm", f"{signals.bpm:.1f}")) is not None:
        context.run("set", {"show.bpm": typed, "show.tempo_factor": 1})
    imgui.same_line()
    if button("Follow the music", room(), None if signals.show_values["bpm"] else ACCENT):
        context.set("show.bpm", 0)
    width = share_of_row(3)
    for name in ("double", "halve", "resync"):
        context.button(name, width)
        imgui.same_line()
    imgui.new_line()


def _bindings(context: Context, midi: Midi) -> None:
    held = (f"{name} (in use by another program)" for name in sorted(midi.port.in_use))
    note(", ".join([*sorted(midi.port.connected), *held]) or "Waiting for a port")
    for control, target in sorted(midi.bindings.items()):
        label(control)
        if button(f"×##{control}", imgui.get_frame_height(), tooltip="Unbind it"):
            context.actions.later(midi.bind, control, None)
        imgui.same_line()
        imgui.text(legible(target))
    note(f"Press Learn, click a control, and move a knob or hit a pad. Bindings are kept in {midi.file}")


class SoundTab:
    def __init__(self, context: Context) -> None:
        self._context, self._source, self._osc_address = context, InputPicker(), _USUAL_PORT

    def draw(self) -> None:
        context, remotes, later = self._context, self._context.remotes, self._context.actions.later
        _sound(context, self._source)
        _tempo(context)
        imgui.separator_text("MIDI and OSC")
        if imgui.checkbox("Listen for OSC on", bool(remotes.osc))[0]:
            later(remotes.listen_for_osc, None if remotes.osc else self._osc_address)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        if remotes.osc:
            imgui.text_disabled(remotes.osc.status.removeprefix("OSC on "))
        else:
            self._osc_address = imgui.input_text(
                "##osc", self._osc_address, imgui.InputTextFlags_.auto_select_all
            )[1]
            imgui.set_item_tooltip(
                "A port is for this computer alone. 0.0.0.0:9000 lets in the whole network"
            )
        if imgui.checkbox("Listen to MIDI", bool(remotes.midi))[0]:
            later(remotes.listen_to_midi, None if remotes.midi else "")
        if remotes.midi:
            _bindings(context, remotes.midi)
