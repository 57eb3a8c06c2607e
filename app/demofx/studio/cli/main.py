"""The process round a command: its messages, signals and exit status."""

import errno
import io
import logging
import os
import signal
import sys
from contextlib import suppress
from difflib import get_close_matches
from typing import NoReturn

import typer

from demofx.core.errors import DemofxError, InputError, log, unknown
from demofx.studio.cli.commands import app

_WHEN_BARE = {"--midi": "", "--ndi": "", "--projector": "0"}


class _Console(logging.Handler):
    """News goes to stdout and all else to stderr. A closed terminal or a full pipe is no reason to stop."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError, ValueError):
            if record.levelno == logging.INFO:
                print(record.getMessage(), file=sys.stdout or sys.stderr, flush=True)
            elif sys.stderr:
                print("demofx:", " ".join(record.getMessage().splitlines()), file=sys.stderr, flush=True)


def _fail(message: str, error: BaseException, status: int) -> NoReturn:
    log.error("; ".join([message, *getattr(error, "__notes__", [])]))
    sys.exit(status)


def _interrupt(*_: object) -> None:
    if not isinstance(sys.exception(), KeyboardInterrupt):  # a second signal must not cut the saving short
        raise KeyboardInterrupt


def _catch_signals() -> None:
    """A farm's polite kill and a closed terminal keep the work, as Ctrl-C does. nohup is respected."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def _drop_unwritten_output() -> None:
    """Discards output that could not be written. Python would try it again on exit, and print a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_a_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def _with_command(arguments: list[str]) -> list[str]:
    """`play` may be left out."""
    commands, first = list(typer.main.get_group(app).commands), "".join(arguments[:1])
    if first in (*commands, "-h", "--help", "--version"):
        return arguments
    if first.isalpha() and not os.path.lexists(first) and get_close_matches(first, commands, cutoff=0.7):
        raise unknown("command", first, commands)
    return ["play", *arguments]


def _with_values(arguments: list[str]) -> list[str]:
    """Gives a value to each option that was typed without one, which typer has no way to allow."""

    def is_a_value(option: str, word: str) -> bool:
        if option == "--projector":
            return word.isdecimal()
        from demofx.core.paths import BUILT_IN_EFFECTS

        return (
            bool(word)
            and not word.startswith("-")
            and word not in BUILT_IN_EFFECTS
            and not os.path.lexists(word)
        )

    pairs = zip(arguments, [*arguments[1:], ""], strict=True)
    return [
        f"{word}={_WHEN_BARE[word]}" if word in _WHEN_BARE and not is_a_value(word, following) else word
        for word, following in pairs
    ]


def main() -> None:
    command = typer.main.get_command(app)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may not fit the console's encoding
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    _catch_signals()
    log.setLevel(logging.INFO)
    log.addHandler(console := _Console())
    try:
        with command.make_context("demofx", _with_values(_with_command(sys.argv[1:]))) as context:
            command.invoke(context)
    except typer.Exit as done:
        sys.exit(done.exit_code)
    except typer.TyperException as error:
        _fail(error.format_message(), error, InputError.exit_status)
    except DemofxError as error:
        _fail(str(error), error, error.exit_status)
    except OSError as error:
        if _is_a_closed_pipe(error):  # its reader has seen enough, as `head` soon has
            sys.exit(DemofxError.exit_status)
        _fail(str(error), error, DemofxError.exit_status)
    except MemoryError as error:
        _fail("out of memory; try a smaller --size or --scale", error, DemofxError.exit_status)
    except KeyboardInterrupt as interrupt:
        _fail("interrupted", interrupt, 128 + signal.SIGINT)
    finally:
        log.removeHandler(console)
        _drop_unwritten_output()
