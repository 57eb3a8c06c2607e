"""What each OSC address does. No message can name a file."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from demofx.core.effect.inputs import Pointer
from demofx.core.effect.params import File, Image, Integer, Palette, Param, Route, Switch, finite
from demofx.core.errors import InputError, quoted
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.core.references import is_text
from demofx.studio.files.preset import parse_scene_number
from demofx.studio.live.performing.choosing import choose_effect
from demofx.studio.live.performing.editing import choose_preset
from demofx.studio.live.performing.session import Session
from demofx.studio.live.performing.transport import BUTTONS, SWITCHES, Transport
from demofx.studio.live.remote.faders import Fader, axes_of, options_of
from demofx.studio.opening.library import presets_of
from demofx.studio.show.events import POINTER_ID

_PARAM, _FADER = "/param/", "/fader/"
_SHOWS_FADERS = ("master", "crossfader")
_ON = Switch("on", False, "")


def _one_of(kind: str, values: list[Any], known: Sequence[str]) -> str:
    """Picks one of `known` by its name, or by its number from 0."""
    if len(values) == 1 and isinstance(values[0], int | float) and known:
        return known[Integer(kind, 0, "", 0, len(known) - 1).clamp(values[0])]
    if len(values) != 1 or values[0] not in known:
        raise InputError(f"{quoted(values)} is not a built-in {kind}")
    return str(values[0])


def param_at(session: Session, address: str) -> Param | None:
    with suppress(InputError):
        if address.startswith((_PARAM, _FADER)):
            return session.show.find(address.split("/")[2])[1]
    return None


def _value_for(param: Param, values: list[Any]) -> object:
    value = values[0] if len(values) == 1 else values or True
    if (
        isinstance(param, File)
        and value not in param.words
        and not (isinstance(param, Route) and is_text(value))
    ):
        raise InputError("no message can name a file")
    if isinstance(param, Image) and not is_text(value):
        return _one_of("image", values, [*options_of(param), *BUILT_IN_EFFECTS])
    if isinstance(param, Palette) and isinstance(value, int | float):
        return _one_of("palette", values, options_of(param))
    return param.clamp(value)


def _slide(session: Session, target: str, positions: list[Any]) -> None:
    """Several positions, as from an XY pad, go to the axes in turn."""
    if not 1 <= len(positions) <= max(len(axes_of(Fader(session.show, target).param)), 1):
        raise InputError("the wrong number of values")
    for axis, position in enumerate(positions):
        fader = Fader(session.show, f"{target}/{axis}" if len(positions) > 1 else target)
        session.set(
            {
                fader.address: fader.value_at(
                    float(position) if isinstance(position, bool) else finite(position)
                )
            }
        )


def carry_out(session: Session, transport: Transport, address: str, values: list[Any]) -> None:
    name = address[1:]
    is_colour = bool(values) and all(isinstance(value, str) and value.startswith("#") for value in values)
    if address.startswith(_PARAM) or (address.startswith(_FADER) and is_colour):
        target = address.split("/", 2)[2]
        session.set({target: _value_for(session.show.find(target)[1], values)})
    elif address.startswith(_FADER) or name in _SHOWS_FADERS:
        _slide(session, f"show.{name}" if name in _SHOWS_FADERS else address.removeprefix(_FADER), values)
    elif name == "pointer" and len(values) in (2, 3, 4):
        x, y, down, number = (*values, 0, 0)[:4]
        session.point(Pointer(finite(x), finite(y), _ON.clamp(down), POINTER_ID.parse(number)))
    elif name in ("scene", "prepare") and len(values) == 1:
        if values[0] != 0:  # a button's release
            transport.press_scene(name, parse_scene_number(values[0]))
    elif name == "effect":
        choose_effect(session, _one_of("effect", values, list(BUILT_IN_EFFECTS)))
    elif name == "preset":
        choose_preset(session, _one_of("preset", values, list(presets_of(session.scene.definition.effect))))
    elif name in SWITCHES and values:
        transport.turn(name, _ON.clamp(values[0]))
    elif name in (*BUTTONS, *SWITCHES):
        if not values or _ON.clamp(values[0]):
            transport.press(name)
    else:
        raise InputError("no such address, or the wrong number of values")
