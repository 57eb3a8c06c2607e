"""A MIDI controller: what its knobs and pads are bound to, and what they do."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import typer

from demofx.core.desk import PREFIX
from demofx.core.errors import DemofxError, InputError, located, log, quoted
from demofx.core.params import Switch, Trigger, Values
from demofx.files.toml import read_toml, write_toml
from demofx.live.faders import Fader
from demofx.live.midi_port import MidiMessage, MidiPort
from demofx.live.session import Session
from demofx.live.tempo import ClockFollower
from demofx.live.transport import BUTTONS, SWITCHES, Transport

_CONTROL = re.compile(r"(cc|note)(\d{1,2}|1[01]\d|12[0-7])")
_SCENE = re.compile(r"/scene/([0-9]{1,4})")
_NEAR = 2 / 127  # a knob this close to a value takes it over


def read_bindings(path: Path) -> dict[str, str]:
    """From "cc7" or "note60" to an address, a button such as "/tap", or "/scene/3"."""
    if not path.exists():
        return {}
    table = read_toml(path)
    with located(path):
        for control, target in table.items():
            if not _CONTROL.fullmatch(control) or not isinstance(target, str):
                raise InputError(
                    f'{quoted(control)} is not a binding such as cc7 = "speed" or note60 = "/tap"'
                )
    return table


class _Earlier(NamedTuple):
    """A value as it was before a pad took it."""

    scene: object  # its identity; None for the show's own values
    address: str
    setting: object


def bindings_file() -> Path:
    return Path(typer.get_app_dir("demofx"), "midi.toml")


class Midi:
    def __init__(
        self, port: MidiPort, file: Path, session: Session, transport: Transport, follows_clock: bool
    ) -> None:
        self.port, self.file, self.bindings = port, file, read_bindings(file)
        self.learning: str | None = None  # the target that the next knob or pad will be bound to
        self._session, self._transport = session, transport
        self._follower = ClockFollower() if follows_clock else None
        self._positions: dict[str, float] = {}  # where each control last was
        self._set: dict[str, object] = {}  # the value that each last gave; while that stands, it has hold
        self._releases: list[MidiMessage] = []
        self._before_note: dict[str, _Earlier] = {}  # by the note that is held
        self._to_give_back: list[_Earlier] = []  # each waits for its scene to be on

    def bind(self, control: str, target: str | None) -> None:
        others = {known: one for known, one in self.bindings.items() if known != control}
        self.bindings = others | ({control: target} if target else {})
        self._set.pop(control, None)
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DemofxError(f"cannot write {self.file}: {error.strerror}") from None
        write_toml(self.file, self.bindings)

    def deliver(self) -> bool:
        """Carries out what has arrived, and tells whether anything had.

        A note's release waits for the next frame, or its press might never be seen.
        """
        self._give_back()
        arrived, self._releases = [*self._releases, *self.port.receive()], []
        levels: Values = {}
        turned: dict[str, float] = {}  # of a knob's many messages only the last matters
        for message in arrived:
            control = f"{message.kind}{message.number}"
            if message.kind == "note" and not message.value and levels.get(f"show.{control}"):
                self._releases.append(message)
                continue
            levels[f"show.{control}"] = message.value
            if message.kind == "cc" and not self._is_a_button(control):
                turned[control] = message.value
            else:
                self._attempt(control, message.value)
        for control, position in turned.items():
            self._attempt(control, position)
        player = self._session.renderer.player
        if self._follower and not self._session.paused and (clock := self.port.clock()):
            levels |= self._follower.follow(*clock, player.signals, player.time)
        if levels:
            self._session.set(levels)
        return bool(arrived)

    def _is_a_button(self, control: str) -> bool:
        target = self.bindings.get(control, "")
        with suppress(InputError):
            return target.startswith("/") or isinstance(self._session.show.find(target)[1], Trigger)
        return False

    def _attempt(self, control: str, position: float) -> None:
        before, self._positions[control] = self._positions.get(control), position
        try:
            if self.learning and (position or control.startswith("cc")):
                target, self.learning = self.learning, None
                self.bind(control, target)
                log.info(f"Bound {control} to {target}")
            elif control in self.bindings:
                self._carry_out(control, self.bindings[control], position, before)
        except DemofxError as error:
            log.error(error)

    def _carry_out(self, control: str, target: str, position: float, before: float | None) -> None:
        is_note = control.startswith("note")
        is_pressed = position > 0 if is_note else position >= 0.5 > (before or 0)
        if target.startswith("/"):
            if is_pressed:
                self._press(target)
            return
        if is_note and not position:
            self._to_give_back += [self._before_note.pop(control)] if control in self._before_note else []
            self._give_back()
            return
        try:
            fader = Fader(self._session.show, target)
        except InputError:  # it is a value of some other scene
            return
        if isinstance(fader.param, Trigger) or (isinstance(fader.param, Switch) and is_note):
            if is_pressed:
                self._session.set({fader.address: not fader.value})
        elif is_note or self._has_hold(control, fader, position, before):
            if is_note:
                scene = None if target.startswith(PREFIX) else self._session.scene.identity
                self._before_note.setdefault(control, _Earlier(scene, fader.address, fader.setting))
            self._session.set({fader.address: fader.value_at(position)})
            self._set[control] = Fader(self._session.show, target).position

    def _give_back(self) -> None:
        for earlier in [
            one for one in self._to_give_back if one.scene in (None, self._session.scene.identity)
        ]:
            self._to_give_back.remove(earlier)
            with suppress(InputError):  # its layer has gone meanwhile
                self._session.set({earlier.address: earlier.setting})

    def _has_hold(self, control: str, fader: Fader, position: float, before: float | None) -> bool:
        """A knob does nothing until it has come to where the value is."""
        if (now := fader.position) is None or self._set.get(control) == now:
            return True
        low, high = sorted((position, position if before is None else before))
        return low - _NEAR <= now <= high + _NEAR

    def _press(self, target: str) -> None:
        if scene := _SCENE.fullmatch(target):
            self._session.choose(int(scene[1]))
        elif target[1:] in (*BUTTONS, *SWITCHES):
            self._transport.press(target[1:])
        else:
            raise InputError(f"{self.file}: there is no button {quoted(target)}")
