"""Fits demofx/studio/sound/bars.py: scripts/fit_bars.py AUDIO_FOLDER ANNOTATION_FOLDER [more such pairs]

An annotation has each beat's place in its bar in a second column. It prints the downbeats' F-measure for each
genre, with weights that were fitted to the other genres. benchmarks/beats.py says what the shipped
ones have heard.
"""

import sys
from itertools import takewhile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from demofx.core.clock import TICK
from demofx.studio.sound.accents import Array
from demofx.studio.sound.bars import WEIGHTS_FILE, BarFinder, clues
from demofx.studio.sound.beat_sounds import stacked
from demofx.studio.sound.decoding import length_of
from demofx.studio.sound.spectra import TICK_RATE
from demofx.studio.sound.track import beats_in, chunks_of

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from beats import TOLERANCE, annotated, downbeats_in, f_measure, softmax

RIDGE = 4
FOUR_BARS = np.tile([True, False, False, False], 4)


class Example(NamedTuple):
    genre: str
    times: Array
    clues: Array
    downbeats: list[float]
    phrases: list[Array]  # for each run of four bars, the mean clues of each place in the bar


def example(recording: Path, downbeats: list[float]) -> Example:
    end = length_of(recording) / TICK
    heard = list(takewhile(lambda one: one[0].tick < end, beats_in(chunks_of(recording))))
    times, rows = (
        np.array([beat.tick / TICK_RATE for beat, _ in heard]),
        clues(stacked(one for _, one in heard)),
    )
    is_down = np.abs(times[:, None] - downbeats).min(axis=1) < TOLERANCE
    starts = (at for at in range(len(times)) if np.array_equal(is_down[at : at + 16], FOUR_BARS))
    phrases = [rows[at : at + 16].reshape(4, 4, -1).mean(axis=0) for at in starts]
    return Example(recording.parent.name, times, rows, downbeats, phrases)


def fitted(examples: list[Example]) -> Array:
    """Logistic regression over the four places, by Newton's steps. Each recording weighs the same."""
    phrases = np.array([phrase for one in examples for phrase in one.phrases])
    shares = np.array([1 / len(one.phrases) for one in examples for _ in one.phrases])
    weights = np.zeros(phrases.shape[2])
    for _ in range(8):
        chances = softmax(phrases @ weights)
        centred = phrases - chances[:, None] @ phrases
        hessian = np.tensordot(centred * (chances * shares[:, None])[..., None], centred, ((0, 1), (0, 1)))
        weights -= np.linalg.solve(
            hessian + RIDGE * np.eye(len(weights)), RIDGE * weights - shares @ centred[:, 0]
        )
    return weights


def main(folders: list[Path]) -> None:
    clips = [clip for pair in zip(folders[::2], folders[1::2], strict=True) for clip in annotated(*pair)]
    examples = [
        example(recording, bars) for recording, annotation in clips if (bars := downbeats_in(annotation))
    ]
    for genre in sorted({one.genre for one in examples}):
        weights, own = (
            fitted([one for one in examples if one.genre != genre]),
            [one for one in examples if one.genre == genre],
        )
        found = (one.times[BarFinder().downbeats(one.clues @ weights, 0)].tolist() for one in own)
        score = mean(map(f_measure, found, (one.downbeats for one in own)))
        print(f"{genre:22} F = {score:.3f} over {len(own)} clips")
    np.savez(WEIGHTS_FILE, weights=fitted(examples).astype("f4"))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
