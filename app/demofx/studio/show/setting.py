"""A value has a base, which keyframes may move, and perhaps a formula on top. This is how each is set."""

from contextlib import suppress
from typing import Any, NamedTuple

from demofx.core.effect.params import Number, Param, Trigger
from demofx.core.errors import InputError
from demofx.studio.show.formula import Formula, parse_formula
from demofx.studio.show.keyframes import Keyframes, parse_keyframes

NO_FORMULA = "value"


class Setting(NamedTuple):
    """What an event carries when a plain value will not do. Whatever is None stays as it is."""

    base: Any = None
    keyframes: Any = None
    formula: Any = None  # its text


class Motion(NamedTuple):
    """What moves a value."""

    keyframes: Keyframes = ()
    formula: Formula | None = None


STILL = Motion()


def as_setting(param: Param, value: object) -> Setting:
    """Wraps a plain value as a Setting. For a number, text that is not one is a formula."""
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
    """A new base takes over from keyframes, and from a formula that would ignore it."""
    keyframes, formula = motion
    if setting.base is not None:
        base, keyframes = param.parse(setting.base), ()
        formula = formula if formula and "value" in formula.words else None
    if setting.keyframes is not None and (keyframes := parse_keyframes(param, setting.keyframes)):
        base = base if setting.base is not None or isinstance(param, Trigger) else keyframes[0].value
    if setting.formula is not None:
        if not isinstance(param, Number):
            raise InputError(f"a formula drives a number, and this is a {param.kind}; move it with keys")
        formula = parse_formula(str(setting.formula))
        formula = None if formula.text == NO_FORMULA else formula
    return base, Motion(keyframes, formula)


def whole(param: Param, base: Any, motion: Motion) -> Setting:
    """The setting that gives just this, whatever was there before."""
    text = motion.formula.text if motion.formula else NO_FORMULA if isinstance(param, Number) else None
    return Setting(base, motion.keyframes or None, text)
