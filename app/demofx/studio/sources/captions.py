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
from demofx.core.effect.params import Number
from demofx.core.errors import InputError, located, quoted, warn_once
from demofx.studio import limits
from demofx.studio.engine.compositor import AS_IT_IS, composite
from demofx.studio.engine.environment import SceneEffect, SceneEnvironment
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.show.layers import Transition
from demofx.studio.sources.caption_files import Caption, read_captions
from demofx.studio.sources.lettering.fonts import Font, file_of, font_named
from demofx.studio.sources.lettering.layout import LEADING, Block, cleaned, laid_out
from demofx.studio.sources.lettering.shaping import missing_from
from demofx.studio.sources.lettering.style import PASSES, Lettering, style_params, weighted

_CUT = "cut"
_AT_THE_FOOT = {"size": 0.06, "position": (0.5, 0.88), "outline": 0.05, "shadow": 0.6}
_AS_A_TITLE = {"size": 0.12, "position": (0.5, 0.62)}
_TIMING = (
    Transition("transition", _CUT, "How each line comes and goes"),
    Number("fade", 0.7, "Seconds that that takes, within the line's own time", 0, 10, usual=(0, 3)),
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
        self._letterings = [Lettering(env, f"row {row}") for row in range(limits.CAPTIONS_AT_ONCE)]
        self._empty = empty_frame(self.gpu)

    def _block(self, caption: Caption) -> Block:
        """Lays a caption out. In portrait the size goes by the width, or a line would hold two words."""
        aspect, font = self.conditions.aspect, weighted(self.env.resources.data.font, self.values)
        return laid_out(caption.words, font, self.values["size"] * min(aspect, 1), aspect)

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

    def _reveal(self, caption: Caption, time: int) -> float:
        fade = min(self.values["fade"] * SECOND, (caption.end - caption.start) / 3)
        if self.values["transition"] == _CUT or not fade:
            return 1
        return float(min((time - caption.start) / fade, (caption.end - time) / fade, 1))

    def draw(self, time: int) -> DisplayFrame:
        values, (rows, font), position, frame = (
            self.values,
            self.env.resources.data,
            self.env.caption_time,
            self._empty,
        )
        if position is None:
            return frame
        time = position - round(values["delay"] * SECOND)
        for number, row in enumerate(rows):
            index = bisect(row, time, key=attrgetter("start")) - 1
            if index < 0 or time >= (caption := row[index]).end:
                continue
            block, size = self._block(caption), values["size"] * min(self.conditions.aspect, 1)
            baseline = (
                values["position"][1] + font.cap_height * size / 2 - self._room_under(caption, rows[:number])
            )
            line, share = self._letterings[number].draw(block, baseline, values), self._reveal(caption, time)
            if share == 1 and frame is self._empty:
                frame = line
                continue
            if share < 1 and self.env.reveals:
                line = self.env.reveals.reveal(values["transition"], line, share)
            target = self.gpu.scratch(f"rows to {number}", self.conditions.sharp_size)
            frame = composite(self.gpu, target, frame, line, AS_IT_IS, self.conditions.aspect)
        return frame


def captions_definition(path: Path, is_a_layer: bool) -> Definition:
    params = *style_params(**(_AT_THE_FOOT if is_a_layer else _AS_A_TITLE)), *_TIMING
    return Definition(
        params, effect=str(path), summary="Captions", load=partial(_load, path), load_key=itemgetter("font")
    )
