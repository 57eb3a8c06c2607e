"""A file of captions or lyrics as an image, in step with the track, or with no track on the show's clock."""

from bisect import bisect, bisect_left
from functools import partial
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import NamedTuple

from demofx.core.clock import SECOND
from demofx.core.effect.definition import Definition
from demofx.core.effect.frames import DisplayFrame, empty_frame
from demofx.core.effect.loading import Assets
from demofx.core.effect.params import Number, Values
from demofx.core.errors import InputError, located, quoted, warn_once
from demofx.core.paths import BUILT_IN_EFFECTS
from demofx.studio import limits
from demofx.studio.engine.compositor import AS_IT_IS, composite
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.show.layers import Transition
from demofx.studio.sources.caption_files import Caption, read_captions
from demofx.studio.sources.lettering.fonts import Font, file_of, font_named
from demofx.studio.sources.lettering.layout import LEADING, Block, cleaned, laid_out
from demofx.studio.sources.lettering.shaping import is_right_to_left, missing_from
from demofx.studio.sources.lettering.singing import LONGEST_SWEEP
from demofx.studio.sources.lettering.style import PASSES, Lettering, style_params, weighted

_CUT = "cut"
_AT_THE_FOOT = {"size": 0.06, "position": (0.5, 0.88), "outline": 0.05, "shadow": 0.6}
_AS_A_TITLE = {"size": 0.12, "position": (0.5, 0.62)}
# Phone apps lay their own text over the lowest third of an upright picture, and buttons over its right edge.
_PORTRAIT_POSITION, _PORTRAIT_WIDTH = (0.5, 0.61), 0.82
_QUICKEST_FADE = SECOND // 5
_TIMING = (
    Transition("transition", _CUT, "How each line comes and goes"),
    Number("fade", 0.7, "Seconds that a line takes to form before its time, and to go", 0, 10, usual=(0, 3)),
    Number("unsung", 0.6, "Brightness of a word before it is sung, if the file has times for words", 0, 1),
    Number(
        "delay", 0.0, "Seconds by which every line comes later than its file says", -1e5, 1e5, usual=(-2, 2)
    ),
)


class _Loaded(NamedTuple):
    rows: list[list[Caption]]  # from the lowest up; none in a row overlap
    font: Font


def _in_rows(path: Path, captions: list[Caption]) -> list[list[Caption]]:
    """Sorts captions into rows. Each takes the lowest that is free as it starts, and stays there."""
    rows: list[list[Caption]] = [[] for _ in range(limits.CAPTIONS_AT_ONCE)]
    for caption in captions:
        row = next((row for row in rows if not row or row[-1].end <= caption.start), None)
        if row is None:
            raise InputError(
                f"{path}: {caption.start / SECOND:g} s is past the limit of {len(rows)} captions at once"
            )
        row.append(caption._replace(words=cleaned(caption.words)))
    return list(filter(None, rows))


def position_of(values: Values, aspect: float) -> tuple[float, float]:
    """Where the last line lies. In portrait the default place is higher up."""
    is_default = values["position"] == _AT_THE_FOOT["position"]
    return _PORTRAIT_POSITION if is_default and aspect < 1 else values["position"]


def _load(path: Path, request: SceneRequest) -> Assets:
    rows, reference = _in_rows(path, read_captions(path)), request.values["font"]
    words = "".join(caption.words for row in rows for caption in row)
    with located("font"):
        font = font_named(reference).for_text(words)
    if missing := missing_from(words, font):
        warn_once(f"{path}: no font of this system has {quoted(missing)}; set its `font` to one that has")
    return Assets(
        Captions,
        library_passes=PASSES,
        data=_Loaded(rows, font),
        files=frozenset([path, file_of(reference) or path]),
    )


class Captions(SceneEffect):
    def __init__(self, env: SceneEnvironment) -> None:
        super().__init__(env)
        # Each row has two, since a line forms while the one before it goes.
        self._letterings = [Lettering(env, f"line {line}") for line in range(2 * limits.CAPTIONS_AT_ONCE)]
        self._empty = empty_frame(self.gpu)

    def _block(self, caption: Caption) -> Block:
        """Lays a caption out. In portrait the size goes by the width, or a line would hold two words."""
        aspect, font = self.conditions.aspect, weighted(self.env.resources.data.font, self.values)
        return laid_out(
            caption.words,
            font,
            self.values["size"] * min(aspect, 1),
            aspect * (_PORTRAIT_WIDTH if aspect < 1 else 1),
        )

    def _room_under(self, caption: Caption, rows: list[list[Caption]]) -> float:
        """The room for all that will be in those rows while the caption is on, so that it never moves."""
        room = 0.0
        for row in rows:
            first, last = (
                bisect(row, caption.start, key=attrgetter("end")),
                bisect_left(row, caption.end, key=attrgetter("start")),
            )
            blocks = map(self._block, row[first:last])
            room += max((LEADING * len(block.lines) * block.size for block in blocks), default=0)
        return room

    def _going(self, caption: Caption) -> float:
        """The flicks in which a line goes, at its end. It waits for its last word if it can."""
        length = caption.end - caption.start
        after_the_words = max(length - caption.sung[-1].start, _QUICKEST_FADE) if caption.sung else length
        fade = min(self.values["fade"] * SECOND, length / 3, after_the_words)
        return float(fade * (self.values["transition"] != _CUT))

    def _forming(self, row: list[Caption], index: int) -> float:
        """The flicks in which a line forms, before its start. That is never sooner than the last one goes."""
        free_from = row[index - 1].end - self._going(row[index - 1]) if index else 0
        fade = self.values["fade"] * SECOND * (self.values["transition"] != _CUT)
        return float(max(min(fade, row[index].start - free_from), 0))

    def _line(self, rows: list[list[Caption]], number: int, index: int, time: int) -> DisplayFrame:
        """One line of a row, as far as it has formed, been sung and gone."""
        values, row, aspect = self.values, rows[number], self.conditions.aspect
        caption, y = row[index], position_of(values, aspect)[1]
        baseline = y + self.env.resources.data.font.cap_height * values["size"] * min(aspect, 1) / 2
        last_lit = caption.sung[-1].start / SECOND + 2 * LONGEST_SWEEP if caption.sung else 0
        line = self._letterings[2 * number + index % 2].draw(
            self._block(caption),
            baseline - self._room_under(caption, rows[:number]),
            values,
            caption.sung,
            min(max((time - caption.start) / SECOND, -LONGEST_SWEEP * bool(caption.sung)), last_lit),
        )
        come = 1 - (caption.start - time) / self._forming(row, index) if time < caption.start else 1
        going = self._going(caption)
        gone = max(1 - (caption.end - time) / going, 0) if going else 0
        if (come == 1 and not gone) or not self.env.reveals:
            return line
        way = values["transition"]
        if way in BUILT_IN_EFFECTS and is_right_to_left(caption.words):
            way += " left"
        return self.env.reveals.reveal(way, line, come, gone)

    def draw(self, time: int) -> DisplayFrame:
        rows, position, frame = self.env.resources.data.rows, self.env.caption_time, self._empty
        if position is None:
            return frame
        time, shown = position - round(self.values["delay"] * SECOND), []
        for number, row in enumerate(rows):
            following = bisect(row, time, key=attrgetter("start"))
            if following and time < row[following - 1].end:
                shown.append((number, following - 1))
            if following < len(row) and time > row[following].start - self._forming(row, following):
                shown.append((number, following))
        for count, (number, index) in enumerate(shown):
            line = self._line(rows, number, index, time)
            if len(shown) == 1 and line.is_exact:  # no transition has drawn it, so nothing will overwrite it
                return line
            target = self.gpu.scratch(f"lines {count % 2}", self.conditions.sharp_size)
            frame = composite(self.gpu, target, frame, line, AS_IT_IS, self.conditions.aspect)
        return frame


def captions_definition(path: Path, is_a_layer: bool) -> Definition:
    params = *style_params(**(_AT_THE_FOOT if is_a_layer else _AS_A_TITLE)), *_TIMING
    return Definition(
        params, effect=str(path), summary="Captions", load=partial(_load, path), load_key=itemgetter("font")
    )
