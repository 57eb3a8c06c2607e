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
from demofx.studio.show.show_params import PREFIX


class Sender(Enum):
    """Where a command comes from."""

    KEY = auto()
    PANEL = auto()
    DROP = auto()
    OSC = auto()
    MIDI = auto()


class Takes(Enum):
    """What OSC and MIDI send to a command, in the docs' words."""

    PRESS = "1 or no value"
    SWITCH = "1 or 0; with no value it toggles"
    LEVEL = "0 to 1"
    SCENE = "a scene's number, from 1"
    NAME = "a built-in one's name, or its place among them, from 0"


class Call(NamedTuple):
    """What a command works on."""

    performance: Performance
    session: Session
    editor: Editor


class Command(NamedTuple):
    name: str  # its OSC address is /NAME
    label: str  # on its button
    key: str
    takes: Takes | None  # None keeps it from OSC and MIDI
    help: str
    action: Callable[..., object]  # is given a Call, and then the arguments
    is_risky: bool = False  # whether its key needs Shift before an audience, since it would spoil a show
    state: Callable[[Call], Any] | None = None  # whether a switch is on, or where a fader stands
    is_enabled: Callable[[Call], object] = lambda _: True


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


def _of_the_panel(name: str, action: Callable[..., object]) -> Command:
    """A command that only the panel or a drop can give its arguments."""
    return Command(name, "", "", None, "", action)


def _of_the_show(name: str, key: str, takes: Takes, help: str) -> Command:
    """A command that plays one of the show's own values."""

    def play(call: Call, value: object) -> None:
        call.editor.set({PREFIX + name: value})

    return Command(
        name, name.title(), key, takes, help, play, state=lambda call: call.editor.value_of(PREFIX + name)[0]
    )


def _tap(call: Call) -> None:
    call.editor.set(call.performance.tapper.tap(time.perf_counter(), call.session.air.player.beat))


PRESS, SWITCH, LEVEL, SCENE, NAME = Takes
# Each has its name, label, key, what it takes and its help on one line, and what it does on the next.
# fmt: off
_BY_HAND = (  # the director gives way to these
    Command("scene", "", "", SCENE, "brings that scene on",
            lambda call, number: choose(call.session, number)),
    Command("previous", "<", "Left", PRESS, "brings on the previous scene",
            lambda call: choose_neighbour(call.session, -1)),
    Command("next", ">", "Right", PRESS, "brings on the next scene",
            lambda call: choose_neighbour(call.session, 1)),
    Command("effect", "", "", NAME, "brings that effect on",
            lambda call, name: choose_effect(call.session, name)),
    Command("prepare", "Preview", "", SCENE, "opens that scene in the preview",
            lambda call, number: call.performance.preview.prepare(number)),
    Command("prepare_next", "", "", PRESS, "opens the next scene in the preview",
            lambda call: call.performance.preview.prepare_next()),
    Command("go", "Go", "", PRESS, "brings on the scene in the preview",
            lambda call: call.performance.preview.go(), is_enabled=lambda call: call.session.preview),
    Command("close_preview", "Close", "", None, "goes back to the scene on the air",
            lambda call: call.performance.preview.close(), is_enabled=lambda call: call.session.preview),
    _of_the_show("crossfader", "", LEVEL, "fades to the scene in the preview as you move it to the far end"),
    _of_the_show("master", "", LEVEL, "dims the whole picture"),
    _of_the_show("blackout", "B", SWITCH, "cuts the picture to black, and back"),
    Command(UNDO, "Undo", "Z", PRESS, "undoes the last edit of this scene or of the set",
            lambda call: call.session.go_back(UNDO, call.editor.slot_id),
            is_risky=True, is_enabled=lambda call: call.editor.next_step(UNDO)),
    Command(REDO, "Redo", "Y", PRESS, "redoes the edit that was last undone",
            lambda call: call.session.go_back(REDO, call.editor.slot_id),
            is_risky=True, is_enabled=lambda call: call.editor.next_step(REDO)),
    Command("preset", "", "", NAME, "loads one of the effect's presets into the scene",
            _on_scene(Editor.choose_preset)),
    Command("reset", "Reset", "", None, "puts every value back as the preset has it",
            _on_scene(Editor.reset)),
    Command("classic", "", "C", None, "switches between the classic look and HD",
            _on_scene(Editor.switch_look), is_risky=True),
    Command("remember", "Remember", "", PRESS, "remembers the present values for Morph",
            lambda call: call.performance.morph.remember(call.editor.scene)),
    Command("morph", "Morph", "", LEVEL, "blends the scene towards the remembered values",
            lambda call, position: call.performance.morph.move(call.editor, position),
            state=lambda call: call.performance.morph.position(call.editor),
            is_enabled=lambda call: call.performance.morph.goal_for(call.editor.scene)),
    Command("tap", "Tap", "", PRESS, "puts a beat at this moment; more taps set the tempo", _tap),
    Command("double", "× 2", "", PRESS, "counts the beat twice as fast",
            lambda call: call.editor.set(tempo.multiplied(call.session.signals, 2))),
    Command("halve", "÷ 2", "", PRESS, "counts the beat half as fast",
            lambda call: call.editor.set(tempo.multiplied(call.session.signals, 0.5))),
    Command("resync", "Resync", "", PRESS, "makes this moment the first beat of a bar",
            lambda call: call.editor.set(tempo.resynced(call.session.air.player.beat))),
    _of_the_panel("set", _on_scene(Editor.set)),
    _of_the_panel("seed", _on_scene(Editor.reseed)),
    _of_the_panel("add_layer", _on_scene(Editor.add_layer)),
    _of_the_panel("move_layer", _on_scene(Editor.move_layer)),
    _of_the_panel("save_preset", _on_scene(Editor.save_preset)),
    _of_the_panel("add_scene", lambda call, source: setlist.add(call.session, source)),
    _of_the_panel("duplicate", _on_slot(setlist.duplicate)),
    _of_the_panel("remove", _on_slot(setlist.remove)),
    _of_the_panel("rename", _on_slot(setlist.rename)),
    _of_the_panel("move", _on_slot(setlist.move)),
    _of_the_panel("start_time", _on_slot(setlist.set_time)),
    _of_the_panel("entrance", _on_slot(setlist.set_entrance)),
)
_OTHERS = (
    Command("auto", "Auto", "A", SWITCH, "turns the director on or off; it picks scenes to suit the music",
            lambda call, on: call.performance.turn_director(on),
            state=lambda call: call.performance.director.is_on),
    Command("pause", "Pause", "Space", SWITCH, "pauses or resumes",
            lambda call, on: setattr(call.session, "paused", on),
            is_risky=True, state=lambda call: call.session.paused),
    Command("step", "Step", "Full stop", PRESS, "moves on by one frame",
            lambda call: call.session.step(), is_risky=True),
    Command("restart", "Restart", "R", PRESS, "goes back to the start, and keeps the edits",
            lambda call: call.session.restart(), is_risky=True),
    Command("record", "Record", "T", SWITCH, "starts or stops recording a take",
            _record, is_risky=True, state=lambda call: call.session.recorder),
    Command("next_track", "Next track", "Down", PRESS, "skips to the next track of the playlist",
            lambda call: call.performance.jukebox.skip(1),
            is_risky=True, is_enabled=lambda call: call.performance.jukebox),
    Command("previous_track", "Previous", "Up", PRESS, "goes back to the previous track",
            lambda call: call.performance.jukebox.skip(-1), is_risky=True),
    Command("shuffle", "Shuffle", "", SWITCH, "plays the tracks in a random order",
            lambda call, on: setattr(call.performance.jukebox, "is_shuffled", on),
            state=lambda call: call.performance.jukebox.is_shuffled),
    Command("panel", "", "Tab", None, "shows or hides the panel",
            lambda call, on: setattr(call.performance.window, "panel_shown", on),
            state=lambda call: call.performance.window.panel_shown),
    Command("fullscreen", "", "F", None, "goes into fullscreen, or out of it",
            lambda call: call.performance.window.toggle_fullscreen()),
    Command("screenshot", "", "S", None, "saves a screenshot in the working folder",
            lambda call: call.performance.window.screenshot()),
    Command("projector", "", "P", None, "opens or closes the projector",
            lambda call: call.performance.window.toggle_projector(), is_risky=True),
    Command("quit", "", "Esc", None, "leaves fullscreen, or closes the preview, or else quits",
            lambda call: call.performance.window.escape(), is_risky=True),
    _of_the_panel("open", lambda call, path: drop(call.performance, path)),
    _of_the_panel("music", lambda call, music: call.performance.play(music)),
    _of_the_panel("track", lambda call, ahead: call.performance.jukebox.skip(ahead)),
    _of_the_panel("seek", lambda call, time, is_timed: call.session.seek(time, is_timed)),
    _of_the_panel("save_show", lambda call, path, collects: call.performance.save_show(path, collects)),
)
# fmt: on
COMMANDS = {command.name: command for command in (*_BY_HAND, *_OTHERS)}
KEYS = {command.key: command for command in COMMANDS.values() if command.key}
REMOTE = {name: command for name, command in COMMANDS.items() if command.takes}


def call_for(performance: Performance, name: str, sender: Sender, slot_id: int | None = None) -> Call:
    """A command works on the scene that is shown. Knobs and faders stay with the one on the air."""
    if slot_id:
        editor = Editor(performance.session, slot_id)
    elif sender in (Sender.OSC, Sender.MIDI) and name not in (UNDO, REDO):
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
    # Another program may send its tempo all night, and that must not hold the director back.
    is_a_clock = any(isinstance(one, dict) and one.keys() <= {"show.bpm", "show.beat"} for one in arguments)
    if command in _BY_HAND and not is_a_clock:
        performance.director.give_way()
        performance.is_inviting = False
