"""A value has a base, which keys may move, and perhaps a formula on top. This is how each is set."""

from contextlib import suppress
from typing import Any, NamedTuple

from demofx.core.errors import InputError
from demofx.core.formula import Formula, parse_formula
from demofx.core.keyframes import Keyframes, parse_keyframes
from demofx.core.params import Number, Param, Trigger

NO_FORMULA = "value"


class Setting(NamedTuple):
    """What an event carries when a plain value will not do. Whatever is None stays as it is."""

    base: Any = None
    keys: Any = None
    formula: Any = None  # its text


class Motion(NamedTuple):
    """What moves a value."""

    keys: Keyframes = ()
    formula: Formula | None = None


STILL = Motion()


def as_setting(param: Param, value: object) -> Setting:
    """For a number, text that is not one is a formula."""
    if isinstance(value, Setting):
        return value
    if isinstance(param, Number) and isinstance(value, str):
        with suppress(ValueError):
            return Setting(float(value))
        return Setting(formula=value)
    if value is None:
        raise InputError("it has no value")
    return Setting(value)


def applied(param: Param, setting: Setting, base: Any, motion: Motion) -> tuple[Any, Motion]:
    """A new base takes over from keys, and from a formula that would ignore it."""
    keys, formula = motion
    if setting.base is not None:
        base, keys = param.parse(setting.base), ()
        formula = formula if formula and "value" in formula.words else None
    if setting.keys is not None and (keys := parse_keyframes(param, setting.keys)):
        base = base if setting.base is not None or isinstance(param, Trigger) else keys[0].value
    if setting.formula is not None:
        if not isinstance(param, Number):
            raise InputError(f"a formula drives a number, and this is a {param.kind}; move it with keys")
        formula = parse_formula(str(setting.formula))
        formula = None if formula.text == NO_FORMULA else formula
    return base, Motion(keys, formula)


def whole(param: Param, base: Any, motion: Motion) -> Setting:
    """The setting that gives just this, whatever was there before."""
    text = motion.formula.text if motion.formula else NO_FORMULA if isinstance(param, Number) else None
    return Setting(base, motion.keys or None, text)
