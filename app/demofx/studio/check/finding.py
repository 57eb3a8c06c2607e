"""One line of the report."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]  # a note is for what the machine lacks, and many do
    seen: str
    advice: str = ""
