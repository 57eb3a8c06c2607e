"""A value has a base, which keyframes may move, and perhaps a formula on top. This is how each is set."""

from bisect import bisect_right
from contextlib import suppress
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.params import Choice, Number, Param, Trigger, finite
from demofx.core.errors import InputError, located, quoted
from demofx.studio import limits
from demofx.studio.show.formula import Formula, parse_formula

_EASING = Choice("easing", "linear", "", ("linear", "ease", "step"))


class Keyframe(NamedTuple):
    time: int
    value: Any
    easing: str = "linear"  # on the way to it


Keyframes = tuple[Keyframe, ...]


def parse_keyframes(param: Param, rows: object) -> Keyframes:
    """Reads keyframes from rows of seconds, a value and perhaps an easing, in any order."""
    if not isinstance(rows, list | tuple) or len(rows) > limits.KEYS:
        raise InputError(
            f"keyframes are a list such as [[0, 70], [4, 110]], within the limit of {limits.KEYS:,}"
        )
    keyframes = []
    for number, row in enumerate(rows, 1):
        with located(f"keyframe {number}"):
            if isinstance(row, Keyframe):
                keyframes.append(row._replace(value=param.parse(row.value)))
                continue
            if not isinstance(row, list | tuple) or len(row) not in (2, 3):
                raise InputError(
                    f'a keyframe is [seconds, value] or [seconds, value, "ease"], not {quoted(row)}'
                )
            easing = str(_EASING.parse(row[2])) if row[2:] else "linear"
            keyframes.append(Keyframe(flicks(finite(row[0])), param.parse(row[1]), easing))
    keyframes.sort(key=attrgetter("time"))
    for earlier, later in pairwise(keyframes):
        if earlier.time == later.time:
            raise InputError(
                f'two keyframes are at {later.time / SECOND:g} s; for a jump, give one of them "step"'
            )
    return tuple(keyframes)


def keyframe_place(address: str, keyframe: Keyframe) -> str:
    """Words that name a keyframe in a message."""
    return f"{address}, the keyframe at {keyframe.time / SECOND:g} s"


def value_at(param: Param, keyframes: Keyframes, time: int) -> Any:
    index = bisect_right(keyframes, time, key=attrgetter("time"))
    if index in (0, len(keyframes)) or keyframes[index].easing == "step":
        return keyframes[max(index - 1, 0)].value
    before, after = keyframes[index - 1 : index + 1]
    share = (time - before.time) / (after.time - before.time)
    return param.between(
        before.value, after.value, share * share * (3 - 2 * share) if after.easing == "ease" else share
    )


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
            raise InputError(f"a formula drives a number, and this is a {param.kind}; move it with keyframes")
        formula = parse_formula(str(setting.formula))
        formula = None if formula.text == NO_FORMULA else formula
    return base, Motion(keyframes, formula)


def whole(param: Param, base: Any, motion: Motion) -> Setting:
    """The setting that gives just this, whatever was there before."""
    text = motion.formula.text if motion.formula else NO_FORMULA if isinstance(param, Number) else None
    return Setting(base, motion.keyframes or None, text)
