"""Scores the beat tracker on annotated music: benchmarks/beats.py AUDIO_FOLDER ANNOTATION_FOLDER

An annotation is a .beats or .txt file with a beat's seconds first on each line, and perhaps its place in
the bar second. It belongs to the recording
whose name ends its own, punctuation aside: gtzan_rock_00001.beats to rock.00001.wav. A recording's genre is
its folder.

The shipped weights have heard the music below, so score the tracker on other music. GTZAN is the 100 clips of
gtzan_mini, with the beats of gtzan_tempo_beat. The charted songs are StepMania's.
- The tempo's, by --fit: GTZAN, 85 charted songs, and 12 made-up clips in triplets.
- The accents', by scripts/fit_accents.py: GTZAN, 25 clips of the IEEE Signal Processing Cup 2017, and 35
  charted songs, which may be among the 85.
- The bars', by scripts/fit_bars.py: GTZAN and 19 of LMMS's demo songs. With each genre left out in turn, the
  downbeats of the 80 steady clips score 0.72, and LMMS's 0.64.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from demofx.studio.show.sound import SAMPLE_RATE
from demofx.studio.sound import tempo
from demofx.studio.sound.decoding import even_blocks, stereo_blocks
from demofx.studio.sound.metronome import Metronome
from demofx.studio.sound.onsets import BEAT_BANDS, find_onsets
from demofx.studio.sound.shape import shape_of
from demofx.studio.sound.spectra import HOP, TICK_RATE, Downmix, Floats, Framer, magnitudes

TOLERANCE = 0.07  # seconds
DANCE = ("disco", "hiphop", "pop")
AUDIO = (".wav", ".au", ".flac", ".ogg", ".opus", ".mp3", ".m4a")
SETTLING = 5  # seconds that are not scored live
RIDGE = 0.3  # what holds the fitted weights near 0
MADE_UP = 12  # clips in triplets; without them, a slow 6/8 is counted in pairs of quavers
TEMPO_SPREAD = 0.025  # octaves by which a period may miss the annotated one


def f_measure(found: list[float], wanted: list[float]) -> float:
    """Each beat is matched at most once. Both lists are in order."""
    hits = at = 0
    for beat in wanted:
        while at < len(found) and found[at] < beat - TOLERANCE:
            at += 1
        if at < len(found) and found[at] <= beat + TOLERANCE:
            hits, at = hits + 1, at + 1
    return 2 * hits / (len(found) + len(wanted)) if found or wanted else 1.0


def live_counts(path: Path) -> tuple[list[float], list[float]]:
    """When the live counts of beats and of bars pass each whole number."""
    framer, metronome = Framer(), Metronome()
    times, counts = [0.0], [(0.0, 0.0)]
    for tick, block in enumerate(even_blocks(stereo_blocks(path, 0, SAMPLE_RATE), HOP), 1):
        now, mono = tick / TICK_RATE, Downmix().mono(block)
        metronome.listen(mono, magnitudes(framer.frames(mono)), now, now)
        if metronome.course:
            times.append(now)
            counts.append((beat := metronome.course.beat_at(now), metronome.bar_of(beat)))
    beats, bars = (np.interp(np.arange(1, one[-1]), one, times).tolist() for one in np.transpose(counts))
    return beats, bars


def downbeats_in(annotation: Path) -> list[float]:
    rows = np.loadtxt(annotation, ndmin=2)
    return [float(row[0]) for row in rows if row[1:2].tolist() == [1]]


def score(recording: Path, annotation: Path, live: bool) -> tuple[float, float | None]:
    """For the beats, and for the downbeats if they are annotated."""
    found = live_counts(recording) if live else ((shape := shape_of(recording)).beats, shape.downbeats)
    wanted = np.loadtxt(annotation, usecols=0, ndmin=1).tolist(), downbeats_in(annotation)
    beats, bars = (
        f_measure(*([one for one in times if not live or one > SETTLING] for times in pair))
        for pair in zip(found, wanted, strict=True)
    )
    return beats, bars if wanted[1] else None


def bands_of(recording: Path) -> Floats:
    framer, blocks = Framer(), even_blocks(stereo_blocks(recording, 0, SAMPLE_RATE), HOP)
    return np.concatenate(
        [BEAT_BANDS.amplitudes(magnitudes(framer.frames(Downmix().mono(one)))) for one in blocks]
    )


def example(recording: Path, annotation: Path) -> tuple[NDArray[np.floating], float]:
    """A clip's mean evidence for each period, and its annotated period in ticks."""
    onsets = find_onsets(bands_of(recording))
    period = TICK_RATE * np.median(np.diff(np.loadtxt(annotation, usecols=0)))
    return tempo.evidence(onsets).mean(axis=0), float(period)


def triplets(dice: np.random.Generator) -> tuple[NDArray[np.floating], float]:
    """As `example`, for a note on each beat under three even hi-hats, which few of the recordings have."""
    bpm, count = np.exp(dice.uniform(np.log(60), np.log(130))), 12 * TICK_RATE * HOP
    beats = np.arange(count) / SAMPLE_RATE * bpm / 60
    hiss = np.diff(dice.normal(0, dice.uniform(0.03, 0.15), count + 1))
    hats = hiss * np.exp(-(beats % (1 / 3) * 60 / bpm) / dice.uniform(0.01, 0.04))
    turns = np.cumsum((82 * 2 ** (dice.integers(0, 15, 40) / 12))[beats.astype(int)]) / SAMPLE_RATE
    notes = sum(0.15 / partial * np.sin(2 * np.pi * partial * turns) for partial in (1, 2, 3))
    bands = BEAT_BANDS.amplitudes(magnitudes(Framer().frames((hats + notes).astype("f4"))))
    return tempo.evidence(find_onsets(bands)).mean(axis=0), tempo.MINUTE / bpm


def softmax(scores: NDArray[np.floating]) -> NDArray[np.floating]:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fitted_weights(examples: list[tuple[NDArray[np.floating], float]]) -> NDArray[np.float64]:
    """Multinomial logistic regression over the periods, by damped Newton steps."""
    in_range = [one for one in examples if tempo.PERIODS[0] < one[1] < tempo.PERIODS[-1]]
    evidence, periods = map(np.array, zip(*in_range, strict=True))
    wanted = softmax(-0.5 * (np.log2(tempo.PERIODS / periods[:, None]) / TEMPO_SPREAD) ** 2)
    weights = np.zeros(evidence.shape[2])
    for _ in range(20):
        chances = softmax(evidence @ weights)
        centred = evidence - chances[:, None] @ evidence
        gradient = np.tensordot(chances - wanted, evidence) + RIDGE * weights
        hessian = np.tensordot(chances[..., None] * centred, centred, ((0, 1), (0, 1)))
        weights -= 0.5 * np.linalg.solve(hessian + RIDGE * np.eye(len(weights)), gradient)
    return weights


def plain_name(path: Path) -> str:
    return re.sub(r"[\W_]", "", path.stem).lower()


def annotated(audio: Path, annotations: Path) -> Iterator[tuple[Path, Path]]:
    known = {plain_name(one): one for one in annotations.rglob("*") if one.suffix in (".beats", ".txt")}
    for recording in sorted(one for one in audio.rglob("*") if one.suffix in AUDIO):
        name = plain_name(recording)
        if annotation := next((path for key, path in known.items() if key.endswith(name)), None):
            yield recording, annotation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("--live", action="store_true", help="score the tracker of live sound")
    parser.add_argument("--fit", action="store_true", help="fit the tempo weights, and cross-validate them")
    given = parser.parse_args()
    genres = defaultdict(list)
    for clip in annotated(given.audio, given.annotations):
        genres[clip[0].parent.name].append(clip)
    if not genres:
        parser.error("no recording has an annotation")
    if given.fit and len(genres) < 2:
        parser.error("--fit needs two genres or more")
    examples = [(genre, example(*clip)) for genre in genres for clip in genres[genre]] if given.fit else []
    if examples:
        dice = np.random.default_rng(0)
        examples += [("made up", triplets(dice)) for _ in range(MADE_UP)]
        print("weights:", fitted_weights([one for _, one in examples]).round(1).tolist())
    scores = defaultdict(list)
    for genre, clips in genres.items():
        if examples:
            tempo.WEIGHTS = fitted_weights([one for other, one in examples if other != genre])
        for recording, annotation in clips:
            result = score(recording, annotation, given.live)
            for group in (genre, "all", *(["dance"] if genre in DANCE else [])):
                scores[group].append(result)
    for group, results in sorted(scores.items()):
        bars = [one for _, one in results if one is not None]
        downbeats = f", downbeats {mean(bars):.3f}" if bars else ""
        print(f"{group:22} F = {mean(one for one, _ in results):.3f}{downbeats} over {len(results)} clips")


if __name__ == "__main__":
    main()
