"""What has been logged lately, to be shown over the picture."""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple

LASTING = {"lasting": True}  # for a log call: its caller shows the message itself, for as long as it holds

_NOTICE_SECONDS, _FAILURE_SECONDS = 4, 12
_MOST_OF_A_KIND = 3


def printable(text: str) -> str:
    """A file's name need not be UTF-8, and ImGui and GLFW take nothing else."""
    return text.encode(errors="replace").decode()


class Message(NamedTuple):
    text: str
    is_failure: bool
    ends: float
    topic: object  # a later message on the same one takes its place


class Messages(logging.Handler):
    """Takes records from any thread. News never pushes a failure off the screen."""

    def __init__(self, wake: Callable[[], None]) -> None:
        super().__init__()
        self._wake = wake
        self._recent: list[Message] = []

    def emit(self, record: logging.LogRecord) -> None:
        if not hasattr(record, "lasting"):
            text, is_failure = record.getMessage(), record.levelno >= logging.ERROR
            first, *more = text.split("\n")
            text = f"{first} See the terminal." if more and not is_failure else text
            self.add(text, is_failure, getattr(record, "topic", None))

    def add(self, text: str, is_failure: bool = False, topic: object = None) -> None:
        ends = time.perf_counter() + (_FAILURE_SECONDS if is_failure else _NOTICE_SECONDS)
        topic = topic or text
        others = (message for message in self.current if message.topic != topic and message.text != text)
        recent = [*others, Message(text, is_failure, ends, topic)]
        self._recent = [
            message
            for kind in (True, False)
            for message in [message for message in recent if message.is_failure == kind][-_MOST_OF_A_KIND:]
        ]
        self._wake()

    def withdraw(self, topic: object) -> None:
        self._recent = [message for message in self._recent if message.topic != topic]

    @property
    def current(self) -> list[Message]:
        now = time.perf_counter()
        return [message for message in self._recent if message.ends > now]
