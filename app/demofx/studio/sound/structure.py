"""Beats in bars, and bars in sections. It looks only a little ahead, so a track may be of any length."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from demofx.core.effect.inputs import BEATS_A_BAR
from demofx.studio.sound.accents import Array
from demofx.studio.sound.bars import BarFinder, downbeat_odds, harmony_of
from demofx.studio.sound.beat_sounds import BeatSound, before_and_after, stacked
from demofx.studio.sound.beats import Beat
from demofx.studio.sound.energy import energy_of

_PAST, _STRIDE, _AHEAD = 24, 8, 28  # beats
_OPENING_ODDS = 1.5  # that music begins on a downbeat
_SECTION = 16  # beats that are compared on each side of a boundary
_SHORTEST_SECTION = 12  # beats
_LEAST_NOVELTY = 0.42
_LEAST_DRIFT = 0.25  # of the energy; so a long build or fade is several sections


class Bar(NamedTuple):
    beats: list[Beat]
    is_whole: bool  # it begins with a downbeat, as all but the first do
    starts_a_section: bool
    energy: float  # of its section
    sound: Array | None = None  # of the section that it starts: the mean timbre and harmony of its first bars


def _timbre_and_harmony(sounds: BeatSound, loudest: float) -> Array:
    timbre = np.log(np.hstack([sounds.body, 5 * sounds.rise]) + 0.006 * loudest + 1e-5)
    return np.hstack([timbre / np.sqrt(timbre.shape[1]), 0.3 * harmony_of(sounds)])


def _novelty(rows: Array) -> Array:
    """How unlike the bars before each beat those after it are (after Foote, 2000)."""
    changes = (np.subtract(*before_and_after(rows, span)) for span in (_SECTION // 2, _SECTION))
    return np.asarray(np.mean([np.linalg.norm(change, axis=1) for change in changes], axis=0))


def find_bars(heard: Iterator[tuple[Beat, BeatSound]], loudest: float) -> Iterator[Bar]:
    """Yields a track's bars, and like `heard` runs on for ever. `loudest` is as `energy_of` takes it."""
    window, first, finder = list(islice(heard, _AHEAD)), 0, BarFinder()
    bar: Bar | None = None
    age = 0  # of the section, in beats
    while True:
        window += islice(heard, _STRIDE)
        beats, sounds = [beat for beat, _ in window], stacked(sound for _, sound in window)
        is_heard = np.array([beat.is_heard for beat in beats])
        opens = is_heard & ~np.r_[bool(first), is_heard[:-1]]
        odds = downbeat_odds(sounds) * is_heard + _OPENING_ODDS * opens
        downbeats = first + np.flatnonzero(finder.downbeats(odds[first:], _STRIDE))
        # Silence that runs on, as after a track's end, says nothing of the music before it.
        end = int(np.flatnonzero(sounds.body.any(axis=1)).max(initial=0)) + 1
        rows = _timbre_and_harmony(BeatSound(*(part[:end] for part in sounds)), loudest)
        novelty = np.pad(_novelty(rows), (0, len(beats) - end))
        energies = energy_of(sounds.body, sounds.rise, loudest)
        # Of the two ends of a short break, the one where the music comes back matters.
        appeal = novelty - 0.5 * np.minimum(np.subtract(*before_and_after(energies[:, None], 4))[:, 0], 0)
        for at in range(first, first + _STRIDE):
            if not bar or at in downbeats:
                yield from [bar] if bar else []
                energy = float(np.median(energies[at : min(at + _SECTION, end) if at < end else None]))
                rivals = downbeats[(downbeats >= at) & (downbeats < at + _SHORTEST_SECTION)]
                is_peak = appeal[at] >= appeal[rivals].max(initial=0)
                is_novel = novelty[at] > _LEAST_NOVELTY and appeal[at] > appeal[max(at - BEATS_A_BAR, 0)]
                has_changed = bar and (is_novel or abs(energy - bar.energy) > _LEAST_DRIFT)
                starts = not bar or bool(age >= _SHORTEST_SECTION and is_peak and has_changed)
                sound = rows[at : at + _SECTION].mean(axis=0) if starts and at < end else None
                bar = Bar([], at in downbeats, starts, bar.energy if bar and not starts else energy, sound)
                age = 0 if starts else age
            bar.beats.append(beats[at])
            age += 1
        done = max(first + _STRIDE - _PAST, 0)
        window, first = window[done:], first + _STRIDE - done
