"""What each OSC address does. No message can name a file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from demofx.core.effect.inputs import Pointer
from demofx.core.effect.params import (
    File,
    Image,
    Integer,
    Number,
    Palette,
    Param,
    Route,
    Switch,
    Values,
    finite,
)
from demofx.core.errors import InputError, quoted
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.core.references import is_text, tag_named
from demofx.studio.files.preset import parse_scene_number
from demofx.studio.live.performing.commands import REMOTE, Command, Sender, Takes, run
from demofx.studio.live.performing.performance import Performance
from demofx.studio.live.performing.session import Session
from demofx.studio.opening.library import presets_of
from demofx.studio.show.events import POINTER_ID
from demofx.studio.show.faders import Fader, axes_of, options_of
from demofx.studio.show.show import Show

_PARAM, _FADER = "/param/", "/fader/"
SCENE_BUTTON = re.compile(r"/(scene|prepare)/([0-9]{1,4})")  # as a MIDI binding is written
_LEVEL = Number("level", 0, "", 0, 1)
_ON = Switch("on", False, "")


def _one_of(kind: str, values: list[Any], known: Sequence[str]) -> str:
    """Picks one of `known` by its name, or by its number from 0."""
    if len(values) == 1 and isinstance(values[0], int | float) and known:
        return known[Integer(kind, 0, "", 0, len(known) - 1).clamp(values[0])]
    if len(values) != 1 or values[0] not in known:
        raise InputError(f"{quoted(values[0] if len(values) == 1 else values)} is not a built-in {kind}")
    return str(values[0])


def param_at(session: Session, address: str) -> Param | None:
    with suppress(InputError):
        if address.startswith((_PARAM, _FADER)):
            return session.air.show.find(address.split("/")[2])[1]
    return None


def _value_for(param: Param, values: list[Any]) -> object:
    value = values[0] if len(values) == 1 else values or True
    if (
        isinstance(param, File)
        and value not in param.words
        and not (isinstance(param, Route) and is_text(value))
    ):
        raise InputError("no message can name a file")
    if isinstance(param, Palette) and param.names_a_file(value):
        raise InputError("no message can name a file")
    if isinstance(param, Image) and not (is_text(value) or tag_named(value)):
        return _one_of("image", values, [*options_of(param), *BUILT_IN_EFFECTS])
    if isinstance(param, Palette) and isinstance(value, int | float):
        return _one_of("palette", values, options_of(param))
    return param.clamp(value)


def _slid(show: Show, target: str, positions: list[Any]) -> Values:
    """Several positions, as from an XY pad, go to the axes in turn."""
    if not 1 <= len(positions) <= max(len(axes_of(Fader(show, target).param)), 1):
        raise InputError("the wrong number of values")
    values: Values = {}
    for axis, position in enumerate(positions):
        fader = Fader(
            show, f"{target}/{axis}" if len(positions) > 1 else target, values.get if values else None
        )
        values = {fader.address: fader.value_at(_level(position))}
    return values


def _level(value: object) -> float:
    return _LEVEL.clamp(float(value) if isinstance(value, bool) else finite(value))


def _arguments_for(command: Command, values: list[Any], show: Show) -> list[object] | None:
    """None is for a button's release, which does nothing."""
    match command.takes, values:
        case Takes.PRESS, _:
            return [] if not values or _ON.clamp(values[0]) else None
        case Takes.SWITCH, _:
            return [_ON.clamp(value) for value in values[:1]]
        case Takes.LEVEL, [level]:
            return [_level(level)]
        case Takes.SCENE, [number]:
            return None if number == 0 else [parse_scene_number(number)]
        case Takes.NAME, _:
            known = BUILT_IN_EFFECTS if command.name == "effect" else presets_of(show.scene.definition.effect)
            return [_one_of(command.name, values, list(known))]
    raise InputError("the wrong number of values")


def carry_out(performance: Performance, address: str, values: list[Any]) -> None:
    show, target = performance.on_air.show, address.split("/", 2)[-1]
    is_colour = bool(values) and all(isinstance(value, str) and value.startswith("#") for value in values)
    if address.startswith(_PARAM) or (address.startswith(_FADER) and is_colour):
        run(performance, "set", {target: _value_for(show.find(target)[1], values)}, sender=Sender.OSC)
    elif address.startswith(_FADER):
        run(performance, "set", _slid(show, target, values), sender=Sender.OSC)
    elif address == "/pointer" and len(values) in (2, 3, 4):
        x, y, down, number = (*values, 0, 0)[:4]
        performance.session.point(Pointer(finite(x), finite(y), _ON.clamp(down), POINTER_ID.parse(number)))
    elif button := SCENE_BUTTON.fullmatch(address):
        if not values or _ON.clamp(values[0]):
            run(performance, button[1], int(button[2]), sender=Sender.OSC)
    elif not (command := REMOTE.get(address[1:])):
        raise InputError("no such address, or the wrong number of values")
    elif (arguments := _arguments_for(command, values, show)) is not None:
        run(performance, command.name, *arguments, sender=Sender.OSC)
