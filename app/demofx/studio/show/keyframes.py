"""Keys: the values that a parameter has at given times, and how it gets from one to the next."""

from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from demofx.core.clock import SECOND, flicks
from demofx.core.effect.params import Choice, Param, finite
from demofx.core.errors import InputError, located, quoted
from demofx.studio import limits

_EASING = Choice("easing", "linear", "", ("linear", "ease", "step"))


class Keyframe(NamedTuple):
    time: int
    value: Any
    easing: str = "linear"  # on the way to it


Keyframes = tuple[Keyframe, ...]


def parse_keyframes(param: Param, rows: object) -> Keyframes:
    """Reads keyframes from rows of seconds, a value and perhaps an easing, in any order."""
    if not isinstance(rows, list | tuple) or len(rows) > limits.KEYS:
        raise InputError(f"keys are a list such as [[0, 70], [4, 110]], within the limit of {limits.KEYS:,}")
    keyframes = []
    for number, row in enumerate(rows, 1):
        with located(f"key {number}"):
            if isinstance(row, Keyframe):
                keyframes.append(row._replace(value=param.parse(row.value)))
                continue
            if not isinstance(row, list | tuple) or len(row) not in (2, 3):
                raise InputError(f'a key is [seconds, value] or [seconds, value, "ease"], not {quoted(row)}')
            easing = str(_EASING.parse(row[2])) if row[2:] else "linear"
            keyframes.append(Keyframe(flicks(finite(row[0])), param.parse(row[1]), easing))
    keyframes.sort(key=attrgetter("time"))
    for earlier, later in pairwise(keyframes):
        if earlier.time == later.time:
            raise InputError(
                f'two keys are at {later.time / SECOND:g} s; for a jump, give one of them "step"'
            )
    return tuple(keyframes)


def keyframe_place(address: str, keyframe: Keyframe) -> str:
    """Words that name a keyframe in a message."""
    return f"{address}, the key at {keyframe.time / SECOND:g} s"


def value_at(param: Param, keyframes: Keyframes, time: int) -> Any:
    index = bisect_right(keyframes, time, key=attrgetter("time"))
    if index in (0, len(keyframes)) or keyframes[index].easing == "step":
        return keyframes[max(index - 1, 0)].value
    before, after = keyframes[index - 1 : index + 1]
    share = (time - before.time) / (after.time - before.time)
    return param.between(
        before.value, after.value, share * share * (3 - 2 * share) if after.easing == "ease" else share
    )
