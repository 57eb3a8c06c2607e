"""Reads SubRip, WebVTT and LRC files. The format is told from the content.

Every line of a file is read, or else named in a notice or an error.
"""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

from demofx.core.clock import SECOND
from demofx.core.errors import InputError, quoted, warn_once
from demofx.core.paths import read_text
from demofx.studio import limits
from demofx.studio.sources.lettering.singing import Word

_LAST_LINE = 6 * SECOND  # an LRC file may not say when its last line ends
_BRIDGE = SECOND // 50  # YouTube puts a cue of 10 ms between each two of its automatic ones
_LONGEST_WORD = 3 * SECOND // 2  # times within an LRC line that are further apart may each begin a line
_MOST_UNTIMED = 2  # lines under an LRC line that go with it, such as a transliteration and a translation
_MOST_NOTICES = 5  # of one file; one more gives the numbers of the other lines

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,9}))?"
_TIMING = re.compile(
    rf"(?:\d+ +)?{_TIME}( {{0,9}}(?:[-–—=]{{0,3}} ?>|[-–—→⟶]{{1,3}}|to) {{0,9}}){_TIME}( .*)?"
)
_LIKE_A_TIMING = re.compile(r"-?\d+[:.]\d.*-->|.*\d:\d\d.*--> *\d")
_LIKE_A_TIME = re.compile(r"\d+[:.]\d+[:.]\d+[.,]\d")
_CUE_STAMP = re.compile(f"<{_TIME}>")
_CUE_SETTINGS = re.compile(r"(?: +\w+:\S+)*")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)\b")

_LRC_TIME = r"(?:(\d{1,2}):(?=\d+:\d+[.,]))?(\d{1,4})(?::|\.(?=\d+[.:]))(\d{1,2})(?:[.,:](\d{1,9}))?"
_STAMP = re.compile(rf"[\[<] ?{_LRC_TIME} ?[\]>]")
_LINE_STAMP = re.compile(rf"\[ ?{_LRC_TIME} ?\] ?")
_MISTYPED_STAMP = re.compile(r"^(?:[\[({［【] ?|(?=[\d:.]+\]))(\d+[:.]\d+[:.]\d+)(?![\d:.]) ?[\])}］】]?")  # noqa: RUF001
_OFFSET = re.compile(r"\[ ?offset ?: ?([-+]?\d{1,9}) ?\]", re.IGNORECASE)
_LRC_HEADER = re.compile(r"#.*|(?:\[ ?(?!bg)(?:[a-z_#]+|(?i:ar|ti|al|by|offset|length)) ?:.*\])+")
_SINGER = re.compile(r"^ ?v\d{1,4}:|^\[bg:(?P<behind>.*)\]$")

# Only the tags that these formats have. Anything else between brackets is words, as in "I <3 you".
_TAG = re.compile(
    r"<rt>[^<]{0,200}(?:</rt>)?|</?(?:[bius]|em|strong|ruby|rt)>|</?(?:[biuc]|v|lang)\.[^<>]{0,200}>"
    r"|</?(?:font|span|v|lang|c)(?: [^<>]{0,200})?>|<[\d:.]{4,13}>|\{\\[^{}]{0,200}\}|\{/?[biu]\}",
    re.IGNORECASE,
)
# SubRip files borrow \N and \h from SubStation. A Windows path is matched first, so that it stays as it is.
_ESCAPE = re.compile(r"\b[A-Z]:\\(?=\w\w)\S*|\\[Nnh]|(?i:<br ?/?>)")


class Caption(NamedTuple):
    start: int  # flicks
    end: int
    words: str
    sung: tuple[Word, ...] = ()


class _Line(NamedTuple):
    number: int
    text: str


_Remarks = list[tuple[_Line, str]]  # lines that were left out or are in doubt, each with what to say of it


def _flicks(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    whole = (int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * SECOND + int(fraction or 0) * SECOND // int(10 ** len(fraction or ""))


def _plain(lines: Iterable[str]) -> str:
    """The words without tags, escapes and empty lines."""

    def unescaped(found: re.Match[str]) -> str:
        return found[0] if found[0][1] == ":" else " " if found[0] == r"\h" else "\n"

    text = _ESCAPE.sub(unescaped, _TAG.sub("", "\n".join(lines)))
    text = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
    return "\n".join(filter(None, (re.sub(" +", " ", line).strip() for line in text.split("\n"))))


def _letters_in(text: str) -> int:
    return len("".join(unicodedata.normalize("NFC", _plain([text])).split()))


def _timed_words(text: str, stamp: re.Pattern[str], start: int) -> tuple[Word, ...]:
    """The pieces between the stamps in a caption's text. The one before the first begins at `start`."""
    times = [0, *(_flicks(*found.groups()) - start for found in stamp.finditer(text))]
    if not 1 < len(times) <= limits.TEXT_LENGTH:
        return ()
    ends = list(accumulate(map(_letters_in, stamp.split(text)[:: stamp.groups + 1]), initial=0))
    pieces = zip(starmap(range, pairwise(ends)), times, [*times[1:], None], strict=True)
    return tuple(Word(*piece) for piece in pieces if piece[0])


def _moved(words: Iterable[Word], letters: int) -> tuple[Word, ...]:
    """The words, after so many letters have been put in front of them, or taken away."""
    moved = (
        word._replace(letters=range(max(word.letters.start + letters, 0), word.letters.stop + letters))
        for word in words
    )
    return tuple(word for word in moved if word.letters)


def _timing_in(text: str) -> re.Match[str] | None:
    """Finds a cue's two times.

    With no arrow they need fractions, since "10:30 - 11:00" may be what someone says.
    """
    found = _TIMING.fullmatch(text)
    return found if found and (">" in found[5] or (found[4] and found[9])) else None


def _body_of(lines: list[_Line], is_vtt: bool, is_last: bool) -> list[_Line]:
    """The words among the lines between two timings. Past an empty line they are a slip, but still words."""
    touches_the_next = bool(lines and lines[-1].text) and not is_last
    blocks = [list(block) for has_text, block in groupby(lines, lambda line: bool(line.text)) if has_text]
    if blocks and not is_last:
        stands_alone = len(blocks[-1]) == 1 and blocks[-1][0] != lines[0]
        is_a_number = blocks[-1][-1].text.isdecimal() and (touches_the_next or (stands_alone and blocks[1:]))
        if is_a_number or (is_vtt and stands_alone and touches_the_next):  # the next cue's number or name
            blocks[-1].pop()
    is_aside = (
        is_vtt and block and block[0] != lines[0] and _VTT_BLOCK.match(block[0].text) for block in blocks
    )
    return [line for block, aside in zip(blocks, is_aside, strict=True) if not aside for line in block]


def _cues(path: Path, lines: list[_Line], remarks: _Remarks) -> Iterator[Caption]:
    """The captions of a SubRip or WebVTT file."""
    timings = {index: found for index, line in enumerate(lines) if (found := _timing_in(line.text))}
    for index, (number, text) in enumerate(lines):
        if index not in timings and _LIKE_A_TIMING.match(text):
            raise InputError(
                f"{path}:{number}: expected times as 00:01:02,500 --> 00:01:04,000, not {quoted(text)}"
            )
    if not timings:
        return
    head = [line for line in lines[: min(timings)] if line.text]
    if not (is_vtt := bool(head) and head[0].text.startswith("WEBVTT")):
        remarks += [(line, "has no times, and is left out") for line in head if not line.text.isdecimal()]
    for index, following in pairwise([*timings, len(lines)]):
        times, rest = timings[index].groups(), timings[index][10] or ""
        body = _body_of(lines[index + 1 : following], is_vtt, following == len(lines))
        remarks += [
            (line, "looks like times, but is shown as words")
            for line in body
            if _LIKE_A_TIME.match(line.text)
        ]
        on_the_same_line = "" if _CUE_SETTINGS.fullmatch(rest) else rest
        text, start = "\n".join([on_the_same_line, *(line.text for line in body)]), _flicks(*times[:4])
        caption = Caption(
            start, _flicks(*times[5:9]), words := _plain([text]), _timed_words(text, _CUE_STAMP, start)
        )
        if caption.end <= caption.start and words:
            fault = "ends before it starts" if caption.end < caption.start else "lasts no time"
            remarks.append((lines[index], f"{fault}, so its words are left out"))
        yield caption


def _without_rolling(cues: Iterable[Caption]) -> list[Caption]:
    """YouTube's automatic captions roll: each line comes again in a bridging cue, and then above the next."""
    captions, held = list[Caption](), None
    for cue in cues:
        last = captions[-1] if captions else None
        if last and 0 <= cue.end - cue.start <= _BRIDGE and cue.words == last.words.rpartition("\n")[2] != "":
            held = cue.words
            captions[-1] = last._replace(end=cue.end) if cue.start == last.end else last
            continue
        first, _, rest = cue.words.partition("\n")
        words, held = rest if first == held else cue.words, None
        sung = _moved(cue.sung, _letters_in(words) - _letters_in(cue.words)) if cue.sung else ()
        captions += [cue._replace(words=words, sung=sung)] if words else []
    return captions


class _Sung(NamedTuple):
    """One line of an LRC file, at one of its times."""

    start: int
    length: int  # 0 if it lasts until the next
    words: list[str]  # untimed lines under it are added
    timed: tuple[Word, ...] = ()


def _sung_in(text: str) -> list[_Sung]:
    """A line may begin with many times, and hold a time for each word and one for its end."""
    starts, at = [], 0
    while stamp := _LINE_STAMP.match(text, at):
        starts.append(_flicks(*stamp.groups()))
        at = stamp.end()
    rest = _SINGER.sub("", text[at:])
    inner = [_flicks(*stamp.groups()) for stamp in _STAMP.finditer(rest)]
    pieces = _STAMP.split(rest)[:: _STAMP.groups + 1]
    if not (starts := starts or (inner[:1] if _STAMP.match(rest) else [])):
        return []
    times = [min(starts), *inner]
    are_words = any(piece != piece.strip() for piece in pieces) or not all(pieces[:2]) or "<" in rest
    if (
        inner and not are_words and min(b - a for a, b in pairwise(times)) > _LONGEST_WORD
    ):  # lines run together
        return [_Sung(time, 0, [piece]) for time, piece in zip(times, pieces, strict=True)]
    length = max(times[-1] - times[0], 0) if inner and not pieces[-1].strip() else 0
    words = ["".join(pieces)[: 4 * limits.TEXT_LENGTH]]
    return [_Sung(start, length, words, _timed_words(rest, _STAMP, min(starts))) for start in starts]


def _lyrics(path: Path, lines: list[_Line], remarks: _Remarks) -> Iterator[Caption]:
    """The captions of an LRC file. Lines that share a time, as a translation does, are shown together."""
    by_start, offset = defaultdict[int, list[_Sung]](list), 0
    above: list[str] = []  # the words of the timed line just before
    for line in lines:
        if found := _OFFSET.search(line.text):
            offset = int(found[1]) * SECOND // 1000  # above 0, the words come sooner
        text = _MISTYPED_STAMP.sub(r"[\1]", _OFFSET.sub("", line.text))
        if sung := _sung_in(text):
            above = sung[-1].words
            for timed in sung:
                by_start[timed.start].append(timed)
        elif _LRC_HEADER.fullmatch(text):
            continue
        elif _LINE_STAMP.search(text) and not text.startswith("["):
            raise InputError(
                f"{path}:{line.number}: a line's time goes at its very start, not as in {quoted(text)}"
            )
        elif not text:
            above = []
        elif 0 < len(above) <= _MOST_UNTIMED and not re.match(r"\[(?!bg:)|\W*\d+[:.]\d", text):
            above.append(_STAMP.sub("", _SINGER.sub(r"\g<behind>", text)))
        else:
            remarks.append((line, "has no time such as [01:02.50], and is left out"))
    starts = sorted(by_start)
    for start, following in pairwise([*starts, None]):
        assert start is not None
        length = max(line.length for line in by_start[start])
        end = start + (length or _LAST_LINE) if following is None else following
        together = dict.fromkeys(words for line in by_start[start] for words in line.words)
        words = _plain(list(together)[: limits.TEXT_LENGTH])
        led = next((line for line in by_start[start] if line.timed), None)
        before = list(together)[: list(together).index(led.words[0])] if led else []
        timed_words = _moved(led.timed, _letters_in(" ".join(before))) if led else ()
        yield Caption(
            start - offset, min(end, start + length if length else end) - offset, words, timed_words
        )


def _lines_of(path: Path) -> list[_Line]:
    lines = read_text(path, limits.CAPTION_BYTES).replace("\t", " ").split("\n")
    lines = [line.strip().strip("\ufeff\x1a") for line in lines]
    if not any(lines[1::2]):  # line ends that were converted twice, to CR CR LF, double every line break
        lines = lines[::2]
    return [_Line(number, text) for number, text in enumerate(lines, 1)]


def read_captions(path: Path) -> list[Caption]:
    """A file's captions, in the order that they start."""
    lines, remarks = _lines_of(path), _Remarks()
    if not (found := _without_rolling(_cues(path, lines, remarks)) or list(_lyrics(path, lines, remarks))):
        raise InputError(f"{path} has no times in it, such as 00:01:02,500 --> 00:01:04,000 or [01:02.50]")
    if len(found) > limits.CAPTIONS:
        raise InputError(f"{path} is past the limit of {limits.CAPTIONS:,} captions")
    for caption in found:
        if len(caption.words) > limits.TEXT_LENGTH:
            place = f"{path}: the caption at {caption.start / SECOND:g} s"
            raise InputError(f"{place} is past the limit of {limits.TEXT_LENGTH:,} characters")
    notices = [f"{path}:{line.number}: {quoted(line.text)} {remark}" for line, remark in remarks]
    captions = sorted(
        (caption for caption in found if caption.words and caption.end > caption.start),
        key=lambda caption: caption.start,
    )
    if notices and not captions:
        raise InputError(notices[0])
    for notice in notices[:_MOST_NOTICES]:
        warn_once(notice)
    if numbers := [str(line.number) for line, _ in remarks[_MOST_NOTICES:]]:
        warn_once(f"{path}: these lines are left out or in doubt too: {', '.join(numbers)}")
    return captions
