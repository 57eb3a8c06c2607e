"""Time is a whole number of flicks. A flick is 1/705,600,000 of a second.

A frame at any usual rate is a whole number of them, so adding up frames never drifts.
"""

from fractions import Fraction
from numbers import Real

from . import limits
from .errors import InputError, quoted

SECOND = 705_600_000  # flicks
TICK = SECOND // 60  # the fixed step of feedback, whatever the frame rate
TICK_SECONDS = TICK / SECOND

Seconds = float | Fraction


def flicks(seconds: object) -> int:
    """The nearest flick to a user's time in seconds."""
    if isinstance(seconds, bool) or not isinstance(seconds, Real):
        raise InputError(f"a time must be a number of seconds, not {quoted(seconds)}")
    if seconds < 0 or not seconds <= limits.SECONDS:
        raise InputError(f"a time must be from 0 to {limits.SECONDS:,} seconds, not {seconds}")
    return round((seconds if isinstance(seconds, Fraction) else float(seconds)) * SECOND)
