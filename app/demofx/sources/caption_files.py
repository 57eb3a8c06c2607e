"""Reads SubRip, WebVTT and LRC files. The format is told from the content."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from demofx.core import limits
from demofx.core.clock import SECOND
from demofx.core.errors import InputError, quoted
from demofx.core.paths import read_text

_LAST_LINE = 6 * SECOND  # an LRC file may not say when its last line ends
_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,9}))?"
_TIMING = re.compile(rf"{_TIME} {{0,9}}(?:-{{1,3}}|[–—]) ?> {{0,9}}{_TIME}(?:\s.*)?")
_STAMP = re.compile(r"\[ ?(?:(\d{1,2}):(?=\d+:\d+[.,]))?(\d{1,4}):(\d{1,2})(?:[.,:](\d{1,9}))? ?\] ?")
_OFFSET = re.compile(r"\[ ?offset ?: ?([-+]?\d{1,9}) ?\]", re.IGNORECASE)
# Only the tags that these formats have. Anything else between brackets is words, as in "I <3 you".
_TAG = re.compile(
    r"<rt>[^<]{0,200}(?:</rt>)?|</?(?:[bius]|em|strong|ruby|rt)>|</?(?:[biuc]|v|lang)\.[^<>]{0,200}>"
    r"|</?(?:font|span|v|lang|c)(?: [^<>]{0,200})?>|<[\d:.]{4,13}>|\{\\[^{}]{0,200}\}|\{/?[biu]\}",
    re.IGNORECASE,
)


class Caption(NamedTuple):
    start: int  # flicks
    end: int
    words: str


def _flicks(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    whole = (int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * SECOND + int(fraction or 0) * SECOND // int(10 ** len(fraction or ""))


def _plain(lines: list[str]) -> str:
    text = _TAG.sub("", re.sub(r"<br ?/?>", "\n", "\n".join(lines), flags=re.IGNORECASE))
    text = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
    return "\n".join(filter(None, (re.sub(" +", " ", line).strip() for line in text.split("\n"))))


def _timed(path: Path, lines: list[str]) -> Iterator[Caption]:
    is_vtt, starts = next(filter(None, lines), "").startswith("WEBVTT"), []
    for index, line in enumerate(lines):
        if _TIMING.fullmatch(line):
            starts.append(index)
        elif "-->" in line and re.match(r"-?\d+[:.]\d", line):
            raise InputError(
                f"{path}:{index + 1}: expected times as 00:01:02,500 --> 00:01:04,000, not {quoted(line)}"
            )
    for index, following in pairwise([*starts, len(lines)]):
        times, body = _TIMING.findall(lines[index])[0], lines[index + 1 : following]
        if following < len(lines) and body and body[-1].isdecimal():  # the next one's number
            body.pop()
        # A blank line ends a WebVTT cue, and notes or a name may follow. In SubRip it is a slip.
        words = _plain(list(takewhile(bool, body)) if is_vtt else body)
        caption = Caption(_flicks(*times[:4]), _flicks(*times[4:]), words)
        if caption.end < caption.start:
            raise InputError(f"{path}:{index + 1}: it ends before it starts")
        yield caption


def _lyrics(path: Path, lines: list[str]) -> Iterator[Caption]:
    """A line may have many times, and one time many lines, as with a translation."""
    sung, offset = defaultdict[int, list[str]](list), 0
    for number, line in enumerate(lines, 1):
        if not line.startswith("[") and _STAMP.search(line):
            raise InputError(
                f"{path}:{number}: a line's time goes at its very start, not as in {quoted(line)}"
            )
        if found := _OFFSET.fullmatch(line):
            offset = int(found[1]) * SECOND // 1000  # above 0, the words come sooner
        times, at = [], 0
        while stamp := _STAMP.match(line, at):
            times.append(_flicks(*stamp.groups()))
            at = stamp.end()
        words = _plain([line[at:]])[: limits.TEXT_LENGTH + 1] if times else ""
        for time in times:
            sung[time].append(words)
    times = sorted(sung)
    for start, end in pairwise([*times, *(last + _LAST_LINE for last in times[-1:])]):
        words = "\n".join(list(filter(None, dict.fromkeys(sung[start])))[: limits.TEXT_LENGTH])
        yield Caption(start - offset, end - offset, words)


def read_captions(path: Path) -> list[Caption]:
    """In the order that they start."""
    text = read_text(path, limits.CAPTION_BYTES)
    lines = [line.strip().strip("\ufeff\x1a") for line in text.replace("\t", " ").split("\n")]
    if not (found := list(_timed(path, lines)) or list(_lyrics(path, lines))):
        raise InputError(f"{path} has no times in it, such as 00:01:02,500 --> 00:01:04,000 or [01:02.50]")
    if len(found) > limits.CAPTIONS:
        raise InputError(f"{path} is past the limit of {limits.CAPTIONS:,} captions")
    for caption in found:
        if len(caption.words) > limits.TEXT_LENGTH:
            place = f"{path}: the caption at {caption.start / SECOND:g} s"
            raise InputError(f"{place} is past the limit of {limits.TEXT_LENGTH:,} characters")
    return sorted((one for one in found if one.words and one.end > one.start), key=lambda one: one.start)
