"""The one table of commands. Keys, the panel's buttons, OSC, MIDI and the docs' tables all come from it."""

import time
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from demofx.core.paths import absolute
from demofx.studio.files.saving import unused
from demofx.studio.live.performing import setlist, tempo
from demofx.studio.live.performing.choosing import choose, choose_effect, choose_neighbour
from demofx.studio.live.performing.editor import Editor
from demofx.studio.live.performing.history import REDO, UNDO
from demofx.studio.live.performing.incoming import drop
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.session import Session


class Sender(Enum):
    """Where a command comes from."""

    KEY = auto()
    PANEL = auto()
    DROP = auto()
    OSC = auto()
    MIDI = auto()
    MIDI_CLOCK = auto()


class Takes(Enum):
    """What OSC and MIDI send to a command, in the docs' words."""

    PRESS = "1 or no value"
    SWITCH = "1 or 0; with no value it switches over"
    LEVEL = "0 to 1"
    SCENE = "a scene's number, from 1"
    NAME = "a built-in name, or its number from 0 as `demofx list` has them"


class Call(NamedTuple):
    """What a command works on."""

    performance: Performance
    session: Session
    editor: Editor


class Command(NamedTuple):
    name: str  # its OSC address is /NAME
    label: str  # on its button
    action: Callable[..., object]  # is given a Call, and then the arguments
    help: str = ""
    key: str = ""
    is_risky: bool = False  # whether its key needs Shift before an audience, since it would spoil a show
    takes: Takes | None = None  # None keeps it from OSC and MIDI
    state: Callable[[Call], Any] | None = None  # whether a switch is on, or where a fader stands
    is_enabled: Callable[[Call], object] = lambda _: True
    holds_director: bool = True  # whether the director gives way to it


def new_file(session: Session, extension: str) -> Path:
    effect = Path(session.scene.definition.effect).stem
    return absolute(f"{effect}-{time.strftime('%Y%m%d-%H%M%S')}{extension}")


def _record(call: Call, on: bool) -> None:
    if not on:
        call.session.end_take()
    elif not call.session.recorder:
        call.performance.window.fit_renderer()
        call.session.start_take(unused(new_file(call.session, ".jsonl")))


def _on_scene(edit: Callable[..., object]) -> Callable[..., object]:
    return lambda call, *arguments: edit(call.editor, *arguments)


def _on_slot(edit: Callable[..., object]) -> Callable[..., object]:
    return lambda call, *arguments: edit(call.session, call.editor.slot_id, *arguments)


def _fader(name: str, label: str, help: str, takes: Takes = Takes.LEVEL, key: str = "") -> Command:
    """A command that plays one of the show's own values."""
    return Command(
        name,
        label,
        lambda call, value: call.editor.set({f"show.{name}": value}),
        help,
        key,
        takes=takes,
        state=lambda call: call.session.renderer.in_force(f"show.{name}"),
    )


def _going_back(direction: str, help: str, key: str) -> Command:
    return Command(
        direction,
        direction.title(),
        lambda call: call.session.go_back(direction, call.editor.slot_id),
        help,
        key,
        is_risky=True,
        takes=Takes.PRESS,
        is_enabled=lambda call: call.editor.next_step(direction),
    )


def _of_the_beat(name: str, label: str, help: str, values: Callable[[Call], Any]) -> Command:
    return Command(name, label, lambda call: call.editor.set(values(call)), help, takes=Takes.PRESS)


_PRESS, _SWITCH = Takes.PRESS, Takes.SWITCH
_SCENES = (
    Command(
        "scene",
        "",
        lambda call, number: choose(call.session, number),
        "brings that scene on",
        takes=Takes.SCENE,
    ),
    Command(
        "previous",
        "<",
        lambda call: choose_neighbour(call.session, -1),
        "brings on the scene before",
        "Left",
        takes=_PRESS,
    ),
    Command(
        "next",
        ">",
        lambda call: choose_neighbour(call.session, 1),
        "brings on the next scene",
        "Right",
        takes=_PRESS,
    ),
    Command(
        "effect",
        "",
        lambda call, name: choose_effect(call.session, name),
        "brings that effect on",
        takes=Takes.NAME,
    ),
    Command(
        "prepare",
        "Preview",
        lambda call, number: call.performance.preview.prepare(number),
        "opens a scene off the air",
        takes=Takes.SCENE,
    ),
    Command(
        "prepare_next",
        "",
        lambda call: call.performance.preview.prepare_next(),
        "opens the next scene in the preview",
        takes=_PRESS,
    ),
    Command(
        "go",
        "Go",
        lambda call: call.performance.preview.go(),
        "puts the preview on the air",
        takes=_PRESS,
        is_enabled=lambda call: call.session.preview,
    ),
    Command(
        "close_preview",
        "Close",
        lambda call: call.performance.preview.close(),
        "goes back to the scene on the air",
        is_enabled=lambda call: call.session.preview,
    ),
    _fader("crossfader", "Crossfader", "fades the preview in by hand, as it goes to its other end"),
    _fader("master", "Master", "dims the whole picture"),
    _fader("blackout", "Blackout", "cuts the picture to black, and back", _SWITCH, "B"),
    Command(
        "auto",
        "Auto",
        lambda call, on: call.performance.turn_director(on),
        "lets the director change scenes to the music",
        "A",
        takes=_SWITCH,
        state=lambda call: call.performance.director.is_on,
        holds_director=False,
    ),
)
_EDITS = (
    _going_back(UNDO, "takes back the last edit that is in sight", "Z"),
    _going_back(REDO, "makes again what was undone", "Y"),
    Command("set", "", _on_scene(Editor.set)),
    Command(
        "preset",
        "",
        _on_scene(Editor.choose_preset),
        "puts the scene on one of its effect's presets",
        takes=Takes.NAME,
    ),
    Command("reset", "Reset", _on_scene(Editor.reset), "puts every value back as the preset has it"),
    Command("seed", "", _on_scene(Editor.reseed)),
    Command(
        "classic",
        "",
        _on_scene(Editor.switch_look),
        "switches between the classic look and HD",
        "C",
        is_risky=True,
    ),
    Command("add_layer", "", _on_scene(Editor.add_layer)),
    Command("move_layer", "", _on_scene(Editor.move_layer)),
    Command("save_preset", "", _on_scene(Editor.save_preset)),
    Command(
        "remember",
        "Remember",
        lambda call: call.performance.morph.remember(call.editor.scene),
        "keeps this look for Morph to go to",
        takes=_PRESS,
    ),
    Command(
        "morph",
        "Morph",
        lambda call, position: call.performance.morph.move(call.editor, position),
        "blends the scene into the remembered look",
        takes=Takes.LEVEL,
        state=lambda call: call.performance.morph.position(call.editor),
        is_enabled=lambda call: call.performance.morph.goal_for(call.editor.scene),
    ),
    Command("open", "", lambda call, path: drop(call.performance, path), holds_director=False),
    Command("add_scene", "", lambda call, source: setlist.add(call.session, source)),
    Command("duplicate", "Duplicate", _on_slot(setlist.duplicate)),
    Command("remove", "Remove", _on_slot(setlist.remove)),
    Command("rename", "", _on_slot(setlist.rename)),
    Command("move", "", _on_slot(setlist.move)),
    Command("start_time", "", _on_slot(setlist.set_time)),
    Command("entrance", "", _on_slot(setlist.set_entrance)),
    Command(
        "save_show",
        "",
        lambda call, path, collects: call.performance.saver.save(
            path, collects, not call.performance.jukebox
        ),
        holds_director=False,
    ),
)
_TIME_AND_SOUND = (
    Command(
        "pause",
        "Pause",
        lambda call, on: setattr(call.session, "paused", on),
        "stops time, and starts it again",
        "Space",
        True,
        _SWITCH,
        lambda call: call.session.paused,
        holds_director=False,
    ),
    Command(
        "step",
        "Step",
        lambda call: call.session.step(),
        "moves on by one frame",
        "Full stop",
        True,
        _PRESS,
        holds_director=False,
    ),
    Command(
        "restart",
        "Restart",
        lambda call: call.session.restart(),
        "goes back to time 0, and keeps the edits",
        "R",
        True,
        _PRESS,
        holds_director=False,
    ),
    Command(
        "record",
        "Record",
        _record,
        "starts or stops a take of all that you do",
        "T",
        True,
        _SWITCH,
        lambda call: call.session.recorder,
        holds_director=False,
    ),
    Command("seek", "", lambda call, *place: call.session.seek(*place), holds_director=False),
    Command("music", "", lambda call, music: call.performance.play(music), holds_director=False),
    Command(
        "next_track",
        "Next",
        lambda call: call.performance.jukebox.skip(1),
        "plays the playlist's next track",
        "Down",
        True,
        _PRESS,
        is_enabled=lambda call: call.performance.jukebox,
        holds_director=False,
    ),
    Command(
        "previous_track",
        "Previous",
        lambda call: call.performance.jukebox.skip(-1),
        "plays the track before",
        "Up",
        True,
        _PRESS,
        holds_director=False,
    ),
    Command("track", "", lambda call, step: call.performance.jukebox.skip(step), holds_director=False),
    Command(
        "shuffle",
        "Shuffle",
        lambda call, on: setattr(call.performance.jukebox, "is_shuffled", on),
        "plays the tracks in any order",
        takes=_SWITCH,
        state=lambda call: call.performance.jukebox.is_shuffled,
        holds_director=False,
    ),
    _of_the_beat(
        "tap",
        "Tap",
        "moves the beat onto the tap; more taps set the tempo",
        lambda call: call.performance.tapper.tap(time.perf_counter(), call.session.air.player.beat),
    ),
    _of_the_beat(
        "double",
        "× 2",
        "counts the beat twice as fast",
        lambda call: tempo.multiplied(call.session.signals, 2),
    ),
    _of_the_beat(
        "halve",
        "÷ 2",
        "counts the beat half as fast",
        lambda call: tempo.multiplied(call.session.signals, 0.5),
    ),
    _of_the_beat(
        "resync",
        "Resync",
        "makes this moment the first beat of a bar",
        lambda call: tempo.resynced(call.session.air.player.beat),
    ),
)
_WINDOW = (
    Command(
        "panel",
        "",
        lambda call, on: setattr(call.performance.window, "panel_shown", on),
        "shows or hides the panel",
        "Tab",
        state=lambda call: call.performance.window.panel_shown,
        holds_director=False,
    ),
    Command(
        "fullscreen",
        "",
        lambda call: call.performance.window.toggle_fullscreen(),
        "goes into fullscreen, or out of it",
        "F",
        holds_director=False,
    ),
    Command(
        "screenshot",
        "",
        lambda call: call.performance.window.screenshot(),
        "saves the picture in the working folder",
        "S",
        holds_director=False,
    ),
    Command(
        "projector",
        "",
        lambda call: call.performance.window.toggle_projector(),
        "opens or closes the projector",
        "P",
        True,
        holds_director=False,
    ),
    Command(
        "quit",
        "",
        lambda call: call.performance.window.escape(),
        "leaves fullscreen, or else quits",
        "Esc",
        True,
        holds_director=False,
    ),
)
COMMANDS = {command.name: command for command in (*_SCENES, *_EDITS, *_TIME_AND_SOUND, *_WINDOW)}
KEYS = {command.key: command for command in COMMANDS.values() if command.key}
REMOTE = {name: command for name, command in COMMANDS.items() if command.takes}


def call_for(performance: Performance, name: str, sender: Sender, slot_id: int | None = None) -> Call:
    """A command works on the scene that is shown. Knobs and faders stay with the one on the air."""
    if slot_id:
        editor = Editor(performance.session, slot_id)
    elif sender in (Sender.OSC, Sender.MIDI, Sender.MIDI_CLOCK) and name not in (UNDO, REDO):
        editor = performance.on_air
    else:
        editor = performance.edited
    return Call(performance, performance.session, editor)


def run(
    performance: Performance,
    name: str,
    *arguments: object,
    sender: Sender = Sender.PANEL,
    slot_id: int | None = None,
) -> None:
    """Runs a command. A switch that is given no value goes to its other state."""
    command, call = COMMANDS[name], call_for(performance, name, sender, slot_id)
    if command.state and not arguments:
        arguments = (not command.state(call),)
    command.action(call, *arguments)
    if command.holds_director and sender is not Sender.MIDI_CLOCK:
        performance.director.give_way()
        performance.is_inviting = False
