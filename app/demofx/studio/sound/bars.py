"""Which beats begin a bar: odds from how the sound changes round each, and then Viterbi's algorithm."""

from functools import cache
from pathlib import Path

import numpy as np

from demofx.studio.sound.accents import Array
from demofx.studio.sound.beat_sounds import BeatSound, before_and_after

WEIGHTS_FILE = Path(__file__).with_name("bars.npz")  # scripts/fit_bars.py makes it
_SPANS = (1, 2, 4, 8)  # beats on each side
_BASS_NOTES = 24  # semitones
_PLACES = [(metre, place) for metre in (4, 3) for place in range(metre)]
_IS_DOWNBEAT = np.array([not place for _, place in _PLACES])
# Costs are in log odds.
_METRE_COSTS = np.array([0.15 * (metre == 3) for metre, _ in _PLACES])  # for each beat
_ODD_BAR_COST = 8
_STEP_COSTS = np.array(
    [
        [
            0 if after == (metre, (place + 1) % metre) else np.inf if after[1] else _ODD_BAR_COST
            for after in _PLACES
        ]
        for metre, place in _PLACES
    ]
)


def _shifted(rows: Array, by: int) -> Array:
    return rows[np.clip(np.arange(len(rows)) + by, 0, len(rows) - 1)]


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))


def _standing_out(columns: Array, least_spread: float) -> Array:
    """How far each beat stands out from the bar round it, in standard deviations."""
    usual = sum(share * _shifted(columns, by) for by, share in enumerate((1, 2, 2, 2, 1), -2)) / 8
    return np.asarray(np.clip((columns - usual) / ((columns - usual).std(axis=0) + least_spread), -3, 3))


def harmony_of(sounds: BeatSound) -> Array:
    """The twelve pitch classes above the bass."""
    classes = sounds.notes[:, _BASS_NOTES:].reshape(len(sounds.notes), -1, 12).sum(axis=1)
    return _unit(classes - classes.min(axis=1, keepdims=True))


def clues(sounds: BeatSound) -> Array:
    """A row for each beat. Chords and bass notes change on a downbeat, and drums mark it."""
    floor, notes = 0.02 * sounds.body.mean() + 1e-7, np.sqrt(sounds.notes)
    peaks = _unit(np.maximum(notes - 0.5 * notes.mean(axis=1, keepdims=True), 0))
    views = peaks, _unit(sounds.notes[:, :_BASS_NOTES]), harmony_of(sounds), 0.3 * np.log(sounds.body + floor)
    changes = [
        np.linalg.norm(np.subtract(*before_and_after(rows, span)), axis=1)
        for rows in views
        for span in _SPANS
    ]
    timbre = _standing_out(np.log(np.hstack([sounds.attack, sounds.body, sounds.tail]) + floor), 0.3)
    return np.hstack(
        [_standing_out(np.column_stack(changes), 0.03), *(_shifted(timbre, by) for by in (-1, 0, 1))]
    )


@cache
def _weights() -> Array:
    with np.load(WEIGHTS_FILE) as arrays:
        return np.asarray(arrays["weights"])


def downbeat_odds(sounds: BeatSound) -> Array:
    return np.asarray((clues(sounds) * _weights()).sum(axis=1))


class BarFinder:
    """Finds downbeats.

    It is given a piece a little at a time, and keeps the weight of all that it has been given.
    """

    def __init__(self) -> None:
        # Of the best way to each place, at the last settled beat.
        self._scores: Array = np.zeros(len(_PLACES))

    def downbeats(self, odds: Array, settled: int) -> list[bool]:
        """Whether each beat is a downbeat, from the last call's settled ones on.

        The first `settled` are then final.
        """
        history = [self._scores]
        for chance in odds:
            best = (history[-1][:, None] - _STEP_COSTS).max(axis=0)
            history.append(best - best.max() + chance * _IS_DOWNBEAT - _METRE_COSTS)
        self._scores, path = history[settled], [history[-1].argmax()]
        for scores in history[-2:0:-1]:
            path.append((scores - _STEP_COSTS[:, path[-1]]).argmax())
        return list(_IS_DOWNBEAT[path[::-1]].tolist())
