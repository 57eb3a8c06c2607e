"""When to change scene, and how."""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

from demofx.studio.show.layers import CROSS_FADE
from demofx.studio.sound.shape import Shape

QUIET, LOUD = 0.4, 0.7  # energies
SHORTEST_SCENE = 3.0  # seconds, so that cuts are never a flicker
_SILENT = 0.02
_LEAST_DROP = 0.15  # of rise in energy
_PHRASES = (2, 4, 8, 16)  # bars
_SCENE_SECONDS = (24, 12)  # that a phrase should be near, at no energy and at all of it
_LONGEST_FADE = 6  # seconds


class Cut(NamedTuple):
    time: float  # seconds
    energy: float
    fade: float = 0  # seconds
    transition: str = CROSS_FADE
    is_drop: bool = False
    repeats: float | None = None  # the time of an earlier cut, if the same music has come back


class Cutter:
    """Decides when to cut. It is asked about each bar in turn."""

    def __init__(self, dice: Random, opening: Cut) -> None:
        self._dice, self.last, self._bars = dice, opening, 0

    def _styled(self, time: float, bar: float, energy: float, is_new: bool) -> Cut:
        if is_new and energy >= QUIET + _LEAST_DROP and energy >= min(self.last.energy + _LEAST_DROP, LOUD):
            return Cut(time, energy, is_drop=energy >= self.last.energy + _LEAST_DROP)
        if energy >= LOUD and self._dice.random() < 0.6:
            return Cut(time, energy)
        ways = (
            ["smoke", "marble"]
            if energy < QUIET
            else ["tunnel", "trails", *(["smoke", "marble"] if energy < LOUD else [])]
        )
        way = self._dice.choice([way for way in ways if way != self.last.transition])
        seconds = bar * math.ceil((3.5 if energy < QUIET else 1.5) / bar)
        return Cut(time, energy, round(min(seconds, _LONGEST_FADE), 1), way)

    def cut_at(
        self, time: float, bar: float, energy: float, is_new: bool, room: float = math.inf
    ) -> Cut | None:
        """The cut, if any, for a bar that begins at `time` and lasts `bar` seconds.

        `is_new` marks a new section.

        `room` is the seconds until the next section, where that is known.
        """
        self._bars += 1
        wanted = _SCENE_SECONDS[0] + energy * (_SCENE_SECONDS[1] - _SCENE_SECONDS[0])
        phrase = min(_PHRASES, key=lambda bars: abs(math.log(bars * bar / wanted)))
        is_due = is_new or (self._bars >= phrase and room > 0.45 * phrase * bar)
        if not is_due or energy < _SILENT or time < self.last.time + max(self.last.fade, SHORTEST_SCENE):
            return None
        cut = self._styled(time, bar, energy, is_new)
        self.last, self._bars = cut._replace(fade=round(min(cut.fade, 0.7 * room), 1)), 0
        return self.last


def dice_for(shape: Shape, seed: int) -> Random:
    """The random numbers for one song, so that each song has a cut of its own."""
    return Random(f"{seed} {shape.length:.2f} {round(shape.bpm or 0)} {len(shape.sections)}")


def cuts_of(shape: Shape, dice: Random) -> list[Cut]:
    """The first is at 0. Its transition is for where the window goes on from another track."""
    cuts = [Cut(0, shape.sections[0].energy, 2, "smoke")]
    editor, ends = Cutter(dice, cuts[0]), [*(section.start for section in shape.sections), shape.length]
    for time, following in pairwise(shape.bars[1:]):
        section, room = shape.section_at(time), next(end for end in ends if end > time) - time
        if cut := editor.cut_at(time, following - time, section.energy, section.start == time, room):
            is_a_return = section.start == time and section.repeats is not None and section.energy >= QUIET
            repeats = round(section.repeats or 0, 2) if is_a_return else None
            cuts.append(cut._replace(time=round(time, 2), repeats=repeats))
    return cuts


def cuts_within(cuts: list[Cut], shape: Shape, start: float, end: float) -> list[Cut]:
    """The cuts of an excerpt. Its opening scene is on from 0, and suits the music at `start`."""
    inner = [cut for cut in cuts if start + SHORTEST_SCENE <= cut.time <= end - SHORTEST_SCENE]
    return [Cut(0, shape.section_at(start + SHORTEST_SCENE).energy), *inner]
