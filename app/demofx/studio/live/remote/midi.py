"""A MIDI controller: what its knobs and pads are bound to, and what they do."""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from demofx.core.effect.params import Switch, Trigger, Values
from demofx.core.errors import DemofxError, InputError, located, log, quoted, unknown
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.core.toml import read_toml
from demofx.studio.files.toml_file import TomlFile, put, remove
from demofx.studio.live.performing.commands import REMOTE, Command, Sender, Takes, call_for, run
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.tempo import ClockFollower
from demofx.studio.live.remote.midi_port import MidiMessage, MidiPort
from demofx.studio.live.user_folders import config_folder
from demofx.studio.opening.library import LIBRARY, looks_of
from demofx.studio.show.faders import Fader

# A button is a CC that sends 127 and then 0, and works as a pad does.
_CONTROL = re.compile(r"(ch([1-9]|1[0-6])_)?(cc|note|button)(\d{1,2}|1[01]\d|12[0-7])")
_COMMAND = re.compile(r"/(\w+)(?:/([0-9]{1,4}))?")  # with a scene's number, if it takes one
_NEAR = 2 / 127  # a knob this close to a value takes it over
_LONGEST_PRESS = 1.0  # seconds; while it is learnt, a CC that is back at 0 by then is a button


def read_bindings(path: Path) -> dict[str, str]:
    """Reads bindings, from a control such as "cc7" to an address, or to a button such as "/tap" or
    "/scene/3".
    """
    if not path.exists():
        return {}
    table = read_toml(path)
    with located(path):
        for control, target in table.items():
            if not _CONTROL.fullmatch(control) or not isinstance(target, str):
                raise InputError(
                    f'{quoted(control)} is not a binding such as cc7 = "speed" or ch2_note60 = "/tap"'
                )
    return table


def _names_of(message: MidiMessage) -> list[str]:
    """Every name that the message's control may be bound under. The first that is bound counts."""
    kinds = ("cc", "button") if message.kind == "cc" else ("note",)
    return [f"{channel}{kind}{message.number}" for channel in (f"ch{message.channel}_", "") for kind in kinds]


def _is_a_pad(control: str) -> bool:
    return "cc" not in control


def _command_of(target: str) -> tuple[Command, list[int]]:
    """The command that a target such as "/tap" or "/scene/3" names, and its arguments."""
    found, bindable = (
        _COMMAND.fullmatch(target),
        [name for name in REMOTE if REMOTE[name].takes is not Takes.NAME],
    )
    if not found or found[1] not in bindable or bool(found[2]) != (REMOTE[found[1]].takes is Takes.SCENE):
        raise unknown(
            "button", target, [f"/{name}" + "/1" * (REMOTE[name].takes is Takes.SCENE) for name in bindable]
        )
    return REMOTE[found[1]], [int(found[2])] if found[2] else []


class _Earlier(NamedTuple):
    """A value as it was before a pad took it."""

    slot_id: int
    address: str
    setting: object


def bindings_file() -> Path:
    return config_folder() / "midi.toml"


class Midi:
    def __init__(self, port: MidiPort, file: Path, performance: Performance, follows_clock: bool) -> None:
        self.port, self.file, self.bindings = port, file, read_bindings(file)
        self.learning: str | None = None  # the target that the next knob or pad will be bound to
        self._performance, self._session = performance, performance.session
        self._run = partial(run, performance, sender=Sender.MIDI)
        self._follower = ClockFollower() if follows_clock else None
        self._positions: dict[str, float] = {}  # where each control last was
        self._set: dict[str, object] = {}  # the value that each last gave; while that stands, it has hold
        self._maybe_buttons: dict[str, float] = {}  # the CC just learnt at 127, and until when a 0 counts
        self._releases: list[MidiMessage] = []
        self._before_pad: dict[str, _Earlier] = {}  # by the pad that is held
        self._checked: set[tuple[str, str]] = set()  # the bindings that have been looked into
        for control in self.bindings:
            self._tell_of_fault(control)
        self._checked.clear()  # each is told of once more when it is moved, which is when one wonders

    def bind(self, control: str, target: str | None, in_place_of: Collection[str] = ()) -> None:
        others = {known: bound for known, bound in self.bindings.items() if known not in in_place_of}
        self.bindings = {known: bound for known, bound in (others | {control: target}).items() if bound}
        self._set.pop(control, None)
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DemofxError(f"cannot write {self.file}: {error.strerror}") from None
        document = TomlFile(self.file)
        for gone in document.root.keys() & {control, *in_place_of} - self.bindings.keys():
            remove(document.root, gone)
        for known, bound in self.bindings.items():
            put(document.root, known, bound)
        document.save()

    def _fault_of(self, target: str) -> str | None:
        """Why no scene that is open has a place for it, nor any built-in effect of the set."""
        if target.startswith("/"):
            try:
                _command_of(target)
            except InputError as error:
                return str(error)
            return None
        show, slots, faults = self._session.show, self._session.document.slots, []
        built_in = (
            LIBRARY.open_effect(effect, look)
            for effect in {slot.source or "" for slot in slots} & {*BUILT_IN_EFFECTS}
            for look in looks_of(effect)
        )
        for scene in chain([show.scene], show.scenes.values(), built_in):
            try:
                Fader(show.with_scene(scene), target)
            except InputError as error:
                faults.append(str(error))
            else:
                return None
        return faults[0]

    def _tell_of_fault(self, control: str) -> None:
        if (binding := (control, self.bindings[control])) not in self._checked:
            self._checked.add(binding)
            if fault := self._fault_of(binding[1]):
                log.warning(
                    f"{control} is bound to nothing here: {fault}. Learn it again, or mend {self.file}"
                )

    def deliver(self) -> bool:
        """Carries out what has arrived, and tells whether anything had.

        A pad's release waits for the next frame, or its press might never be seen.
        """
        arrived, self._releases = [*self._releases, *self.port.receive()], []
        levels: Values = {}
        turned: dict[str, float] = {}  # of a knob's many messages only the last matters
        pressed: set[str] = set()
        for message in arrived:
            names = _names_of(message)
            control = next((name for name in names if name in self.bindings), names[0])
            if _is_a_pad(control) and not message.value and control in pressed:
                self._releases.append(message)
                continue
            levels[f"show.{message.kind}{message.number}"] = message.value
            pressed |= {control} if message.value else set()
            if self._learn(message):
                continue
            if _is_a_pad(control) or self._presses_something(control):
                self._attempt(control, message.value)
            else:
                turned[control] = message.value
        for control, position in turned.items():
            self._attempt(control, position)
        if self._follower and not self._session.paused and (clock := self.port.clock()):
            beats, bpm = clock
            beats -= self._session.delay / 1000 * bpm / 60
            if steering := self._follower.follow(
                beats, bpm, self._session.signals, self._session.renderer.time
            ):
                self._run("set", steering)
        if levels:  # for formulas; the director gives way only to what the controls are bound to
            self._performance.on_air.set(levels)
        return bool(arrived)

    def _presses_something(self, control: str) -> bool:
        target = self.bindings.get(control, "")
        with suppress(InputError):
            if target.startswith("/"):
                return _command_of(target)[0].takes is not Takes.LEVEL
            return isinstance(self._session.show.find(target)[1], Trigger)
        return False

    def _learn(self, message: MidiMessage) -> bool:
        """Whether the message went to make a binding."""
        names, now = _names_of(message), time.perf_counter()
        on_channel = names[: len(names) // 2]
        if self.learning and (message.value or message.kind == "cc"):
            control, target, self.learning = on_channel[0], self.learning, None
            self._maybe_buttons = {control: now + _LONGEST_PRESS} if message.value == 1 else {}
        elif now < self._maybe_buttons.pop(on_channel[0], 0) and not message.value and message.kind == "cc":
            control, target = on_channel[1], self.bindings.get(on_channel[0], "")
        else:
            return False
        self._positions[control] = message.value
        try:
            self.bind(control, target, in_place_of=on_channel)
            log.info(f"Bound {control} to {target}", extra={"topic": "learnt"})
        except DemofxError as error:
            log.error(error)
        return True

    def _attempt(self, control: str, position: float) -> None:
        before, self._positions[control] = self._positions.get(control), position
        try:
            if control in self.bindings:
                self._carry_out(control, self.bindings[control], position, before)
        except DemofxError as error:
            log.error(error)

    def _carry_out(self, control: str, target: str, position: float, before: float | None) -> None:
        is_pad = _is_a_pad(control)
        is_pressed = position > 0 if is_pad else position >= 0.5 > (before or 0)
        if target.startswith("/"):
            with located(self.file):
                command, arguments = _command_of(target)
            if command.takes is Takes.LEVEL and command.state:
                call = call_for(self._performance, command.name, Sender.MIDI)
                if is_pad or self._has_hold(control, command.state(call), position, before):
                    self._run(command.name, round(position, 4))
                    self._set[control] = command.state(call)
            elif is_pressed:
                self._run(command.name, *arguments)
            return
        if is_pad and not position:
            if earlier := self._before_pad.pop(control, None):
                with suppress(InputError):  # its layer or its scene has gone meanwhile
                    self._run("set", {earlier.address: earlier.setting}, slot_id=earlier.slot_id)
            return
        try:
            fader = self._fader(target)
        except InputError:  # it may be a value of some other scene
            self._tell_of_fault(control)
            return
        if isinstance(fader.param, Trigger) or (isinstance(fader.param, Switch) and is_pad):
            if is_pressed:
                self._run("set", {fader.address: not fader.value})
        elif is_pad or self._has_hold(control, fader.position, position, before):
            if is_pad:
                self._before_pad.setdefault(
                    control, _Earlier(self._session.on_air.id, fader.address, fader.setting)
                )
            self._run("set", {fader.address: fader.value_at(position)})
            self._set[control] = self._fader(target).position

    def _fader(self, target: str) -> Fader:
        editor = self._performance.on_air
        return Fader(editor.show, target, lambda address: editor.value_of(address)[0])

    def _has_hold(self, control: str, now: float | None, position: float, before: float | None) -> bool:
        """A knob does nothing until it has come to where the value is `now`."""
        if now is None or self._set.get(control) == now:
            return True
        low, high = sorted((position, position if before is None else before))
        return low - _NEAR <= now <= high + _NEAR
