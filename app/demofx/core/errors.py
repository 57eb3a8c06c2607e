"""The errors that users see. Each carries one line that names the cause."""

import logging
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from itertools import groupby

# For all that cannot be raised: news (info), a notice (warning), or a failure that is survived (error).
log = logging.getLogger("demofx")


@cache
def warn_once(notice: str) -> None:
    """Logs a warning the first time only, however often the file that it is about is read."""
    log.warning(notice)


class DemofxError(Exception):
    """The machine could not do what was asked: no GL driver, no display, a full disk."""

    exit_status = 1
    place = ""  # what `located` last put in front of the message


class InputError(DemofxError, ValueError):
    """What was asked is wrong: a name, a value, a file."""

    exit_status = 2


_SHORT = reprlib.Repr()
_SHORT.maxstring = 80


def quoted(value: object) -> str:
    """A user's value for a message: on one line, and cut if it is long."""
    return _SHORT.repr(value)


def _in_brief(names: Iterable[str]) -> Iterator[str]:
    """Shortens a long numbered run of names to its ends, as in "cc0 to cc127"."""
    for _, alike in groupby(names, lambda name: name.rstrip("0123456789") or name):
        run = list(alike)
        yield from [f"{run[0]} to {run[-1]}"] if len(run) > 8 else run


def likely_meant(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is so like that it is probably a misspelling of it, if there is one."""
    return next(iter(get_close_matches(name, known, n=1, cutoff=0.8)), None)


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a wrong name, with the nearest right one or else all of them."""
    names = {option.lower(): option for option in known}
    nearest = get_close_matches(str(name)[:80].lower(), names, n=1)
    if nearest:
        hint = f"did you mean {names[nearest[0]]!r}?"
    else:
        hint = f"choose from {', '.join(_in_brief(names.values()))}" if names else "there are none"
    return InputError(f"unknown {kind} {quoted(name)}; {hint}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Puts a file, a line or a parameter in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        placed = InputError(f"{place}: {error}" if place != "" else str(error))
        placed.place = str(place) or error.place
        raise placed from None
